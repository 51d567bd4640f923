//! [`Tree`] follows links, lists folders and reads files. What goes wrong is recorded as a
//! [`Note`], and never stops a search.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

use gpufacts_model::OperatingSystem;
use gpufacts_model::machine::{Note, Problem, Source};

use super::{names, resolved};
use crate::simulation;
use crate::waiting::step;

/// The most links to follow for one name, which is as many as Linux follows.
pub(crate) const MOST_LINKS: u32 = 40;
const MOST_NOTES: usize = 100;
/// The largest text file that is read. A real `version.json` is about 3 KiB.
const LARGEST_TEXT: u64 = 64 << 10;

/// The files of one system. Every path that it returns has no links, and can be opened as it is.
#[derive(Debug, Clone, Default)]
pub struct Tree {
    root: Option<PathBuf>,
    source: Source,
    notes: RefCell<Vec<Note>>,
}

enum Obstacle {
    Absent,
    Loop,
    Faulty(PathBuf, Problem),
}

impl Tree {
    /// This machine's files.
    pub fn host() -> Self {
        Self::default()
    }

    /// The files of the machine that this process asks about: its own, or a simulated one's.
    pub fn own() -> Self {
        let simulated = |root: &Path| Self {
            root: Some(root.to_owned()),
            source: Source::Simulation,
            ..Self::default()
        };
        simulation::root().map_or_else(Self::host, simulated)
    }

    /// The files under `root`, as after `chroot`: no link and no `..` leads out of it.
    pub(crate) fn under(root: &Path) -> io::Result<Self> {
        step::path(root);
        let top = fs::read_dir(root).and_then(|_| resolved(root));
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot read {}: {error}", root.display()))
        };
        Ok(Self { root: Some(top.map_err(named)?), source: Source::Files, ..Self::default() })
    }

    /// Whose files these are.
    pub fn source(&self) -> Source {
        self.source
    }

    /// The system whose files these are. Another root is always read as an image of Linux.
    pub(crate) fn system(&self) -> OperatingSystem {
        if self.source == Source::Files { OperatingSystem::Linux } else { OperatingSystem::HOST }
    }

    /// Whether the files are this machine's own, so that they may be loaded and run.
    pub(crate) fn is_host(&self) -> bool {
        self.root.is_none()
    }

    pub(crate) fn note(&self, subject: impl fmt::Display, problem: impl fmt::Display) {
        self.record(subject, Problem::Other(problem.to_string()));
    }

    fn record(&self, subject: impl fmt::Display, problem: Problem) {
        let note = Note { subject: subject.to_string(), problem };
        let mut notes = self.notes.borrow_mut();
        if notes.len() < MOST_NOTES && !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub(crate) fn notes(&self) -> Vec<Note> {
        self.notes.borrow().clone()
    }

    /// Finds a path as a program on that system would spell it.
    pub fn find(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        let start = self.root.clone().or_else(|| std::env::current_dir().ok());
        self.find_in(&start.unwrap_or_default(), path)
    }

    /// Finds a path from a folder that this tree returned.
    pub(crate) fn find_in(&self, folder: &Path, path: impl AsRef<Path>) -> Option<PathBuf> {
        match self.walk(folder.to_owned(), path.as_ref(), &mut 0) {
            // Windows has many spellings of one path, in any case and with short names.
            Ok(found) if self.system() == OperatingSystem::Windows => {
                return Some(resolved(&found).unwrap_or(found));
            }
            Ok(found) => return Some(found),
            Err(Obstacle::Faulty(path, problem)) => self.record(path.display(), problem),
            Err(Obstacle::Absent | Obstacle::Loop) => {}
        }
        None
    }

    fn walk(&self, mut at: PathBuf, path: &Path, links: &mut u32) -> Result<PathBuf, Obstacle> {
        for component in path.components() {
            match (component, &self.root) {
                (Component::Prefix(_) | Component::RootDir, Some(root)) => at.clone_from(root),
                (Component::Prefix(_) | Component::RootDir, None) => at.push(component),
                (Component::ParentDir, root) if root.as_ref() != Some(&at) => _ = at.pop(),
                (Component::ParentDir | Component::CurDir, _) => {}
                (Component::Normal(name), _) => at = self.step(at.join(name), links)?,
            }
        }
        Ok(at)
    }

    fn step(&self, entry: PathBuf, links: &mut u32) -> Result<PathBuf, Obstacle> {
        let folder = || entry.parent().unwrap_or(&entry).to_owned();
        let obstacle = |error: io::Error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Obstacle::Absent,
            _ => Obstacle::Faulty(folder(), Problem::Other(unreadable(&error))),
        };
        step::path(&entry);
        if !fs::symlink_metadata(&entry).map_err(obstacle)?.is_symlink() {
            return Ok(entry);
        }
        let is_outermost = *links == 0;
        *links += 1;
        if *links > MOST_LINKS {
            return Err(Obstacle::Loop);
        }
        let target = fs::read_link(&entry).map_err(obstacle)?;
        let followed = self.walk(folder(), &target, links);
        if is_outermost {
            *links = 0;
        }
        followed.map_err(|obstacle| match obstacle {
            Obstacle::Absent => {
                Obstacle::Faulty(entry, Problem::DanglingLink(target.display().to_string()))
            }
            Obstacle::Loop if is_outermost => Obstacle::Faulty(entry, Problem::LinkLoop),
            other => other,
        })
    }

    /// The wanted names in a folder, the highest version first.
    pub(crate) fn list(&self, folder: &Path, wanted: &dyn Fn(&str) -> bool) -> Vec<OsString> {
        step::path(folder);
        let entries = fs::read_dir(folder).inspect_err(|error| {
            if error.kind() != ErrorKind::NotADirectory {
                self.note(folder.display(), unreadable(error));
            }
        });
        let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut names: Vec<_> = names.filter(|name| wanted(&name.to_string_lossy())).collect();
        names.sort_by_cached_key(|name| {
            Reverse((names::numbers(&name.to_string_lossy()), name.clone()))
        });
        names
    }

    /// All that a relative pattern such as `targets/*/lib` matches, the highest version first.
    pub(crate) fn expand(&self, folder: &Path, pattern: &str) -> Vec<PathBuf> {
        let mut found = vec![folder.to_owned()];
        for part in pattern.split('/').filter(|part| !part.is_empty()) {
            for folder in std::mem::take(&mut found) {
                if part.contains(['*', '#']) {
                    let names = self.list(&folder, &|name| names::matches(part, name));
                    found.extend(names.iter().filter_map(|name| self.find_in(&folder, name)));
                } else {
                    found.extend(self.find_in(&folder, part));
                }
            }
        }
        found
    }

    /// The start of a file, up to `most` bytes.
    pub fn read_start(&self, file: &Path, most: u64) -> Option<Vec<u8>> {
        step::path(file);
        // Opening a pipe would wait for ever.
        if !file.is_file() {
            self.note(file.display(), "is not a regular file");
            return None;
        }
        let mut bytes = Vec::new();
        let read = File::open(file).and_then(|opened| opened.take(most).read_to_end(&mut bytes));
        read.inspect_err(|error| self.note(file.display(), unreadable(error))).ok()?;
        Some(bytes)
    }

    /// The wanted names in the folder at an absolute path; none if there is no such folder.
    pub(crate) fn names(&self, path: &str, wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        let names = self.find(path).map(|folder| self.list(&folder, wanted)).unwrap_or_default();
        names.iter().map(|name| name.to_string_lossy().into_owned()).collect()
    }

    /// [`Self::read_text`] of the file at an absolute path.
    pub(crate) fn text(&self, path: &str) -> Option<String> {
        self.read_text(&self.find(path)?)
    }

    /// A small text file, without its byte-order mark and the space around it.
    pub(crate) fn read_text(&self, file: &Path) -> Option<String> {
        let bytes = self.read_start(file, LARGEST_TEXT + 1)?;
        if bytes.len() as u64 > LARGEST_TEXT {
            self.note(file.display(), format_args!("is larger than {} KiB", LARGEST_TEXT >> 10));
            return None;
        }
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned())
    }
}

fn unreadable(error: &io::Error) -> String {
    format!("cannot be read ({error})")
}
