//! Lists a `Machine`'s compute devices under CUDA, OpenCL and Vulkan, all in the same terms.

mod from_cuda;
mod group;

use serde::Serialize;

use crate::machine::{Absence, Api, ApiDevices, Cause, Device, Machine, Part};

/// The devices of the APIs that were asked, and the reason for each API that has none.
#[derive(Debug, Default, Serialize)]
pub struct Listing {
    /// One entry for each device under each API.
    pub devices: Vec<Device>,
    /// The APIs that gave no device.
    pub unavailable: Vec<Unavailable>,
    /// What went wrong under an API that still gave devices, so that some may be missing or out
    /// of date.
    pub warnings: Vec<String>,
}

/// An API that gave no device.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Unavailable {
    pub api: Api,
    pub cause: Cause,
    pub reason: String,
    /// The signal with which the API's driver crashed, if it did.
    pub signal: Option<i32>,
}

impl Listing {
    /// Lists the machine's devices under these APIs.
    pub fn of(machine: &Machine, apis: &[Api]) -> Self {
        let mut listing = Self::default();
        for api in Api::ALL.into_iter().filter(|api| apis.contains(api)) {
            let (outcome, signal) = match api {
                Api::Cuda => (from_cuda::devices(machine), None),
                Api::Opencl => from_child(&machine.opencl),
                Api::Vulkan => from_child(&machine.vulkan),
            };
            match outcome {
                Ok(ApiDevices { devices, faults }) => {
                    listing.devices.extend(devices);
                    listing.warnings.extend(faults.iter().map(|fault| format!("{api}: {fault}")));
                }
                Err(Absence { cause, reason }) => {
                    listing.unavailable.push(Unavailable { api, cause, reason, signal });
                }
            }
        }
        listing.warnings.extend(machine.old_answer_lines());
        group::assign(&mut listing.devices);
        listing
    }
}

/// The result of the child process that asked OpenCL or Vulkan, and the signal if that process
/// crashed.
fn from_child(part: &Part<ApiDevices>) -> (Result<ApiDevices, Absence>, Option<i32>) {
    let signal = if let Part::Crashed(crash) = part { crash.signal } else { None };
    let outcome = part.clone().into_result().map_err(|failure| match part {
        Part::TimedOut(_) => Cause::TimedOut.because(failure),
        Part::Crashed(_) => Cause::BrokenDriver.because(failure),
        Part::NotAsked { .. } => Cause::NotAsked.because(failure),
        _ => failure.into(),
    });
    (outcome, signal)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::reports::*;

    #[test]
    fn an_api_that_crashes_or_stalls_costs_only_its_own_rows() {
        let machine = healthy_but(&[
            ("/opencl", crashed("clGetPlatformIDs")),
            ("/vulkan", stalled("call", "vkCreateInstance")),
        ]);
        let Listing { devices, unavailable, .. } = Listing::of(&machine, &Api::ALL);
        assert_eq!(devices.len(), 2);
        let kinds: Vec<_> = unavailable.iter().map(|it| (it.api, it.cause, it.signal)).collect();
        assert_eq!(
            kinds,
            [(Api::Opencl, Cause::BrokenDriver, Some(11)), (Api::Vulkan, Cause::TimedOut, None)]
        );
        assert!(
            unavailable[0].reason.contains("clGetPlatformIDs crashed with signal 11 (SIGSEGV)")
        );
    }

    #[test]
    fn each_outcome_of_cuda_has_its_cause() {
        for (outcome, cause) in [
            (no_libcuda(), Cause::NoDriver),
            (cu_init_returned(34), Cause::NoDriver),
            (cu_init_returned(100), Cause::NoDevice),
            (cu_init_returned(803), Cause::BrokenDriver),
            (stalled("call", "cuInit"), Cause::TimedOut),
            (not_asked(), Cause::NotAsked),
        ] {
            let listing =
                Listing::of(&healthy_but(&[("/cuda", outcome)]), &[Api::Cuda, Api::Opencl]);
            assert_eq!((listing.unavailable[0].cause, listing.devices.len()), (cause, 1));
        }
    }

    #[test]
    fn one_broken_gpu_does_not_hide_the_other() {
        let listing = Listing::of(
            &healthy_but(&[("/cuda/value/0/identity", cu_init_returned(999))]),
            &[Api::Cuda],
        );
        assert_eq!(listing.devices.iter().map(|it| it.index).collect::<Vec<_>>(), [1]);
        assert!(listing.warnings[0].starts_with("CUDA: GPU 0 is left out"));
    }
}
