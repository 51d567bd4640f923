//! Turns the driver's list of a GPU's processes into one that can be believed from here.

use gpufacts_model::machine::{Holder, Status};
use gpufacts_model::usage::{Process, Processes};

use crate::cuda::Gpus;
use crate::nvml;
use crate::system::process_names::{is_on_host, with_names};
use crate::waiting::Deadline;

/// Who holds the memory of the GPU whose UUID prints as `uuid`. This never initialises CUDA.
pub fn read_processes(uuid: &str, deadline: Deadline) -> Processes {
    if !Status::covers(uuid) {
        return Processes::new(Err("NVML knows only NVIDIA's GPUs, by UUID".to_owned()), None);
    }
    let (holders, total) = nvml::holders_and_total(uuid, deadline.brief());
    Processes::new(
        holders.map(|it| identify(it, deadline.brief())).map_err(|error| error.to_string()),
        total,
    )
}

pub(super) fn identify(holders: Vec<Holder>, deadline: Deadline) -> Vec<Process> {
    if holders.is_empty() {
        return Vec::new();
    }
    // In a container, this process's id can be that of another on the host. A context tells them apart.
    let has_context =
        || Gpus::known().is_some_and(|gpus| gpus.all().iter().any(|it| it.is_in_use(deadline)));
    let process = |Holder { pid, name, memory_bytes }| {
        let is_this_process = pid == std::process::id() && (is_on_host() || has_context());
        let name = name.filter(|_| is_this_process || pid != std::process::id());
        Process { pid, name, memory_bytes, is_this_process }
    };
    with_names(holders, deadline).into_iter().map(process).collect()
}
