//! Judges whether libraries will load on Linux, with a model of glibc's loader that follows the
//! rules in `ld.so(8)`. The tests compare it with `dlopen` and `ldd`.

mod binding;
mod closure;
mod loader;
mod musl;
mod native;
mod process;
mod remedy;
mod search;
mod session;
mod strays;
mod system;

use std::io;

use loader::Loader;
use native::Native;
use process::Process;
use session::Session;
use system::GlibcSystem;

use super::files::Files;
use super::report::{Install, Library};
use super::{Setting, products};
use crate::application::{Binary, Built, Platform};
use crate::binary::limits::Allowance;
use crate::binary::walk::{Progress, ScanError};

/// A Linux machine or image.
pub(crate) struct Linux(GlibcSystem);

impl Linux {
    pub(super) fn new(setting: &Setting, progress: Progress) -> Result<Self, ScanError> {
        let named = |cause| {
            let root = setting.root.as_deref().unwrap_or("/".as_ref());
            ScanError { path: root.display().to_string(), cause }
        };
        let cpu = setting.platform.map(Platform::cpu);
        let files = Files::new(setting.root.as_deref(), cpu, progress).map_err(named)?;
        GlibcSystem::new(files, setting).map(Self).map_err(named)
    }

    pub(super) fn platform(&self) -> Platform {
        self.0.cpu.platform
    }

    /// Whether the system's loader would consider a file that was built so.
    pub(super) fn takes(&self, built: Built) -> bool {
        built == Built::For(self.platform())
            || self.0.has_musl && built == Built::ForMusl(self.platform())
    }

    pub(super) fn files(&self) -> &Files {
        &self.0.files
    }

    pub(super) fn has_musl(&self) -> bool {
        self.0.has_musl
    }

    fn natives(&self, binaries: &[Binary]) -> Vec<Native> {
        let taken =
            binaries.iter().enumerate().filter(|(_, it)| it.is_loaded() && self.takes(it.built));
        taken.filter_map(|(index, binary)| Native::of(index, binary)).collect()
    }

    pub(super) fn follow(
        &self,
        binaries: &[Binary],
        with: &[Binary],
    ) -> Result<Vec<(usize, Library)>, ScanError> {
        let (own, with) = (self.natives(binaries), self.natives(with));
        if self.0.has_musl {
            let judge = |it: &Native| musl::judge(&self.0, it, binaries[it.index].code.is_some());
            return Ok(own
                .iter()
                .filter(|it| it.is_judged)
                .map(|it| (it.index, judge(it)))
                .collect());
        }
        let (mut session, memory) = (Session::new(&self.0, &own, &with), Allowance::for_results());
        let mut libraries = Vec::new();
        for native in session.needs_first().into_iter().filter(|native| native.is_judged) {
            let named = |cause: io::Error| ScanError { path: native.path.clone(), cause };
            libraries.push((native.index, session.follow(native, &memory).map_err(named)?));
        }
        Ok(libraries)
    }

    pub(super) fn advise(
        &self,
        libraries: &mut [Library],
        binaries: &[Binary],
        with: &[Binary],
    ) -> (Vec<Install>, bool) {
        let (own, with) = (self.natives(binaries), self.natives(with));
        let process = match self.0.is_this_process {
            true => Process::this_one(&self.0),
            false => Process::started_on(&self.0),
        };
        let loader = Loader::new(&self.0, process, &own, &with);
        let install = remedy::advise(libraries, &loader);
        let mut needs = libraries.iter().flat_map(|library| &library.needs);
        (install, !loader.has_or_gets_driver() && needs.any(|it| products::uses_driver(&it.name)))
    }
}
