//! Parses the fatbin format. A container holds the images that one compilation made for its
//! targets, each as an entry with a header and a payload.
//!
//! NVIDIA does not publish the format. The tests compare this reading of it with `cuobjdump`'s.

use std::collections::BTreeMap;
use std::io;

use super::cubin;
use super::image::{Image, Kind, Packing, PtxVersion, Suffix, Target};
use crate::binary::span::{Span, fault, number};
use crate::binary::{elf, inflate, limits};

/// The magic number, version 1, and a header size of 16.
pub(super) const SIGNATURE: &[u8; 8] = b"\x50\xed\x55\xba\x01\x00\x10\x00";
const ZSTD_MAGIC: &[u8; 4] = b"\x28\xb5\x2f\xfd";

const PTX: u64 = 1;
const CUBIN: u64 = 2;
const LTO: u64 = 8;
const OTHER_CUBIN: u64 = 0x10;
const INDEX: u64 = 0x20;
const GROUP: u64 = 0x100;

const LZ4: u64 = 0x2000;
const ZSTD: u64 = 0x8000;
const ANY_COMPRESSION: u64 = 0x1000 | LZ4 | 0x4000 | ZSTD;
const EXACT: u64 = 0x10_0000;
const FAMILY: u64 = 0x20_0000;

#[derive(Debug, Clone, Default)]
pub(super) struct Container {
    /// The images in the file's order, which decides between two that suit a GPU equally.
    pub(super) images: Vec<Image>,
    /// False for the stub that nvcc adds whenever it links: cubins with nothing in them, and no PTX.
    pub(super) has_code: bool,
    /// The lowest major version of a CUDA toolkit that could have made it, or 0 if that is unknown.
    pub(super) toolkit: u32,
}

impl Container {
    /// The container that a cubin or PTX file amounts to.
    pub(super) fn single(target: Target, toolkit: u32) -> Self {
        Self { images: vec![Image { target, packing: Packing::Bare }], has_code: true, toolkit }
    }
}

/// The fixed part of an entry's header.
struct Header([u8; 64]);

impl Header {
    const SIZE: u64 = 64;

    fn kind(&self) -> u64 {
        number(&self.0, 0, 2)
    }

    fn size(&self) -> u64 {
        number(&self.0, 4, 4)
    }

    fn payload_size(&self) -> u64 {
        number(&self.0, 8, 8)
    }

    fn compressed_size(&self) -> u64 {
        number(&self.0, 16, 4)
    }

    /// Where the offset and length of the compiler's options are, or 0.
    fn extension(&self) -> u64 {
        number(&self.0, 20, 4)
    }

    fn version(&self) -> (u16, u16) {
        (number(&self.0, 26, 2) as u16, number(&self.0, 24, 2) as u16)
    }

    fn architecture(&self) -> u64 {
        number(&self.0, 28, 4)
    }

    fn name_end(&self) -> u64 {
        number(&self.0, 32, 4) + number(&self.0, 36, 4)
    }

    fn flags(&self) -> u64 {
        number(&self.0, 40, 8)
    }

    fn is_obfuscated(&self) -> bool {
        number(&self.0, 48, 8) != 0
    }

    fn uncompressed_size(&self) -> u64 {
        number(&self.0, 56, 8)
    }

    /// Guesses from a cubin's `size` whether it has no code. This is for a compressed cubin, whose
    /// content is not read.
    fn is_empty_cubin(&self, size: u64) -> bool {
        self.kind() == CUBIN && size < cubin::least_size_with_code(self.version().1.into())
    }
}

fn corrupt(entry: Span, what: &str) -> io::Error {
    fault(format!("corrupt: the fatbin entry at offset {} has {what}", entry.start))
}

/// Reads the container at the start of `span`, and returns it with its size.
fn read(span: Span) -> io::Result<(Container, u64)> {
    let header: [u8; 16] = span.array(0, "a fatbin header")?;
    if !header.starts_with(SIGNATURE) {
        return Err(fault(format!("corrupt: there is no fatbin header at offset {}", span.start)));
    }
    let entries = span.part(16, number(&header, 8, 8), "a fatbin container")?;
    let mut container = Container::default();
    let mut rest = entries;
    while rest.len > 0 {
        let header = Header(rest.array(0, "a fatbin entry's header")?);
        if header.size() < Header::SIZE || header.compressed_size() > header.payload_size() {
            return Err(corrupt(rest, "sizes that contradict each other"));
        }
        let payload = rest.part(header.size(), header.payload_size(), "a fatbin entry")?;
        match header.kind() {
            GROUP => container.add_group(rest.part(0, header.size(), "a group's header")?)?,
            INDEX => {}
            _ => container.add_entry(&header, rest, payload)?,
        }
        rest = rest.after(header.size() + payload.len);
    }
    Ok((container, 16 + entries.len))
}

impl Container {
    fn add_entry(&mut self, header: &Header, entry: Span, payload: Span) -> io::Result<()> {
        let packing = if header.flags() & ZSTD != 0 { Packing::Zstd } else { Packing::Plain };
        self.add(header, entry, packing)?;
        if header.kind() != CUBIN || header.is_obfuscated() {
            self.has_code = true;
        } else if header.flags() & ANY_COMPRESSION != 0 {
            if packing == Packing::Zstd && payload.head(4)? != ZSTD_MAGIC {
                return Err(corrupt(entry, "no Zstandard data where it promises some"));
            }
            self.has_code |= !header.is_empty_cubin(header.uncompressed_size());
        } else if payload.head(4)? != elf::MAGIC {
            return Err(corrupt(entry, "no cubin where it promises one"));
        } else if self.has_code || payload.len > inflate::HISTORY as u64 / 2 {
            // A large cubin is taken to have code, since looking into it would mean going far back
            // in a deflated library.
            self.has_code = true;
        } else {
            let cubin = cubin::read(payload)?;
            self.has_code = cubin.has_code;
            self.toolkit = self.toolkit.max(cubin.toolkit);
        }
        Ok(())
    }

    /// Adds the images of a group, which `--concat` makes. After the fixed part, its header has a
    /// count, a length, and the header of each member.
    fn add_group(&mut self, group: Span) -> io::Result<()> {
        let count = number(&group.array::<8>(Header::SIZE, "a group's count")?, 0, 4);
        let mut rest = group.after(Header::SIZE + 8);
        for _ in 0..count {
            let member = Header(rest.array(0, "a group's member")?);
            self.add(&member, rest, Packing::Grouped)?;
            self.has_code |= !member.is_empty_cubin(member.payload_size());
            // A member does not state its size. It ends with its last string, and a NUL.
            let mut last = member.name_end();
            if member.extension() != 0 {
                let options: [u8; 8] = rest.array(member.extension(), "a member's options")?;
                last = last.max(number(&options, 0, 4) + number(&options, 4, 4));
            }
            rest = rest.after((last + 1).next_multiple_of(8).max(Header::SIZE));
        }
        Ok(())
    }

    fn add(&mut self, header: &Header, entry: Span, packing: Packing) -> io::Result<()> {
        let kind = match header.kind() {
            CUBIN | OTHER_CUBIN => Kind::Cubin,
            PTX => Kind::Ptx,
            LTO => Kind::Lto,
            _ => Kind::Other,
        };
        let architecture = header.architecture();
        if !Target::NUMBERS.contains(&architecture) {
            if kind != Kind::Other {
                return Err(corrupt(entry, &format!("the architecture {architecture}")));
            }
            // An entry of an unknown kind and for no GPU is not code that a driver could choose.
            return Ok(());
        }
        let suffix = match header.flags() {
            flags if flags & EXACT != 0 => Suffix::Exact,
            flags if flags & FAMILY != 0 => Suffix::Family,
            _ => Suffix::None,
        };
        let (major, minor) = header.version();
        let ptx = (kind == Kind::Ptx).then_some(PtxVersion(major, minor));
        let target = Target { kind, number: architecture as u16, suffix, ptx };
        let toolkit = match ptx {
            Some(version) => version.toolkit().major,
            None if header.kind() == CUBIN => cubin::oldest_toolkit(target, minor.into()),
            None => 0,
        };
        self.toolkit = self.toolkit.max(toolkit);

        let image = Image { target, packing };
        self.images.retain(|earlier| *earlier != image);
        self.images.push(image);
        if self.images.len() > limits::IMAGES {
            return Err(limits::past("256 different images in a container"));
        }
        Ok(())
    }
}

/// Reads the containers in the sections of one file.
#[derive(Default)]
pub(super) struct Reader {
    /// The containers that [`Self::reading_ahead`] found, by offset, each with its size.
    remembered: BTreeMap<u64, (Container, u64)>,
}

impl Reader {
    /// A reader for a file whose section table comes last.
    ///
    /// A deflated file has to be inflated to its end before its sections are known. Reading
    /// whatever looks like a container on the way saves inflating those sections a second time.
    /// It changes no result: the sections still decide what counts.
    pub(super) fn reading_ahead(file: Span) -> io::Result<Self> {
        let mut reader = Self::default();
        if !file.is_sequential() {
            return Ok(reader);
        }
        let (mut from, mut false_starts, mut bytes) = (0, 0, 0);
        while false_starts < 8
            && bytes < 16 << 20
            && let Some(offset) = file.find(SIGNATURE, from)?
        {
            let rest = file.after(offset);
            if let Ok((container, size)) = read(rest) {
                bytes += 128 + container.images.capacity() * size_of::<Image>();
                reader.remembered.insert(rest.start, (container, size));
                from = offset + size;
            } else {
                false_starts += 1;
                from = offset + 1;
            }
        }
        Ok(reader)
    }

    /// Visits the containers of a section. Only zeros may lie between them.
    pub(super) fn each(
        &mut self,
        section: Span,
        visit: &mut dyn FnMut(Container) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut rest = section;
        while rest.len > 0 {
            // A remembered container needs no search for padding, which would inflate the section
            // again.
            if !self.remembered.contains_key(&rest.start) {
                let Some(padding) = rest.skip_zeros()? else { break };
                rest = rest.after(padding);
            }
            let (container, size) = match self.remembered.remove(&rest.start) {
                Some((container, size)) if size <= rest.len => (container, size),
                _ => read(rest)?,
            };
            visit(container)?;
            rest = rest.after(size);
        }
        Ok(())
    }
}
