//! An error as plain data, which a report can hold.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An error as plain data. It holds all that a `CudaException` does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// The vendor's name for the code, or gpufacts' own name for a failure without one.
    pub name: FailureName,
    /// The vendor's code, where the failure has one.
    pub code: Option<i32>,
    /// The failure in words, which name the call or file.
    pub message: String,
}

impl Failure {
    /// A failure with this name, code and message.
    pub fn new(name: FailureName, code: Option<i32>, message: impl ToString) -> Self {
        Self { name, code, message: message.to_string() }
    }
}

/// The kind of a failure. A report and `CudaException.getName()` give it as text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[allow(missing_docs)]
pub enum FailureName {
    BadDriverAnswer,
    BadReport,
    BrokenDriver,
    Crashed,
    CuptiInUse,
    CuptiUnsuitable,
    InternalError,
    MissingSymbol,
    NoCupti,
    NoDevice,
    NoDriver,
    NoLoader,
    NoNvml,
    NoRuntime,
    NotAsked,
    NotOffered,
    NotWatching,
    NvmlFailed,
    RuntimeFailed,
    TimedOut,
    /// A vendor's name for its code, or a name from the report of a later release.
    #[serde(untagged)]
    Other(String),
}

impl fmt::Display for FailureName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
