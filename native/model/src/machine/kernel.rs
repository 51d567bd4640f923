//! What the kernel's files say of NVIDIA's module and its device nodes.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Note, PciDevice, Surroundings};
use crate::DriverRelease;
use crate::as_text::as_text;
use crate::cards::ModuleKind;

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

/// Where a process runs, which decides what its user can change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    /// The machine itself, or a virtual machine.
    Host,
    /// A container of Docker, Podman, LXC or the like.
    Container,
    /// A container in a Kubernetes pod.
    Kubernetes,
    /// A container of Apptainer, formerly Singularity.
    Apptainer,
}

/// What may keep NVIDIA's kernel module from loading. It is read only where the module is not loaded.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Unloaded {
    /// The module's file for the running kernel.
    pub file: Option<ModuleFile>,
    /// Other kernels that have the module, if the running kernel has modules and not this one.
    pub built_only_for: Vec<String>,
    /// The setting by which the kernel refuses an unsigned module.
    pub signature_required_by: Option<String>,
    /// The lines of configuration that turn the module off, each with its file.
    pub turned_off_by: Vec<String>,
}

/// An installed `nvidia.ko`. A compressed one shows only what its path does.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ModuleFile {
    /// The file.
    pub path: String,
    /// Its release.
    pub release: Option<DriverRelease>,
    /// Its kind.
    pub kind: Option<ModuleKind>,
    /// Whether it has a signature. The kernel may still not trust the key.
    pub is_signed: Option<bool>,
}

/// What keeps a process from some of the cards that NVIDIA's module holds. These are counts, because
/// to learn which node is whose would wake a sleeping card.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CardAccess {
    /// The nodes `/dev/nvidiaN` that the process may open.
    pub open_nodes: usize,
    /// The nodes `/dev/nvidiaN` that are there, and that the process may not open.
    pub closed_nodes: usize,
    /// The cards that the module was told to leave alone, with its option `NVreg_ExcludedGpus`.
    pub excluded_cards: usize,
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

/// Why a device node cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum NodeFault {
    /// There is no such node.
    Missing,
    /// A plain file or a folder stands in its place, as a mount of a missing node leaves one.
    NotANode,
    /// The node has a major number that its module no longer has.
    Stale {
        /// The node's major number.
        found: u32,
        /// The module's major number.
        expected: u32,
    },
    /// The module behind the node is not loaded.
    NoModule,
    /// The node's mode keeps this user out.
    Mode {
        /// The number of the node's group.
        group: u32,
        /// That group's name, where it is one of the system's.
        name: Option<String>,
    },
    /// A control group's device rules forbid the node.
    DeviceRules,
    /// The mode allows the node, and the kernel still refuses it, as SELinux does.
    SecurityModule,
}
