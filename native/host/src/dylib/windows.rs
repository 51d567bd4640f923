//! The calls into Windows' loader.

use std::ffi::{OsStr, c_void};
use std::path::{Path, PathBuf};

use libloading::os::windows::{
    LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, LOAD_LIBRARY_SEARCH_SYSTEM32, Library,
};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN,
    GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, GetModuleFileNameW, GetModuleHandleExW,
};

use crate::windows_paths::{LONGEST_PATH, path_from};

/// Loads a DLL, and what it imports, from its own folder and the system's. Windows' usual search would
/// also take a file of that name from the current folder or from `PATH`.
///
/// # Safety
/// This runs the library's initialisers.
pub(super) unsafe fn load(name: &OsStr) -> Result<libloading::Library, libloading::Error> {
    // Windows refuses the first flag with a bare name.
    let beside = if Path::new(name).is_absolute() { LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR } else { 0 };
    // SAFETY: the caller vouches for the library.
    unsafe { Library::load_with_flags(name, beside | LOAD_LIBRARY_SEARCH_SYSTEM32) }.map(Into::into)
}

/// The file that holds the code at `address`, by the name under which it was loaded.
pub fn file_of(address: *const c_void) -> Option<PathBuf> {
    file_of_module(module_at(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT)?)
}

/// Keeps the library that holds the code at `address` loaded until the process ends.
pub fn pin(address: *const c_void) {
    module_at(address, GET_MODULE_HANDLE_EX_FLAG_PIN);
}

/// The file of the loaded library with this name, and a handle that keeps it loaded.
pub(super) fn loaded(name: &str) -> Option<(PathBuf, libloading::Library)> {
    let (library, file) = with_its_file(Library::open_already_loaded(name).ok()?.into());
    Some((file.unwrap_or_else(|| name.into()), library))
}

/// The library, and the name under which it was loaded.
pub(super) fn with_its_file(
    library: libloading::Library,
) -> (libloading::Library, Option<PathBuf>) {
    let module = Library::from(library).into_raw();
    let file = file_of_module(module as *mut c_void);
    // SAFETY: the handle came from a library, which gave up its reference.
    (unsafe { Library::from_raw(module) }.into(), file)
}

fn module_at(address: *const c_void, flag: u32) -> Option<*mut c_void> {
    let (flags, mut module) = (GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flag, std::ptr::null_mut());
    // SAFETY: the address is only compared, and the pointer is to a local.
    (unsafe { GetModuleHandleExW(flags, address.cast(), &mut module) } != 0).then_some(module)
}

fn file_of_module(module: *mut c_void) -> Option<PathBuf> {
    // SAFETY: the handle is only compared, and the buffer has room for that many units.
    path_from(|buffer| unsafe { GetModuleFileNameW(module, buffer, LONGEST_PATH) })
}
