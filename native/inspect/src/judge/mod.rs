//! The one judge of an application against a target.
//!
//! A target is a platform, a system's files, a driver and GPUs, and each of them may be unknown.
//! `selection` decides which of the application's files count there. [`Judge::needs`] is the part of
//! the answer that is about loading, [`Judge::check`] is the whole, and [`pick`] ranks by it.

mod answer;
mod builds;
mod check;
mod loading;
mod neighbours;
mod pick;
mod rank;
mod requirement;
mod runtime;
mod selection;
mod supply;

#[cfg(test)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

pub use answer::{Cell, Check, Column, Problem, ProblemKind, Row};
pub use check::{Strictness, Target};
use loading::Loading;
pub use pick::{Build, Pick, pick};
pub use requirement::{BadRequirement, Equipment, Requirement};
use selection::Layout;
use supply::Supply;

use crate::application::{Application, Binary, Built, Depth, Platform, Walker};
use crate::binary::named::expand;
use crate::binary::walk::{Linker, Progress, Reader, ScanError, Walk};
use crate::fatbin::{KINDS, TargetGpu};
use crate::needs::{Install, Library, Needs, Search, Setting, System};

/// A [`Setting`], ready to judge any number of applications.
pub struct Judge {
    /// The system's files, if they are known.
    system: Option<System>,
    platform: Option<Platform>,
    with: Vec<Binary>,
    ignore: Vec<String>,
    search: Option<Search>,
}

impl Judge {
    /// A judge for the setting's image, or else for this machine's files. Fails if the setting names
    /// what cannot be read, or if the system is neither Windows nor Linux.
    pub fn new(setting: &Setting, progress: Progress) -> Result<Self, ScanError> {
        Self::on(Some(System::new(setting, progress)?), setting, progress)
    }

    /// A judge for a system whose files are unknown, so that loading is not judged.
    pub fn without_system(setting: &Setting, progress: Progress) -> Result<Self, ScanError> {
        Self::on(None, setting, progress)
    }

    /// A judge of DLLs on an imaginary Windows that has no files. It exists so that the reader of
    /// DLLs can be fuzzed on any system.
    pub fn on_bare_windows() -> Result<Self, ScanError> {
        let system = System::Windows(Box::default());
        Self::on(Some(system), &Setting::default(), &|_, _, _| ())
    }

    pub(crate) fn on(
        system: Option<System>,
        setting: &Setting,
        progress: Progress,
    ) -> Result<Self, ScanError> {
        let judge = Self {
            system,
            platform: setting.platform,
            with: Vec::new(),
            ignore: Vec::new(),
            search: setting.search.clone(),
        };
        let platforms = Vec::from_iter(judge.system.as_ref().map(System::platform));
        let depth = Depth { platforms: &platforms, has_gpu_code: false };
        let with = judge.expand(&setting.with)?;
        let with = Application::read(&with, depth, &judge.walker(progress))?.binaries;
        Ok(Self { with, ignore: setting.ignore.clone(), ..judge })
    }

    /// Judges whether the native libraries in these files, archives and folders load.
    ///
    /// # Panics
    /// If the judge was made [without a system](Self::without_system).
    pub fn needs(&self, paths: &[PathBuf], progress: Progress) -> Result<Needs, ScanError> {
        self.needs_under(&self.expand(paths)?, &self.walker(progress))
    }

    /// As [`Self::needs`], for a file's content.
    pub fn needs_of_bytes(&self, name: &str, bytes: &[u8]) -> Result<Needs, ScanError> {
        let walk = |_: &Path, read: Reader, link: Linker| {
            Walk { link, ..Walk::new(KINDS, &|_, _, _| ()) }.bytes(name, bytes, read)
        };
        self.needs_under(&[name.into()], &walk)
    }

    /// As [`Self::needs`], for an application that needs libraries of these names.
    pub fn needs_of_names(&self, names: &[String]) -> Result<Needs, ScanError> {
        let platform = self.known_system().platform();
        let application = Application::asking_for(names, platform);
        self.needs_of(&application, &self.layout(&application, Some(platform)))
    }

    /// A variable of the image, or else of this process.
    pub fn variable(&self, name: &str) -> Option<String> {
        self.system.as_ref()?.files().variable(name)
    }

    fn known_system(&self) -> &System {
        self.system.as_ref().expect("loading is judged only on a known system")
    }

    fn needs_under(&self, paths: &[PathBuf], walk: Walker) -> Result<Needs, ScanError> {
        let system = self.known_system();
        if let Some(named) = self.platform.filter(|&named| named != system.platform()) {
            let message = format!(
                "the system's files are for {}; name an image for {named} with --root",
                system.platform()
            );
            let cause = io::Error::new(io::ErrorKind::Unsupported, message);
            return Err(ScanError { path: format!("--platform {named}"), cause });
        }
        let depth = Depth { platforms: &[system.platform()], has_gpu_code: false };
        let mut application = Application::read(paths, depth, walk)?;
        let layout = self.layout(&application, Some(system.platform()));
        let mut wanted = layout.in_doubt(&application.binaries);
        wanted.extend(layout.own().iter().filter(|_| system.has_musl()));
        application.finish(&wanted, walk)?;
        self.needs_of(&application, &layout)
    }

    fn needs_of(&self, application: &Application, layout: &Layout) -> Result<Needs, ScanError> {
        let gpus = self.search.as_ref().map_or(&[][..], |search| &search.gpus);
        let supply = self.supply(application, layout, gpus)?;
        let loading = Loading::new(self.known_system(), application, &supply.with)?;
        let selection = loading.select(layout);
        let needs = loading.conclude(&[&selection])?;
        Ok(Needs { supplied: supply.supplied, refused: supply.refused, ..needs })
    }

    /// What is loaded before the application: what the user named, and what a search finds.
    fn supply(
        &self,
        application: &Application,
        layout: &Layout,
        gpus: &[TargetGpu],
    ) -> Result<Supply, ScanError> {
        match (&self.system, &self.search) {
            (Some(system), Some(search)) if system.platform() == layout.platform => {
                Supply::search(system, &self.with, &search.folders, gpus, (application, layout))
            }
            _ => Ok(Supply { with: self.with.clone(), ..Supply::default() }),
        }
    }

    /// Judges the application for each target: its platform, its loading, its CUDA runtime against
    /// the driver, and its GPU code.
    pub fn check(
        &self,
        paths: &[PathBuf],
        targets: &[Target],
        strictness: Strictness,
        progress: Progress,
    ) -> Result<Check, ScanError> {
        let (paths, walk) = (self.expand(paths)?, self.walker(progress));
        let own = self.system.as_ref().map(System::platform);
        let named = |target: &Target| self.platform.or(target.platform).or(own);
        let assumed = targets.iter().map(|target| named(target).unwrap_or_else(usual_platform));
        let platforms: Vec<Platform> = assumed.chain(own).collect();
        let mut application =
            Application::read(&paths, Depth { platforms: &platforms, has_gpu_code: true }, &walk)?;
        let layouts: Vec<Layout> =
            targets.iter().map(|it| self.layout(&application, named(it))).collect();
        let wanted: Vec<usize> =
            layouts.iter().flat_map(|it| it.in_doubt(&application.binaries)).collect();
        application.finish(&wanted, &walk)?;

        let gpus: Vec<TargetGpu> =
            targets.iter().flat_map(|it| it.gpus.iter().flatten()).copied().collect();
        let on_system = layouts.iter().find(|it| Some(it.platform) == own).or(layouts.first());
        let supply = on_system
            .map(|it| self.supply(&application, it, &gpus))
            .transpose()?
            .unwrap_or_default();
        let loading = self.system.as_ref().map(|it| Loading::new(it, &application, &supply.with));
        let rules = Walk { ignore: &self.ignore, ..Walk::new(KINDS, progress) };
        let kept = paths.iter().filter(|path| !rules.ignores(path));
        let named = kept.map(|path| path.display().to_string()).collect();
        let gate = check::Gate {
            application: &application,
            loading: loading.transpose()?,
            strictness,
            named,
        };
        let mut check = gate.judge(targets.iter().zip(&layouts).collect())?;
        if let Some(needs) = &mut check.needs {
            (needs.supplied, needs.refused) = (supply.supplied, supply.refused);
        }
        Ok(check)
    }

    /// What to do about a library whose needs are known only from the message of an error.
    pub(crate) fn advise(&self, library: Library) -> Vec<Install> {
        let advise = |system: &System| system.advise(&mut [library], &[], &[]).0;
        self.system.as_ref().map(advise).unwrap_or_default()
    }

    /// Sorts the application's files for a platform, or for the usual one if none is known.
    fn layout(&self, application: &Application, known: Option<Platform>) -> Layout {
        let platform = known.unwrap_or_else(usual_platform);
        let system = self.system.as_ref().filter(|system| system.platform() == platform);
        let takes =
            |built| system.map_or(built == Built::For(platform), |system| system.takes(built));
        Layout::new(&application.binaries, platform, known.is_none(), &takes)
    }

    fn expand(&self, named: &[PathBuf]) -> Result<Vec<PathBuf>, ScanError> {
        let exists = |path: &Path| {
            self.system.as_ref().map_or_else(|| path.exists(), |it| it.files().has(path))
        };
        let each = named.iter().map(|path| expand(path, &exists));
        Ok(each.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn walker<'call>(
        &'call self,
        progress: Progress<'call>,
    ) -> impl Fn(&Path, Reader, Linker) -> Result<(), ScanError> + 'call {
        let walk = Walk { ignore: &self.ignore, ..Walk::new(KINDS, progress) };
        move |path, read, link| match &self.system {
            Some(system) => system.files().walk(Walk { link, ..walk }, path, read),
            None => Walk { link, ..walk }.path(path, read),
        }
    }
}

/// The platform whose builds are preferred where the user named none. A Mac has no CUDA, so what is
/// checked there is meant for somewhere else.
fn usual_platform() -> Platform {
    Platform::host().unwrap_or(Platform::LinuxX86_64)
}
