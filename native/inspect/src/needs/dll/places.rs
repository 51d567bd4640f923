//! Where Windows looks for a DLL that a JVM's library imports, and what it finds there.
//!
//! The order is that of Microsoft's "Dynamic-link library search order" for a desktop program. The JVM
//! loads a library with a plain `LoadLibrary`, so the library's own folder is not among the places.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{env, io};

use gpufacts_host::{Mounts, Tree};

use crate::binary::pe::{Header, Linkage, X86_64};
use crate::binary::span::{Span, fault};
use crate::binary::store::with_file;
use crate::binary::walk::ScanError;
use crate::needs::Setting;
use crate::needs::files::Files;

/// The most bytes to read of `apisetschema.dll`. Windows 11's list of API sets is under 200 KiB.
const LARGEST_SCHEMA: u64 = 4 << 20;

/// The folders of one Windows process.
#[derive(Default)]
pub(crate) struct Places {
    /// The folder of `java.exe`, if it is known.
    pub(super) program: Option<PathBuf>,
    pub(super) system: PathBuf,
    /// The folders that are searched after those two.
    pub(super) rest: Vec<PathBuf>,
    /// This process is the JVM, so a DLL that it has loaded serves every import of that name.
    pub(super) is_this_process: bool,
    /// The names of this Windows' API sets, in UTF-16, if they could be read.
    pub(super) schema: Option<Vec<u8>>,
    /// The files in each folder, by their names in lower case.
    listings: RefCell<HashMap<PathBuf, HashMap<String, PathBuf>>>,
    opened: RefCell<HashMap<PathBuf, Content>>,
    /// Any of the folders may be on a share whose server is gone.
    pub(super) mounts: Mounts,
    /// The same files, for the search of the installations.
    pub(in crate::needs) files: Files,
    /// That search has been made for what is missing, so no remedy may point to an installation.
    pub(super) was_searched: bool,
}

/// What the loader makes of a file.
#[derive(Clone)]
pub(super) enum Content {
    Dll(Rc<Linkage>),
    /// The loader goes on, and fails on this file only if it finds no other.
    ForAnotherProcessor,
    /// The loader stops. The clause says what the file is.
    Unloadable(String),
}

impl Places {
    pub(in crate::needs) fn of_this_machine(setting: &Setting) -> Self {
        let (tree, is_this_process) = (Tree::host(), setting.in_this_process);
        let system = tree.system_folder();
        let windows = system.parent().unwrap_or(&system);
        let mut rest = vec![windows.join("System"), windows.to_owned()];
        rest.extend(env::current_dir());
        let path = setting
            .library_path
            .clone()
            .map(Into::into)
            .or_else(|| env::var_os("PATH"))
            .unwrap_or_default();
        rest.extend(env::split_paths(&path).filter(|folder| !folder.as_os_str().is_empty()));

        let own = env::current_exe().ok().and_then(|file| Some(file.parent()?.to_owned()));
        let home = env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin"));
        // Oracle's installer puts a folder on PATH that holds a launcher and no runtime.
        let mounts = Mounts::default();
        let is_javas = |folder: &PathBuf| {
            let look = || mounts.look(folder, |folder| Ok(folder.join("java.dll").is_file()));
            matches!(mounts.optionally(folder, look), Some(Ok(true)))
        };
        let mut likely = own.iter().chain(&home).chain(&rest).cloned();
        let program = if is_this_process { own.clone() } else { likely.find(is_javas) };
        let schema = tree.read_start(&system.join("apisetschema.dll"), LARGEST_SCHEMA);
        let was_searched = setting.search.is_some();
        Self {
            program,
            rest,
            is_this_process,
            was_searched,
            schema,
            system,
            mounts,
            ..Self::default()
        }
    }

    /// Whether this is the name of an API set, such as `api-ms-win-core-file-l1-1-0.dll`, which
    /// Windows resolves itself without a file of that name.
    pub(super) fn is_api_set(&self, name: &str) -> bool {
        // The loader ignores the last number in the name.
        let stem = name.rsplit_once('-').map_or(name, |(stem, _)| stem);
        let wide = || stem.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
        (name.starts_with("api-") || name.starts_with("ext-"))
            && self.schema.as_ref().is_none_or(|all| memchr::memmem::find(all, &wide()).is_some())
    }

    /// The file that this process has loaded under the name.
    pub(super) fn loaded(&self, name: &str) -> Option<PathBuf> {
        let is_wanted = self.is_this_process;
        is_wanted.then(|| gpufacts_host::file_loaded_as(name)).flatten()
    }

    /// Searches the folders in order for a DLL. A file for another processor is returned only if
    /// there is no other.
    pub(super) fn search(&self, name: &str) -> Option<(PathBuf, Content)> {
        // From Windows 10 the C runtime is always the system's, though many a JDK brings one.
        let program = self.program.iter().filter(|_| name != "ucrtbase.dll");
        let folders = program.chain([&self.system]).chain(&self.rest);
        let mut passed_over = None;
        for file in folders.filter_map(|folder| self.file_in(folder, name)) {
            match self.open(&file) {
                other @ Content::ForAnotherProcessor => {
                    _ = passed_over.get_or_insert((file, other))
                }
                content => return Some((file, content)),
            }
        }
        passed_over
    }

    /// The file in a folder that has this lower-case name in any case.
    pub(super) fn file_in(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let list = |folder: &Path| {
            let entries = fs::read_dir(folder).into_iter().flatten().map_while(Result::ok);
            let named = |it: DirEntry| (it.file_name().to_string_lossy().to_lowercase(), it.path());
            Ok(entries.map(named).collect())
        };
        let mut listings = self.listings.borrow_mut();
        if !listings.contains_key(folder) {
            listings.insert(folder.to_owned(), self.mounts.look(folder, list).ok()?);
        }
        let file = listings[folder].get(name)?;
        self.mounts.look(file, |file| Ok(file.is_file())).ok()?.then(|| file.clone())
    }

    /// Reads each file once, however many DLLs import it.
    pub(super) fn open(&self, file: &Path) -> Content {
        let read = || match self.mounts.read(file, |file| with_file(file, read)) {
            Ok(Some(linkage)) => Content::Dll(Rc::new(linkage)),
            Ok(None) => Content::ForAnotherProcessor,
            Err(error) => Content::Unloadable(error.to_string()),
        };
        self.opened.borrow_mut().entry(file.to_owned()).or_insert_with(read).clone()
    }

    /// Fails if a folder that Windows would search gave no answer, since what it holds is unknown.
    pub(crate) fn all_answered(&self) -> Result<(), ScanError> {
        self.mounts.all_answered().map_err(ScanError::from)
    }
}

/// Returns `None` for a file for another processor.
fn read(content: Span) -> io::Result<Option<Linkage>> {
    match Header::read(content)? {
        None => Err(fault(if content.len == 0 { "empty" } else { "not a DLL" })),
        Some(header) if header.machine() != X86_64 => Ok(None),
        Some(header) => Linkage::read(content, &header).map(Some),
    }
}
