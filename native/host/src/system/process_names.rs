//! Gives a GPU's processes their names, where the driver's ids are surely those of this namespace.

use std::fs;

use gpufacts_model::machine::Holder;

use super::tree::Tree;
use crate::waiting::{Deadline, Lane};

/// What `/proc/self/ns/pid` leads to outside every container, from the kernel's `proc_ns.h`.
const FIRST_PID_NAMESPACE: &str = "pid:[4026531836]";

pub(crate) fn with_names(holders: Vec<Holder>, deadline: Deadline) -> Vec<Holder> {
    // Reading another process's files waits for that process's locks.
    static LANE: Lane = Lane::new("gpufacts-names");
    let unnamed = holders.clone();
    let named = |holder: Holder| Holder { name: name_of(holder.pid), ..holder };
    LANE.ask(deadline, move || holders.into_iter().map(named).collect()).unwrap_or(unnamed)
}

/// Whether this process has the id by which the driver knows it, whichever driver that is.
pub(crate) fn is_on_host() -> bool {
    cfg!(windows)
        || fs::read_link("/proc/self/ns/pid").is_ok_and(|it| it.as_os_str() == FIRST_PID_NAMESPACE)
}

/// Some drivers give the host's ids in a container. So a process of this namespace lends its name
/// only if this is the host's namespace, or if it has CUDA's node open.
fn name_of(pid: u32) -> Option<String> {
    let has_node_open = || {
        let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        open.any(|entry| {
            fs::read_link(entry.path()).is_ok_and(|it| it.as_os_str() == "/dev/nvidia-uvm")
        })
    };
    let tree = Tree::own();
    if tree.is_host() && !is_on_host() && !has_node_open() {
        return None;
    }
    tree.text(&format!("/proc/{pid}/comm"))
}
