//! Where the system's loader would find a library, judged by reading and not by loading.

use std::collections::HashSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gpufacts_model::OperatingSystem;
use gpufacts_model::machine::Source;

use super::{LoadError, Tree, library_cache};
use crate::waiting::step;

const VARIABLE: &str = "LD_LIBRARY_PATH";
const CACHE: &str = "/etc/ld.so.cache";
const LARGEST_CACHE: u64 = 16 << 20;
const DEFAULT_FOLDERS: [&str; 6] =
    ["lib/*-linux-gnu", "usr/lib/*-linux-gnu", "lib64", "usr/lib64", "lib", "usr/lib"];

/// A library on the loader's path.
#[derive(Debug, Clone)]
pub(crate) struct Located {
    /// The folder that is searched, which may hold only a link.
    pub(crate) folder: PathBuf,
    pub(crate) file: PathBuf,
    /// Why the loader looks there.
    pub(crate) through: &'static str,
}

impl Tree {
    /// The places that [`Self::libraries`] searches, for a message.
    pub(crate) fn loader_path() -> String {
        if OperatingSystem::HOST == OperatingSystem::Windows {
            return "the folders of PATH".to_owned();
        }
        let value = env::var_os(VARIABLE).map_or("unset".to_owned(), |value| format!("{value:?}"));
        format!("{VARIABLE} ({value}), {CACHE} and the system's library folders")
    }

    /// The name or path by which to load one of the driver's libraries, or the reason not to try.
    ///
    /// The system's loader holds a lock that every other load, and the process's exit, needs. So
    /// the folders of `LD_LIBRARY_PATH` are looked at here first, where a dead mount or a pipe can
    /// stall only this thread.
    pub(crate) fn driver_library(&self, name: &str) -> Result<OsString, LoadError> {
        if self.system() == OperatingSystem::Windows {
            return self.driver_dll(name).map(Into::into);
        }
        if self.source() == Source::Simulation {
            let file = self.find("/usr/lib").map(|folder| folder.join(name));
            let file = file.filter(|file| file.exists()).map(PathBuf::into_os_string);
            return file
                .ok_or_else(|| LoadError::Absent(format!("{name}: not on the simulated machine")));
        }
        let listed = env::var_os(VARIABLE).filter(|value| !value.is_empty());
        let first = listed.iter().flat_map(env::split_paths).find_map(|folder| {
            let file = folder.join(name);
            step::path(&file);
            Some((file.metadata().ok()?, file))
        });
        match first {
            Some((found, file)) if !found.is_file() => {
                Err(LoadError::Unloadable(format!("{}: not a regular file", file.display())))
            }
            _ => Ok(name.into()),
        }
    }

    /// The libraries with a wanted name, in the loader's order, each file once.
    pub(crate) fn libraries(&self, wanted: &dyn Fn(&str) -> bool) -> Vec<Located> {
        if self.system() == OperatingSystem::Windows {
            return self.dlls_on_path(wanted);
        }
        let mut found = Vec::new();
        let mut add = |folder: &Path, name: &Path, through| {
            if let Some(file) = self.find_in(folder, name)
                && !found.iter().any(|earlier: &Located| earlier.file == file)
                && !self.is_32_bit(&file)
            {
                found.push(Located { folder: folder.to_owned(), file, through });
            }
        };
        let listed = env::var_os(VARIABLE).filter(|value| !value.is_empty());
        for folder in listed.iter().flat_map(env::split_paths).filter_map(|path| self.find(path)) {
            for name in self.library_names(&folder, wanted) {
                add(&folder, name.as_ref(), VARIABLE);
            }
        }
        for path in library_cache::paths(&self.loader_cache()) {
            if let Some((folder, name)) = path.rsplit_once('/')
                && wanted(name)
                && let Some(folder) = self.find(folder)
            {
                add(&folder, name.as_ref(), CACHE);
            }
        }
        for folder in self.folders(&DEFAULT_FOLDERS) {
            for name in self.library_names(&folder, wanted) {
                add(&folder, name.as_ref(), "the system's library folders");
            }
        }
        found
    }

    /// The DLLs on `PATH` with a wanted name, in its order, each file once.
    fn dlls_on_path(&self, wanted: &dyn Fn(&str) -> bool) -> Vec<Located> {
        let mut found: Vec<Located> = Vec::new();
        for folder in self.path_folders() {
            for name in self.list(&folder, &|name| wanted(&name.to_ascii_lowercase())) {
                if let Some(file) = self.find_in(&folder, name)
                    && !found.iter().any(|earlier| earlier.file == file)
                {
                    found.push(Located { folder: folder.clone(), file, through: "PATH" });
                }
            }
        }
        found
    }

    /// The content of `ld.so.cache`, which is empty if the file cannot be read.
    pub fn loader_cache(&self) -> Vec<u8> {
        self.find(CACHE).and_then(|file| self.read_start(&file, LARGEST_CACHE)).unwrap_or_default()
    }

    /// What these patterns match from the top of the tree, each folder once.
    pub fn folders(&self, patterns: &[&str]) -> Vec<PathBuf> {
        // On Windows the top would be that of the current drive, where any user may make \usr.
        if self.system() == OperatingSystem::Windows {
            return Vec::new();
        }
        self.find("/").map(|top| self.folders_in(&top, patterns)).unwrap_or_default()
    }

    /// What these patterns match under `base`, each folder once.
    pub fn folders_in(&self, base: &Path, patterns: &[&str]) -> Vec<PathBuf> {
        let mut seen = HashSet::new();
        let folders = patterns.iter().flat_map(|pattern| self.expand(base, pattern));
        folders.filter(|folder| seen.insert(folder.clone())).collect()
    }

    /// The wanted names in a folder. A name without a version comes first, since that link marks
    /// the default, and the rest follow from the newest.
    pub(crate) fn library_names(
        &self,
        folder: &Path,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<OsString> {
        let mut names = self.list(folder, wanted);
        names.sort_by_key(|name| !name.as_encoded_bytes().ends_with(b".so"));
        names
    }

    /// Whether a library is 32-bit. Drivers install such libraries beside the 64-bit ones, and the
    /// loader skips them.
    pub(crate) fn is_32_bit(&self, library: &Path) -> bool {
        self.read_start(library, 5).is_some_and(|start| start == b"\x7fELF\x01")
    }
}
