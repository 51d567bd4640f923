//! The `CUresult` codes that gpufacts acts on.
#![allow(missing_docs)]

pub const INVALID_VALUE: i32 = 1;
pub const OUT_OF_MEMORY: i32 = 2;
pub const NOT_INITIALIZED: i32 = 3;
pub const STUB_LIBRARY: i32 = 34;
pub const DEVICE_UNAVAILABLE: i32 = 46;
pub const NO_DEVICE: i32 = 100;
pub const INVALID_DEVICE: i32 = 101;
pub const DEVICE_NOT_LICENSED: i32 = 102;
pub const INVALID_PTX: i32 = 218;
pub const JIT_COMPILER_NOT_FOUND: i32 = 221;
pub const UNSUPPORTED_PTX_VERSION: i32 = 222;
pub const JIT_COMPILATION_DISABLED: i32 = 223;
pub const OPERATING_SYSTEM: i32 = 304;
pub const NOT_FOUND: i32 = 500;
pub const CONTEXT_IS_DESTROYED: i32 = 709;
pub const SYSTEM_NOT_READY: i32 = 802;
pub const SYSTEM_DRIVER_MISMATCH: i32 = 803;
pub const COMPAT_NOT_SUPPORTED_ON_DEVICE: i32 = 804;
pub const MPS_CONNECTION_FAILED: i32 = 805;
pub const MPS_RPC_FAILURE: i32 = 806;
pub const MPS_SERVER_NOT_READY: i32 = 807;
pub const MPS_MAX_CLIENTS_REACHED: i32 = 808;
pub const MPS_MAX_CONNECTIONS_REACHED: i32 = 809;
pub const UNKNOWN: i32 = 999;

/// The names of the codes that stop CUDA from starting. The driver cannot be asked for these, since
/// the toolkit's stub fails `cuGetErrorName` too.
pub fn name(code: i32) -> Option<&'static str> {
    Some(match code {
        STUB_LIBRARY => "CUDA_ERROR_STUB_LIBRARY",
        NO_DEVICE => "CUDA_ERROR_NO_DEVICE",
        INVALID_DEVICE => "CUDA_ERROR_INVALID_DEVICE",
        DEVICE_NOT_LICENSED => "CUDA_ERROR_DEVICE_NOT_LICENSED",
        NOT_FOUND => "CUDA_ERROR_NOT_FOUND",
        SYSTEM_NOT_READY => "CUDA_ERROR_SYSTEM_NOT_READY",
        SYSTEM_DRIVER_MISMATCH => "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH",
        COMPAT_NOT_SUPPORTED_ON_DEVICE => "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE",
        MPS_CONNECTION_FAILED => "CUDA_ERROR_MPS_CONNECTION_FAILED",
        MPS_RPC_FAILURE => "CUDA_ERROR_MPS_RPC_FAILURE",
        MPS_SERVER_NOT_READY => "CUDA_ERROR_MPS_SERVER_NOT_READY",
        MPS_MAX_CLIENTS_REACHED => "CUDA_ERROR_MPS_MAX_CLIENTS_REACHED",
        MPS_MAX_CONNECTIONS_REACHED => "CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED",
        _ => return None,
    })
}
