//! Reads the compute capability from `/sys`, `/proc` and `/dev`, which takes a small part of the
//! time that starting NVML does.
//!
//! This is the first route that `shortcut` tries, and it answers only where the driver would surely
//! say the same. It wakes no GPU, and leaves no line in the kernel's log.

mod cards;
mod doubt;
mod nodes;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;

use gpufacts_model::cuda::environment::first_bad_entry;
use gpufacts_model::machine::Place;
use gpufacts_model::{ComputeCapability, DriverRelease};

use super::module_files::{OPTIONS, exclusions, kernel_module};
use crate::system::{NODE_MAKERS, Tree, field, place};
use cards::{BoundCard, Harmless, shared_capability};
use doubt::FileDoubt;
use nodes::CardNodes;

/// The capability of every GPU that a libcuda of this release would show, if that is certain.
pub(crate) fn capability(
    tree: &Tree,
    release: &DriverRelease,
    visible_devices: Option<&str>,
) -> Result<ComputeCapability, FileDoubt> {
    if kernel_module(tree).is_none_or(|(loaded, _)| loaded != *release) {
        return Err(FileDoubt::Release);
    }
    let options = tree.text(OPTIONS).ok_or(FileDoubt::Hidden)?;
    // An excluded GPU keeps its device node and its link in `/sys`, although CUDA does not show it.
    if exclusions(&options).any(|list| list != "\"\"") {
        return Err(FileDoubt::Excluded);
    }
    let nodes = CardNodes::read(tree)?;
    if nodes.granted.iter().any(|&minor| has_mig_instances(tree, minor)) {
        return Err(FileDoubt::Mig);
    }
    let cards = BoundCard::all(tree)?;

    // With this setting, which is the default, libcuda makes a missing node and mends a wrong mode.
    let makes_nodes = field(&options, "ModifyDeviceFiles") != Some("0");
    let needs_uuids = visible_devices.is_some_and(|list| list.contains("GPU-"));
    let is_host = || place::read(tree, false) == Some(Place::Host);
    let has_every_card = makes_nodes
        && nodes.are_one_each(cards.len())
        && NODE_MAKERS.iter().any(|program| tree.find(program).is_some())
        && is_host();
    let (shared, uuids) = if has_every_card && !needs_uuids {
        (shared_capability(tree, release, &cards)?, vec![String::new(); cards.len()])
    } else {
        // NVIDIA's container toolkit turns that setting off, and has asked NVML for the UUIDs.
        let harmless = Harmless::under(release, || !makes_nodes && !is_host());
        own_capability(tree, release, &nodes, &cards, harmless, makes_nodes)?
    };
    // The module learns a GPU's UUID when the GPU is first used. While any UUID is unknown, a
    // prefix in CUDA_VISIBLE_DEVICES could match that GPU too.
    let is_unknown = |uuid: &String| !uuid.starts_with("GPU-") || uuid.contains('?');
    let is_blind = needs_uuids && uuids.iter().any(is_unknown);
    if is_blind || visible_devices.is_some_and(|list| first_bad_entry(list, &uuids).is_some()) {
        return Err(FileDoubt::Variable);
    }
    Ok(shared)
}

/// The capability and the UUIDs of the cards behind the granted nodes, if no card of another
/// capability could join them.
fn own_capability(
    tree: &Tree,
    release: &DriverRelease,
    nodes: &CardNodes,
    cards: &[BoundCard],
    harmless: Harmless,
    makes_nodes: bool,
) -> Result<(ComputeCapability, Vec<String>), FileDoubt> {
    // The module usually numbers its cards in the order of the bus, so the first read usually hits.
    let likely = nodes.granted.iter().min().map_or(0, |&minor| minor as usize);
    let (own, uuids): (Vec<BoundCard>, Vec<String>) = (cards.iter().cycle().skip(likely))
        .take(cards.len())
        .filter_map(|card| Some((card, card.information(tree, harmless)?)))
        .filter(|(_, information)| nodes.granted.contains(&information.minor))
        .take(nodes.granted.len())
        .map(|(card, information)| (card.clone(), information.uuid))
        .unzip();
    // Any other node is left over from a card that was unbound, or leads to one that was not read.
    if own.len() < nodes.granted.len() {
        return Err(FileDoubt::Nodes);
    }
    let shared = shared_capability(tree, release, &own)?;
    let is_barred = |card: &BoundCard| {
        !nodes.barred.is_empty()
            && card.information(tree, harmless).is_some_and(|it| nodes.barred.contains(&it.minor))
    };
    let mut unlike = cards.iter().filter(|card| card.capability() != Some(shared));
    if makes_nodes && !unlike.all(is_barred) {
        return Err(FileDoubt::NotAlike);
    }
    Ok((shared, uuids))
}

/// Whether a GPU has a MIG instance. Its `mig` folder exists even with MIG off, so only the entries
/// count.
fn has_mig_instances(tree: &Tree, minor: u32) -> bool {
    let folder = format!("/proc/driver/nvidia/capabilities/gpu{minor}/mig");
    !tree.names(&folder, &|name| name.starts_with("gi")).is_empty()
}
