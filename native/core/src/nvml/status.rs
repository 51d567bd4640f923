//! [`Status`], the live figures of a GPU, and the NVML calls that fill it in.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::condition::{Condition, Remapping, Retirement};
use super::error::RESET_REQUIRED;
use super::recent::Recent;
use super::{Error, Gpu, Nvml, sys};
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

/// A GPU's live figures. Under MIG the memory is the instance's, and the rest is the card's.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Status {
    pub used_memory_bytes: Option<u64>,
    pub free_memory_bytes: Option<u64>,
    pub gpu_utilization_percent: Option<u32>,
    pub memory_utilization_percent: Option<u32>,
    pub temperature_celsius: Option<u32>,
    pub power_milliwatts: Option<u32>,
    pub power_limit_milliwatts: Option<u32>,
    pub sm_clock_megahertz: Option<u32>,
    pub memory_clock_megahertz: Option<u32>,
    pub throttle_reasons: Option<Vec<String>>,
    pub corrected_ecc_errors: Option<u64>,
    pub uncorrected_ecc_errors: Option<u64>,
    pub mig_enabled: Option<bool>,
    pub needs_reset: Option<bool>,
    pub remapped_rows: Option<u32>,
    pub row_remapping_failed: Option<bool>,
    pub retired_pages: Option<u32>,
    /// Why each absent field is absent, by its name in JSON.
    pub absent: BTreeMap<String, String>,
}

impl Status {
    /// Whether `uuid` is that of an NVIDIA GPU or MIG instance.
    pub fn covers(uuid: &str) -> bool {
        uuid.starts_with("GPU-") || uuid.starts_with("MIG-")
    }

    /// Gives this reason for each field that has neither a value nor a reason.
    pub(crate) fn or_absent_because(mut self, reason: &str) -> Self {
        let json = serde_json::to_value(&self).unwrap_or_default();
        for (field, _) in json.as_object().into_iter().flatten().filter(|(_, it)| it.is_null()) {
            self.absent.entry(field.clone()).or_insert_with(|| reason.to_owned());
        }
        self
    }
}

/// Reads each field into `status` as it comes, so that a hang costs only the fields after it.
pub(super) fn read(nvml: &Nvml, uuid: &str, status: &Mutex<Status>) {
    let gpu = nvml.gpu_named(uuid);
    let card = if uuid.starts_with("MIG-") { ask(&gpu, Gpu::card) } else { gpu.clone() };
    fill(uuid, &gpu, &card, status);
}

fn fill(uuid: &str, gpu: &Result<Gpu, Error>, card: &Result<Gpu, Error>, status: &Mutex<Status>) {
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
    let memory = ask(gpu, Gpu::memory);
    set!(used_memory_bytes, "usedMemoryBytes", memory.as_ref().map(|memory| memory.used));
    set!(free_memory_bytes, "freeMemoryBytes", memory.map(|memory| memory.free));
    let busy = ask(card, Gpu::utilization);
    set!(gpu_utilization_percent, "gpuUtilizationPercent", busy.as_ref().map(|busy| busy.gpu));
    set!(memory_utilization_percent, "memoryUtilizationPercent", busy.as_ref().map(|it| it.memory));
    set!(temperature_celsius, "temperatureCelsius", ask(card, Gpu::celsius));
    set!(power_milliwatts, "powerMilliwatts", ask(card, Gpu::milliwatts));
    set!(power_limit_milliwatts, "powerLimitMilliwatts", ask(card, Gpu::limit_milliwatts));
    let clock = |clock| ask(card, |card| card.megahertz(clock));
    set!(sm_clock_megahertz, "smClockMegahertz", clock(sys::NVML_CLOCK_SM));
    set!(memory_clock_megahertz, "memoryClockMegahertz", clock(sys::NVML_CLOCK_MEM));
    set!(throttle_reasons, "throttleReasons", ask(card, Gpu::throttle_bits).map(throttle_reasons));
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
    let ask_mig = || ask(card, Gpu::is_mig_enabled);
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
    fn of(card: &Result<Gpu, Error>) -> Self {
        let needs_reset = match ask(card, Gpu::recovery_action) {
            Err(Error::Call { code: RESET_REQUIRED, .. }) => Ok(true),
            action => action.map(Condition::is_reset),
        };
        Self {
            needs_reset,
            remapping: ask(card, Gpu::remapping),
            retirement: ask(card, Gpu::retirement),
        }
    }
}

fn ask<'nvml, T>(
    gpu: &Result<Gpu<'nvml>, Error>,
    question: impl FnOnce(&Gpu<'nvml>) -> Result<T, Error>,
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
