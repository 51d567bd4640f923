//! The outcome of running a small kernel on a GPU.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Failure, NoAnswer, Part};

/// The trial of one GPU.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    /// The GPU's CUDA ordinal.
    pub ordinal: usize,
    /// `Found` if the kernel gave the right result, and `NotAsked` if the GPU was not tried.
    #[serde(flatten)]
    pub outcome: Part<()>,
    /// The step that failed, where one returned an error.
    pub step: Option<TrialStep>,
    /// Why the GPU was left alone on purpose.
    pub spared: Option<Spared>,
}

impl Trial {
    /// A GPU that was left alone.
    pub fn spared(ordinal: usize, why: Spared) -> Self {
        Self { ordinal, outcome: Part::default(), step: None, spared: Some(why) }
    }

    /// The trial for which a child process gave this answer, or none.
    pub fn answered(
        ordinal: usize,
        answer: Result<Result<(), (TrialStep, Failure)>, NoAnswer>,
    ) -> Self {
        let (outcome, step) = match answer {
            Ok(Ok(())) => (Part::Found { value: () }, None),
            Ok(Err((step, failure))) => (Part::Failed(failure), Some(step)),
            Err(silence) => (silence.into(), None),
        };
        Self { ordinal, outcome, step, spared: None }
    }
}

/// The steps of a trial, in their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TrialStep {
    /// Loading and initialising the driver.
    Start,
    /// Making the GPU's primary context.
    Context,
    /// Allocating a few bytes on the GPU.
    Allocate,
    /// Compiling the PTX.
    Compile,
    /// Launching the kernel.
    Launch,
    /// Reading its result back, and checking it.
    Result,
}

impl fmt::Display for TrialStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Start => "starting the driver",
            Self::Context => "making a context",
            Self::Allocate => "allocating memory",
            Self::Compile => "compiling PTX",
            Self::Launch => "launching the kernel",
            Self::Result => "checking the kernel's result",
        })
    }
}

/// Why a GPU was not tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Spared {
    /// The caller's own context keeps a second process off the GPU, or has taken its memory.
    OwnContext,
    /// The GPU is simulated, and can run nothing.
    Simulated,
}
