//! What a GPU is doing now.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;

use super::mig_mode::MigModes;
use super::{Error, Gpu, Nvml, sys};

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
#[derive(Debug, Clone, Serialize)]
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
    pub throttle_reasons: Option<Vec<&'static str>>,
    pub corrected_ecc_errors: Option<u64>,
    pub uncorrected_ecc_errors: Option<u64>,
    pub mig_enabled: Option<bool>,
    /// Why each absent field is absent, by its name in JSON.
    pub absent: BTreeMap<&'static str, String>,
}

impl Status {
    /// Whether `uuid` is that of an NVIDIA GPU or MIG instance.
    pub fn covers(uuid: &str) -> bool {
        uuid.starts_with("GPU-") || uuid.starts_with("MIG-")
    }

    /// Reads the GPU whose UUID prints as `uuid`. Each field fails alone. Never initialises CUDA.
    pub fn read(uuid: &str) -> Self {
        if !Self::covers(uuid) {
            let reason = "live status comes from NVML, which knows only NVIDIA's GPUs, by UUID";
            return Self::of(uuid, &Err(reason.to_owned()), &Err(reason.to_owned()));
        }
        let gpu = Nvml::get().and_then(|nvml| nvml.gpu_named(uuid)).map_err(|e| e.to_string());
        let card = if uuid.starts_with("MIG-") { ask(&gpu, Gpu::card) } else { gpu.clone() };
        Self::of(uuid, &gpu, &card)
    }

    fn of(uuid: &str, gpu: &Result<Gpu, String>, card: &Result<Gpu, String>) -> Self {
        static MIG_MODES: MigModes = MigModes::new();
        let memory = ask(gpu, Gpu::memory);
        let busy = ask(card, Gpu::utilization);
        let mig = MIG_MODES
            .is_enabled(uuid, busy.is_ok(), Instant::now(), || ask(card, Gpu::is_mig_enabled));
        let clock = |clock| ask(card, |card| card.megahertz(clock));
        let errors = |kind| ask(card, |card| card.ecc_errors(kind));
        let mut absent = Absent::default();
        Self {
            used_memory_bytes: absent.or("usedMemoryBytes", &memory).map(|memory| memory.used),
            free_memory_bytes: absent.or("freeMemoryBytes", &memory).map(|memory| memory.free),
            gpu_utilization_percent: absent.or("gpuUtilizationPercent", &busy).map(|busy| busy.gpu),
            memory_utilization_percent: absent
                .or("memoryUtilizationPercent", &busy)
                .map(|busy| busy.memory),
            temperature_celsius: absent.or("temperatureCelsius", &ask(card, Gpu::celsius)).copied(),
            power_milliwatts: absent.or("powerMilliwatts", &ask(card, Gpu::milliwatts)).copied(),
            power_limit_milliwatts: absent
                .or("powerLimitMilliwatts", &ask(card, Gpu::limit_milliwatts))
                .copied(),
            sm_clock_megahertz: absent.or("smClockMegahertz", &clock(sys::NVML_CLOCK_SM)).copied(),
            memory_clock_megahertz: absent
                .or("memoryClockMegahertz", &clock(sys::NVML_CLOCK_MEM))
                .copied(),
            throttle_reasons: absent
                .or("throttleReasons", &ask(card, Gpu::throttle_bits))
                .map(|&bits| throttle_reasons(bits)),
            corrected_ecc_errors: absent
                .or("correctedEccErrors", &errors(sys::NVML_MEMORY_ERROR_TYPE_CORRECTED))
                .copied(),
            uncorrected_ecc_errors: absent
                .or("uncorrectedEccErrors", &errors(sys::NVML_MEMORY_ERROR_TYPE_UNCORRECTED))
                .copied(),
            mig_enabled: absent.or("migEnabled", &mig).copied(),
            absent: absent.0,
        }
    }
}

fn ask<'nvml, T>(
    gpu: &Result<Gpu<'nvml>, String>,
    question: impl FnOnce(&Gpu<'nvml>) -> Result<T, Error>,
) -> Result<T, String> {
    question(gpu.as_ref()?).map_err(|error| error.to_string())
}

#[derive(Default)]
struct Absent(BTreeMap<&'static str, String>);

impl Absent {
    /// The answer, or else a note of why `field` has none.
    fn or<'a, T>(&mut self, field: &'static str, answer: &'a Result<T, String>) -> Option<&'a T> {
        answer.as_ref().inspect_err(|&reason| _ = self.0.insert(field, reason.clone())).ok()
    }
}

fn throttle_reasons(bits: u64) -> Vec<&'static str> {
    let known = (0..).zip(THROTTLE_REASONS).filter(|(bit, _)| bits >> bit & 1 == 1);
    let newer = (bits >> THROTTLE_REASONS.len() != 0).then_some("other");
    known.map(|(_, name)| name).chain(newer).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reason_newer_than_the_table_is_not_lost() {
        assert!(throttle_reasons(0).is_empty());
        assert_eq!(throttle_reasons(0x45), ["idle", "powerCap", "hardwareThermal"]);
        assert_eq!(throttle_reasons(0x400 | 1 << 40), ["reliability", "other"]);
    }
}
