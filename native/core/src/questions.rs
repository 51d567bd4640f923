//! Answers single questions that need more than a call into libcuda, such as the driver's release
//! or the runtime's version. Each returns by its deadline.

use crate::cuda::{self, Driver, Error};
use crate::fatbin::{Gpu, JitVariables};
use crate::machine::{Failure, Machine, Part};
use crate::nvml::{Reading, Status};
use crate::once::UntilSuccess;
use crate::probes::{Wanted, gather};
use crate::toolkit::Search;
use crate::waiting::{Deadline, Limits};
use crate::{ComputeCapability, CudaVersion, DriverRelease};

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

/// The visible GPUs in the form that `fatbin` judges code against, or the reason why there are
/// none. `level`, if given, replaces the driver's CUDA level. Where the GPUs are alike, this can
/// answer without initialising CUDA.
pub fn gpus_here(level: Option<CudaVersion>, deadline: Deadline) -> Result<Vec<Gpu>, String> {
    match cuda::shared_capability(deadline).map_err(|error| Failure::from(&error).message)? {
        Some(shared) => {
            let level = level.or_else(|| Driver::known().and_then(|driver| driver.level().ok()));
            under_driver(vec![shared], level, JitVariables::of_this_process())
        }
        None => gpus_of(&gather(Wanted::gpus(), Limits::mostly_for_cuda(deadline)), level),
    }
}

/// What [`gpus_here`] would say on the given machine.
pub fn gpus_of(machine: &Machine, level: Option<CudaVersion>) -> Result<Vec<Gpu>, String> {
    let gpus = machine.cuda.clone().into_result().map_err(|failure| failure.message)?;
    let jit = JitVariables::read(|name| machine.variables.get(name).cloned());
    let capabilities = gpus.iter().map(|gpu| gpu.capability).collect();
    let gpus = under_driver(capabilities, level.or(machine.level()), jit)?.into_iter();
    Ok(gpus.map(|gpu| Gpu { system: machine.kind_of_system(), ..gpu }).collect())
}

fn under_driver(
    capabilities: Vec<ComputeCapability>,
    level: Option<CudaVersion>,
    jit: JitVariables,
) -> Result<Vec<Gpu>, String> {
    let level = level.ok_or("the driver does not say which CUDA version it supports")?;
    Ok(capabilities.into_iter().map(|it| Gpu { jit, ..Gpu::new(it, Some(level)) }).collect())
}

/// Every toolkit, the chosen one first.
pub fn toolkits(deadline: Deadline) -> Result<Search, Failure> {
    search_of(gather(Wanted::toolkits(), Limits::until(deadline)).toolkits)
}

/// The result of a machine's search for toolkits. One that did not end is an error, not "none".
pub fn search_of(toolkits: Part<Search>) -> Result<Search, Failure> {
    toolkits.into_result().map_err(|failure| Failure {
        message: format!("The search for CUDA toolkits has no result: {failure}."),
        ..failure
    })
}

/// The version of the CUDA runtime that this process has, or would get.
pub fn runtime_version(deadline: Deadline) -> Result<CudaVersion, Failure> {
    let runtime =
        gather(Wanted { runtime: true, ..Wanted::default() }, Limits::until(deadline)).runtime;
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

/// The live figures of the GPU whose UUID prints as `uuid`. This never initialises CUDA.
pub fn status(uuid: &str, deadline: Deadline) -> Status {
    Reading::start(uuid, deadline).wait(deadline.brief())
}
