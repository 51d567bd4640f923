//! The stand-in's CUPTI. It aborts on each misuse that has crashed the real one.

use std::collections::BTreeSet;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::setting;

const DRIVER_API: u32 = 1;
const STATE: u32 = 6;
pub(crate) const LAUNCH_KERNEL: u32 = 307;
const INVALID_PARAMETER: c_int = 1;
const NOT_INITIALIZED: c_int = 15;
const MULTIPLE_SUBSCRIBERS: c_int = 39;

type Callback = unsafe extern "C" fn(usize, u32, u32, *const c_void);

struct Subscriber {
    handle: usize,
    name: CString,
    callback: Callback,
    user_data: usize,
    enabled: BTreeSet<(u32, u32)>,
}

struct Subscriptions {
    subscriber: Option<Subscriber>,
    handles_given: usize,
}

fn state() -> MutexGuard<'static, Subscriptions> {
    static STATE: Mutex<Subscriptions> =
        Mutex::new(Subscriptions { subscriber: None, handles_given: 0 });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[repr(C)]
struct SubscriberParams {
    size: usize,
    name: *const c_char,
    old_name: *mut c_char,
    old_name_size: usize,
}

#[repr(C)]
struct CallbackData {
    site: u32,
    function_name: *const c_char,
    parameters: *const c_void,
    return_value: *mut c_void,
    symbol_name: *const c_char,
}

#[repr(C)]
struct StateData {
    result: c_int,
    message: *const c_char,
}

static CALLBACKS_IN_FLIGHT: AtomicUsize = AtomicUsize::new(0);

fn notify<T>(domain: u32, id: u32, data: &T) {
    let target = state().subscriber.as_ref().and_then(|subscriber| {
        let enabled = subscriber.enabled.contains(&(domain, id));
        CALLBACKS_IN_FLIGHT.fetch_add(enabled.into(), SeqCst);
        enabled.then_some((subscriber.callback, subscriber.user_data))
    });
    if let Some((callback, user_data)) = target {
        // SAFETY: the subscriber gave a function of this type, and the data suits the domain.
        unsafe { callback(user_data, domain, id, std::ptr::from_ref(data).cast()) };
        CALLBACKS_IN_FLIGHT.fetch_sub(1, SeqCst);
    }
}

/// Reports a driver call, at its entry and at its exit.
pub(crate) fn report(id: u32, parameters: *const c_void, symbol_name: *const c_char) {
    for site in 0..2 {
        let (function_name, return_value) = (null(), null_mut());
        let data = CallbackData { site, function_name, parameters, return_value, symbol_name };
        notify(DRIVER_API, id, &data);
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuptiSubscribe(handle: &mut usize, callback: Callback, user_data: usize) -> c_int {
    cuptiSubscribe_v2(handle, callback, user_data, None)
}

#[unsafe(no_mangle)]
extern "C" fn cuptiSubscribe_v2(
    handle: &mut usize,
    callback: Callback,
    user_data: usize,
    parameters: Option<&SubscriberParams>,
) -> c_int {
    if let Some(error) = setting("STANDIN_SUBSCRIBE") {
        return error;
    }
    // CUPTI 13.0 refuses a struct of any other size too.
    if parameters.is_some_and(|given| given.size != size_of::<SubscriberParams>()) {
        return INVALID_PARAMETER;
    }
    let mut state = state();
    if let Some(other) = &state.subscriber {
        let name = other.name.as_bytes_with_nul();
        if let Some(given) = parameters.filter(|given| given.old_name_size >= name.len()) {
            // SAFETY: the caller gave a buffer of that size.
            unsafe { given.old_name.copy_from(name.as_ptr().cast(), name.len()) };
        }
        return MULTIPLE_SUBSCRIBERS;
    }
    let given = parameters.map(|given| given.name).filter(|name| !name.is_null());
    // SAFETY: a name is a C string.
    let name = given.map_or(c"<not provided>", |name| unsafe { CStr::from_ptr(name) });
    let name = CString::new([b"CUPTI for ", name.to_bytes()].concat()).unwrap_or_default();
    state.handles_given += 1;
    *handle = state.handles_given;
    let enabled = BTreeSet::new();
    state.subscriber = Some(Subscriber { handle: *handle, name, callback, user_data, enabled });
    0
}

/// CUPTI 13.5 crashes on a handle from before `cuptiFinalize`, so this does too.
fn live(state: &mut Subscriptions, handle: usize) -> &mut Subscriber {
    let subscriber = state.subscriber.as_mut().filter(|subscriber| subscriber.handle == handle);
    subscriber.expect("a stale handle was passed to CUPTI")
}

#[unsafe(no_mangle)]
extern "C" fn cuptiUnsubscribe(handle: usize) -> c_int {
    let mut state = state();
    live(&mut state, handle);
    // In CUPTI 13.0, a thread that is making a callback at this point returns into freed memory.
    assert_eq!(CALLBACKS_IN_FLIGHT.load(SeqCst), 0, "the subscriber is still being called");
    state.subscriber = None;
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuptiEnableCallback(enable: u32, handle: usize, domain: u32, id: u32) -> c_int {
    if let Some(error) = setting("STANDIN_ENABLE") {
        return error;
    }
    if let Some(error) = setting("STANDIN_ENABLE_LAUNCH").filter(|_| id == LAUNCH_KERNEL) {
        return error;
    }
    if setting("STANDIN_IDS").is_some_and(|known| id.cast_signed() >= known) {
        return INVALID_PARAMETER;
    }
    let mut state = state();
    let enabled = &mut live(&mut state, handle).enabled;
    if enable != 0 && setting("STANDIN_SILENT") != Some(1) {
        enabled.insert((domain, id));
    } else {
        enabled.remove(&(domain, id));
    }
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuptiFinalize() -> c_int {
    state().subscriber = None;
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuptiGetResultString(result: c_int, name: &mut *const c_char) -> c_int {
    if result != NOT_INITIALIZED {
        return INVALID_PARAMETER;
    }
    *name = c"CUPTI_ERROR_NOT_INITIALIZED".as_ptr();
    0
}

/// Plays a fatal error, after which CUPTI finalises itself.
#[unsafe(no_mangle)]
extern "C" fn standinFatalError(result: c_int, message: *const c_char) -> c_int {
    notify(STATE, 1, &StateData { result, message });
    cuptiFinalize()
}
