//! How a question about CUDA fails.

use super::code;
use crate::dylib::{LoadError, MissingSymbol};
use crate::waiting::NoAnswer;

/// A question about CUDA that has no answer. `doctor::explain` adds the cause and the remedy.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The driver's library is absent or does not load.
    #[error(transparent)]
    NoDriver(#[from] LoadError),
    /// The driver lacks a function that the answer needs.
    #[error(transparent)]
    MissingSymbol(#[from] MissingSymbol),
    /// A driver function returned an error.
    #[error("{function} returned {code} ({name})")]
    Call {
        /// The function's C name.
        function: &'static str,
        /// Its `CUresult`.
        code: i32,
        /// The code's name in `cuda.h`.
        name: &'static str,
    },
    /// No visible GPU has this ordinal.
    #[error("there is no GPU with ordinal {ordinal}: valid ordinals are 0 to {}", .count - 1)]
    BadOrdinal {
        /// The ordinal that was asked for.
        ordinal: i64,
        /// The number of visible GPUs, at least 1.
        count: usize,
    },
    /// No visible GPU has this UUID.
    #[error("{0} is not among the GPUs that this process sees")]
    NotVisible(String),
    /// A scheduler's address fits no visible GPU, or more than one.
    #[error("the address {address:?} does not name exactly one of the visible GPUs: {visible}")]
    BadAddress {
        /// The address as it was given.
        address: String,
        /// What the process sees.
        visible: String,
    },
    /// Only NVML could answer, and it did not.
    #[error("{question} needs NVML here, but {reason}")]
    Nvml {
        /// What was asked.
        question: &'static str,
        /// NVML's failure.
        reason: String,
        /// Whether that failure is a missed deadline.
        timed_out: bool,
    },
    /// The driver succeeded and gave a value that cannot be right.
    #[error("the driver gave an unusable answer: {0}")]
    Nonsense(String),
    /// A driver function did not return in time.
    #[error(transparent)]
    NoAnswer(#[from] NoAnswer),
}

impl Error {
    /// The `CUresult`, where the failure has one.
    pub fn code(&self) -> Option<i32> {
        match self {
            Self::Call { code, .. } => Some(*code),
            Self::BadOrdinal { .. } | Self::NotVisible(_) | Self::BadAddress { .. } => {
                Some(code::INVALID_DEVICE)
            }
            _ => None,
        }
    }

    /// The code's name in `cuda.h`, or gpufacts' own name for a failure without a code.
    pub fn name(&self) -> &'static str {
        match self {
            Self::NoDriver(_) => "NO_DRIVER",
            Self::MissingSymbol(_) => "MISSING_SYMBOL",
            Self::Call { name, .. } => name,
            Self::BadOrdinal { .. } | Self::NotVisible(_) | Self::BadAddress { .. } => {
                "CUDA_ERROR_INVALID_DEVICE"
            }
            Self::Nvml { timed_out: true, .. } => "TIMED_OUT",
            Self::Nvml { .. } => "NVML_FAILED",
            Self::Nonsense(_) => "BAD_DRIVER_ANSWER",
            Self::NoAnswer(fault) => fault.name(),
        }
    }
}
