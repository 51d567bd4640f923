//! Says whether a machine meets a requirement, and which of several builds suits it best.

use std::path::PathBuf;
use std::slice;

use gpufacts_host::{Deadline, Limits, UnreadableReport, Wanted, read_report, report_name};
use gpufacts_inspect::{Equipment, Requirement};
use gpufacts_model::machine::{Machine, Source};
use gpufacts_model::printable;
use serde::Serialize;

use crate::subject::{gather, own_source};
use crate::target_gpus::{gpus_by_shortcut, gpus_of};
use crate::versions::driver_release;

/// The answer of `require`.
#[derive(Serialize)]
pub struct Compliance {
    /// Whether every item holds on every machine.
    pub met: bool,
    /// A reason for each item that does not.
    pub unmet: Vec<String>,
    /// Whether any of the machines is simulated.
    #[serde(skip)]
    pub source: Source,
}

/// Judges the saved machines, or this one if there are none.
pub fn require(
    requirement: &Requirement,
    reports: &[PathBuf],
) -> Result<Compliance, UnreadableReport> {
    let reasons = |equipment: Result<Equipment, String>| match equipment {
        Ok(equipment) => requirement.unmet(&equipment),
        Err(why) => {
            vec![format!("No GPU is usable: {}. `gpufacts doctor` says why.", printable(&why))]
        }
    };
    let (mut unmet, mut source) = (Vec::new(), own_source());
    if reports.is_empty() {
        unmet = reasons(equipment_here(slice::from_ref(requirement)));
    }
    for file in reports {
        let (machine, name) = (read_report(file)?, printable(&report_name(file)));
        unmet.extend(
            reasons(equipment_of(&machine)).into_iter().map(|it| format!("On {name}: {it}")),
        );
        if machine.source == Source::Simulation {
            source = machine.source;
        }
    }
    Ok(Compliance { met: unmet.is_empty(), unmet, source })
}

/// The index of the build that suits this machine best, unless none does.
pub fn best_build(builds: &[Requirement]) -> Option<usize> {
    Requirement::best(builds, &equipment_here(builds).ok()?)
}

/// Starts CUDA only if the capability does not settle all the requirements.
fn equipment_here(requirements: &[Requirement]) -> Result<Equipment, String> {
    let deadline = Deadline::usual();
    let kinds = gpus_by_shortcut(deadline).map_err(|error| error.to_string())?;
    let mut equipment = match requirements.iter().any(|it| it.needs_cards(&kinds)) {
        true => equipment_of(&gather(Wanted::gpus(), Limits::mostly_for_cuda(deadline)))?,
        false => Equipment { kinds, ..Equipment::default() },
    };
    if requirements.iter().any(Requirement::needs_release) {
        equipment.release = driver_release(deadline).ok().cloned();
    }
    Ok(equipment)
}

fn equipment_of(machine: &Machine) -> Result<Equipment, String> {
    let kinds = gpus_of(machine, None, &[])?;
    let cards = machine.gpus().iter().map(|gpu| gpu.identity.found().cloned()).collect();
    Ok(Equipment { kinds, cards, release: machine.driver_release() })
}
