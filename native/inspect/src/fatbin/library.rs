//! What a scan keeps of one library.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use gpufacts_model::{ComputeCapability, CudaVersion};
use serde::{Deserialize, Serialize};

use super::container::Container;
use super::device_link;
use super::image::{Image, Kind, Packing, PtxVersion, Suffix, Target};
use crate::binary::limits::Allowance;

/// A file that holds GPU code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Library {
    /// Where it is. `!/` leads into an archive.
    pub path: String,
    /// Cubins first, then PTX, each from the lowest capability.
    pub targets: Vec<Listed>,
    /// What verdicts are made from.
    pub modules: Modules,
}

/// A target that a library has code for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Listed {
    pub name: String,
    pub kind: Kind,
    pub compute_capability: ComputeCapability,
    pub suffix: Suffix,
    pub ptx_version: Option<String>,
    /// How many of the containers that a verdict counts have an image for it.
    pub containers: u64,
    /// How many images there are for it, with those in stubs and in the device linker's inputs.
    pub images: u64,
}

/// A library's containers, as the driver will meet them. Its serialised form is private to a release.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modules {
    /// Each different module, and how many are like it.
    pub(super) counted: Vec<(Module, u64)>,
    /// The lowest major of a toolkit that could have built the library, or 0.
    pub(super) toolkit: u32,
    /// The file has GPU code that is not where its sections say, so it cannot be listed.
    pub(super) is_unlisted: bool,
}

impl Modules {
    /// The code of a build that is known only by its targets, and perhaps by its CUDA.
    pub(crate) fn declared(targets: &[Target], cuda: Option<CudaVersion>) -> Self {
        let image = |&target: &Target| {
            let ptx = cuda.filter(|_| target.kind == Kind::Ptx).map(PtxVersion::of);
            Image { target: Target { ptx, ..target }, packing: Packing::Plain }
        };
        let module = Module { images: targets.iter().map(image).collect(), inputs: Vec::new() };
        Self {
            counted: vec![(module, 1)],
            toolkit: cuda.map_or(0, |it| it.major),
            is_unlisted: false,
        }
    }

    /// The CUDA major that built the code. Only PTX shows that for certain.
    pub(crate) fn built_with(&self) -> Option<u32> {
        let mut images = self.counted.iter().flat_map(|(module, _)| &module.images);
        images.any(|image| image.target.ptx.is_some()).then_some(self.toolkit)
    }
}

/// A container that the driver loads as a whole.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Module {
    pub(super) images: Vec<Image>,
    /// With `-rdc`, the containers that it was linked from, which the driver can link again.
    pub(super) inputs: Vec<Vec<Image>>,
}

/// Which of the two kinds of section a container is in.
#[derive(Clone, Copy)]
pub(super) enum Linkage {
    Linked,
    Relocatable,
}

/// The sections that hold fatbins, as in the toolkit's `fatbinary_section.h`.
pub(super) const SECTION_NAMES: [&str; 2] = [".nv_fatbin", "__nv_relfatbin"];
/// The linkage of the code in each of those sections.
pub(super) const LINKAGES: [Linkage; 2] = [Linkage::Linked, Linkage::Relocatable];

/// Gathers the containers of one library, object file by object file.
pub(super) struct Collector<'scan> {
    memory: &'scan Allowance,
    targets: BTreeMap<Target, u64>,
    toolkit: u32,
    pub(super) has_unlisted_code: bool,
    modules: BTreeMap<Module, u64>,
    /// The current object file's linked containers without PTX, and whether each has code. The
    /// device linker's output is one of them.
    without_ptx: BTreeMap<(Vec<Image>, bool), u64>,
    /// The current object file's relocatable containers.
    inputs: BTreeMap<Module, u64>,
}

impl<'scan> Collector<'scan> {
    pub(super) fn new(memory: &'scan Allowance) -> Self {
        let (targets, modules, without_ptx, inputs) = Default::default();
        Self { memory, targets, toolkit: 0, has_unlisted_code: false, modules, without_ptx, inputs }
    }

    pub(super) fn needs_toolkit(&mut self, major: u32) {
        self.toolkit = self.toolkit.max(major);
    }

    pub(super) fn add(&mut self, linkage: Linkage, container: Container) -> io::Result<()> {
        self.needs_toolkit(container.toolkit);
        let targets: BTreeSet<Target> = container.images.iter().map(|image| image.target).collect();
        let has_ptx = targets.iter().any(|target| target.kind == Kind::Ptx);
        for target in targets {
            let count = self.targets.entry(target).or_default();
            self.memory.spend(if *count == 0 { 192 } else { 0 })?;
            *count += 1;
        }
        let modules = match linkage {
            Linkage::Linked if !has_ptx => {
                let bytes = container.images.capacity() * size_of::<Image>();
                let key = (container.images, container.has_code);
                return count(&mut self.without_ptx, key, bytes, 1, self.memory);
            }
            // No kernel is ever looked for in a stub, so the driver never misses an image for it.
            _ if !container.has_code => return Ok(()),
            Linkage::Linked => &mut self.modules,
            Linkage::Relocatable => &mut self.inputs,
        };
        count_module(modules, container.images, Vec::new(), 1, self.memory)
    }

    /// Ends an object file. What it has not linked is judged container by container.
    pub(super) fn end_object(&mut self) -> io::Result<()> {
        let inputs = std::mem::take(&mut self.inputs);
        let mut others = std::mem::take(&mut self.without_ptx);
        let sources: Vec<Vec<Image>> = inputs.keys().map(|input| input.images.clone()).collect();
        let (modules, memory) = (&mut self.modules, self.memory);
        if let Some(link) = device_link::identify(others.keys(), &sources).cloned() {
            others.entry(link.clone()).and_modify(|times| *times -= 1);
            // Built for PTX alone, the linker's output has no image, and the inputs are all there is.
            let (images, has_code) = link;
            if has_code || images.is_empty() {
                count_module(modules, images, sources, 1, memory)?;
            }
        } else {
            for (input, times) in inputs {
                count_module(modules, input.images, Vec::new(), times, memory)?;
            }
        }
        others.into_iter().filter(|((_, has_code), times)| *has_code && *times > 0).try_for_each(
            |((images, _), times)| count_module(modules, images, Vec::new(), times, memory),
        )
    }

    /// `None` if there was no GPU code.
    pub(super) fn finish(self, path: &str) -> io::Result<Option<Library>> {
        if self.modules.is_empty() && !self.has_unlisted_code {
            return Ok(None);
        }
        self.memory.spend((size_of::<Library>() + path.len()) as u64)?;
        let mut judged = BTreeMap::<Target, u64>::new();
        for (module, times) in &self.modules {
            let images = module.images.iter().chain(module.inputs.iter().flatten());
            for target in images.map(|image| image.target).collect::<BTreeSet<_>>() {
                *judged.entry(target).or_default() += times;
            }
        }
        let list = |(target, images): (Target, u64)| Listed {
            name: target.to_string(),
            kind: target.kind,
            compute_capability: target.capability(),
            suffix: target.suffix,
            ptx_version: target.ptx.map(|version| version.to_string()),
            containers: judged.get(&target).copied().unwrap_or(0),
            images,
        };
        Ok(Some(Library {
            path: path.to_owned(),
            targets: self.targets.into_iter().map(list).collect(),
            modules: Modules {
                counted: self.modules.into_iter().collect(),
                toolkit: self.toolkit,
                is_unlisted: self.has_unlisted_code,
            },
        }))
    }
}

fn count_module(
    modules: &mut BTreeMap<Module, u64>,
    images: Vec<Image>,
    inputs: Vec<Vec<Image>>,
    times: u64,
    memory: &Allowance,
) -> io::Result<()> {
    let bytes = images.capacity() * size_of::<Image>();
    count(modules, Module { images, inputs }, bytes, times, memory)
}

/// `bytes` is what the key holds on the heap.
fn count<K: Ord>(
    counts: &mut BTreeMap<K, u64>,
    key: K,
    bytes: usize,
    times: u64,
    memory: &Allowance,
) -> io::Result<()> {
    let count = counts.entry(key).or_default();
    memory.spend(if *count == 0 { (2 * size_of::<K>() + bytes) as u64 } else { 0 })?;
    *count += times;
    Ok(())
}
