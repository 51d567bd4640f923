//! Finds the native libraries in the files, archives and folders that the user named.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::system::{GlibcSystem, Kind};
use crate::binary::dynamic::Dynamic;
use crate::binary::elf;
use crate::binary::limits::Allowance;
use crate::binary::names::{has_extension, is_mach_o};
use crate::binary::walk::{Item, Progress, ScanError, Seen, Walk};
use crate::needs::report::PassedOver;

const KINDS: &str = "a shared library, program, jar or wheel";

/// A library for the system that is judged.
pub(super) struct Native {
    /// The library's path. `!/` separates an archive from a path inside it.
    pub(super) path: String,
    /// The outermost archive around it.
    pub(super) archive: Option<PathBuf>,
    pub(super) dynamic: Rc<Dynamic>,
    /// A library that the user left out is not judged, but can still meet another's need.
    pub(super) is_judged: bool,
}

/// The libraries that have been found so far in the files that the user named.
pub(in crate::needs) struct Inputs {
    pub(super) natives: Vec<Native>,
    pub(super) passed_over: Vec<PassedOver>,
    memory: Allowance,
}

impl Inputs {
    pub(in crate::needs) fn new() -> Self {
        Self { natives: Vec::new(), passed_over: Vec::new(), memory: Allowance::for_results() }
    }

    pub(super) fn add(
        &mut self,
        system: &GlibcSystem,
        path: &Path,
        ignore: &[String],
        progress: Progress,
    ) -> Result<(), ScanError> {
        let path = system.files.named(path);
        let walk = Walk { ignore, ..Walk::new(KINDS, progress) };
        system.files.walk(walk, &path, &mut |item| self.read(system, item, &path))
    }

    pub(super) fn add_bytes(
        &mut self,
        system: &GlibcSystem,
        name: &str,
        bytes: &[u8],
    ) -> Result<(), ScanError> {
        let walk = Walk::new(KINDS, &|_, _, _| ());
        walk.bytes(name, bytes, &mut |item| self.read(system, item, name.as_ref()))
    }

    /// Takes one file from a walk. `named` is the path from which the walk began.
    pub(in crate::needs) fn read(
        &mut self,
        system: &GlibcSystem,
        item: Item,
        named: &Path,
    ) -> io::Result<Seen> {
        let head = item.content.head(4)?;
        let kind = match &head[..] {
            // OpenBSD does not mark its files in the ELF header, and they need not name its C
            // library, so only the folder's name tells.
            magic if magic == elf::MAGIC && item.is_in_archive && is_in_bsd_folder(item.path) => {
                Kind::Foreign("another operating system")
            }
            magic if magic == elf::MAGIC => system.kind_of(item.content)?,
            [b'M', b'Z', ..] if has_extension(item.path, &["dll", "pyd"]) => {
                Kind::Foreign("Windows")
            }
            head if is_mach_o(head, item.path) => Kind::Foreign("macOS"),
            _ => Kind::NotLoadable,
        };
        let is_named = !item.is_in_archive && item.file == named;
        let dynamic = match kind {
            Kind::Loadable(dynamic) if is_named || !dynamic.is_program => dynamic,
            Kind::Loadable(_) | Kind::NotLoadable => return Ok(Seen::Unknown),
            Kind::Foreign(platform) => {
                self.passed_over.push(PassedOver::new(item, Some(platform), &self.memory)?);
                return Ok(Seen::Recognised);
            }
        };
        if item.is_ignored {
            self.passed_over.push(PassedOver::new(item, None, &self.memory)?);
        }
        self.memory.spend(dynamic.bytes + (512 + 2 * item.path.len()) as u64)?;
        self.natives.push(Native {
            path: item.path.to_owned(),
            archive: item.is_in_archive.then(|| item.file.to_owned()),
            dynamic,
            is_judged: !item.is_ignored,
        });
        Ok(Seen::Read)
    }
}

/// Whether an archive's entry is in a folder such as JNA's `openbsd-x86-64`.
fn is_in_bsd_folder(path: &str) -> bool {
    let entry = path.rsplit("!/").next().unwrap_or(path).to_ascii_lowercase();
    let is_bsd =
        |folder: &str| ["openbsd", "netbsd", "freebsd"].iter().any(|it| folder.starts_with(it));
    entry.rsplit('/').skip(1).any(is_bsd)
}
