//! Lets this library run as a program, so that the jar alone can start a child process.
//!
//! The system's loader, `ld.so`, starts any ELF file at its entry point, and `build.rs` makes
//! [`gpufacts_child`] that of this library. No second file is unpacked, and wherever the library
//! could be loaded, the child can run.

use std::fs::File;

use gpufacts::process::{Program, file_of, set_program};
use jni::errors::{Error, JniError};

/// The entry point. The loader jumps here and pushes no return address, so this aligns the stack
/// before it calls Rust.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn gpufacts_child() -> ! {
    std::arch::naked_asm!("xor ebp, ebp", "and rsp, -16", "call {}", sym serve)
}

/// The entry point. The loader jumps here, and clearing the frame registers ends any walk of the
/// stack.
#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn gpufacts_child() -> ! {
    std::arch::naked_asm!("mov x29, xzr", "mov x30, xzr", "bl {}", sym serve)
}

/// The entry point on other CPUs, which can run a function with the stack as the loader leaves it.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
#[unsafe(no_mangle)]
extern "C" fn gpufacts_child() -> ! {
    serve()
}

extern "C" fn serve() -> ! {
    gpufacts::process::serve_parent()
}

/// Opens this library's file now, because Java deletes it as soon as it is loaded.
///
/// Fails only for a lack of file descriptors. Java then loads the library again later, which is
/// better than one that can never start a child.
pub(crate) fn keep_own_file() -> Result<(), Error> {
    // SAFETY: this only asks for a number, which is the address at which the loader is mapped.
    let base = unsafe { libc::getauxval(libc::AT_BASE) };
    // The address is 0 if the loader was itself started as the program.
    let loader = if base == 0 { Some("/proc/self/exe".into()) } else { file_of(base as *const _) };
    match (loader, file_of(serve as *const _).map(File::open)) {
        (Some(loader), Some(Ok(file))) => set_program(Some(Program::Library { loader, file })),
        (_, Some(Err(error)))
            if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) =>
        {
            return Err(Error::JniCall(JniError::Unknown));
        }
        _ => {}
    }
    Ok(())
}

/// Called by the JVM once this library's class loader has been collected.
#[unsafe(no_mangle)]
extern "system" fn JNI_OnUnload(_: *mut jni::sys::JavaVM, _: *mut std::ffi::c_void) {
    set_program(None);
}
