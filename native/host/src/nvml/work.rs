//! The NVML calls from which the use of a GPU over time is summed up.
#![allow(unsafe_code)]

use std::ffi::c_uint;
use std::time::{SystemTime, UNIX_EPOCH};

use gpufacts_model::machine::Holder;
use gpufacts_model::usage::{Counters, Look, Process, Sample};

use super::error::{Error, NOT_FOUND};
use super::library::{Nvml, NvmlGpu, call, read};
use super::sys;

/// The room for the driver's buffer, which has 71 samples on an H100.
const MOST_SAMPLES: usize = 1024;

/// Looks at a GPU on the calling thread, with no deadline. `is_whole` adds the slow calls.
pub(crate) fn look(
    uuid: &str,
    is_whole: bool,
    name: &mut dyn FnMut(Vec<Holder>) -> Vec<Process>,
) -> Look {
    let gpu = Nvml::load().and_then(|nvml| nvml.gpu_named(uuid)).map_err(|error| error.to_string());
    let reason = |error: Error| match error {
        Error::Call { .. } if uuid.starts_with("MIG-") => {
            format!("a MIG instance does not give it ({error})")
        }
        _ => error.to_string(),
    };
    let number =
        |question: fn(NvmlGpu) -> Result<u64, Error>| question(gpu.clone()?).map_err(reason);
    let counters = || Counters {
        millijoules: number(|gpu| read!(gpu, nvmlDeviceGetTotalEnergyConsumption())),
        power_nanos: number(|gpu| gpu.nanos_held_by(sys::NVML_PERF_POLICY_POWER)),
        heat_nanos: number(|gpu| gpu.nanos_held_by(sys::NVML_PERF_POLICY_THERMAL)),
    };
    let used_bytes = number(|gpu| Ok(gpu.memory()?.used));
    let processes = gpu.clone().and_then(|gpu| gpu.holders().map_err(reason)).map(name);
    let work = is_whole.then(|| {
        let counters = counters();
        // The samples come last, since their ages count from the end of the look.
        (gpu.clone().and_then(|gpu| gpu.samples().map_err(reason)), counters)
    });
    Look { used_bytes, processes, work }
}

impl NvmlGpu<'_> {
    fn nanos_held_by(&self, policy: c_uint) -> Result<u64, Error> {
        let time: Result<sys::nvmlViolationTime_t, Error> =
            read!(self, nvmlDeviceGetViolationStatus(policy));
        time.map(|time| time.violation_nanos)
    }

    /// The driver's whole buffer, from the oldest sample.
    fn samples(&self) -> Result<Vec<Sample>, Error> {
        let mut buffer = vec![sys::nvmlSample_t::default(); MOST_SAMPLES];
        let (mut count, mut value_type) = (MOST_SAMPLES as c_uint, 0);
        let (gpu, kind, list) =
            (self.handle, sys::NVML_GPU_UTILIZATION_SAMPLES, buffer.as_mut_ptr());
        // SAFETY: the handle is NVML's, and the buffer has room for `count` samples.
        match unsafe {
            call!(self.nvml, nvmlDeviceGetSamples(gpu, kind, 0, &mut value_type, &mut count, list))
        } {
            Err(Error::Call { code: NOT_FOUND, .. }) => return Ok(Vec::new()),
            Ok(()) if value_type != sys::NVML_VALUE_TYPE_UNSIGNED_INT => {
                return Err(Error::Nonsense(format!("samples of the type {value_type}")));
            }
            other => other?,
        }
        buffer.truncate(count as usize);
        buffer.sort_by_key(|sample| sample.time_stamp);
        let now =
            SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
        let aged = |it: &sys::nvmlSample_t| Sample {
            age_millis: now - (it.time_stamp / 1000).cast_signed(),
            percent: it.value[0],
        };
        Ok(buffer.iter().map(aged).collect())
    }
}
