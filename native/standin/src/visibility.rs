//! Which GPUs `cuInit` shows, and in what order.

use std::cmp::Reverse;
use std::env;

use crate::cu_result::{INVALID_DEVICE, NO_DEVICE};
use crate::machine::{DescribedMachine, Unit};

/// The visible devices by ordinal, or `cuInit`'s error.
pub(crate) fn visible(machine: &'static DescribedMachine) -> Result<Vec<Unit>, i32> {
    let mut gpus: Vec<Unit> = machine.gpus.iter().map(Unit::whole).collect();
    if machine.shows_all {
        return Ok(gpus
            .iter()
            .map(|&unit| Unit::instances(unit.gpu).next().unwrap_or(unit))
            .collect());
    }
    match env::var("CUDA_DEVICE_ORDER").as_deref() {
        Ok("PCI_BUS_ID") => {}
        Ok("FASTEST_FIRST") | Err(env::VarError::NotPresent) => {
            gpus.sort_by_key(|unit| Reverse(unit.gpu.speed));
        }
        _ => return Err(INVALID_DEVICE),
    }
    let listed = match env::var_os("CUDA_VISIBLE_DEVICES") {
        Some(list) => choose(&list.to_string_lossy(), &gpus)?,
        None => gpus,
    };
    // A card with MIG on stands for its instances, and so for nothing if it has none.
    let units_of = |unit: Unit| match (unit.instance, unit.gpu.mig_instances) {
        (None, Some(_)) => Unit::instances(unit.gpu).collect(),
        _ => vec![unit],
    };
    let mut chosen: Vec<Unit> = listed.into_iter().flat_map(units_of).collect();
    // Before driver 570, a process that has an instance gets that one and nothing else.
    let branch = machine.release.split('.').next().and_then(|digits| digits.parse::<u32>().ok());
    let instance = chosen.iter().copied().find(|unit| unit.instance.is_some());
    if let Some(only) = instance.filter(|_| branch.is_some_and(|branch| branch < 570)) {
        chosen = vec![only];
    }
    if chosen.is_empty() { Err(NO_DEVICE) } else { Ok(chosen) }
}

/// Reads `CUDA_VISIBLE_DEVICES` as the driver does: the list ends at the first entry that names no
/// GPU, and a repeated entry is an error.
fn choose(list: &str, gpus: &[Unit]) -> Result<Vec<Unit>, i32> {
    let mut chosen: Vec<Unit> = Vec::new();
    for unit in list.split(',').map_while(|entry| find(entry.trim_start(), gpus)) {
        if chosen.iter().any(|earlier| earlier.uuid() == unit.uuid()) {
            return Err(INVALID_DEVICE);
        }
        chosen.push(unit);
    }
    Ok(chosen)
}

fn find(entry: &str, gpus: &[Unit]) -> Option<Unit> {
    if entry.starts_with("GPU-") || entry.starts_with("MIG-") {
        let units = gpus.iter().flat_map(|&unit| Unit::instances(unit.gpu).chain([unit]));
        let mut matches = units.filter(|unit| unit.uuid_text().starts_with(entry));
        return matches.next().filter(|_| matches.next().is_none());
    }
    // Like strtol, the driver ignores whatever follows the digits.
    let digits = entry.split(|c: char| !c.is_ascii_digit()).next()?;
    gpus.get(digits.parse::<usize>().ok()?).copied()
}
