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

/// Collects the GPU code of each file that a walk passes to it.
pub(crate) struct Scanner {
    pub(crate) libraries: Vec<Library>,
    memory: Allowance,
}

impl Scanner {
    pub(crate) fn new() -> Self {
        Self { libraries: Vec::new(), memory: Allowance::for_results() }
    }

    pub(crate) fn read(&mut self, item: Item) -> io::Result<Seen> {
        if item.is_ignored {
            return Ok(Seen::Unknown);
        }
        let Some(format) = Format::of(item.content, item.path)? else { return Ok(Seen::Unknown) };
        let mut code = Collector::new(&self.memory);
        format.read(item.content, &mut code)?;
        self.libraries.extend(code.finish(item.path)?);
        Ok(Seen::Read)
    }
}
