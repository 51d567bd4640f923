//! What the driver says of a GPU at one moment. Each `Err` is the reason why it does not say.

use super::processes::Process;

/// One look at a GPU.
#[derive(Debug, Clone)]
pub struct Look {
    /// The memory in use.
    pub used_bytes: Result<u64, String>,
    /// The processes that can be seen on it.
    pub processes: Result<Vec<Process>, String>,
    /// The driver's buffer of samples from the oldest, and its counters. These are slow to read, so
    /// most looks leave them out.
    pub work: Option<(Result<Vec<Sample>, String>, Counters)>,
}

/// How busy the GPU was in the period that ended at one time.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    /// How long before the look that period ended.
    pub age_millis: i64,
    /// The share of the period in which a kernel was running.
    pub percent: u32,
}

/// The driver's counters, which run from when it was loaded.
#[derive(Debug, Clone)]
pub struct Counters {
    /// The energy that the card has drawn.
    pub millijoules: Result<u64, String>,
    /// The time for which its power limit has held its clocks down.
    pub power_nanos: Result<u64, String>,
    /// The time for which heat has done so.
    pub heat_nanos: Result<u64, String>,
}
