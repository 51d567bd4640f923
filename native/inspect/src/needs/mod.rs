//! Judges whether native libraries will load, and says what to install if they won't. Nothing is
//! loaded. A *need* is a library that another one depends on, directly or not.
//!
//! `elf` finds the libraries, follows each as glibc's loader would, and says what to do about each
//! need that is not met. `dll` does the same for Windows.

mod class_origin;
mod dll;
mod elf;
mod link_error;
mod products;
mod report;
mod text;

#[cfg(test)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(crate) mod tests;

use std::path::{Path, PathBuf};

pub use class_origin::ClassOrigin;
use gpufacts_model::OperatingSystem;
pub use link_error::explain;
pub use report::{Install, Library, Need, Needs, PassedOver, Status};

use crate::binary::walk::{Item, Progress, ScanError};

/// The circumstances in which libraries are loaded.
#[derive(Debug, Clone, Default)]
pub struct Setting {
    /// An unpacked image, to judge in place of this machine.
    pub root: Option<PathBuf>,
    /// Files, folders and jars whose libraries the application loads first.
    pub with: Vec<PathBuf>,
    /// Patterns for the libraries that the application never loads.
    pub ignore: Vec<String>,
    /// This process is the JVM that will load them, so what it has loaded already counts.
    pub in_this_process: bool,
    /// The value of `LD_LIBRARY_PATH`, where it is not this process's.
    pub library_path: Option<String>,
}

/// A system and a [`Setting`], ready to judge any number of files.
pub struct Judge(Loaders);

/// The loaders whose rules are known.
enum Loaders {
    Glibc(Box<elf::Judge>),
    Windows(Box<dll::Judge>),
}

impl Judge {
    /// Fails if the setting names what cannot be read, or if the system is neither Windows nor Linux
    /// with glibc.
    pub fn new(setting: &Setting, progress: Progress) -> Result<Self, ScanError> {
        if setting.root.is_some() || OperatingSystem::HOST != OperatingSystem::Windows {
            return Ok(Self(Loaders::Glibc(Box::new(elf::Judge::new(setting, progress)?))));
        }
        let places = dll::Places::of_this_machine(setting.in_this_process);
        let judge = dll::Judge::new(places, &setting.with, &setting.ignore, progress)?;
        Ok(Self(Loaders::Windows(Box::new(judge))))
    }

    /// A judge of DLLs on an imaginary Windows that has no files. It exists so that the reader of
    /// DLLs can be fuzzed on any system.
    pub fn on_bare_windows() -> Result<Self, ScanError> {
        let judge = dll::Judge::new(dll::Places::default(), &[], &[], &|_, _, _| ())?;
        Ok(Self(Loaders::Windows(Box::new(judge))))
    }

    /// Judges every native library in these files, archives and folders.
    pub fn needs(&self, paths: &[PathBuf], progress: Progress) -> Result<Needs, ScanError> {
        match &self.0 {
            Loaders::Glibc(judge) => judge.needs(paths, progress),
            Loaders::Windows(judge) => judge.needs(paths, progress),
        }
    }

    /// As [`Self::needs`], for a file's content.
    pub fn needs_of_bytes(&self, name: &str, bytes: &[u8]) -> Result<Needs, ScanError> {
        match &self.0 {
            Loaders::Glibc(judge) => judge.needs_of_bytes(name, bytes),
            Loaders::Windows(judge) => judge.needs_of_bytes(name, bytes),
        }
    }
}

/// Collects libraries from a walk that is made for another purpose, so that each file is read only
/// once.
pub(crate) struct Gathering<'judge> {
    /// An error is kept until [`Self::finish`], so that it does not end the walk and spoil the
    /// other reader's answer.
    gathered: Result<Gathered<'judge>, ScanError>,
}

enum Gathered<'judge> {
    Elf(&'judge elf::Judge, elf::Inputs),
    Dlls(&'judge dll::Judge, dll::Inputs),
}

impl<'judge> Gathering<'judge> {
    pub(crate) fn new(judge: &'judge Judge) -> Self {
        let gathered = match &judge.0 {
            Loaders::Glibc(judge) => Gathered::Elf(judge, elf::Inputs::new()),
            Loaders::Windows(judge) => Gathered::Dlls(judge, dll::Inputs::new()),
        };
        Self { gathered: Ok(gathered) }
    }

    /// Takes one file from the walk. `named` is the path from which the walk began.
    pub(crate) fn read(&mut self, item: Item, named: &Path) {
        let read = match &mut self.gathered {
            Ok(Gathered::Elf(judge, inputs)) => inputs.read(&judge.system, item, named),
            Ok(Gathered::Dlls(_, inputs)) => inputs.read(item, named),
            Err(_) => return,
        };
        if let Err(cause) = read
            && !item.is_ignored
        {
            self.gathered = Err(ScanError { path: item.path.to_owned(), cause });
        }
    }

    pub(crate) fn finish(self) -> Result<Needs, ScanError> {
        match self.gathered? {
            Gathered::Elf(judge, inputs) => judge.conclude(&inputs),
            Gathered::Dlls(judge, inputs) => judge.conclude(inputs),
        }
    }
}

/// The last name in a path, which may lead into an archive.
fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

impl Needs {
    /// The CUDA major that the libraries were built for, if the names that they need show it.
    pub(crate) fn cuda_major(&self) -> Option<u32> {
        let needs = self.libraries.iter().flat_map(|library| &library.needs);
        let names = needs.map(|need| need.name.as_str());
        products::cuda_major(names.clone()).or_else(|| dll::cuda_major(names))
    }
}
