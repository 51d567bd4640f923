//! Writes to a file that the user named, and does to it no more than the name asks for.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path};

use crate::system::MOST_LINKS;

/// The name that stands for standard input or output.
pub(crate) const STANDARD_STREAM: &str = "-";

/// Writes `text` to `file`. A plain file is then whole and new, or as it was, wherever its folder and
/// its owner allow that.
pub fn write_user_file(file: &Path, text: &str) -> io::Result<()> {
    write(file, text.as_bytes()).map_err(|error| {
        let name =
            if file.as_os_str() == STANDARD_STREAM { "standard output".as_ref() } else { file };
        io::Error::new(error.kind(), format!("cannot write {}: {error}", name.display()))
    })
}

fn write(file: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening an open descriptor by its name would empty the file behind it, and lose its position.
    match if file.as_os_str() == STANDARD_STREAM { Some(1) } else { descriptor(file) } {
        Some(1) => return io::stdout().write_all(bytes),
        Some(2) => return io::stderr().write_all(bytes),
        Some(_) => return File::options().append(true).open(file)?.write_all(bytes),
        None => {}
    }
    match fs::symlink_metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => replace(file, bytes, None),
        Ok(old) if old.is_file() && !has_other_names(&old) => {
            // A rename would get past the mode of a file that is meant to be read-only.
            File::options().write(true).open(file)?;
            match replace(file, bytes, Some(&old)) {
                Err(error) if forbids_only_replacing(&error) => fs::write(file, bytes),
                other => other,
            }
        }
        _ => fs::write(file, bytes),
    }
}

/// The number of the open descriptor that a name such as `/dev/stdout` or `/dev/fd/3` leads to.
fn descriptor(file: &Path) -> Option<u32> {
    let own = fs::canonicalize("/dev/fd").or_else(|_| fs::canonicalize("/proc/self/fd")).ok()?;
    let mut name = path::absolute(file).ok()?;
    for _ in 0..MOST_LINKS {
        let folder = fs::canonicalize(name.parent()?).ok()?;
        if folder == own {
            return name.file_name()?.to_str()?.parse().ok();
        }
        name = folder.join(fs::read_link(&name).ok()?);
    }
    None
}

/// Writes a new file beside `file`, and renames it.
fn replace(file: &Path, bytes: &[u8], old: Option<&Metadata>) -> io::Result<()> {
    let file = path::absolute(file)?;
    let folder = file.parent().unwrap_or(&file);
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        // The owner comes first, since a change of owner clears some bits of the mode.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            fchown(new.as_file(), Some(old.uid()), Some(old.gid()))?;
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&file).map(drop).map_err(|failure| failure.error)
}

/// Whether the file may still be written where it is: its folder is closed, it is another user's, its
/// owner has no number in this container, or it is mounted by itself.
fn forbids_only_replacing(error: &io::Error) -> bool {
    use ErrorKind::{
        InvalidInput, PermissionDenied, ReadOnlyFilesystem, ResourceBusy, Unsupported,
    };
    [PermissionDenied, ReadOnlyFilesystem, InvalidInput, Unsupported, ResourceBusy]
        .contains(&error.kind())
}

/// Whether the file has hard links, which a rename would leave with the old text.
#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(file) > 1
}

#[cfg(not(unix))]
fn has_other_names(_: &Metadata) -> bool {
    false
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn a_plain_file_is_replaced_whole_and_keeps_its_owner_and_mode() {
        let files = Files::of(&[("/r é.json", "old")]);
        let file = files.at("/r é.json");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        // Only root can give a file away. For anyone else the owner is simply their own.
        _ = chown(&file, Some(1234), Some(4321));
        let marks = || fs::metadata(&file).map(|it| (it.uid(), it.gid(), it.mode())).unwrap();
        let (before, reader) = (marks(), File::open(&file).unwrap());
        write_user_file(&file, "new").unwrap();
        assert_eq!(io::read_to_string(reader).unwrap(), "old", "the old file is never written to");
        assert_eq!((fs::read_to_string(&file).unwrap(), marks()), ("new".to_owned(), before));
        assert_eq!(fs::read_dir(files.at("/")).unwrap().count(), 1);
        let error = write_user_file(&files.at("/no/file"), "new").unwrap_err();
        assert!(error.to_string().contains("no/file"), "{error}");
    }

    #[test]
    fn a_link_is_written_through_and_nothing_is_renamed() {
        let files = Files::of(&[("/file", "the old text")]);
        let inode = || fs::metadata(files.at("/file")).unwrap().ino();
        let before = inode();
        files.link("/soft", "file");
        write_user_file(&files.at("/soft"), "soft").unwrap();
        assert_eq!(fs::read_to_string(files.at("/file")).unwrap(), "soft");
        fs::hard_link(files.at("/file"), files.at("/hard")).unwrap();
        write_user_file(&files.at("/hard"), "hard").unwrap();
        assert_eq!(fs::read_to_string(files.at("/file")).unwrap(), "hard");
        assert!(files.at("/soft").is_symlink() && inode() == before);
    }

    #[test]
    fn an_open_descriptor_is_added_to_under_any_name() {
        let files = Files::of(&[("/log", "old ")]);
        let log = File::options().append(true).open(files.at("/log")).unwrap();
        let name = format!("/proc/self/fd/{}", log.as_raw_fd());
        symlink(&name, files.at("/link")).unwrap();
        write_user_file(name.as_ref(), "one ").unwrap();
        write_user_file(&files.at("/link"), "two").unwrap();
        assert_eq!(fs::read_to_string(files.at("/log")).unwrap(), "old one two");
    }
}
