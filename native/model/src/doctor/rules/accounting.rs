//! Accounts for every NVIDIA card on the bus, and warns of one that is missing for no known reason.

use std::fmt;

use serde::Serialize;

use super::{cards, health, remedy};
use crate::cuda::environment::{VISIBLE_DEVICES, first_bad_entry};
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{CardAccess, Condition, Machine, PciDevice, Place};

/// Why this process has a card, or does not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::doctor) enum Standing {
    Visible,
    Hidden,
    Withheld,
    OtherDriver,
    VirtualFunction,
    Unsupported,
    Sick,
    Missing,
    Unknown,
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Visible => "visible",
            Self::Hidden => "hidden on purpose",
            Self::Withheld => "kept for other containers or jobs",
            Self::OtherDriver => "left to another driver",
            Self::VirtualFunction => "for virtual machines",
            Self::Unsupported => "not supported by the driver",
            Self::Sick => "sick",
            Self::Missing => "missing",
            Self::Unknown => "of unknown standing",
        })
    }
}

/// A card on the bus, and what became of it.
#[derive(Debug, Clone, Serialize)]
pub(in crate::doctor) struct Account {
    #[serde(flatten)]
    pub(in crate::doctor) card: PciDevice,
    pub(in crate::doctor) standing: Standing,
}

/// An account of each card on the bus, in its order.
pub(in crate::doctor) fn accounts(machine: &Machine) -> Vec<Account> {
    let cards = machine.pci().unwrap_or_default();
    let known: Vec<Option<Standing>> =
        cards.iter().map(|card| by_own_signs(machine, card)).collect();
    let of_rest = of_unlisted(machine, known.iter().filter(|it| it.is_none()).count());
    let can_tell = can_tell_what_is_missing(machine);
    let account = |(card, known): (&PciDevice, Option<Standing>)| {
        let standing = match known.unwrap_or(of_rest) {
            Standing::Missing if !can_tell => Standing::Unknown,
            standing => standing,
        };
        Account { card: card.clone(), standing }
    };
    cards.iter().zip(known).map(account).collect()
}

/// A card is called missing only beside GPUs that work, since a failed start has a cause of its
/// own, and only if CUDA's addresses are those of this bus.
fn can_tell_what_is_missing(machine: &Machine) -> bool {
    let (visible, bus) = (machine.visible(), machine.pci().unwrap_or_default());
    card_access(machine).is_some()
        && !visible.is_empty()
        && visible.len() == machine.gpus().len()
        && visible.iter().all(|gpu| bus.iter().any(|card| card.address == gpu.pci_address))
}

fn card_access(machine: &Machine) -> Option<CardAccess> {
    machine.kernel.found()?.card_access
}

fn condition_of<'all>(machine: &'all Machine, card: &PciDevice) -> Option<&'all Condition> {
    machine.conditions().iter().find(|it| it.pci_address.as_ref() == Some(&card.address))
}

/// The standing that the card itself shows. It is `None` for a card that NVIDIA's module holds and
/// that neither CUDA nor NVML lists.
fn by_own_signs(machine: &Machine, card: &PciDevice) -> Option<Standing> {
    let condition = condition_of(machine, card);
    if card.is_unresponsive || condition.is_some_and(|it| health::is_unfit(machine, it)) {
        Some(Standing::Sick)
    } else if machine.visible().iter().any(|gpu| gpu.pci_address == card.address) {
        Some(Standing::Visible)
    } else if card.is_virtual_function {
        Some(Standing::VirtualFunction)
    } else if let Some(condition) = condition {
        Some(if condition.mig_instances.is_some() {
            Standing::Hidden
        } else {
            left_out_by_cuda(machine, condition.uuid.as_deref())
        })
    } else if !card.is_bound_to_nvidia() && (card.bound_to.is_some() || card.is_reserved) {
        Some(Standing::OtherDriver)
    } else if cards::unsupported(machine, card).is_some() {
        Some(Standing::Unsupported)
    } else if card.lacks_addresses {
        Some(Standing::Sick)
    } else if card.bound_to.is_none() {
        Some(Standing::Missing)
    } else {
        None
    }
}

/// The standing of a card that the driver runs and that CUDA does not show.
fn left_out_by_cuda(machine: &Machine, uuid: Option<&str>) -> Standing {
    // Before driver 570, a process that has a MIG instance gets no whole GPU beside it.
    if machine.visible().iter().any(|gpu| gpu.uuid.mig) {
        return Standing::Hidden;
    }
    let standing = machine
        .variable(VISIBLE_DEVICES)
        .map_or(Standing::Missing, |list| by_list(machine, list, uuid));
    // The server of MPS chooses its clients' GPUs by its own environment.
    if standing == Standing::Missing && machine.may_use_mps() {
        Standing::Unknown
    } else {
        standing
    }
}

/// The standing of such a card under a list of visible devices, which hides only what it leaves out.
fn by_list(machine: &Machine, list: &str, uuid: Option<&str>) -> Standing {
    let known: Vec<String> = machine.conditions().iter().filter_map(|it| it.uuid.clone()).collect();
    let entries = list.split(',').count();
    // A bad entry ends the list, and has a finding of its own.
    if entries <= machine.gpus().len() || first_bad_entry(list, &known).is_some() {
        Standing::Hidden
    } else if list.starts_with("GPU-") {
        let is_named = |uuid: &str| list.split(',').any(|entry| uuid.starts_with(entry));
        if uuid.is_some_and(is_named) { Standing::Missing } else { Standing::Hidden }
    } else if entries == known.len() {
        Standing::Missing
    } else {
        // Numbers count in CUDA's order, so it is not known which card the list asked for in vain.
        Standing::Unknown
    }
}

/// How many cards this process is kept from by their nodes.
fn withheld(machine: &Machine, access: CardAccess) -> usize {
    // A host makes a card's node at its first use, so only a node that is refused means something there.
    if machine.place() == Some(Place::Host) && !machine.has_own_dev() {
        return access.closed_nodes;
    }
    let bus = machine.pci().into_iter().flatten();
    let held = bus.filter(|card| card.is_bound_to_nvidia() && !card.is_virtual_function);
    held.count().saturating_sub(access.open_nodes)
}

/// The standing of the `count` cards that show none themselves. Only counts tell of them, so they
/// all get the same.
fn of_unlisted(machine: &Machine, count: usize) -> Standing {
    let Some(access) = card_access(machine) else { return Standing::Unknown };
    let unplaced: Vec<&Condition> =
        machine.conditions().iter().filter(|it| it.pci_address.is_none()).collect();
    let explained = withheld(machine, access).saturating_add(access.excluded_cards);
    if count <= explained {
        if count <= access.excluded_cards { Standing::Hidden } else { Standing::Withheld }
    } else if count == unplaced.len() && unplaced.iter().all(|it| it.is_lost) {
        Standing::Sick
    } else if !unplaced.is_empty() || explained > 0 {
        Standing::Unknown
    } else if machine.health.found().is_none() {
        left_out_by_cuda(machine, None)
    } else {
        Standing::Missing
    }
}

/// A finding for each card that is missing for no reason that can be seen.
pub(super) fn missing(machine: &Machine) -> Vec<Finding> {
    let missing = accounts(machine).into_iter().filter(|it| it.standing == Standing::Missing);
    missing.map(|it| about_missing(machine, &it.card)).chain(among_withheld(machine)).collect()
}

/// The finding where some cards are kept from this process, and more than that many are absent. The
/// counts show that a card is missing, but not which.
fn among_withheld(machine: &Machine) -> Option<Finding> {
    let access = card_access(machine).filter(|_| can_tell_what_is_missing(machine))?;
    machine.health.found().filter(|cards| cards.iter().all(|it| it.pci_address.is_some()))?;
    let unlisted: Vec<&PciDevice> =
        machine.pci()?.iter().filter(|card| by_own_signs(machine, card).is_none()).collect();
    let explained = withheld(machine, access).saturating_add(access.excluded_cards);
    if explained == 0 || unlisted.len() <= explained {
        return None;
    }
    let summary = format!(
        "Not every GPU that this process was given answers: the driver lacks {} of the cards on the bus, and only {explained} of those can be put down to what it was not given.",
        unlisted.len()
    );
    let remedy =
        "Look in the kernel's log (`dmesg`) for lines from NVRM, such as a failed RmInitAdapter.";
    let finding = Finding::error(Code::GpuMissing, summary, remedy::on_host(machine, remedy));
    Some(finding.with_severity(Severity::Warning).seen(unlisted.iter().map(ToString::to_string)))
}

fn about_missing(machine: &Machine, card: &PciDevice) -> Finding {
    let condition = condition_of(machine, card);
    let state = if card.bound_to.is_none() {
        "no driver has taken it"
    } else if condition.is_some() {
        "NVML lists it, but CUDA does not"
    } else {
        "NVIDIA's module holds it, but CUDA does not show it"
    };
    let summary =
        format!("The {} is missing for no reason that gpufacts can see: {state}.", card.label());
    let remedy = format!(
        "Look in the kernel's log (`dmesg`) for lines from NVRM about {}, such as a failed RmInitAdapter.",
        card.address
    );
    // A card that the driver never took is none of those that a container or a job was given.
    let is_anothers =
        card.bound_to.is_none() && (machine.is_container() || machine.is_scheduled_job());
    Finding::error(Code::GpuMissing, summary, remedy::on_host(machine, &remedy))
        .with_severity(if is_anothers { Severity::Info } else { Severity::Warning })
        .about_sole(condition.map(|it| it.uuid.clone()))
        .seen([card.to_string()])
}

#[cfg(test)]
mod tests {
    use Standing::*;

    use super::*;
    use crate::Diagnosis;
    use crate::fixtures::machines::{self, Change, alarms, only};
    use crate::machine::Part;

    fn with_nodes(machine: Machine, open_nodes: usize, closed_nodes: usize) -> Machine {
        machine.with_kernel(|it| {
            it.card_access = Some(CardAccess { open_nodes, closed_nodes, excluded_cards: 0 })
        })
    }

    fn standings(machine: &Machine) -> Vec<Standing> {
        accounts(machine).into_iter().map(|it| it.standing).collect()
    }

    fn with_second(bound_to: Option<&str>) -> Machine {
        with_nodes(machines::host("A100").with_idle_card("A100", bound_to), 2, 0)
    }

    fn with_listed_second() -> Machine {
        with_nodes(machines::host("A100").with_hidden_card("A100"), 2, 0)
    }

    fn second(machine: Machine, change: impl FnOnce(&mut PciDevice)) -> Machine {
        machine.with_kernel(|it| change(&mut it.pci.as_mut().unwrap()[1]))
    }

    #[test]
    fn a_card_that_is_missing_for_no_reason_is_a_warning() {
        let without_nvml = with_second(Some("nvidia")).with(|it| it.health = Part::default());
        let uuids: Vec<String> =
            with_listed_second().conditions().iter().flat_map(|it| it.uuid.clone()).collect();
        let faults = [
            (with_second(Some("nvidia")), "module holds it"),
            (with_second(Some("nvidia")).with_variable(VISIBLE_DEVICES, "0"), "module holds it"),
            (with_nodes(with_second(Some("nvidia")), 1, 0), "module holds it"),
            (with_second(Some("nvidia")).in_container(), "module holds it"),
            (without_nvml, "module holds it"),
            (with_second(None), "no driver"),
            (with_listed_second(), "NVML lists it"),
            (with_listed_second().with_variable(VISIBLE_DEVICES, "0,1"), "NVML lists it"),
            (
                with_listed_second().with_variable(VISIBLE_DEVICES, &uuids.join(",")),
                "NVML lists it",
            ),
        ];
        for (machine, words) in faults {
            let finding = only(&machine, Code::GpuMissing);
            assert_eq!(finding.severity, Severity::Warning);
            assert!(
                finding.summary.contains(words) && finding.summary.contains("0000:01:00.0"),
                "{finding:?}"
            );
            assert_eq!(
                finding.gpu_uuid,
                machine.conditions().get(1).and_then(|it| it.uuid.clone())
            );
            assert_eq!(standings(&machine), [Visible, Missing]);
        }
    }

    #[test]
    fn a_card_that_is_absent_for_a_reason_is_no_warning() {
        let held = || with_second(Some("nvidia"));
        let healthy = [
            (with_nodes(machines::host("A100").with_visible_card("A100"), 2, 0), Visible),
            (with_listed_second().with_variable(VISIBLE_DEVICES, "0"), Hidden),
            (with_listed_second().with_mig_instance(), Hidden),
            (with_listed_second().with_condition(1, |it| it.mig_instances = Some(3)), Hidden),
            (held().with_kernel(|it| it.card_access.as_mut().unwrap().excluded_cards = 1), Hidden),
            (with_nodes(held(), 1, 1).in_slurm_job().with_variable(VISIBLE_DEVICES, "0"), Withheld),
            (with_nodes(held(), 1, 0).in_container(), Withheld),
            (with_nodes(held(), 1, 0).surrounded(|it| it.has_own_dev = true), Withheld),
            (with_second(Some("vfio-pci")), OtherDriver),
            (second(with_second(None), |it| it.is_reserved = true), OtherDriver),
            (second(held(), |it| it.is_virtual_function = true), VirtualFunction),
            (second(with_second(None), |it| it.is_virtual_function = true), VirtualFunction),
            (with_second(None).in_container(), Missing),
            (with_listed_second().with_kernel(|it| it.has_mps_folder = true), Unknown),
        ];
        for (machine, standing) in healthy {
            assert_eq!(standings(&machine), [Visible, standing]);
            assert_eq!(alarms(&machine), [], "{standing:?}");
        }
    }

    #[test]
    fn a_card_with_a_finding_of_its_own_is_not_also_missing() {
        let lost = with_listed_second().with_condition(1, |it| it.is_lost = true);
        let nameless =
            lost.clone().with_condition(1, |it| (it.pci_address, it.uuid) = (None, None));
        let dropped =
            machines::host("H100").of_release("595.71.05").with_idle_card("GTX 1080", None);
        let faults = [
            (lost, Sick, Code::GpuLost),
            (nameless, Sick, Code::GpuLost),
            (with_nodes(dropped, 1, 0), Unsupported, Code::GpuUnsupportedByDriver),
        ];
        for (machine, standing, code) in faults {
            assert_eq!(standings(&machine), [Visible, standing]);
            only(&machine, code);
        }
    }

    #[test]
    fn a_container_that_was_given_two_of_eight_and_has_one_is_warned() {
        let given = |count| with_nodes(machines::container_with_one_of_eight(), count, 0);
        assert_eq!(alarms(&given(1)), []);
        let finding = only(&given(2), Code::GpuMissing);
        assert_eq!((finding.severity, finding.gpu_uuid), (Severity::Warning, None));
        assert_eq!(standings(&given(2))[0], Unknown);
    }

    #[test]
    fn what_cannot_be_told_is_unknown() {
        let old_report = with_second(Some("nvidia")).with_kernel(|it| it.card_access = None);
        let other_bus = with_second(Some("nvidia"))
            .with_kernel(|it| machines::first_card(it).address = "10000:00:00.0".into());
        for machine in [old_report, other_bus, with_second(Some("nvidia")).failing(999)] {
            assert_eq!(standings(&machine)[1], Unknown);
            assert!(!alarms(&machine).contains(&Code::GpuMissing));
        }
    }

    #[test]
    fn the_text_counts_the_cards_unless_all_are_visible() {
        let text =
            Diagnosis::of(&with_nodes(machines::container_with_one_of_eight(), 1, 0)).to_string();
        assert!(
            text.contains("cards on the bus: 1 visible, 7 kept for other containers or jobs."),
            "{text}"
        );
        assert!(!Diagnosis::of(&machines::host("T4")).to_string().contains("on the bus"));
    }
}
