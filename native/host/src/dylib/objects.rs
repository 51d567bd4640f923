//! Walks the list in which Linux's loader keeps the program and the libraries that it has loaded.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

type Visitor<'call> = &'call mut dyn FnMut(&Path, &libc::dl_phdr_info);

/// Passes each object's file and record to `visit`. The loader holds its lock meanwhile, so `visit`
/// must not open or close a library.
pub(super) fn each(mut visit: Visitor) {
    unsafe extern "C" fn pass(info: *mut libc::dl_phdr_info, _: usize, to: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record whose name is null or a C string, and the
        // visitor that it was given below.
        unsafe {
            if !(*info).dlpi_name.is_null() {
                let file = OsStr::from_bytes(CStr::from_ptr((*info).dlpi_name).to_bytes());
                (*to.cast::<Visitor>())(file.as_ref(), &*info);
            }
        }
        0
    }

    // SAFETY: the pointer is to a `Visitor`, which is what the callback casts it to.
    unsafe { libc::dl_iterate_phdr(Some(pass), (&raw mut visit).cast()) };
}
