//! Rules for a CUDA runtime or toolkit that does not fit the driver or the GPU.

use std::collections::BTreeSet;

use super::wording::Wording;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::drivers::{driver_for, minimum_driver};
use crate::machine::{Machine, Runtime, Search, Source};
use crate::{ComputeCapability, CudaVersion, drivers};

/// From this major version on, a runtime starts on any driver that supports the same major version.
const MINOR_COMPATIBILITY: u32 = 11;

pub(super) fn runtime_too_new(machine: &Machine) -> Option<Finding> {
    let runtime = machine.runtime.found()?;
    let (version, system) = (runtime.version, machine.operating_system());
    let (driver, is_behind, cannot_start) = match machine.driver_cuda() {
        Some(newest) => {
            let cannot_start = version.major > newest.major || version.major < MINOR_COMPATIBILITY;
            (format!("the driver, which supports CUDA {newest}"), version > newest, cannot_start)
        }
        None if machine.source == Source::Files => {
            let release = machine.library_release()?;
            let is_behind = drivers::is_behind(&release, version, system);
            let cannot_start =
                minimum_driver(version, system).map_or(is_behind, |floor| release < floor);
            (format!("driver {release}"), cannot_start || is_behind, cannot_start)
        }
        None => return None,
    };
    if !is_behind {
        return None;
    }
    let (severity, effect, needed) = if cannot_start {
        (Severity::Error, "it cannot start", minimum_driver(version, system))
    } else {
        let effect = "its PTX will not load: only code built for this GPU runs";
        (Severity::Warning, effect, driver_for(version, system))
    };
    let or_newer = |release| format!("{release} or newer");
    let wanted = needed.as_ref().map_or(format!("one for CUDA {version}"), or_newer);
    let finding = Finding::error(
        Code::RuntimeTooNew,
        format!("CUDA runtime {version} is newer than {driver}, so {effect}."),
        match super::remedy::upgrade(machine, needed.as_ref(), &wanted) {
            Ok(upgrade) => format!("{upgrade}, or use an older runtime."),
            Err(obstacle) => format!("Use an older runtime: {obstacle}."),
        },
    );
    let file = format!("runtime {}, found through {}", runtime.file.display(), runtime.chosen_by);
    let finding =
        finding.with_severity(severity).seen([file]).seen(super::library::both_releases(machine));
    if runtime.chosen_by == Runtime::OF_CHOSEN_TOOLKIT && chose_a_stray(machine) {
        return Some(about_a_stray(finding));
    }
    Some(match major_that_starts(machine, runtime) {
        Some(major) if cannot_start => finding.with_severity(Severity::Warning).seen([format!(
            "programs built for CUDA {major} still run, since the loader has that runtime too"
        )]),
        _ => finding,
    })
}

/// The newest other major version on the loader's path that surely starts on this driver.
fn major_that_starts(machine: &Machine, runtime: &Runtime) -> Option<u32> {
    let newest =
        machine.driver_cuda().or_else(|| drivers::newest_cuda_of(&machine.library_release()?))?;
    let starts = |&major: &u32| {
        major < newest.major || major == newest.major && major >= MINOR_COMPATIBILITY
    };
    runtime.other_majors.iter().copied().filter(starts).max()
}

pub(super) fn chose_a_stray(machine: &Machine) -> bool {
    machine.toolkits.found().is_some_and(Search::chose_a_stray)
}

/// A fault of a toolkit that is merely installed is no fault of this process.
pub(super) fn about_a_stray(finding: Finding) -> Finding {
    let summary =
        format!("{} It is only installed: nothing leads this process to it.", finding.summary);
    let remedy = format!("Nothing need be done, unless you mean to use it. {}", finding.remedy);
    Finding { summary, remedy, ..finding }.with_severity(Severity::Info)
}

/// A finding for each compute capability among the visible GPUs that the chosen toolkit lacks.
pub(super) fn unsupported_by_toolkit(machine: &Machine) -> Vec<Finding> {
    let capabilities: BTreeSet<ComputeCapability> =
        machine.visible().iter().map(|gpu| gpu.compute_capability).collect();
    capabilities.into_iter().filter_map(|capability| unsupported(machine, capability)).collect()
}

fn unsupported(machine: &Machine, capability: ComputeCapability) -> Option<Finding> {
    let toolkits = &machine.toolkits.found()?.toolkits;
    let chosen = toolkits.first().filter(|chosen| !chosen.targets.is_empty())?;
    let version = chosen.version?;
    // Nothing is known of a GPU that is newer than the table.
    if capability.first_toolkit().is_none() || chosen.target_name(capability).is_some() {
        return None;
    }
    let mut gpus = machine.visible();
    gpus.retain(|gpu| gpu.compute_capability == capability);

    let is_dropped = capability.last_toolkit().is_some_and(|last| last < version.without_patch());
    let effect = if is_dropped { "has no kernel image for" } else { "runs only through PTX on" };
    let supporting = supporting_range(capability)?;
    let remedy = match toolkits.iter().find(|other| other.target_name(capability).is_some()) {
        Some(other) => {
            let (variable, root) = (
                Wording::of(machine).toolkit_variable,
                super::remedy::quoted(machine, &other.root),
            );
            format!("Set {variable} to {root}, which supports it.")
        }
        None => format!("Use {supporting}."),
    };
    let summary = format!(
        "CUDA {version} does not support compute capability {capability}: what it builds {effect} {}.",
        gpus.first()?.name
    );
    let finding = Finding::error(Code::GpuUnsupportedByToolkit, summary, remedy).seen([
        format!("toolkit {}, found by {}", chosen.root.display(), chosen.found_by),
        format!("{capability} is supported by {supporting}"),
    ]);
    let finding = finding
        .with_severity(Severity::Warning)
        .about_sole(gpus.iter().map(|gpu| Some(gpu.uuid.to_string())))
        .seen(
            gpus.iter()
                .map(|gpu| format!("the {} at {} ({})", gpu.name, gpu.pci_address, gpu.uuid)),
        );
    if chose_a_stray(machine) {
        return Some(about_a_stray(finding));
    }
    Some(if is_dropped { gpus.into_iter().fold(finding, Finding::ruling_out) } else { finding })
}

fn supporting_range(capability: ComputeCapability) -> Option<String> {
    let names = [Some(capability), capability.alias()].into_iter().flatten();
    let first: CudaVersion = names.clone().filter_map(ComputeCapability::first_toolkit).min()?;
    Some(drivers::toolkit_range(first, names.map(ComputeCapability::last_toolkit).min()?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::machines::alarms;
    use crate::fixtures::machines::usable_ordinals;
    use crate::fixtures::reports::{crashed, healthy_but};

    #[test]
    fn a_newer_major_cannot_start_and_a_newer_minor_only_loses_its_ptx() {
        let severity = |runtime: &str| {
            let machine = healthy_but(&[("/runtime/value/version", json!(runtime))]);
            runtime_too_new(&machine).map(|finding| finding.severity)
        };
        assert_eq!(
            ["12.4", "12.9", "13.0"].map(severity),
            [None, Some(Severity::Warning), Some(Severity::Error)]
        );
    }

    #[test]
    fn a_toolkit_that_lacks_one_gpu_is_a_warning() {
        assert!(unsupported_by_toolkit(&healthy_but(&[])).is_empty());
        let newer =
            healthy_but(&[("/cuda/value/1/identity/value/computeCapability", json!("12.0"))]);
        let finding = unsupported_by_toolkit(&newer).remove(0);
        assert!(
            finding.severity == Severity::Warning && finding.remedy.contains("12.8"),
            "{finding:?}"
        );
    }

    #[test]
    fn a_gpu_that_the_toolkit_dropped_is_unusable_and_an_error_of_the_machine_spares_none() {
        let capability = "/cuda/value/0/identity/value/computeCapability";
        assert_eq!(usable_ordinals(&healthy_but(&[(capability, json!("3.5"))])), [1]);
        assert_eq!(usable_ordinals(&healthy_but(&[(capability, json!("12.0"))])), [0, 1]);
        assert!(
            usable_ordinals(&healthy_but(&[("/runtime/value/version", json!("13.0"))])).is_empty()
        );
    }

    /// Each fault that a toolkit can have, on a machine where this row of the search found it.
    fn faults_of_toolkit_in(row: &str) -> [Machine; 3] {
        let found_by = ("/toolkits/value/toolkits/0/foundBy", json!(row));
        let of_toolkit = ("/runtime/value/chosenBy", json!(Runtime::OF_CHOSEN_TOOLKIT));
        let newer_gpu = |at| (at, json!("12.0"));
        [
            healthy_but(&[found_by.clone(), of_toolkit, ("/runtime/value/version", json!("13.0"))]),
            healthy_but(&[found_by.clone(), ("/runtime", crashed("cudaRuntimeGetVersion"))]),
            healthy_but(&[
                found_by,
                newer_gpu("/cuda/value/0/identity/value/computeCapability"),
                newer_gpu("/cuda/value/1/identity/value/computeCapability"),
            ]),
        ]
    }

    #[test]
    fn a_toolkit_that_is_only_installed_raises_no_alarm() {
        for row in ["conda", "conda-python", "python", "versioned", "hpc-sdk", "program-files"] {
            assert_eq!(faults_of_toolkit_in(row).map(|it| alarms(&it)), [[], [], []], "{row}");
        }
        for row in ["CUDA_HOME", "PATH", "CONDA_PREFIX", "default"] {
            let codes = [Code::RuntimeTooNew, Code::PartCrashed, Code::GpuUnsupportedByToolkit];
            assert_eq!(faults_of_toolkit_in(row).map(|it| alarms(&it)), codes.map(|it| [it]));
        }
    }

    #[test]
    fn the_loaders_runtime_is_an_error_unless_the_loader_has_one_that_starts() {
        let severity = |other_majors: &[u32]| {
            let machine = healthy_but(&[
                ("/toolkits/value/toolkits/0/foundBy", json!("conda")),
                ("/runtime/value/chosenBy", json!("LD_LIBRARY_PATH")),
                ("/runtime/value/version", json!("13.0")),
                ("/runtime/value/otherMajors", json!(other_majors)),
            ]);
            runtime_too_new(&machine).unwrap().severity
        };
        assert_eq!([severity(&[]), severity(&[14])], [Severity::Error; 2]);
        assert_eq!([severity(&[12]), severity(&[11, 14])], [Severity::Warning; 2]);
    }
}
