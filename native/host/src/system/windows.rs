//! Where Windows keeps the driver's DLLs and finds others, judged by reading and not by loading.

use std::env;
use std::path::{Path, PathBuf};

use gpufacts_model::machine::Source;

use super::{LoadError, Tree};
use crate::waiting::step;

/// The prefix of the stand-in's file names. Windows binds an import to any loaded DLL of that name,
/// so under NVIDIA's own names the testkit's stand-in would become the driver of every other
/// library in the process.
const SIMULATED: &str = "simulated-";
/// Older drivers keep NVML here, below Program Files.
const OLD_NVML_FOLDER: &str = r"NVIDIA Corporation\NVSMI";

impl Tree {
    /// System32, whether or not it exists.
    pub fn system_folder(&self) -> PathBuf {
        #[cfg(windows)]
        if let Some(folder) = crate::windows_paths::system_folder().filter(|_| self.is_host()) {
            return folder;
        }
        self.find("/").unwrap_or_default().join("Windows").join("System32")
    }

    /// The file that a driver installed under this name. No other folder is trusted with a driver.
    pub(crate) fn driver_dll(&self, name: &str) -> Result<PathBuf, LoadError> {
        let system = self.system_folder();
        if self.source() == Source::Simulation {
            let file = Some(system.join(format!("{SIMULATED}{name}"))).filter(|file| file.exists());
            return file
                .ok_or_else(|| LoadError::Absent(format!("{name}: not on the simulated machine")));
        }
        let programs = env::var_os("ProgramFiles").filter(|_| self.is_host() && name == "nvml.dll");
        let old = programs.map(|folder| Path::new(&folder).join(OLD_NVML_FOLDER));
        let folders = [Some(&system), old.as_ref().filter(|folder| folder.is_absolute())];
        let mut files = folders.into_iter().flatten().map(|folder| folder.join(name));
        let file = files.find(|file| {
            step::path(file);
            file.exists()
        });
        file.ok_or_else(|| LoadError::Absent(format!("{name}: not in {}", system.display())))
    }

    /// The absolute folders of `PATH`. An entry such as "." is skipped, since it would let any
    /// working folder supply a library.
    pub(crate) fn path_folders(&self) -> Vec<PathBuf> {
        let listed = env::var_os("PATH").unwrap_or_default();
        let absolute = env::split_paths(&listed).filter(|path| path.is_absolute());
        absolute.filter_map(|path| self.find(path)).collect()
    }
}
