//! The libraries that the application brings, indexed for the loader's search.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{self, PathBuf};

use super::native::Native;
use super::process::Process;
use super::system::GlibcSystem;
use crate::binary::names::file_name;
use crate::needs::files::tidy;

/// Libraries by a name. Those of one name are in the order of their paths.
pub(super) type Index<'all> = HashMap<&'all str, Vec<&'all Native>>;

/// A system's loader, in a process that has the application's own libraries at hand.
pub(super) struct Loader<'all> {
    pub(super) system: &'all GlibcSystem,
    pub(super) process: Process,
    /// The libraries that are judged, by soname.
    pub(super) own: Index<'all>,
    /// Those of them that lie in a jar, which the application unpacks and loads itself.
    pub(super) in_jars: Index<'all>,
    /// The libraries that are loaded first, by soname.
    pub(super) with: Index<'all>,
    /// The libraries of `own` and `with`, by file name.
    pub(super) by_file_name: Index<'all>,
    /// Those of them that lie in an archive, by path.
    pub(super) in_archives: HashMap<PathBuf, &'all Native>,
    /// The folders of those that lie on disk.
    pub(super) own_folders: BTreeSet<PathBuf>,
    pub(super) stray_folders: OnceCell<Vec<PathBuf>>,
}

impl<'all> Loader<'all> {
    pub(super) fn new(
        system: &'all GlibcSystem,
        process: Process,
        own: &'all [Native],
        with: &'all [Native],
    ) -> Self {
        let both = || own.iter().chain(with);
        let soname = |native: &'all Native| native.dynamic.soname.as_deref();
        let packed = both().filter(|native| native.archive.is_some());
        let paths = |native: &'all Native| {
            native
                .aliases
                .iter()
                .chain([&native.path])
                .map(move |path| (tidy(path.as_ref()), native))
        };
        let folder = |native: &Native| {
            let path = path::absolute(&native.path).ok().filter(|_| native.archive.is_none())?;
            Some(path.parent()?.to_owned())
        };
        Self {
            system,
            process,
            own: index(own.iter(), soname),
            in_jars: index(own.iter().filter(|native| native.is_in_jar), soname),
            with: index(with.iter(), soname),
            by_file_name: index(both(), |native| Some(file_name(&native.path))),
            in_archives: packed.flat_map(paths).collect(),
            own_folders: both().filter_map(folder).collect(),
            stray_folders: OnceCell::new(),
        }
    }
}

fn index<'all>(
    natives: impl Iterator<Item = &'all Native>,
    key: impl Fn(&'all Native) -> Option<&'all str>,
) -> Index<'all> {
    let mut index = Index::new();
    for (key, native) in natives.filter_map(|native| Some((key(native)?, native))) {
        index.entry(key).or_default().push(native);
    }
    index.values_mut().for_each(|copies| copies.sort_by(|a, b| a.path.cmp(&b.path)));
    index
}

/// Of the libraries with this name, the one whose path shares the most with `path`.
pub(super) fn nearest<'all>(index: &Index<'all>, name: &str, path: &str) -> Option<&'all Native> {
    crate::needs::nearest(index.get(name)?, |native| &native.path, path)
}
