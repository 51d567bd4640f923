//! The stand-in's NVML calls about a card's use over time. They follow the clock as an H100's do.

use std::ffi::c_uint;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::nvml::{NOT_SUPPORTED, POWER_CAP, clock_events, milliwatts, unit};
use crate::out::Out;

const PERIOD_MICROS: u64 = 200_000;
const SAMPLES: u64 = 71;
const THERMAL_SLOWDOWNS: u64 = 0x60;

fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

export! {
    fn nvmlDeviceGetSamples(device: usize, kind: c_uint, _after: u64, value_type: Out<c_uint>, count: Option<&mut c_uint>, samples: Out<[u64; 2]>) {
        let gpu = unit(device, FUNCTION)?.gpu;
        if kind != 1 || gpu.mig_instances.is_some() {
            return Err(NOT_SUPPORTED);
        }
        let newest = now().as_micros() as u64 / PERIOD_MICROS;
        let load = gpu.load().into();
        let all = (0..SAMPLES).rev().map(|back| [(newest - back) * PERIOD_MICROS, load]);
        value_type.set(1).and(samples.set_all(all.collect(), count))
    }

    fn nvmlDeviceGetTotalEnergyConsumption(device: usize, millijoules: Out<u64>) {
        let milliwatts = u64::from(milliwatts(device, FUNCTION)?);
        millijoules.set(milliwatts * now().as_millis() as u64 / 1000)
    }

    fn nvmlDeviceGetViolationStatus(device: usize, policy: c_uint, reference_and_violation: Out<[u64; 2]>) {
        let is_held = clock_events(device, FUNCTION)? & if policy == 0 { POWER_CAP } else { THERMAL_SLOWDOWNS } != 0;
        reference_and_violation.set([now().as_micros() as u64, u64::from(is_held) * now().as_nanos() as u64])
    }
}
