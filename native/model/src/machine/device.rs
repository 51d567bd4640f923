//! The types that describe a device in the same terms under CUDA, OpenCL and Vulkan.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::VendorVersion;
use crate::Uuid;

/// NVIDIA's PCI vendor id.
pub const NVIDIA: u32 = 0x10de;

/// An interface through which programs reach devices.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Api {
    #[default]
    Cuda,
    Opencl,
    Vulkan,
}

impl Api {
    /// In the order of a listing.
    pub const ALL: [Self; 3] = [Self::Cuda, Self::Opencl, Self::Vulkan];
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cuda => "CUDA",
            Self::Opencl => "OpenCL",
            Self::Vulkan => "Vulkan",
        })
    }
}

/// The kind of hardware behind a device.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceKind {
    /// A GPU, whether discrete, integrated or virtual.
    #[default]
    Gpu,
    /// The host's CPU, as with PoCL and llvmpipe.
    Software,
    /// Something else, such as an FPGA.
    Other,
}

/// One device under one API. The Javadoc of `Device` says what each field means under each API.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Device {
    pub api: Api,
    /// Its place among this API's devices.
    pub index: usize,
    /// Shared by the entries of one physical device. Groups are numbered from 0, without gaps.
    pub group: usize,
    pub name: String,
    pub kind: DeviceKind,
    pub vendor_id: Option<u32>,
    pub driver_name: Option<String>,
    pub uuid: Option<String>,
    pub pci_address: Option<String>,
    pub architecture: Option<String>,
    pub compute_version: Option<VendorVersion>,
    pub compute_version_text: Option<String>,
    pub api_version: Option<VendorVersion>,
    pub api_version_text: Option<String>,
    pub driver_version: Option<VendorVersion>,
    pub driver_version_text: Option<String>,
    pub total_memory_bytes: Option<u64>,
    pub free_memory_bytes: Option<u64>,
    pub global_cache_bytes: Option<u64>,
    pub multiprocessor_count: Option<u64>,
    pub max_clock_kilohertz: Option<u64>,
    pub warp_size: Option<u64>,
    pub max_threads_per_block: Option<u64>,
    pub max_block_dimensions: Option<Vec<u64>>,
    pub max_shared_memory_per_block_bytes: Option<u64>,
    pub max_registers_per_block: Option<u64>,
    pub image_pitch_alignment_pixels: Option<u64>,
}

/// Formats a device's UUID. NVIDIA's GPUs get the `GPU-` prefix that its tools print, so that one
/// card has the same UUID under every API. Returns `None` for all zeros, which is what a driver
/// with no UUID gives.
pub fn uuid_text(bytes: [u8; 16], vendor_id: Option<u32>, kind: DeviceKind) -> Option<String> {
    let uuid = (bytes != [0; 16]).then_some(Uuid { bytes, mig: false })?;
    Some(if (vendor_id, kind) == (Some(NVIDIA), DeviceKind::Gpu) {
        uuid.to_string()
    } else {
        uuid.bare()
    })
}

/// An address as Linux writes it, or without the domain where the API gives none.
pub fn pci_address(domain: Option<u32>, [bus, device, function]: [u32; 3]) -> String {
    let domain = domain.map_or_else(String::new, |domain| format!("{domain:04x}:"));
    format!("{domain}{bus:02x}:{device:02x}.{function:x}")
}
