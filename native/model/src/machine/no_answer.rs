//! The ways in which work that was handed to a thread or a process does not come back.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::FailureName;

/// Why work has no result.
#[derive(Debug, Clone, thiserror::Error)]
pub enum NoAnswer {
    /// The deadline came first.
    #[error("{0}")]
    TimedOut(Stall),
    /// The child process ended without answering.
    #[error("{0}")]
    Crashed(Crash),
    /// The work panicked, or no thread or process could be started for it.
    #[error("{0}")]
    Broke(String),
}

impl NoAnswer {
    /// A stable name for the failure.
    pub fn name(&self) -> FailureName {
        match self {
            Self::TimedOut(_) => FailureName::TimedOut,
            Self::Crashed(_) => FailureName::Crashed,
            Self::Broke(_) => FailureName::InternalError,
        }
    }
}

/// Something that may never return.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "name", rename_all = "camelCase")]
pub enum Step {
    /// A call of a vendor's function.
    Call(Cow<'static, str>),
    /// The loading of a library, which searches folders and runs the library's initialisers.
    Load(String),
    /// The use of a file or folder.
    Path(String),
    /// The work had not come to any of those.
    Start,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Call(function) => f.write_str(function),
            Self::Load(library) => write!(f, "loading {library}"),
            Self::Path(path) => write!(f, "reading {path}"),
            Self::Start => f.write_str("starting the work"),
        }
    }
}

/// Where work stood at its deadline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stall {
    /// The step that had not ended.
    pub during: Step,
    /// The time that the caller allowed.
    pub after_millis: u32,
}

impl fmt::Display for Stall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let after = Duration::from_millis(self.after_millis.into());
        write!(f, "{} did not return in {after:?}", self.during)
    }
}

/// How a child process ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Crash {
    /// The last step that it began.
    pub during: Step,
    /// The signal that killed it, by Linux's numbering.
    pub signal: Option<i32>,
    /// Its exit status, if the vendor's code ended the process by itself, or on Windows an exception's code.
    pub exit_status: Option<i32>,
}

impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", self.during)?;
        match (self.signal, self.exit_status) {
            (Some(signal), _) => write!(f, "crashed with signal {signal}{}", signal_name(signal)),
            // Only Windows has such statuses: the codes of exceptions start with these two bits.
            (None, Some(code)) if code.cast_unsigned() >> 30 == 3 && code < -0xffff => {
                write!(f, "crashed with exception {code:#010X}")
            }
            (None, Some(status)) => write!(f, "ended its process with exit status {status}"),
            (None, None) => f.write_str("ended its process"),
        }
    }
}

/// A saved report is read on other systems, so the reader's own table of signals will not do.
fn signal_name(signal: i32) -> &'static str {
    match signal {
        4 => " (SIGILL)",
        6 => " (SIGABRT)",
        7 => " (SIGBUS)",
        8 => " (SIGFPE)",
        9 => " (SIGKILL)",
        11 => " (SIGSEGV)",
        _ => "",
    }
}
