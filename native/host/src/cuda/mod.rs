//! The CUDA driver: which GPUs it shows, which one is current, and what they are.

mod address;
mod capability;
mod device;
mod driver;
mod error;
mod gpus;
mod kernel_files;
mod launch;
pub(crate) mod module_files;
mod shortcut;
mod sys;

pub use address::{are_alike, resolve};
pub use capability::{has_capability, shared_capability};
pub use device::CudaDevice;
pub(crate) use device::LANE;
pub use driver::{Driver, MemoryInfo};
pub use error::Error;
pub use gpus::Gpus;
pub(crate) use launch::run_trial_kernel;
pub use shortcut::capability as capability_by_shortcut;
pub(crate) use sys::LIBRARY;
