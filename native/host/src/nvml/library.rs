//! Safe calls into NVML.
#![allow(unsafe_code)]

use std::ffi::c_uint;
use std::ptr;

use gpufacts_model::{ComputeCapability, DriverRelease};

use super::error::{Error, NOT_SUPPORTED};
use super::sys;
use crate::dylib;
use crate::once::UntilSuccess;
use crate::system::{Tree, descriptors};
use crate::waiting::{Deadline, Lane};

/// Calls an NVML function and checks its result. Needs an `unsafe` block around it.
macro_rules! call {
    ($nvml:expr, $name:ident($($argument:expr),*)) => {{
        $crate::waiting::step::call(stringify!($name));
        match $nvml.functions.$name.get().map(|function| function($($argument),*)) {
            Ok(0) => Ok(()),
            Ok(code) => Err(Error::Call { function: $nvml.functions.$name.name, code }),
            Err(missing) => Err(Error::from(missing)),
        }
    }};
}

pub(super) use call;

/// Calls an NVML function whose arguments are a GPU, any plain numbers or pointers to locals, and
/// last a pointer for its result. Returns that result.
macro_rules! read {
    ($gpu:expr, $name:ident($($number:expr),*)) => {{
        let mut value = Default::default();
        // SAFETY: the handle is NVML's, and each pointer is to a local of the declared type.
        unsafe { call!($gpu.nvml, $name($gpu.handle, $($number,)* &mut value)) }.map(|()| value)
    }};
}

pub(super) use read;

/// The first driver branch that has MIG.
const FIRST_WITH_MIG: u32 = 450;

/// NVML, initialised.
///
/// It is never shut down: that would add 4 ms to the first answer, and without persistence mode it
/// lets the GPU power down just before CUDA needs it. NVML counts initialisations, so another
/// user's shutdown does not affect this one.
pub struct Nvml {
    pub(super) functions: sys::Functions,
}

static NVML: UntilSuccess<Nvml> = UntilSuccess::new();

static LANE: Lane = Lane::new("gpufacts-nvml");

impl Nvml {
    /// NVML, started on another thread. A start that has already been hung for as long as the
    /// deadline allows is not waited for again.
    pub fn get(deadline: Deadline) -> Result<&'static Self, Error> {
        NVML.get().map_or_else(|| LANE.ask(LANE.shorten(deadline), Self::load)?, Ok)
    }

    /// Loads and initialises NVML on the calling thread, with no deadline. Once that has succeeded,
    /// later calls return the same value.
    pub(crate) fn load() -> Result<&'static Self, Error> {
        static LIBRARY: UntilSuccess<&libloading::Library> = UntilSuccess::new();
        let start = || {
            let library = LIBRARY.get_or_try(|| dylib::open_driver(sys::LIBRARY))?;
            // SAFETY: this is NVML, and it stays loaded.
            let nvml = Self { functions: unsafe { sys::Functions::find(library) } };
            // SAFETY: no arguments.
            unsafe { call!(nvml, nvmlInit_v2()) }?;
            Ok(nvml)
        };
        NVML.get_or_try(|| descriptors::unless_short(start))
    }

    /// The release of the running kernel driver, as `nvidia-smi` shows it.
    pub fn driver_release(&self) -> Result<DriverRelease, Error> {
        let mut buffer = [0u8; sys::TEXT_SIZE];
        let (text, length) = (buffer.as_mut_ptr().cast(), buffer.len() as c_uint);
        // SAFETY: the length is the buffer's.
        unsafe { call!(self, nvmlSystemGetDriverVersion(text, length)) }?;
        let release = dylib::text(&buffer).parse::<DriverRelease>();
        release.map_err(|error| Error::Nonsense(error.to_string()))
    }

    /// Every physical GPU, in PCI order. Fails if any of them does.
    pub fn gpus(&self) -> Result<Vec<NvmlGpu<'_>>, Error> {
        (0..self.count()?).map(|index| self.gpu_at(index)).collect()
    }

    pub(super) fn count(&self) -> Result<c_uint, Error> {
        let mut count = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(self, nvmlDeviceGetCount_v2(&mut count)) }?;
        Ok(count)
    }

    pub(super) fn gpu_at(&self, index: c_uint) -> Result<NvmlGpu<'_>, Error> {
        let mut handle = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { call!(self, nvmlDeviceGetHandleByIndex_v2(index, &mut handle)) }?;
        Ok(NvmlGpu { nvml: self, handle })
    }

    /// The GPU or MIG instance whose UUID prints as `uuid`.
    pub(super) fn gpu_named(&self, uuid: &str) -> Result<NvmlGpu<'_>, Error> {
        let text = format!("{uuid}\0");
        let mut handle = ptr::null_mut();
        // SAFETY: the text ends in a NUL, and the other pointer is to a local.
        unsafe { call!(self, nvmlDeviceGetHandleByUUID(text.as_ptr().cast(), &mut handle)) }?;
        Ok(NvmlGpu { nvml: self, handle })
    }
}

/// One GPU or MIG instance, as NVML sees it.
#[derive(Clone, Copy)]
pub struct NvmlGpu<'nvml> {
    pub(super) nvml: &'nvml Nvml,
    pub(super) handle: sys::nvmlDevice_t,
}

impl NvmlGpu<'_> {
    /// The UUID as text, with its `GPU-` or `MIG-` prefix.
    pub fn uuid(&self) -> Result<String, Error> {
        let mut buffer = [0u8; sys::TEXT_SIZE];
        let (text, length) = (buffer.as_mut_ptr().cast(), buffer.len() as c_uint);
        // SAFETY: the handle is NVML's, and the length is the buffer's.
        unsafe { call!(self.nvml, nvmlDeviceGetUUID(self.handle, text, length)) }?;
        Ok(dylib::text(&buffer))
    }

    /// The compute capability. Drivers before 384 do not say, so the table of cards answers for them.
    pub fn capability(&self) -> Result<ComputeCapability, Error> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the handle is NVML's, and the pointers are to locals.
        let asked = unsafe {
            call!(
                self.nvml,
                nvmlDeviceGetCudaComputeCapability(self.handle, &mut major, &mut minor)
            )
        };
        if matches!(asked, Err(Error::MissingSymbol(_)))
            && let Some(model) = self.model()
        {
            return Ok(model.capability);
        }
        asked?;
        ComputeCapability::reported(major, minor)
            .ok_or_else(|| Error::Nonsense(format!("compute capability {major}.{minor}")))
    }

    /// Whether the GPU is split into MIG instances. A GPU that has no MIG is not, and nor is one
    /// whose driver is older than MIG.
    pub fn is_mig_enabled(&self) -> Result<bool, Error> {
        let (mut current, mut pending) = (0, 0);
        // SAFETY: the handle is NVML's, and the pointers are to locals.
        let asked = unsafe {
            call!(self.nvml, nvmlDeviceGetMigMode(self.handle, &mut current, &mut pending))
        };
        match asked {
            Err(Error::Call { code: NOT_SUPPORTED, .. }) => Ok(false),
            Err(Error::MissingSymbol(_))
                if self.nvml.driver_release().is_ok_and(|it| it.branch() < FIRST_WITH_MIG) =>
            {
                Ok(false)
            }
            other => other.map(|()| current != sys::NVML_DEVICE_MIG_DISABLE),
        }
    }

    pub(super) fn memory(&self) -> Result<Memory, Error> {
        let mut memory = sys::nvmlMemory_v2_t { version: sys::MEMORY_V2, ..Default::default() };
        // SAFETY: the handle is NVML's, and the struct has the layout that its version names.
        if unsafe { call!(self.nvml, nvmlDeviceGetMemoryInfo_v2(self.handle, &mut memory)) }.is_ok()
        {
            return Ok(Memory { used: memory.used, free: memory.free, is_all_held: true });
        }
        // Drivers before 510 lack the newer call, and others have refused it with various codes.
        let older: Result<sys::nvmlMemory_t, Error> = read!(self, nvmlDeviceGetMemoryInfo());
        match older {
            Ok(it) => Ok(Memory { used: it.used, free: it.free, is_all_held: false }),
            Err(error @ Error::Call { code: NOT_SUPPORTED, .. }) => {
                self.shared_memory().ok_or(error)
            }
            Err(error) => Err(error),
        }
    }

    /// The system's memory, if this GPU has none of its own.
    fn shared_memory(&self) -> Option<Memory> {
        if !self.capability().ok()?.is_integrated() {
            return None;
        }
        let system = Tree::own().memory()?;
        Some(Memory {
            used: system.total - system.available,
            free: system.available,
            is_all_held: false,
        })
    }

    /// The card that holds this MIG instance.
    pub(super) fn card(&self) -> Result<Self, Error> {
        let handle = read!(self, nvmlDeviceGetDeviceHandleFromMigDeviceHandle())?;
        Ok(Self { nvml: self.nvml, handle })
    }

    pub(super) fn utilization(&self) -> Result<sys::nvmlUtilization_t, Error> {
        read!(self, nvmlDeviceGetUtilizationRates())
    }

    pub(super) fn celsius(&self) -> Result<u32, Error> {
        read!(self, nvmlDeviceGetTemperature(sys::NVML_TEMPERATURE_GPU))
    }

    pub(super) fn milliwatts(&self) -> Result<u32, Error> {
        read!(self, nvmlDeviceGetPowerUsage())
    }

    pub(super) fn limit_milliwatts(&self) -> Result<u32, Error> {
        read!(self, nvmlDeviceGetEnforcedPowerLimit())
    }

    pub(super) fn megahertz(&self, clock: c_uint) -> Result<u32, Error> {
        read!(self, nvmlDeviceGetClockInfo(clock))
    }

    pub(super) fn throttle_bits(&self) -> Result<u64, Error> {
        read!(self, nvmlDeviceGetCurrentClocksThrottleReasons())
    }

    /// The errors of one kind since the driver was loaded.
    pub(super) fn ecc_errors(&self, kind: c_uint) -> Result<u64, Error> {
        read!(self, nvmlDeviceGetTotalEccErrors(kind, sys::NVML_VOLATILE_ECC))
    }
}

/// A GPU's memory in bytes. NVML's older call counts the driver's own reserve as used.
pub(super) struct Memory {
    pub(super) used: u64,
    pub(super) free: u64,
    /// All that is used is held by the GPU's processes.
    pub(super) is_all_held: bool,
}
