//! Finds a machine's CUDA toolkits.

use std::time::Duration;

use gpufacts_host::{Deadline, Limits, Wanted};
use gpufacts_model::machine::{Failure, Machine, Note, Problem, Search, Source};

use crate::subject::{Subject, UnreadableSubject, gather};

/// Every toolkit of this machine, the chosen one first.
pub fn toolkits(deadline: Deadline) -> Result<Search, Failure> {
    search_of(gather(Wanted::toolkits(), Limits::until(deadline)))
}

/// Whose machine the subject is, and its toolkits. `timeout` replaces the default deadline.
pub fn toolkits_of(
    subject: &Subject,
    timeout: Option<Duration>,
) -> Result<(Source, Result<Search, Failure>), UnreadableSubject> {
    let limits = Limits::until(timeout.map_or_else(Deadline::usual, Deadline::after));
    let machine = subject.machine(Wanted::toolkits(), limits)?;
    Ok((machine.source, search_of(machine)))
}

/// The result of a machine's search for toolkits. One that did not end is an error, not "none".
fn search_of(machine: Machine) -> Result<Search, Failure> {
    let mut search = machine.toolkits.into_result().map_err(|failure| Failure {
        message: format!("The search for CUDA toolkits has no result: {failure}."),
        ..failure
    })?;
    if let Some(age) = machine.old_answers.get("toolkits") {
        let problem = Problem::Other(age.to_string());
        search.notes.push(Note { subject: "the search".to_owned(), problem });
    }
    Ok(search)
}
