//! How a GPU was used over a span of time, and who holds its memory.
//!
//! A [`Look`] is what the driver says at one moment, and a [`Tally`] sums looks up as a [`GpuUsage`].

mod chart;
mod look;
mod processes;
mod tally;
mod text;
mod totals;

#[cfg(test)]
mod tests;

pub use look::{Counters, Look, Sample};
pub use processes::{Process, Processes};
pub use tally::Tally;
pub use totals::{GpuUsage, Usage};
