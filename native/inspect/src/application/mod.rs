//! Reads an application: every library and every file of GPU code in the paths that the user named.
//!
//! No file that is named like a library is dropped. It is kept as a [`Binary`], or set aside with a
//! reason, or it ends the reading with an error.

mod binary;
mod links;
mod platform;
mod recognise;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use binary::Binary;
pub(crate) use platform::Built;
pub use platform::Platform;
pub(crate) use recognise::Links;
use recognise::{Recognised, recognise};

use crate::binary::limits::Allowance;
use crate::binary::names::other_format;
use crate::binary::walk::{Item, Linker, Reader, ScanError, Seen};
use crate::fatbin;

/// Passes each file under a named path to a reader, and each link in a tar file to a linker.
pub(crate) type Walker<'call> = &'call dyn Fn(&Path, Reader, Linker) -> Result<(), ScanError>;

/// How much of each file the first reading takes.
#[derive(Clone, Copy)]
pub(crate) struct Depth<'call> {
    /// The platforms whose libraries are judged.
    pub(crate) platforms: &'call [Platform],
    pub(crate) has_gpu_code: bool,
}

pub(crate) struct Application {
    pub(crate) binaries: Vec<Binary>,
    /// The files that are named like libraries and are rightly something else, each with a sentence.
    pub(crate) others: Vec<(String, &'static str)>,
    /// For each binary that was not read whole, the path to walk for it again.
    unfinished: HashMap<usize, PathBuf>,
    memory: Allowance,
}

impl Application {
    pub(crate) fn read(paths: &[PathBuf], depth: Depth, walk: Walker) -> Result<Self, ScanError> {
        let (binaries, others, unfinished) = Default::default();
        let mut found = Self { binaries, others, unfinished, memory: Allowance::for_results() };
        let (mut seen, links) = (BTreeSet::new(), RefCell::new(links::ArchiveLinks::new()));
        let memory_of_links = Allowance::for_results();
        let link = |path: &str, target: &str| {
            memory_of_links.spend((128 + path.len() + target.len()) as u64)?;
            links.borrow_mut().insert(path.into(), target.into());
            Ok(())
        };
        for path in paths.iter().filter(|&path| seen.insert(path)) {
            walk(path, &mut |item| found.add(item, path, depth), &link)?;
        }
        let links = links.into_inner();
        if let Some(first) = links.keys().next() {
            found.follow(&links).map_err(|cause| ScanError { path: first.clone(), cause })?;
        }
        Ok(found)
    }

    /// An application of one library, which does nothing but need libraries of these names.
    pub(crate) fn asking_for(names: &[String], platform: Platform) -> Self {
        let binary = Binary {
            path: "The application".to_owned(),
            aliases: Vec::new(),
            archive: None,
            is_in_jar: false,
            is_named: true,
            is_beside: false,
            is_ignored: false,
            is_program: false,
            built: Built::For(platform),
            links: Links::asking_for(names, platform),
            code: None,
        };
        let (others, unfinished) = Default::default();
        Self { binaries: vec![binary], others, unfinished, memory: Allowance::for_results() }
    }

    fn add(&mut self, item: Item, named: &Path, depth: Depth) -> io::Result<Seen> {
        let is_wanted = |built| depth.platforms.iter().any(|&it| built == Built::For(it));
        let Recognised { built, is_program, links } = match recognise(item, &is_wanted)? {
            Some(recognised) => recognised,
            None if fatbin::is_readable(item)? => Built::Anywhere.into(),
            None => return self.add_other(item),
        };
        let is_own = is_wanted(built) || built == Built::Anywhere;
        let is_scanned = is_own && depth.has_gpu_code && !item.is_ignored;
        let binary = Binary {
            path: item.path.to_owned(),
            aliases: Vec::new(),
            archive: item.is_in_archive.then(|| item.file.to_owned()),
            is_in_jar: item.is_in_jar,
            is_named: item.is_named,
            is_beside: item.is_beside,
            is_ignored: item.is_ignored,
            code: if is_scanned { fatbin::read(item, &self.memory)? } else { None },
            is_program,
            built,
            links,
        };
        let is_read = is_scanned || !matches!(binary.links, Links::Unread);
        self.memory.spend(binary.links.bytes() + (512 + 3 * item.path.len()) as u64)?;
        if !is_scanned {
            // What lies outside a named entry of an archive is not the application's.
            let again = if named.to_string_lossy().contains("!/") { named } else { item.file };
            self.unfinished.insert(self.binaries.len(), again.to_owned());
        }
        self.binaries.push(binary);
        Ok(if is_read { Seen::Read } else { Seen::Recognised })
    }

    fn add_other(&mut self, item: Item) -> io::Result<Seen> {
        let Some(reason) = other_format(item.content, item.path)? else {
            return Ok(Seen::Unknown);
        };
        self.memory.spend((128 + item.path.len()) as u64)?;
        self.others.push((item.path.to_owned(), reason));
        Ok(Seen::Read)
    }

    /// Reads the tables and the GPU code of these binaries, where the first reading left them out.
    pub(crate) fn finish(&mut self, indexes: &[usize], walk: Walker) -> Result<(), ScanError> {
        let (mut wanted, mut paths) = (HashMap::new(), BTreeSet::new());
        for &index in indexes {
            if let Some(file) = self.unfinished.remove(&index) {
                wanted.insert(self.binaries[index].path.clone(), index);
                paths.insert(file);
            }
        }
        let mut read = |item: Item| {
            let Some(&index) = wanted.get(item.path) else { return Ok(Seen::Recognised) };
            let binary = &mut self.binaries[index];
            // Tables that only another platform's loader would refuse are no fault here.
            if let (Links::Unread, Ok(Some(found))) = (&binary.links, recognise(item, &|_| true)) {
                self.memory.spend(found.links.bytes())?;
                binary.links = found.links;
            }
            binary.code = fatbin::read(item, &self.memory)?;
            Ok(Seen::Read)
        };
        paths.iter().try_for_each(|path| walk(path, &mut read, &|_, _| Ok(())))
    }
}
