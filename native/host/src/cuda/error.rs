//! How a question about CUDA fails.

use gpufacts_model::cuda::{BadAddress, code};
use gpufacts_model::machine::{Age, Failure, FailureName, NoAnswer, Part};

use crate::dylib::MissingSymbol;
use crate::system::LoadError;
use crate::waiting::Answer;

/// A question about CUDA that has no answer. `gpufacts::explain` adds the cause and the remedy.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The driver's library is absent or does not load.
    #[error(transparent)]
    NoDriver(#[from] LoadError),
    /// The driver lacks a function that the answer needs.
    #[error(transparent)]
    MissingSymbol(#[from] MissingSymbol),
    /// The driver is too old to give a GPU's UUID, and nothing else gives it.
    #[error(
        "the GPU's UUID is not known: a driver before branch 396 has no cuDeviceGetUuid, and \
         neither NVML nor the kernel's files gave it"
    )]
    NoUuid,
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
    #[error(transparent)]
    BadAddress(#[from] BadAddress),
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
    /// An attempt was late, and this failure of the attempt before stands in for it.
    #[error("{0}; {1}")]
    Earlier(Box<Error>, Age),
}

impl Error {
    /// A probe's result, whose failure says how old it is if it stands in for a late one.
    pub(super) fn dated<T>(answer: Answer<Result<T, Self>>) -> Result<T, Self> {
        match answer {
            Answer { value: Err(error), age: Some(age) } => Err(Self::Earlier(error.into(), age)),
            Answer { value, .. } => value,
        }
    }

    /// The failure itself, whenever it happened.
    pub fn undated(&self) -> &Self {
        if let Self::Earlier(error, _) = self { error } else { self }
    }

    /// The `CUresult`, where the failure has one.
    pub fn code(&self) -> Option<i32> {
        match self.undated() {
            Self::Call { code, .. } => Some(*code),
            Self::BadOrdinal { .. } | Self::NotVisible(_) | Self::BadAddress(_) => {
                Some(code::INVALID_DEVICE)
            }
            _ => None,
        }
    }

    /// The code's name in `cuda.h`, or gpufacts' own name for a failure without a code.
    pub fn name(&self) -> FailureName {
        match self {
            Self::NoDriver(_) => FailureName::NoDriver,
            Self::MissingSymbol(_) | Self::NoUuid => FailureName::MissingSymbol,
            Self::Call { name, .. } => FailureName::Other((*name).to_owned()),
            Self::BadOrdinal { .. } | Self::NotVisible(_) | Self::BadAddress(_) => {
                FailureName::Other("CUDA_ERROR_INVALID_DEVICE".to_owned())
            }
            Self::Nvml { timed_out: true, .. } => FailureName::TimedOut,
            Self::Nvml { .. } => FailureName::NvmlFailed,
            Self::Nonsense(_) => FailureName::BadDriverAnswer,
            Self::NoAnswer(fault) => fault.name(),
            Self::Earlier(error, _) => error.name(),
        }
    }
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        Self::new(error.name(), error.code(), error)
    }
}

impl<T> From<Error> for Part<T> {
    fn from(error: Error) -> Self {
        match error.undated() {
            Error::NoAnswer(fault) => fault.clone().into(),
            Error::NoDriver(LoadError::Absent(_)) | Error::NoUuid => Self::Absent((&error).into()),
            _ => Self::Failed((&error).into()),
        }
    }
}
