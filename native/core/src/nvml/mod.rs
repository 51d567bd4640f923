//! NVIDIA's management library. It sees every GPU, in PCI order, whatever CUDA is told to hide.
//!
//! The few functions are declared here and not taken from `nvml-wrapper`, which resolves some 400
//! symbols before the first answer and lacks the memory call of drivers before 510.

mod error;
mod library;
mod mig_mode;
mod status;
mod sys;

pub use error::Error;
pub use library::{Gpu, Nvml};
pub use status::Status;
