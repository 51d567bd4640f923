//! The doctor's result: the verdict, the findings, and the five versions that people confuse, which
//! are those of the kernel module, the driver's library, the driver's newest CUDA, the runtime
//! and the toolkit.

mod text;
mod tried;

use std::path::PathBuf;

use serde::Serialize;
use tried::Tried;

use super::finding::{Code, Finding, Severity};
use super::{defuse, rules};
use crate::as_text::as_optional_text;
use crate::machine::{Identity, Machine, Part, Source};
use crate::{CudaVersion, DriverRelease, Uuid, printable};

/// Whether CUDA is usable, and why not. Displays as text for a bug report.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    /// Whether no finding is an error.
    pub usable: bool,
    /// What is wrong, with the worst finding first.
    pub findings: Vec<Finding>,
    /// The visible GPUs that have no fault which would be an error if they were alone. There are
    /// none if CUDA is not usable.
    pub usable_gpus: Vec<Uuid>,
    /// The trial of each GPU, if the user asked for one.
    trial: Option<Vec<Tried>>,
    kernel_module: Option<DriverRelease>,
    driver_library: Option<DriverRelease>,
    driver_level: Option<CudaVersion>,
    runtime: Option<CudaVersion>,
    toolkit: Option<CudaVersion>,
    sources: Sources,
    #[serde(serialize_with = "as_optional_text")]
    libcuda: Option<PathBuf>,
    /// NVIDIA's GPUs on the PCI bus, which are known with or without a driver.
    cards: Vec<rules::Account>,
    #[serde(skip)]
    gpus: Vec<String>,
    #[serde(skip)]
    source: Source,
    #[serde(skip)]
    was_cuda_only_queued: bool,
    #[serde(skip)]
    is_room_unknown: bool,
}

/// Where each version was read, or why it is absent.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Sources {
    kernel_module: String,
    driver_library: String,
    driver_level: String,
    runtime: String,
    toolkit: String,
}

impl Diagnosis {
    /// Judges a machine that was gathered with at least `Wanted::diagnosis`.
    pub fn of(machine: &Machine) -> Self {
        let libcuda = machine.libcuda().map(|got| got.file.clone());
        let machine = &*defuse::machine(machine);
        let findings = rules::findings(machine);
        let usable = findings.iter().all(|finding| finding.severity != Severity::Error);
        let usable_gpus = if usable { rules::gpus_left(machine, &findings) } else { Vec::new() };
        // The headline must not count a GPU that cannot be used.
        let mut shown = machine.visible();
        shown.retain(|gpu| !usable || usable_gpus.contains(&gpu.uuid));
        let nameless = machine.gpus().iter().filter(|gpu| gpu.lacks_uuid());
        let mut gpus = count_alike(&shown);
        gpus.extend(nameless.map(|gpu| format!("a GPU ({})", gpu.capability)));
        Self {
            usable,
            findings,
            usable_gpus,
            trial: machine
                .trial
                .as_ref()
                .map(|all| all.iter().map(|it| Tried::of(machine, it)).collect()),
            kernel_module: machine.module_release().cloned(),
            driver_library: machine.library_release(),
            driver_level: machine.driver_cuda(),
            runtime: machine.runtime.found().map(|runtime| runtime.version),
            toolkit: machine.toolkits.found().and_then(|search| search.toolkits.first()?.version),
            sources: Sources::of(machine),
            libcuda,
            cards: rules::accounts(machine),
            gpus,
            source: machine.source,
            was_cuda_only_queued: rules::is_cuda_only_queued(machine),
            is_room_unknown: rules::is_room_unknown(machine),
        }
    }

    /// Whose machine this is about.
    pub fn source(&self) -> Source {
        self.source
    }

    /// The first line of the text.
    pub fn headline(&self) -> String {
        let verdict = match (self.findings.first().filter(|_| !self.usable), self.source) {
            (Some(gap), _)
                if self.was_cuda_only_queued
                    || matches!(gap.code, Code::PartTimedOut | Code::InternalError) =>
            {
                format!("Whether CUDA is usable is not known. {}", gap.summary)
            }
            (Some(cause), _) => format!("CUDA is not usable. {}", cause.summary),
            (None, Source::Files) => "These files show no error. Nothing was loaded.".to_owned(),
            (None, _) => format!("CUDA is usable: {}.", self.gpus.join(", ")),
        };
        printable(&format!("{}{verdict}", self.source.label()))
    }
}

fn count_alike(gpus: &[&Identity]) -> Vec<String> {
    let mut kinds: Vec<(&Identity, usize)> = Vec::new();
    for &gpu in gpus {
        match kinds.iter_mut().find(|(kind, _)| kind.name == gpu.name) {
            Some((_, count)) => *count += 1,
            None => kinds.push((gpu, 1)),
        }
    }
    let describe = |(gpu, count): (&Identity, _)| {
        format!("{count} x {} ({})", gpu.name, gpu.compute_capability)
    };
    kinds.into_iter().map(describe).collect()
}

/// Says why a part of the machine gave no version. That is `otherwise` if its probe finished, and
/// else the reason why it did not.
fn absent<T>(part: &Part<T>, otherwise: &str) -> String {
    let reason = match part {
        Part::Found { .. } | Part::Absent(_) | Part::Failed(_) => otherwise,
        Part::TimedOut(_) => "not found in time",
        Part::Crashed(_) => "it crashed",
        Part::NotAsked { fault: Some(_) } => "not found before the diagnosis failed",
        Part::NotAsked { fault: None } => "not asked",
    };
    reason.to_owned()
}

impl Sources {
    fn of(machine: &Machine) -> Self {
        let is_files = machine.source == Source::Files;
        Self {
            kernel_module: match machine.module() {
                Some((_, source)) => source.to_owned(),
                None => absent(&machine.kernel, "none found"),
            },
            driver_library: match machine.libcuda() {
                Some(library) => library.to_string(),
                None if is_files => absent(&machine.libraries, "none loaded"),
                None => absent(&machine.driver, "none loaded"),
            },
            driver_level: match machine.driver_cuda() {
                Some(_) => "cuDriverGetVersion".to_owned(),
                None => absent(&machine.driver, "no driver answered"),
            },
            runtime: match &machine.runtime {
                Part::Found { value: found } => {
                    let file = found.read_from.as_ref().unwrap_or(&found.file);
                    format!("{}, found through {}", file.display(), found.chosen_by)
                }
                Part::Failed(error) => error.to_string(),
                other => absent(other, "none found"),
            },
            toolkit: match machine.toolkits.found().map(|search| search.toolkits.as_slice()) {
                Some([chosen, others @ ..]) => {
                    let file = chosen.version_source.as_ref().unwrap_or(&chosen.root).display();
                    let more = match others.len() {
                        0 => String::new(),
                        count => format!("; {count} more installed"),
                    };
                    format!("{file}, found by {}{more}", chosen.found_by)
                }
                _ => absent(&machine.toolkits, "none found"),
            },
        }
    }
}
