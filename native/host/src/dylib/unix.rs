//! The calls into the loader of Linux and the other Unix systems.

use std::ffi::{CStr, OsStr, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use libloading::Library;

/// # Safety
/// This runs the library's initialisers.
pub(super) unsafe fn load(name: &OsStr) -> Result<Library, libloading::Error> {
    // SAFETY: the caller vouches for the library.
    unsafe { Library::new(name) }
}

/// The handle is asked, and not a function's address. HAMi, which shares GPUs in Kubernetes, hooks
/// `dlsym` and gives functions that lie in its own library.
#[cfg(target_os = "linux")]
pub(super) fn with_its_file(library: Library) -> (Library, Option<PathBuf>) {
    use std::ffi::c_char;

    use libloading::os::unix;

    /// The start of `struct link_map`.
    #[repr(C)]
    struct LinkMap {
        base: usize,
        name: *const c_char,
    }

    let handle = unix::Library::from(library).into_raw();
    let mut map: *const LinkMap = std::ptr::null();
    // SAFETY: the handle is open. After a success, the map and its C string live as long as it.
    let file = unsafe {
        let is_known = libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut map).cast()) == 0;
        is_known.then(|| OsStr::from_bytes(CStr::from_ptr((*map).name).to_bytes()).into())
    };
    // SAFETY: the handle came from a library, which gave up its reference.
    (unsafe { unix::Library::from_raw(handle) }.into(), file)
}

/// CUDA runs on no other system.
#[cfg(not(target_os = "linux"))]
pub(super) fn with_its_file(library: Library) -> (Library, Option<PathBuf>) {
    (library, None)
}

/// The file that holds the code at `address`, by the name under which it was loaded.
#[expect(clippy::not_unsafe_ptr_arg_deref, reason = "the address is only compared")]
pub fn file_of(address: *const c_void) -> Option<PathBuf> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: dladdr only compares the address. After a success, dli_fname is a C string that lives
    // as long as the library.
    let name = unsafe {
        if libc::dladdr(address, info.as_mut_ptr()) == 0 {
            return None;
        }
        CStr::from_ptr(info.assume_init().dli_fname)
    };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}
