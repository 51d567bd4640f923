//! The one call into libcudart.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::path::Path;

use gpufacts_model::CudaVersion;
use libloading::Library;
use serde::{Deserialize, Serialize};

use crate::dylib;
use crate::dylib::Function;
use crate::waiting::step;

/// How asking a libcudart fails.
#[derive(Debug, Clone, thiserror::Error, Serialize, Deserialize)]
pub(crate) enum Cause {
    #[error("it cannot be loaded ({0})")]
    Load(String),
    #[error("{0}")]
    MissingSymbol(String),
    #[error(
        "cudaRuntimeGetVersion returned {0}, as some releases do without a working driver, \
         and no header or package record is beside it"
    )]
    Call(i32),
    #[error("it reports {0}, which is no CUDA version")]
    Nonsense(i32),
    #[error("{0}, and no header or package record is beside it")]
    NotAsked(String),
}

/// Loads a libcudart and asks for its version. Call this only in a child process. In the user's
/// process the library would be bound to every other that needs its name, and could crash, or hang
/// with the loader's lock held.
pub(crate) fn load_and_ask(file: &Path) -> Result<CudaVersion, Cause> {
    version(&dylib::open(file).map_err(|error| Cause::Load(error.to_string()))?)
}

/// Asks a loaded libcudart for its version. From CUDA 12 this leaves the driver alone. Older
/// runtimes initialise it, but make no context.
pub(super) fn version(cudart: &Library) -> Result<CudaVersion, Cause> {
    type GetVersion = unsafe extern "system" fn(version: *mut c_int) -> c_int;
    // SAFETY: the type is that of cuda_runtime_api.h, and the library outlives the call.
    let function = unsafe { Function::<GetVersion>::find(cudart, "cudaRuntimeGetVersion") };
    let call = function.get().map_err(|it| Cause::MissingSymbol(it.to_string()))?;
    let mut encoded = 0;
    step::call(function.name);
    // SAFETY: the pointer is to a local.
    match unsafe { call(&mut encoded) } {
        0 if (1000..100_000).contains(&encoded) => Ok(CudaVersion::decode(encoded.unsigned_abs())),
        0 => Err(Cause::Nonsense(encoded)),
        code => Err(Cause::Call(code)),
    }
}
