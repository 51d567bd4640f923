//! Tests that whenever the kernel's files give a compute capability, the driver gives the same one,
//! or fails to start for one of the two causes that files cannot show.
//!
//! Each case is one host, from which both the files and the stand-in's description are made.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod common;

use std::cell::Cell;
use std::path::Path;
use std::{env, fs};

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

const TEST: &str = "whenever_the_files_answer_the_driver_agrees";
const ROOT: &str = "KERNEL_FILES_ROOT";
const PROC: &str = "proc/driver/nvidia";

/// PCI ids with the capability that the driver reports. The table lacks the last id.
const H100: (&str, &str) = ("0x2330", "9.0");
const RTX_5090: (&str, &str) = ("0x2b85", "12.0");
const OTHERS: [(&str, &str); 4] =
    [("0x2335", "9.0"), ("0x1eb8", "7.5"), RTX_5090, ("0x2332", "8.0")];

#[derive(Debug)]
struct HostCard {
    model: (&'static str, &'static str),
    /// Whether a container was given the card. A host has all its cards.
    is_granted: bool,
    /// Whether the card's node has been made, if the card is granted.
    has_node: bool,
    /// Whether the module has let go of the card, which leaves its node behind.
    is_unbound: bool,
    /// Whether some process is using the card. One that is not sleeps, and has no known UUID.
    is_started: bool,
    is_excluded: bool,
    mig_instances: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Breakage {
    OtherLibraryRelease,
    Stub,
    NoUvmNode,
    NoControlNode,
    /// The fabric is not ready, which no file shows.
    Fabric,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Setting {
    /// The driver makes missing nodes.
    Host,
    /// The driver would make missing nodes, but the user may not, and `nvidia-modprobe` is absent.
    HostWithoutMaker,
    /// The driver makes missing nodes, and can open those of the granted cards.
    PlainContainer,
    /// NVIDIA's CDI hooks tell the driver to make no nodes.
    CdiContainer,
    /// NVIDIA's runtime does that too, and hides the other cards' files in `/proc`.
    RuntimeContainer,
}

#[derive(Debug)]
struct Case {
    cards: Vec<HostCard>,
    release: &'static str,
    is_open_module: bool,
    setting: Setting,
    breakage: Option<Breakage>,
    visible: Option<String>,
}

/// Most of a host's cards are of its usual model.
fn cards(usual: (&'static str, &'static str)) -> impl Strategy<Value = Vec<HostCard>> {
    let model = prop_oneof![3 => Just(usual), 1 => select(&OTHERS)];
    let (usually, seldom) = (prop::bool::weighted(0.8), prop::bool::weighted(0.15));
    let states = (usually, usually, seldom, usually, prop::bool::weighted(0.05));
    let card = (model, states, weighted(0.1, 0..3u8)).prop_map(
        |(model, (is_granted, has_node, is_unbound, is_started, is_excluded), mig_instances)| {
            HostCard {
                model,
                is_granted,
                has_node,
                is_unbound,
                is_started,
                is_excluded,
                mig_instances,
            }
        },
    );
    prop::collection::vec(card, 1..4)
}

fn cases() -> impl Strategy<Value = Case> {
    use Breakage::*;
    use Setting::*;
    let entry = prop_oneof![
        4 => "[0-2]",
        3 => "GPU-51a70[0-2]00(-5151-5151-5151-515151515151)?",
        1 => "|all|-1| 0|0a|00|GPU-|GPU-51a7|MIG-51a70001",
    ];
    (
        select(&[H100, H100, RTX_5090]).prop_flat_map(cards),
        select(&["580.178.04", "595.45.04"]),
        (
            any::<bool>(),
            select(&[Host, HostWithoutMaker, PlainContainer, CdiContainer, RuntimeContainer]),
        ),
        weighted(0.1, select(&[OtherLibraryRelease, Stub, NoUvmNode, NoControlNode, Fabric])),
        weighted(0.3, prop::collection::vec(entry, 1..3).prop_map(|entries| entries.join(","))),
    )
        .prop_map(|(cards, release, (is_open_module, setting), breakage, visible)| Case {
            cards,
            release,
            is_open_module,
            setting,
            breakage,
            visible,
        })
}

impl Case {
    fn is_host(&self) -> bool {
        matches!(self.setting, Setting::Host | Setting::HostWithoutMaker)
    }

    fn grants(&self, card: &HostCard) -> bool {
        card.is_granted || self.is_host()
    }

    fn shows(&self, card: &HostCard) -> bool {
        let gets_node = matches!(self.setting, Setting::Host | Setting::PlainContainer);
        let is_usable = !card.is_excluded && (self.is_open_module || card.model != RTX_5090);
        self.grants(card) && (card.has_node || gets_node) && !card.is_unbound && is_usable
    }

    fn write_kernel_files(&self, root: &Path) {
        let write = |path: &str, text: &str| {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        };
        let kind = if self.is_open_module { "Open Kernel Module for" } else { "Kernel Module" };
        write(&format!("{PROC}/version"), &format!("NVRM version: {kind}  {}", self.release));
        let excluded = if self.cards.iter().any(|card| card.is_excluded) { "GPU-1" } else { "" };
        let modifies = u8::from(self.is_host() || self.setting == Setting::PlainContainer);
        let settings = format!("ModifyDeviceFiles: {modifies}\nExcludedGpus: \"{excluded}\"");
        write(&format!("{PROC}/params"), &settings);
        write(if self.is_host() { "run/systemd/system/unit" } else { ".dockerenv" }, "");
        if self.setting != Setting::HostWithoutMaker {
            write("usr/bin/nvidia-modprobe", "");
        }
        write("proc/devices", "Character devices:\n195 nvidia\n509 nvidia-uvm");
        for (node, breakage) in [("ctl", Breakage::NoControlNode), ("-uvm", Breakage::NoUvmNode)] {
            if self.breakage != Some(breakage) {
                write(&format!("dev/nvidia{node}"), "");
            }
        }
        for (minor, card) in self.cards.iter().enumerate() {
            if self.grants(card) && card.has_node {
                write(&format!("dev/nvidia{minor}"), "");
            }
            if card.is_unbound {
                continue;
            }
            // The order of the bus need not be that of the nodes.
            let address = format!("0000:0{}:00.0", (minor + 1) % 3);
            let device = format!("sys/bus/pci/drivers/nvidia/{address}");
            write(&format!("{device}/device"), card.model.0);
            if card.is_started {
                write(&format!("{device}/msi_irqs/130"), "msix");
            } else {
                write(&format!("{device}/power/runtime_status"), "suspended");
            }
            // The stand-in makes a UUID from a card's place among those that it shows.
            let before = self.cards[..minor].iter().filter(|card| self.shows(card)).count();
            let place = if self.shows(card) { before } else { 0xf0 + minor };
            let uuid = format!("GPU-51a7{place:02x}00-5151-5151-5151-515151515151");
            if self.grants(card) || self.setting != Setting::RuntimeContainer {
                let lines = format!("GPU UUID: \t {uuid}\nDevice Minor: \t {minor}");
                write(&format!("{PROC}/gpus/{address}/information"), &lines);
            }
            for instance in 0..card.mig_instances.unwrap_or(0) {
                write(&format!("{PROC}/capabilities/gpu{minor}/mig/gi{instance}/access"), "");
            }
        }
    }

    /// Installs the stand-in with no NVML, so that only the files can answer.
    fn install_driver(&self, root: &Path) {
        let folder = root.join("usr/lib");
        fs::create_dir_all(&folder).unwrap();
        let is_other = self.breakage == Some(Breakage::OtherLibraryRelease);
        let library = format!("libcuda.so.{}", if is_other { "580.95.05" } else { self.release });
        let standin = env::current_exe().unwrap().with_file_name("libgpufacts_standin.so");
        fs::hard_link(standin, folder.join(&library)).unwrap();
        std::os::unix::fs::symlink(library, folder.join("libcuda.so.1")).unwrap();

        let mut lines = String::from(match self.breakage {
            None => "",
            Some(Breakage::OtherLibraryRelease) => "fail cuInit 803\n",
            Some(Breakage::Stub) => "fail cu* 34\n",
            Some(Breakage::NoUvmNode) => "fail cuInit 999\n",
            Some(Breakage::NoControlNode) => "fail cuInit 100\n",
            Some(Breakage::Fabric) => "fail cuInit 802\n",
        });
        for card in self.cards.iter().filter(|card| self.shows(card)) {
            lines += &format!("gpu {}\n", card.model.1);
            lines.extend(card.mig_instances.map(|count| format!("mig {count}\n")));
        }
        fs::write(folder.join("machine.txt"), lines).unwrap();
    }

    /// Returns what the files and then the driver said.
    fn ask(&self) -> (String, String) {
        let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        self.write_kernel_files(root.path());
        self.install_driver(root.path());
        let mut child = common::child(TEST);
        child.env(ROOT, root.path());
        child.envs(self.visible.iter().map(|list| ("CUDA_VISIBLE_DEVICES", list)));
        common::answers_of(&mut child)
    }

    fn has_unseen_cause_of(&self, failure: &str) -> bool {
        let has_empty_mig =
            self.cards.iter().any(|it| self.shows(it) && it.mig_instances == Some(0));
        (failure == "error 802" && self.breakage == Some(Breakage::Fabric))
            || (failure == "error 100" && self.breakage.is_none() && has_empty_mig)
    }
}

#[test]
fn whenever_the_files_answer_the_driver_agrees() {
    if let Some(root) = env::var_os(ROOT) {
        gpufacts_host::start_simulation(root.into());
        return common::answer_as_child();
    }
    let answered = Cell::new(0);
    let outcome = common::seeded_runner(300).run(&cases(), |case| {
        let (files, driver) = case.ask();
        if files != "doubt" && !case.has_unseen_cause_of(&driver) {
            answered.set(answered.get() + 1);
            prop_assert_eq!(driver, files);
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(answered.get() >= 40, "the files answered only {} cases", answered.get());
}
