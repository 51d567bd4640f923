//! Reads a saved report from a file, and saves one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use gpufacts_model::machine::Machine;
use gpufacts_model::report::{BadReport, LARGEST, parse};

/// A file that cannot be read as a report.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {fault}", .file.display())]
pub struct UnreadableReport {
    file: PathBuf,
    fault: BadReport,
}

/// Reads a saved report.
pub fn read_report(file: &Path) -> Result<Machine, UnreadableReport> {
    let read = || {
        let opened = File::open(file)?;
        let mut bytes = Vec::new();
        // A pipe has no length to look at first.
        if opened.metadata()?.len() > LARGEST
            || opened.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST
        {
            return Err(BadReport::TooLarge);
        }
        parse(&bytes)
    };
    read().map_err(|fault| UnreadableReport { file: file.to_owned(), fault })
}

/// Saves a report's text, so that `file` is either whole and new or as it was.
pub fn save_report(text: &str, file: &Path) -> io::Result<()> {
    let replace = || {
        let old = fs::metadata(file).ok();
        // Renaming would put a plain file in the place of a pipe, of /dev/stdout or of a dangling link.
        if old.as_ref().map_or(file.is_symlink(), |old| !old.is_file()) {
            return fs::write(file, text);
        }
        // If `file` is a link, the file that it leads to is replaced, and the link stays.
        let file = fs::canonicalize(file).or_else(|_| std::path::absolute(file))?;
        let folder = file.parent().unwrap_or(&file);
        let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        old.map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
        new.write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist(&file).map(drop).map_err(|failure| failure.error)
    };
    let named = |error: io::Error| format!("cannot write {}: {error}", file.display());
    replace().map_err(|error| io::Error::other(named(error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_the_limit_is_refused_by_name() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(LARGEST + 1).unwrap();
        let message = read_report(file.path()).unwrap_err().to_string();
        assert!(
            message.contains(&*file.path().to_string_lossy()) && message.contains("64 MiB"),
            "{message}"
        );
    }

    #[cfg(unix)]
    #[test]
    fn saving_replaces_a_file_whole_and_keeps_its_mode_and_links() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("r é.json"), folder.path().join("link"));
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
        symlink(&file, &link).unwrap();
        let mut reader = File::open(&file).unwrap();
        save_report("new", &link).unwrap();
        assert_eq!(
            io::read_to_string(&mut reader).unwrap(),
            "old",
            "the old file is never written to"
        );
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
        assert!(link.is_symlink() && fs::read_dir(folder.path()).unwrap().count() == 2);
        assert!(
            save_report("new", &folder.path().join("no/file"))
                .unwrap_err()
                .to_string()
                .contains("no/file")
        );
    }
}
