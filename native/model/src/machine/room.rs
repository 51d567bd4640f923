//! How much memory a GPU has left for a new process, and who holds the rest.

use serde::{Deserialize, Serialize};

/// A GPU's memory at one moment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Room {
    /// The memory that no process had allocated, if that could be read.
    pub free_bytes: Option<u64>,
    /// Whether the process that asked has a context on the GPU already.
    pub has_own_context: bool,
    /// The processes that NVML shows on the GPU. They are read only where a context would not fit.
    pub holders: Option<Vec<Holder>>,
}

impl Room {
    /// The memory that a context holds on an H100. It failed with 499 MiB free, and worked with 559.
    pub const CONTEXT_BYTES: u64 = 528 << 20;

    /// Whether less is free than a context was measured to take.
    pub fn is_short(&self) -> bool {
        self.free_bytes.is_some_and(|free| free < Self::CONTEXT_BYTES)
    }
}

/// A process that holds some of a GPU's memory.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Holder {
    /// Its id, which some drivers give as the host sees it even inside a container.
    pub pid: u32,
    /// Its name, where the id is surely that of a process which can be seen from here.
    pub name: Option<String>,
    /// The memory that it holds, where the driver says.
    pub memory_bytes: Option<u64>,
}
