//! Walks a folder or an archive, and passes each file in it to a reader that the caller supplies.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::decoder::Packing;
use super::limits::{self, ArchiveLimits};
use super::span::{Span, fault};
pub use super::store::Progress;
use super::store::{Disk, Kind, Store, not_regular, read_from};
use super::tar::{self, Body, Tar};
use super::wanted::{self, Role};
use super::zip::{self, Zip};
use super::{names, unread};

/// The checkpoints for a gzipped tar file, which take 11 MiB.
const CHECKPOINTS: usize = 256;

/// A file that could not be read, or whose content is faulty.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct ScanError {
    /// The path of the innermost file. `!/` separates an archive from a path inside it.
    pub path: String,
    /// What is wrong with it.
    pub cause: io::Error,
}

impl From<(PathBuf, io::Error)> for ScanError {
    fn from((path, cause): (PathBuf, io::Error)) -> Self {
        Self { path: path.display().to_string(), cause }
    }
}

/// A file that is not itself an archive.
#[derive(Clone, Copy)]
pub(crate) struct Item<'walk> {
    /// The file's path. `!/` separates an archive from a path inside it.
    pub(crate) path: &'walk str,
    /// The file on disk: this one, or the outermost archive around it.
    pub(crate) file: &'walk Path,
    pub(crate) is_in_archive: bool,
    /// The innermost archive around it is a zip file, and not a tar file.
    pub(crate) is_in_jar: bool,
    /// The user named this very file, and not a folder or an archive around it.
    pub(crate) is_named: bool,
    /// The file only lies in an archive beside the library that the user named.
    pub(crate) is_beside: bool,
    /// It lies so, or matches one of the user's patterns to ignore. So no fault in it is an error.
    pub(crate) is_ignored: bool,
    pub(crate) content: Span<'walk>,
}

/// How far a reader got with an item.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Seen {
    Unknown,
    /// The reader knew the file from its first bytes and used no more, so the rest need not be
    /// inflated.
    Recognised,
    /// The reader used the file's content. If the file is in an archive, its checksum is then
    /// verified.
    Read,
}

pub(crate) type Reader<'call> = &'call mut dyn FnMut(Item) -> io::Result<Seen>;

/// Gets each symbolic or hard link in a tar file, and then its target, both spelled as `a.tar!/x/y`.
/// The target need not exist, and may be a folder or another link.
pub(crate) type Linker<'call> = &'call dyn Fn(&str, &str) -> io::Result<()>;

/// The settings of a walk.
#[derive(Clone, Copy)]
pub(crate) struct Walk<'call> {
    /// Patterns for the files to leave out.
    pub(crate) ignore: &'call [String],
    pub(crate) progress: Progress<'call>,
    pub(crate) store: &'call dyn Store,
    pub(crate) link: Linker<'call>,
    /// The kinds of file that the reader takes, in words, for the error when the user names another
    /// kind.
    pub(crate) kinds: &'static str,
}

impl<'call> Walk<'call> {
    pub(crate) fn new(kinds: &'static str, progress: Progress<'call>) -> Self {
        Self { ignore: &[], progress, store: &Disk, link: &|_, _| Ok(()), kinds }
    }

    /// Walks a file or a folder. If `path` itself is a file of an unknown kind, that is an error.
    /// Such files inside a folder or an archive are skipped. The path may lead into an archive.
    pub(crate) fn path(self, path: &Path, read: Reader) -> Result<(), ScanError> {
        if let Some((archive, real, wanted)) = self.archive_around(path) {
            return self.run(archive, read, &|walker| walker.only(wanted, archive, &real));
        }
        self.run(path, read, &|walker| match self.store.resolve(path)? {
            (real, Kind::Folder) => walker.folder(path, &real).map(|()| Seen::Read),
            (real, Kind::File) => walker.file(path, &real),
            _ => Err(fault("neither a regular file nor a folder")),
        })
    }

    /// For a path such as `a.jar!/b`: the file on disk, its real path, and the path without the `/`
    /// or `!/` that a URL may have at its end. A file or folder that really has such a name wins.
    fn archive_around(self, path: &Path) -> Option<(&Path, PathBuf, &str)> {
        let text =
            path.to_str().filter(|it| it.contains("!/") && self.store.resolve(path).is_err())?;
        let wanted = text.strip_suffix("!/").unwrap_or(text.trim_end_matches('/'));
        let mut archives = text.match_indices("!/").map(|(at, _)| Path::new(&text[..at]));
        archives.find_map(|archive| match self.store.resolve(archive) {
            Ok((real, Kind::File)) => Some((archive, real, wanted)),
            _ => None,
        })
    }

    /// As [`Self::path`], for a file's content.
    pub(crate) fn bytes(self, name: &str, bytes: &[u8], read: Reader) -> Result<(), ScanError> {
        self.run(name.as_ref(), read, &|walker| {
            let content = Span::new(&bytes, bytes.len() as u64);
            walker.content(name.as_ref(), content, &ArchiveLimits::new(), Around::NOTHING)
        })
    }

    /// Whether a path that the user named matches one of the patterns to ignore.
    pub(crate) fn ignores(self, named: &Path) -> bool {
        self.ignores_inside(&named.display().to_string(), own_part(named))
    }

    fn ignores_inside(self, path: &str, own_part: usize) -> bool {
        self.ignore.iter().any(|pattern| names::leaves_out(pattern, path, own_part))
    }

    fn run(
        self,
        named: &Path,
        read: Reader,
        work: &dyn Fn(&mut Walker) -> io::Result<Seen>,
    ) -> Result<(), ScanError> {
        let mut walker = Walker {
            walk: self,
            read,
            path: named.display().to_string(),
            named: named.display().to_string(),
            own_part: own_part(named),
            wanted: None,
            found: None,
            is_beside: false,
        };
        let cause = match work(&mut walker) {
            Ok(Seen::Unknown) => fault(format!("not {}", self.kinds)),
            Ok(_) => return Ok(()),
            Err(cause) => cause,
        };
        Err(ScanError { path: walker.path, cause })
    }
}

/// Where the last name starts in a path as it prints.
fn own_part(named: &Path) -> usize {
    let name = named.file_name().unwrap_or_default().to_string_lossy();
    named.display().to_string().rfind(&*name).unwrap_or(0)
}

/// The archives around a file.
#[derive(Clone, Copy)]
struct Around {
    depth: usize,
    /// The innermost is a zip file.
    is_jar: bool,
}

impl Around {
    const NOTHING: Self = Self { depth: 0, is_jar: false };
}

struct Walker<'walk, 'read> {
    walk: Walk<'walk>,
    read: Reader<'read>,
    /// The path of the file being read. It is not restored after an error, so the error names the
    /// innermost file.
    path: String,
    /// The file or folder on disk at which the walk started.
    named: String,
    own_part: usize,
    /// The path that the user named, if it leads into an archive.
    wanted: Option<String>,
    /// How far the reader got with that path, once it has been met.
    found: Option<Seen>,
    /// The file being read has [`Role::Beside`].
    is_beside: bool,
}

impl Walker<'_, '_> {
    fn is_ignored(&self) -> bool {
        self.is_beside || self.walk.ignores_inside(&self.path, self.own_part)
    }

    /// Reads only the part of an archive that `wanted` names.
    fn only(&mut self, wanted: &str, archive: &Path, real: &Path) -> io::Result<Seen> {
        if wanted == self.path || self.is_ignored() {
            return self.file(archive, real);
        }
        self.wanted = Some(wanted.to_owned());
        self.file(archive, real)?;
        self.path = wanted.to_owned();
        self.found
            .ok_or_else(|| io::Error::new(ErrorKind::NotFound, "no such entry in the archive"))
    }

    /// Reads each file below a folder once, under its own name in preference to a link's.
    fn folder(&mut self, top: &Path, real_top: &Path) -> io::Result<()> {
        let mut files = self.files_below(top, real_top)?;
        files.sort_by_cached_key(|(_, real)| self.walk.store.position(real));
        for (path, real) in files {
            self.path = path.display().to_string();
            self.file(&path, &real)?;
        }
        Ok(())
    }

    /// Lists each file with its real path. A link to a folder is not followed, since it could lead
    /// anywhere. This is a loop and not a recursion, because a JVM's threads have small stacks.
    fn files_below(&mut self, top: &Path, real_top: &Path) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![(PathBuf::new(), Kind::Folder, 0)];
        while let Some((inner, kind, depth)) = pending.pop() {
            let path = if depth == 0 { top.to_owned() } else { top.join(&inner) };
            self.path = path.display().to_string();
            if kind != Kind::Folder {
                if let Some(real) = self.file_at(&real_top.join(&inner))?
                    && (self.is_ignored() || seen.insert(real.clone()))
                {
                    files.push((path, real));
                }
            } else if self.is_ignored() {
                continue;
            } else if depth > limits::FOLDER_DEPTH {
                return Err(limits::past("100 folders inside each other"));
            } else {
                let mut children = self.walk.store.children(&real_top.join(&inner))?;
                children.sort_by_cached_key(|(name, kind)| (*kind == Kind::Link, name.clone()));
                let last_first = children.into_iter().rev();
                pending.extend(last_first.map(|(name, kind)| (inner.join(name), kind, depth + 1)));
            }
        }
        Ok(files)
    }

    /// The real path of a folder's entry, if it is a regular file or leads to one.
    fn file_at(&self, entry: &Path) -> io::Result<Option<PathBuf>> {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        // Debian's JDK has a link to its sources, which are in another package.
        let is_missed = (names::is_named_like_code(&name) || names::is_named_like_tar(&name))
            && name != "src.zip";
        match self.walk.store.resolve(entry) {
            Ok((real, Kind::File)) => Ok(Some(real)),
            _ if self.is_ignored() => Ok(None),
            Ok((_, Kind::Other)) if is_missed => Err(not_regular()),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(error),
            Err(_) if is_missed => Err(fault("a link that leads to no file")),
            _ => Ok(None),
        }
    }

    fn file(&mut self, path: &Path, real: &Path) -> io::Result<Seen> {
        let Walk { store, progress, .. } = self.walk;
        self.unless_ignored(&mut |walker| {
            read_from(store, real, &|_, offset, size| progress(path, offset, size), |content| {
                walker.content(path, content, &ArchiveLimits::new(), Around::NOTHING)
            })
        })
    }

    /// Does the work, and drops its failure if the file is one that the user left out.
    fn unless_ignored(
        &mut self,
        work: &mut dyn FnMut(&mut Self) -> io::Result<Seen>,
    ) -> io::Result<Seen> {
        let is_ignored = self.is_ignored();
        work(self).or_else(|error| if is_ignored { Ok(Seen::Recognised) } else { Err(error) })
    }

    fn content(
        &mut self,
        file: &Path,
        content: Span,
        limits: &ArchiveLimits,
        around: Around,
    ) -> io::Result<Seen> {
        let (is_ignored, depth) = (self.is_ignored(), around.depth + 1);
        if !is_ignored && !around.is_jar {
            unread::unread_kind(&self.path, &content.head(32)?).map_or(Ok(()), Err)?;
        }
        let is_zip = zip::is_archive(content, &self.path)?;
        let tar = if is_zip { None } else { self.as_tar(content, limits, around)? };
        if !is_zip && tar.is_none() {
            return self.item(file, content, around);
        }
        match tar {
            _ if is_ignored => return Ok(Seen::Recognised),
            _ if depth > limits::NESTING => {
                return Err(limits::past("4 archives inside each other"));
            }
            Some(tar) => self.tar(file, &tar, content, limits, depth)?,
            None => self.zip(file, &Zip::open(content, limits)?, limits, depth)?,
        }
        Ok(Seen::Read)
    }

    /// Passes a file that is no archive to the reader.
    fn item(&mut self, file: &Path, content: Span, around: Around) -> io::Result<Seen> {
        let (path, is_ignored) = (&self.path, self.is_ignored());
        let seen = (self.read)(Item {
            path,
            file,
            is_in_archive: around.depth > 0,
            is_in_jar: around.is_jar,
            is_named: path == self.wanted.as_ref().unwrap_or(&self.named),
            is_beside: self.is_beside,
            is_ignored,
            content,
        })?;
        let may_be_data = around.is_jar && names::is_named_like_tar(path);
        match seen {
            _ if is_ignored => Ok(Seen::Recognised),
            // A program may call its own compressed data what it likes.
            Seen::Unknown if may_be_data && Packing::of(content)?.is_some() => Ok(seen),
            Seen::Unknown => names::refuse_remains_of_library(content, path).map(|()| seen),
            _ => Ok(seen),
        }
    }

    /// Opens the content if it is a tar archive.
    fn as_tar(
        &self,
        content: Span,
        limits: &ArchiveLimits,
        around: Around,
    ) -> io::Result<Option<Tar>> {
        let (tar, is_expected) =
            (Tar::new(content, CHECKPOINTS)?, names::is_named_like_tar(&self.path));
        // A tar file is whole blocks. That rules out most of a jar's entries with no more inflating.
        let may_be = is_expected
            || tar.is_compressed()
            || around.depth == 0
            || content.len.is_multiple_of(512);
        Ok((may_be && tar.is_one(content, is_expected, &limits.inflated_bytes)?).then_some(tar))
    }

    fn zip(
        &mut self,
        file: &Path,
        zip: &Zip,
        limits: &ArchiveLimits,
        depth: usize,
    ) -> io::Result<()> {
        let around = Around { depth, is_jar: true };
        zip.each(&mut |entry| {
            self.entry(&entry.name, &mut |walker| {
                let mut seen = Seen::Unknown;
                zip.read(entry, &mut |content| {
                    seen = walker.content(file, content, limits, around)?;
                    Ok(match seen {
                        // A file that is named like a library has its checksum verified, so that
                        // damage to its first bytes cannot make it pass for something else.
                        Seen::Unknown => names::is_named_like_code(&entry.name),
                        seen => seen == Seen::Read,
                    })
                })?;
                Ok(seen)
            })
        })
    }

    fn tar(
        &mut self,
        file: &Path,
        tar: &Tar,
        content: Span,
        limits: &ArchiveLimits,
        depth: usize,
    ) -> io::Result<()> {
        let around = Around { depth, is_jar: false };
        let mut visit = |tar::Entry { path, body }: tar::Entry| match body {
            Body::File(content) => self.entry(&path, &mut |walker| {
                walker.content(file, Span::new(&content, content.len), limits, around)
            }),
            Body::Link(target) if target.starts_with('/') => self.link(&path, &target),
            Body::Link(target) => self.link(&path, &format!("{path}/../{target}")),
            Body::HardLink(target) => self.link(&path, &target),
            Body::Sparse if names::is_named_like_code(&path) => {
                self.entry(&path, &mut |_| Err(tar::sparse()))
            }
            Body::Sparse | Body::Folder | Body::Other => Ok(()),
        };
        tar.each(content, limits, &mut |_| Ok(()), &mut visit)?.must_be_marked()
    }

    /// Reports a link in the tar file that is being read. Both paths start at its top.
    fn link(&mut self, name: &str, target: &str) -> io::Result<()> {
        let [path, target] = [name, target].map(|it| format!("{}!/{}", self.path, tar::tidy(it)));
        if self.wanted.as_ref() == Some(&path) {
            self.path = path;
            return Err(fault(format!("a link, so name {target} in its place")));
        }
        (self.walk.link)(&path, &target)
    }

    /// Does the work on an entry of the archive that is being read, if the user wants that entry.
    fn entry(
        &mut self,
        name: &str,
        work: &mut dyn FnMut(&mut Self) -> io::Result<Seen>,
    ) -> io::Result<()> {
        let outer = self.path.len();
        self.path.extend(["!/", name]);
        let role =
            self.wanted.as_ref().map_or(Role::Inside, |it| wanted::role(it, &self.path, outer));
        if role != Role::Unwanted {
            self.is_beside = role == Role::Beside;
            let seen = self.unless_ignored(work)?;
            match role {
                Role::Named => self.found = Some(seen),
                Role::Inside => self.found = Some(Seen::Read),
                Role::Around if self.is_ignored() => self.found = Some(Seen::Recognised),
                _ => {}
            }
            self.is_beside = false;
        }
        self.path.truncate(outer);
        Ok(())
    }
}
