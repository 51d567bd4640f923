//! The answer of `usage`, as plain data. These types' fields are the keys of its JSON.

use std::collections::BTreeMap;

use serde::Serialize;

use super::processes::Process;

/// How some GPUs were used over one span, by all processes.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// The length of the span.
    pub span_millis: u64,
    /// One entry for each GPU.
    pub gpus: Vec<GpuUsage>,
}

/// How one GPU was used. A figure that the driver does not give is `None`, and never 0.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GpuUsage {
    /// The GPU or MIG instance.
    pub uuid: String,
    /// The share of the sampled time in which a kernel was running.
    pub busy_percent: Option<f64>,
    /// How much of the span the driver's samples cover.
    pub sampled_millis: u64,
    /// The busy share of each of the span's equal slices.
    pub chart: Vec<Option<f64>>,
    /// The highest reading of the memory in use.
    pub peak_memory_bytes: Option<u64>,
    /// The energy that the card drew.
    pub energy_joules: Option<f64>,
    /// The time for which the power limit held its clocks down.
    pub power_throttled_millis: Option<u64>,
    /// The time for which heat did so.
    pub heat_throttled_millis: Option<u64>,
    /// The largest processes that were seen, each with its peak.
    pub processes: Vec<Process>,
    /// Why each absent figure is absent, by its key.
    pub absent: BTreeMap<&'static str, String>,
}
