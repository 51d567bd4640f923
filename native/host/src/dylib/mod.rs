//! Opens vendor libraries at run time, so that nothing is linked against them. Each function is
//! looked up by name, and one that a library lacks is an error only when it is called.
#![allow(unsafe_code)]

mod loaded;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod objects;
pub(crate) mod resident;
#[cfg(windows)]
mod windows;

use std::error::Error as _;
use std::ffi::OsStr;
use std::path::PathBuf;

use libloading::Library;
pub(crate) use loaded::already_loaded;
#[cfg(windows)]
pub use windows::{file_of, pin};
#[cfg(windows)]
use windows::{load, with_its_file};

use crate::system::{LoadError, Tree};
use crate::waiting::step;

/// A library lacks a function, as older drivers do.
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("the loaded library has no function {0}, so it is too old or is not NVIDIA's")]
pub struct MissingSymbol(pub &'static str);

/// Opens a library by path, or by name through the system's search. Dropping it closes it.
pub fn open(name: impl AsRef<OsStr>) -> Result<Library, LoadError> {
    step::load(name.as_ref());
    // SAFETY: this runs the initialisers of a library that the user or the system chose for this name.
    unsafe { load(name.as_ref()) }.map_err(|error| load_error(name.as_ref(), &error))
}

fn load_error(name: &OsStr, error: &libloading::Error) -> LoadError {
    // libloading's own message says only "dlopen failed". The reason is in its source.
    let words = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    // Windows' message does not name the file, so the name is added.
    let file = cfg!(windows).then(|| format!("{}: ", name.display()));
    LoadError::from_loader(&name.to_string_lossy(), file.unwrap_or_default() + &words)
}

#[cfg(unix)]
unsafe fn load(name: &OsStr) -> Result<Library, libloading::Error> {
    // SAFETY: the caller vouches for the library.
    unsafe { Library::new(name) }
}

/// Loads a library as the JVM would, unless the process has one of this name, and never closes it.
pub fn load_for_good(name: &str, file: &OsStr) -> Result<(), LoadError> {
    if file_loaded_as(name).is_some() || resident::libraries().iter().any(|(own, _)| own == name) {
        return Ok(());
    }
    // SAFETY: this runs the initialisers of a library that the caller has chosen to load.
    unsafe { Library::new(file) }.map(std::mem::forget).map_err(|error| load_error(file, &error))
}

/// Opens one of the driver's libraries and never closes it. They start threads, so closing them is
/// unsafe.
pub(crate) fn open_driver(name: &str) -> Result<&'static Library, LoadError> {
    open_driver_with_its_file(name).map(|(library, _)| library)
}

/// As [`open_driver`], with the name under which the library was loaded, where the system says.
pub(crate) fn open_driver_with_its_file(
    name: &str,
) -> Result<(&'static Library, Option<PathBuf>), LoadError> {
    let (library, file) = with_its_file(open(Tree::own().driver_library(name)?)?);
    Ok((Box::leak(Box::new(library)), file))
}

/// The handle is asked, and not a function's address. HAMi, which shares GPUs in Kubernetes, hooks
/// `dlsym` and gives functions that lie in its own library.
#[cfg(target_os = "linux")]
fn with_its_file(library: Library) -> (Library, Option<PathBuf>) {
    use std::ffi::{CStr, c_char};
    use std::os::unix::ffi::OsStrExt;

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
#[cfg(not(any(target_os = "linux", windows)))]
fn with_its_file(library: Library) -> (Library, Option<PathBuf>) {
    (library, None)
}

/// A function that a library may lack.
pub(crate) struct Function<F> {
    pub(crate) name: &'static str,
    pointer: Option<F>,
}

impl<F: Copy> Function<F> {
    /// # Safety
    /// `F` must be the function's true type, and the result must not be used after `library` closes.
    pub(crate) unsafe fn find(library: &Library, name: &'static str) -> Self {
        // SAFETY: the caller vouches for the type.
        let symbol = unsafe { library.get::<F>(name) };
        Self { name, pointer: symbol.ok().map(|symbol| *symbol) }
    }

    #[inline]
    pub(crate) fn get(&self) -> Result<F, MissingSymbol> {
        self.pointer.ok_or(MissingSymbol(self.name))
    }
}

/// Declares a struct with one [`Function`] for each C function. All of them return a status code.
macro_rules! functions {
    ($table:ident { $(fn $name:ident($($argument:ident: $type:ty),*);)+ }) => {
        #[allow(non_snake_case)]
        pub(super) struct $table {
            $(pub(super) $name: $crate::dylib::Function<
                unsafe extern "system" fn($($argument: $type),*) -> std::ffi::c_int,
            >,)+
        }

        impl $table {
            /// # Safety
            /// `library` must be the one that this table declares, and must outlive the table.
            pub(super) unsafe fn find(library: &libloading::Library) -> Self {
                // SAFETY: each declaration follows the vendor's header.
                unsafe { Self { $($name: $crate::dylib::Function::find(library, stringify!($name)),)+ } }
            }
        }
    };
}
pub(crate) use functions;

/// The file that holds the code at `address`, by the name under which it was loaded.
#[cfg(unix)]
#[expect(clippy::not_unsafe_ptr_arg_deref, reason = "the address is only compared")]
pub fn file_of(address: *const std::ffi::c_void) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStrExt;

    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: dladdr only compares the address. After a success, dli_fname is a C string that lives
    // as long as the library.
    let name = unsafe {
        if libc::dladdr(address, info.as_mut_ptr()) == 0 {
            return None;
        }
        std::ffi::CStr::from_ptr(info.assume_init().dli_fname)
    };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

/// The file of the DLL that this process has loaded under a name.
#[cfg(windows)]
pub fn file_loaded_as(name: &str) -> Option<PathBuf> {
    windows::loaded(name).map(|(file, _)| file)
}

/// No other system loads DLLs.
#[cfg(not(windows))]
pub fn file_loaded_as(_name: &str) -> Option<PathBuf> {
    None
}

/// The text that a C function left in `buffer`.
pub(crate) fn text(buffer: &[u8]) -> String {
    let end = buffer.iter().position(|&byte| byte == 0).unwrap_or(buffer.len());
    String::from_utf8_lossy(&buffer[..end]).into_owned()
}
