//! The GPUs of a machine, in the form that GPU code is judged against.

use gpufacts_host::{Deadline, Limits, Wanted, cuda, variable};
use gpufacts_inspect::fatbin::TargetGpu;
use gpufacts_model::cuda::JitVariables;
use gpufacts_model::machine::Machine;
use gpufacts_model::{ComputeCapability, CudaVersion};

use crate::subject::gather;

/// A GPU of this process, whose environment may steer the driver's compiler.
pub fn gpu_here(capability: ComputeCapability, version: Option<CudaVersion>) -> TargetGpu {
    TargetGpu { jit: JitVariables::read(variable), ..TargetGpu::new(capability, version) }
}

/// Each kind of visible GPU in the form that `fatbin` judges code against, or the reason why there is
/// none. `version`, if given, replaces the driver's CUDA version. This initialises CUDA, because
/// the quicker routes give a capability even where CUDA does not start.
///
/// `own` has the capabilities of the caller's own GPUs, if only those are to be judged.
pub(crate) fn gpus_here(
    version: Option<CudaVersion>,
    own: &[ComputeCapability],
    deadline: Deadline,
) -> Result<Vec<TargetGpu>, String> {
    gpus_of(&gather(Wanted::gpus(), Limits::mostly_for_cuda(deadline)), version, own)
}

/// As [`gpus_here`], by the quickest route that is certain of the capability.
pub(crate) fn gpus_by_shortcut(deadline: Deadline) -> Result<Vec<TargetGpu>, cuda::Error> {
    let mut capabilities = match cuda::shared_capability(deadline)? {
        Some(shared) => vec![shared],
        None => cuda::Gpus::get(deadline)?.all().iter().map(|gpu| gpu.capability).collect(),
    };
    capabilities.sort_unstable();
    capabilities.dedup();
    let version = cuda::Driver::get(deadline)?.level()?;
    Ok(capabilities.into_iter().map(|it| gpu_here(it, Some(version))).collect())
}

/// What [`gpus_here`] would say on the given machine.
pub(crate) fn gpus_of(
    machine: &Machine,
    version: Option<CudaVersion>,
    own: &[ComputeCapability],
) -> Result<Vec<TargetGpu>, String> {
    // The caller's own GPUs have answered already, and another that hangs is no fault of theirs.
    let failure = if own.is_empty() { machine.started().failure() } else { machine.cuda.failure() };
    if let Some(failure) = failure {
        return Err(failure.message);
    }
    let (jit, system) = (machine.jit_variables(), machine.operating_system());
    let version = version.or(machine.driver_cuda());
    let version = version.ok_or("the driver does not say which CUDA version it supports")?;
    let mut kinds: Vec<TargetGpu> = Vec::new();
    for gpu in machine.gpus().iter().filter(|gpu| own.is_empty() || own.contains(&gpu.capability)) {
        let kind = TargetGpu { jit, system, ..TargetGpu::new(gpu.capability, Some(version)) };
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    Ok(kinds)
}

#[cfg(test)]
mod tests {
    use gpufacts_model::machine::{Failure, FailureName, Part, Stall, Step};

    use super::*;

    #[test]
    fn a_machine_on_which_no_gpu_answers_has_none_to_judge_for() {
        let saved = include_bytes!("../../../tests/reports/v1-h100.json");
        let mut machine = gpufacts_model::report::parse(saved).unwrap();
        assert_eq!(gpus_of(&machine, None, &[]).unwrap().len(), 1);
        let Part::Found { value: gpus } = &mut machine.cuda else { unreachable!() };
        gpus[0].identity = Part::Failed(Failure::new(FailureName::BrokenDriver, None, "it failed"));
        assert_eq!(gpus_of(&machine, None, &[]).unwrap_err(), "it failed");
    }

    #[test]
    fn a_gpu_that_hangs_does_not_keep_the_callers_own_from_being_judged() {
        let saved = include_bytes!("../../../tests/reports/v1-h100.json");
        let mut machine = gpufacts_model::report::parse(saved).unwrap();
        let Part::Found { value: gpus } = &mut machine.cuda else { unreachable!() };
        let (own, mut hung) = (gpus[0].capability, gpus[0].clone());
        hung.capability = ComputeCapability::new(6, 1);
        hung.identity = Part::TimedOut(Stall { during: Step::Start, after_millis: 2000 });
        gpus.push(hung);
        assert!(gpus_of(&machine, None, &[]).is_err());
        let judged = gpus_of(&machine, None, &[own]).unwrap();
        assert_eq!(judged.iter().map(|gpu| gpu.capability).collect::<Vec<_>>(), [own]);
    }
}
