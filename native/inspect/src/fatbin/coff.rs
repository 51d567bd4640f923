//! Finds the GPU code in Windows' DLLs, programs and object files.

use std::io;

use super::container::Reader;
use super::library::{Collector, LINKAGES, SECTION_NAMES};
use crate::binary::pe::{Header, SECTION_SIZE};
use crate::binary::sections;
use crate::binary::span::{Span, number};

/// The start of the class id that marks an object file compiled with `/bigobj`.
const BIG_OBJECT: &[u8] = b"\xc7\xa1\xba\xd1\xee\xba\xa9\x4b";

/// Where a file's tables are.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    sections: u64,
    count: u64,
    strings: u64,
}

impl Layout {
    /// From a COFF header, which is at `offset` in the file.
    fn of((header, offset): (&[u8], u64)) -> Self {
        Self {
            sections: offset + 20 + number(header, 16, 2),
            count: number(header, 2, 2),
            strings: number(header, 8, 4) + 18 * number(header, 12, 4),
        }
    }
}

/// Recognises a file by its first 64 bytes.
pub(super) fn recognise(file: Span, head: &[u8]) -> io::Result<Option<Layout>> {
    if head.len() < 64 {
        return Ok(None);
    }
    Ok(match head {
        [b'M', b'Z', ..] => Header::behind(head, file)?.map(|header| Layout::of(header.coff())),
        // An object file starts with its machine, x86-64 or Arm64, and has no optional header.
        [0x64, 0x86 | 0xaa, ..] if number(head, 16, 2) == 0 => Some(Layout::of((head, 0))),
        [0, 0, 0xff, 0xff, ..] if head[12..].starts_with(BIG_OBJECT) => Some(Layout {
            sections: 56,
            count: number(head, 44, 4),
            strings: number(head, 48, 4) + 20 * number(head, 52, 4),
        }),
        _ => None,
    })
}

pub(super) fn read(file: Span, layout: Layout, code: &mut Collector) -> io::Result<()> {
    let table =
        file.part(layout.sections, layout.count * SECTION_SIZE as u64, "the section table")?;
    let strings = file.after(if layout.strings == 0 { file.len } else { layout.strings });
    let offsets = sections::name_offsets(strings, &SECTION_NAMES)?;
    // A DLL or program cuts a section's name to 8 bytes. An object file has "/" and then the name's
    // offset in its string table.
    let identify = |name: &[u8]| match name.strip_prefix(b"/") {
        Some(digits) => {
            let offset = str::from_utf8(digits).ok()?.trim_end_matches('\0').parse().ok()?;
            offsets.get(&offset).copied()
        }
        None => SECTION_NAMES.iter().position(|whole| whole.as_bytes().starts_with(name)),
    };
    let mut found = Vec::new();
    table.records(SECTION_SIZE, &mut |header| {
        let (name, in_memory) = (&header[..8], number(header, 8, 4));
        let (stored, offset) = (number(header, 16, 4), number(header, 20, 4));
        if offset == 0 {
            return Ok(());
        }
        let content = file.part(offset, stored, "a section")?;
        if let Some(index) = identify(name) {
            // A DLL or program pads its sections on disk, and gives their true size as the size in
            // memory.
            let size = if in_memory == 0 { stored } else { stored.min(in_memory) };
            found.push((index, content.part(0, size, "a section")?));
        }
        sections::check_count(found.len())
    })?;
    sections::sort_apart(&mut found)?;
    for (index, content) in found {
        Reader::default().each(content, &mut |container| code.add(LINKAGES[index], container))?;
    }
    Ok(())
}
