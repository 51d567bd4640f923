//! The rules that turn a `Machine` into findings. Nothing here reads a file or calls a driver.
//!
//! If CUDA did not start, `start` chooses the one cause, with help from most of the other modules.
//! The remaining rules add findings that can stand beside it, or beside a driver that works.

mod absent;
mod accounting;
mod cards;
mod compiler;
mod devices;
mod fit;
mod health;
mod kernel_module;
mod library;
mod limits;
mod modes;
mod nodes;
mod not_ready;
mod remedy;
mod room;
mod sandbox;
mod start;
mod trial;
mod unanswered;
mod windows;
mod wording;

pub(super) use accounting::{Account, Standing, accounts};
pub(super) use health::errors_of;
pub(super) use room::is_room_unknown;
pub(super) use start::start_failure;
pub(super) use unanswered::is_cuda_only_queued;

use super::finding::{Code, Finding, Severity};
use crate::Uuid;
use crate::machine::{DriverKind, Machine, Note, Part, Source};

/// Runs every rule, and returns the findings with the worst first.
pub(super) fn findings(machine: &Machine) -> Vec<Finding> {
    let start = match machine.started() {
        _ if machine.source == Source::Files => in_files(machine),
        Part::Found { .. } => devices::partly_hidden(machine),
        other => start_failure(machine, &other),
    };
    let others = [
        fit::runtime_too_new(machine),
        devices::renumbered(machine),
        devices::mixed(machine),
        modes::jit_variables(machine),
        search_notes(machine),
    ];
    let mut findings: Vec<Finding> = start.into_iter().collect();
    // A card's fault may already have been given as the cause, and must not be listed twice.
    for of_card in [cards::left_out(machine), modes::of_cards(machine), health::of_cards(machine)] {
        let is_new = |it: &Finding| findings.first().is_none_or(|cause| !cause.covers(it));
        let new: Vec<Finding> = of_card.into_iter().filter(is_new).collect();
        findings.extend(new);
    }
    findings.extend(accounting::missing(machine));
    findings.extend(modes::compute_modes(machine));
    findings.extend(others.into_iter().flatten().chain(unanswered::optional_parts(machine)));
    findings.extend(fit::unsupported_by_toolkit(machine));
    findings.extend(first_kernel(machine));
    // A process that has run out of something cannot finish its other probes either, which is no bug.
    // That also happens when the driver did start, and took the last of it.
    if findings.iter().any(|it| matches!(it.code, Code::ProcessLimit | Code::SandboxRefusal)) {
        findings.retain(|finding| finding.code != Code::InternalError);
    }
    trial::weigh(machine, &mut findings);
    // One good card keeps the machine usable.
    let is_any_left = !gpus_left(machine, &findings).is_empty();
    for finding in findings.iter_mut().filter(|finding| !finding.ruled_out.is_empty()) {
        finding.severity = if is_any_left { Severity::Warning } else { Severity::Error };
    }
    findings.sort_by_key(|finding| finding.severity);
    findings
}

/// What a first kernel needs beyond a driver that starts, and is not here.
fn first_kernel(machine: &Machine) -> Vec<Finding> {
    let refusal = machine.started().found().and_then(|()| sandbox::refusal(machine));
    let of_process = refusal.into_iter().chain(limits::too_tight(machine));
    of_process.chain(room::of_gpus(machine)).chain(compiler::missing(machine)).collect()
}

/// The visible GPUs that none of these findings rules out.
pub(super) fn gpus_left(machine: &Machine, findings: &[Finding]) -> Vec<Uuid> {
    let visible = machine.visible().into_iter().map(|gpu| gpu.uuid);
    visible.filter(|gpu| !findings.iter().any(|finding| finding.ruled_out.contains(gpu))).collect()
}

/// The cause that would stop CUDA from starting, as far as the files alone can tell.
fn in_files(machine: &Machine) -> Option<Finding> {
    machine.libraries.found()?;
    if machine.libcuda().is_none_or(|file| file.kind == DriverKind::Empty) {
        return Some(absent::no_library(machine));
    }
    library::in_files(machine)
        .or_else(|| cards::none_usable(machine))
        .or_else(|| kernel_module::not_loaded(machine))
        .or_else(|| health::cause(machine))
        .or_else(|| nodes::cause(machine))
}

fn search_notes(machine: &Machine) -> Option<Finding> {
    let lists = [
        machine.kernel.found().map(|kernel| &kernel.notes),
        machine.libraries.found().map(|libraries| &libraries.notes),
        machine.toolkits.found().map(|search| &search.notes),
    ];
    let mut seen = std::collections::HashSet::new();
    let notes = lists.into_iter().flatten().flatten().map(Note::to_string);
    let finding = Finding::error(
        Code::SearchNotes,
        "Some paths or variables could not be used as they stood.",
        "Mend them if a toolkit or driver is missing from this report.",
    );
    let finding =
        finding.with_severity(Severity::Info).seen(notes.filter(|it| seen.insert(it.clone())));
    (!finding.evidence.is_empty()).then_some(finding)
}
