//! The ids of `CUdevice_attribute` that the Rust code reads. Java's `CudaAttribute` has them all.
#![allow(missing_docs)]

pub const MAX_THREADS_PER_BLOCK: i32 = 1;
pub const MAX_BLOCK_DIM: [i32; 3] = [2, 3, 4];
pub const MAX_GRID_DIM: [i32; 3] = [5, 6, 7];
pub const MAX_SHARED_MEMORY_PER_BLOCK: i32 = 8;
pub const WARP_SIZE: i32 = 10;
pub const MAX_REGISTERS_PER_BLOCK: i32 = 12;
pub const CLOCK_RATE: i32 = 13;
pub const MULTIPROCESSOR_COUNT: i32 = 16;
pub const INTEGRATED: i32 = 18;
pub const COMPUTE_MODE: i32 = 20;
pub const L2_CACHE_SIZE: i32 = 38;
pub const COMPUTE_CAPABILITY_MAJOR: i32 = 75;
pub const COMPUTE_CAPABILITY_MINOR: i32 = 76;

/// Two values of [`COMPUTE_MODE`], which NVML numbers alike.
pub const PROHIBITED: i32 = 2;
pub const EXCLUSIVE: i32 = 3;
