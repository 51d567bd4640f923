//! The GPUs of a machine, in the form that GPU code is judged against.

use gpufacts_host::cuda::{self, Driver};
use gpufacts_host::{Deadline, Limits, Wanted, variable};
use gpufacts_inspect::fatbin::TargetGpu;
use gpufacts_model::cuda::JitVariables;
use gpufacts_model::machine::{Failure, Machine};
use gpufacts_model::{ComputeCapability, CudaVersion};

use crate::subject::gather;

/// A GPU of this process, whose environment may steer the driver's compiler.
pub fn gpu_here(capability: ComputeCapability, level: Option<CudaVersion>) -> TargetGpu {
    TargetGpu { jit: JitVariables::read(variable), ..TargetGpu::new(capability, level) }
}

/// The visible GPUs in the form that `fatbin` judges code against, or the reason why there are
/// none. `level`, if given, replaces the driver's CUDA level. Where the GPUs are alike, this can
/// answer without initialising CUDA.
pub(crate) fn gpus_here(
    level: Option<CudaVersion>,
    deadline: Deadline,
) -> Result<Vec<TargetGpu>, String> {
    match cuda::shared_capability(deadline).map_err(|error| Failure::from(&error).message)? {
        Some(shared) => {
            let level = level.or_else(|| Driver::known().and_then(|driver| driver.level().ok()));
            under_driver(vec![shared], level, JitVariables::read(variable))
        }
        None => gpus_of(&gather(Wanted::gpus(), Limits::mostly_for_cuda(deadline)), level),
    }
}

/// What [`gpus_here`] would say on the given machine.
pub(crate) fn gpus_of(
    machine: &Machine,
    level: Option<CudaVersion>,
) -> Result<Vec<TargetGpu>, String> {
    let gpus = machine.cuda.clone().into_result().map_err(|failure| failure.message)?;
    let jit = JitVariables::read(|name| machine.variables.get(name).cloned());
    let capabilities = gpus.iter().map(|gpu| gpu.capability).collect();
    let gpus = under_driver(capabilities, level.or(machine.level()), jit)?.into_iter();
    Ok(gpus.map(|gpu| TargetGpu { system: machine.operating_system(), ..gpu }).collect())
}

fn under_driver(
    capabilities: Vec<ComputeCapability>,
    level: Option<CudaVersion>,
    jit: JitVariables,
) -> Result<Vec<TargetGpu>, String> {
    let level = level.ok_or("the driver does not say which CUDA version it supports")?;
    Ok(capabilities
        .into_iter()
        .map(|it| TargetGpu { jit, ..TargetGpu::new(it, Some(level)) })
        .collect())
}
