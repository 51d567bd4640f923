//! The GPUs that an initialised driver shows, and which of them is current.

use std::sync::LazyLock;
use std::time::Duration;

use gpufacts_model::ComputeCapability;

use super::{CudaDevice, Driver, Error};
use crate::once::UntilSuccess;
use crate::waiting::{Deadline, Probe};

/// The visible GPUs. The driver fixes them when it initialises, so they are read once.
pub struct Gpus {
    driver: &'static Driver,
    devices: Vec<CudaDevice>,
}

static GPUS: UntilSuccess<Gpus> = UntilSuccess::new();

impl Gpus {
    /// Initialises the driver on a thread of its own, and lists the GPUs. That creates no context.
    /// Once it has succeeded, later calls return the same list.
    pub fn get(deadline: Deadline) -> Result<&'static Self, Error> {
        static START: Probe<Result<&'static Gpus, Error>> = Probe::new("gpufacts-init");
        GPUS.get().map_or_else(|| Error::dated(START.start(Self::initialise).wait(deadline)?), Ok)
    }

    /// [`Self::get`] on the calling thread, with no deadline.
    pub(super) fn initialise() -> Result<&'static Self, Error> {
        GPUS.get_or_try(|| {
            let driver = Driver::load()?;
            let handles = driver.initialise()?.into_iter().enumerate();
            let devices = handles.map(|(ordinal, handle)| CudaDevice::new(driver, ordinal, handle));
            Ok(Self { driver, devices: devices.collect::<Result<_, _>>()? })
        })
    }

    /// What [`Self::get`] gave, if it has succeeded.
    #[inline]
    pub fn known() -> Option<&'static Self> {
        GPUS.get()
    }

    /// Whether [`Self::get`] need not wait for the driver to start: it has succeeded before, or the
    /// calling thread has a context. All calls of this together wait a tenth of a second at most.
    pub fn has_started() -> bool {
        static LOADED_BY: LazyLock<Deadline> =
            LazyLock::new(|| Deadline::after(Duration::from_millis(100)));
        if Self::known().is_some() {
            return true;
        }
        let driver =
            if LOADED_BY.left().is_zero() { Driver::known() } else { Driver::get(*LOADED_BY).ok() };
        driver.is_some_and(|driver| driver.has_context().unwrap_or(false))
    }

    /// Every visible GPU, by ordinal. Never empty.
    pub fn all(&self) -> &[CudaDevice] {
        &self.devices
    }

    /// The GPU with this CUDA ordinal.
    pub fn by_ordinal(&self, ordinal: i64) -> Result<&CudaDevice, Error> {
        let device = usize::try_from(ordinal).ok().and_then(|index| self.devices.get(index));
        device.ok_or(Error::BadOrdinal { ordinal, count: self.devices.len() })
    }

    /// The GPU whose UUID prints as `uuid`. A GPU that gives no UUID does not hide the others.
    pub fn by_uuid(
        &'static self,
        uuid: &str,
        deadline: Deadline,
    ) -> Result<&'static CudaDevice, Error> {
        let mut first_failure = None;
        // The brief round gets past a GPU that hangs, and the second waits for one that is only slow.
        for is_brief in [true, false] {
            first_failure = None;
            for device in &self.devices {
                match device.uuid(if is_brief { deadline.brief() } else { deadline }) {
                    Ok(own) if own.to_string() == uuid => return Ok(device),
                    other => first_failure = first_failure.or(other.err()),
                }
            }
        }
        Err(first_failure.unwrap_or_else(|| Error::NotVisible(uuid.to_owned())))
    }

    /// The capability of every visible GPU, unless they differ.
    pub fn shared_capability(&self) -> Option<ComputeCapability> {
        let first = self.devices[0].capability;
        self.devices.iter().all(|device| device.capability == first).then_some(first)
    }

    /// The GPU that the calling thread's work would go to, where no scheduler has given out any.
    pub fn current(&self) -> Result<&CudaDevice, Error> {
        self.find_current()
    }

    /// [`Self::current`], for callers in a hot loop. With no error to pass back, the result fits in
    /// registers.
    pub fn current_or_none(&self) -> Option<&CudaDevice> {
        self.find_current().ok()
    }

    /// The GPU that is the calling thread's own, if it has a task or a context. Of a task's several
    /// GPUs, this is the one that holds the thread's context, or else the first.
    pub fn of_thread(&self, ordinals_of_task: &[i32]) -> Result<Option<&CudaDevice>, Error> {
        let context = self.context_ordinal()?.map(|ordinal| &self.devices[ordinal]);
        let Some(&first) = ordinals_of_task.first() else { return Ok(context) };
        match context {
            Some(gpu) if ordinals_of_task.contains(&(gpu.ordinal as i32)) => Ok(Some(gpu)),
            _ => self.by_ordinal(first.into()).map(Some),
        }
    }

    #[inline(always)]
    fn find_current(&self) -> Result<&CudaDevice, Error> {
        let ordinal = match self.context_ordinal()? {
            Some(ordinal) => ordinal,
            None => self.only_primary_context_or_0()?,
        };
        Ok(&self.devices[ordinal])
    }

    #[inline(always)]
    fn context_ordinal(&self) -> Result<Option<usize>, Error> {
        let handle = self.driver.context_device()?;
        Ok(handle.and_then(|on| self.devices.iter().position(|gpu| gpu.handle == on)))
    }

    /// The ordinal of the only GPU that has an active primary context, or 0 if none or several do.
    /// A process that works on one GPU means that one, even on a thread that has not used it yet.
    #[inline(always)]
    fn only_primary_context_or_0(&self) -> Result<usize, Error> {
        let mut only = 0;
        for device in self.devices.iter().rev() {
            // GPU 0 comes last. If no other GPU is active, the answer is 0 whatever its state, so
            // that call is saved.
            let matters = device.ordinal > 0 || only > 0;
            if matters && self.driver.has_active_primary_context(device.handle)? {
                if only > 0 {
                    return Ok(0);
                }
                only = device.ordinal;
            }
        }
        Ok(only)
    }
}
