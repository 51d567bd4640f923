//! Why CUDA does not work, and what to do about it.
//!
//! The modules under `rules` are pure functions from a `Machine` to findings. `diagnosis` runs
//! them, and presents the findings beside the machine's versions.

mod defuse;
mod diagnosis;
mod finding;
mod rules;

pub use diagnosis::Diagnosis;
pub use finding::{Code, Finding, Severity};

use crate::machine::{Identity, Machine, Part};
use crate::printable;

/// The faults that make this GPU's card unfit for work.
pub(crate) fn errors_of(machine: &Machine, gpu: &Identity) -> Vec<Finding> {
    rules::errors_of(&defuse::machine(machine), &defuse::texts(gpu))
}

/// The cause and the remedy for this outcome of starting CUDA, on one line.
pub fn why_not_started(machine: &Machine, start: &Part<()>) -> String {
    let (machine, start) = (&*defuse::machine(machine), &*defuse::texts(start));
    let error = start.failure().map(|failure| failure.message).unwrap_or_default();
    let text = match rules::start_failure(machine, start) {
        Some(Finding { summary, remedy, code, .. }) => {
            format!("{summary} {remedy} [{code}: {error}]")
        }
        None => error,
    };
    printable(&format!("{}{text}", machine.source.label()))
}
