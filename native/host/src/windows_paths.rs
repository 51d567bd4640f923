//! Paths as Windows' own functions give them.
#![allow(unsafe_code)]

use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;

use windows_sys::Win32::System::SystemInformation::GetSystemDirectoryW;

/// The most UTF-16 units in a path.
pub(crate) const LONGEST_PATH: u32 = 1 << 15;

/// System32, as Windows itself names it. No variable of the environment can redirect it.
pub(crate) fn system_folder() -> Option<PathBuf> {
    // SAFETY: the buffer has room for that many units.
    path_from(|buffer| unsafe { GetSystemDirectoryW(buffer, LONGEST_PATH) })
}

/// Reads a path that `fill` writes into a buffer of [`LONGEST_PATH`] units. `fill` returns the
/// length that it wrote, or 0 on failure.
pub(crate) fn path_from(fill: impl FnOnce(*mut u16) -> u32) -> Option<PathBuf> {
    let mut buffer = vec![0; LONGEST_PATH as usize];
    let length = fill(buffer.as_mut_ptr()) as usize;
    Some(OsString::from_wide(buffer.get(..length).filter(|_| length > 0)?).into())
}
