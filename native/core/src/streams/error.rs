//! The errors that keep the stream guard from watching.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use gpufacts_model::machine::{Failure, FailureName};
use gpufacts_watch::SubscribeError;

/// The guard cannot start, or cannot vouch for a run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The guard is built for Linux alone.
    #[error("the stream guard is offered only on Linux, and this is {}", std::env::consts::OS)]
    NotOffered,
    /// CUDA itself does not work.
    #[error("the stream guard needs a working CUDA driver: {0}")]
    Cuda(Failure),
    /// The search for a toolkit that has CUPTI did not end.
    #[error(transparent)]
    Search(Failure),
    /// No toolkit has CUPTI.
    #[error(
        "the stream guard needs CUPTI (libcupti), and {0}. It comes with the CUDA toolkit, the \
         nvidia-cuda-cupti wheel and conda's cuda-cupti, never with the driver: install one, or \
         point CUDA_HOME at it"
    )]
    NoCupti(String),
    /// Every CUPTI that was found is for a CUDA version that does not suit.
    #[error("no CUPTI suits this driver, which supports CUDA {driver}: {}", .reasons.join("; "))]
    Unsuitable {
        /// The newest CUDA version that the driver supports.
        driver: gpufacts_model::CudaVersion,
        /// Why each CUPTI does not suit.
        reasons: Vec<String>,
    },
    /// CUPTI was found, and could not be used.
    #[error("{source} [{}]", .cupti.display())]
    Cupti {
        /// The file that the search chose.
        cupti: PathBuf,
        /// What went wrong.
        source: SubscribeError,
    },
    /// The driver injects only one library, and another tool has named its own.
    #[error("another tool, such as Nsight, has set CUDA_INJECTION64_PATH to {0:?}: run without it")]
    AlreadyInjected(PathBuf),
    /// The guard stopped seeing calls. The text is the report of what it saw until then.
    #[error("{0}")]
    Interrupted(String),
    /// The program to watch could not be run.
    #[error("cannot run {program:?}: {source}")]
    Program {
        /// The program, as the user named it.
        program: OsString,
        /// The system's error.
        source: io::Error,
    },
    /// A file or folder that the guard needs could not be made or used.
    #[error("cannot {action}: {source}")]
    Io {
        /// What was tried.
        action: String,
        /// The system's error.
        source: io::Error,
    },
}

impl Error {
    /// The `CUresult`, where the failure has one.
    pub fn code(&self) -> Option<i32> {
        if let Self::Cuda(error) = self { error.code } else { None }
    }

    /// A stable name for the failure.
    pub fn name(&self) -> FailureName {
        match self {
            Self::Cuda(error) | Self::Search(error) => error.name.clone(),
            Self::NotOffered => FailureName::NotOffered,
            Self::NoCupti(_) | Self::Cupti { source: SubscribeError::Load(_), .. } => {
                FailureName::NoCupti
            }
            Self::AlreadyInjected(_) | Self::Cupti { source: SubscribeError::InUse(_), .. } => {
                FailureName::CuptiInUse
            }
            Self::Unsuitable { .. } | Self::Cupti { .. } => FailureName::CuptiUnsuitable,
            Self::Interrupted(_) | Self::Program { .. } | Self::Io { .. } => {
                FailureName::NotWatching
            }
        }
    }
}
