//! The NVML calls that fill in a [`Status`], the live figures of a GPU.

use std::sync::Mutex;
use std::time::Instant;

use gpufacts_model::machine::{Condition, Remapping, Retirement, Status};

use super::error::RESET_REQUIRED;
use super::recent::Recent;
use super::{Error, Nvml, NvmlGpu, sys};
use crate::waiting::lock;

/// The names of the bits of `nvmlClocksEventReasons`, from the lowest.
const THROTTLE_REASONS: [&str; 11] = [
    "idle",
    "applicationClocks",
    "powerCap",
    "hardwareSlowdown",
    "syncBoost",
    "softwareThermal",
    "hardwareThermal",
    "powerBrake",
    "displayClocks",
    "boardLimit",
    "reliability",
];

/// Reads each field into `status` as it comes, so that a hang costs only the fields after it.
pub(super) fn read(nvml: &Nvml, uuid: &str, status: &Mutex<Status>) {
    let gpu = nvml.gpu_named(uuid);
    let card = if uuid.starts_with("MIG-") { ask(&gpu, NvmlGpu::card) } else { gpu.clone() };
    fill(uuid, &gpu, &card, status);
}

fn fill(
    uuid: &str,
    gpu: &Result<NvmlGpu, Error>,
    card: &Result<NvmlGpu, Error>,
    status: &Mutex<Status>,
) {
    static MIG_MODES: Recent<bool, Result<bool, Error>> = Recent::new();
    static WEAR: Recent<Result<u64, Option<i32>>, Wear> = Recent::new();
    /// Sets a field, or notes under its name in JSON why it has no value.
    macro_rules! set {
        ($field:ident, $name:literal, $answer:expr) => {
            match $answer {
                Ok(value) => lock(status).$field = Some(value),
                Err(error) => _ = lock(status).absent.insert($name.to_owned(), error.to_string()),
            }
        };
    }
    let memory = ask(gpu, NvmlGpu::memory);
    set!(used_memory_bytes, "usedMemoryBytes", memory.as_ref().map(|memory| memory.used));
    set!(free_memory_bytes, "freeMemoryBytes", memory.map(|memory| memory.free));
    let busy = ask(card, NvmlGpu::utilization);
    set!(gpu_utilization_percent, "gpuUtilizationPercent", busy.as_ref().map(|busy| busy.gpu));
    set!(memory_utilization_percent, "memoryUtilizationPercent", busy.as_ref().map(|it| it.memory));
    set!(temperature_celsius, "temperatureCelsius", ask(card, NvmlGpu::celsius));
    set!(power_milliwatts, "powerMilliwatts", ask(card, NvmlGpu::milliwatts));
    set!(power_limit_milliwatts, "powerLimitMilliwatts", ask(card, NvmlGpu::limit_milliwatts));
    let clock = |clock| ask(card, |card| card.megahertz(clock));
    set!(sm_clock_megahertz, "smClockMegahertz", clock(sys::NVML_CLOCK_SM));
    set!(memory_clock_megahertz, "memoryClockMegahertz", clock(sys::NVML_CLOCK_MEM));
    set!(
        throttle_reasons,
        "throttleReasons",
        ask(card, NvmlGpu::throttle_bits).map(throttle_reasons)
    );
    let errors = |kind| ask(card, |card| card.ecc_errors(kind));
    let corrected = errors(sys::NVML_MEMORY_ERROR_TYPE_CORRECTED);
    set!(corrected_ecc_errors, "correctedEccErrors", corrected);
    let uncorrected = errors(sys::NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
    // A change in wear comes with a new memory error, or with this call beginning to fail. Either
    // one makes the remembered answers be read again.
    let hint = uncorrected.as_ref().map(|&count| count).map_err(Error::code);
    set!(uncorrected_ecc_errors, "uncorrectedEccErrors", uncorrected);
    // On an H100 the MIG mode is a round trip to the GPU's firmware, and takes far longer than all
    // the rest. `nvml.h` says that utilisation cannot be read under MIG, so as long as it can be
    // read, a card that had MIG off still has it off.
    let is_surely_off = |answer: &Result<bool, Error>| busy.is_ok() && matches!(answer, Ok(false));
    let ask_mig = || ask(card, NvmlGpu::is_mig_enabled);
    let mig = MIG_MODES.get(uuid, busy.is_ok(), Instant::now(), ask_mig, is_surely_off);
    set!(mig_enabled, "migEnabled", mig);
    let wear = WEAR.get(uuid, hint, Instant::now(), || Wear::of(card), |_| true);
    set!(needs_reset, "needsReset", wear.needs_reset);
    let rows = |it: &Remapping| it.corrected_rows.saturating_add(it.uncorrected_rows);
    set!(remapped_rows, "remappedRows", wear.remapping.as_ref().map(rows));
    set!(row_remapping_failed, "rowRemappingFailed", wear.remapping.map(|it| it.has_failed));
    set!(retired_pages, "retiredPages", wear.retirement.map(|it| it.pages()));
}

/// The slow answers about a card's wear, which change only when it has a fault.
#[derive(Clone)]
struct Wear {
    needs_reset: Result<bool, Error>,
    remapping: Result<Remapping, Error>,
    retirement: Result<Retirement, Error>,
}

impl Wear {
    fn of(card: &Result<NvmlGpu, Error>) -> Self {
        let needs_reset = match ask(card, NvmlGpu::recovery_action) {
            Err(Error::Call { code: RESET_REQUIRED, .. }) => Ok(true),
            action => action.map(Condition::is_reset),
        };
        Self {
            needs_reset,
            remapping: ask(card, NvmlGpu::remapping),
            retirement: ask(card, NvmlGpu::retirement),
        }
    }
}

fn ask<'nvml, T>(
    gpu: &Result<NvmlGpu<'nvml>, Error>,
    question: impl FnOnce(&NvmlGpu<'nvml>) -> Result<T, Error>,
) -> Result<T, Error> {
    question(gpu.as_ref().map_err(Clone::clone)?)
}

fn throttle_reasons(bits: u64) -> Vec<String> {
    let known = (0..).zip(THROTTLE_REASONS).filter(|(bit, _)| bits >> bit & 1 == 1);
    let newer = (bits >> THROTTLE_REASONS.len() != 0).then_some("other");
    known.map(|(_, name)| name).chain(newer).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reason_stands_under_its_fields_own_name() {
        let (status, lost) = (Mutex::default(), Err(Error::Call { function: "any", code: 15 }));
        fill("GPU-0", &lost, &lost, &status);
        let named = status.into_inner().unwrap().absent;
        assert!(named.keys().eq(Status::default().or_absent_because("").absent.keys()));
    }

    #[test]
    fn reason_newer_than_the_table_is_not_lost() {
        assert!(throttle_reasons(0).is_empty());
        assert_eq!(throttle_reasons(0x45), ["idle", "powerCap", "hardwareThermal"]);
        assert_eq!(throttle_reasons(0x400 | 1 << 40), ["reliability", "other"]);
    }
}
