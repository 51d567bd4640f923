//! The GPU, driver and environment that a library's GPU code is judged against.

use gpufacts_model::cards::Support;
use gpufacts_model::cuda::JitVariables;
use gpufacts_model::{ComputeCapability, CudaVersion, OperatingSystem, drivers};

/// The capabilities of Tegra GPUs that share their major with other GPUs.
const TEGRA: [(u16, u16); 5] = [(3, 2), (5, 3), (6, 2), (7, 2), (8, 7)];

/// A GPU under a driver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TargetGpu {
    /// The hardware.
    pub capability: ComputeCapability,
    /// The driver's CUDA version. `None` stands for a driver that is new enough.
    pub level: Option<CudaVersion>,
    /// The driver's branch, such as 535, where the user named a release or a CUDA version.
    pub driver_branch: Option<u32>,
    /// What the process's environment asks of the driver.
    pub jit: JitVariables,
    /// The system whose driver releases a remedy names.
    pub system: OperatingSystem,
}

/// Whether this is a Tegra GPU, which runs no cubin but one for its own capability.
pub(super) fn is_tegra(capability: ComputeCapability) -> bool {
    TEGRA.contains(&(capability.major, capability.minor))
}

impl TargetGpu {
    /// A GPU in a process that sets none of the [`JitVariables`].
    pub fn new(capability: ComputeCapability, level: Option<CudaVersion>) -> Self {
        Self {
            capability,
            level,
            driver_branch: None,
            jit: JitVariables::default(),
            system: OperatingSystem::HOST,
        }
    }

    /// A GPU that the user named, with the driver's CUDA version. That version implies a branch,
    /// which may have dropped the GPU. A real machine needs no such rule, since its driver runs its
    /// GPUs.
    pub fn named(capability: ComputeCapability, level: Option<CudaVersion>) -> Self {
        let driver_branch = level.and_then(drivers::first_branch_for);
        Self { driver_branch, ..Self::new(capability, level) }
    }

    /// The words that follow "Install" for the oldest driver that supports this CUDA version.
    pub(crate) fn driver_to_install(self, needed: CudaVersion) -> String {
        let release = match needed.minor {
            0 => drivers::minimum_driver(needed, self.system),
            _ => drivers::driver_for(needed, self.system),
        };
        match release {
            Some(release) => format!("driver {release} or newer"),
            None => format!("a driver for CUDA {needed} or newer"),
        }
    }

    pub(super) fn supports(self, needed: CudaVersion) -> bool {
        self.level.is_none_or(|level| level >= needed)
    }

    pub(super) fn with_any_driver(self) -> Self {
        Self { level: None, ..self }
    }

    pub(super) fn without_variables(self) -> Self {
        Self { jit: JitVariables::default(), ..self }
    }

    /// Whether this GPU runs cubins for earlier capabilities of the same major version. A Tegra
    /// does not, except that Orin is reported to from CUDA 13.2. That is relied on only where the
    /// driver's CUDA version is known.
    pub(super) fn takes_earlier_cubins(self) -> bool {
        let is_orin = self.capability == ComputeCapability::new(8, 7);
        !is_tegra(self.capability) || is_orin && self.level >= Some(CudaVersion::new(13, 2))
    }

    /// If this driver is too new for the GPU, the last driver branch that runs it.
    pub(super) fn is_dropped_by_its_driver(self) -> Option<u32> {
        Support::of(self.capability).last_branch.filter(|&last| self.driver_branch > Some(last))
    }

    /// If this driver is too old for the GPU, the CUDA version of the first driver that knows it.
    pub(super) fn is_newer_than_its_driver(self) -> Option<CudaVersion> {
        let names = [Some(self.capability), self.capability.alias()].into_iter().flatten();
        names.filter_map(ComputeCapability::first_toolkit).min().filter(|&it| !self.supports(it))
    }
}
