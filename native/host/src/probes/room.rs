//! Reads how much memory each visible GPU has left, and who holds it where a context would not fit.

use gpufacts_model::machine::{Identity, Machine, Part, Room};

use super::GRACE;
use crate::cuda::{CudaDevice, Gpus};
use crate::nvml;
use crate::system::process_names::with_names;
use crate::waiting::Deadline;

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
    let of_nvml = || has_nvml.then(|| nvml::free_memory(gpu.uuid, deadline).ok()).flatten();
    let mut room = Room {
        free_bytes: device.shared_memory().map(|memory| memory.free).or_else(of_nvml),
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
