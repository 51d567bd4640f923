//! The trial of a kernel, as a diagnosis shows it.

use std::fmt;

use serde::Serialize;

use crate::Uuid;
use crate::machine::{Machine, Part, Spared, Trial, TrialStep};

/// The trial of one GPU.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Tried {
    ordinal: usize,
    uuid: Option<Uuid>,
    /// `None` if the GPU was not tried.
    passed: Option<bool>,
    step: Option<TrialStep>,
    code: Option<i32>,
    /// Why the trial failed, or was not made.
    reason: Option<String>,
}

impl Tried {
    pub(super) fn of(machine: &Machine, trial: &Trial) -> Self {
        let failure = trial.outcome.failure();
        let reason = match trial.spared {
            Some(Spared::OwnContext) => {
                Some("this process's own context keeps a second one off it".to_owned())
            }
            Some(Spared::Simulated) => Some("it is simulated".to_owned()),
            None => failure.as_ref().map(|failure| failure.message.clone()),
        };
        Self {
            ordinal: trial.ordinal,
            uuid: machine
                .visible()
                .into_iter()
                .find(|gpu| gpu.ordinal == trial.ordinal)
                .map(|gpu| gpu.uuid),
            passed: (!matches!(trial.outcome, Part::NotAsked { .. })).then_some(failure.is_none()),
            step: trial.step,
            code: failure.and_then(|failure| failure.code),
            reason,
        }
    }
}

impl fmt::Display for Tried {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ordinal, reason) = (self.ordinal, self.reason.as_deref().unwrap_or_default());
        match self.passed {
            Some(true) => write!(f, "A kernel ran on GPU {ordinal}, and its result was right."),
            Some(false) => write!(f, "The trial on GPU {ordinal} failed: {reason}."),
            None => write!(f, "GPU {ordinal} was not tried: {reason}."),
        }
    }
}
