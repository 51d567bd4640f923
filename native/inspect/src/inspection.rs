//! Reads a file once for both its GPU code and what it needs, since inflating a large jar is slow.

use std::path::Path;

use crate::binary::walk::{Progress, ScanError, Walk};
use crate::fatbin::{KINDS, Library, Scanner};
use crate::needs::{Gathering, Judge, Needs};

/// What one file, archive or folder holds.
pub struct Inspection {
    /// The libraries with GPU code.
    pub code: Vec<Library>,
    /// Whether its native libraries load, if a judge was given.
    pub needs: Option<Result<Needs, ScanError>>,
    /// Whether the path itself matches one of the patterns to ignore.
    pub is_ignored: bool,
}

/// Scans `path`, without the files that match a pattern in `ignore`.
pub fn inspect(
    path: &Path,
    ignore: &[String],
    judge: Option<&Judge>,
    progress: Progress,
) -> Result<Inspection, ScanError> {
    let (mut scanner, mut gathering) = (Scanner::new(), judge.map(Gathering::new));
    let walk = Walk { ignore, ..Walk::new(KINDS, progress) };
    walk.path(path, &mut |item| {
        let seen = scanner.read(item)?;
        gathering.iter_mut().for_each(|gathering| gathering.read(item, path));
        Ok(seen)
    })?;
    let needs = gathering.map(Gathering::finish);
    Ok(Inspection { code: scanner.libraries, needs, is_ignored: walk.ignores(path) })
}
