//! A card is sick. The limits are those of NVIDIA's DCGM, and what a card does not say is no fault.

use super::remedy;
use super::wording::Wording;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Condition, Identity, Machine};

const MOST_UNCORRECTED_ROWS: u32 = 512;
const MOST_RETIRED_PAGES: u32 = 63;
const MOST_DOUBLE_BIT_PAGES: u32 = 15;
/// The bits of `nvmlClocksEventReasons` that mean a fault. Idleness and the power cap do not.
const SLOWDOWNS: [(u64, &str); 3] =
    [(0x80, "a power brake"), (0x60, "heat"), (0x8, "heat or a lack of power")];
const REPLACE: &str = "Take the card out of service, and have it replaced.";

/// The likely cause of a driver that did not start. One lost card can stop it for all.
pub(super) fn cause(machine: &Machine) -> Option<Finding> {
    let mut bound = machine.pci().into_iter().flatten().filter(|card| card.is_bound_to_nvidia());
    // The bus also shows a host's other cards, which are no cause unless no card answers.
    let is_bus_dead = bound.all(|card| card.is_unresponsive);
    let on_bus = silent_on_bus(machine).into_iter().filter(|_| is_bus_dead);
    let mut cards = machine.conditions().iter().cloned().chain(on_bus);
    cards.find_map(|card| out_of_action(machine, &card).filter(|it| it.severity == Severity::Error))
}

/// Each card's faults. One that this process cannot see does not make CUDA unusable for it.
pub(super) fn of_cards(machine: &Machine) -> Vec<Finding> {
    let mut findings = Vec::new();
    for card in machine.conditions().iter().chain(&silent_on_bus(machine)) {
        let faults = [
            out_of_action(machine, card),
            memory(machine, card),
            fabric(machine, card),
            slowed(machine, card),
        ];
        for fault in faults.into_iter().flatten() {
            let is_unfit = fault.severity == Severity::Error;
            let visible = machine.visible().into_iter();
            let struck = visible.filter(|gpu| is_unfit && must_be_card_of(machine, card, gpu));
            findings.push(struck.fold(fault.with_severity(Severity::Warning), Finding::ruling_out));
        }
    }
    findings
}

/// The faults that make this GPU's card unfit for work. Wear and a slowed clock are not among them.
pub(in crate::doctor) fn errors_of(machine: &Machine, gpu: &Identity) -> Vec<Finding> {
    let on_bus = silent_on_bus(machine);
    let cards = machine
        .conditions()
        .iter()
        .chain(&on_bus)
        .filter(|card| must_be_card_of(machine, card, gpu));
    cards.flat_map(|card| unfitting_faults(machine, card)).collect()
}

/// Whether a card has a fault that makes it unfit for work.
pub(super) fn is_unfit(machine: &Machine, card: &Condition) -> bool {
    unfitting_faults(machine, card).next().is_some()
}

fn unfitting_faults(machine: &Machine, card: &Condition) -> impl Iterator<Item = Finding> {
    let faults = [out_of_action(machine, card), memory(machine, card)];
    faults.into_iter().flatten().filter(|fault| fault.severity == Severity::Error)
}

/// The cards that the bus shows to be lost and NVML does not. WSL and a Jetson have none.
fn silent_on_bus(machine: &Machine) -> Vec<Condition> {
    let is_known = |address: &String| {
        let mut lost = machine.conditions().iter().filter(|card| card.is_lost);
        lost.any(|card| card.pci_address.as_ref().is_none_or(|it| it == address))
    };
    let silent = machine.pci().into_iter().flatten().filter(|card| card.is_unresponsive);
    let addresses = silent.map(|card| card.address.clone()).filter(|address| !is_known(address));
    addresses
        .map(|it| Condition { pci_address: Some(it), is_lost: true, ..Condition::default() })
        .collect()
}

/// A MIG instance has its own UUID, and its card's address.
pub(super) fn is_card_of(card: &Condition, gpu: &Identity) -> bool {
    card.uuid == Some(gpu.uuid.to_string()) || card.pci_address.as_ref() == Some(&gpu.pci_address)
}

/// As [`is_card_of`], but also for a lost card that NVML can no longer name. That is the card of
/// any visible GPU which NVML does not name otherwise, provided that every nameless card is lost.
fn must_be_card_of(machine: &Machine, card: &Condition, gpu: &Identity) -> bool {
    let may_be_it = |it: &Condition| is_card_of(it, gpu) || it.is_nameless() && !it.is_lost;
    is_card_of(card, gpu)
        || card.is_nameless() && card.is_lost && !machine.conditions().iter().any(may_be_it)
}

/// A card's UUID. Where NVML no longer gives it, CUDA may still know it.
pub(super) fn uuid_of(machine: &Machine, card: &Condition) -> Option<String> {
    let visible = machine.visible().into_iter().find(|gpu| is_card_of(card, gpu));
    card.uuid.clone().or_else(|| Some(visible?.uuid.to_string()))
}

/// A card by its address and UUID, as far as they are known.
pub(super) fn name(machine: &Machine, card: &Condition) -> String {
    let visible = machine.visible().into_iter().find(|gpu| is_card_of(card, gpu));
    let address = card.pci_address.clone().or_else(|| Some(visible?.pci_address.clone()));
    match (address, uuid_of(machine, card)) {
        (Some(address), Some(uuid)) => format!("the GPU at {address} ({uuid})"),
        (Some(address), None) => format!("the GPU at {address}"),
        (None, Some(uuid)) => format!("the GPU {uuid}"),
        (None, None) => "a GPU that NVML can no longer name".to_owned(),
    }
}

fn finding(machine: &Machine, card: &Condition, code: Code, fault: &str, remedy: &str) -> Finding {
    let name = name(machine, card);
    let summary = format!("{}{} {fault}.", name[..1].to_uppercase(), &name[1..]);
    Finding::error(code, summary, remedy::on_host(machine, remedy))
        .about_sole([uuid_of(machine, card)])
        .seen([format!("{name} {fault}")])
}

fn reset(machine: &Machine) -> String {
    format!("Stop all work on the card, and {}.", Wording::of(machine).reset)
}

fn out_of_action(machine: &Machine, card: &Condition) -> Option<Finding> {
    let reset = reset(machine);
    if card.is_lost {
        let remedy = &format!(
            "Reboot, or cycle the power. If it happens again, look for Xid 79 in {}, and \
                      check the card's power, cooling and seating.",
            Wording::of(machine).log
        );
        let remedy = remedy::for_hardware(machine, remedy);
        return Some(finding(machine, card, Code::GpuLost, "has fallen off the bus", &remedy));
    }
    let (fault, remedy, severity) = match card.recovery_action {
        Some(2 | 7) => {
            ("needs the machine to be rebooted", "Stop all GPU work, and reboot.", Severity::Error)
        }
        action if card.is_awaiting_reset || action.is_some_and(Condition::is_reset) => {
            ("needs a reset", reset.as_str(), Severity::Error)
        }
        Some(3) => (
            "needs its traffic with other GPUs drained",
            "Stop the work that spans several GPUs, and run the doctor again.",
            Severity::Warning,
        ),
        Some(5) => (
            "needs its IMEX domain recovered",
            "Stop the work that spans several machines, and restart nvidia-imex on each.",
            Severity::Warning,
        ),
        _ => return None,
    };
    Some(finding(machine, card, Code::GpuNeedsReset, fault, remedy).with_severity(severity))
}

/// The worst sign of failing memory.
fn memory(machine: &Machine, card: &Condition) -> Option<Finding> {
    let (rows, pages) = (card.remapping.unwrap_or_default(), card.retirement.unwrap_or_default());
    let errors = card.uncorrected_ecc_errors.unwrap_or(0);
    let replace = &*remedy::for_hardware(machine, REPLACE);
    let watch = &*remedy::for_hardware(
        machine,
        "Run NVIDIA's field diagnostic, and plan to replace the card.",
    );
    let reset = reset(machine);
    let reset_later = format!("When the card is next idle, {}.", Wording::of(machine).reset);
    let (error, warning) = (Severity::Error, Severity::Warning);
    let (fault, remedy, severity) = if rows.has_failed {
        ("has failed to remap a bad row of its memory".to_owned(), replace, error)
    } else if card.has_unrepairable_memory == Some(true) {
        ("has bad memory that cannot be repaired".to_owned(), replace, error)
    } else if card.is_past_sram_threshold == Some(true) {
        ("has had too many errors in its on-chip memory (SRAM)".to_owned(), replace, error)
    } else if pages.pages() >= MOST_RETIRED_PAGES {
        (format!("has too many retired pages of memory: {}", pages.pages()), replace, error)
    } else if errors > 0 {
        (
            format!("has had uncorrected ECC errors since the driver was loaded: {errors}"),
            reset.as_str(),
            error,
        )
    } else if rows.uncorrected_rows >= MOST_UNCORRECTED_ROWS {
        (
            format!("has remapped {} rows for uncorrected errors", rows.uncorrected_rows),
            watch,
            warning,
        )
    } else if pages.double_bit_pages > MOST_DOUBLE_BIT_PAGES {
        (
            format!("has retired {} pages for double-bit errors", pages.double_bit_pages),
            watch,
            warning,
        )
    } else if rows.is_pending || pages.is_pending {
        let remedy = reset_later.as_str();
        ("has bad memory that the next reset will take out of use".to_owned(), remedy, warning)
    } else {
        return None;
    };
    Some(finding(machine, card, Code::GpuMemoryFault, &fault, remedy).with_severity(severity))
}

/// A fault in a card's link to the NVSwitch fabric. DCGM fails such a card, but it still runs all
/// work that needs no other GPU.
fn fabric(machine: &Machine, card: &Condition) -> Option<Finding> {
    const NOT_SUPPORTED: i32 = 3;
    /// The shift of each two-bit field of the health mask. In each, 1 means yes.
    const FLAGS: [(u32, &str); 4] = [
        (4, "has an unhealthy route"),
        (0, "has degraded bandwidth"),
        (2, "is recovering a route"),
        (6, "is recovering from a timeout"),
    ];
    let mask = card.fabric_health.unwrap_or(0);
    // In this field, 0 is "unknown" and 1 is "correct".
    let is_misconfigured = (mask >> 8) & 0xf > 1;
    let fault = match card.fabric_status? {
        NOT_SUPPORTED => return None,
        0 if is_misconfigured => "is wrongly configured".to_owned(),
        0 => FLAGS.iter().find(|(shift, _)| (mask >> shift) & 0x3 == 1)?.1.to_owned(),
        code => format!("failed to register (NVML's error {code})"),
    };
    let fault = format!("{fault} on the NVSwitch fabric, so work that spans several GPUs may fail");
    let remedy = "If this lasts, keep such work off the card, and read the log of the fabric's \
                  manager. `nvidia-smi -q` shows the state under Fabric.";
    Some(
        finding(machine, card, Code::GpuFabricFault, &fault, remedy)
            .with_severity(Severity::Warning),
    )
}

fn slowed(machine: &Machine, card: &Condition) -> Option<Finding> {
    const IDLE: u64 = 0x1;
    const SOFTWARE_THERMAL: u64 = 0x20;
    let events = card.lasting_clock_events?;
    // Laptops set the software's thermal bit on a cool and idle card.
    let events = if events & IDLE != 0 { events & !SOFTWARE_THERMAL } else { events };
    let (_, reason) = SLOWDOWNS.iter().find(|(bits, _)| events & bits != 0)?;
    let fault = format!("is slowed by {reason}");
    let remedy = &remedy::for_hardware(machine, "Check the machine's cooling and power supply.");
    Some(finding(machine, card, Code::GpuSlowed, &fault, remedy).with_severity(Severity::Warning))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, alarms, cause, only, usable_ordinals};
    use crate::machine::{Remapping, Retirement};

    type Symptom = fn(&mut Condition);

    fn rows(uncorrected_rows: u32, is_pending: bool, has_failed: bool) -> Option<Remapping> {
        Some(Remapping { corrected_rows: 3, uncorrected_rows, is_pending, has_failed })
    }

    fn registered(card: &mut Condition, health: u32) {
        (card.fabric_status, card.fabric_health) = (Some(0), Some(health));
    }

    fn pages(single_bit_pages: u32, double_bit_pages: u32) -> Option<Retirement> {
        Some(Retirement { single_bit_pages, double_bit_pages, is_pending: false })
    }

    #[test]
    fn each_symptom_names_its_card_and_is_no_error_on_a_hidden_one() {
        use Code::{GpuFabricFault, GpuLost, GpuMemoryFault, GpuNeedsReset, GpuSlowed};
        use Severity::{Error, Warning};
        let symptoms: [(Symptom, _, _); 19] = [
            (|it| it.has_unrepairable_memory = Some(true), GpuMemoryFault, Error),
            (|it| it.is_past_sram_threshold = Some(true), GpuMemoryFault, Error),
            (|it| it.fabric_status = Some(999), GpuFabricFault, Warning),
            (|it| registered(it, 0x1a9), GpuFabricFault, Warning),
            (|it| registered(it, 0x19a), GpuFabricFault, Warning),
            (|it| registered(it, 0x4aa), GpuFabricFault, Warning),
            (|it| it.is_lost = true, GpuLost, Error),
            (|it| it.is_awaiting_reset = true, GpuNeedsReset, Error),
            (|it| it.recovery_action = Some(2), GpuNeedsReset, Error),
            (|it| it.recovery_action = Some(6), GpuNeedsReset, Error),
            (|it| it.recovery_action = Some(3), GpuNeedsReset, Warning),
            (|it| it.uncorrected_ecc_errors = Some(1), GpuMemoryFault, Error),
            (|it| it.remapping = rows(1, false, true), GpuMemoryFault, Error),
            (|it| it.remapping = rows(512, false, false), GpuMemoryFault, Warning),
            (|it| it.remapping = rows(1, true, false), GpuMemoryFault, Warning),
            (|it| it.retirement = pages(60, 3), GpuMemoryFault, Error),
            (|it| it.retirement = pages(0, 16), GpuMemoryFault, Warning),
            (|it| it.lasting_clock_events = Some(0x24), GpuSlowed, Warning),
            (|it| it.lasting_clock_events = Some(0x89), GpuSlowed, Warning),
        ];
        let machine = machines::host("H100").with_hidden_card("H100");
        for (symptom, code, severity) in symptoms {
            let own = only(&machine.clone().with_condition(0, symptom), code);
            assert_eq!(own.severity, severity, "{}", own.summary);
            assert!(own.summary.contains("0000:00:00.0 (GPU-00000000-"), "{}", own.summary);
            let hidden = only(&machine.clone().with_condition(1, symptom), code);
            assert_eq!(hidden.severity, Warning);
            assert!(hidden.summary.contains("0000:01:00.0 (GPU-01010101-"));
        }
    }

    #[test]
    fn wear_within_the_limits_and_an_idle_clock_are_no_fault() {
        let harmless: [Symptom; 11] = [
            |it| it.has_unrepairable_memory = Some(false),
            |it| it.is_past_sram_threshold = Some(false),
            |it| registered(it, 0),
            |it| registered(it, 0x0004_51aa),
            |it| it.fabric_status = Some(3),
            |it| it.fabric_state = Some(2),
            |it| it.recovery_action = Some(0),
            |it| it.remapping = rows(511, false, false),
            |it| it.retirement = pages(47, 15),
            |it| it.lasting_clock_events = Some(0x5),
            |it| it.lasting_clock_events = Some(0x21),
        ];
        for symptom in harmless {
            assert_eq!(alarms(&machines::host("H100").with_condition(0, symptom)), []);
        }
    }

    #[test]
    fn a_lost_card_is_the_cause_of_a_failed_start_unless_there_is_a_plainer_one() {
        let lost = machines::host("H100")
            .with_hidden_card("H100")
            .with_condition(1, |it| it.is_lost = true);
        cause(&lost.clone().failing(999), Code::GpuLost);
        assert_eq!(alarms(&lost.clone().failing(999)), [Code::GpuLost]);
        cause(&lost.failing(100).with_variable("CUDA_VISIBLE_DEVICES", ""), Code::DevicesHidden);
    }

    #[test]
    fn the_bus_alone_shows_a_lost_card() {
        let silence = |machine: Machine| {
            machine.with_kernel(|it| machines::first_card(it).is_unresponsive = true)
        };
        cause(&silence(machines::host("H100")).in_files(), Code::GpuLost);
        cause(&silence(machines::container_with_one_of_eight()).failing(999), Code::InitFailed);
    }

    #[test]
    fn a_lost_card_without_a_name_is_an_error_if_it_must_be_a_visible_one() {
        let lose =
            |card: &mut Condition| *card = Condition { is_lost: true, ..Condition::default() };
        let own = machines::host("H100").with_condition(0, lose);
        assert_eq!(only(&own, Code::GpuLost).severity, Severity::Error);
        assert_eq!(errors_of(&own, own.visible()[0]).len(), 1);
        let other = machines::host("H100").with_hidden_card("H100").with_condition(1, lose);
        let either = other.clone().with_condition(0, |card| *card = Condition::default());
        for machine in [other, either] {
            assert_eq!(only(&machine, Code::GpuLost).severity, Severity::Warning);
            assert!(errors_of(&machine, machine.visible()[0]).is_empty());
        }
    }

    #[test]
    fn a_sick_card_is_unusable_and_one_good_card_keeps_the_machine_usable() {
        let sicken = |card: &mut Condition| card.uncorrected_ecc_errors = Some(1);
        let two = machines::host("H100").with_visible_card("H100");
        assert_eq!(usable_ordinals(&two), [0, 1]);

        let one_sick = two.clone().with_condition(0, sicken);
        let finding = only(&one_sick, Code::GpuMemoryFault);
        assert_eq!(finding.severity, Severity::Warning);
        assert_eq!(finding.gpu_uuid, Some(two.visible()[0].uuid.to_string()));
        assert_eq!(usable_ordinals(&one_sick), [1]);
        assert_eq!(errors_of(&one_sick, one_sick.visible()[0]).len(), 1);

        let other_prohibited = one_sick.with_condition(1, |card| card.compute_mode = Some(2));
        cause(&other_prohibited, Code::GpuMemoryFault);
        assert!(usable_ordinals(&other_prohibited).is_empty());

        let slowed = two.with_condition(0, |card| card.lasting_clock_events = Some(0x80));
        assert_eq!(usable_ordinals(&slowed), [0, 1]);
    }

    #[test]
    fn a_sick_card_takes_its_mig_instance_with_it() {
        let machine = machines::host("A100").with_visible_card("A100").with_mig_instance();
        let machine = machine.with_condition(0, |card| card.is_awaiting_reset = true);
        assert_eq!(only(&machine, Code::GpuNeedsReset).gpu_uuid, machine.conditions()[0].uuid);
        assert_eq!(usable_ordinals(&machine), [1]);
    }
}
