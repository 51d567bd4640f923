//! Finds the GPU of this process that a scheduler such as Spark means by an address.

use gpufacts_model::cuda::environment::VISIBLE_DEVICES;
use gpufacts_model::cuda::ordinal_at;

use super::{CudaDevice, Error, Gpus};
use crate::environment::variable;
use crate::waiting::Deadline;

/// The visible GPU that a scheduler's address names: a CUDA ordinal, a UUID or a MIG id.
pub fn resolve(address: &str, deadline: Deadline) -> Result<&'static CudaDevice, Error> {
    let gpus = Gpus::get(deadline)?.all();
    let visible: Vec<_> =
        gpus.iter().map(|gpu| (gpu.uuid(deadline.brief()).ok(), gpu.capability)).collect();
    Ok(&gpus[ordinal_at(address, &visible, variable(VISIBLE_DEVICES).as_deref())?])
}
