//! Which CUDA a library was built for, and whether a driver and a GPU can run that one.

use std::cmp::Reverse;

use gpufacts_model::CudaVersion;

use crate::application::Binary;
use crate::fatbin::TargetGpu;
use crate::needs::{oldest_cuda, uses_driver};
use crate::projects;

/// Whether the file has GPU code, or is or needs one of CUDA's libraries.
pub(super) fn is_for_cuda(binary: &Binary) -> bool {
    let is_cudas = |name: &String| uses_driver(name) || projects::is_for_cuda(name);
    binary.code.is_some() || binary.needed().iter().chain([&binary.soname()]).any(is_cudas)
}

/// The oldest CUDA major that has libraries of all these names, and the name that shows it.
pub(super) fn cuda_of<'all>(names: impl Iterator<Item = &'all str>) -> Option<(u32, &'all str)> {
    names
        .filter_map(|name| Some((oldest_cuda(name)?, name)))
        .min_by_key(|(major, _)| Reverse(*major))
}

/// Why a build for this CUDA major cannot run on the GPU, and what to do. The text follows the
/// library's name, and `evidence` is the name that shows the major.
pub(super) fn fault(major: u32, evidence: &str, gpu: TargetGpu) -> Option<String> {
    obstacle(major, gpu)
        .map(|rest| format!("is a build for CUDA {major}, as {evidence} shows, and {rest}"))
}

/// The end of that text, from the clause about the driver or the GPU.
pub(super) fn obstacle(major: u32, gpu: TargetGpu) -> Option<String> {
    // The card comes first, since no driver helps one that this CUDA has dropped. A capability that
    // was only renamed is still served, under its other name.
    let last = gpu.capability.last_toolkit().filter(|_| gpu.capability.alias().is_none());
    if let Some(last) = last.filter(|last| last.major < major) {
        return Some(format!(
            "the last CUDA for a GPU of capability {} is {last}. Use a build for CUDA {}.",
            gpu.capability,
            gpu.level.map_or(last, |level| level.min(last)).major
        ));
    }
    let level = gpu.level.filter(|level| level.major < major)?;
    let driver = gpu.driver_to_install(CudaVersion::new(major, 0));
    Some(format!(
        "the driver is for CUDA {level}. Install {driver}, or use a build for CUDA {}.",
        level.major
    ))
}
