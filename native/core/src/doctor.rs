//! Says whether CUDA works, and why not.

use std::time::Duration;

use gpufacts_host::cuda::{self, Gpus};
use gpufacts_host::{Deadline, GRACE, Limits, Wanted};
use gpufacts_model::machine::{Failure, Machine, Part, VisibleGpu};
use gpufacts_model::{Diagnosis, printable, why_not_started};

use crate::subject::{Subject, UnreadableSubject, gather};

/// Diagnoses a machine. `timeout` replaces the default deadline.
pub fn diagnose(
    subject: &Subject,
    timeout: Option<Duration>,
) -> Result<Diagnosis, UnreadableSubject> {
    let limits = timeout.map_or_else(Limits::for_diagnosis, Limits::of);
    Ok(Diagnosis::of(&subject.machine(Wanted::diagnosis(), limits)?))
}

/// Starts CUDA. If that fails, the error's message is the whole diagnosis, on several lines.
pub fn ensure_available() -> Result<(), Failure> {
    let deadline = Deadline::usual();
    Gpus::get(deadline).map(drop).map_err(|error| Failure {
        message: with_cuda(error.clone().into(), deadline).to_string(),
        ..(&error).into()
    })
}

/// Turns an error into what the user sees. If CUDA did not start, the message also gives the cause
/// and the remedy.
pub fn explain(error: &cuda::Error, deadline: Deadline) -> Failure {
    let is_about_start = Gpus::known().is_none() && !matches!(error, cuda::Error::Nvml { .. });
    let wanted = match error.undated() {
        _ if !is_about_start => Wanted::default(),
        cuda::Error::NoAnswer(_) => Wanted::default(),
        cuda::Error::NoDriver(_) => Wanted::files(),
        _ => Wanted::causes(),
    };
    // The caller must still throw its exception before the deadline, so the search for a cause gets
    // half of the time that is left.
    let machine = gather(wanted, Limits::mostly_for_cuda(deadline.within(deadline.left() / 2)));
    let message = match is_about_start {
        true => why_not_started(&machine, &Part::from(error.clone())),
        false => printable(&format!("{}{error}", machine.source.label())),
    };
    Failure { message, ..error.into() }
}

/// Makes a diagnosis from an answer that CUDA has already given. Every other part of the machine is
/// probed.
pub(crate) fn with_cuda(cuda: Part<Vec<VisibleGpu>>, deadline: Deadline) -> Diagnosis {
    let limits = Limits::mostly_for_cuda(deadline.at_least(GRACE));
    Diagnosis::of(&Machine { cuda, ..gather(Wanted::diagnosis().without_cuda(), limits) })
}
