//! Makes a `Toolkit` from a root folder, by finding its parts and its version.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gpufacts_model::machine::{Libdevice, Toolkit};

use super::layout::{
    FOLDERS, is_libdevice, is_library, is_nvcc, libdevice_capability, library_major,
};
use super::version::{self, Declared};
use crate::system::Tree;

/// The toolkits under a root, which is usually one or none. There can be two because the wheels of
/// CUDA 11 and 12 can share their folders.
pub(super) fn toolkits_at(tree: &Tree, root: &Path, found_by: &'static str) -> Vec<Toolkit> {
    let is_part = |name: &str| {
        is_nvcc(name)
            || is_libdevice(name)
            || ["cudart", "nvrtc", "cupti"].iter().any(|stem| is_library(stem, name))
    };
    let mut files = Vec::new();
    for folder in tree.folders_in(root, FOLDERS) {
        let names = tree.library_names(&folder, &is_part);
        files.extend(names.into_iter().map(|name| (folder.clone(), name)));
    }
    let mut majors: Vec<_> = version::wheel_majors(tree, root).into_iter().map(Some).collect();
    if majors.is_empty() {
        majors.push(None);
    }
    let each = majors.into_iter().map(|major| assemble(tree, root, found_by, &files, major));
    each.flatten().collect()
}

fn assemble(
    tree: &Tree,
    root: &Path,
    found_by: &'static str,
    files: &[(PathBuf, OsString)],
    major: Option<u32>,
) -> Option<Toolkit> {
    let first = |wanted: &dyn Fn(&str) -> bool| {
        let mut named = files.iter().filter(|(_, name)| wanted(&name.to_string_lossy()));
        named.find_map(|(folder, name)| tree.find_in(folder, name))
    };
    let fits = |name: &str| major.zip(library_major(name)).is_none_or(|(ours, its)| ours == its);
    let library = |stem| first(&|name| is_library(stem, name) && fits(name));
    let by_capability = files.iter().filter_map(|(folder, name)| {
        let capability = libdevice_capability(&name.to_string_lossy())?;
        Some(Libdevice { capability, path: tree.find_in(folder, name)? })
    });
    let mut toolkit = Toolkit {
        root: root.to_owned(),
        version: None,
        version_source: None,
        found_by: found_by.to_owned(),
        nvcc: first(&is_nvcc),
        cudart: library("cudart"),
        nvrtc: library("nvrtc"),
        cupti: library("cupti"),
        libdevice: first(&|name| is_libdevice(name) && libdevice_capability(name).is_none())
            .or_else(|| first(&is_libdevice)),
        libdevice_by_capability: by_capability.collect(),
        targets: Vec::new(),
    };
    let mut declared = version::in_files(tree, root, major);
    // A package that only pins a version, as conda's cuda-version does, is no toolkit.
    if declared.is_none() {
        toolkit.parts().next()?;
        declared = version::in_packages(tree, root, major)
            .or_else(|| version::in_file_name(toolkit.cudart.as_ref()?));
    }
    if let Some(Declared { version, source }) = declared {
        (toolkit.version, toolkit.version_source) = (Some(version), Some(source));
    }
    Some(toolkit)
}
