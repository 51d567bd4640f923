//! The outcome of asking for one part of a machine.

use serde::{Deserialize, Serialize};

use super::{Crash, Failure, FailureName, NoAnswer, Stall};

/// One part of a machine, or the reason why it is not known.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum Part<T> {
    /// The part answered.
    Found {
        /// Its answer.
        value: T,
    },
    /// The machine does not have it.
    Absent(Failure),
    /// The machine has it, and it gave an error.
    Failed(Failure),
    /// It had not answered by the deadline.
    TimedOut(Stall),
    /// It ended the child process in which it ran.
    Crashed(Crash),
    /// Nothing is known of it.
    NotAsked {
        /// What kept gpufacts from asking, if it meant to.
        fault: Option<String>,
    },
}

impl From<NoAnswer> for Failure {
    fn from(fault: NoAnswer) -> Self {
        Self::new(fault.name(), None, fault)
    }
}

impl<T> Default for Part<T> {
    fn default() -> Self {
        Self::NotAsked { fault: None }
    }
}

impl<T> From<NoAnswer> for Part<T> {
    fn from(fault: NoAnswer) -> Self {
        match fault {
            NoAnswer::TimedOut(stall) => Self::TimedOut(stall),
            NoAnswer::Crashed(crash) => Self::Crashed(crash),
            NoAnswer::Broke(fault) => Self::NotAsked { fault: Some(fault) },
        }
    }
}

/// Users see this only for a saved report, since a command asks every part that it needs.
pub(crate) const NOT_ASKED: &str =
    "the report lacks that part (a report made with --root holds only what files tell)";

/// A part that has this answer.
pub fn found<T>(value: T) -> Part<T> {
    Part::Found { value }
}

impl<T> Part<T> {
    /// The answer, or the outcome that the error stands for.
    pub fn of(result: Result<T, impl Into<Self>>) -> Self {
        result.map_or_else(Into::into, |value| Self::Found { value })
    }

    /// The answer, if there is one.
    pub fn found(&self) -> Option<&T> {
        if let Self::Found { value } = self { Some(value) } else { None }
    }

    /// Passes the answer to `next`. Any other outcome is kept as it is.
    pub fn and_then<'part, U>(&'part self, next: impl FnOnce(&'part T) -> Part<U>) -> Part<U> {
        match self {
            Self::Found { value } => next(value),
            Self::Absent(failure) => Part::Absent(failure.clone()),
            Self::Failed(failure) => Part::Failed(failure.clone()),
            Self::TimedOut(stall) => Part::TimedOut(stall.clone()),
            Self::Crashed(crash) => Part::Crashed(crash.clone()),
            Self::NotAsked { fault } => Part::NotAsked { fault: fault.clone() },
        }
    }

    /// The outcome without the answer, so that parts of different types can stand in one list.
    pub(crate) fn outcome(&self) -> Part<()> {
        self.and_then(|_| Part::Found { value: () })
    }

    /// The answer, or why there is none.
    pub fn into_result(self) -> Result<T, Failure> {
        match self {
            Self::Found { value } => Ok(value),
            Self::Absent(failure) | Self::Failed(failure) => Err(failure),
            Self::TimedOut(stall) => Err(NoAnswer::TimedOut(stall).into()),
            Self::Crashed(crash) => Err(NoAnswer::Crashed(crash).into()),
            Self::NotAsked { fault: Some(fault) } => Err(NoAnswer::Broke(fault).into()),
            Self::NotAsked { fault: None } => {
                Err(Failure::new(FailureName::NotAsked, None, NOT_ASKED))
            }
        }
    }

    /// Why there is no answer, if there is none.
    pub fn failure(&self) -> Option<Failure> {
        self.outcome().into_result().err()
    }
}
