//! The parts of `cupti_callbacks.h` and of the system's loader that the guard uses.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::NonNull;

pub(crate) const DOMAIN_DRIVER_API: u32 = 1;
pub(crate) const DOMAIN_STATE: u32 = 6;
pub(crate) const CBID_DRIVER_GET_VERSION: u32 = 2;
pub(crate) const CBID_STATE_FATAL_ERROR: u32 = 1;
pub(crate) const API_ENTER: u32 = 0;
pub(crate) const ERROR_INVALID_PARAMETER: c_int = 1;
pub(crate) const ERROR_MULTIPLE_SUBSCRIBERS: c_int = 39;
pub(crate) const GRAPH_INSTANTIATE_FLAG_UPLOAD: u64 = 2;

/// The first fields of `CUpti_CallbackData`.
#[repr(C)]
pub(crate) struct CallbackData {
    pub(crate) site: u32,
    function_name: *const c_char,
    pub(crate) parameters: *const u8,
    return_value: *mut c_void,
    pub(crate) symbol_name: *const c_char,
}

/// `CUpti_StateData`.
#[repr(C)]
pub(crate) struct StateData {
    pub(crate) result: c_int,
    pub(crate) message: *const c_char,
}

/// `CUpti_SubscriberParams` as of CUDA 13.0, which refuses the longer form of later releases.
#[repr(C)]
pub(crate) struct SubscriberParams {
    pub(crate) size: usize,
    pub(crate) name: *const c_char,
    pub(crate) old_name: *mut u8,
    pub(crate) old_name_size: usize,
}

pub(crate) type SubscriberHandle = usize;
pub(crate) type Callback = unsafe extern "C" fn(*mut c_void, u32, u32, *const c_void);
pub(crate) type Subscribe =
    unsafe extern "C" fn(*mut SubscriberHandle, Callback, *mut c_void) -> c_int;
pub(crate) type SubscribeV2 = unsafe extern "C" fn(
    *mut SubscriberHandle,
    Callback,
    *mut c_void,
    *mut SubscriberParams,
) -> c_int;
pub(crate) type Unsubscribe = unsafe extern "C" fn(SubscriberHandle) -> c_int;
pub(crate) type EnableCallback = unsafe extern "C" fn(u32, SubscriberHandle, u32, u32) -> c_int;
pub(crate) type GetResultString = unsafe extern "C" fn(c_int, *mut *const c_char) -> c_int;
pub(crate) type DriverGetVersion = unsafe extern "C" fn(*mut c_int) -> c_int;

const RTLD_NOW: c_int = 2;
const RTLD_NOLOAD: c_int = 4;

#[cfg(target_os = "linux")]
unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

#[cfg(not(target_os = "linux"))]
use elsewhere::{dlerror, dlopen, dlsym};

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use super::{c_char, c_int, c_void};

    pub(super) unsafe fn dlopen(_: *const c_char, _: c_int) -> *mut c_void {
        std::ptr::null_mut()
    }

    pub(super) unsafe fn dlsym(_: *mut c_void, _: *const c_char) -> *mut c_void {
        std::ptr::null_mut()
    }

    pub(super) unsafe fn dlerror() -> *const c_char {
        c"the stream guard runs only on Linux".as_ptr()
    }
}

unsafe extern "C" {
    pub(crate) safe fn atexit(function: extern "C" fn()) -> c_int;
}

/// A shared library that is never closed: the driver keeps pointers into CUPTI.
#[derive(Clone, Copy)]
pub(crate) struct SharedLibrary(NonNull<c_void>);

// SAFETY: the loader's handles are for all threads.
unsafe impl Send for SharedLibrary {}

impl SharedLibrary {
    /// Loads a library. The error is the loader's own message.
    pub(crate) fn open(name: &CStr) -> Result<Self, String> {
        // SAFETY: this runs the initialisers of a library that the user or the system chose. After a
        // failure, dlerror gives this thread's message.
        unsafe {
            let library = NonNull::new(dlopen(name.as_ptr(), RTLD_NOW));
            library.map(Self).ok_or_else(|| text(dlerror()).unwrap_or_default())
        }
    }

    /// The library with this soname, if the process has it already.
    pub(crate) fn loaded(name: &CStr) -> Option<Self> {
        // SAFETY: nothing is loaded, so no code runs.
        NonNull::new(unsafe { dlopen(name.as_ptr(), RTLD_NOW | RTLD_NOLOAD) }).map(Self)
    }

    pub(crate) fn has(self, name: &CStr) -> bool {
        // SAFETY: the pointer is not used.
        unsafe { self.function::<*const c_void>(name) }.is_some()
    }

    /// # Safety
    /// `F` must be a pointer of the function's true type.
    pub(crate) unsafe fn function<F: Copy>(self, name: &CStr) -> Option<F> {
        // SAFETY: the library is open, and the caller vouches for the type.
        unsafe {
            let address = NonNull::new(dlsym(self.0.as_ptr(), name.as_ptr()))?;
            Some(std::mem::transmute_copy(&address))
        }
    }
}

/// # Safety
/// `pointer` must be null or a C string.
pub(crate) unsafe fn text(pointer: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for the string.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned())
}
