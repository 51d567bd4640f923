//! Reads a cubin's target, its toolkit, and whether it has any code. A cubin is an ELF file of
//! machine code for a GPU.

use std::io;

use super::image::{Kind, Suffix, Target};
use crate::binary::elf::Elf;
use crate::binary::span::{Span, fault, number};

/// The ABI of CUDA 13, and of CUDA 12 from capability 10.0. It moved the target within the flags.
const NEW_ABI: u64 = 8;
const OLD_ABI_EXACT: u64 = 0x800;
const NEW_ABI_EXACT: u64 = 0x8;
/// `EICOMPAT_ATTR_CUDA_ACCELERATOR_TARGET` with the value 1: CUDA 13's mark of an `a` target.
const EXACT_ATTRIBUTE: [u8; 3] = [2, 9, 1];

pub(super) struct Cubin {
    architecture: u64,
    exact: bool,
    pub(super) has_code: bool,
    /// The major of the toolkit that made it, or a lower bound.
    pub(super) toolkit: u32,
}

impl Cubin {
    /// The cubin's target. It never has the suffix `f`, since a cubin is the same file with or
    /// without that.
    pub(super) fn target(&self) -> io::Result<Target> {
        let architecture = self.architecture;
        if !Target::NUMBERS.contains(&architecture) {
            return Err(fault(format!("corrupt: the cubin has the architecture {architecture}")));
        }
        let suffix = if self.exact { Suffix::Exact } else { Suffix::None };
        Ok(Target { kind: Kind::Cubin, number: architecture as u16, suffix, ptx: None })
    }
}

/// The lowest major of a toolkit that makes cubins for this target with this ABI, or 0.
pub(super) fn oldest_toolkit(target: Target, abi: u64) -> u32 {
    if abi >= NEW_ABI && target.number < 100 {
        return 13;
    }
    target.capability().first_toolkit().map_or(0, |first| first.major)
}

/// The size below which a cubin is taken to be empty. It lies between the sizes of nvcc's link
/// stubs (0.9 KB, and up to 1.8 KB in the new ABI) and those of cubins with one empty kernel (from
/// 1.8 KB, and from 2.8 KB in the new ABI).
pub(super) fn least_size_with_code(abi: u64) -> u64 {
    if abi >= NEW_ABI { 2304 } else { 1536 }
}

pub(super) fn read(file: Span) -> io::Result<Cubin> {
    let elf = Elf::open(file)?.ok_or_else(|| fault("corrupt: a cubin is big-endian"))?;
    let mut has_code = false;
    let names = [".nv.compat", ".note.nv.cuinfo", ".nv.constant3", ".nv.global.init"];
    let sections = elf.sections(&names, &mut |section| {
        has_code |= section.has_instructions();
    })?;
    let (flags, abi) = (elf.flags(), elf.abi_version());
    // A toolkit is written as 129 for 12.9.
    let (architecture, mut exact, mut toolkit) = match abi {
        ..NEW_ABI => (flags & 0xff, flags & OLD_ABI_EXACT != 0, elf.version()),
        _ => (flags >> 8 & 0xff, flags & NEW_ABI_EXACT != 0, 0),
    };
    for (name, content) in sections {
        let bytes = content.head(1024)?;
        match names[name] {
            ".nv.compat" => exact |= has_exact_attribute(&bytes),
            ".note.nv.cuinfo" => {
                // After the note's header come its version, the PTX target and the toolkit.
                if bytes.len() >= 32 && number(&bytes, 24, 2) == 2 {
                    toolkit = number(&bytes, 28, 2);
                }
            }
            // A cubin with only variables counts as code, since the driver loads those as it loads
            // kernels.
            _ => has_code = true,
        }
    }
    let stated = if toolkit < 1000 { toolkit as u32 / 10 } else { 0 };
    let mut cubin = Cubin { architecture, exact, has_code, toolkit: stated };
    cubin.toolkit = stated.max(oldest_toolkit(cubin.target()?, abi));
    Ok(cubin)
}

/// Whether the `.nv.compat` section marks an `a` target. Each attribute in it is a format, an id
/// and two bytes. In format 4, those two count the bytes that follow.
fn has_exact_attribute(mut attributes: &[u8]) -> bool {
    while attributes.len() >= 4 {
        if attributes.starts_with(&EXACT_ATTRIBUTE) {
            return true;
        }
        let extra = if attributes[0] == 4 { number(attributes, 2, 2) as usize } else { 0 };
        attributes = attributes.get(4 + extra..).unwrap_or_default();
    }
    false
}
