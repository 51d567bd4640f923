//! Follows the links in a path as Linux does for a process that is confined to a folder.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use crate::binary::limits;
use crate::binary::span::fault;
use crate::binary::store::Kind;

/// Linux's number for a loop of links, for which `ErrorKind` has no stable name.
const ELOOP: i32 = 40;

/// Tells what a path without links stands for, and gives the target if that is a link.
pub(super) type Look<'call> = &'call dyn Fn(&Path) -> io::Result<(Kind, PathBuf)>;

/// The [`Look`] for this machine's files.
pub(super) fn look_on_disk(path: &Path) -> io::Result<(Kind, PathBuf)> {
    match fs::symlink_metadata(path)?.file_type().into() {
        Kind::Link => Ok((Kind::Link, fs::read_link(path)?)),
        kind => Ok((kind, PathBuf::new())),
    }
}

/// Follows `path` from the folder `start`. Once it has reached `top`, by whatever way, no link and
/// no `..` leads out of that.
pub(super) fn follow(
    top: &Path,
    start: &Path,
    path: &Path,
    look: Look,
) -> io::Result<(PathBuf, Kind)> {
    let (mut at, mut kind) = (start.to_owned(), Kind::Folder);
    let (mut rest, mut links) = (path.to_owned(), 0);
    'anew: loop {
        let mut components = rest.components();
        while let Some(component) = components.next() {
            if kind != Kind::Folder {
                return Err(ErrorKind::NotADirectory.into());
            }
            match component {
                Component::Prefix(_) | Component::RootDir if at.starts_with(top) => {
                    top.clone_into(&mut at);
                }
                Component::Prefix(_) | Component::RootDir => at.push(component),
                Component::ParentDir if at != top => _ = at.pop(),
                Component::ParentDir | Component::CurDir => {}
                Component::Normal(name) => {
                    // On Windows, pushing a name such as `C:` would replace the whole path.
                    if !matches!(Path::new(name).components().next(), Some(Component::Normal(_))) {
                        return Err(ErrorKind::NotFound.into());
                    }
                    at.push(name);
                    let target;
                    (kind, target) = look(&at)?;
                    if kind == Kind::Link {
                        links += 1;
                        if links > limits::LINKS {
                            return Err(too_many_links());
                        }
                        at.pop();
                        (kind, rest) = (Kind::Folder, target.join(components.as_path()));
                        continue 'anew;
                    }
                }
            }
        }
        return Ok((at, kind));
    }
}

/// Whether the error is Linux's for a loop of links.
pub(crate) fn is_loop(error: &io::Error) -> bool {
    cfg!(target_os = "linux") && error.raw_os_error() == Some(ELOOP)
}

fn too_many_links() -> io::Error {
    if cfg!(target_os = "linux") {
        return io::Error::from_raw_os_error(ELOOP);
    }
    fault("a loop of links")
}
