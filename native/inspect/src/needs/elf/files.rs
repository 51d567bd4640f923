//! Translates paths between this machine and the system that is judged, which may be a container
//! image that is unpacked in a folder.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{self, Component, Path, PathBuf};

use gpufacts_host::Tree;

/// The files of the system that is judged. Paths are in the form that this process can open, unless
/// a method says otherwise.
pub(super) struct Files {
    pub(super) tree: Tree,
    /// The image's top folder in two spellings: with links resolved, and as the user gave it.
    root: Option<[PathBuf; 2]>,
}

impl Files {
    pub(super) fn new(root: Option<&Path>) -> io::Result<Self> {
        let Some(root) = root else { return Ok(Self { tree: Tree::host(), root: None }) };
        // This fails before `Tree::under` would, whose error repeats the path that the caller adds.
        fs::read_dir(root)?;
        let spellings = [root.canonicalize()?, path::absolute(root)?];
        Ok(Self { tree: Tree::under(root)?, root: Some(spellings) })
    }

    pub(super) fn is_image(&self) -> bool {
        self.root.is_some()
    }

    /// Where this process finds a path that a program on the judged system would use.
    pub(super) fn on_system(&self, path: &str) -> PathBuf {
        match &self.root {
            Some([root, _]) => root.join(path.trim_start_matches('/')),
            None => path.into(),
        }
    }

    /// The reverse of [`Self::on_system`], for advice that is followed inside the image.
    pub(super) fn as_the_system_says(&self, path: &Path) -> String {
        let inside = self.inside(path).map(|inside| Path::new("/").join(inside));
        inside.as_deref().unwrap_or(path).display().to_string()
    }

    /// Where a path that the user named is. An absolute path means the image's file, if the image
    /// has one.
    pub(super) fn named(&self, path: &Path) -> PathBuf {
        let in_image = self.root.as_ref().zip(path.strip_prefix("/").ok());
        let in_image = in_image.map(|([root, _], relative)| root.join(relative));
        in_image.filter(|it| self.resolve(it).is_ok()).unwrap_or_else(|| path.to_owned())
    }

    /// Follows links. In an image they are resolved from its top, so that none leads out of it.
    pub(super) fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        match self.inside(path) {
            Some(inside) => self.tree.find(inside).ok_or_else(|| ErrorKind::NotFound.into()),
            None => path.canonicalize(),
        }
    }

    pub(super) fn exists(&self, path: &str) -> bool {
        self.resolve(&self.on_system(path)).is_ok()
    }

    fn inside(&self, path: &Path) -> Option<PathBuf> {
        let (roots, path) = (self.root.as_ref()?, path::absolute(path).ok()?);
        roots.iter().find_map(|root| Some(path.strip_prefix(root).ok()?.to_owned()))
    }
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
