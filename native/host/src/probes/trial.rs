//! Runs a small kernel on each visible GPU, one at a time, each in a child process of its own.

use std::time::Duration;

use gpufacts_model::cuda::attribute::{COMPUTE_MODE, EXCLUSIVE};
use gpufacts_model::cuda::code;
use gpufacts_model::machine::{Identity, Machine, NoAnswer, Source, Spared, Trial, VisibleGpu};

use crate::cuda::run_trial_kernel;
use crate::waiting::child::{self, Job};
use crate::waiting::{Deadline, Lane};

/// Tries each GPU of this process's machine. `timeout` replaces the time that each gets.
pub fn try_kernels(machine: &Machine, timeout: Option<Duration>) -> Vec<Trial> {
    let trial = |(ordinal, gpu): (usize, &VisibleGpu)| match gpu.identity.clone().into_result() {
        _ if machine.source != Source::Process => Trial::spared(ordinal, Spared::Simulated),
        Ok(identity) => {
            try_gpu(gpu, &identity, timeout.map_or_else(Deadline::for_trial, Deadline::after))
        }
        Err(nameless) => Trial::answered(ordinal, Err(NoAnswer::Broke(nameless.message))),
    };
    machine.cuda.found().into_iter().flatten().enumerate().map(trial).collect()
}

fn try_gpu(gpu: &VisibleGpu, identity: &Identity, deadline: Deadline) -> Trial {
    // Trials queue here, so that callers on several threads do not take a card's memory at once.
    static LANE: Lane = Lane::new("gpufacts-trial");
    let has_own_context = gpu.has_own_context();
    if has_own_context && gpu.attribute(COMPUTE_MODE) == Some(EXCLUSIVE) {
        return Trial::spared(identity.ordinal, Spared::OwnContext);
    }
    // The child is shown only this GPU, so that its start neither waits for the others nor depends
    // on how they are numbered.
    let job = Job::TryKernel(identity.uuid.to_string());
    let in_child = move || child::ask(&job, deadline, run_trial_kernel);
    let trial =
        Trial::answered(identity.ordinal, LANE.ask(deadline, in_child).and_then(|answer| answer));
    let failure = trial.outcome.failure();
    if has_own_context && failure.is_some_and(|it| it.code == Some(code::OUT_OF_MEMORY)) {
        return Trial::spared(identity.ordinal, Spared::OwnContext);
    }
    trial
}
