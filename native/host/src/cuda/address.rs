//! Finds the GPU of this process that a scheduler such as Spark means by an address.

use gpufacts_model::cuda::environment::VISIBLE_DEVICES;
use gpufacts_model::cuda::{as_ordinal, ordinal_at};

use super::{CudaDevice, Error, Gpus};
use crate::environment::variable;
use crate::waiting::Deadline;

/// The visible GPU that a scheduler's address names: a CUDA ordinal, a UUID or a MIG id.
pub fn resolve(address: &str, deadline: Deadline) -> Result<&'static CudaDevice, Error> {
    let gpus = Gpus::get(deadline)?.all();
    // This runs at every question of a thread that has no task, and an ordinal needs no UUID, which
    // a hung GPU would make it wait for.
    if let Some(gpu) = as_ordinal(address).and_then(|ordinal| gpus.get(ordinal)) {
        return Ok(gpu);
    }
    let visible: Vec<_> =
        gpus.iter().map(|gpu| (gpu.uuid(deadline.brief()).ok(), gpu.capability)).collect();
    Ok(&gpus[ordinal_at(address, &visible, variable(VISIBLE_DEVICES).as_deref())?])
}

/// Whether the GPUs at these addresses have one capability. An address that names no GPU is left
/// out, since no task can work on it.
pub fn are_alike(addresses: &[String], deadline: Deadline) -> bool {
    let gpus = addresses.iter().filter_map(|address| resolve(address, deadline).ok());
    let capabilities: Vec<_> = gpus.map(|gpu| gpu.capability).collect();
    capabilities.windows(2).all(|pair| pair[0] == pair[1])
}
