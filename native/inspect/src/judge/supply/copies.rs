//! Reads the copies of a missing library that a search comes across, and refuses those that are
//! unsafe to run or unfit for the GPUs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gpufacts_host::who_could_replace;

use crate::application::{Application, Binary, Depth, Links};
use crate::binary::walk::{Linker, Reader, Walk};
use crate::fatbin::{KINDS, Modules, Outcome, TargetGpu};
use crate::judge::runtime;
use crate::needs::{Refused, System, is_the_drivers, oldest_cuda};
use crate::projects;

/// How a search came to a folder.
#[derive(Clone, Copy)]
pub(super) struct Trail {
    pub(super) origin: &'static str,
    pub(super) is_named: bool,
}

/// A copy that may be loaded.
pub(super) struct Found {
    pub(super) binary: Binary,
    /// The folder that has it under the name by which it is asked for.
    pub(super) folder: PathBuf,
    pub(super) trail: Trail,
    /// The CUDA major that built it or its parts, where their GPU code shows that.
    pub(super) cuda: Option<u32>,
}

pub(super) struct Copies<'all> {
    system: &'all System,
    gpus: &'all [TargetGpu],
    /// What each path has turned out to be. Reading a library of 500 MB once is enough.
    known: HashMap<PathBuf, Option<Rc<Found>>>,
    pub(super) refused: Vec<Refused>,
}

impl<'all> Copies<'all> {
    pub(super) fn new(system: &'all System, gpus: &'all [TargetGpu]) -> Self {
        Self { system, gpus, known: HashMap::new(), refused: Vec::new() }
    }

    /// The library of this name in a folder, unless there is none or it is refused.
    pub(super) fn get(&mut self, folder: &Path, name: &str, trail: Trail) -> Option<Rc<Found>> {
        let path = folder.join(name);
        if let Some(known) = self.known.get(&path) {
            return known.clone();
        }
        let real = self.system.files().find_optional(&path);
        let found = match real.map(|real| self.examine(folder, name, &real, trail)) {
            Some(Ok(found)) => Some(Rc::new(found)),
            Some(Err(reason)) => {
                self.note(&path, reason);
                None
            }
            None => None,
        };
        self.known.insert(path, found.clone());
        found
    }

    /// Refuses a copy for good, for a reason that only showed among the others.
    pub(super) fn ban(&mut self, copy: &Rc<Found>, reason: String) {
        self.known.values_mut().for_each(|known| _ = known.take_if(|it| Rc::ptr_eq(it, copy)));
        self.note(copy.binary.path.as_ref(), reason);
    }

    pub(super) fn note(&mut self, path: &Path, reason: String) {
        let refused = Refused { path: path.display().to_string(), reason };
        if !self.refused.contains(&refused) {
            self.refused.push(refused);
        }
    }

    fn examine(
        &mut self,
        folder: &Path,
        name: &str,
        real: &Path,
        trail: Trail,
    ) -> Result<Found, String> {
        if is_the_drivers(name) {
            return Err(
                "It is a library of NVIDIA's driver, which only the system may supply.".into()
            );
        } else if real.iter().any(|part| part == "stubs") {
            return Err("It is a stub, which serves only for linking.".into());
        } else if !self.system.files().is_image() {
            // Whoever could replace a link chooses the file too.
            let weak =
                [real, folder].into_iter().find_map(|it| who_could_replace(it, trail.is_named));
            weak.map_or(Ok(()), Err)?;
        }
        let binary = self.read(real, name)?;
        let parts: Vec<_> = projects::opened_later(&binary.soname())
            .filter_map(|it| self.get(folder, it, trail))
            .collect();
        let family = parts.iter().map(|part| &part.binary).chain([&binary]);
        let code: Vec<&Modules> =
            family.filter_map(|it| Some(&it.code.as_ref()?.modules)).collect();
        let cuda = code.iter().filter_map(|modules| modules.built_with()).max();
        // A part can be for some generations of GPU only, so it is judged with the whole.
        if !projects::is_part(&binary.soname()) {
            self.gpus.iter().try_for_each(|&gpu| suits(&binary.soname(), &code, gpu))?;
        }
        Ok(Found { binary, folder: folder.to_owned(), trail, cuda })
    }

    fn read(&self, real: &Path, name: &str) -> Result<Binary, String> {
        let depth = Depth { platforms: &[self.system.platform()], has_gpu_code: true };
        let walk = |path: &Path, read: Reader, _: Linker| {
            self.system.files().walk(Walk::new(KINDS, &|_, _, _| ()), path, read)
        };
        let read = Application::read(&[real.to_owned()], depth, &walk);
        let mut all =
            read.map_err(|error| format!("It cannot be read: {}.", error.cause))?.binaries;
        let is_library =
            |it: &Binary| self.system.takes(it.built) && it.archive.is_none() && !it.is_program;
        let binary = all
            .pop()
            .filter(is_library)
            .ok_or(format!("It is no library for {}.", self.system.platform()))?;
        let has_name = match &binary.links {
            Links::Elf(dynamic) => dynamic.soname.as_deref() == Some(name),
            _ => binary.name() == name.to_lowercase(),
        };
        has_name
            .then_some(binary)
            .ok_or(format!("Its own name is not {name}, so loading it first would not help."))
    }
}

fn suits(name: &str, code: &[&Modules], gpu: TargetGpu) -> Result<(), String> {
    if let Some(fault) = oldest_cuda(name).and_then(|major| runtime::fault(major, "its name", gpu))
    {
        return Err(format!("It {fault}"));
    }
    match code.iter().map(|modules| modules.verdict(gpu)).min_by_key(|verdict| verdict.severity()) {
        Some(best) if best.outcome == Outcome::Fails => Err(best.reason),
        _ => Ok(()),
    }
}
