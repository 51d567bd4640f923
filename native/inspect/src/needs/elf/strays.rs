//! Looks for a missing library in the places where people install it and the loader doesn't search.

use std::path::{Path, PathBuf};

use super::loader::Loader;
use super::remedy::{Stray, Surroundings};
use crate::needs::installations::LINUX;

impl Loader<'_> {
    fn find_stray_folders(&self) -> Vec<PathBuf> {
        let installations = LINUX.installations(&self.system.files, &[]);
        installations.iter().flat_map(|it| it.folders().to_vec()).collect()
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
        let usual = usual.iter().filter(|_| !self.system.was_searched);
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
