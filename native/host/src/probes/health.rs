//! Asks NVML about each card's health. It is a probe of its own, since a sick card may hang it.

use gpufacts_model::machine::{Condition, Management, Part};

use crate::cuda::module_files::{GPUS, uuid_of_card};
use crate::nvml;
use crate::nvml::Nvml;
use crate::system::Tree;
use crate::waiting::{Deadline, Run};

/// `started` is NVML's own probe, which is waited for so that NVML starts only once.
pub(super) fn read(tree: &Tree, started: &Run<Part<Management>>) -> Part<Vec<Condition>> {
    if !started.wait(Deadline::never()).is_ok_and(|answer| answer.value.found().is_some()) {
        return Part::default();
    }
    let Ok(nvml) = Nvml::load() else { return Part::default() };
    Part::of(nvml::conditions(nvml).map(|cards| with_lost_ones_named(tree, cards)))
}

/// NVML gives no handle for a lost card, and so neither its address nor its UUID. The kernel still
/// lists it, so if the cards that NVML left unnamed are all lost, they are the kernel's other cards.
fn with_lost_ones_named(tree: &Tree, mut cards: Vec<Condition>) -> Vec<Condition> {
    let lost = cards.iter().filter(|card| card.is_nameless() && card.is_lost).count();
    let is_named =
        |address: &str| cards.iter().any(|it| it.pci_address.as_deref() == Some(address));
    let others = if lost > 0 { tree.names(GPUS, &|name| !is_named(name)) } else { Vec::new() };
    if others.len() == lost {
        let unnamed = cards.iter_mut().filter(|card| card.is_nameless() && card.is_lost);
        for (card, address) in unnamed.zip(others.into_iter().rev()) {
            card.pci_address = Some(address);
        }
    }
    for card in cards.iter_mut().filter(|card| card.is_lost && card.uuid.is_none()) {
        let uuid = card.pci_address.as_ref().and_then(|address| uuid_of_card(tree, address));
        card.uuid = uuid.map(|uuid| uuid.to_string());
    }
    cards
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn a_lost_card_is_named_only_where_it_can_be_no_other() {
        let uuid = "GPU-3f9c88e1-77d0-4b2a-9c1b-0123456789ab";
        let files = Files::of(&[
            ("/proc/driver/nvidia/gpus/0000:01:00.0/information", "GPU UUID: \t GPU-a"),
            ("/proc/driver/nvidia/gpus/0000:02:00.0/information", &format!("GPU UUID: \t {uuid}")),
        ]);
        let lost = Condition { is_lost: true, ..Condition::default() };
        let well = Condition { pci_address: Some("0000:01:00.0".into()), ..Condition::default() };
        let named = with_lost_ones_named(&files.tree(), vec![lost.clone(), well]).remove(0);
        assert_eq!([named.pci_address.unwrap(), named.uuid.unwrap()], ["0000:02:00.0", uuid]);
        assert_eq!(with_lost_ones_named(&files.tree(), vec![lost])[0].pci_address, None);
    }
}
