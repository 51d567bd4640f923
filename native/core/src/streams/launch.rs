//! Runs another program under the guard.

use std::path::{self, Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs, io};

use gpufacts_host::scratch;
use gpufacts_model::CudaVersion;
use gpufacts_watch::{Findings, inject, journal};
use tempfile::TempDir;

use super::{Error, Guard, Mode, Pattern, Report, Rules};

/// The temporary folder and the CUPTI for one run of a program. The folder is deleted when this is
/// dropped.
pub struct Launch {
    folder: TempDir,
    _hold: scratch::Hold,
    cupti: &'static Path,
    driver: CudaVersion,
}

fn failed_to(action: impl Into<String>) -> impl FnOnce(io::Error) -> Error {
    |source| Error::Io { action: action.into(), source }
}

impl Launch {
    /// Fails for every obstacle that can be known before the program starts.
    pub fn prepare() -> Result<Self, Error> {
        if let Some(other) = env::var_os(inject::LIBRARY).filter(|other| !other.is_empty()) {
            return Err(Error::AlreadyInjected(other.into()));
        }
        let rules = Rules { mode: Mode::ForbidLegacy, calling_thread_only: true, allowed: vec![] };
        let Guard { cupti, driver, .. } = Guard::start(rules)?;

        let mut private = tempfile::Builder::new();
        #[cfg(unix)]
        private.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = private.prefix(scratch::PREFIX).tempdir();
        let folder = folder.map_err(failed_to("make a temporary folder (TMPDIR says where)"))?;
        scratch::sweep_in_background(&env::temp_dir());
        Ok(Self { _hold: scratch::hold(folder.path()), folder, cupti, driver })
    }

    /// Writes out a library to inject. It lasts as long as this value.
    pub fn unpack(&self, library: &[u8]) -> Result<PathBuf, Error> {
        let file = self.folder.path().join("libgpufacts_watch.so");
        fs::write(&file, library).map_err(failed_to(format!("write {}", file.display())))?;
        Ok(file)
    }

    /// Runs `command` to its end, with `library` injected into each process of it that starts CUDA.
    pub fn run(
        &self,
        command: &mut Command,
        library: &Path,
        forbid_per_thread: bool,
        allowed: &[Pattern],
    ) -> Result<(ExitStatus, Report), Error> {
        // The program may change its folder before it starts CUDA.
        let absolute = |file| path::absolute(file).map_err(failed_to("find the working folder"));
        let (library, cupti) = (&absolute(library)?, &absolute(self.cupti)?);
        // The driver would pass over a library that does not load, and say nothing.
        gpufacts_host::open_library(library).map_err(io::Error::other).map_err(failed_to(
            "load the library to inject (if its folder is mounted noexec, set TMPDIR to another)",
        ))?;
        let folder = &absolute(self.folder.path())?;
        let settings = inject::Settings { library, cupti, folder, forbid_per_thread, allowed };

        let program = command.get_program().to_owned();
        let child = command.envs(settings.variables()).spawn();
        let status = child
            .and_then(gpufacts_host::wait_passing_signals_on)
            .map_err(|source| Error::Program { program, source })?;
        let findings = self.journals().map_err(failed_to("read what the guard found"))?;
        Ok((status, Report::new(findings, self.driver)))
    }

    fn journals(&self) -> io::Result<Vec<(u32, Findings)>> {
        let mut journals = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let file = entry?.path();
            if let Some(process) = journal::writer(&file) {
                journals.push((process, journal::read(&file)?));
            }
        }
        journals.sort_by_key(|(process, _)| *process);
        Ok(journals)
    }
}
