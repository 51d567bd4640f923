//! The parts of a `Machine` that are read from files: the kernel's state and the installed driver
//! libraries.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CardAccess, NodeFault, Note, Place, Product, Surroundings, Unloaded};
use crate::DriverRelease;
use crate::as_text::as_text;
use crate::cards::ModuleKind;
use crate::cuda::release_in_file_name;

/// What `/sys`, `/proc` and `/dev` show.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Kernel {
    /// The loaded kernel module, if the files show one.
    pub module: Option<Module>,
    /// NVIDIA's GPUs on the PCI bus. `None` where there is no bus to read.
    pub pci: Option<Vec<PciDevice>>,
    /// Whether this is Windows' Subsystem for Linux.
    pub is_wsl: bool,
    /// The device nodes that the driver needs and cannot open.
    pub bad_nodes: Vec<BadNode>,
    /// The files that could not be used as they stood.
    pub notes: Vec<Note>,
    /// The running kernel's release, as `uname -r` prints it.
    #[serde(default)]
    pub release: Option<String>,
    /// Whether this is a container or a host, where the files show it.
    #[serde(default)]
    pub place: Option<Place>,
    /// Whether the files show a Jetson, whose GPU is part of its processor.
    #[serde(default)]
    pub is_jetson: bool,
    /// What may keep the module from loading, where there is a GPU and no module.
    #[serde(default)]
    pub unloaded: Option<Unloaded>,
    /// Whether `nvidia-modprobe` was found, through which CUDA makes missing nodes.
    #[serde(default)]
    pub has_node_maker: bool,
    /// Whether the driver's Heterogeneous Memory Management (HMM) was seen to be on in a kernel
    /// that randomises its addresses (KASLR).
    #[serde(default)]
    pub has_hmm_with_kaslr: bool,
    /// Whether the kernel's configuration was seen to lack shared virtual addressing (SVA). It is
    /// read only where a GPU needs that.
    #[serde(default)]
    pub lacks_shared_addressing: bool,
    /// Whether the module `ib_umad` was seen not to be loaded.
    #[serde(default)]
    pub lacks_ib_umad: bool,
    /// Whether the PCI bus has an NVSwitch, where that is known.
    #[serde(default)]
    pub has_nvswitch: Option<bool>,
    /// Whether the default folder of the Multi-Process Service was found.
    #[serde(default)]
    pub has_mps_folder: bool,
    /// What runs the process and manages the machine.
    #[serde(default)]
    pub surroundings: Option<Surroundings>,
    /// Whether the module `nvidia_uvm` is loaded, where the kernel's list of drivers shows that.
    #[serde(default)]
    pub is_uvm_loaded: Option<bool>,
    /// How many cards the process may open. It is read only for a real process.
    #[serde(default)]
    pub card_access: Option<CardAccess>,
}

/// NVIDIA's kernel module.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Module {
    /// Its release.
    pub release: DriverRelease,
    /// The file that gave the release.
    pub read_from: String,
    /// Whether it is the open or the closed module.
    #[serde(default)]
    pub kind: Option<ModuleKind>,
}

/// A GPU on the PCI bus.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PciDevice {
    /// Its address, as Linux writes it.
    pub address: String,
    /// The kernel driver that has it, such as nouveau.
    pub bound_to: Option<String>,
    /// Its PCI device id, as four hexadecimal digits.
    #[serde(default)]
    pub id: Option<String>,
    /// What it is, if the table of cards has that id.
    #[serde(default)]
    pub product: Option<Product>,
    /// Whether it was seen not to answer on the bus.
    #[serde(default)]
    pub is_unresponsive: bool,
    /// Whether it was seen to be a virtual function of another card, under SR-IOV.
    #[serde(default)]
    pub is_virtual_function: bool,
    /// Whether it was seen to be reserved for another driver than NVIDIA's, by `driver_override`.
    #[serde(default)]
    pub is_reserved: bool,
    /// Whether it was seen to have no address for a memory region (BAR) that the driver needs.
    #[serde(default)]
    pub lacks_addresses: bool,
}

impl PciDevice {
    /// Whether NVIDIA's kernel module holds the card.
    pub fn is_bound_to_nvidia(&self) -> bool {
        self.bound_to.as_deref() == Some("nvidia")
    }

    /// Whether this is the GPU of a GB200 or GB300.
    pub(crate) fn is_grace_blackwell(&self) -> bool {
        // These are the ranges of the open module's `detect-self-hosted.h`.
        matches!(self.id_number(), Some(0x2940..=0x297f | 0x31a1 | 0x31c0..=0x31ff))
    }

    /// Whether the GPU uses the page tables of the Arm processor that it is joined to, as that of a
    /// GH200, GB200, GB300 or GB10 does.
    pub fn shares_page_tables(&self) -> bool {
        self.is_grace_blackwell() || matches!(self.id_number(), Some(0x2340..=0x237f | 0x2e12))
    }

    fn id_number(&self) -> Option<u16> {
        u16::from_str_radix(self.id.as_ref()?, 16).ok()
    }

    /// Whether a driver keeps the card for a virtual machine.
    pub(crate) fn is_passed_through(&self) -> bool {
        let names = ["vfio", "pci-stub", "pciback"];
        self.bound_to.as_ref().is_some_and(|driver| names.iter().any(|it| driver.contains(it)))
    }

    /// Such as `Tesla T4 at 0000:00:1e.0`.
    pub(crate) fn label(&self) -> String {
        match (&self.product, &self.id) {
            (Some(product), _) => format!("{} at {}", product.name, self.address),
            (None, Some(id)) => format!("GPU 10de:{id} at {}", self.address),
            (None, None) => format!("GPU at {}", self.address),
        }
    }
}

impl fmt::Display for PciDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let driver = self.bound_to.as_deref().unwrap_or("no driver");
        write!(f, "NVIDIA {}, bound to {driver}", self.label())?;
        self.product.as_ref().map_or(Ok(()), |Product { compute_capability, support, .. }| {
            write!(f, "; compute capability {compute_capability}; runs on {support}")
        })
    }
}

/// A device node that is missing or refused.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BadNode {
    /// The node.
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
    /// The mode, if the node exists and is refused.
    pub mode: Option<u32>,
    /// Why it cannot be used.
    #[serde(default)]
    pub fault: Option<NodeFault>,
}

/// What a search for libcuda found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Libraries {
    /// The files named libcuda.so.1: first those on the loader's path, in its order.
    pub files: Vec<DriverFile>,
    /// The places where the loader looks, in words.
    pub loader_path: String,
    /// The paths that could not be used as they stood.
    pub notes: Vec<Note>,
    /// Whether NVML's library was found on the loader's path. It is looked for only where libcuda
    /// is missing.
    #[serde(default)]
    pub has_nvml: bool,
    /// The libraries on the loader's path that have a release in their name and lack the link
    /// `libcuda.so.1`.
    #[serde(default)]
    pub unlinked: Vec<DriverFile>,
    /// The driver's compiler of PTX, where it is known how that driver finds it.
    #[serde(default)]
    pub ptx_compiler: Option<Compiler>,
}

/// What the driver would get when it loads its compiler of PTX.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", content = "file", rename_all = "camelCase")]
pub enum Compiler {
    /// It would get a library.
    Present,
    /// It would get this file, which is no library.
    Broken(String),
    /// It would get nothing.
    Missing,
}

impl Compiler {
    /// The name by which the driver loads it.
    pub const LIBRARY: &str = "libnvidia-ptxjitcompiler.so.1";
}

/// One libcuda.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DriverFile {
    /// The file, with links resolved.
    #[serde(serialize_with = "as_text")]
    pub file: PathBuf,
    /// The folder that is, or would have to be, on the loader's path.
    #[serde(serialize_with = "as_text")]
    pub folder: PathBuf,
    /// The variable, cache or folder through which the loader finds it. It is `None` if nothing
    /// that gpufacts reads leads to it.
    pub through: Option<String>,
    /// What it is, by its place and content.
    pub kind: DriverKind,
}

/// The kinds of file that go by the name libcuda.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DriverKind {
    /// The library that a driver installs.
    Driver,
    /// The toolkit's stub, which is only for linking.
    Stub,
    /// A forward-compatibility library, which is newer than the kernel module.
    Compat,
    /// A file of no length, which a container runtime leaves where it once mounted the driver.
    Empty,
}

impl DriverFile {
    /// The release in the file's name.
    pub fn release(&self) -> Option<DriverRelease> {
        release_in_file_name(&self.file)
    }
}

impl fmt::Display for DriverFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        // When a report from Windows is read on Linux, its paths do not split at backslashes, so
        // they seem to have no folder.
        let is_whole = self.file.parent().is_some_and(|parent| parent.as_os_str().is_empty());
        if !is_whole && self.file.parent() != Some(&self.folder) {
            write!(f, ", linked from {}", self.folder.display())?;
        }
        self.through.as_ref().map_or(Ok(()), |through| write!(f, ", found through {through}"))
    }
}
