use std::fs;

use super::cards::BOUND;
use super::*;
use crate::system::testing::Files;

const PROC: &str = "/proc/driver/nvidia";
const H100: &str = "0x2330";
const T4: &str = "0x1eb8";
const P400: &str = "0x1cb3";
const RTX_4090: &str = "0x2684";
const OLD: &str = "580.95.05";
const NEW: &str = "590.44.01";

/// The files that a process sees on a machine with some cards, all awake and none started.
struct Seen {
    root: Files,
    release: &'static str,
}

impl Seen {
    /// A container that was simply handed the nodes with these minors.
    fn in_plain_container(release: &'static str, ids: &[&str], minors: &[u32]) -> Self {
        let seen = Self { root: Files::of(&[]), release };
        let version = format!("NVRM version: NVIDIA UNIX x86_64 Kernel Module  {release}");
        seen.root.write(&format!("{PROC}/version"), &version);
        seen.root.write(&format!("{PROC}/params"), "ModifyDeviceFiles: 1\nExcludedGpus: \"\"");
        seen.root.write("/proc/devices", "Character devices:\n509 nvidia-uvm");
        for (minor, id) in ids.iter().enumerate() {
            seen.set(minor, "device", id);
            let lines = format!("GPU UUID: \t GPU-0000000{minor}-a\nDevice Minor: \t {minor}");
            seen.root.write(&format!("{PROC}/gpus/0000:0{minor}:00.0/information"), &lines);
        }
        let nodes = minors.iter().map(u32::to_string).chain(["ctl".into(), "-uvm".into()]);
        nodes.for_each(|name| seen.root.write(&format!("/dev/nvidia{name}"), ""));
        seen
    }

    fn in_nvidias_container(release: &'static str, ids: &[&str], minors: &[u32]) -> Self {
        let seen = Self::in_plain_container(release, ids, minors);
        seen.root.write(&format!("{PROC}/params"), "ModifyDeviceFiles: 0");
        seen
    }

    fn on_host(release: &'static str, ids: &[&str], minors: &[u32]) -> Self {
        let seen = Self::in_plain_container(release, ids, minors);
        seen.root.write("/run/systemd/system/unit", "");
        seen.root.write(NODE_MAKERS[0], "");
        seen
    }

    fn set(&self, card: usize, file: &str, text: &str) {
        self.root.write(&format!("{BOUND}/0000:0{card}:00.0/{file}"), text);
    }

    fn unbind(&self, card: usize) {
        for folder in [BOUND, "/proc/driver/nvidia/gpus"] {
            fs::remove_dir_all(self.root.at(&format!("{folder}/0000:0{card}:00.0"))).unwrap();
        }
    }

    fn ask(&self, visible_devices: Option<&str>) -> Result<String, FileDoubt> {
        let (tree, release) = (self.root.tree(), self.release.parse().unwrap());
        capability(&tree, &release, visible_devices).map(|found| found.to_string())
    }
}

#[test]
fn a_hosts_alike_cards_are_answered_without_the_file_that_can_do_harm() {
    for release in [OLD, NEW] {
        let host = Seen::on_host(release, &[H100; 2], &[0, 1]);
        fs::remove_dir_all(host.root.at("/proc/driver/nvidia/gpus")).unwrap();
        assert_eq!(host.ask(None).unwrap(), "9.0");
        assert_eq!(host.ask(Some("1")).unwrap(), "9.0");
        assert_eq!(host.ask(Some("2")), Err(FileDoubt::Variable));
    }
}

#[test]
fn a_container_with_one_of_eight_alike_cards_is_answered() {
    for release in [OLD, NEW] {
        let plain = Seen::in_plain_container(release, &[H100; 8], &[5]);
        plain.set(5, "msi_irqs/130", "msix");
        for container in [plain, Seen::in_nvidias_container(release, &[H100; 8], &[5])] {
            assert_eq!(container.ask(None).unwrap(), "9.0");
            assert_eq!(container.ask(Some("0")).unwrap(), "9.0");
            assert_eq!(container.ask(Some("5")), Err(FileDoubt::Variable));
        }
    }
}

#[test]
fn a_container_is_answered_for_its_own_card_and_not_for_the_hosts_others() {
    let ask = |ids, minors| Seen::in_nvidias_container(OLD, ids, minors).ask(None);
    assert_eq!(ask(&[H100, T4, "0x3000"], &[1]).unwrap(), "7.5");
    assert_eq!(ask(&[H100, T4], &[0, 1]), Err(FileDoubt::NotAlike));
    assert_eq!(ask(&["0x2332"], &[0]), Err(FileDoubt::UnknownCard));
}

#[test]
fn a_card_whose_node_the_driver_would_make_counts() {
    assert_eq!(Seen::on_host(OLD, &[P400], &[0]).ask(None).unwrap(), "6.1");
    for machine in [Seen::on_host, Seen::in_plain_container] {
        for other in [RTX_4090, "0x3000"] {
            assert_eq!(machine(OLD, &[P400, other], &[0]).ask(None), Err(FileDoubt::NotAlike));
        }
    }
}

#[test]
fn a_card_that_a_control_group_forbids_does_not_count() {
    let tree = Seen::on_host(OLD, &[P400, RTX_4090], &[0, 1]).root;
    let (tree, release) = (&tree.tree(), OLD.parse().unwrap());
    let nodes = CardNodes { granted: vec![1], barred: vec![0] };
    let cards = BoundCard::all(tree).unwrap();
    let (own, _) = own_capability(tree, &release, &nodes, &cards, Harmless::Always, true).unwrap();
    assert_eq!(own.to_string(), "8.9");
}

#[test]
fn the_node_of_an_unbound_card_stands_for_no_other() {
    for container in [Seen::in_plain_container, Seen::in_nvidias_container] {
        let container = container(OLD, &[T4, H100], &[0]);
        container.unbind(0);
        assert_eq!(container.ask(None), Err(FileDoubt::Nodes));
    }
}

#[test]
fn a_sleeping_card_is_left_asleep() {
    let host = Seen::on_host(OLD, &[T4], &[0]);
    assert_eq!(host.ask(Some("GPU-00000000")).unwrap(), "7.5");
    host.set(0, "power/runtime_status", "suspended");
    assert_eq!(host.ask(None).unwrap(), "7.5");
    assert_eq!(host.ask(Some("GPU-00000000")), Err(FileDoubt::Nodes));
}

#[test]
fn a_newer_module_is_asked_only_about_a_card_whose_uuid_it_knows() {
    let host = Seen::on_host(NEW, &[T4], &[0]);
    host.set(0, "power/runtime_status", "suspended");
    assert_eq!(host.ask(Some("GPU-00000000")), Err(FileDoubt::Nodes));
    host.set(0, "msi_irqs/130", "msi");
    assert_eq!(host.ask(Some("GPU-00000000")).unwrap(), "7.5");
}

#[test]
fn each_sign_of_trouble_is_a_doubt() {
    let signs = [
        ("/sys/module/nvidia/version", "580.95.06", FileDoubt::Release),
        ("/proc/driver/nvidia/params", "ExcludedGpus: \"GPU-1\"", FileDoubt::Excluded),
        ("/proc/driver/nvidia/capabilities/gpu0/mig/gi1/access", "", FileDoubt::Mig),
        ("/proc/devices", "Character devices:\n195 nvidia", FileDoubt::Nodes),
        ("/dev/nvidia7", "", FileDoubt::Nodes),
        ("/sys/bus/pci/drivers/nvidia/0000:00:00.0/device", "0x2b85", FileDoubt::Unsupported),
    ];
    for (file, text, doubt) in signs {
        let host = Seen::on_host(OLD, &[H100], &[0]);
        assert!(host.ask(None).is_ok());
        host.root.write(file, text);
        assert_eq!(host.ask(None), Err(doubt), "{file}");
    }
}
