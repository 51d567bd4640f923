//! The folder or tar file that holds an image's *blobs*: its manifests, settings and layers.

use std::io;
use std::path::{Path, PathBuf};

use super::index::{Extent, Index};
use super::links;
use crate::binary::limits::{Allowance, ArchiveLimits};
use crate::binary::span::{Span, fault};
use crate::binary::store::{Disk, Kind, Progress, Store, read_from};
use crate::binary::tar::Tar;

/// The checkpoints for a tar file that is gzipped as a whole, which take 43 MiB.
const CHECKPOINTS: usize = 1024;

pub(super) enum Bundle {
    Folder(PathBuf),
    Tar(Box<TarFile>),
}

/// A tar file on disk that has been listed.
pub(super) struct TarFile {
    path: PathBuf,
    size: u64,
    tar: Tar,
    pub(super) index: Index,
    work: Allowance,
}

impl TarFile {
    fn open(path: &Path, file: Span) -> io::Result<Self> {
        let (tar, limits) = (Tar::new(file, CHECKPOINTS)?, ArchiveLimits::for_image(file.len));
        if !tar.is_one(file, true, &limits.inflated_bytes)? {
            return Err(fault(
                "not an image: that is a folder, or the tar file of `docker save` or `docker export`, \
                 plain or with gzip or zstd",
            ));
        }
        let mut index = Index::new();
        tar.each(file, &limits, &mut |_| Ok(()), &mut |entry| index.add(0, entry))?
            .must_be_marked()?;
        Ok(Self { path: path.to_owned(), size: file.len, tar, index, work: limits.inflated_bytes })
    }

    pub(super) fn read<T>(
        &self,
        Extent { start, len, .. }: Extent,
        progress: Progress,
        read: impl FnOnce(Span) -> io::Result<T>,
    ) -> io::Result<T> {
        read_from(&Disk, &self.path, progress, |file| {
            self.tar.with_entry(file, (start, len), &self.work, read)
        })
    }
}

impl Bundle {
    pub(super) fn open(real: &Path, progress: Progress) -> io::Result<Self> {
        match Disk.resolve(real)?.1 {
            Kind::Folder => Disk.children(real).map(|_| Self::Folder(real.to_owned())),
            _ => read_from(&Disk, real, progress, |file| TarFile::open(real, file))
                .map(|file| Self::Tar(Box::new(file))),
        }
    }

    /// Follows the links in a name, none of which leads out of the bundle. `docker save` writes a
    /// link for a layer that an image has twice.
    fn resolve(&self, name: &str) -> io::Result<PathBuf> {
        let found = match self {
            Self::Folder(top) => links::follow(top, top, name.as_ref(), &links::look_on_disk),
            Self::Tar(file) => {
                links::follow("".as_ref(), "".as_ref(), name.as_ref(), &|it| file.index.look(it))
            }
        };
        Ok(found?.0)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.resolve(name).is_ok()
    }

    pub(super) fn read<T>(
        &self,
        name: &str,
        progress: Progress,
        read: impl FnOnce(Span) -> io::Result<T>,
    ) -> io::Result<T> {
        let real = self.resolve(name)?;
        match self {
            Self::Folder(_) => read_from(&Disk, &real, progress, read),
            Self::Tar(file) => file.read(file.index.extent(&real)?, progress, read),
        }
    }

    /// The size of the tar file, if the bundle is one.
    pub(super) fn size(&self) -> Option<u64> {
        match self {
            Self::Folder(_) => None,
            Self::Tar(file) => Some(file.size),
        }
    }

    pub(super) fn is_slow_to_seek(&self) -> bool {
        matches!(self, Self::Tar(file) if file.tar.is_slow_to_seek())
    }
}

/// Adds a blob's name to an error about it.
pub(super) fn in_blob(name: &str) -> impl Fn(io::Error) -> io::Error {
    move |cause| fault(format!("{name}: {cause}"))
}
