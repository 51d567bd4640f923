//! Where a walk finds files and folders: on this machine's disk, or in a container image.

use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io;
use std::path::{Path, PathBuf};

use rawzip::{FileReader, ReaderAt};

use super::span::{Source, Span, fault};

/// A callback for each read from disk. It gets the file, the offset reached, and the file's size.
pub type Progress<'call> = &'call dyn Fn(&Path, u64, u64);

/// What a name in a folder stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Folder,
    File,
    Link,
    /// A pipe, a device or a socket.
    Other,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match () {
            () if kind.is_dir() => Self::Folder,
            () if kind.is_file() => Self::File,
            () if kind.is_symlink() => Self::Link,
            () => Self::Other,
        }
    }
}

/// Takes the content of one file.
pub(crate) type Visit<'call> = &'call mut dyn FnMut(Span) -> io::Result<()>;

/// A tree of files. A *real* path is one that [`Self::resolve`] returned.
pub(crate) trait Store {
    /// Follows the links in a path.
    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Kind)>;

    fn children(&self, real: &Path) -> io::Result<Vec<(OsString, Kind)>>;

    fn read(&self, real: &Path, progress: Progress, visit: Visit) -> io::Result<()>;

    /// Files are quickest to read in the order of this key.
    fn position(&self, _real: &Path) -> (usize, u64) {
        (0, 0)
    }
}

/// This machine's files.
pub(crate) struct Disk;

impl Store for Disk {
    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Kind)> {
        match fs::metadata(path)?.file_type().into() {
            // A pipe that a shell passes as /dev/fd/N has no real path.
            Kind::Other => Ok((path.canonicalize().unwrap_or_else(|_| path.into()), Kind::Other)),
            kind => Ok((gpufacts_host::real_path(path)?, kind)),
        }
    }

    fn children(&self, real: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let describe = |child: fs::DirEntry| Ok((child.file_name(), child.file_type()?.into()));
        fs::read_dir(real)?.map(|child| describe(child?)).collect()
    }

    fn read(&self, real: &Path, progress: Progress, visit: Visit) -> io::Result<()> {
        // Opening a pipe would wait for ever.
        if !fs::metadata(real)?.is_file() {
            return Err(not_regular());
        }
        let file = File::open(real)?;
        let size = file.metadata()?.len();
        let opened = Opened { file: file.into(), reached: &|offset| progress(real, offset, size) };
        visit(Span::new(&opened, size))
    }
}

pub(crate) fn not_regular() -> io::Error {
    fault("not a regular file")
}

/// [`Store::read`], for a reader that has a result.
pub(crate) fn read_from<T>(
    store: &dyn Store,
    real: &Path,
    progress: Progress,
    read: impl FnOnce(Span) -> io::Result<T>,
) -> io::Result<T> {
    let (mut read, mut result) = (Some(read), None);
    store.read(real, progress, &mut |content| {
        result = read.take().map(|read| read(content)).transpose()?;
        Ok(())
    })?;
    Ok(result.expect("a store shows the file or fails"))
}

/// Shows `read` the content of a regular file on this machine's disk.
pub(crate) fn with_file<T>(path: &Path, read: impl FnOnce(Span) -> io::Result<T>) -> io::Result<T> {
    read_from(&Disk, path, &|_, _, _| (), read)
}

struct Opened<'call> {
    file: FileReader,
    reached: &'call dyn Fn(u64),
}

impl Source for Opened<'_> {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        (self.reached)(offset + buffer.len() as u64);
        self.file.read_exact_at(buffer, offset)
    }
}
