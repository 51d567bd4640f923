//! Says whether CUDA works, and why not.

use std::time::Duration;

use gpufacts_host::cuda::{self, Gpus};
use gpufacts_host::{Deadline, GRACE, Limits, Wanted, read_confinement, try_kernels};
use gpufacts_model::machine::{Failure, Machine, Part, Source, VisibleGpu};
use gpufacts_model::{Diagnosis, printable, why_not_started};

use crate::subject::{Subject, UnreadableSubject, gather, own_source};

/// Diagnoses a machine. `timeout` replaces the default deadline.
pub fn diagnose(
    subject: &Subject,
    timeout: Option<Duration>,
) -> Result<Diagnosis, UnreadableSubject> {
    let limits = timeout.map_or_else(Limits::for_diagnosis, Limits::of);
    Ok(Diagnosis::of(&subject.machine(Wanted::diagnosis(), limits)?))
}

/// Diagnoses this machine after running a small kernel on each of its GPUs. `timeout` replaces the
/// default deadline of the diagnosis, and that of each GPU's trial.
pub fn try_kernel(timeout: Option<Duration>) -> Diagnosis {
    let limits = timeout.map_or_else(Limits::for_diagnosis, Limits::of);
    Diagnosis::of(&with_trial(gather(Wanted::diagnosis(), limits), timeout))
}

/// This process's machine, with the trial of a kernel on each GPU. A replayed one keeps its own.
pub fn with_trial(mut machine: Machine, timeout: Option<Duration>) -> Machine {
    if machine.trial.is_none() {
        machine.trial = Some(try_kernels(&machine, timeout));
    }
    machine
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
    if Gpus::known().is_some() || matches!(error, cuda::Error::Nvml { .. }) {
        let message = printable(&format!("{}{error}", own_source().label()));
        return Failure { message, ..error.into() };
    }
    let wanted = match error.undated() {
        cuda::Error::NoAnswer(_) => Wanted::default(),
        cuda::Error::NoDriver(_) => Wanted::files(),
        _ => Wanted::causes(),
    };
    // The caller must still throw its exception before the deadline, so the search for a cause gets
    // half of the time that is left.
    let machine = gather(wanted, Limits::mostly_for_cuda(deadline.within(deadline.left() / 2)));
    let start = Part::from(error.clone());
    Failure { message: why_not_started(&confined(machine, &start), &start), ..error.into() }
}

/// Makes a diagnosis from an answer that CUDA has already given. Every other part of the machine is
/// probed.
pub(crate) fn with_cuda(cuda: Part<Vec<VisibleGpu>>, deadline: Deadline) -> Diagnosis {
    let limits = Limits::mostly_for_cuda(deadline.at_least(GRACE));
    let machine = Machine { cuda, ..gather(Wanted::diagnosis().without_cuda(), limits) };
    let start = machine.started();
    Diagnosis::of(&confined(machine, &start).without_passing_states())
}

/// Adds the limits and the sandbox of this process, in which starting CUDA had this outcome.
fn confined(machine: Machine, start: &Part<()>) -> Machine {
    match machine.source {
        Source::Process => Machine { confinement: read_confinement(start), ..machine },
        _ => machine,
    }
}
