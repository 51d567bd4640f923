//! NVIDIA's cards on the PCI bus, which are known with or without a driver.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ComputeCapability;
use crate::cards::{GRACE_HOPPER, Model, Support};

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
        const GB10: u16 = 0x2e12;
        self.is_grace_blackwell()
            || self.id_number().is_some_and(|id| id == GB10 || GRACE_HOPPER.contains(&id))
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
