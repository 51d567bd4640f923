//! Reads how much memory each visible GPU has left, and who holds it where a context would not fit.

use std::fs;

use gpufacts_model::machine::{Holder, Identity, Machine, Part, Room};

use super::GRACE;
use crate::cuda::{CudaDevice, Gpus};
use crate::nvml;
use crate::system::Tree;
use crate::waiting::{Deadline, Lane};

/// What `/proc/self/ns/pid` leads to outside every container, from the kernel's `proc_ns.h`.
const FIRST_PID_NAMESPACE: &str = "pid:[4026531836]";

pub(super) fn add(machine: &mut Machine, deadline: Deadline) {
    let has_nvml = machine.nvml.found().is_some();
    let (Part::Found { value: gpus }, Some(known)) = (&mut machine.cuda, Gpus::known()) else {
        return;
    };
    // The GPUs share one brief wait, so that a hung NVML is not waited for once for each.
    let deadline = deadline.brief();
    for (gpu, device) in gpus.iter_mut().zip(known.all()) {
        gpu.room =
            gpu.identity.found().map(|it| read(device, it, has_nvml, deadline.at_least(GRACE)));
    }
}

fn read(device: &'static CudaDevice, gpu: &Identity, has_nvml: bool, deadline: Deadline) -> Room {
    let of_system = gpu.integrated.then(|| Tree::own().memory()).flatten();
    let of_nvml = || has_nvml.then(|| nvml::free_memory(gpu.uuid, deadline).ok()).flatten();
    let mut room = Room {
        free_bytes: of_system.map(|memory| memory.available).or_else(of_nvml),
        has_own_context: device.has_threads_context().unwrap_or(false)
            || device.is_in_use(deadline),
        holders: None,
    };
    if room.is_short()
        && has_nvml
        && let Ok(holders) = nvml::holders(gpu.uuid, deadline)
    {
        // A context that is not the primary one shows only in this list.
        room.has_own_context |= holders.iter().any(|holder| holder.pid == std::process::id());
        room.holders = Some(with_names(holders, deadline));
    }
    room
}

fn with_names(holders: Vec<Holder>, deadline: Deadline) -> Vec<Holder> {
    // Reading another process's files waits for that process's locks.
    static LANE: Lane = Lane::new("gpufacts-names");
    let (unnamed, named) =
        (holders.clone(), |holder: Holder| Holder { name: name_of(holder.pid), ..holder });
    LANE.ask(deadline, move || holders.into_iter().map(named).collect()).unwrap_or(unnamed)
}

/// Some drivers give the host's ids in a container. So a process of this namespace lends its name
/// only if this is the host's namespace, or if it has one of NVIDIA's nodes open.
fn name_of(pid: u32) -> Option<String> {
    let is_on_host =
        fs::read_link("/proc/self/ns/pid").is_ok_and(|it| it.as_os_str() == FIRST_PID_NAMESPACE);
    let has_node_open = || {
        let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        open.any(|entry| {
            fs::read_link(entry.path()).is_ok_and(|it| it.as_os_str() == "/dev/nvidiactl")
        })
    };
    let tree = Tree::own();
    (tree.is_host() && (is_on_host || has_node_open()))
        .then(|| tree.text(&format!("/proc/{pid}/comm")))?
}
