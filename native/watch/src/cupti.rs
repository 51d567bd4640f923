//! Subscribes to CUPTI's callbacks. CUPTI allows one subscriber in a process, so all the guards
//! share this one.
//!
//! A subscription that has watched calls is never ended. CUPTI's header calls `cuptiUnsubscribe`
//! thread-safe, but 13.0 frees the subscriber at once and reads it with no lock around each callback,
//! so a thread that is launching a kernel can jump into freed memory. Nor are the callbacks ever
//! disabled: a thread that is inside a driver call would miss that call's exit, CUPTI would take its
//! later calls for nested ones, and after the third time it would report none of them.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_int};
use std::path::Path;
use std::{fmt, ptr};

use crate::sys::{self, SharedLibrary};
use crate::{callback, table};

/// Why the guard cannot watch.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SubscribeError {
    /// CUPTI or the driver does not load, or lacks a function.
    Load(String),
    /// Another tool is subscribed. CUPTI gives its name from CUDA 13.
    InUse(Option<String>),
    /// A CUPTI function failed, as they do where CUPTI does not suit the driver.
    Refused {
        /// The function's C name.
        function: &'static str,
        /// Its `CUptiResult`.
        code: i32,
        /// The code's name, where CUPTI gives it.
        name: Option<String>,
    },
    /// CUPTI took the subscription, and did not report a call made to test it.
    Silent,
}

impl fmt::Display for SubscribeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Load(reason) => write!(f, "CUPTI cannot be loaded ({reason})"),
            Self::InUse(tool) => write!(
                f,
                "CUPTI serves one tool at a time, and another has it ({}): run the two in \
                 separate processes",
                tool.as_deref().unwrap_or(
                    "such as Nsight, compute-sanitizer, a profiler or another copy of gpufacts"
                )
            ),
            Self::Refused { function, code, name } => write!(
                f,
                "CUPTI does not suit this driver or GPU: {function} returned {code} ({})",
                name.as_deref().unwrap_or("unnamed")
            ),
            Self::Silent => f.write_str("CUPTI took the subscription, and reports no driver calls"),
        }
    }
}

impl std::error::Error for SubscribeError {}

/// A subscription. Dropping it only forgets it.
pub(crate) struct Subscription {
    cupti: SharedLibrary,
    driver: SharedLibrary,
    handle: sys::SubscriberHandle,
    enable: sys::EnableCallback,
    unsubscribe: sys::Unsubscribe,
    driver_version: sys::DriverGetVersion,
    /// What [`Self::watch_calls`] returns, once that has succeeded.
    unwatched: Option<Vec<String>>,
}

impl Subscription {
    /// Subscribes to the CUPTI that the process has already loaded, as PyTorch loads one, or else
    /// to the one at `path`. Two copies would compete for the driver. So far it listens only
    /// for the call that [`Self::is_alive`] makes.
    pub(crate) fn start(path: &Path) -> Result<Self, SubscribeError> {
        let driver = SharedLibrary::open(c"libcuda.so.1").map_err(SubscribeError::Load)?;
        let loaded =
            [c"libcupti.so.13", c"libcupti.so.12"].into_iter().find_map(SharedLibrary::loaded);
        let cupti = loaded.map_or_else(|| open(path), Ok)?;
        // SAFETY: the types follow the headers.
        let (enable, unsubscribe, driver_version) = unsafe {
            (
                require::<sys::EnableCallback>(cupti, c"cuptiEnableCallback")?,
                require(cupti, c"cuptiUnsubscribe")?,
                require(driver, c"cuDriverGetVersion")?,
            )
        };
        let handle = subscribe(cupti)?;
        let subscription =
            Self { cupti, driver, handle, enable, unsubscribe, driver_version, unwatched: None };
        // SAFETY: the handle is new, and CUPTI checks the rest.
        match unsafe { enable(1, handle, sys::DOMAIN_DRIVER_API, sys::CBID_DRIVER_GET_VERSION) } {
            0 => Ok(subscription),
            code => {
                // SAFETY: the handle is new, and no callback is enabled.
                unsafe { subscription.abandon() };
                Err(refused(cupti, "cuptiEnableCallback", code))
            }
        }
    }

    /// Enables the callbacks of the functions in the table, unless that is done. Returns those that
    /// the driver has and this CUPTI cannot report.
    ///
    /// # Safety
    /// CUPTI must not have been finalised since the start: 13.5 crashes on a handle from before.
    pub(crate) unsafe fn watch_calls(&mut self) -> Result<Vec<String>, SubscribeError> {
        if let Some(unwatched) = &self.unwatched {
            return Ok(unwatched.clone());
        }
        // SAFETY: the caller vouches for the handle, and CUPTI checks the rest.
        let enable = |domain, id| unsafe { (self.enable)(1, self.handle, domain, id) };
        // An older CUPTI lacks this domain. `is_alive` notices the same failure, without its reason.
        enable(sys::DOMAIN_STATE, sys::CBID_STATE_FATAL_ERROR);

        let mut unwatched = Vec::new();
        for function in table::all() {
            match enable(sys::DOMAIN_DRIVER_API, function.id) {
                0 => {}
                // The id is newer than CUPTI or than the driver. That leaves a gap only if the
                // driver has the function.
                sys::ERROR_INVALID_PARAMETER => {
                    if CString::new(function.name).is_ok_and(|name| self.driver.has(&name)) {
                        unwatched.push(function.name.to_owned());
                    }
                }
                code => return Err(refused(self.cupti, "cuptiEnableCallback", code)),
            }
        }
        Ok(self.unwatched.insert(unwatched).clone())
    }

    /// Makes a harmless driver call, and tells whether the callback saw it. It does not once any
    /// library has called `cuptiFinalize`, nor until `cuInit` has returned.
    pub(crate) fn is_alive(&self) -> bool {
        // SAFETY: the pointer is to a temporary.
        callback::sees(|| _ = unsafe { (self.driver_version)(&mut 0) })
    }

    /// Gives up a subscription that does not work, which frees CUPTI for other tools.
    ///
    /// # Safety
    /// The subscription must be new, and CUPTI must be making no callback for it.
    pub(crate) unsafe fn abandon(self) {
        // SAFETY: the caller vouches for the handle, and that no thread is about to use it.
        unsafe { (self.unsubscribe)(self.handle) };
    }
}

fn open(path: &Path) -> Result<SharedLibrary, SubscribeError> {
    let name = CString::new(path.as_os_str().as_encoded_bytes());
    SharedLibrary::open(&name.map_err(|error| SubscribeError::Load(error.to_string()))?)
        .map_err(SubscribeError::Load)
}

/// # Safety
/// As for [`SharedLibrary::function`].
unsafe fn require<F: Copy>(library: SharedLibrary, name: &CStr) -> Result<F, SubscribeError> {
    // SAFETY: the caller vouches for the type.
    unsafe { library.function(name) }.ok_or_else(|| {
        SubscribeError::Load(format!("there is no function {}", name.to_string_lossy()))
    })
}

fn subscribe(cupti: SharedLibrary) -> Result<sys::SubscriberHandle, SubscribeError> {
    let (mut handle, mut other) = (0, [0u8; 128]);
    let mut parameters = sys::SubscriberParams {
        size: size_of::<sys::SubscriberParams>(),
        name: c"gpufacts stream guard".as_ptr(),
        old_name: other.as_mut_ptr(),
        old_name_size: other.len(),
    };
    // SAFETY: the types follow the header, and the pointers are to locals. The callback stays valid,
    // since every library that holds this crate is linked with `nodelete`.
    let code = unsafe {
        match cupti.function::<sys::SubscribeV2>(c"cuptiSubscribe_v2") {
            Some(named) => named(&mut handle, callback::entry, ptr::null_mut(), &mut parameters),
            None => {
                let plain = require::<sys::Subscribe>(cupti, c"cuptiSubscribe")?;
                plain(&mut handle, callback::entry, ptr::null_mut())
            }
        }
    };
    match code {
        0 => Ok(handle),
        sys::ERROR_MULTIPLE_SUBSCRIBERS => {
            let name = CStr::from_bytes_until_nul(&other).ok().filter(|name| !name.is_empty());
            Err(SubscribeError::InUse(name.map(|name| name.to_string_lossy().into_owned())))
        }
        code => Err(refused(cupti, "cuptiSubscribe", code)),
    }
}

fn refused(cupti: SharedLibrary, function: &'static str, code: c_int) -> SubscribeError {
    let mut name = ptr::null();
    // SAFETY: the type follows the header. The pointer stays null, or is set to a constant.
    let name = unsafe {
        if let Some(describe) = cupti.function::<sys::GetResultString>(c"cuptiGetResultString") {
            describe(code, &mut name);
        }
        sys::text(name)
    };
    SubscribeError::Refused { function, code, name }
}
