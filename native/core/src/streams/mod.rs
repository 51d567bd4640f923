//! The stream guard: finds work on CUDA's default streams, through CUPTI's driver callbacks.
//!
//! This module finds CUPTI, NVIDIA's profiling library, and makes the reports. The callback itself
//! is in the `gpufacts-watch` crate.

mod error;
mod guard;
mod launch;
mod locate;
mod report;

pub use error::Error;
pub use gpufacts_watch::{Mode, Pattern, Rules, Stream};
pub use guard::Guard;
pub use launch::Launch;
pub use report::{Report, Violation};
