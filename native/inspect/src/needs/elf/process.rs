//! What a process has before it loads the application's first library.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gpufacts_host::resident_libraries;

use super::native::Native;
use super::system::GlibcSystem;
use crate::binary::dynamic::Dynamic;
use crate::binary::names::file_name;

/// Where a JDK keeps `libjvm.so`. The last three are Java 8's.
const JVM_FOLDERS: [&str; 6] = [
    "lib/server",
    "lib/default",
    "lib/{cpu}/server",
    "jre/lib/{cpu}/server",
    "lib/{cpu}/default",
    "jre/lib/{cpu}/default",
];
const USUAL_HOMES: [&str; 3] = ["opt/java/*", "usr/lib/jvm/*", "usr/java/*"];

#[derive(Default)]
pub(super) struct Process {
    /// The files that it has loaded, by soname.
    pub(super) resident: HashMap<String, PathBuf>,
    /// Its own program, if that is known.
    pub(super) program: Option<(PathBuf, Rc<Dynamic>)>,
}

/// The files of a JVM that every process of it loads.
pub(super) struct Jvm {
    pub(super) launcher: (PathBuf, Rc<Dynamic>),
    pub(super) libraries: [PathBuf; 2],
}

impl Process {
    pub(super) fn this_one(system: &GlibcSystem) -> Self {
        // Of two libraries with one soname, the loader takes the first.
        let resident = resident_libraries().into_iter().rev().collect();
        Self { resident, program: system.library("/proc/self/exe".as_ref()) }
    }

    /// A new process on the system, which has only the libraries that are preloaded by their paths.
    pub(super) fn started_on(system: &GlibcSystem) -> Self {
        let mut process = Self::default();
        for path in system.files.preloads().iter().rev().filter(|path| path.contains('/')) {
            let path = system.files.on_system(path);
            if let Some((_, library)) = system.library(&path) {
                let name = || file_name(&path.to_string_lossy()).to_owned();
                process.resident.insert(library.soname.clone().unwrap_or_else(name), path.clone());
            }
        }
        process
    }
}

impl Jvm {
    /// The JVM that would run the application: the one that it brings, or else the system's.
    pub(super) fn find(system: &GlibcSystem, own: &[Native]) -> Option<Self> {
        let mut brought = own.iter().filter(|native| file_name(&native.path) == "libjvm.so");
        if brought.clone().next().is_some() {
            let around =
                |it: &Native| Path::new(&it.path).ancestors().find_map(|it| Self::at(system, it));
            return brought.find_map(around);
        }
        let files = &system.files;
        let running =
            env::current_exe().ok().filter(|it| !files.is_image() && it.ends_with("java"));
        let home = files.variable("JAVA_HOME").filter(|home| !home.is_empty());
        let path = files.variable("PATH").unwrap_or_default();
        let folders = home.map(|home| format!("{home}/bin")).into_iter();
        let folders = folders.chain(path.split(':').chain(["/usr/bin"]).map(str::to_owned));
        let named = folders.map(|folder| files.on_system(&format!("{folder}/java")));
        let of_launcher =
            |it: PathBuf| Self::at(system, files.find_optional(&it)?.parent()?.parent()?);
        running.into_iter().chain(named).find_map(of_launcher).or_else(|| {
            // An image's command can name a JVM that is on no path.
            let homes = if files.is_image() { files.folders(&USUAL_HOMES) } else { Vec::new() };
            homes.iter().find_map(|home| Self::at(system, home))
        })
    }

    fn at(system: &GlibcSystem, home: &Path) -> Option<Self> {
        let launcher = system.library(&home.join("bin/java"))?;
        let cpu = if system.cpu.name == "x86_64" { "amd64" } else { system.cpu.name };
        let mut folders = JVM_FOLDERS.iter().map(|folder| home.join(folder.replace("{cpu}", cpu)));
        let folder = folders.find(|folder| system.library(&folder.join("libjvm.so")).is_some())?;
        let libraries = [folder.join("libjvm.so"), folder.with_file_name("libjava.so")];
        Some(Self { launcher, libraries })
    }
}
