//! Opens vendor libraries at run time, so that nothing is linked against them.
#![allow(unsafe_code)]

mod function;
mod loaded;
#[cfg(any(target_os = "linux", target_os = "android"))]
mod objects;
pub(crate) mod resident;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::error::Error as _;
use std::ffi::OsStr;
use std::path::PathBuf;

pub use function::MissingSymbol;
pub(crate) use function::{Function, functions, text};
use libloading::Library;
pub(crate) use loaded::already_loaded;
#[cfg(unix)]
pub use unix::file_of;
#[cfg(unix)]
use unix::{load, with_its_file};
#[cfg(windows)]
pub use windows::{file_of, pin};
#[cfg(windows)]
use windows::{load, with_its_file};

use crate::system::{LoadError, Tree};
use crate::waiting::step;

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
