//! A driver with one GPU, whose calls do nothing but reach CUPTI.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr::{self, null};
use std::sync::Once;

use crate::cupti::{LAUNCH_KERNEL, report};
use crate::setting;

/// A pointer that crashes if it is read. For a call that is not a launch, the real CUPTI has been
/// seen to leave garbage in `symbolName`.
const WILD: *const c_char = ptr::without_provenance(8);

static INITIALISED: Once = Once::new();

#[unsafe(no_mangle)]
extern "C" fn cuInit(_flags: c_uint) -> c_int {
    INITIALISED.call_once(|| {
        let Some(path) = std::env::var_os("CUDA_INJECTION64_PATH") else { return };
        // SAFETY: the variable names a library with this function. As in the real driver, one that
        // does not load is passed over.
        unsafe {
            let Ok(library) = libloading::Library::new(path) else { return };
            if let Ok(start) = library.get::<extern "C" fn() -> c_int>("InitializeInjection") {
                start();
            }
            std::mem::forget(library);
        }
    });
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuDriverGetVersion(version: &mut c_int) -> c_int {
    // The real driver makes no callback for this until cuInit has returned.
    if INITIALISED.is_completed() {
        report(2, ptr::from_ref(&version).cast(), WILD);
    }
    *version = setting("STANDIN_LEVEL").unwrap_or(13_000);
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetCount(count: &mut c_int) -> c_int {
    *count = 1;
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGet(device: &mut c_int, ordinal: c_int) -> c_int {
    *device = ordinal;
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(value: &mut c_int, id: c_int, _device: c_int) -> c_int {
    const CAPABILITY_MAJOR: c_int = 75;
    *value = if id == CAPABILITY_MAJOR { 9 } else { 0 };
    0
}

/// `cuLaunchKernel_params`.
#[repr(C)]
struct LaunchParams {
    function: *const c_char,
    dimensions_and_memory: [c_uint; 7],
    stream: usize,
    arguments: [*const c_void; 2],
}

/// Plays `cuLaunchKernel`, or its `_ptsz` form, for the kernel with this mangled name.
#[unsafe(no_mangle)]
extern "C" fn standinLaunch(kernel: *const c_char, stream: usize, per_thread: c_int) -> c_int {
    let launch = LaunchParams {
        function: kernel,
        dimensions_and_memory: [7; 7],
        stream,
        arguments: [null(); 2],
    };
    report(
        if per_thread == 0 { LAUNCH_KERNEL } else { 442 },
        ptr::from_ref(&launch).cast(),
        kernel,
    );
    0
}

/// Plays any call, from CUPTI's id and struct for it. A null `kernel` is for a call that has none.
#[unsafe(no_mangle)]
extern "C" fn standinCall(id: u32, parameters: *const c_void, kernel: *const c_char) -> c_int {
    report(id, parameters, if kernel.is_null() { WILD } else { kernel });
    0
}

#[unsafe(no_mangle)]
extern "C" fn cuMemcpyDtoH_v2(host: usize, device: usize, bytes: usize) -> c_int {
    standinCall(278, [host, device, bytes].as_ptr().cast(), null())
}

/// New in CUDA 13, so a CUPTI from 12 cannot report it.
#[unsafe(no_mangle)]
extern "C" fn cuMemcpyBatchAsync_v2() -> c_int {
    const NOT_SUPPORTED: c_int = 801;
    NOT_SUPPORTED
}
