//! Chooses the cause when CUDA did not start on Windows, which has none of Linux's kernel modules,
//! device nodes or library paths.

use super::{devices, health, modes};
use crate::cuda::code;
use crate::doctor::finding::{Code, Finding};
use crate::machine::{Failure, FailureName, Machine};

const REINSTALL: &str = "Install NVIDIA's driver for this card again, and restart Windows.";

/// The one cause of this failure. A code that has one meaning comes first.
pub(super) fn cause_of(machine: &Machine, error: &Failure) -> Finding {
    let particular = match (&error.name, error.code) {
        (FailureName::NoDriver, _) => Some(no_library(machine)),
        (_, Some(code::SYSTEM_DRIVER_MISMATCH)) => Some(Finding::error(
            Code::DriverMismatch,
            "nvcuda.dll is not of the running driver's release, as after an update that has not finished.",
            "Restart Windows. If that does not help, install NVIDIA's driver again.",
        )),
        (_, Some(code::INVALID_DEVICE)) => {
            devices::bad_order(machine).or_else(|| devices::hidden(machine))
        }
        (_, Some(code::NO_DEVICE)) => devices::hidden(machine).or_else(|| health::cause(machine)),
        (_, Some(code::DEVICE_NOT_LICENSED)) => Some(modes::unlicensed(machine)),
        // The card is not to blame if there is no error code, which means that the library is not
        // NVIDIA's, or if this process ran out of memory.
        (_, None | Some(code::OUT_OF_MEMORY)) => None,
        _ => health::cause(machine),
    };
    let release =
        machine.module().map(|(release, source)| format!("driver {release}, from {source}"));
    let library = machine.libcuda().map(|library| format!("driver library {library}"));
    let finding = particular.unwrap_or_else(|| init_failed(error));
    finding.seen(release).seen(library).seen([error.to_string()])
}

fn no_library(machine: &Machine) -> Finding {
    match (machine.libraries.found(), machine.installed().first()) {
        (_, Some(library)) => Finding::error(
            Code::BrokenDriverFile,
            format!(
                "The NVIDIA driver's library {} is there, and Windows cannot load it.",
                library.file.display()
            ),
            REINSTALL,
        ),
        (Some(libraries), None) => Finding::error(
            Code::NoDriver,
            format!(
                "No NVIDIA driver is installed: there is no nvcuda.dll in {}.",
                libraries.loader_path
            ),
            "If Device Manager shows an NVIDIA GPU, or a Microsoft Basic Display Adapter that may be \
             one, install NVIDIA's driver for it. Otherwise take the path without a GPU. A copy of \
             nvcuda.dll from elsewhere is no driver.",
        ),
        (None, None) => Finding::error(
            Code::NoDriver,
            "The NVIDIA driver's library (nvcuda.dll) cannot be loaded, and the system's folder could not be read.",
            "Check that NVIDIA's driver is installed.",
        ),
    }
}

/// The finding of last resort, when no rule has found evidence of a cause.
fn init_failed(error: &Failure) -> Finding {
    let (cause, remedy) = match (&error.name, error.code) {
        (FailureName::MissingSymbol | FailureName::BadDriverAnswer, _) => {
            ("the library does not behave as NVIDIA's driver does", REINSTALL)
        }
        (_, Some(code::OUT_OF_MEMORY)) => {
            ("it could not reserve memory", "Close other programs, or let Windows' page file grow.")
        }
        (_, Some(code::NO_DEVICE)) => (
            "it shows no GPU to this process",
            "Check that Device Manager shows the GPU as enabled and without an error, that a laptop's \
             power mode has not switched it off, and that CUDA_VISIBLE_DEVICES allows it.",
        ),
        _ => (
            "it returned an error",
            "Restart Windows. If that does not help, look at the GPU's status in Device Manager, and \
             install NVIDIA's driver again.",
        ),
    };
    let summary = format!("The NVIDIA driver did not start: {cause} ({}).", error.name);
    Finding::error(Code::InitFailed, summary, remedy)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::doctor::Diagnosis;
    use crate::fixtures::reports;
    use crate::report;

    fn on_windows(changes: &[(&str, Value)]) -> Diagnosis {
        let libraries = json!({"files": [], "loaderPath": r"C:\Windows\System32", "notes": []});
        let windows = [
            ("/system", json!("windows")),
            ("/kernel", reports::not_asked()),
            ("/libraries/value", libraries),
            ("/driver/value/library", Value::Null),
        ];
        Diagnosis::of(&reports::healthy_but(&[&windows, changes].concat()))
    }

    fn assert_speaks_windows(diagnosis: &Diagnosis) {
        assert!(!diagnosis.findings.is_empty());
        for Finding { summary, remedy, .. } in &diagnosis.findings {
            let linux = [
                "modprobe",
                "dmesg",
                "LD_",
                "libcuda",
                "root",
                "systemctl",
                "ulimit",
                "kernel module",
                "mount",
            ];
            let text = format!("{summary} {remedy}");
            assert!(!linux.iter().any(|word| text.contains(word)), "{text}");
        }
    }

    #[test]
    fn a_healthy_machine_has_no_finding() {
        assert_eq!(on_windows(&[]).findings.len(), 0);
    }

    #[test]
    fn no_failure_of_the_driver_gets_a_remedy_for_linux() {
        let codes = [2, 3, 34, 35, 100, 101, 102, 304, 500, 802, 803, 804, 805, 999];
        let stalls = ["call", "load", "path"].map(|kind| reports::stalled(kind, "x"));
        for outcome in codes.map(reports::cu_init_returned).into_iter().chain(stalls) {
            assert_speaks_windows(&on_windows(&[("/cuda", outcome)]));
        }
    }

    #[test]
    fn no_sick_card_gets_a_remedy_for_linux() {
        let sick = report::parse(reports::SICK.as_bytes()).unwrap();
        let machine = Machine { system: "windows".to_owned(), kernel: Default::default(), ..sick };
        assert_speaks_windows(&Diagnosis::of(&machine));
    }

    #[test]
    fn a_library_that_does_not_load_is_told_from_none() {
        let absent = ("/cuda", reports::no_libcuda());
        assert_eq!(on_windows(std::slice::from_ref(&absent)).findings[0].code, Code::NoDriver);
        let file = json!([{"file": "nvcuda.dll", "folder": "", "through": null, "kind": "driver"}]);
        let present = on_windows(&[absent, ("/libraries/value/files", file)]);
        assert_eq!(present.findings[0].code, Code::BrokenDriverFile);
    }

    #[test]
    fn a_runtime_that_is_too_new_names_windows_own_release() {
        let diagnosis = on_windows(&[("/runtime/value/version", json!("12.8"))]);
        assert!(diagnosis.findings[0].remedy.contains("570.65 or newer"), "{diagnosis}");
    }
}
