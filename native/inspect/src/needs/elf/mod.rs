//! Judges whether libraries will load on Linux, with a model of glibc's loader that follows the
//! rules in `ld.so(8)`. The tests compare it with `dlopen` and `ldd`.

mod closure;
mod files;
mod inputs;
mod loader;
mod remedy;
mod search;
mod strays;
mod system;

use std::io;
use std::path::PathBuf;

use files::Files;
pub(super) use inputs::Inputs;
use loader::Loader;
use system::GlibcSystem;

use super::report::{Install, Library, Needs};
use super::{Setting, products};
use crate::binary::limits::Allowance;
use crate::binary::walk::{Progress, ScanError};

/// The judge for Linux with glibc.
pub(super) struct Judge {
    pub(super) system: GlibcSystem,
    with: Inputs,
    ignore: Vec<String>,
}

impl Judge {
    pub(super) fn new(setting: &Setting, progress: Progress) -> Result<Self, ScanError> {
        let named = |cause| {
            let root = setting.root.as_deref().unwrap_or("/".as_ref());
            ScanError { path: root.display().to_string(), cause }
        };
        let files = Files::new(setting.root.as_deref(), None, progress).map_err(named)?;
        let system = GlibcSystem::new(files, setting).map_err(named)?;
        let mut with = Inputs::new();
        setting.with.iter().try_for_each(|path| with.add(&system, path, &[], progress))?;
        Ok(Self { system, with, ignore: setting.ignore.clone() })
    }

    pub(super) fn needs(&self, paths: &[PathBuf], progress: Progress) -> Result<Needs, ScanError> {
        let mut inputs = Inputs::new();
        paths.iter().try_for_each(|path| inputs.add(&self.system, path, &self.ignore, progress))?;
        self.conclude(&inputs)
    }

    pub(super) fn needs_of_bytes(&self, name: &str, bytes: &[u8]) -> Result<Needs, ScanError> {
        let mut inputs = Inputs::new();
        inputs.add_bytes(&self.system, name, bytes)?;
        self.conclude(&inputs)
    }

    pub(super) fn conclude(&self, inputs: &Inputs) -> Result<Needs, ScanError> {
        let loader = Loader::new(&self.system, &inputs.natives, &self.with.natives);
        let memory = Allowance::for_results();
        let mut libraries = Vec::new();
        for native in inputs.natives.iter().filter(|native| native.is_judged) {
            let named = |cause: io::Error| ScanError { path: native.path.clone(), cause };
            libraries.push(loader.follow(native, &memory).map_err(named)?);
        }
        let install = remedy::advise(&mut libraries, &loader);
        let mut needs = libraries.iter().flat_map(|library| &library.needs);
        let lacks_driver =
            !loader.has_or_gets_driver() && needs.any(|it| products::uses_driver(&it.name));
        self.system.files.all_answered()?;
        Ok(Needs::new(libraries, inputs.passed_over.clone(), install, lacks_driver))
    }

    /// What to do about a library whose needs are known only from the message of an error.
    pub(super) fn advise(&self, library: Library) -> Vec<Install> {
        remedy::advise(&mut [library], &Loader::new(&self.system, &[], &[]))
    }
}
