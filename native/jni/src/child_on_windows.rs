//! Lets this library run in a process of its own on Windows, so that the jar alone can start a child.
//!
//! Windows ships `rundll32.exe`, which loads a DLL and calls one of its functions. No second file is
//! unpacked.

use std::ffi::{c_int, c_void};

use gpufacts::process::{Program, file_of, pin, set_program};

/// The function that rundll32 calls. Its arguments are those that rundll32 gives to every function.
#[unsafe(no_mangle)]
extern "system" fn gpufacts_child(_: *mut c_void, _: *mut c_void, _: *const c_void, _: c_int) {
    gpufacts::process::serve_parent()
}

/// Keeps this library loaded for good, and with it its file.
pub(crate) fn keep_own_file() {
    // The JVM closes a library when its class loader is collected, but a thread that is stuck in a
    // driver would still return into its code.
    pin(gpufacts_child as *const _);
    let file = file_of(gpufacts_child as *const _);
    set_program(file.map(|file| Program::Library { file, function: "gpufacts_child" }));
}
