//! Finds the libraries with GPU code in a file, an archive or a folder.

use std::io;
use std::path::Path;

use super::format::Format;
use super::library::{Collector, Library};
use crate::binary::limits::Allowance;
use crate::binary::walk::{Item, Progress, ScanError, Seen, Walk};

/// The kinds of file that a scan reads, in words, for an error message.
pub(crate) const KINDS: &str = "a library, object file, fatbin, cubin, PTX file, jar or wheel";

/// Lists the libraries with GPU code in a file or folder.
///
/// A file of an unknown kind is an error if it is `path` itself, and is passed over if it is inside.
pub fn scan(path: &Path, progress: Progress) -> Result<Vec<Library>, ScanError> {
    let mut scanner = Scanner::new();
    Walk::new(KINDS, progress).path(path, &mut |item| scanner.read(item))?;
    Ok(scanner.libraries)
}

/// As [`scan`], for a file's content.
pub fn scan_bytes(name: &str, bytes: &[u8]) -> Result<Vec<Library>, ScanError> {
    let mut scanner = Scanner::new();
    Walk::new(KINDS, &|_, _, _| ()).bytes(name, bytes, &mut |item| scanner.read(item))?;
    Ok(scanner.libraries)
}

/// Whether a file is of a kind that can hold GPU code.
pub(crate) fn is_readable(item: Item) -> io::Result<bool> {
    Ok(Format::of(item.content, item.path)?.is_some())
}

/// The GPU code of one file, if it has any.
pub(crate) fn read(item: Item, memory: &Allowance) -> io::Result<Option<Library>> {
    let Some(format) = Format::of(item.content, item.path)? else { return Ok(None) };
    let mut code = Collector::new(memory);
    format.read(item.content, &mut code)?;
    code.finish(item.path)
}

/// Collects the GPU code of each file that a walk passes to it.
struct Scanner {
    libraries: Vec<Library>,
    memory: Allowance,
}

impl Scanner {
    fn new() -> Self {
        Self { libraries: Vec::new(), memory: Allowance::for_results() }
    }

    fn read(&mut self, item: Item) -> io::Result<Seen> {
        if !is_readable(item)? {
            return Ok(Seen::Unknown);
        }
        self.libraries.extend(read(item, &self.memory)?);
        Ok(Seen::Read)
    }
}
