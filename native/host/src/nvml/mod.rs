//! Calls NVML, NVIDIA's management library. NVML sees every GPU, in PCI order, whatever CUDA is
//! told to hide.
//!
//! The few functions are declared here and not taken from `nvml-wrapper`, which resolves some 400
//! symbols before the first answer and lacks the memory call of drivers before 510.

mod checkup;
mod confidential;
mod error;
mod health;
mod library;
mod pci;
mod processes;
mod reading;
mod recent;
mod status;
mod sys;
mod work;

pub(crate) use checkup::conditions;
pub use error::Error;
pub use library::{Nvml, NvmlGpu};
pub(crate) use reading::{Reading, free_memory, holders, holders_and_total};
pub(crate) use work::look;
