//! The files and the environment of the system that is judged, which is this machine or a
//! container image.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use gpufacts_host::{Mounts, matches_name, numbers};

use crate::binary::span::Span;
use crate::binary::store::{Disk, Kind, Store, read_from, with_file};
use crate::binary::walk::{Progress, Reader, ScanError, Walk};
use crate::image::Root;

const CACHE: &str = "/etc/ld.so.cache";
const LARGEST_CACHE: usize = 16 << 20;

/// The files of the system that is judged. An image's files have paths below the image's own, as in
/// `/tmp/image.tar/usr/lib`, so only these methods can open them.
///
/// On this machine, any path but one that is walked may lie on a dead mount, and has a deadline.
/// So an answer holds only if [`Self::all_answered`] succeeds afterwards.
#[derive(Default)]
pub(crate) struct Files {
    root: Option<Root>,
    mounts: Mounts,
    /// Whether each folder of this machine that has been searched exists.
    searched: RefCell<HashMap<PathBuf, bool>>,
}

impl Files {
    /// `cpu` is `x86_64` or `aarch64`, and chooses among the platforms of an image that has several.
    pub(super) fn new(
        root: Option<&Path>,
        cpu: Option<&str>,
        progress: Progress,
    ) -> io::Result<Self> {
        let root = root.map(|path| Root::open(path, cpu, progress)).transpose()?;
        Ok(Self { root, mounts: Mounts::default(), searched: RefCell::default() })
    }

    pub(crate) fn is_image(&self) -> bool {
        self.root.is_some()
    }

    /// A variable of the image's `ENV`, or of this process if there is no image with settings.
    pub(crate) fn variable(&self, name: &str) -> Option<String> {
        match self.root.as_ref().and_then(Root::settings) {
            Some(settings) => settings.variable(name).map(str::to_owned),
            None => gpufacts_host::variable(name),
        }
    }

    /// Whether the variables are the judged system's. A folder does not hold its image's `ENV`.
    pub(super) fn has_own_variables(&self) -> bool {
        self.root.as_ref().is_none_or(|root| root.settings().is_some())
    }

    /// The path for one that a program on the judged system would use.
    pub(super) fn on_system(&self, path: &str) -> PathBuf {
        let Some(root) = &self.root else { return path.into() };
        let working_folder = root.settings().and_then(|it| it.working_dir.as_deref());
        below(root.top(), &Path::new(working_folder.unwrap_or("/")).join(path))
    }

    /// The reverse of [`Self::on_system`], for advice that is followed inside the image.
    pub(crate) fn as_the_system_says(&self, path: &Path) -> String {
        let inside = |root: &Root| {
            let real = || root.resolve(path).ok().map(|(real, _)| real);
            let whole = if path.starts_with(root.top()) { path.to_owned() } else { real()? };
            let names = whole.strip_prefix(root.top()).ok()?.iter().map(|it| it.to_string_lossy());
            Some(format!("/{}", names.collect::<Vec<_>>().join("/")))
        };
        self.root.as_ref().and_then(inside).unwrap_or_else(|| path.display().to_string())
    }

    /// Where a path that the user named is. An absolute path means the image's file, if the image
    /// has one.
    pub(super) fn named(&self, path: &Path) -> PathBuf {
        let Some(root) = self.root.as_ref().filter(|_| path.starts_with("/")) else {
            return path.to_owned();
        };
        let has = |path: &Path| root.has(&below(root.top(), path));
        let archive = path.to_str().and_then(|text| text.split_once("!/"));
        if has(path) || archive.is_some_and(|(archive, _)| has(archive.as_ref())) {
            return below(root.top(), path);
        }
        path.to_owned()
    }

    /// Whether there is a file at a path that the user named.
    pub(crate) fn has(&self, named: &Path) -> bool {
        self.named(named) != named || named.exists()
    }

    /// Walks a path that the user named.
    pub(crate) fn walk(&self, walk: Walk, named: &Path, read: Reader) -> Result<(), ScanError> {
        match &self.root {
            Some(store) => Walk { store, ..walk }.path(&self.named(named), read),
            None => walk.path(named, read),
        }
    }

    /// Follows links. In an image they are resolved from its top, so that none leads out of it.
    pub(super) fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        let Some(root) = &self.root else { return self.resolve_on_this_machine(path) };
        if !path.starts_with(root.top())
            && let Err(error) = self.resolve_on_this_machine(path)
            && error.kind() == ErrorKind::TimedOut
        {
            return Err(error);
        }
        Ok(root.resolve(path)?.0)
    }

    /// Asks for the folder first. A dead one then costs one wait for all the names in it, and most
    /// of the folders that the loader tries are absent and need no second question.
    fn resolve_on_this_machine(&self, path: &Path) -> io::Result<PathBuf> {
        if let Some(folder) = path.parent().filter(|it| !it.as_os_str().is_empty()) {
            let known = self.searched.borrow().get(folder).copied();
            let is_absent = |it: io::Error| it.kind() == ErrorKind::NotFound;
            let look = move |it: &Path| Ok(!it.metadata().is_err_and(is_absent));
            let exists = known.map_or_else(|| self.mounts.look(folder, look), Ok)?;
            self.searched.borrow_mut().insert(folder.to_owned(), exists);
            if !exists {
                return Err(ErrorKind::NotFound.into());
            }
        }
        self.mounts.look(path, |path| Ok(Disk.resolve(path)?.0))
    }

    pub(super) fn exists(&self, path: &str) -> bool {
        self.resolve(&self.on_system(path)).is_ok()
    }

    /// Shows `read` the content of a path that [`Self::resolve`] returned, or fails if that is no
    /// regular file. `read` may run on another thread.
    pub(super) fn with_file<T: Send + 'static>(
        &self,
        real: &Path,
        read: impl FnOnce(Span) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        match &self.root {
            Some(root) => read_from(root, real, &|_, _, _| (), read),
            None => self.mounts.read(real, |real| with_file(real, read)),
        }
    }

    /// The libraries to read now, in this order, if `real` is wanted. There are some only where going
    /// back to a file is slow, so the caller should keep what it reads.
    pub(super) fn read_together(&self, real: &Path) -> Vec<PathBuf> {
        self.root.as_ref().map(|root| root.read_together(real)).unwrap_or_default()
    }

    /// The content of `ld.so.cache`, which is empty if the file cannot be read.
    pub(super) fn loader_cache(&self) -> Vec<u8> {
        self.loaders_file(CACHE)
    }

    /// The names of the libraries that the loader puts into every process, in its order.
    pub(super) fn preloads(&self) -> Vec<String> {
        let variable = self.variable("LD_PRELOAD").unwrap_or_default();
        let file = self.loaders_file("/etc/ld.so.preload");
        let file = String::from_utf8_lossy(&file);
        let without_comments = file.lines().filter_map(|line| line.split('#').next());
        let lists = [variable.as_str()].into_iter().chain(without_comments);
        lists.flat_map(|list| list.split([' ', '\t', ':'])).map(str::to_owned).collect()
    }

    fn loaders_file(&self, path: &str) -> Vec<u8> {
        let real = self.resolve(&self.on_system(path));
        real.and_then(|real| self.with_file(&real, |it| it.head(LARGEST_CACHE))).unwrap_or_default()
    }

    /// What these patterns match from the top of the system. See [`Self::folders_in`].
    pub(super) fn folders(&self, patterns: &[&str]) -> Vec<PathBuf> {
        self.folders_in(&self.on_system("/"), patterns)
    }

    /// The real paths that patterns such as `targets/*/lib` match under `base`, each once, and the
    /// highest version first. What lies on a dead mount is left out.
    pub(super) fn folders_in(&self, base: &Path, patterns: &[&str]) -> Vec<PathBuf> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        for pattern in patterns {
            let mut found = vec![base.to_owned()];
            for part in pattern.split('/').filter(|part| !part.is_empty()) {
                found = found.iter().flat_map(|folder| self.matching(folder, part)).collect();
                // Links can make one folder match many times over, and so multiply at each part.
                let mut distinct = HashSet::new();
                found.retain(|real| distinct.insert(real.clone()));
            }
            all.extend(found.into_iter().filter(|real| seen.insert(real.clone())));
        }
        all
    }

    fn matching(&self, folder: &Path, pattern: &str) -> Vec<PathBuf> {
        let names = self.names_in(folder, pattern);
        names.iter().filter_map(|name| self.find_optional(&folder.join(name))).collect()
    }

    /// The names in a folder that a pattern matches, or else the plain name that it is.
    pub(crate) fn names_in(&self, folder: &Path, pattern: &str) -> Vec<OsString> {
        if !pattern.contains(['*', '#']) {
            return vec![pattern.into()];
        }
        let listed = self.optionally(folder, || self.children(folder).ok()).flatten();
        let mut names: Vec<_> = listed.into_iter().flatten().map(|(name, _)| name).collect();
        names.retain(|name| matches_name(pattern, &name.to_string_lossy()));
        names.sort_by_cached_key(|it| Reverse((numbers(&it.to_string_lossy()), it.clone())));
        names
    }

    fn children(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        match &self.root {
            Some(root) => root.children(&root.resolve(folder)?.0),
            None => self.mounts.look(folder, |folder| Disk.children(folder)),
        }
    }

    /// [`Self::resolve`], for a path that the loader does not search.
    pub(crate) fn find_optional(&self, path: &Path) -> Option<PathBuf> {
        self.optionally(path, || self.resolve(path).ok())?
    }

    /// Runs a search that the answer can do without. It is given up if it meets a dead mount, and
    /// so is each later one about the same `subject`.
    pub(super) fn optionally<T>(&self, subject: &Path, search: impl FnOnce() -> T) -> Option<T> {
        self.mounts.optionally(subject, search)
    }

    /// Fails if a path that the loader would search gave no answer, since what it holds is unknown.
    pub(super) fn all_answered(&self) -> Result<(), ScanError> {
        self.mounts.all_answered().map_err(ScanError::from)
    }
}

/// The path below an image's top. `Path::join` would drop the top for an absolute path.
fn below(top: &Path, path: &Path) -> PathBuf {
    let is_relative = |it: &Component| !matches!(it, Component::Prefix(_) | Component::RootDir);
    top.components().chain(path.components().filter(is_relative)).collect()
}

/// Drops `.` and `..` from a path into an archive, where there are no links.
pub(super) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in path.components().filter(|it| *it != Component::CurDir) {
        if component == Component::ParentDir && tidied.file_name().is_some() {
            tidied.pop();
        } else {
            tidied.push(component);
        }
    }
    tidied
}
