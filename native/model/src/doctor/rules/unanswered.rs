//! Rules for probes that timed out or crashed. Only a stall of CUDA itself shows that CUDA is
//! unusable; any other just leaves a part of the machine unknown.

use super::fit;
use super::wording::Wording;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Failure, Machine, Part, Source, Stall, Step, VisibleGpu};

const CHECK_MOUNT: &str = "Check whether the file system that holds this path responds. If it does not, \
                           connect it again, or take the path out of the variable or link that leads to it.";
const WAIT_LONGER: &str = "Try again with a longer deadline: `--timeout SECONDS` for the doctor's command, \
                           or -Dgpufacts.timeoutSeconds in Java.";

pub(super) fn cuda_timed_out(machine: &Machine, stall: &Stall) -> Finding {
    let remedy = match stall.during {
        Step::Call(_) => &format!(
            "If a longer deadline does not help, the driver is hung: look in {} for Xid errors, \
             and reboot.",
            Wording::of(machine).log
        ),
        Step::Load(_) => {
            "If a longer deadline does not help, check that every folder on the loader's path responds, \
             and that no other library in this process is stuck while it loads."
        }
        Step::Path(_) => CHECK_MOUNT,
        Step::Start => {
            "If a longer deadline does not help, look for another library in this process that is stuck \
             while it loads."
        }
    };
    let summary = format!("CUDA did not answer in time: {stall}.");
    Finding::error(Code::TimedOut, summary, remedy).seen([stall.to_string()])
}

pub(super) fn internal_error(fault: Failure) -> Finding {
    let remedy = "If the process was short of threads or file descriptors, ask again once it has \
        some. Otherwise report this text to the gpufacts project.";
    Finding::error(Code::InternalError, "The diagnosis could not be finished.", remedy)
        .seen([fault.message])
}

/// The finding for a trial that the user asked for, and that could not be made.
pub(super) fn no_trial(why: Failure) -> Finding {
    let remedy = "A trial needs a driver that gives the GPU's UUID, leave to start a child process, and no other trial running in this process.";
    Finding::error(Code::InternalError, format!("No kernel could be tried: {why}."), remedy)
}

/// Findings for the probes other than CUDA's that stalled or crashed. Probes that stalled on the
/// same call or path share one finding.
pub(super) fn optional_parts(machine: &Machine) -> Vec<Finding> {
    // When only files are judged there is no verdict without them, so a failure to read them is an
    // error.
    let is_vital = machine.source == Source::Files;
    // Loading the driver's library is part of starting CUDA, which has its own finding if it
    // stalls.
    let driver = machine.cuda.found().map(|_| machine.driver.outcome()).unwrap_or_default();
    let parts = [
        ("the kernel's files", machine.kernel.outcome(), is_vital),
        ("the installed driver libraries", machine.libraries.outcome(), is_vital),
        ("the loaded driver library", driver, false),
        ("NVML", machine.nvml.outcome(), false),
        ("the GPUs' health", machine.health.outcome(), false),
        ("the toolkits", machine.toolkits.outcome(), false),
        ("the CUDA runtime", machine.runtime.outcome(), false),
    ];
    let mut silences: Vec<(Vec<&str>, &Part<()>, bool)> = Vec::new();
    for (name, outcome, is_vital) in &parts {
        match silences.iter_mut().find(|(_, earlier, _)| is_same_stall(earlier, outcome)) {
            Some((names, ..)) => names.push(name),
            None => silences.push((vec![name], outcome, *is_vital)),
        }
    }
    let finding = |(names, outcome, is_vital): (Vec<&str>, _, _)| {
        let finding = silence(&names.join(" or "), outcome, is_vital)?;
        // Only the runtime is asked in a child process, and one on the loader's path brings its
        // toolkit ahead of any stray.
        if finding.code == Code::PartCrashed && fit::chose_a_stray(machine) {
            return Some(fit::about_a_stray(finding));
        }
        Some(if is_vital { finding } else { finding.with_severity(Severity::Warning) })
    };
    silences
        .into_iter()
        .filter_map(finding)
        .chain(failing_gpus(machine))
        .chain(without_uuid(machine))
        .chain(old_answers(machine))
        .collect()
}

/// The GPUs that give errors while the driver and another GPU work.
fn failing_gpus(machine: &Machine) -> Option<Finding> {
    machine.started().found()?;
    let failure = |gpu: &VisibleGpu| gpu.identity.failure().filter(|_| !gpu.lacks_uuid());
    let failures = machine.gpus().iter().map(failure).enumerate();
    let failures: Vec<(usize, Failure)> = failures.filter_map(|(at, it)| Some((at, it?))).collect();
    let (first, _) = failures.first()?;
    let finding = Finding::error(
        Code::InitFailed,
        format!("The driver started, but the GPU with CUDA ordinal {first} does not answer."),
        format!(
            "Keep work off this GPU, and look in {} for Xid errors that name it.",
            Wording::of(machine).log
        ),
    );
    let evidence = failures.iter().map(|(ordinal, failure)| format!("GPU {ordinal}: {failure}"));
    Some(finding.with_severity(Severity::Warning).seen(evidence))
}

/// The GPUs that work, and that gpufacts cannot describe since nothing gives their UUIDs.
fn without_uuid(machine: &Machine) -> Option<Finding> {
    let nameless = machine.gpus().iter().enumerate().filter(|(_, gpu)| gpu.lacks_uuid());
    let evidence =
        nameless.filter_map(|(at, gpu)| Some(format!("GPU {at}: {}", gpu.identity.failure()?)));
    let finding = Finding::error(
        Code::GpuWithoutUuid,
        "This driver is too old to give a GPU's UUID, so gpufacts can tell only its compute capability.",
        "Install the driver's NVML library, which comes with nvidia-smi.",
    );
    let finding = finding.with_severity(Severity::Info).seen(evidence);
    (!finding.evidence.is_empty()).then_some(finding)
}

/// The parts that were late, so that the other findings rest on an earlier answer of theirs.
fn old_answers(machine: &Machine) -> Option<Finding> {
    let summary = "Some of this diagnosis rests on earlier answers, since newer ones were late.";
    let finding =
        Finding::error(Code::OldAnswer, summary, WAIT_LONGER).with_severity(Severity::Info);
    (!machine.old_answers.is_empty()).then(|| finding.seen(machine.old_answer_lines()))
}

/// Whether CUDA timed out without having had its turn, so that the timeout says nothing about CUDA.
/// That is so if its probe never reached a first step, or if both it and NVML stalled while
/// loading, as they do when another library is stuck while it holds the system loader's lock.
pub(in crate::doctor) fn is_cuda_only_queued(machine: &Machine) -> bool {
    let is_loading =
        |part: Part<()>| matches!(part, Part::TimedOut(Stall { during: Step::Load(_), .. }));
    matches!(machine.started(), Part::TimedOut(Stall { during: Step::Start, .. }))
        || is_loading(machine.started()) && is_loading(machine.nvml.outcome())
}

fn is_same_stall(one: &Part<()>, other: &Part<()>) -> bool {
    matches!((one, other), (Part::TimedOut(a), Part::TimedOut(b)) if a.during == b.during)
}

fn silence(subject: &str, outcome: &Part<()>, is_vital: bool) -> Option<Finding> {
    let fault = outcome.failure()?;
    let (code, remedy) = match outcome {
        Part::TimedOut(Stall { during, .. }) => (
            Code::PartTimedOut,
            match during {
                Step::Path(_) => CHECK_MOUNT,
                Step::Call(_) | Step::Load(_) => {
                    "If a longer deadline does not help, expect other programs that use this library to stall too."
                }
                Step::Start => WAIT_LONGER,
            },
        ),
        Part::Crashed(_) => (
            Code::PartCrashed,
            "Reinstall this library: it is likely to crash any program that uses it.",
        ),
        Part::NotAsked { fault: why } if why.is_some() || is_vital => {
            return Some(internal_error(fault));
        }
        _ => return None,
    };
    let summary = format!("Nothing is known of {subject}: {fault}.");
    Some(Finding::error(code, summary, remedy).seen([fault.message]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::doctor::Diagnosis;
    use crate::fixtures::reports::{crashed, cu_init_returned, healthy_but, not_asked, stalled};

    fn text(machine: &Machine) -> String {
        Diagnosis::of(machine).to_string()
    }

    #[test]
    fn no_optional_part_makes_cuda_unusable_or_earns_a_reboot() {
        for part in ["/kernel", "/libraries", "/driver", "/nvml", "/toolkits", "/runtime"] {
            for silence in [
                stalled("path", "/mnt/dead"),
                stalled("call", "f"),
                stalled("load", "l.so"),
                crashed("f"),
            ] {
                let diagnosis = Diagnosis::of(&healthy_but(&[(part, silence)]));
                let [finding] = &diagnosis.findings[..] else { panic!("{diagnosis}") };
                assert!(
                    matches!(finding.code, Code::PartTimedOut | Code::PartCrashed),
                    "{diagnosis}"
                );
                assert!(
                    diagnosis.usable && !diagnosis.to_string().contains("reboot"),
                    "{diagnosis}"
                );
            }
        }
    }

    #[test]
    fn only_a_hung_driver_function_earns_a_reboot() {
        let hung =
            text(&healthy_but(&[("/cuda/value/1/identity", stalled("call", "cuDeviceGetName"))]));
        assert!(hung.starts_with("CUDA is not usable.") && hung.contains("reboot"), "{hung}");
        assert!(hung.contains("cuDeviceGetName did not return in 2s"), "{hung}");
        for (kind, name) in [("path", "/mnt/dead/libcuda.so.1"), ("load", "libcuda.so.1")] {
            let stuck = text(&healthy_but(&[
                ("/cuda", stalled(kind, name)),
                ("/driver", stalled(kind, name)),
            ]));
            assert!(stuck.contains("error TIMED_OUT") && stuck.contains(name), "{stuck}");
            assert!(!stuck.contains("reboot") && !stuck.contains("PART_"), "{stuck}");
        }
    }

    #[test]
    fn parts_that_wait_for_one_path_share_a_finding() {
        let dead = stalled("path", "/mnt/dead");
        let findings =
            optional_parts(&healthy_but(&[("/toolkits", dead.clone()), ("/runtime", dead)]));
        assert_eq!(findings.len(), 1);
        assert!(
            findings[0].summary.contains("the toolkits or the CUDA runtime: reading /mnt/dead")
        );
    }

    #[test]
    fn one_failing_gpu_is_named_and_the_driver_is_not_blamed() {
        let one = text(&healthy_but(&[("/cuda/value/0/identity", cu_init_returned(999))]));
        assert!(
            one.starts_with("CUDA is usable: 1 x") && one.contains("ordinal 0 does not answer"),
            "{one}"
        );
        assert!(!one.contains("did not start"), "{one}");
    }

    #[test]
    fn what_was_not_read_is_never_green() {
        let unread = [("/source", json!("files")), ("/libraries", stalled("path", "/image/usr"))];
        let locked = [
            ("/cuda", stalled("load", "libcuda.so.1")),
            ("/nvml", stalled("load", "libnvidia-ml.so.1")),
        ];
        for machine in
            [healthy_but(&unread), healthy_but(&locked), healthy_but(&[("/cuda", not_asked())])]
        {
            assert!(text(&machine).starts_with("Whether CUDA is usable is not known."));
            assert!(!Diagnosis::of(&machine).usable);
        }
    }

    #[test]
    fn a_gpu_whose_old_driver_gives_no_uuid_is_no_fault() {
        use crate::fixtures::machines::{Change, findings, host, only};
        let failure = Failure::new(crate::machine::FailureName::MissingSymbol, None, "no UUID");
        let old = host("K40m").of_release("375.26");
        assert!(findings(&old).is_empty());
        let nameless = old.with_gpu(|gpu| gpu.identity = Part::Absent(failure));
        assert_eq!(only(&nameless, Code::GpuWithoutUuid).severity, Severity::Info);
        assert!(text(&nameless).starts_with("CUDA is usable: a GPU (3.5)."), "{}", text(&nameless));
    }

    #[test]
    fn an_answer_that_stands_in_says_how_old_it_is() {
        use crate::fixtures::machines::{findings, only};
        assert!(findings(&healthy_but(&[])).is_empty());
        let machine = healthy_but(&[("/oldAnswers", json!({"nvml": {"ageSeconds": 61}}))]);
        let finding = only(&machine, Code::OldAnswer);
        assert_eq!(finding.severity, Severity::Info);
        assert!(finding.evidence[0].starts_with("nvml: this answer is 61 s old"));
        let listing = crate::Listing::of(&machine, &[crate::machine::Api::Cuda]);
        assert_eq!(listing.warnings, finding.evidence);
    }
}
