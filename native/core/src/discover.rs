//! Finds the GPUs to offer to a scheduler, for the command and for the Spark plugin.

use gpufacts_host::{Deadline, Limits, Wanted};
use gpufacts_model::{Conditions, Offer};
use serde::Serialize;

use crate::doctor::with_cuda;
use crate::subject::gather;

/// The GPUs that a scheduler may hand out, and why there are not more.
#[derive(Debug, Serialize)]
pub struct Discovery {
    /// The GPUs that meet the conditions.
    #[serde(flatten)]
    pub offer: Offer,
    /// The text of a diagnosis, if there are fewer GPUs than are needed.
    pub shortfall: Option<String>,
}

/// Finds the GPUs that meet the conditions. The search and any diagnosis share one deadline.
pub fn discover(conditions: Conditions, needed: usize) -> Discovery {
    let deadline = Deadline::usual();
    let machine = if conditions.healthy {
        // A worker discovers once in its life, so a slow NVML is worth the whole wait.
        gather(Wanted::health(), Limits::until(deadline))
    } else {
        gather(Wanted::gpus(), Limits::mostly_for_cuda(deadline))
    };
    let offer = Offer::of(&machine, conditions);
    let is_short = offer.ordinals.len() < needed;
    Discovery { offer, shortfall: is_short.then(|| with_cuda(machine.cuda, deadline).to_string()) }
}
