//! Weighs the trial of a kernel against what the other rules foresaw.
//!
//! A trial that passed withdraws the findings that it disproves. One that failed confirms a finding
//! that explains its step and code, or else gets a finding of its own.

use super::{compiler, start, unanswered};
use crate::cuda::code;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Failure, Identity, Machine, Part, Stall, Step, Trial, TrialStep};

pub(super) fn weigh(machine: &Machine, findings: &mut Vec<Finding>) {
    let visible = machine.visible();
    for trial in machine.trial.iter().flatten().filter(|trial| trial.spared.is_none()) {
        match (visible.iter().find(|gpu| gpu.ordinal == trial.ordinal), trial.outcome.failure()) {
            (Some(gpu), None) => findings.retain(|finding| !is_disproved(finding, gpu)),
            (Some(gpu), Some(failure)) => add_failure(machine, trial, gpu, failure, findings),
            // A GPU that gave no UUID cannot be tried. It is not among the usable ones either.
            (None, Some(failure)) if visible.is_empty() => {
                findings.push(unanswered::no_trial(failure))
            }
            (None, _) => {}
        }
    }
}

/// The child has limits and a sandbox like its parent's, but has used none of them up. So it does
/// not disprove a finding about those.
fn is_disproved(finding: &Finding, gpu: &Identity) -> bool {
    match finding.code {
        Code::NoPtxCompiler => true,
        Code::GpuMemoryFull | Code::ComputeMode => is_about(finding, gpu),
        _ => false,
    }
}

fn is_about(finding: &Finding, gpu: &Identity) -> bool {
    finding.ruled_out.contains(&gpu.uuid)
        || finding.gpu_uuid.as_ref().is_none_or(|it| *it == gpu.uuid.to_string())
}

fn add_failure(
    machine: &Machine,
    trial: &Trial,
    gpu: &Identity,
    failure: Failure,
    findings: &mut Vec<Finding>,
) {
    let at = trial.step.map(|step| format!(" at {step}")).unwrap_or_default();
    let evidence = format!("the trial on GPU {} failed{at}: {failure}", gpu.ordinal);
    let do_cubins_run =
        failure.code.is_some_and(is_of_compiler) && !machine.jit_variables().forces_ptx();
    let has_other_passed = machine.trial.iter().flatten().any(|it| it.outcome.found().is_some());
    let explains = |code: &Code| match code {
        // Every GPU is tried under the same limits.
        Code::ProcessLimit if has_other_passed => None,
        _ => findings.iter().position(|it| it.code == *code && is_about(it, gpu)),
    };
    let finding = match explanations(trial.step, failure.code).iter().find_map(explains) {
        Some(place) => findings.remove(place),
        None => unforeseen(machine, trial, gpu, failure),
    };
    let finding = finding.seen([evidence]);
    findings.push(match finding.code {
        Code::InternalError if has_other_passed => finding.about(gpu.uuid).ruling_out(gpu),
        // The trial did not take place, so it is not known whether any GPU is usable.
        Code::InternalError => finding,
        _ if do_cubins_run => finding,
        _ => finding.ruling_out(gpu),
    });
}

/// Whether only the compiler gives this code. Any other failure to load code stops a cubin too.
fn is_of_compiler(code: i32) -> bool {
    [
        code::INVALID_PTX,
        code::JIT_COMPILER_NOT_FOUND,
        code::UNSUPPORTED_PTX_VERSION,
        code::JIT_COMPILATION_DISABLED,
    ]
    .contains(&code)
}

/// The kinds of finding that would explain this failure, the likeliest first.
fn explanations(step: Option<TrialStep>, code: Option<i32>) -> &'static [Code] {
    match (step, code) {
        (_, Some(code::JIT_COMPILATION_DISABLED)) => &[Code::JitVariables],
        (Some(TrialStep::Compile), Some(code::JIT_COMPILER_NOT_FOUND)) => {
            &[Code::ProcessLimit, Code::NoPtxCompiler]
        }
        (_, Some(code::OUT_OF_MEMORY)) => &[Code::GpuMemoryFull, Code::ProcessLimit],
        (_, Some(code::OPERATING_SYSTEM)) => &[Code::SandboxRefusal, Code::ProcessLimit],
        (Some(TrialStep::Context), Some(code::DEVICE_UNAVAILABLE | code::UNKNOWN)) => &[
            Code::ComputeMode,
            Code::VgpuUnlicensed,
            Code::GpuLost,
            Code::GpuNeedsReset,
            Code::GpuMemoryFault,
            Code::ProcessLimit,
        ],
        (Some(TrialStep::Context), _) => &[
            Code::ComputeMode,
            Code::VgpuUnlicensed,
            Code::GpuLost,
            Code::GpuNeedsReset,
            Code::GpuMemoryFault,
        ],
        _ => &[Code::GpuLost, Code::GpuNeedsReset, Code::GpuMemoryFault],
    }
}

/// The finding for a failure that no rule foresaw.
fn unforeseen(machine: &Machine, trial: &Trial, gpu: &Identity, failure: Failure) -> Finding {
    match &trial.outcome {
        Part::NotAsked { .. } | Part::TimedOut(Stall { during: Step::Start, .. }) => {
            return unanswered::no_trial(failure);
        }
        Part::TimedOut(stall) => return unanswered::cuda_timed_out(machine, stall).about(gpu.uuid),
        _ if failure.code == Some(code::JIT_COMPILER_NOT_FOUND) => {
            return compiler::finding(machine);
        }
        _ => {}
    }
    if let Some(finding) = start::by_code(machine, &failure) {
        return finding;
    }
    let remedy = match failure.code {
        Some(code::OUT_OF_MEMORY) => {
            "Free some of the GPU's memory, or of the system's, and try again."
        }
        Some(code::DEVICE_UNAVAILABLE) => {
            "Run `nvidia-smi` outside any container, and look for a process that holds the GPU alone."
        }
        _ => {
            "gpufacts can't tell the cause. Save the evidence with `gpufacts report --try`, and pass it to whoever runs the machine."
        }
    };
    let what = match trial.step {
        Some(step) => format!("{step} failed ({})", failure.name),
        // A crash names the driver's function in which it came.
        None => failure.message,
    };
    let summary = format!("No kernel ran on the {} at {}: {what}.", gpu.name, gpu.pci_address);
    Finding::error(Code::TrialFailed, summary, remedy)
        .about(gpu.uuid)
        .with_severity(Severity::Warning)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Diagnosis;
    use crate::fixtures::machines::{self, Change, alarms, cause, only};
    use crate::fixtures::reports::healthy_but;
    use crate::machine::{Allowance, Compiler, Crash, FailureName, NoAnswer, Spared};

    fn tried(machine: Machine, trial: Trial) -> Machine {
        machine.with(|it| it.trial.get_or_insert_default().push(trial))
    }

    fn failing(machine: Machine, step: TrialStep, code: i32) -> Machine {
        let failure = Failure::new(
            FailureName::Other("CUDA_ERROR".to_owned()),
            Some(code),
            format!("it returned {code}"),
        );
        tried(machine, Trial::answered(0, Ok(Err((step, failure)))))
    }

    fn tight() -> Machine {
        machines::host("T4").with_room(0, |it| it.free_bytes = Some(300 << 20))
    }

    #[test]
    fn a_trial_that_passes_withdraws_the_warnings_that_it_disproves() {
        let doubted = tight().with_libraries(|it| it.ptx_compiler = Some(Compiler::Missing));
        assert_eq!(alarms(&doubted).len(), 2);
        assert_eq!(alarms(&tried(doubted, Trial::answered(0, Ok(Ok(()))))), []);
    }

    #[test]
    fn a_trial_that_fails_makes_the_warning_that_explains_it_the_cause() {
        let full = only(&failing(tight(), TrialStep::Context, 2), Code::GpuMemoryFull);
        assert_eq!(full.severity, Severity::Error);
        assert!(full.evidence.last().unwrap().contains("making a context: it returned 2"));
        let limited =
            tight().confined(|it| it.descriptors = Some(Allowance { limit: 24, left: 8 }));
        cause(&failing(limited, TrialStep::Context, 304), Code::ProcessLimit);
        cause(&failing(machines::host("T4"), TrialStep::Context, 805), Code::MpsFailed);
    }

    #[test]
    fn a_missing_or_disabled_compiler_is_only_a_warning() {
        let missing = failing(machines::host("T4"), TrialStep::Compile, 221);
        assert_eq!(only(&missing, Code::NoPtxCompiler).severity, Severity::Warning);
        let disabled = failing(
            machines::host("T4").with_variable("CUDA_DISABLE_JIT", "1"),
            TrialStep::Compile,
            223,
        );
        assert_eq!(only(&disabled, Code::JitVariables).severity, Severity::Warning);
    }

    #[test]
    fn a_failure_to_load_that_would_stop_a_cubin_too_is_an_error() {
        cause(&failing(tight(), TrialStep::Compile, 2), Code::GpuMemoryFull);
        cause(&failing(machines::host("T4"), TrialStep::Compile, 214), Code::TrialFailed);
        let forced = || machines::host("T4").with_variable("CUDA_FORCE_PTX_JIT", "1");
        cause(&failing(forced(), TrialStep::Compile, 221), Code::NoPtxCompiler);
        cause(&failing(forced(), TrialStep::Compile, 222), Code::TrialFailed);
    }

    #[test]
    fn a_limit_is_not_blamed_for_what_it_cannot_cause() {
        let limited = |machine: Machine| {
            machine.confined(|it| it.descriptors = Some(Allowance { limit: 34, left: 18 }))
        };
        cause(&failing(limited(machines::host("T4")), TrialStep::Context, 214), Code::TrialFailed);
        let second_passed = tried(limited(healthy_but(&[])), Trial::answered(1, Ok(Ok(()))));
        assert!(
            alarms(&failing(second_passed, TrialStep::Context, 46)).contains(&Code::TrialFailed)
        );
    }

    #[test]
    fn a_gpu_that_could_not_be_tried_takes_nothing_from_one_that_passed() {
        let passed = tried(healthy_but(&[]), Trial::answered(0, Ok(Ok(()))));
        let both = tried(passed, Trial::answered(1, Err(NoAnswer::Broke("no child".to_owned()))));
        let diagnosis = Diagnosis::of(&both);
        assert!(diagnosis.usable && diagnosis.usable_gpus == [both.visible()[0].uuid]);
    }

    #[test]
    fn a_crash_names_the_call_in_which_it_came() {
        let during = Step::Call("cuModuleLoadData".into());
        let crash = NoAnswer::Crashed(Crash { during, signal: Some(11), exit_status: None });
        let crashed = tried(machines::host("T4"), Trial::answered(0, Err(crash)));
        assert!(cause(&crashed, Code::TrialFailed).summary.contains("cuModuleLoadData crashed"));
    }

    #[test]
    fn a_failure_with_no_evidence_gets_no_cause_and_rules_out_only_its_gpu() {
        let alone =
            cause(&failing(machines::host("T4"), TrialStep::Launch, 719), Code::TrialFailed);
        assert!(alone.remedy.contains("can't tell"));
        let of_two = Diagnosis::of(&failing(healthy_but(&[]), TrialStep::Launch, 719));
        assert!(of_two.usable && of_two.usable_gpus.len() == 1);
    }

    #[test]
    fn a_trial_that_could_not_be_made_proves_nothing_either_way() {
        let broke = tried(
            machines::host("T4"),
            Trial::answered(0, Err(NoAnswer::Broke("no child".to_owned()))),
        );
        assert!(
            Diagnosis::of(&broke).headline().starts_with("Whether CUDA is usable is not known")
        );
        let spared =
            Diagnosis::of(&tried(machines::host("T4"), Trial::spared(0, Spared::OwnContext)));
        assert!(spared.usable && spared.to_string().contains("not tried"), "{spared}");
    }

    #[test]
    fn the_text_says_whether_a_kernel_was_run() {
        let text = |machine: &Machine| Diagnosis::of(machine).to_string();
        let with_free =
            |bytes| text(&machines::host("T4").with_room(0, |it| it.free_bytes = bytes));
        assert!(with_free(Some(8 << 30)).contains("No kernel was run. `doctor"));
        assert!(
            with_free(None)
                .contains("No kernel was run. Whether the memory has room for one is not known")
        );
        let passed = text(&tried(machines::host("T4"), Trial::answered(0, Ok(Ok(())))));
        assert!(
            passed.contains("A kernel ran on GPU 0") && !passed.contains("No kernel"),
            "{passed}"
        );
    }
}
