//! The causes of error 802, by which the driver says that the system is not ready for work.

use super::{health, library, remedy};
use crate::ComputeCapability;
use crate::doctor::finding::{Code, Finding};
use crate::machine::{Machine, PciDevice};

/// The values of `nvmlGpuFabricState_t` for a card that has not joined the fabric yet.
const REGISTERING: [Option<u8>; 2] = [Some(1), Some(2)];
/// From the B200 on, the switches are not on the PCI bus, and are reached through InfiniBand's tools.
const BLACKWELL: ComputeCapability = ComputeCapability::new(10, 0);

/// The cause, unless the machine has neither confidential computing nor a card that NVSwitch joins.
pub(super) fn cause(machine: &Machine) -> Option<Finding> {
    not_attested(machine).or_else(|| fabric(machine))
}

fn not_attested(machine: &Machine) -> Option<Finding> {
    machine.conditions().iter().find(|card| card.is_marked_ready == Some(false))?;
    let finding = Finding::error(
        Code::GpuNotAttested,
        "The GPUs are in confidential-computing mode, and take no work until they are marked ready.",
        "Run this machine's GPU attestation. If it passes and leaves them unmarked, run \
         `nvidia-smi conf-compute -srs 1` as root, outside any container.",
    );
    Some(finding.seen(["NVML says that the GPUs do not accept work".to_owned()]))
}

fn fabric(machine: &Machine) -> Option<Finding> {
    let on_bus = machine.pci().unwrap_or_default();
    let products = on_bus.iter().filter_map(|card| card.product.as_ref());
    let capabilities: Vec<ComputeCapability> = (products.map(|it| it.compute_capability))
        .chain(machine.cards().iter().map(|it| it.capability))
        .collect();
    let waiting = machine.conditions().iter().filter(|it| REGISTERING.contains(&it.fabric_state));
    let waiting: Vec<String> = waiting
        .map(|card| format!("{} has not joined the fabric", health::name(machine, card)))
        .collect();
    let has_nvswitch = machine.kernel.found().and_then(|kernel| kernel.has_nvswitch);
    let may_have_fabric =
        capabilities.is_empty() || capabilities.iter().any(may_be_joined_by_nvswitch);
    if !may_have_fabric && waiting.is_empty() && has_nvswitch != Some(true) {
        return None;
    }
    let is_blackwell = capabilities.iter().any(|&capability| capability >= BLACKWELL);
    // A card that the table lacks may be one whose switches do not show on the bus.
    let would_show = !is_blackwell && !on_bus.is_empty() && !capabilities.is_empty();
    let (reason, remedy) = if on_bus.iter().any(PciDevice::is_grace_blackwell) {
        (
            "in a GB200 or GB300 rack, its manager runs on the switch trays and not on this machine",
            "Have the rack's administrator check NMX Controller on the NVLink switch trays, and that \
             these GPUs are in a partition. Then reboot this compute tray."
                .to_owned(),
        )
    } else if would_show && has_nvswitch == Some(false) {
        (
            "this machine has no NVSwitch of its own, so Fabric Manager cannot run on it",
            "If this is a virtual machine, have its provider start Fabric Manager where the switches \
             are and activate these GPUs' partition, or pass the switches through as well."
                .to_owned(),
        )
    } else {
        local_manager(machine, is_blackwell)
    };
    let summary = format!("The GPUs' NVSwitch fabric is not ready: {reason}.");
    let finding = Finding::error(Code::FabricNotReady, summary, remedy);
    Some(finding.seen(library::both_releases(machine)).seen(waiting))
}

/// Only the largest chip of a generation is, from Volta on. One newer than the tables may be.
fn may_be_joined_by_nvswitch(capability: &ComputeCapability) -> bool {
    matches!((capability.major, capability.minor), (7..=9, 0) | (10, _))
        || capability.first_toolkit().is_none()
}

/// The reason and the remedy where Fabric Manager runs on this machine.
fn local_manager(machine: &Machine, is_blackwell: bool) -> (&'static str, String) {
    let release = machine.module_release();
    let version = release.map_or("the driver's release".to_owned(), ToString::to_string);
    let reason = if is_blackwell && machine.kernel.found().is_some_and(|it| it.lacks_ib_umad) {
        "Fabric Manager likely cannot start, because the module ib_umad is not loaded"
    } else {
        "Fabric Manager is likely stopped, or of another release than the driver"
    };
    let more = if is_blackwell { " and the package nvlsm, load the module ib_umad," } else { "" };
    let remedy = format!(
        "Install Fabric Manager at exactly {version}{more} and run \
         `systemctl restart nvidia-fabricmanager`."
    );
    (reason, remedy::on_host(machine, &remedy))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, said};

    #[test]
    fn only_a_blackwell_fabric_needs_the_infiniband_module() {
        let said = |card, lacks| {
            let machine = machines::host(card).with_kernel(|it| it.lacks_ib_umad = lacks);
            said(&machine.failing(802), Code::FabricNotReady)
        };
        assert!(said("B200", true).contains("ib_umad is not loaded"));
        assert!(
            !said("B200", false).contains("is not loaded") && said("B200", false).contains("nvlsm")
        );
        assert!(!said("H100", true).contains("ib_umad"));
    }

    const LOCAL: &str = "systemctl restart nvidia-fabricmanager";

    fn with_nvswitch(card: &str, has: Option<bool>) -> Machine {
        machines::host(card).with_kernel(|it| it.has_nvswitch = has).failing(802)
    }

    #[test]
    fn a_racks_fabric_is_managed_from_its_switch_trays() {
        for card in ["GB200", "GB300"] {
            let said = said(&with_nvswitch(card, Some(false)), Code::FabricNotReady);
            assert!(said.contains("switch trays") && !said.contains(LOCAL), "{said}");
        }
        assert!(said(&with_nvswitch("B200", Some(false)), Code::FabricNotReady).contains(LOCAL));
    }

    #[test]
    fn fabric_manager_is_not_advised_where_there_is_no_nvswitch() {
        let said = |has| said(&with_nvswitch("H100", has), Code::FabricNotReady);
        assert!(said(Some(false)).contains("no NVSwitch") && !said(Some(false)).contains(LOCAL));
        assert!(said(Some(true)).contains(LOCAL) && said(None).contains(LOCAL));
    }

    #[test]
    fn a_card_that_nvswitch_never_joins_has_no_fabric_to_blame() {
        for card in ["T4", "L40S", "RTX 5090"] {
            assert!(!said(&with_nvswitch(card, Some(false)), Code::InitFailed).contains("Fabric"));
        }
    }

    #[test]
    fn a_confidential_gpu_waits_to_be_marked_ready() {
        let marked = |is_ready| {
            with_nvswitch("H100", Some(true)).with_condition(0, |it| it.is_marked_ready = is_ready)
        };
        assert!(said(&marked(Some(false)), Code::GpuNotAttested).contains("attestation"));
        for is_ready in [Some(true), None] {
            assert!(said(&marked(is_ready), Code::FabricNotReady).contains(LOCAL));
        }
    }
}
