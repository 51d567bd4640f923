//! The part of the stream guard that runs inside the watched process: CUPTI's callback, and what it
//! records. `gpufacts::streams` finds CUPTI beforehand and makes the report afterwards.
//!
//! Any shared library that holds this crate can be injected into a CUDA program. The crate needs only
//! the standard library, so that the `gpufacts` binary can carry such a library at little cost.

pub mod glob;
pub mod inject;
pub mod journal;

mod call;
mod callback;
mod cupti;
mod findings;
mod guards;
mod java;
mod ledger;
mod names;
mod rules;
mod sys;
mod table;
mod watch;

pub use cupti::SubscribeError;
pub use findings::{Findings, JavaFrame, Site};
pub use ledger::MOST_SITES;
pub use names::Pattern;
pub use rules::{Mode, Rules, Stream};
pub use table::newest_cuda;
pub use watch::Watch;

#[cfg(test)]
#[path = "../../seeded.rs"]
mod seeded;
#[cfg(test)]
use seeded::seeded;
