//! Finds a library that something else in the process has loaded.

use std::path::PathBuf;

use libloading::Library;

/// The first loaded library with a wanted file name, and a handle that keeps it loaded.
#[cfg(any(target_os = "linux", target_os = "android"))]
pub(crate) fn already_loaded(wanted: &dyn Fn(&str) -> bool) -> Option<(PathBuf, Library)> {
    let mut names: Vec<PathBuf> = Vec::new();
    super::objects::each(&mut |file, _| names.push(file.into()));
    names.retain(|path| path.file_name().is_some_and(|name| wanted(&name.to_string_lossy())));
    names.into_iter().find_map(|name| {
        let flags = libc::RTLD_NOLOAD | libc::RTLD_LAZY;
        // SAFETY: with RTLD_NOLOAD, nothing is loaded and no initialiser runs.
        let library = unsafe { libloading::os::unix::Library::open(Some(name.as_os_str()), flags) };
        Some((name, library.ok()?.into()))
    })
}

/// Windows finds a loaded module only by its exact name, so this tries each of cudart's.
#[cfg(windows)]
pub(crate) fn already_loaded(wanted: &dyn Fn(&str) -> bool) -> Option<(PathBuf, Library)> {
    let names = (10..=110).map(|version| format!("cudart64_{version}.dll"));
    names.filter(|name| wanted(name)).find_map(|name| super::windows::loaded(&name))
}

/// CUDA runs on no other system, so there is nothing to find.
#[cfg(not(any(target_os = "linux", target_os = "android", windows)))]
pub(crate) fn already_loaded(_wanted: &dyn Fn(&str) -> bool) -> Option<(PathBuf, Library)> {
    None
}
