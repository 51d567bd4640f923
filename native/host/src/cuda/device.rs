//! One GPU that CUDA shows to this process, and the questions that can be asked of it.

use gpufacts_model::cuda::{attribute, code};
use gpufacts_model::machine::{Identity, NoAnswer};
use gpufacts_model::{ComputeCapability, Uuid};

use super::driver::Handle;
use super::{Driver, Error, MemoryInfo, module_files};
use crate::nvml;
use crate::nvml::Nvml;
use crate::once::UntilSuccess;
use crate::system::Tree;
use crate::waiting::{Deadline, Lane};

/// Calls into an initialised driver are made here, since some of them reach the GPU, and so hang if
/// the GPU does.
pub(crate) static LANE: Lane = Lane::new("gpufacts-cuda");

/// A GPU, or a MIG instance, that the driver shows to this process.
pub struct CudaDevice {
    driver: &'static Driver,
    pub(super) handle: Handle,
    /// CUDA's number for it, which holds only in this process.
    pub ordinal: usize,
    /// Its compute capability.
    pub capability: ComputeCapability,
    /// This GPU's UUID and identity are read here. Each GPU has a thread of its own, so that one
    /// that hangs does not hide the others.
    lane: Lane,
    is_integrated: bool,
    uuid: UntilSuccess<Uuid>,
    identity: UntilSuccess<Identity>,
}

impl CudaDevice {
    pub(super) fn new(
        driver: &'static Driver,
        ordinal: usize,
        handle: Handle,
    ) -> Result<Self, Error> {
        let major = driver.attribute(handle, attribute::COMPUTE_CAPABILITY_MAJOR)?;
        let minor = driver.attribute(handle, attribute::COMPUTE_CAPABILITY_MINOR)?;
        let capability = ComputeCapability::reported(major, minor)
            .ok_or_else(|| Error::Nonsense(format!("compute capability {major}.{minor}")))?;
        Ok(Self {
            driver,
            handle,
            ordinal,
            capability,
            lane: Lane::new("gpufacts-gpu"),
            is_integrated: driver.attribute(handle, attribute::INTEGRATED).is_ok_and(|it| it != 0),
            uuid: UntilSuccess::new(),
            identity: UntilSuccess::new(),
        })
    }

    /// The UUID, which is the instance's own under MIG.
    pub fn uuid(&'static self, deadline: Deadline) -> Result<Uuid, Error> {
        self.uuid.get().map_or_else(
            || self.lane.ask(self.lane.shorten(deadline), || self.read_uuid())?,
            |uuid| Ok(*uuid),
        )
    }

    fn read_uuid(&self) -> Result<Uuid, Error> {
        let ask = || match self.driver.uuid(self.handle) {
            Err(Error::MissingSymbol(_)) => self.uuid_under_old_driver(),
            answer => answer,
        };
        self.uuid.get_or_try(ask).copied()
    }

    /// Before branch 396, libcuda has no function for the UUID. The kernel's file comes first,
    /// since NVML may hang.
    fn uuid_under_old_driver(&self) -> Result<Uuid, Error> {
        let address = self.driver.pci_address(self.handle)?;
        let from_nvml = || Uuid::parse(&Nvml::load().ok()?.gpu_at_address(&address)?.uuid().ok()?);
        module_files::uuid_of_card(&Tree::own(), &address).or_else(from_nvml).ok_or(Error::NoUuid)
    }

    /// Reads a `CUdevice_attribute` now. `None` if this driver does not know the id.
    pub fn attribute(&'static self, id: i32, deadline: Deadline) -> Result<Option<i32>, Error> {
        LANE.ask(deadline, move || self.read_attribute(id))?
    }

    /// [`Self::attribute`], for work that is already on [`LANE`].
    pub(crate) fn read_attribute(&self, id: i32) -> Result<Option<i32>, Error> {
        match self.driver.attribute(self.handle, id) {
            Err(Error::Call { code: code::INVALID_VALUE, .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    /// The facts that never change. They are read once and kept.
    pub fn identity(&'static self, deadline: Deadline) -> Result<&'static Identity, Error> {
        self.identity.get().map_or_else(|| self.lane.ask(deadline, || self.read_identity())?, Ok)
    }

    fn read_identity(&self) -> Result<&Identity, Error> {
        self.identity.get_or_try(|| self.ask_identity())
    }

    fn ask_identity(&self) -> Result<Identity, Error> {
        let read = |id| self.driver.attribute(self.handle, id);
        let dimensions = |[x, y, z]: [i32; 3]| Ok::<_, Error>([read(x)?, read(y)?, read(z)?]);
        Ok(Identity {
            ordinal: self.ordinal,
            name: self.driver.name(self.handle)?,
            uuid: self.read_uuid()?,
            pci_address: self.driver.pci_address(self.handle)?,
            compute_capability: self.capability,
            total_memory_bytes: self.driver.total_memory(self.handle)?,
            multiprocessor_count: read(attribute::MULTIPROCESSOR_COUNT)?,
            integrated: read(attribute::INTEGRATED)? != 0,
            warp_size: read(attribute::WARP_SIZE)?,
            max_threads_per_block: read(attribute::MAX_THREADS_PER_BLOCK)?,
            max_block_dimensions: dimensions(attribute::MAX_BLOCK_DIM)?,
            max_grid_dimensions: dimensions(attribute::MAX_GRID_DIM)?,
            max_shared_memory_per_block_bytes: read(attribute::MAX_SHARED_MEMORY_PER_BLOCK)?,
            max_registers_per_block: read(attribute::MAX_REGISTERS_PER_BLOCK)?,
        })
    }

    /// Free and total memory. If the calling thread has a context on this GPU, the context is
    /// asked. Otherwise NVML is, because a context made for the question would itself take half a
    /// gigabyte. A GPU that shares the system's memory gives the system's figures.
    pub fn memory(&'static self, deadline: Deadline) -> Result<MemoryInfo, Error> {
        if let Some(memory) = self.shared_memory() {
            return Ok(memory);
        }
        if let Some(memory) = self.memory_of_context()? {
            return Ok(memory);
        }
        let free =
            nvml::free_memory(self.uuid(deadline)?, deadline).map_err(|error| Error::Nvml {
                question: "free memory, on a thread with no CUDA context,",
                reason: error.to_string(),
                timed_out: matches!(error, nvml::Error::NoAnswer(NoAnswer::TimedOut(_))),
            })?;
        let total = LANE.ask(deadline, || self.driver.total_memory(self.handle))??;
        Ok(MemoryInfo { free, total })
    }

    /// The system's memory, if this GPU has none of its own. On such a GPU NVML refuses to answer,
    /// and a context counts the kernel's reclaimable cache as used.
    pub(crate) fn shared_memory(&self) -> Option<MemoryInfo> {
        if !self.is_integrated {
            return None;
        }
        Tree::own()
            .memory()
            .map(|system| MemoryInfo { free: system.available, total: system.total })
    }

    /// Whether this process is known to have a primary context on this GPU.
    pub(crate) fn is_in_use(&'static self, deadline: Deadline) -> bool {
        let ask = || self.driver.has_active_primary_context(self.handle).unwrap_or(false);
        LANE.ask(LANE.shorten(deadline), ask).unwrap_or(false)
    }

    /// Whether the calling thread has a context on this GPU.
    pub fn has_threads_context(&self) -> Result<bool, Error> {
        Ok(self.driver.context_device()? == Some(self.handle))
    }

    /// The memory that the calling thread's context sees, if it has one on this GPU.
    pub(crate) fn memory_of_context(&self) -> Result<Option<MemoryInfo>, Error> {
        if !self.has_threads_context()? {
            return Ok(None);
        }
        self.driver.context_memory()
    }
}
