//! The parts of a `Machine` that come from calling libcuda and NVML.

use serde::{Deserialize, Serialize};

use super::{DriverFile, Part, Room};
use crate::{ComputeCapability, CudaVersion, DriverRelease, Uuid};

/// What libcuda tells before it is initialised.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Driver {
    /// The newest CUDA version that it supports. The toolkit's stub does not say.
    pub level: Option<CudaVersion>,
    /// The file that was loaded, where the system says.
    pub library: Option<DriverFile>,
}

/// A GPU or MIG instance that CUDA shows.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VisibleGpu {
    /// Its compute capability.
    pub capability: ComputeCapability,
    /// Its fixed facts, which a broken card may not give.
    pub identity: Part<Identity>,
    /// The id and value of each `CUdevice_attribute` that was read.
    pub attributes: Vec<(i32, i32)>,
    /// The memory that no process had allocated, where that was read.
    pub free_memory_bytes: Option<u64>,
    /// In exclusive compute mode, whether this process was seen to have a context on it.
    #[serde(default)]
    pub is_in_own_use: bool,
    /// Whether a new process would find room on it, where that was asked.
    #[serde(default)]
    pub room: Option<Room>,
}

/// The facts about a GPU that never change. The clock rates are left out, because each takes 0.8 ms
/// to read.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Identity {
    pub ordinal: usize,
    pub name: String,
    pub uuid: Uuid,
    pub pci_address: String,
    pub compute_capability: ComputeCapability,
    pub total_memory_bytes: u64,
    pub multiprocessor_count: i32,
    pub integrated: bool,
    pub warp_size: i32,
    pub max_threads_per_block: i32,
    pub max_block_dimensions: [i32; 3],
    pub max_grid_dimensions: [i32; 3],
    pub max_shared_memory_per_block_bytes: i32,
    pub max_registers_per_block: i32,
}

/// What NVML tells of the whole machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Management {
    /// The running driver's release.
    pub release: Option<DriverRelease>,
    /// Every GPU in PCI order, hidden or not. `None` unless all of them answered.
    pub cards: Option<Vec<Card>>,
}

/// A physical GPU.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Card {
    /// Its UUID, as `nvidia-smi` prints it.
    pub uuid: String,
    /// Its compute capability.
    pub capability: ComputeCapability,
}

impl VisibleGpu {
    /// Whether it answers, and has no identity only because its old driver gives no UUID.
    pub(crate) fn lacks_uuid(&self) -> bool {
        matches!(self.identity, Part::Absent(_))
    }

    /// Whether the process that asked was seen to have a context on it.
    pub fn has_own_context(&self) -> bool {
        self.is_in_own_use || self.room.as_ref().is_some_and(|room| room.has_own_context)
    }

    /// The value of an attribute, if it was read.
    pub fn attribute(&self, id: i32) -> Option<i32> {
        self.attributes.iter().find(|(read, _)| *read == id).map(|&(_, value)| value)
    }
}
