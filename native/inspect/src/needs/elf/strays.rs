//! Looks for a missing library in the places where people install it and the loader doesn't search.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::loader::Loader;
use super::remedy::{Stray, Surroundings};

/// Where software is installed, from the top of the system.
const PREFIXES: [&str; 7] = [
    "usr/local/cuda*",
    "usr/local",
    "usr",
    "opt/*",
    "opt/nvidia/hpc_sdk/Linux_*/#/cuda",
    "opt/nvidia/hpc_sdk/Linux_*/#/math_libs",
    "usr/local/TensorRT*",
];
const PREFIX_VARIABLES: [&str; 4] = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"];
/// The libraries' folders under a prefix. A toolkit's `stubs` and `compat` must never be advised.
const UNDER_PREFIX: [&str; 4] = ["lib64", "lib", "targets/*/lib", "extras/CUPTI/lib64"];
const PYTHON_PACKAGES: [&str; 2] = ["lib/python#/*-packages", "lib64/python#/*-packages"];
const UNDER_PACKAGES: [&str; 2] = ["nvidia/*/lib", "tensorrt_libs"];

impl Loader<'_> {
    fn find_stray_folders(&self) -> Vec<PathBuf> {
        let files = &self.system.files;
        let listed = |name| {
            let value = files.variable(name).filter(|_| files.has_own_variables());
            let entries = value.iter().flat_map(|value| value.split(':'));
            entries.filter(|it| !it.is_empty()).map(|it| files.on_system(it)).collect::<Vec<_>>()
        };
        let named = PREFIX_VARIABLES.into_iter().flat_map(listed);
        let homes = listed("HOME").into_iter().map(|home| home.join(".local"));
        let programs = listed("PATH").into_iter().map(|folder| folder.join(".."));
        let own = named.chain(homes).chain(programs).filter_map(|it| files.find_optional(&it));
        let prefixes: Vec<PathBuf> = own.chain(files.folders(&PREFIXES)).collect();
        let under = |bases: &[PathBuf], patterns| {
            let mut seen = HashSet::new();
            let distinct = bases.iter().filter(|base| seen.insert(*base));
            distinct.flat_map(|base| files.folders_in(base, patterns)).collect::<Vec<_>>()
        };
        let mut packages: Vec<_> =
            listed("PYTHONPATH").iter().filter_map(|it| files.find_optional(it)).collect();
        packages.extend(under(&prefixes, &PYTHON_PACKAGES));
        [under(&prefixes, &UNDER_PREFIX), under(&packages, &UNDER_PACKAGES)].concat()
    }

    fn holds(&self, folder: &Path, name: &str) -> bool {
        let library = || self.system.library(&folder.join(name));
        self.system.files.optionally(folder, library).flatten().is_some()
    }
}

impl Surroundings for Loader<'_> {
    fn out_of_reach(&self, name: &str) -> Option<Stray> {
        if name.contains('/') {
            return None;
        }
        let mut by_soname = self.own.get(name).into_iter().flatten();
        if let Some(archive) = by_soname.find_map(|native| native.archive.as_ref()) {
            return Some(Stray::Archive(archive.display().to_string()));
        }
        let usual = self.stray_folders.get_or_init(|| self.find_stray_folders());
        if let Some(folder) = self.own_folders.iter().chain(usual).find(|it| self.holds(it, name)) {
            return Some(Stray::Folder(self.system.files.as_the_system_says(folder)));
        }
        let mut by_file_name = self.by_file_name.get(name)?.iter();
        let misnamed = by_file_name.find(|native| native.dynamic.soname.as_deref() != Some(name));
        misnamed.map(|native| Stray::Misnamed(native.path.clone()))
    }

    fn has(&self, name: &str) -> bool {
        let usual = self.stray_folders.get_or_init(|| self.find_stray_folders());
        let searched = self.system.files.optionally("".as_ref(), || self.search(name, &[]));
        matches!(searched.flatten(), Some(Ok(_))) || usual.iter().any(|it| self.holds(it, name))
    }
}
