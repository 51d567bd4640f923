//! What a file holds, what it needs, and whether it suits a machine. Nothing is loaded or run.
//!
//! [`fatbin`] finds and judges GPU code, and [`needs`] models the loaders of Linux and Windows.
//! The [`Judge`] reads an application once for both, and is the only one to say whether it passes.
#![forbid(unsafe_code)]

pub mod fatbin;
pub mod needs;

mod application;
mod binary;
mod explain;
mod image;
mod judge;
mod kernel_module;
mod projects;

pub use application::Platform;
pub use binary::unread::Unread;
pub use binary::walk::{Progress, ScanError};
pub use explain::{ClassOrigin, explain};
pub use judge::{
    BadRequirement, Build, Cell, Check, Column, Equipment, Judge, Pick, Problem, ProblemKind,
    Requirement, Row, Strictness, Target, pick,
};
pub use kernel_module::read_kernel_module;

#[cfg(test)]
#[path = "../../seeded.rs"]
mod seeded;
#[cfg(test)]
use seeded::seeded;
