//! CUDA's constants, and what the driver makes of addresses and environment variables.

pub mod attribute;
pub mod code;
pub mod environment;

mod address;
mod jit;
mod release;
mod trial_kernel;

pub use address::{BadAddress, as_ordinal, ordinal_at};
pub use jit::JitVariables;
pub use release::release_in_file_name;
pub use trial_kernel::TrialKernel;
