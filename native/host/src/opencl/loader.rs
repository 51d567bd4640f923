//! Safe calls into the OpenCL loader.
//!
//! They go through cl3's function table and not its helpers, which ask Android for a file name that
//! it does not have, and hand back uninitialised bytes where a driver writes fewer than it promised.
#![allow(unsafe_code)]

use std::ffi::{OsStr, c_void};
use std::ptr;

use cl3::OpenClRuntime;
use cl3::device::CL_DEVICE_TYPE_ALL;
use cl3::error_codes::{CL_DEVICE_NOT_FOUND, error_text};
use cl3::ext::CL_PLATFORM_NOT_FOUND_KHR;

use crate::dylib;
use crate::system::Tree;
use crate::waiting::step;

const LIBRARY: &str = if cfg!(windows) {
    "OpenCL.dll"
} else if cfg!(target_os = "macos") {
    "/System/Library/Frameworks/OpenCL.framework/OpenCL"
} else if cfg!(target_os = "android") {
    "libOpenCL.so"
} else {
    "libOpenCL.so.1"
};

/// The most bytes in one answer. Beyond it, the size is a driver's mistake.
const LARGEST_ANSWER: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("the loader has no function {0}")]
    Missing(&'static str),
    #[error("{0} returned {1} ({name})", name = error_text(*.1))]
    Call(&'static str, i32),
    #[error("{0} claims an answer of {1} bytes, and the limit is {LARGEST_ANSWER}")]
    TooLarge(&'static str, usize),
}

#[derive(Clone, Copy)]
pub(super) struct Loader(&'static OpenClRuntime);

pub(super) struct Platform(Loader, *mut c_void);

pub(super) struct Device(Loader, *mut c_void);

impl Loader {
    /// Opens the loader and never closes it. Its drivers start threads, so closing it is unsafe.
    pub(super) fn open() -> Result<Self, String> {
        let file = Tree::own().driver_library(LIBRARY).map_err(|error| error.to_string())?;
        step::load(&file);
        // SAFETY: this runs the initialisers of the library that the system chose for this name.
        match unsafe { OpenClRuntime::load(&file) } {
            Ok(runtime) => Ok(Self(Box::leak(Box::new(runtime)))),
            Err(error) => Err(error.to_string().replace("Could not open library: ", "")),
        }
    }

    pub(super) fn platforms(self) -> Result<Vec<Platform>, Error> {
        let ids = handles("clGetPlatformIDs", CL_PLATFORM_NOT_FOUND_KHR, |room, ids, count| {
            self.0.clGetPlatformIDs(room, ids, count)
        })?;
        Ok(ids.into_iter().map(|id| Platform(self, id)).collect())
    }
}

impl Platform {
    pub(super) fn devices(&self) -> Result<Vec<Device>, Error> {
        let Self(loader, id) = *self;
        let ids = handles("clGetDeviceIDs", CL_DEVICE_NOT_FOUND, |room, ids, count| {
            loader.0.clGetDeviceIDs(id, CL_DEVICE_TYPE_ALL, room, ids, count)
        })?;
        Ok(ids.into_iter().map(|id| Device(loader, id)).collect())
    }

    pub(super) fn info(&self, name: u32) -> Result<Vec<u8>, Error> {
        let Self(loader, id) = *self;
        bytes("clGetPlatformInfo", |room, value, size| {
            loader.0.clGetPlatformInfo(id, name, room, value, size)
        })
    }
}

impl Device {
    pub(super) fn info(&self, name: u32) -> Result<Vec<u8>, Error> {
        let Self(loader, id) = *self;
        bytes("clGetDeviceInfo", |room, value, size| {
            loader.0.clGetDeviceInfo(id, name, room, value, size)
        })
    }
}

/// Opens and closes a driver as the loader has just done, to get the error message that the loader
/// does not pass on.
pub(super) fn try_driver(name: &OsStr) -> Result<(), String> {
    let library = dylib::open(name).map_err(|error| error.to_string())?;
    // SAFETY: the symbol is only looked for. It is the one through which loaders enter a driver.
    let entry = unsafe { library.get::<*const c_void>("clGetExtensionFunctionAddress") };
    entry.map(drop).map_err(|_| format!("{} is not an OpenCL driver", name.display()))
}

fn check(function: &'static str, status: Option<i32>) -> Result<(), Error> {
    match status.ok_or(Error::Missing(function))? {
        0 => Ok(()),
        code => Err(Error::Call(function, code)),
    }
}

/// Asks for a count and then for that many handles. The status `none` means an empty list.
fn handles(
    function: &'static str,
    none: i32,
    call: impl Fn(u32, *mut *mut c_void, *mut u32) -> Option<i32>,
) -> Result<Vec<*mut c_void>, Error> {
    step::call(function);
    let mut count = 0;
    match check(function, call(0, ptr::null_mut(), &mut count)) {
        Err(Error::Call(_, code)) if code == none => return Ok(Vec::new()),
        other => other?,
    }
    let size = (count as usize).saturating_mul(size_of::<usize>());
    if size > LARGEST_ANSWER {
        return Err(Error::TooLarge(function, size));
    }
    let mut ids = vec![ptr::null_mut(); count as usize];
    if count > 0 {
        check(function, call(count, ids.as_mut_ptr(), ptr::null_mut()))?;
    }
    ids.retain(|id| !id.is_null());
    Ok(ids)
}

/// Asks for a size and then for that many bytes.
fn bytes(
    function: &'static str,
    call: impl Fn(usize, *mut c_void, *mut usize) -> Option<i32>,
) -> Result<Vec<u8>, Error> {
    step::call(function);
    let mut size = 0;
    check(function, call(0, ptr::null_mut(), &mut size))?;
    if size > LARGEST_ANSWER {
        return Err(Error::TooLarge(function, size));
    }
    // The buffer is made of 64-bit words, because drivers store numbers through this pointer and
    // expect it to be aligned.
    let mut words = vec![0u64; size / 8 + 1];
    check(function, call(size, words.as_mut_ptr().cast(), ptr::null_mut()))?;
    Ok(words.into_iter().flat_map(u64::to_ne_bytes).take(size).collect())
}
