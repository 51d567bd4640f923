//! How an NVML query fails.

use gpufacts_model::machine::NoAnswer;

use crate::dylib::MissingSymbol;
use crate::system::LoadError;

pub(super) const NOT_SUPPORTED: i32 = 3;
pub(super) const NOT_FOUND: i32 = 6;
pub(super) const INSUFFICIENT_SIZE: i32 = 7;
pub(super) const GPU_IS_LOST: i32 = 15;
pub(super) const RESET_REQUIRED: i32 = 16;

/// A failed NVML query.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The library is absent or does not load.
    #[error("NVML could not be loaded ({0})")]
    Load(#[from] LoadError),
    /// The library lacks the function.
    #[error(transparent)]
    MissingSymbol(#[from] MissingSymbol),
    /// A function returned an error.
    #[error("{function} returned {code} ({})", name_of(*.code))]
    Call {
        /// The function's C name.
        function: &'static str,
        /// Its `nvmlReturn_t`.
        code: i32,
    },
    /// A function succeeded and gave a value that cannot be right.
    #[error("NVML gave an unusable answer: {0}")]
    Nonsense(String),
    /// A function did not return in time.
    #[error(transparent)]
    NoAnswer(#[from] NoAnswer),
}

impl Error {
    /// The `nvmlReturn_t`, where the failure has one.
    pub fn code(&self) -> Option<i32> {
        if let Self::Call { code, .. } = self { Some(*code) } else { None }
    }
}

fn name_of(code: i32) -> &'static str {
    match code {
        1 => "NVML_ERROR_UNINITIALIZED",
        2 => "NVML_ERROR_INVALID_ARGUMENT",
        NOT_SUPPORTED => "NVML_ERROR_NOT_SUPPORTED",
        4 => "NVML_ERROR_NO_PERMISSION",
        NOT_FOUND => "NVML_ERROR_NOT_FOUND",
        8 => "NVML_ERROR_INSUFFICIENT_POWER",
        9 => "NVML_ERROR_DRIVER_NOT_LOADED",
        10 => "NVML_ERROR_TIMEOUT",
        12 => "NVML_ERROR_LIBRARY_NOT_FOUND",
        13 => "NVML_ERROR_FUNCTION_NOT_FOUND",
        GPU_IS_LOST => "NVML_ERROR_GPU_IS_LOST",
        RESET_REQUIRED => "NVML_ERROR_RESET_REQUIRED",
        17 => "NVML_ERROR_OPERATING_SYSTEM",
        18 => "NVML_ERROR_LIB_RM_VERSION_MISMATCH",
        999 => "NVML_ERROR_UNKNOWN",
        _ => "see nvmlReturn_t in nvml.h",
    }
}
