//! Reads the compute capability from `/sys`, `/proc` and `/dev`, which takes a hundredth of the
//! time that starting NVML does.
//!
//! This is the first route that `shortcut` tries, and it answers only where the driver would surely
//! say the same. On most machines it reads only what the kernel has cached, so it wakes no GPU and
//! waits for none.

use gpufacts_model::cards::Model;
use gpufacts_model::cuda::environment::first_bad_entry;
use gpufacts_model::{ComputeCapability, DriverRelease};

use super::release::{kernel_module, module_kind};
use crate::system::{Access, Tree};

/// This folder links to each device that NVIDIA's module holds, and so spares a walk of the bus.
const BOUND: &str = "/sys/bus/pci/drivers/nvidia";
const PROC: &str = "/proc/driver/nvidia";
const NVIDIA_MAJOR: u32 = 195;
const CONTROL_MINOR: u32 = 255;
/// From this branch a GPU's `information` file prints cached values and leaves the card asleep.
const CACHED_INFORMATION: u32 = 590;

/// A reason why the files' answer would not be certain, so that NVML is asked instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The loaded kernel module is not of libcuda's release.
    Release,
    /// The kernel's files about the GPUs are hidden or incomplete.
    Hidden,
    /// A device node is missing, stale or forbidden.
    Nodes,
    /// The kernel module is told to exclude some GPUs.
    Excluded,
    /// Telling the GPUs apart would wake one.
    Asleep,
    /// A GPU's PCI id is not in the table of cards.
    UnknownCard,
    /// The loaded kernel module cannot run one of the GPUs.
    Unsupported,
    /// The GPUs are not of exactly one capability.
    NotAlike,
    /// A GPU has MIG instances.
    Mig,
    /// `CUDA_VISIBLE_DEVICES` is not in a plainly valid form.
    Variable,
}

/// A GPU that NVIDIA's kernel module holds. A container also sees the host's GPUs that it was not
/// given.
struct Card {
    address: String,
    model: Option<Model>,
}

/// The capability of every GPU that a libcuda of this release would show, if that is certain.
pub(crate) fn capability(
    tree: &Tree,
    release: &DriverRelease,
    visible_devices: Option<&str>,
) -> Result<ComputeCapability, Doubt> {
    if kernel_module(tree).is_none_or(|(loaded, _)| loaded != *release) {
        return Err(Doubt::Release);
    }
    check_exclusions(tree)?;
    let minors = permitted_minors(tree)?;
    if minors.iter().any(|&minor| has_mig_instances(tree, minor)) {
        return Err(Doubt::Mig);
    }
    let cards = bound_cards(tree)?;

    // The module numbers its cards from 0, so each minor should be below their count. If the cards
    // are all alike, there is then no need to learn which node leads to which card.
    let is_one_each = minors.iter().all(|&minor| (minor as usize) < cards.len());
    let needs_uuids = visible_devices.is_some_and(|list| list.contains("GPU-"));
    let is_free_to_ask = release.branch() >= CACHED_INFORMATION;
    let (shared, uuids) = match shared_capability(tree, release, cards.iter()) {
        Ok(shared) if is_one_each && !needs_uuids && !is_free_to_ask => {
            (shared, vec![String::new(); minors.len()])
        }
        _ => {
            let (own, uuids): (Vec<&Card>, _) =
                cards_behind(tree, &minors, &cards, is_free_to_ask)?.into_iter().unzip();
            (shared_capability(tree, release, own.into_iter())?, uuids)
        }
    };
    // The module learns a GPU's UUID when the GPU is first used. While any UUID is unknown, a
    // prefix in CUDA_VISIBLE_DEVICES could match that GPU too.
    let is_unknown = |uuid: &String| !uuid.starts_with("GPU-") || uuid.contains('?');
    let is_blind = needs_uuids && uuids.iter().any(is_unknown);
    if is_blind || visible_devices.is_some_and(|list| first_bad_entry(list, &uuids).is_some()) {
        return Err(Doubt::Variable);
    }
    Ok(shared)
}

/// Fails if the module's parameters exclude any GPU. An excluded GPU keeps its device node and its
/// link in `/sys`, although CUDA does not show it.
fn check_exclusions(tree: &Tree) -> Result<(), Doubt> {
    let settings = tree.text(&format!("{PROC}/params")).ok_or(Doubt::Hidden)?;
    let lists = ["ExcludedGpus", "GpuBlacklist"].map(|name| field(&settings, name));
    if lists.into_iter().flatten().all(|list| list == "\"\"") {
        Ok(())
    } else {
        Err(Doubt::Excluded)
    }
}

/// The N of each `/dev/nvidiaN` that this process may open, if it may open the shared nodes too.
fn permitted_minors(tree: &Tree) -> Result<Vec<u32>, Doubt> {
    let opens = |name: &str, numbers: (u32, u32)| {
        tree.node(&format!("/dev/{name}")).filter(|node| node.access(true) == Access::Granted).map(
            |node| {
                // A simulated machine has plain files for nodes.
                node.numbers.map_or(!tree.is_host(), |own| own == numbers)
            },
        )
    };
    let uvm_major = tree.major_of("nvidia-uvm").ok_or(Doubt::Nodes)?;
    let shared = [("nvidiactl", (NVIDIA_MAJOR, CONTROL_MINOR)), ("nvidia-uvm", (uvm_major, 0))];
    if shared.into_iter().any(|(name, numbers)| opens(name, numbers) != Some(true)) {
        return Err(Doubt::Nodes);
    }
    let minor_of = |name: &str| name.strip_prefix("nvidia")?.parse::<u32>().ok();
    let mut minors = Vec::new();
    for name in tree.names("/dev", &|name| minor_of(name).is_some()) {
        let minor = minor_of(&name).ok_or(Doubt::Nodes)?;
        match opens(&name, (NVIDIA_MAJOR, minor)) {
            Some(true) => minors.push(minor),
            Some(false) => return Err(Doubt::Nodes),
            None => {}
        }
    }
    if minors.is_empty() { Err(Doubt::Nodes) } else { Ok(minors) }
}

/// Whether a GPU has a MIG instance. Its `mig` folder exists even with MIG off, so only the entries
/// count.
fn has_mig_instances(tree: &Tree, minor: u32) -> bool {
    let folder = format!("{PROC}/capabilities/gpu{minor}/mig");
    !tree.names(&folder, &|name| name.starts_with("gi")).is_empty()
}

fn bound_cards(tree: &Tree) -> Result<Vec<Card>, Doubt> {
    let card = |address: String| {
        let id = tree.text(&format!("{BOUND}/{address}/device")).ok_or(Doubt::Hidden)?;
        let id = id.strip_prefix("0x").and_then(|digits| u16::from_str_radix(digits, 16).ok());
        Ok(Card { address, model: id.and_then(Model::with_id) })
    };
    // The module binds only to NVIDIA's display and 3D controllers, so the vendor and class need no
    // check.
    tree.names(BOUND, &|name| name.contains(':')).into_iter().map(card).collect()
}

/// The cards that the device nodes with these minors lead to, each with its UUID. `is_free_to_ask`
/// says that reading a card's `information` file does not wake the card.
fn cards_behind<'cards>(
    tree: &Tree,
    minors: &[u32],
    cards: &'cards [Card],
    is_free_to_ask: bool,
) -> Result<Vec<(&'cards Card, String)>, Doubt> {
    let mut own = Vec::new();
    for card in cards {
        // NVIDIA's container runtime hides this file for the GPUs that it does not grant.
        let Some(file) = tree.find(format!("{PROC}/gpus/{}/information", card.address)) else {
            continue;
        };
        let power = || tree.text(&format!("{BOUND}/{}/power/runtime_status", card.address));
        if !is_free_to_ask && power().is_some_and(|it| it != "active" && it != "unsupported") {
            return Err(Doubt::Asleep);
        }
        let information = tree.read_text(&file).ok_or(Doubt::Hidden)?;
        let minor = field(&information, "Device Minor").and_then(|text| text.parse().ok());
        if minors.contains(&minor.ok_or(Doubt::Hidden)?) {
            own.push((card, field(&information, "GPU UUID").unwrap_or_default().to_owned()));
        }
    }
    // A node that leads to none of these may lead to a GPU whose file is hidden.
    if own.len() == minors.len() { Ok(own) } else { Err(Doubt::Nodes) }
}

fn shared_capability<'cards>(
    tree: &Tree,
    release: &DriverRelease,
    cards: impl Iterator<Item = &'cards Card>,
) -> Result<ComputeCapability, Doubt> {
    let models: Option<Vec<Model>> = cards.map(|card| card.model).collect();
    let models = models.ok_or(Doubt::UnknownCard)?;
    let first = models.first().ok_or(Doubt::Hidden)?;
    if models.iter().any(|model| model.capability != first.capability) {
        return Err(Doubt::NotAlike);
    }
    // A module binds to some cards that it then fails to start, as the closed one does to Blackwell.
    let kind = module_kind(tree).ok_or(Doubt::Hidden)?;
    if models.iter().any(|model| model.support().obstacle(release, Some(kind)).is_some()) {
        return Err(Doubt::Unsupported);
    }
    Ok(first.capability)
}

/// The value on the line `name: value`.
pub(crate) fn field<'text>(text: &'text str, name: &str) -> Option<&'text str> {
    text.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::fs;

    use super::*;
    use crate::system::testing::Files;

    const H100: &str = "0x2330";
    const T4: &str = "0x1eb8";

    /// A host with these cards, of which the process may open those with the given minors.
    struct Host {
        root: Files,
        release: &'static str,
    }

    impl Host {
        fn new(release: &'static str, ids: &[&str], minors: &[u32]) -> Self {
            let host = Self { root: Files::of(&[]), release };
            let version = format!("NVRM version: NVIDIA UNIX x86_64 Kernel Module  {release}");
            host.root.write(&format!("{PROC}/version"), &version);
            host.root.write(&format!("{PROC}/params"), "GpuBlacklist: \"\"\nExcludedGpus: \"\"");
            host.root.write("/proc/devices", "Character devices:\n509 nvidia-uvm");
            for (minor, id) in ids.iter().enumerate() {
                host.root.write(&format!("{BOUND}/0000:0{minor}:00.0/device"), id);
                let lines = format!("GPU UUID: \t GPU-0000000{minor}-a\nDevice Minor: \t {minor}");
                host.root.write(&format!("{PROC}/gpus/0000:0{minor}:00.0/information"), &lines);
            }
            let nodes = minors.iter().map(u32::to_string).chain(["ctl".into(), "-uvm".into()]);
            nodes.for_each(|name| host.root.write(&format!("/dev/nvidia{name}"), ""));
            host
        }

        fn ask(&self, visible_devices: Option<&str>) -> Result<String, Doubt> {
            let (tree, release) = (self.root.tree(), self.release.parse().unwrap());
            capability(&tree, &release, visible_devices).map(|found| found.to_string())
        }
    }

    #[test]
    fn alike_cards_are_answered_without_the_file_that_can_wake_one() {
        let host = Host::new("580.95.05", &[H100; 8], &[5]);
        fs::remove_dir_all(host.root.at("/proc/driver/nvidia/gpus")).unwrap();
        assert_eq!(host.ask(None).unwrap(), "9.0");
        assert_eq!(host.ask(Some("0")).unwrap(), "9.0");
        assert_eq!(host.ask(Some("5")), Err(Doubt::Variable));
    }

    #[test]
    fn a_container_is_answered_for_its_own_card_and_not_for_the_hosts_others() {
        assert_eq!(Host::new("580.95.05", &[H100, T4, "0x3000"], &[1]).ask(None).unwrap(), "7.5");
        assert_eq!(Host::new("580.95.05", &[H100, T4], &[0, 1]).ask(None), Err(Doubt::NotAlike));
        assert_eq!(Host::new("580.95.05", &["0x2332"], &[0]).ask(None), Err(Doubt::UnknownCard));
    }

    #[test]
    fn a_sleeping_card_is_left_asleep() {
        for (release, by_uuid) in [("580.95.05", Err(Doubt::Asleep)), ("590.44.01", Ok("7.5"))] {
            let host = Host::new(release, &[T4], &[0]);
            host.root.write(&format!("{BOUND}/0000:00:00.0/power/runtime_status"), "suspended");
            assert_eq!(host.ask(None).unwrap(), "7.5");
            assert_eq!(host.ask(Some("GPU-00000000")), by_uuid.map(String::from));
        }
    }

    #[test]
    fn each_sign_of_trouble_is_a_doubt() {
        let signs = [
            ("/sys/module/nvidia/version", "580.95.06", Doubt::Release),
            ("/proc/driver/nvidia/params", "ExcludedGpus: \"GPU-1\"", Doubt::Excluded),
            ("/proc/driver/nvidia/capabilities/gpu0/mig/gi1/access", "", Doubt::Mig),
            ("/proc/devices", "Character devices:\n195 nvidia", Doubt::Nodes),
            ("/dev/nvidia7", "", Doubt::Nodes),
            ("/sys/bus/pci/drivers/nvidia/0000:00:00.0/device", "0x2b85", Doubt::Unsupported),
        ];
        for (file, text, doubt) in signs {
            let host = Host::new("580.95.05", &[H100], &[0]);
            assert!(host.ask(None).is_ok());
            host.root.write(file, text);
            assert_eq!(host.ask(None), Err(doubt), "{file}");
        }
    }
}
