//! The details of [`Kernel`](super::Kernel) that tell one cause of a failure from another.

use serde::{Deserialize, Serialize};

use crate::cards::{Model, ModuleKind, Support};
use crate::{ComputeCapability, DriverRelease};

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

/// What the table of cards says of a PCI id.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Product {
    /// Its name, such as `Tesla T4`.
    pub name: String,
    /// Its chip, such as `TU104`.
    pub chip: String,
    /// Its compute capability.
    pub compute_capability: ComputeCapability,
    /// The drivers that can run it.
    pub support: Support,
}

impl From<Model> for Product {
    fn from(model: Model) -> Self {
        Self {
            name: model.name.to_owned(),
            chip: model.chip.to_owned(),
            compute_capability: model.capability,
            support: model.support(),
        }
    }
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
