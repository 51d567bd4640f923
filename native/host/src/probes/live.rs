//! The last step of gathering: adds each GPU's status, free memory and attributes to a `Machine`.

use std::collections::{BTreeMap, BTreeSet};

use gpufacts_model::cuda::attribute::{COMPUTE_MODE, EXCLUSIVE};
use gpufacts_model::machine::{Machine, Part, Status};

use super::driver;
use super::wanted::{Detail, Wanted};
use crate::cuda::Gpus;
use crate::nvml::Reading;
use crate::waiting::Deadline;

pub(super) fn add(machine: &mut Machine, wanted: Wanted, deadline: Deadline) {
    let detail = wanted.cuda.filter(|&detail| detail != Detail::Identity);
    machine.statuses = statuses(machine, detail.is_some(), wanted.every_status, deadline);
    // A diagnosis wants no details of the GPUs, except for the compute mode.
    let detail = detail.or(wanted.cuda.filter(|_| wanted.health));
    let (Some(detail), Part::Found { value: gpus }, Some(known)) =
        (detail, &mut machine.cuda, Gpus::known())
    else {
        return;
    };
    for (gpu, device) in gpus.iter_mut().zip(known.all()) {
        let Some(identity) = gpu.identity.found() else { continue };
        let status = machine.statuses.get(&identity.uuid.to_string());
        let own = match detail {
            Detail::Identity => None,
            // A listing asks the thread's context, so as to agree with `memGetInfo`. A report does
            // not, because that call cannot have a deadline.
            Detail::Listing => {
                device.shared_memory().or_else(|| device.memory_of_context().ok()?)
            }
            Detail::Report => device.shared_memory(),
        };
        gpu.free_memory_bytes = own.map(|memory| memory.free).or_else(|| status?.free_memory_bytes);
        gpu.attributes = driver::attributes(device, detail, deadline.at_least(super::GRACE));
        gpu.is_in_own_use = gpu.attribute(COMPUTE_MODE) == Some(EXCLUSIVE)
            && device.is_in_use(deadline.at_least(super::GRACE));
    }
}

fn statuses(
    machine: &Machine,
    of_cuda: bool,
    of_others: bool,
    deadline: Deadline,
) -> BTreeMap<String, Status> {
    let gpus = machine.cuda.found().filter(|_| of_cuda).into_iter().flatten();
    let from_cuda = gpus.filter_map(|gpu| Some(gpu.identity.found()?.uuid.to_string()));
    let others = [&machine.opencl, &machine.vulkan].into_iter().filter(|_| of_others);
    let others = others.filter_map(Part::found).flat_map(|found| &found.devices);
    let others =
        others.filter_map(|device| device.uuid.clone()).filter(|uuid| Status::covers(uuid));
    let uuids: BTreeSet<String> = from_cuda.chain(others).collect();

    if let Part::TimedOut(stall) = &machine.nvml {
        let absent = Status::default().or_absent_because(&stall.to_string());
        return uuids.into_iter().map(|uuid| (uuid, absent.clone())).collect();
    }
    // Even if another probe used up the deadline, the healthy GPUs get a moment to give their
    // figures.
    let deadline = deadline.at_least(super::GRACE);
    let readings: Vec<Reading> = uuids.iter().map(|uuid| Reading::start(uuid, deadline)).collect();
    let deadline = deadline.brief();
    uuids.into_iter().zip(readings.into_iter().map(|reading| reading.wait(deadline))).collect()
}
