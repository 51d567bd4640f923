//! Tells what kind of file some content is, and hands it to that kind's reader.

use std::io;

use super::library::{Collector, Linkage};
use super::{ar, coff, container, elf_code, ptx};
use crate::binary::elf;
use crate::binary::names::{has_extension, is_mach_o};
use crate::binary::span::Span;

#[derive(Clone, Copy)]
pub(super) enum Format {
    StaticLibrary,
    Elf,
    Coff(coff::Layout),
    Fatbin,
    Ptx,
    /// A library for a system where CUDA does not run.
    MachO,
}

impl Format {
    pub(super) fn of(content: Span, name: &str) -> io::Result<Option<Self>> {
        let head = content.head(64)?;
        let starts = |magic: &[u8]| head.starts_with(magic);
        Ok(Some(match () {
            () if starts(elf::MAGIC) => Self::Elf,
            () if starts(&container::SIGNATURE[..4]) => Self::Fatbin,
            () if starts(ar::MAGIC) => Self::StaticLibrary,
            () if is_mach_o(&head, name) => Self::MachO,
            // A NUL marks what macOS leaves beside a file, under the same extension.
            () if has_extension(name, &["ptx"]) && !head.contains(&0) => Self::Ptx,
            () => return Ok(coff::recognise(content, &head)?.map(Self::Coff)),
        }))
    }

    pub(super) fn read(self, content: Span, code: &mut Collector) -> io::Result<()> {
        match self {
            Self::Elf => elf_code::read(content, code)?,
            Self::Coff(layout) => coff::read(content, layout, code)?,
            Self::Fatbin => container::Reader::default()
                .each(content, &mut |container| code.add(Linkage::Linked, container))?,
            Self::Ptx => code.add(Linkage::Linked, ptx::read(content)?)?,
            Self::StaticLibrary => ar::each(content, &mut |member| match Self::of(member, "")? {
                Some(Self::StaticLibrary) | None => Ok(()),
                Some(format) => format.read(member, code),
            })?,
            Self::MachO => {}
        }
        code.end_object()
    }
}
