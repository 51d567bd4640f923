//! Judges whether native libraries will load, and says what to install if they won't. Nothing is
//! loaded. A *need* is a library that another one depends on, directly or not.
//!
//! `elf` follows each library as glibc's loader would, and says what to do about each
//! need that is not met. `dll` does the same for Windows.

mod dll;
mod elf;
mod files;
mod installations;
mod products;
mod report;
mod text;

#[cfg(test)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) mod tests;

use std::path::PathBuf;

use dll::Places;
use files::Files;
use gpufacts_model::OperatingSystem;
pub(crate) use installations::Installation;
pub(crate) use products::{is_the_drivers, oldest_cuda, only_cuda, uses_driver};
pub(crate) use report::Unmet;
pub use report::{Install, Library, Need, Needs, PassedOver, Refused, Status, Supplied, Undefined};
pub(crate) use text::set_aside;

use crate::application::{Binary, Built, Platform};
use crate::binary::walk::{Progress, ScanError};
use crate::fatbin::TargetGpu;

/// The circumstances in which libraries are loaded.
#[derive(Debug, Clone, Default)]
pub struct Setting {
    /// An image, to judge in place of this machine.
    pub root: Option<PathBuf>,
    /// The platform, where the user named one.
    pub platform: Option<Platform>,
    /// Files, folders and jars whose libraries the application loads first.
    pub with: Vec<PathBuf>,
    /// Patterns for the libraries that the application never loads.
    pub ignore: Vec<String>,
    /// This process is the JVM that will load them, so what it has loaded already counts.
    pub in_this_process: bool,
    /// The value of `LD_LIBRARY_PATH`, or on Windows of `PATH`, where it is not this process's.
    pub library_path: Option<String>,
    /// What the loader would miss is searched for, and counts as loaded first.
    pub search: Option<Search>,
}

/// How to search for the libraries that the loader would miss.
#[derive(Debug, Clone, Default)]
pub struct Search {
    /// The folders to search before all others.
    pub folders: Vec<PathBuf>,
    /// The GPUs that the libraries must suit. A check has its targets' GPUs instead.
    pub gpus: Vec<TargetGpu>,
}

/// A system's files, and the rules of its loader.
pub(crate) enum System {
    Linux(Box<elf::Linux>),
    Windows(Box<Places>),
}

impl System {
    /// Fails if the setting's image cannot be read, or if the system is neither Windows nor Linux.
    pub(crate) fn new(setting: &Setting, progress: Progress) -> Result<Self, ScanError> {
        if setting.root.is_some() || OperatingSystem::HOST != OperatingSystem::Windows {
            return Ok(Self::Linux(Box::new(elf::Linux::new(setting, progress)?)));
        }
        Ok(Self::Windows(Box::new(Places::of_this_machine(setting))))
    }

    pub(crate) fn platform(&self) -> Platform {
        match self {
            Self::Linux(linux) => linux.platform(),
            Self::Windows(_) => Platform::WindowsX86_64,
        }
    }

    /// Whether the system's loader would consider a file that was built so.
    pub(crate) fn takes(&self, built: Built) -> bool {
        match self {
            Self::Linux(linux) => linux.takes(built),
            Self::Windows(_) => built == Built::For(Platform::WindowsX86_64),
        }
    }

    pub(crate) fn files(&self) -> &Files {
        match self {
            Self::Linux(linux) => linux.files(),
            Self::Windows(places) => &places.files,
        }
    }

    /// The places where libraries may be installed, beginning with the `named` folders.
    pub(crate) fn installations(&self, named: &[PathBuf]) -> Vec<Installation<'_>> {
        match self {
            Self::Linux(_) => installations::LINUX.installations(self.files(), named),
            Self::Windows(_) => installations::WINDOWS.installations(self.files(), named),
        }
    }

    pub(crate) fn has_musl(&self) -> bool {
        matches!(self, Self::Linux(linux) if linux.has_musl())
    }

    /// Fails if a path that the loader would search gave no answer, since what it holds is unknown.
    pub(crate) fn all_answered(&self) -> Result<(), ScanError> {
        match self {
            Self::Linux(linux) => linux.files().all_answered(),
            Self::Windows(places) => places.all_answered(),
        }
    }

    /// Follows each of the `binaries` that the system would load, and gives it with its index.
    /// `with` are those that the application loads first.
    pub(crate) fn follow(
        &self,
        binaries: &[Binary],
        with: &[Binary],
    ) -> Result<Vec<(usize, Library)>, ScanError> {
        match self {
            Self::Linux(linux) => linux.follow(binaries, with),
            Self::Windows(places) => dll::follow(places, binaries, with),
        }
    }

    /// Gives each unmet need its remedy. Returns the summary, and whether the driver is absent.
    pub(crate) fn advise(
        &self,
        libraries: &mut [Library],
        binaries: &[Binary],
        with: &[Binary],
    ) -> (Vec<Install>, bool) {
        match self {
            Self::Linux(linux) => linux.advise(libraries, binaries, with),
            Self::Windows(places) => dll::advise(places, libraries, binaries, with),
        }
    }
}

/// Of some copies of a library, in the order of their paths, the one whose path shares the most with
/// `path`. A jar may hold several builds side by side.
fn nearest<'all, T>(copies: &[&'all T], path_of: fn(&T) -> &String, path: &str) -> Option<&'all T> {
    let shared = |copy: &&T| {
        path_of(copy).split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count()
    };
    // In a sorted list, a neighbour of the path's own place shares the most with it.
    let place = copies.partition_point(|copy| path_of(copy).as_str() < path);
    copies[place.saturating_sub(1)..].iter().take(2).rev().copied().max_by_key(shared)
}
