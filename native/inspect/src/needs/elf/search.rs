//! Finds the file that the loader would load for one name, by searching where it does and in the
//! same order.

use std::path::{self, Path, PathBuf};
use std::rc::Rc;

use super::loader::{Loader, nearest};
use super::native::Native;
use super::system::{Candidate, LIBC};
use crate::binary::dynamic::Dynamic;
use crate::binary::names::file_name;
use crate::needs::files::tidy;
use crate::projects;

/// How a library comes to be in the process.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// The process has it already, with all that it needs.
    Resident,
    /// The application loads it by its path, so it inherits no `RPATH`.
    LoadedFirst,
    /// The loader finds it.
    Searched,
}

/// A library in the process.
#[derive(Clone)]
pub(super) struct Object<'all> {
    /// The path that the report shows.
    pub(super) path: String,
    /// The same for every path that leads to this file.
    pub(super) identity: PathBuf,
    /// What `$ORIGIN` stands for. The loader does not follow a link to find it.
    pub(super) folder: PathBuf,
    pub(super) archive: Option<&'all Path>,
    pub(super) is_in_jar: bool,
    pub(super) dynamic: Rc<Dynamic>,
    pub(super) origin: Origin,
}

/// The result of a search that found a file: a library, or else the path of a file that does not
/// load and a clause that says what it is.
pub(super) type Hit<'all> = Result<Object<'all>, (String, String)>;

impl Object<'_> {
    pub(super) fn on_disk(
        path: &Path,
        identity: PathBuf,
        dynamic: Rc<Dynamic>,
        origin: Origin,
    ) -> Self {
        let folder = folder_of(&path::absolute(path).unwrap_or_default());
        Self {
            path: path.display().to_string(),
            identity,
            folder,
            archive: None,
            is_in_jar: false,
            dynamic,
            origin,
        }
    }
}

fn folder_of(path: &Path) -> PathBuf {
    path.parent().unwrap_or(path).to_owned()
}

/// Whether two libraries lie in the same innermost archive.
fn is_beside(native: &Native, other: &Object) -> bool {
    let [ours, theirs] = [&native.path, &other.path].map(|path| path.rsplit_once("!/"));
    ours.map(|(archive, _)| archive) == theirs.map(|(archive, _)| archive)
}

fn is_too_old(native: &Native, name: &str, asker: &Object) -> bool {
    let mut wanted = asker.dynamic.wanted_versions.iter().filter(|(library, _)| library == name);
    wanted.any(|(_, version)| !native.dynamic.defined_versions.contains(version))
}

impl<'all> Loader<'all> {
    pub(super) fn object(&self, native: &'all Native, origin: Origin) -> Object<'all> {
        let (path, dynamic) = (Path::new(&native.path), native.dynamic.clone());
        if let Some(archive) = &native.archive {
            let (identity, folder) = (tidy(path), folder_of(path));
            let (path, archive) = (native.path.clone(), Some(archive.as_path()));
            return Object {
                path,
                identity,
                folder,
                archive,
                is_in_jar: native.is_in_jar,
                dynamic,
                origin,
            };
        }
        let real = self.system.files.resolve(path).unwrap_or_else(|_| path.to_owned());
        // A JVM follows links before it hands a path to the loader, and so does the kernel.
        let is_resolved = self.process.program.is_some() || dynamic.is_program;
        let opened = if is_resolved { &real } else { path };
        Object {
            path: native.path.clone(),
            ..Object::on_disk(opened, real.clone(), dynamic, origin)
        }
    }

    /// A library that the process has already. Its file may be gone, and then its versions are unknown.
    pub(super) fn resident(&self, name: &str) -> Option<Object<'all>> {
        let path = self.process.resident.get(name)?;
        let (real, dynamic) = self.system.library(path).unwrap_or((path.clone(), Rc::default()));
        Some(Object::on_disk(path, real, dynamic, Origin::Resident))
    }

    /// Finds the library that would serve for `name` in the process. `chain` starts with the
    /// library that asks, and goes on with those that brought it in. `top` is the library that is
    /// being judged.
    pub(super) fn find(&self, name: &str, chain: &[&Object], top: &Object) -> Option<Hit<'all>> {
        if let Some(resident) = self.resident(name) {
            return Some(Ok(resident));
        }
        // Every process has the loader and libc before it loads anything, so no library's own
        // search path counts for them.
        if name == file_name(self.system.cpu.loader) {
            let own = self.system.files.on_system(self.system.cpu.loader);
            return self.first([own]).or_else(|| self.search(name, &[]));
        } else if name == LIBC {
            return self.search(name, &[]);
        }
        let asker = chain[0];
        let place = if asker.archive.is_some() { asker } else { top };
        let loaded_first = |native| Some(Ok(self.object(native, Origin::LoadedFirst)));
        if let Some(first) = nearest(&self.with, name, &place.path) {
            return loaded_first(first);
        }
        let searched = self.search(name, chain);
        let original = || nearest(&self.in_jars, projects::original_of(name)?, &place.path);
        let brought = nearest(&self.in_jars, name, &place.path).or_else(original);
        let Some(brought) = brought.filter(|_| place.is_in_jar) else { return searched };
        match searched {
            Some(Ok(found)) if found.archive.is_some() => Some(Ok(found)),
            // An old copy in some other jar is not the one that this library was meant to get.
            Some(Ok(found)) if !is_beside(brought, place) && is_too_old(brought, name, asker) => {
                Some(Ok(found))
            }
            _ => loaded_first(brought),
        }
    }

    /// The loader's own search. With an empty `chain`, only the system's folders are searched.
    pub(super) fn search(&self, name: &str, chain: &[&Object]) -> Option<Hit<'all>> {
        let (system, asker) = (self.system, chain.first());
        let origin = asker.map(|asker| asker.folder.as_path());
        if name.contains('/') {
            return self.first(self.expand(name, origin));
        }
        let program = self.process.program.as_ref();
        let program_folder = program.map(|(path, _)| folder_of(path));
        let runpath = asker.and_then(|asker| asker.dynamic.runpath.as_deref());
        let mut lists = Vec::new();
        if runpath.is_none() {
            lists.extend(chain.iter().map(|it| (it.dynamic.rpath.as_deref(), Some(&*it.folder))));
            let rpath = program.and_then(|(_, program)| program.rpath.as_deref());
            lists.push((rpath, program_folder.as_deref()));
        }
        lists.extend([(Some(&*system.library_path), program_folder.as_deref()), (runpath, origin)]);
        let in_list = |(list, origin): (Option<&str>, Option<&Path>)| {
            let entries = list.filter(|list| !list.is_empty())?.split(':');
            self.first_in(entries.filter_map(|entry| self.expand(entry, origin)), name)
        };
        lists.into_iter().find_map(in_list).or_else(|| {
            let defaults = &system.default_folders;
            let cached = system.cached(name);
            if asker.is_some_and(|asker| asker.dynamic.skips_default_folders) {
                return self
                    .first(cached.filter(|path| !defaults.iter().any(|it| path.starts_with(it))));
            }
            self.first(cached).or_else(|| self.first_in(defaults.iter().cloned(), name))
        })
    }

    fn first_in(&self, folders: impl Iterator<Item = PathBuf>, name: &str) -> Option<Hit<'all>> {
        let variants = || self.system.variants.iter().chain([&""]);
        self.first(folders.flat_map(|folder| variants().map(move |it| folder.join(it).join(name))))
    }

    fn first(&self, paths: impl IntoIterator<Item = PathBuf>) -> Option<Hit<'all>> {
        for path in paths {
            if let Some(native) = self.in_archives.get(&tidy(&path)) {
                return Some(Ok(self.object(native, Origin::Searched)));
            }
            let why = match self.system.open(&path) {
                Candidate::Absent => continue,
                Candidate::Loops => return None,
                Candidate::Unloadable(why) => why,
                Candidate::Library(_, it) if it.is_program => "a program".to_owned(),
                Candidate::Library(real, dynamic) => {
                    return Some(Ok(Object::on_disk(&path, real, dynamic, Origin::Searched)));
                }
            };
            return Some(Err((path.display().to_string(), why)));
        }
        None
    }

    /// Replaces `$LIB`, `$PLATFORM` and `$ORIGIN` in an entry of a search path. An empty entry is
    /// the working directory.
    fn expand(&self, entry: &str, origin: Option<&Path>) -> Option<PathBuf> {
        let replace = |text: &str, name: &str, value: &str| {
            text.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
        };
        let entry = replace(entry, "LIB", &self.system.lib);
        let entry = replace(&entry, "PLATFORM", self.system.cpu.name);
        if entry.contains("$ORIGIN") || entry.contains("${ORIGIN}") {
            // The origin is a path on this machine already, so it must not be moved into an image.
            return Some(replace(&entry, "ORIGIN", &origin?.to_string_lossy()).into());
        }
        Some(self.system.files.on_system(if entry.is_empty() { "." } else { &entry }))
    }
}
