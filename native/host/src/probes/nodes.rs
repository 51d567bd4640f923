//! Finds the device nodes that the driver needs and cannot use. Each kind of machine has its own.

use std::io::ErrorKind;

use gpufacts_model::machine::{BadNode, CardAccess, Kernel, NodeFault};

use crate::cuda::module_files::{OPTIONS, exclusions};
use crate::system::{Access, NVIDIA_MAJOR, Node, Tree};
use crate::waiting::step;

const UVM: &str = "/dev/nvidia-uvm";
/// A Jetson's memory manager, which CUDA opens only to read.
const NVMAP: &str = "/dev/nvmap";
/// The nodes that CUDA opens on a Jetson, if its release has them. The debugger's nodes are not
/// listed, since only root may open them.
const JETSON: [&str; 10] = [
    "/dev/nvhost-ctrl",
    "/dev/nvhost-ctrl-gpu",
    "/dev/nvhost-gpu",
    "/dev/nvhost-as-gpu",
    "/dev/nvhost-tsg-gpu",
    "/dev/nvgpu/igpu0/ctrl",
    "/dev/nvgpu/igpu0/channel",
    "/dev/nvgpu/igpu0/as",
    "/dev/nvgpu/igpu0/tsg",
    "/dev/dri/renderD128",
];
/// Groups from this number on belong to people, whose names a report must not hold.
const FIRST_USER_GROUP: u32 = 1000;

/// Finds the bad nodes. `kernel` has all its other fields filled in.
pub(super) fn read(tree: &Tree, kernel: &Kernel) -> Vec<BadNode> {
    if tree.find("/dev").is_none() {
        Vec::new()
    } else if kernel.is_wsl {
        // An unpacked image can have WSL's folder of libraries, and rightly has no nodes.
        needed(tree, "/dev/dxg").filter(|_| kernel.release.is_some()).into_iter().collect()
    } else if kernel.is_jetson {
        let present = JETSON.iter().filter_map(|path| refused(tree, &tree.node(path)?));
        let nvmap = needed(tree, NVMAP).filter(|it| kernel.release.is_some() || it.mode.is_some());
        nvmap.into_iter().chain(present).collect()
    } else if kernel.module.is_some() {
        let has_card = kernel.pci.iter().flatten().any(|card| card.is_bound_to_nvidia());
        let of_card = has_card.then(|| of_every_card(tree)).flatten();
        [needed(tree, "/dev/nvidiactl"), of_card, uvm(tree)].into_iter().flatten().collect()
    } else {
        // Without a module there are rightly no nodes.
        Vec::new()
    }
}

/// A fault of the cards' nodes, if not one of them can be used. A scheduler forbids the cards of
/// other jobs, so some bad nodes are normal.
fn of_every_card(tree: &Tree) -> Option<BadNode> {
    let faults: Option<Vec<_>> =
        tree.card_nodes().iter().map(|(_, node)| refused(tree, node)).collect();
    faults?.pop().or_else(|| needed(tree, "/dev/nvidia0"))
}

/// Counts the cards that this process may open, and those that are kept from it.
pub(super) fn card_access(tree: &Tree) -> CardAccess {
    // A sandbox may hide a card by mounting /dev/null over its node.
    let is_drivers = |node: &Node| node.numbers.is_some_and(|(major, _)| major == NVIDIA_MAJOR);
    let nodes = tree.card_nodes().into_iter().map(|(_, node)| node);
    let (open, closed): (Vec<_>, Vec<_>) =
        nodes.partition(|node| is_drivers(node) && refused(tree, node).is_none());
    let options = tree.text(OPTIONS).unwrap_or_default();
    CardAccess {
        open_nodes: open.len(),
        closed_nodes: closed.len(),
        excluded_cards: exclusions(&options)
            .map(|list| list.matches("GPU-").count())
            .max()
            .unwrap_or(0),
    }
}

/// Whether `nvidia_uvm` is loaded. The kernel's list of drivers counts only if it shows NVIDIA's
/// main module, since a sandbox may give a list of its own.
pub(super) fn is_uvm_loaded(tree: &Tree) -> Option<bool> {
    tree.major_of("nvidia").or_else(|| tree.major_of("nvidia-frontend"))?;
    Some(tree.major_of("nvidia-uvm").is_some())
}

/// Checks `/dev/nvidia-uvm`. Its module gets a new major number each time that it loads, so the
/// node can be stale.
fn uvm(tree: &Tree) -> Option<BadNode> {
    let node = tree.node(UVM);
    let fault = match (node.as_ref().and_then(|node| node.numbers), tree.major_of("nvidia-uvm")) {
        (Some((found, _)), Some(expected)) if found != expected => {
            NodeFault::Stale { found, expected }
        }
        (Some(_), None) if is_uvm_loaded(tree) == Some(false) => NodeFault::NoModule,
        _ => return needed(tree, UVM),
    };
    node.map(|node| bad(&node, fault))
}

fn needed(tree: &Tree, path: &str) -> Option<BadNode> {
    match tree.node(path) {
        Some(node) => refused(tree, &node),
        None => {
            let path = tree.find("/")?.join(&path[1..]);
            Some(BadNode { path, mode: None, fault: Some(NodeFault::Missing) })
        }
    }
}

fn bad(node: &Node, fault: NodeFault) -> BadNode {
    BadNode { path: node.file.clone(), mode: Some(node.mode), fault: Some(fault) }
}

fn refused(tree: &Tree, node: &Node) -> Option<BadNode> {
    let by_mode = || NodeFault::Mode { group: node.group, name: group_name(tree, node.group) };
    if !tree.is_host() {
        // The user who will run there is unknown, so only a node that nobody but its owner may open
        // counts as bad.
        return (node.mode & 0o066 == 0).then(|| bad(node, by_mode()));
    }
    let writes = !node.file.ends_with(&NVMAP[1..]);
    let needs = if writes { 0o6 } else { 0o4 };
    let allows = |bits: u32| bits & needs == needs;
    let fault = match try_node(node, writes) {
        _ if node.numbers.is_none() => NodeFault::NotANode,
        Access::Granted | Access::Unknown => return None,
        Access::NotPermitted => NodeFault::DeviceRules,
        Access::Denied
            if allows(node.mode) || allows(node.mode >> 3) && is_in(tree, node.group) =>
        {
            NodeFault::SecurityModule
        }
        Access::Denied => by_mode(),
    };
    Some(bad(node, fault))
}

/// Tests access to a node. AppArmor refuses only a real `open`, so the two nodes that can be opened
/// without waking a card are opened too.
fn try_node(node: &Node, writes: bool) -> Access {
    let is_shared = ["nvidiactl", "nvidia-uvm"].iter().any(|name| node.file.ends_with(name));
    let access = node.access(writes);
    if access != Access::Granted || !is_shared || node.numbers.is_none() {
        return access;
    }
    step::path(&node.file);
    match std::fs::OpenOptions::new().read(true).write(true).open(&node.file) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Access::refused_with(&error),
        _ => access,
    }
}

fn is_in(tree: &Tree, group: u32) -> bool {
    let status = tree.text("/proc/self/status").unwrap_or_default();
    let lines = status.lines().filter(|it| it.starts_with("Gid:") || it.starts_with("Groups:"));
    lines.flat_map(str::split_whitespace).any(|word| word.parse() == Ok(group))
}

fn group_name(tree: &Tree, group: u32) -> Option<String> {
    let groups = tree.text("/etc/group").filter(|_| group < FIRST_USER_GROUP)?;
    let is_it = |line: &&str| line.split(':').nth(2).is_some_and(|id| id.parse() == Ok(group));
    groups.lines().find(is_it)?.split(':').next().map(str::to_owned)
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use gpufacts_model::machine::{Module, PciDevice};

    use super::*;
    use crate::system::testing::Files;

    /// A host whose module holds this many cards.
    fn host(cards: usize) -> Kernel {
        let card = |place| PciDevice {
            address: format!("0000:0{place}:00.0"),
            bound_to: Some("nvidia".to_owned()),
            ..PciDevice::default()
        };
        let module =
            Module { release: "580.95.05".parse().unwrap(), read_from: "/sys".into(), kind: None };
        Kernel {
            module: Some(module),
            pci: Some((0..cards).map(card).collect()),
            ..Kernel::default()
        }
    }

    fn missing(kernel: &Kernel, nodes: &[&str]) -> Vec<String> {
        let files = Files::of(&[("/dev/null", "")]);
        nodes.iter().for_each(|name| files.write(&format!("/dev/{name}"), ""));
        let bad = read(&files.tree(), kernel);
        let missing = bad.iter().filter(|node| node.fault == Some(NodeFault::Missing));
        missing.map(|node| node.path.file_name().unwrap().display().to_string()).collect()
    }

    #[test]
    fn each_kind_of_machine_needs_its_own_nodes() {
        let running = Kernel { release: Some("6.8.0".to_owned()), ..Kernel::default() };
        let wsl = Kernel { is_wsl: true, ..running.clone() };
        let jetson = Kernel { is_jetson: true, ..running };
        assert_eq!(missing(&host(1), &[]), ["nvidiactl", "nvidia0", "nvidia-uvm"]);
        assert_eq!(missing(&wsl, &[]), ["dxg"]);
        assert_eq!(missing(&jetson, &[]), ["nvmap"]);
        assert!(missing(&wsl, &["dxg"]).is_empty());
        assert!(missing(&jetson, &["nvmap"]).is_empty());
    }

    #[test]
    fn one_card_of_eight_is_enough() {
        let nodes = ["nvidiactl", "nvidia-uvm", "nvidia5"];
        assert!(missing(&host(8), &nodes).is_empty());
    }

    #[test]
    fn the_nodes_of_cards_and_the_excluded_cards_are_counted() {
        let options = "GpuBlacklist: \"\"\nExcludedGpus: \"GPU-a,GPU-b\"";
        let files =
            [("/dev/nvidia3", ""), ("/dev/nvidiactl", ""), ("/proc/driver/nvidia/params", options)];
        let CardAccess { open_nodes, closed_nodes, excluded_cards } =
            card_access(&Files::of(&files).tree());
        assert_eq!((open_nodes, closed_nodes, excluded_cards), (0, 1, 2));
    }

    #[test]
    fn a_plain_file_is_no_node_and_a_real_one_is() {
        let fault = |path| needed(&Tree::host(), path).and_then(|node| node.fault);
        assert_eq!(fault("/etc/passwd"), Some(NodeFault::NotANode));
        assert_eq!(fault("/dev/null"), None);
    }

    #[test]
    fn a_group_is_named_unless_it_is_a_persons() {
        let files = Files::of(&[("/etc/group", "video:x:44:ann\nann:x:1000:")]);
        let names = [44, 45, 1000].map(|group| group_name(&files.tree(), group));
        assert_eq!(names, [Some("video".to_owned()), None, None]);
    }
}
