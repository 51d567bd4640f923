//! Reads what the kernel's files say of the driver and the GPUs.

use gpufacts_model::cuda::environment::MPS_FOLDER;
use gpufacts_model::machine::{Kernel, Module, PciDevice};

use super::{kernel_config, nodes, pci, surroundings, unloaded};
use crate::cuda::module_files::{kernel_module, module_kind};
use crate::system::{NODE_MAKERS, Tree, place};

pub(super) fn read(tree: &Tree, reader: unloaded::ModuleReader) -> Kernel {
    // Many systems hide some of these files from ordinary users, which is not worth a note. A clone
    // of the tree keeps its notes to itself.
    let quiet = &tree.clone();
    let has = |path| quiet.find(path).is_some();
    let kind = module_kind(quiet);
    let module =
        kernel_module(tree).map(|(release, read_from)| Module { release, read_from, kind });
    let release = quiet.text("/proc/sys/kernel/osrelease");
    let says = |text: &Option<String>, word| text.iter().any(|it| it.to_lowercase().contains(word));
    // WSL's folder counts only where there is no running kernel to ask, since it may be a mere
    // leftover in an image.
    let is_image_of_wsl = release.is_none() && has("/usr/lib/wsl/lib");
    let is_wsl = has("/dev/dxg") || says(&release, "microsoft") || is_image_of_wsl;
    let family = quiet.text("/sys/devices/soc0/family");
    let (pci, has_nvswitch) = pci::read(tree).unzip();
    let lacks_module = module.is_none() && pci.as_ref().is_some_and(|gpus| !gpus.is_empty());
    let hmm_is_off = quiet.text("/sys/module/nvidia_uvm/parameters/uvm_disable_hmm");
    let kernel = Kernel {
        place: place::read(quiet, is_wsl),
        is_jetson: has("/etc/nv_tegra_release") || says(&family, "tegra"),
        unloaded: lacks_module.then(|| unloaded::read(quiet, release.as_deref(), reader)),
        has_node_maker: has(NODE_MAKERS[0]),
        has_hmm_with_kaslr: hmm_is_off.as_deref() == Some("N")
            && quiet.text("/proc/cmdline").is_some_and(|line| !line.contains("nokaslr")),
        lacks_shared_addressing: pci.iter().flatten().any(PciDevice::shares_page_tables)
            && kernel_config::has(quiet, release.as_deref(), "CONFIG_ARM_SMMU_V3_SVA")
                == Some(false),
        lacks_ib_umad: has("/sys/module/nvidia") && !has("/sys/module/ib_umad"),
        has_nvswitch,
        has_mps_folder: has(MPS_FOLDER),
        is_uvm_loaded: nodes::is_uvm_loaded(quiet),
        card_access: (module.is_some() && tree.is_host()).then(|| nodes::card_access(quiet)),
        bad_nodes: Vec::new(),
        surroundings: None,
        notes: tree.notes(),
        module,
        pci,
        is_wsl,
        release,
    };
    let bad_nodes = nodes::read(quiet, &kernel);
    let held = kernel.pci.iter().flatten().filter(|card| card.is_bound_to_nvidia()).count();
    let lacks_nodes = kernel.card_access.is_some_and(|it| it.open_nodes + it.closed_nodes < held);
    let surroundings = Some(surroundings::read(quiet, lacks_nodes || !bad_nodes.is_empty()));
    Kernel { bad_nodes, surroundings, ..kernel }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use gpufacts_model::cards::ModuleKind;

    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn a_jetsons_module_has_its_short_release() {
        let line =
            "NVRM version: NVIDIA UNIX Open Kernel Module for aarch64  35.3.1  Release Build";
        let files = [("/proc/driver/nvidia/version", line), ("/sys/devices/soc0/family", "Tegra")];
        let kernel = read(&Files::of(&files).tree(), |_| None);
        let module = kernel.module.unwrap();
        assert_eq!(
            (module.release.to_string(), module.kind),
            ("35.3.1".into(), Some(ModuleKind::Open))
        );
        assert!(kernel.is_jetson);
    }

    #[test]
    fn a_container_without_gpu_access_is_still_known_to_be_on_wsl() {
        let is_wsl = |name| {
            read(&Files::of(&[("/proc/sys/kernel/osrelease", name)]).tree(), |_| None).is_wsl
        };
        assert!(is_wsl("5.15.90.1-microsoft-standard-WSL2") && !is_wsl("6.8.0-1021-azure"));
    }

    #[test]
    fn shared_addressing_is_missed_only_by_a_gpu_that_needs_it() {
        let lacks = |id, config: Option<&str>| {
            let files = Files::of(&[("/proc/sys/kernel/osrelease", "6.18")]);
            for (name, text) in [("vendor", "0x10de"), ("class", "0x030200"), ("device", id)] {
                files.write(&format!("/sys/bus/pci/devices/0000:01:00.0/{name}"), text);
            }
            if let Some(config) = config {
                files.write("/boot/config-6.18", config);
            }
            read(&files.tree(), |_| None).lacks_shared_addressing
        };
        let without = Some("CONFIG_ARM_SMMU_V3=y\n# CONFIG_ARM_SMMU_V3_SVA is not set");
        assert!(lacks("0x2e12", without));
        assert!(!lacks("0x2e12", Some("CONFIG_ARM_SMMU_V3_SVA=y")));
        assert!(!lacks("0x2e12", None) && !lacks("0x1eb8", without));
    }
}
