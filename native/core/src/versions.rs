//! The versions that need more than a call into libcuda. Each returns by its deadline.

use gpufacts_host::cuda::{self, Error};
use gpufacts_host::{Deadline, Limits, UntilSuccess, Wanted};
use gpufacts_model::machine::{Failure, Part};
use gpufacts_model::{CudaVersion, DriverRelease};

use crate::subject::gather;

/// The release of the running driver, as `nvidia-smi` shows it. Fails where CUDA shows no GPU.
pub fn driver_release(deadline: Deadline) -> Result<&'static DriverRelease, Error> {
    static RELEASE: UntilSuccess<DriverRelease> = UntilSuccess::new();
    RELEASE.get_or_try(|| {
        cuda::shared_capability(deadline)?;
        let read = |limits| {
            let machine = gather(Wanted::release(), limits);
            machine.driver_release().ok_or(machine.nvml)
        };
        let answer = read(Limits::mostly_for_cuda(deadline)).or_else(|nvml| match nvml {
            // No file has the answer, so a slow NVML is worth the rest of the time.
            Part::TimedOut(_) => read(Limits::until(deadline)),
            other => Err(other),
        });
        answer.map_err(|nvml| Error::Nvml {
            question: "the driver's release",
            reason: nvml.failure().map_or("it gave none".to_owned(), |failure| failure.message),
            timed_out: matches!(nvml, Part::TimedOut(_)),
        })
    })
}

/// The version of the CUDA runtime that this process has, or would get.
pub fn runtime_version(deadline: Deadline) -> Result<CudaVersion, Failure> {
    let runtime = gather(Wanted::runtime(), Limits::until(deadline)).runtime;
    let has_own_words = matches!(runtime, Part::Absent(_) | Part::Failed(_));
    runtime.into_result().map(|runtime| runtime.version).map_err(|failure| {
        if has_own_words {
            return failure;
        }
        Failure {
            message: format!("The CUDA runtime's version is not known: {failure}."),
            ..failure
        }
    })
}
