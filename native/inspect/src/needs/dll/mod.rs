//! Judges whether DLLs will load in a JVM on Windows. The tests under Wine compare these rules with
//! a real load.

mod closure;
mod places;
mod products;
mod remedy;

#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use closure::Loader;
use gpufacts_model::OperatingSystem;
pub(super) use places::Places;
pub(super) use products::cuda_major;

use super::report::{Needs, PassedOver};
use crate::binary::elf;
use crate::binary::limits::Allowance;
use crate::binary::names::is_mach_o;
use crate::binary::pe::{Header, Linkage, X86_64};
use crate::binary::walk::{Item, Progress, ScanError, Seen, Walk};

const KINDS: &str = "a DLL, program, jar or wheel";

/// A DLL or program for x86-64 that the user named.
struct Dll {
    /// The DLL's path. `!/` separates an archive from a path inside it.
    path: String,
    /// Its file's name in lower case, which is all that Windows knows a loaded DLL by.
    name: String,
    /// The outermost archive around it.
    archive: Option<PathBuf>,
    linkage: Rc<Linkage>,
    /// A DLL that the user left out is not judged, but can still meet another's need.
    is_judged: bool,
}

/// The DLLs that have been found so far in the files that the user named.
pub(super) struct Inputs {
    dlls: Vec<Dll>,
    passed_over: Vec<PassedOver>,
    memory: Allowance,
}

/// A Windows machine and an application's set-up, ready to judge any number of files.
pub(super) struct Judge {
    places: Places,
    with: Inputs,
    ignore: Vec<String>,
}

impl Judge {
    pub(super) fn new(
        places: Places,
        with: &[PathBuf],
        ignore: &[String],
        progress: Progress,
    ) -> Result<Self, ScanError> {
        Ok(Self { places, with: Inputs::at(with, &[], progress)?, ignore: ignore.to_vec() })
    }

    pub(super) fn needs(&self, paths: &[PathBuf], progress: Progress) -> Result<Needs, ScanError> {
        self.conclude(Inputs::at(paths, &self.ignore, progress)?)
    }

    pub(super) fn needs_of_bytes(&self, name: &str, bytes: &[u8]) -> Result<Needs, ScanError> {
        let mut inputs = Inputs::new();
        Walk::new(KINDS, &|_, _, _| ())
            .bytes(name, bytes, &mut |item| inputs.read(item, name.as_ref()))?;
        self.conclude(inputs)
    }

    pub(super) fn conclude(&self, inputs: Inputs) -> Result<Needs, ScanError> {
        let loader = Loader { places: &self.places, own: &inputs.dlls, with: &self.with.dlls };
        let memory = Allowance::for_results();
        let follow = |dll: &Dll| {
            loader.follow(dll, &memory).map_err(|cause| ScanError { path: dll.path.clone(), cause })
        };
        let judged = inputs.dlls.iter().filter(|dll| dll.is_judged);
        let mut libraries = judged.map(follow).collect::<Result<Vec<_>, _>>()?;
        let install = remedy::advise(&mut libraries, &loader);
        let mut needs = libraries.iter().flat_map(|library| &library.needs);
        let lacks_driver = needs.any(|need| products::uses_driver(&need.name))
            && self.places.search(OperatingSystem::Windows.driver_library()).is_none();
        self.places.all_answered()?;
        Ok(Needs::new(libraries, inputs.passed_over, install, lacks_driver))
    }
}

impl Inputs {
    pub(super) fn new() -> Self {
        Self { dlls: Vec::new(), passed_over: Vec::new(), memory: Allowance::for_results() }
    }

    fn at(paths: &[PathBuf], ignore: &[String], progress: Progress) -> Result<Self, ScanError> {
        let (mut inputs, walk) = (Self::new(), Walk { ignore, ..Walk::new(KINDS, progress) });
        for path in paths {
            walk.path(path, &mut |item| inputs.read(item, path))?;
        }
        Ok(inputs)
    }

    /// Takes one file from a walk. `named` is the path from which the walk began.
    pub(super) fn read(&mut self, item: Item, named: &Path) -> io::Result<Seen> {
        let is_named = !item.is_in_archive && item.file == named;
        let header = match (&item.content.head(4)?[..], Header::read(item.content)?) {
            (_, Some(header)) if !header.is_dll() && !is_named => return Ok(Seen::Unknown),
            (_, Some(header)) if header.machine() == X86_64 => header,
            (_, Some(_)) => return self.foreign(item, "another processor"),
            (magic, None) if magic == elf::MAGIC => {
                return self.foreign(item, "Linux or another Unix");
            }
            (head, None) if is_mach_o(head, item.path) => {
                return self.foreign(item, "macOS");
            }
            _ => return Ok(Seen::Unknown),
        };
        let linkage = Linkage::read(item.content, &header)?;
        if item.is_ignored {
            self.passed_over.push(PassedOver::new(item, None, &self.memory)?);
        }
        self.memory.spend(linkage.bytes + (512 + 2 * item.path.len()) as u64)?;
        self.dlls.push(Dll {
            path: item.path.to_owned(),
            name: base_name(item.path).to_lowercase(),
            archive: item.is_in_archive.then(|| item.file.to_owned()),
            linkage: Rc::new(linkage),
            is_judged: !item.is_ignored,
        });
        Ok(Seen::Read)
    }

    fn foreign(&mut self, item: Item, platform: &str) -> io::Result<Seen> {
        self.passed_over.push(PassedOver::new(item, Some(platform), &self.memory)?);
        Ok(Seen::Recognised)
    }
}

/// A path on Windows has backslashes up to an archive, and slashes within it.
fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
