//! Which probes each question needs. No other is started or waited for.

use gpufacts_model::machine::Api;

/// The probes to run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wanted {
    pub(crate) kernel: bool,
    /// Without this, the installed libraries are still searched for once CUDA has failed, provided
    /// that `kernel` is wanted.
    pub(crate) libraries: bool,
    pub(crate) driver: bool,
    pub(crate) cuda: Option<Detail>,
    pub(crate) nvml: bool,
    /// This needs `nvml`.
    pub(crate) health: bool,
    /// The status of NVIDIA's GPUs that only OpenCL or Vulkan shows.
    pub(crate) every_status: bool,
    /// The memory that each GPU has left. This needs `cuda` and `nvml`.
    pub(crate) room: bool,
    /// The limits and the sandbox of the process. This needs `cuda`.
    pub(crate) confinement: bool,
    pub(crate) toolkits: bool,
    pub(crate) runtime: bool,
    pub(crate) opencl: bool,
    pub(crate) vulkan: bool,
}

/// How much to read of each GPU that CUDA shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    Identity,
    /// Also the status, and the attributes that a listing shows.
    Listing,
    /// Also the status, and every attribute, so that the GPU can be simulated.
    Report,
}

impl Wanted {
    /// The visible GPUs and the driver's CUDA version.
    pub fn gpus() -> Self {
        Self { driver: true, cuda: Some(Detail::Identity), ..Self::default() }
    }

    /// The visible GPUs, and all that the rules of a card's health read.
    pub fn health() -> Self {
        Self { kernel: true, nvml: true, health: true, ..Self::gpus() }
    }

    /// The toolkits alone.
    pub fn toolkits() -> Self {
        Self { toolkits: true, ..Self::default() }
    }

    /// The runtime alone.
    pub fn runtime() -> Self {
        Self { runtime: true, ..Self::default() }
    }

    /// All that can show why the driver's library does not load.
    pub fn files() -> Self {
        Self { kernel: true, libraries: true, ..Self::default() }
    }

    /// These probes, for a caller who already has CUDA's answer.
    pub fn without_cuda(self) -> Self {
        Self { cuda: None, room: false, confinement: false, ..self }
    }

    /// The places where the driver's release can be read.
    pub fn release() -> Self {
        Self { kernel: true, driver: true, nvml: true, ..Self::default() }
    }

    /// All that the doctor's rules read.
    pub fn diagnosis() -> Self {
        let cuda = Some(Detail::Identity);
        Self {
            cuda,
            room: true,
            confinement: true,
            toolkits: true,
            runtime: true,
            ..Self::causes()
        }
    }

    /// All that can show why CUDA did not start.
    pub fn causes() -> Self {
        Self { libraries: true, health: true, ..Self::release() }
    }

    /// The devices of these APIs.
    pub fn listing(apis: &[Api]) -> Self {
        let for_cuda = Self { cuda: Some(Detail::Listing), ..Self::release() };
        Self {
            opencl: apis.contains(&Api::Opencl),
            vulkan: apis.contains(&Api::Vulkan),
            ..if apis.contains(&Api::Cuda) { for_cuda } else { Self::default() }
        }
    }

    /// These probes, and the status of every NVIDIA GPU that any of the APIs shows.
    pub fn with_every_status(self) -> Self {
        Self { every_status: true, ..self }
    }

    /// Everything.
    pub fn report() -> Self {
        let cuda = Some(Detail::Report);
        Self { cuda, opencl: true, vulkan: true, every_status: true, ..Self::diagnosis() }
    }
}
