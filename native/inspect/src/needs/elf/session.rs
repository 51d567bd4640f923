//! Judges each of an application's libraries in the kind of process that would load it.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;
use std::rc::Rc;

use super::binding::Binder;
use super::closure::DeepOnes;
use super::loader::{Loader, nearest};
use super::native::{Host, Native};
use super::process::{Jvm, Process};
use super::search::{Object, Origin};
use super::system::{GlibcSystem, LIBC};
use crate::binary::limits::Allowance;
use crate::needs::report::Library;

/// The parts of glibc that a JVM or an interpreter has loaded for all libraries to use.
const USUAL_GLIBC: [&str; 5] = [LIBC, "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1"];

pub(super) struct Session<'all> {
    system: &'all GlibcSystem,
    own: &'all [Native],
    with: &'all [Native],
    hosts: HashMap<Host, (Loader<'all>, Binder<'all>, DeepOnes)>,
}

impl<'all> Session<'all> {
    pub(super) fn new(
        system: &'all GlibcSystem,
        own: &'all [Native],
        with: &'all [Native],
    ) -> Self {
        Self { system, own, with, hosts: HashMap::new() }
    }

    pub(super) fn follow(
        &mut self,
        native: &'all Native,
        memory: &Allowance,
    ) -> io::Result<Library> {
        let Self { system, own, with, .. } = *self;
        let (loader, binder, deep) = self.hosts.entry(native.host()).or_insert_with_key(|&host| {
            let loader = start(system, host, own, with);
            let binder = binder(&loader, host, own.iter().chain(with).collect());
            (loader, binder, DeepOnes::new())
        });
        loader.follow(native, binder, deep, memory)
    }

    /// The application's libraries, each after those of them that it needs. [`DeepOnes`] relies on
    /// that order. This is a loop and not a recursion, because a JVM's threads have small stacks.
    pub(super) fn needs_first(&self) -> Vec<&'all Native> {
        let names = Loader::new(self.system, Process::default(), self.own, &[]);
        let (mut ordered, mut seen) = (Vec::new(), HashSet::new());
        let mut pending: Vec<_> = self.own.iter().rev().map(|native| (native, false)).collect();
        while let Some((native, has_its_needs)) = pending.pop() {
            if has_its_needs {
                ordered.push(native);
            } else if seen.insert(native.index) {
                let find = |name: &String| {
                    [&names.own, &names.by_file_name]
                        .iter()
                        .find_map(|it| nearest(it, name, &native.path))
                };
                pending.push((native, true));
                pending.extend(native.dynamic.needed.iter().filter_map(find).map(|it| (it, false)));
            }
        }
        ordered
    }
}

/// The loader of a process that has started, and has loaded nothing of the application yet.
fn start<'all>(
    system: &'all GlibcSystem,
    host: Host,
    own: &'all [Native],
    with: &'all [Native],
) -> Loader<'all> {
    if system.is_this_process {
        return Loader::new(system, Process::this_one(system), own, with);
    }
    let mut bare = Loader::new(system, Process::started_on(system), &[], &[]);
    if let Some(jvm) = (host == Host::Jvm).then(|| Jvm::find(system, own)).flatten() {
        bare.start_jvm(jvm);
    }
    Loader::new(system, bare.process, own, with)
}

impl Loader<'_> {
    /// Loads a JVM into the process, so that its libstdc++ wins over any other.
    fn start_jvm(&mut self, jvm: Jvm) {
        let (launcher, program) = jvm.launcher.clone();
        self.process.program = Some(jvm.launcher);
        let mut pending = Vec::new();
        for path in jvm.libraries {
            if let Some((real, dynamic)) = self.system.library(&path) {
                self.keep(path.file_name().unwrap_or_default().to_string_lossy().into(), &path);
                pending.push(Object::on_disk(&path, real, dynamic, Origin::Searched));
            }
        }
        pending.push(Object::on_disk(&launcher, launcher.clone(), program, Origin::Searched));
        while let Some(asker) = pending.pop() {
            for name in &asker.dynamic.needed {
                if !self.process.resident.contains_key(name)
                    && let Some(Ok(found)) = self.find(name, &[&asker], &asker)
                {
                    self.keep(name.clone(), found.path.as_ref());
                    pending.push(found);
                }
            }
        }
    }

    fn keep(&mut self, name: String, path: &Path) {
        self.process.resident.entry(name).or_insert_with(|| path.to_owned());
    }
}

fn binder<'all>(loader: &Loader, host: Host, application: Vec<&'all Native>) -> Binder<'all> {
    let resident = loader.process.resident.values().filter_map(|path| loader.system.library(path));
    let mut ambient: Vec<Rc<_>> = resident.map(|(_, dynamic)| dynamic).collect();
    ambient.extend(loader.process.program.iter().map(|(_, program)| program.clone()));
    if host != Host::Nothing && loader.process.program.is_none() {
        let found = USUAL_GLIBC.iter().filter_map(|name| loader.search(name, &[])?.ok());
        ambient.extend(found.map(|object| object.dynamic));
    }
    Binder::new(ambient, host == Host::Jvm && loader.process.program.is_none(), application)
}
