//! The callback that CUPTI calls, on the program's own thread, before and after each watched driver
//! function. It finds the call's stream and passes it to the guards.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{self, AssertUnwindSafe};

use crate::call::Call;
use crate::table::{self, DriverFunction, StreamPlace};
use crate::{guards, sys};

// This has no destructor, so it still works while a thread or the process ends.
thread_local! {
    static SAW_PROBE: Cell<bool> = const { Cell::new(false) };
}

/// Tells whether the callback sees `probe` call `cuDriverGetVersion`.
pub(crate) fn sees(probe: impl FnOnce()) -> bool {
    SAW_PROBE.set(false);
    probe();
    SAW_PROBE.get()
}

/// # Safety
/// `data` must be null, or what CUPTI passes for this domain and id.
pub(crate) unsafe extern "C" fn entry(_: *mut c_void, domain: u32, id: u32, data: *const c_void) {
    // SAFETY: the caller vouches for the data.
    contain(|| unsafe { dispatch(domain, id, data) });
}

/// Runs `work`, and fails every guard if it panics. A panic must not unwind into CUDA, and a call
/// that went unchecked must not pass for a clean one.
#[inline]
pub(crate) fn contain(work: impl FnOnce()) {
    if panic::catch_unwind(AssertUnwindSafe(work)).is_err() {
        _ = panic::catch_unwind(|| guards::fail_all("a bug in gpufacts hid a call"));
    }
}

#[inline]
unsafe fn dispatch(domain: u32, id: u32, data: *const c_void) {
    // SAFETY: the domain decides the type of the data, and the id that of the parameters.
    unsafe {
        match (domain, id) {
            (sys::DOMAIN_DRIVER_API, sys::CBID_DRIVER_GET_VERSION) => SAW_PROBE.set(true),
            _ if !guards::any_open() => {}
            (sys::DOMAIN_DRIVER_API, _) => {
                let Some(function) = table::get(id) else { return };
                if check(function, data.cast()).is_none() {
                    guards::fail_all(&format!("CUPTI gave no parameters for {}", function.name));
                }
            }
            (sys::DOMAIN_STATE, sys::CBID_STATE_FATAL_ERROR) => {
                let state = data.cast::<sys::StateData>().as_ref();
                let code = state.map_or(String::new(), |state| format!(" {}", state.result));
                let message = state.and_then(|state| sys::text(state.message));
                let message = message.as_deref().unwrap_or("it gave no reason");
                guards::fail_all(&format!("CUPTI stopped after fatal error{code} ({message})"));
            }
            _ => {}
        }
    }
}

/// Hands each stream of a call to the guards. `None` if the call cannot be read.
#[inline]
unsafe fn check(function: &'static DriverFunction, data: *const sys::CallbackData) -> Option<()> {
    // SAFETY: the table's offsets come from CUPTI's headers, and tests hold them to those. A pointer
    // among the parameters is null or one that the driver is about to read too.
    unsafe {
        let data = data.as_ref()?;
        if data.site != sys::API_ENTER {
            return Some(());
        }
        let symbol = if function.launches_kernel { data.symbol_name } else { std::ptr::null() };
        let submit = |handle: usize| guards::check(&Call::new(function, handle as u64, symbol));
        let parameters = data.parameters;
        // A null struct makes the driver refuse the call, so there is no stream to check.
        match function.place {
            StreamPlace::Implicit => submit(0),
            StreamPlace::Argument(stream) => submit(field(parameters, stream)?),
            StreamPlace::Config { pointer, stream } => {
                field(field(parameters, pointer)?, stream).into_iter().for_each(submit);
            }
            StreamPlace::Upload { pointer, stream, flags } => {
                let options = field(parameters, pointer)?;
                let flags: u64 = field(options, flags).unwrap_or(0);
                if flags & sys::GRAPH_INSTANTIATE_FLAG_UPLOAD != 0 {
                    submit(field(options, stream)?);
                }
            }
            StreamPlace::List { pointer, stream, length, stride } => {
                let items = field(parameters, pointer)?;
                let indices = 0..field::<u32>(parameters, length)? as usize;
                indices.map_while(|index| field(items, index * stride + stream)).for_each(submit);
            }
        }
    }
    Some(())
}

#[inline]
unsafe fn field<T>(base: *const u8, offset: usize) -> Option<T> {
    // SAFETY: the caller vouches for a T at that offset.
    (!base.is_null()).then(|| unsafe { base.add(offset).cast::<T>().read_unaligned() })
}
