//! The causes of error 802, by which the driver says that the system is not ready for work.

use super::{health, library};
use crate::ComputeCapability;
use crate::doctor::finding::{Code, Finding};
use crate::machine::Machine;

pub(super) fn cause(machine: &Machine) -> Finding {
    const REGISTERING: [Option<u8>; 2] = [Some(1), Some(2)];
    let release = machine.module_release();
    let version = release.map_or("the driver's release".to_owned(), ToString::to_string);
    let on_bus = machine.pci().into_iter().flatten().filter_map(|card| card.product.as_ref());
    let mut levels = (on_bus.map(|it| it.compute_capability))
        .chain(machine.cards().iter().map(|it| it.capability));
    // From the B200 on, Fabric Manager reaches the switches through InfiniBand's tools.
    let needs_subnet_manager = levels.any(|level| level >= ComputeCapability::new(10, 0));
    let lacks_module =
        needs_subnet_manager && machine.kernel.found().is_some_and(|it| it.lacks_ib_umad);
    let reason = if lacks_module {
        "Fabric Manager likely cannot start, because the module ib_umad is not loaded"
    } else {
        "Fabric Manager is likely stopped, or of another release than the driver"
    };
    let more =
        if needs_subnet_manager { " and the package nvlsm, load the module ib_umad," } else { "" };
    let waiting =
        machine.conditions().iter().filter(|card| REGISTERING.contains(&card.fabric_state));
    Finding::error(
        Code::FabricNotReady,
        format!("The GPUs' NVSwitch fabric is not ready: {reason}."),
        format!(
            "On the host, install Fabric Manager at exactly {version}{more} and run \
             `systemctl restart nvidia-fabricmanager`."
        ),
    )
    .seen(library::both_releases(machine))
    .seen(waiting.map(|card| format!("{} has not joined the fabric", health::name(machine, card))))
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
}
