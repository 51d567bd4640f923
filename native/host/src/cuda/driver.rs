//! Safe calls into libcuda. None of them creates a context or changes the thread's device.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};
use std::path::{Path, PathBuf};
use std::ptr;

use gpufacts_model::cuda::code;
use gpufacts_model::{CudaVersion, Uuid};
use serde::Serialize;

use super::{Error, sys};
use crate::dylib;
use crate::once::UntilSuccess;
use crate::system::{descriptors, resolved};
use crate::waiting::{Deadline, Probe, step};

/// Calls a driver function and checks its result. Needs an `unsafe` block around it.
///
/// The plain form records the function's name, so that a timeout can say which call hung. The
/// `unwatched` form does not: it is for questions about the calling thread's own context, which
/// must run on that thread and so cannot have a deadline.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr),*)) => {{
        step::call(stringify!($name));
        call!(unwatched, $driver, $name($($argument),*))
    }};
    (unwatched, $driver:expr, $name:ident($($argument:expr),*)) => {
        match $driver.functions.$name.get().map(|function| function($($argument),*)) {
            Ok(0) => Ok(()),
            Ok(code) => Err($driver.error($driver.functions.$name.name, code)),
            Err(missing) => Err(Error::from(missing)),
        }
    };
}

pub(super) use call;

/// The driver's handle for a GPU.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Handle(pub(super) sys::CUdevice);

/// libcuda, loaded and not necessarily initialised.
pub struct Driver {
    pub(super) functions: sys::Functions,
    file: Option<PathBuf>,
    level: Result<CudaVersion, Error>,
}

static DRIVER: UntilSuccess<Driver> = UntilSuccess::new();

/// A GPU's memory at one moment, in bytes.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct MemoryInfo {
    /// What no process has allocated.
    pub free: u64,
    /// What CUDA can use, which leaves out the driver's reserve.
    pub total: u64,
}

impl Driver {
    /// The libcuda that the system's loader chooses, loaded on a thread of its own.
    pub fn get(deadline: Deadline) -> Result<&'static Self, Error> {
        static LOAD: Probe<Result<&'static Driver, Error>> = Probe::new("gpufacts-load");
        DRIVER.get().map_or_else(|| Error::dated(LOAD.start(Self::load).wait(deadline)?), Ok)
    }

    /// What [`Self::get`] gave, if it has succeeded.
    pub(super) fn known() -> Option<&'static Self> {
        DRIVER.get()
    }

    /// Loads the library on the calling thread, with no deadline. Once that has succeeded, later
    /// calls return the same driver.
    pub(crate) fn load() -> Result<&'static Self, Error> {
        DRIVER.get_or_try(|| {
            let (library, name) = descriptors::unless_short(|| {
                dylib::open_driver_with_its_file(sys::LIBRARY).map_err(Error::from)
            })?;
            // SAFETY: this is libcuda, and it stays loaded.
            let functions = unsafe { sys::Functions::find(library) };
            let file = name.inspect(|name| step::path(name)).and_then(|it| resolved(&it).ok());
            let unasked = Self { functions, file, level: Ok(CudaVersion::new(0, 0)) };
            Ok(Self { level: unasked.ask_level(), ..unasked })
        })
    }

    /// The file that was loaded, with links resolved.
    pub(crate) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The newest CUDA version that the driver supports. Needs no initialisation.
    pub fn level(&self) -> Result<CudaVersion, Error> {
        self.level.clone()
    }

    fn ask_level(&self) -> Result<CudaVersion, Error> {
        let mut version = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(self, cuDriverGetVersion(&mut version)) }?;
        Ok(CudaVersion::decode(version.unsigned_abs()))
    }

    /// Whether this is a real driver that nobody in the process has initialised.
    pub(super) fn is_untouched(&self) -> bool {
        // Before cuInit, cuCtxGetCurrent returns 3 (not initialised). The toolkit's stub returns
        // 34.
        self.has_context().is_err_and(|error| error.code() == Some(code::NOT_INITIALIZED))
    }

    /// Initialises the driver and lists the visible GPUs by ordinal. The list is never empty.
    pub(super) fn initialise(&self) -> Result<Vec<Handle>, Error> {
        // SAFETY: the flags must be 0, and are.
        let start = || unsafe { call!(self, cuInit(0)) };
        // A driver that has started already opens nothing more.
        if self.is_untouched() {
            descriptors::unless_short(start)?;
        } else {
            start()?;
        }
        let mut count = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(self, cuDeviceGetCount(&mut count)) }?;
        if count < 1 {
            return Err(Error::Nonsense(format!("it started, and counts {count} GPUs")));
        }
        (0..count)
            .map(|ordinal| {
                let mut device = 0;
                // SAFETY: the pointer is to a local.
                unsafe { call!(self, cuDeviceGet(&mut device, ordinal)) }?;
                Ok(Handle(device))
            })
            .collect()
    }

    pub(super) fn attribute(&self, device: Handle, id: i32) -> Result<i32, Error> {
        let mut value = 0;
        // SAFETY: the pointer is to a local. The driver checks the id.
        unsafe { call!(self, cuDeviceGetAttribute(&mut value, id, device.0)) }?;
        Ok(value)
    }

    pub(super) fn name(&self, device: Handle) -> Result<String, Error> {
        let mut buffer = [0u8; 256];
        let (text, length) = (buffer.as_mut_ptr().cast(), buffer.len() as c_int);
        // SAFETY: the length is the buffer's.
        unsafe { call!(self, cuDeviceGetName(text, length, device.0)) }?;
        Ok(dylib::text(&buffer))
    }

    pub(super) fn pci_address(&self, device: Handle) -> Result<String, Error> {
        let mut buffer = [0u8; 32];
        let (text, length) = (buffer.as_mut_ptr().cast(), buffer.len() as c_int);
        // SAFETY: the length is the buffer's.
        unsafe { call!(self, cuDeviceGetPCIBusId(text, length, device.0)) }?;
        // The driver writes upper case; Linux names its devices in lower case.
        Ok(dylib::text(&buffer).to_ascii_lowercase())
    }

    pub(super) fn uuid(&self, device: Handle) -> Result<Uuid, Error> {
        let (mut card, mut instance) = ([0; 16], [0; 16]);
        // SAFETY: the pointer is to a local of CUuuid's size.
        let whole = unsafe { call!(self, cuDeviceGetUuid(&mut card, device.0)) };
        // SAFETY: as above.
        match unsafe { call!(self, cuDeviceGetUuid_v2(&mut instance, device.0)) } {
            // Only v2, from CUDA 11.4, tells a MIG instance from the card that holds it.
            Ok(()) => Ok(Uuid { bytes: instance, mig: whole.is_ok() && instance != card }),
            Err(Error::MissingSymbol(_)) => whole.map(|()| Uuid { bytes: card, mig: false }),
            Err(error) => Err(error),
        }
    }

    pub(super) fn total_memory(&self, device: Handle) -> Result<u64, Error> {
        let mut bytes = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(self, cuDeviceTotalMem_v2(&mut bytes, device.0)) }?;
        Ok(bytes as u64)
    }

    #[inline(always)]
    pub(super) fn has_active_primary_context(&self, device: Handle) -> Result<bool, Error> {
        let (mut flags, mut active) = (0, 0);
        // SAFETY: the pointers are to locals.
        unsafe {
            call!(unwatched, self, cuDevicePrimaryCtxGetState(device.0, &mut flags, &mut active))
        }?;
        Ok(active != 0)
    }

    #[inline(always)]
    pub(super) fn has_context(&self) -> Result<bool, Error> {
        let mut context = ptr::null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { call!(unwatched, self, cuCtxGetCurrent(&mut context)) }?;
        Ok(!context.is_null())
    }

    /// The GPU of the calling thread's context, whichever library made it.
    #[inline(always)]
    pub(super) fn context_device(&self) -> Result<Option<Handle>, Error> {
        // cuCtxGetDevice takes 80 times as long to fail as to succeed, so cuCtxGetCurrent is asked
        // first whether there is a context.
        if !self.has_context()? {
            return Ok(None);
        }
        let mut device = 0;
        // SAFETY: the pointer is to a local.
        match unsafe { call!(unwatched, self, cuCtxGetDevice(&mut device)) } {
            Ok(()) => Ok(Some(Handle(device))),
            // A context stays current on this thread after another thread has destroyed it.
            Err(Error::Call { code: code::CONTEXT_IS_DESTROYED, .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Memory as the calling thread's context sees it; `None` once that context is destroyed.
    pub(super) fn context_memory(&self) -> Result<Option<MemoryInfo>, Error> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: the pointers are to locals.
        match unsafe { call!(unwatched, self, cuMemGetInfo_v2(&mut free, &mut total)) } {
            Ok(()) => Ok(Some(MemoryInfo { free: free as u64, total: total as u64 })),
            Err(Error::Call { code: code::CONTEXT_IS_DESTROYED, .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    #[cold]
    pub(super) fn error(&self, function: &'static str, code: i32) -> Error {
        let name = code::name(code).or_else(|| self.error_name(code));
        Error::Call { function, code, name: name.unwrap_or("UNNAMED_CUDA_ERROR") }
    }

    fn error_name(&self, code: i32) -> Option<&'static str> {
        let mut name = ptr::null();
        // SAFETY: after a success, the pointer is to a constant in the driver, which stays loaded.
        unsafe {
            let found = self.functions.cuGetErrorName.get().ok()?(code, &mut name) == 0;
            if found && !name.is_null() { CStr::from_ptr(name).to_str().ok() } else { None }
        }
    }
}
