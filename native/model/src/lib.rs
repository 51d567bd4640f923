//! The plain data of gpufacts, and the pure rules that read it. This crate does no I/O.
//!
//! A [`machine::Machine`] is all that is known of one machine, and [`report`] is its stored form.
//! [`Diagnosis`], [`Listing`], [`Offer`] and [`Survey`] are each a pure function of one. [`cards`]
//! and [`drivers`] read the tables under `data/`.
#![forbid(unsafe_code)]

pub mod cards;
pub mod cuda;
pub mod drivers;
pub mod machine;
pub mod report;
pub mod usage;

mod as_text;
mod capability;
mod doctor;
#[cfg(test)]
mod fixtures;
mod listing;
mod offer;
mod operating_system;
mod survey;
mod text;
mod uuid;
mod version;

use as_text::stored_as_text;
pub use capability::ComputeCapability;
pub use doctor::{Code, Diagnosis, Finding, Severity, why_not_started};
pub use listing::{Listing, Unavailable};
pub use offer::{Conditions, Offer};
pub use operating_system::OperatingSystem;
pub use survey::{GpuFault, Survey, known_faults};
pub use text::{inert, printable, shell_word};
pub use uuid::Uuid;
pub use version::{CudaVersion, DriverRelease, ParseError};

/// The table of the products and packages that hold Linux's libraries.
pub const LIBRARIES_TABLE: &str = include_str!("../data/libraries.txt");
/// The same table for Windows' DLLs.
pub const DLLS_TABLE: &str = include_str!("../data/dlls.txt");
/// The text of `data/projects.txt`.
pub const PROJECTS_TABLE: &str = include_str!("../data/projects.txt");

#[cfg(test)]
#[path = "../../seeded.rs"]
mod seeded;
#[cfg(test)]
use seeded::seeded;
