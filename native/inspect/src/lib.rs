//! What a file holds, what it needs, and whether it suits a machine. Nothing is loaded or run.
//!
//! [`fatbin`] finds and judges GPU code, and [`needs`] models the loaders of Linux and Windows.
//! [`inspect`] reads a file once for both, and [`pick`] ranks builds by both.
#![forbid(unsafe_code)]

pub mod fatbin;
pub mod needs;

mod binary;
mod image;
mod inspection;
mod kernel_module;
mod pick;

pub use binary::named::Unread;
pub use binary::walk::{Progress, ScanError};
pub use inspection::{Inspection, inspect};
pub use kernel_module::read_kernel_module;
pub use pick::{Build, Pick, pick};

#[cfg(test)]
#[path = "../../seeded.rs"]
mod seeded;
#[cfg(test)]
use seeded::seeded;
