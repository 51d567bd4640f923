//! Rules for a card on the PCI bus that another driver holds, that has no addresses, or that NVIDIA's
//! kernel module cannot run.

use super::{kernel_module, library, remedy};
use crate::cards::Obstacle;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Machine, PciDevice};

/// The cause of a failure where every card has an obstacle. If any card has none, the cause lies
/// elsewhere and this returns `None`.
pub(super) fn none_usable(machine: &Machine) -> Option<Finding> {
    let each: Option<Vec<Finding>> = on_bus(machine).map(|card| judge(machine, card)).collect();
    // A card that is kept for a virtual machine is the least likely to be the one that was meant.
    let mut merged = merge(each?);
    merged.sort_by_key(|finding| finding.severity == Severity::Info);
    let first = merged.into_iter().next()?;
    // Nouveau takes any card that is left free, so a module that cannot load is the deeper cause.
    if first.code == Code::GpuHeldByOtherDriver
        && first.severity != Severity::Info
        && kernel_module::is_blocked(machine)
    {
        return None;
    }
    Some(first.with_severity(Severity::Error).seen(library::both_releases(machine)))
}

/// Findings about the cards that have an obstacle. They are warnings or notes, since other cards
/// may work.
pub(super) fn left_out(machine: &Machine) -> Vec<Finding> {
    // Where there is no driver at all, the finding about that already lists the cards.
    let has_driver = machine.libcuda().is_some();
    let each = on_bus(machine).filter(|_| has_driver).filter_map(|card| {
        let finding = judge(machine, card)?;
        // An old card that drives a display under another driver is no fault, as long as NVIDIA's
        // driver holds some other card.
        let is_spare = card.bound_to.is_some()
            && !card.is_bound_to_nvidia()
            && on_bus(machine).any(PciDevice::is_bound_to_nvidia);
        Some(if is_spare && finding.code != Code::GpuHeldByOtherDriver {
            let remedy = format!(
                "Nothing is needed, unless CUDA is to use this card too. In that case: {}",
                finding.remedy
            );
            Finding { remedy, ..finding.with_severity(Severity::Info) }
        } else {
            finding
        })
    });
    let lower = |finding: Finding| match finding.code {
        // The host's other cards are not a container's concern, and a card may have been given to
        // another driver on purpose.
        _ if machine.is_container() => finding.with_severity(Severity::Info),
        _ if finding.severity == Severity::Info => finding,
        Code::GpuHeldByOtherDriver => finding.with_severity(Severity::Info),
        _ => finding.with_severity(Severity::Warning),
    };
    merge(each.collect()).into_iter().map(lower).collect()
}

/// The cards that these rules judge. There are none under WSL or on a Jetson, which get their
/// drivers in other ways.
fn on_bus(machine: &Machine) -> impl Iterator<Item = &PciDevice> {
    machine.pci().filter(|_| !machine.is_wsl() && !machine.is_jetson()).into_iter().flatten()
}

/// Joins the findings of cards that have the same fault, so that eight cards give one.
fn merge(findings: Vec<Finding>) -> Vec<Finding> {
    let mut merged: Vec<Finding> = Vec::new();
    for finding in findings {
        match merged.iter_mut().find(|it| it.code == finding.code && it.remedy == finding.remedy) {
            Some(earlier) => earlier.evidence.extend(finding.evidence),
            None => merged.push(finding),
        }
    }
    merged
}

fn judge(machine: &Machine, card: &PciDevice) -> Option<Finding> {
    let address = Some(card.address.as_str());
    let answers = machine.visible().iter().any(|gpu| gpu.pci_address == card.address)
        || machine.conditions().iter().any(|it| it.pci_address.as_deref() == address);
    let finding = match card.bound_to.as_deref().filter(|_| !card.is_bound_to_nvidia()) {
        _ if answers => None,
        Some(holder) if card.is_passed_through() => Some(passed_through(machine, card, holder)),
        // An unsupported card is reported first, since taking it from the other driver would not
        // help.
        holder => unsupported(machine, card)
            .or_else(|| without_addresses(machine, card))
            .or_else(|| Some(held(machine, card, holder?))),
    };
    Some(finding?.seen([card.to_string()]))
}

fn passed_through(machine: &Machine, card: &PciDevice, holder: &str) -> Finding {
    let summary = format!(
        "The {} is held by {holder}, which keeps it for a virtual machine, likely on purpose.",
        card.label()
    );
    let remedy = format!(
        "Run in the virtual machine that has the card. If none needs it, remove the setting that \
         gives it to {holder}, and reboot."
    );
    let remedy = remedy::on_host(machine, &remedy);
    Finding::error(Code::GpuHeldByOtherDriver, summary, remedy).with_severity(Severity::Info)
}

fn held(machine: &Machine, card: &PciDevice, holder: &str) -> Finding {
    // Nova's driver is named NovaCore in /sys, but a blacklist needs the name of its module.
    let module = if holder == "NovaCore" { "nova_core" } else { holder };
    let remedy = if machine.is_nixos() {
        remedy::on_nixos(&format!("add \"{module}\" to `boot.blacklistedKernelModules`"))
    } else {
        format!("Blacklist the module {module}, rebuild the initramfs, and reboot.")
    };
    Finding::error(
        Code::GpuHeldByOtherDriver,
        format!("The {} is held by the {holder} driver, so NVIDIA's cannot have it.", card.label()),
        remedy::on_host(machine, &remedy),
    )
}

fn without_addresses(machine: &Machine, card: &PciDevice) -> Option<Finding> {
    if !card.lacks_addresses || card.is_reserved || card.is_virtual_function {
        return None;
    }
    let summary = format!(
        "The {} has no address range for its memory regions (BARs), so the driver cannot use it.",
        card.label()
    );
    let remedy = "In a virtual machine, enlarge the 64-bit MMIO window: `X-PciMmio64Mb` for QEMU with \
                  OVMF, or `pciPassthru.64bitMMIOSizeGB` for VMware. On real hardware, turn on \
                  \"Above 4G Decoding\" in the firmware, or boot with `pci=realloc`.";
    Some(Finding::error(Code::GpuWithoutAddresses, summary, remedy::on_host(machine, remedy)))
}

pub(super) fn unsupported(machine: &Machine, card: &PciDevice) -> Option<Finding> {
    let ((release, kind), support) =
        (kernel_module::module_of(machine)?, card.product.as_ref()?.support);
    let name = card.label();
    let (code, summary) = match support.obstacle(&release, kind)? {
        Obstacle::Dropped(last) => (
            Code::GpuUnsupportedByDriver,
            format!("Driver {release} no longer supports the {name}, whose last branch is {last}."),
        ),
        Obstacle::TooOld(first) => (
            Code::GpuUnsupportedByDriver,
            format!(
                "Driver {release} is too old for the {name}: no branch before {first} supports it."
            ),
        ),
        Obstacle::Needs(needed) => (
            Code::WrongKernelModule,
            format!(
                "The {name} needs NVIDIA's {needed} kernel module, and this machine has the {} one.",
                kind?
            ),
        ),
    };
    Some(Finding::error(code, summary, remedy::install(machine, Some(support))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, alarms, cause, only};

    #[test]
    fn a_branch_that_dropped_the_card_is_named_with_the_last_that_runs_it() {
        let machine =
            |card| machines::host(card).of_release("595.71.05").without_module().failing(100);
        let finding = cause(&machine("GTX 1050"), Code::GpuUnsupportedByDriver);
        assert!(finding.remedy.contains("branch 580 with the closed"), "{}", finding.remedy);
        cause(&machine("RTX 3050"), Code::KernelModuleNotLoaded);
        let kepler = machines::host("K80").without_module().failing(100);
        assert!(cause(&kepler, Code::GpuUnsupportedByDriver).summary.contains("470"));
    }

    #[test]
    fn a_branch_from_before_the_card_is_too_old() {
        let machine = |release| machines::host("RTX 5090").of_release(release).failing(100);
        assert!(cause(&machine("550.54.14"), Code::GpuUnsupportedByDriver).summary.contains("570"));
        cause(&machine("570.86.16"), Code::InitFailed);
    }

    #[test]
    fn each_card_needs_its_kind_of_module() {
        use crate::cards::ModuleKind::{Closed, Open};
        for (card, wrong, right) in
            [("RTX 5090", Closed, Open), ("GH200", Closed, Open), ("V100", Open, Closed)]
        {
            let machine = |kind| machines::host(card).with_module_kind(kind).failing(100);
            let finding = cause(&machine(wrong), Code::WrongKernelModule);
            assert!(finding.remedy.contains(&format!("{right} kernel module")));
            cause(&machine(right), Code::InitFailed);
        }
    }

    #[test]
    fn another_driver_that_holds_the_only_card_is_the_cause() {
        let holders = [
            ("nouveau", "module nouveau"),
            ("NovaCore", "nova_core"),
            ("vfio-pci", "virtual machine"),
        ];
        for (holder, advice) in holders {
            let machine = machines::host("T4").without_module().failing(100);
            let machine =
                machine.with_kernel(|it| machines::first_card(it).bound_to = Some(holder.into()));
            assert!(cause(&machine, Code::GpuHeldByOtherDriver).remedy.contains(advice));
            assert_eq!(alarms(&machine), [Code::GpuHeldByOtherDriver]);
            cause(&machine.in_files(), Code::GpuHeldByOtherDriver);
        }
    }

    #[test]
    fn a_card_that_is_left_out_beside_one_that_works_is_no_error() {
        let machine = machines::host("H100").of_release("595.71.05");
        let dropped = machine.clone().with_idle_card("GTX 1080", None);
        assert_eq!(only(&dropped, Code::GpuUnsupportedByDriver).severity, Severity::Warning);
        cause(&dropped.failing(999), Code::InitFailed);
        let kept = machine.with_idle_card("T4", Some("vfio-pci"));
        assert_eq!(only(&kept, Code::GpuHeldByOtherDriver).severity, Severity::Info);
    }

    #[test]
    fn an_old_display_card_under_nouveau_is_no_warning() {
        let machine = machines::host("H100").with_idle_card("K80", Some("nouveau"));
        assert_eq!(alarms(&machine), []);
        assert!(
            only(&machine, Code::GpuUnsupportedByDriver).remedy.starts_with("Nothing is needed")
        );
    }

    #[test]
    fn a_module_that_cannot_load_is_the_cause_even_if_nouveau_then_took_the_card() {
        let machine = machines::host("T4").without_module().failing(100).with_kernel(|it| {
            machines::first_card(it).bound_to = Some("nouveau".into());
            let built_only_for = vec!["6.8.0-40".to_owned()];
            it.unloaded = Some(crate::machine::Unloaded { built_only_for, ..Default::default() });
        });
        assert!(cause(&machine, Code::KernelModuleNotLoaded).remedy.contains("dkms"));
        cause(&machine.in_files(), Code::KernelModuleNotLoaded);
    }

    #[test]
    fn a_card_that_answers_is_believed_over_the_table() {
        assert_eq!(alarms(&machines::host("K80")), []);
    }

    #[test]
    fn a_card_without_addresses_is_the_cause_alone_and_a_warning_beside_another() {
        let last_lacks = |machine: Machine, lacks| {
            machine.with_kernel(|it| {
                it.pci.as_mut().unwrap().last_mut().unwrap().lacks_addresses = lacks
            })
        };
        let alone = || machines::host("L40S").without_module().failing(100);
        assert!(
            cause(&last_lacks(alone(), true), Code::GpuWithoutAddresses).remedy.contains("MMIO")
        );
        cause(&last_lacks(alone(), false), Code::KernelModuleNotLoaded);

        let beside = |holder| machines::host("L40S").with_idle_card("L40S", holder);
        let finding = only(&last_lacks(beside(None), true), Code::GpuWithoutAddresses);
        assert_eq!(finding.severity, Severity::Warning);
        assert_eq!(alarms(&last_lacks(beside(None), true)), [Code::GpuWithoutAddresses]);
        assert!(!alarms(&last_lacks(beside(None), false)).contains(&Code::GpuWithoutAddresses));
        assert_eq!(alarms(&last_lacks(beside(Some("vfio-pci")), true)), []);
        assert_eq!(alarms(&last_lacks(machines::host("L40S"), true)), [], "a card that answers");
    }
}
