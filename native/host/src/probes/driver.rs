//! The probes that ask libcuda and NVML.

use gpufacts_model::cuda::attribute;
use gpufacts_model::machine::{Card, Driver, Failure, FailureName, Management, Part, VisibleGpu};

use super::libraries;
use super::wanted::Detail;
use crate::cuda::Gpus;
use crate::environment::variable;
use crate::nvml::Nvml;
use crate::system::{LoadError, Tree};
use crate::waiting::Deadline;
use crate::{cuda, nvml};

/// A report reads every attribute up to this id, which is well past the highest of CUDA 13. The
/// driver refuses the ids that it does not know.
const LAST_ATTRIBUTE: i32 = 255;

pub(super) fn identify(tree: &Tree) -> Part<Driver> {
    let describe = |file: &std::path::Path| {
        let is_preloaded = variable("LD_PRELOAD").is_some_and(|list| list.contains("libcuda.so"));
        let folder = file.parent().unwrap_or(file).to_owned();
        libraries::describe(tree, file.to_owned(), folder, is_preloaded.then_some("LD_PRELOAD"))
    };
    let loaded = cuda::Driver::load();
    Part::of(loaded.map(|it| Driver { level: it.level().ok(), library: it.file().map(describe) }))
}

/// Initialises the driver, and reads each GPU's identity.
pub(super) fn gpus(deadline: Deadline) -> Part<Vec<VisibleGpu>> {
    let describe = |device: &'static cuda::CudaDevice| VisibleGpu {
        capability: device.capability,
        identity: Part::of(device.identity(deadline.at_least(super::GRACE)).cloned()),
        attributes: Vec::new(),
        free_memory_bytes: None,
        is_in_own_use: false,
        room: None,
    };
    Part::of(Gpus::get(deadline).map(|gpus| gpus.all().iter().map(describe).collect()))
}

/// The attributes that the driver gives by the deadline.
pub(super) fn attributes(
    device: &'static cuda::CudaDevice,
    detail: Detail,
    deadline: Deadline,
) -> Vec<(i32, i32)> {
    let ids: Vec<i32> = match detail {
        Detail::Report => (1..=LAST_ATTRIBUTE).collect(),
        Detail::Identity => vec![attribute::COMPUTE_MODE],
        Detail::Listing => vec![attribute::CLOCK_RATE, attribute::L2_CACHE_SIZE],
    };
    let read = move |id| Some((id, device.read_attribute(id).ok()??));
    let read_all = move || ids.into_iter().filter_map(read).collect();
    cuda::LANE.ask(cuda::LANE.shorten(deadline), read_all).unwrap_or_default()
}

pub(super) fn management() -> Part<Management> {
    let card = |gpu: &nvml::NvmlGpu| Ok(Card { uuid: gpu.uuid()?, capability: gpu.capability()? });
    match Nvml::load() {
        Ok(nvml) => Part::Found {
            value: Management {
                release: nvml.driver_release().ok(),
                cards: nvml.gpus().and_then(|gpus| gpus.iter().map(card).collect()).ok(),
            },
        },
        Err(error) => error.into(),
    }
}

impl<T> From<nvml::Error> for Part<T> {
    fn from(error: nvml::Error) -> Self {
        match &error {
            nvml::Error::NoAnswer(fault) => fault.clone().into(),
            nvml::Error::Load(LoadError::Absent(_)) => {
                Self::Absent(Failure::new(FailureName::NoNvml, None, error))
            }
            _ => Self::Failed(Failure::new(FailureName::NvmlFailed, error.code(), error)),
        }
    }
}
