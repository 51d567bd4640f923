//! [`Root`] shows an image's files below the image's own path, beside this machine's other files.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::{env, io};

use super::bundle::Bundle;
use super::index::{Extent, Index};
use super::layers::Layers;
use super::links;
use super::manifest::{self, Settings};
use crate::binary::span::fault;
use crate::binary::store::{Disk, Kind, Progress, Store, Visit};

/// The most libraries to read in one go from a layer that is slow to seek in.
const LIBRARIES_TOGETHER: usize = 4096;

/// What `--root` names.
pub(crate) struct Root {
    /// The image's real path, which stands for its `/`.
    top: PathBuf,
    form: Form,
    /// The layers whose libraries [`Self::read_together`] has listed.
    swept: RefCell<HashSet<usize>>,
}

enum Form {
    /// A system's files as they are, in a folder or a tar file.
    Flat(Bundle),
    Layered(Box<Layers>, Settings),
}

impl Root {
    /// Lists and verifies an image. `cpu` chooses among its platforms, if it has several.
    pub(crate) fn open(path: &Path, cpu: Option<&str>, progress: Progress) -> io::Result<Self> {
        if Disk.resolve(path)?.1 == Kind::Other {
            return Err(fault("neither a regular file nor a folder, so save the image to a file"));
        }
        let top = gpufacts_host::real_path(path)?;
        let bundle = Bundle::open(&top, progress)?;
        let form = if manifest::is_listed(&bundle) {
            let image = manifest::choose(&bundle, cpu)?;
            let digests = image.config.rootfs.diff_ids.unwrap_or_default();
            let layers = Layers::open(bundle, image.layers, &digests, progress)?;
            Form::Layered(Box::new(layers), image.config.settings.unwrap_or_default())
        } else {
            Form::Flat(bundle)
        };
        Ok(Self { top, form, swept: RefCell::default() })
    }

    /// How the image's containers start. A folder and the file of `docker export` do not say.
    pub(crate) fn settings(&self) -> Option<&Settings> {
        match &self.form {
            Form::Flat(_) => None,
            Form::Layered(_, settings) => Some(settings),
        }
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
    fn absolute(path: &Path) -> io::Result<PathBuf> {
        let (mut start, mut rest) = (env::current_dir()?, path.strip_prefix(".").unwrap_or(path));
        while let Ok(after) = rest.strip_prefix("..") {
            start.pop();
            rest = after;
        }
        path::absolute(start.join(rest))
    }

    /// The libraries to read along with the file at `real`. Where each step back would decode a
    /// layer from its start, the first request gets all of that layer's, in its order.
    pub(crate) fn read_together(&self, real: &Path) -> Vec<PathBuf> {
        let Some((index, Extent { layer, .. })) = self.extent(real) else { return Vec::new() };
        let is_slow = match &self.form {
            Form::Flat(bundle) => bundle.is_slow_to_seek(),
            Form::Layered(layers, _) => layers.is_slow_to_seek(layer),
        };
        if !is_slow || !self.swept.borrow_mut().insert(layer) {
            return Vec::new();
        }
        let is_library = |name: &str| name.starts_with("lib") && name.contains(".so");
        let libraries = index.files_of(layer, LIBRARIES_TOGETHER, &is_library);
        libraries.iter().map(|inside| self.top.join(inside)).collect()
    }

    /// The image's index and the path in that, unless the path is one on disk.
    fn packed<'path>(&self, path: &'path Path) -> Option<(&Index, &'path Path)> {
        let index = match &self.form {
            Form::Flat(Bundle::Folder(_)) => return None,
            Form::Flat(Bundle::Tar(file)) => &file.index,
            Form::Layered(layers, _) => &layers.index,
        };
        Some((index, path.strip_prefix(&self.top).ok()?))
    }

    fn extent(&self, real: &Path) -> Option<(&Index, Extent)> {
        let (index, inside) = self.packed(real)?;
        Some((index, index.extent(inside).ok()?))
    }

    fn look(&self, path: &Path) -> io::Result<(Kind, PathBuf)> {
        match self.packed(path) {
            Some((index, inside)) => index.look(inside),
            None => links::look_on_disk(path),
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
        match self.packed(real) {
            Some((index, inside)) => index.children(inside),
            None => Disk.children(real),
        }
    }

    fn read(&self, real: &Path, progress: Progress, visit: Visit) -> io::Result<()> {
        match (self.packed(real), &self.form) {
            (Some((index, inside)), Form::Layered(layers, _)) => {
                layers.read(index.extent(inside)?, progress, visit)
            }
            (Some((index, inside)), Form::Flat(Bundle::Tar(file))) => {
                file.read(index.extent(inside)?, progress, visit)
            }
            _ => Disk.read(real, progress, visit),
        }
    }

    fn position(&self, real: &Path) -> (usize, u64) {
        self.extent(real).map_or((0, 0), |(_, extent)| (extent.layer, extent.start))
    }
}
