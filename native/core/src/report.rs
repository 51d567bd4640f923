//! Makes the report that saves a machine.

use std::time::Duration;

use gpufacts_host::{Limits, Wanted};
use gpufacts_model::machine::Machine;
use gpufacts_model::report;

use crate::subject::{Subject, UnreadableSubject};

/// All that can be known of a machine. `timeout` replaces the default deadline.
pub fn whole_machine(
    subject: &Subject,
    timeout: Option<Duration>,
) -> Result<Machine, UnreadableSubject> {
    subject.machine(Wanted::report(), timeout.map_or_else(Limits::for_listing, Limits::of))
}

/// The text of a machine's report, if need be without what identifies a host, a person, a project
/// or a card.
pub fn report_text(machine: &Machine, redact: bool) -> serde_json::Result<String> {
    if redact {
        return report::text(&report::redact(machine)?);
    }
    report::text(machine)
}
