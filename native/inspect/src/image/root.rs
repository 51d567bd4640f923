//! [`Root`] shows an image's files below the image's own path, beside this machine's other files.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use super::links;
use crate::binary::store::{Disk, Kind, Progress, Store, Visit};

/// What `--root` names.
pub(crate) struct Root {
    /// The image's real path, which stands for its `/`.
    top: PathBuf,
}

impl Root {
    pub(crate) fn open(path: &Path, _cpu: Option<&str>, _progress: Progress) -> io::Result<Self> {
        fs::read_dir(path)?;
        Ok(Self { top: gpufacts_host::real_path(path)? })
    }

    pub(crate) fn top(&self) -> &Path {
        &self.top
    }

    /// Whether the image has this name, even as a link that leads nowhere.
    pub(crate) fn has(&self, path: &Path) -> bool {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else {
            return self.resolve(path).is_ok();
        };
        path == self.top || self.resolve(folder).and_then(|it| self.look(&it.0.join(name))).is_ok()
    }

    /// Makes a path absolute. If the working directory is in the image, `..` does lead out of it.
    pub(crate) fn absolute(path: &Path) -> io::Result<PathBuf> {
        let (mut start, mut rest) = (env::current_dir()?, path.strip_prefix(".").unwrap_or(path));
        while let Ok(after) = rest.strip_prefix("..") {
            start.pop();
            rest = after;
        }
        path::absolute(start.join(rest))
    }

    fn look(&self, path: &Path) -> io::Result<(Kind, PathBuf)> {
        match fs::symlink_metadata(path)?.file_type().into() {
            Kind::Link => Ok((Kind::Link, fs::read_link(path)?)),
            kind => Ok((kind, PathBuf::new())),
        }
    }
}

impl Store for Root {
    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Kind)> {
        let (top, look) = (&self.top, |path: &Path| self.look(path));
        match path.strip_prefix(top) {
            Ok(inside) => links::follow(top, top, inside, &look),
            Err(_) if path.is_absolute() => links::follow(top, "".as_ref(), path, &look),
            Err(_) => self.resolve(&Self::absolute(path)?),
        }
    }

    fn children(&self, real: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        Disk.children(real)
    }

    fn read(&self, real: &Path, progress: Progress, visit: Visit) -> io::Result<()> {
        Disk.read(real, progress, visit)
    }
}
