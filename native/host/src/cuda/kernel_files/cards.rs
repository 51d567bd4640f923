//! The cards that NVIDIA's kernel module holds.

use gpufacts_model::cards::Model;
use gpufacts_model::{ComputeCapability, DriverRelease};

use super::doubt::FileDoubt;
use crate::cuda::module_files::{GPUS, module_kind};
use crate::system::{Tree, field};

/// This folder links to each device that NVIDIA's module holds, and so spares a walk of the bus.
pub(super) const BOUND: &str = "/sys/bus/pci/drivers/nvidia";
/// From this branch a GPU's `information` file prints cached values.
const CACHED_INFORMATION: u32 = 590;

/// A GPU that the module holds. A container also sees the host's GPUs that it was not given.
#[derive(Clone)]
pub(super) struct BoundCard {
    address: String,
    model: Option<Model>,
}

/// What a card's `information` file says.
pub(super) struct Information {
    /// The N of its `/dev/nvidiaN`.
    pub(super) minor: u32,
    pub(super) uuid: String,
}

/// The cards whose `information` file can be read without harm.
#[derive(Clone, Copy)]
pub(super) enum Harmless {
    /// An older module wakes the card to answer.
    WhileAwake,
    /// A newer one logs an error if it has not yet learnt the card's UUID.
    WhileStarted,
    Always,
}

impl Harmless {
    pub(super) fn under(release: &DriverRelease, knows_every_uuid: impl FnOnce() -> bool) -> Self {
        if release.branch() < CACHED_INFORMATION {
            Self::WhileAwake
        } else if knows_every_uuid() {
            Self::Always
        } else {
            Self::WhileStarted
        }
    }
}

impl BoundCard {
    /// The cards in the order of the bus.
    pub(super) fn all(tree: &Tree) -> Result<Vec<Self>, FileDoubt> {
        // The module binds only to NVIDIA's display and 3D controllers, so the vendor and class need
        // no check.
        let mut addresses = tree.names(BOUND, &|name| name.contains(':'));
        addresses.sort();
        let card = |address: String| {
            let id = tree.text(&format!("{BOUND}/{address}/device")).ok_or(FileDoubt::Hidden)?;
            let id = id.strip_prefix("0x").and_then(|digits| u16::from_str_radix(digits, 16).ok());
            Ok(Self { address, model: id.and_then(Model::with_id) })
        };
        addresses.into_iter().map(card).collect()
    }

    pub(super) fn capability(&self) -> Option<ComputeCapability> {
        self.model.map(|model| model.capability)
    }

    /// `None` if reading the file could do harm, or if it is hidden, as NVIDIA's container runtime
    /// hides it for the cards that it does not grant.
    pub(super) fn information(&self, tree: &Tree, harmless: Harmless) -> Option<Information> {
        let file = tree.find(format!("{GPUS}/{}/information", self.address))?;
        let device = format!("{BOUND}/{}", self.address);
        let may_read = match harmless {
            Harmless::WhileAwake => tree
                .text(&format!("{device}/power/runtime_status"))
                .is_none_or(|status| status == "active" || status == "unsupported"),
            // The module takes a card's interrupts and learns its UUID when it starts the card.
            Harmless::WhileStarted => tree.find(format!("{device}/msi_irqs")).is_some(),
            Harmless::Always => true,
        };
        if !may_read {
            return None;
        }
        let text = tree.read_text(&file)?;
        let minor = field(&text, "Device Minor")?.parse().ok()?;
        Some(Information { minor, uuid: field(&text, "GPU UUID").unwrap_or_default().to_owned() })
    }
}

/// The one capability of these cards, if the loaded module can run them all.
pub(super) fn shared_capability(
    tree: &Tree,
    release: &DriverRelease,
    cards: &[BoundCard],
) -> Result<ComputeCapability, FileDoubt> {
    let models: Option<Vec<Model>> = cards.iter().map(|card| card.model).collect();
    let models = models.ok_or(FileDoubt::UnknownCard)?;
    let first = models.first().ok_or(FileDoubt::Hidden)?;
    if models.iter().any(|model| model.capability != first.capability) {
        return Err(FileDoubt::NotAlike);
    }
    // A module binds to some cards that it then fails to start, as the closed one does to Blackwell.
    let kind = module_kind(tree).ok_or(FileDoubt::Hidden)?;
    if models.iter().any(|model| model.support().obstacle(release, Some(kind)).is_some()) {
        return Err(FileDoubt::Unsupported);
    }
    Ok(first.capability)
}
