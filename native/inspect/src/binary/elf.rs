//! ELF files: the header and the section table. Nothing here knows of GPU code.

use std::io;

use super::sections;
use super::span::{Span, fault, number};

pub(crate) const MAGIC: &[u8; 4] = b"\x7fELF";
/// The processors that matter here, as `e_machine` numbers them. `EM_CUDA` marks a cubin.
pub(crate) const EM_X86_64: u64 = 62;
pub(crate) const EM_AARCH64: u64 = 183;
pub(crate) const EM_CUDA: u64 = 190;

pub(super) const ET_EXEC: u64 = 2;
const ET_DYN: u64 = 3;
const SHT_NULL: u64 = 0;
const SHT_NOBITS: u64 = 8;
/// Section types from this value up are defined by each processor, and such a section need not have
/// bytes in the file.
const SHT_LOPROC: u64 = 0x7000_0000;
const SHN_XINDEX: u64 = 0xffff;
const SHF_EXECINSTR: u64 = 4;

/// The start of an ELF file of any width and byte order.
pub(crate) struct Header(pub(super) [u8; 64]);

impl Header {
    pub(crate) fn read(file: Span) -> io::Result<Self> {
        let bytes: [u8; 64] = file.array(0, "the ELF header")?;
        match (bytes[4], bytes[5]) {
            (1 | 2, 1 | 2) => Ok(Self(bytes)),
            _ => Err(fault("corrupt: the ELF header has no valid class and byte order")),
        }
    }

    pub(super) fn half(&self, at: usize) -> u64 {
        let bytes = [self.0[at], self.0[at + 1]];
        if self.0[5] == 1 { u16::from_le_bytes(bytes) } else { u16::from_be_bytes(bytes) }.into()
    }

    /// The processor as `e_machine` numbers it, if the file is 64-bit and little-endian as every
    /// CUDA host is. Only such a file has its dynamic section read.
    pub(crate) fn machine(&self) -> Option<u64> {
        (self.0[4..6] == [2, 1]).then(|| self.half(18))
    }

    /// Whether it is marked for Linux, or for no system in particular.
    fn suits_linux(&self) -> bool {
        matches!(self.0[7], 0 | 3)
    }

    /// Whether it is marked for Solaris or a BSD.
    pub(crate) fn is_for_another_unix(&self) -> bool {
        matches!(self.0[7], 6 | 9 | 12)
    }

    /// Whether `e_machine` names a processor that has shared libraries of this width and byte order.
    /// Only the 64-bit, little-endian ones are listed, since damage to one of our own libraries must
    /// not make it pass for a build for some other processor.
    pub(crate) fn has_real_processor(&self) -> bool {
        // MIPS, POWER, Itanium, Elbrus, AMD's GPUs, RISC-V, LoongArch, Alpha and Sunway.
        const OTHERS: [u64; 9] = [8, 21, 50, 175, 224, 243, 258, 0x9026, 0x9916];
        let is_listed = |it| [EM_X86_64, EM_AARCH64].contains(&it) || OTHERS.contains(&it);
        self.machine().is_none_or(is_listed)
    }

    /// Fails where `open_verify` in glibc's `dl-load.c` refuses a header for its own processor.
    pub(crate) fn check_as_glibc_does(&self) -> io::Result<()> {
        /// glibc knows this many versions of its ABI on the processors that CUDA has.
        const GNU_ABI_VERSIONS: u8 = 4;
        let [version, system, abi_version] = [self.0[6], self.0[7], self.0[8]];
        let field = match () {
            () if version != 1 || number(&self.0, 20, 4) != 1 => "version",
            () if !self.suits_linux() => "operating system",
            () if abi_version >= if system == 0 { 1 } else { GNU_ABI_VERSIONS } => "ABI version",
            () if self.0[9..16] != [0; 7] => "padding",
            () => return Ok(()),
        };
        Err(fault(format!("corrupt: the loader refuses the {field} in its ELF header")))
    }

    /// Whether it is a library or a program, and not an object file or a core dump.
    pub(crate) fn is_linked(&self) -> bool {
        matches!(self.half(16), ET_EXEC | ET_DYN)
    }
}

/// A little-endian ELF file of either width.
pub(crate) struct Elf<'source> {
    file: Span<'source>,
    header: [u8; 64],
    /// The size of an address: 4 or 8.
    word: usize,
}

pub(crate) struct Section {
    name: u64,
    kind: u64,
    flags: u64,
    offset: u64,
    size: u64,
    link: u64,
}

impl Section {
    pub(crate) fn has_instructions(&self) -> bool {
        self.flags & SHF_EXECINSTR != 0 && self.size > 0
    }
}

impl<'source> Elf<'source> {
    /// Reads the header. Returns `None` for a big-endian file, since CUDA has never run on such a
    /// machine.
    pub(crate) fn open(file: Span<'source>) -> io::Result<Option<Self>> {
        let Header(header) = Header::read(file)?;
        Ok((header[5] == 1).then(|| Self { file, header, word: 4 * usize::from(header[4]) }))
    }

    pub(crate) fn abi_version(&self) -> u64 {
        self.header[8].into()
    }

    /// The processor that the file is for, as `e_machine` numbers it.
    pub(crate) fn machine(&self) -> u64 {
        number(&self.header, 18, 2)
    }

    /// Where the section table starts, or 0 if the file has none.
    pub(crate) fn section_table_offset(&self) -> u64 {
        number(&self.header, 24 + 2 * self.word, self.word)
    }

    pub(crate) fn version(&self) -> u64 {
        number(&self.header, 20, 4)
    }

    pub(crate) fn flags(&self) -> u64 {
        number(&self.header, 24 + 3 * self.word, 4)
    }

    /// Reads one of the 16-bit fields that end the header, from `e_phentsize` at index 0 to
    /// `e_shstrndx` at index 4.
    fn size_field(&self, index: usize) -> u64 {
        number(&self.header, 30 + 3 * self.word + 2 * index, 2)
    }

    fn section_size(&self) -> usize {
        16 + 6 * self.word
    }

    fn section(&self, bytes: &[u8]) -> Section {
        let word = |index| number(bytes, 8 + index * self.word, self.word);
        Section {
            name: number(bytes, 0, 4),
            kind: number(bytes, 4, 4),
            flags: word(0),
            offset: word(2),
            size: word(3),
            link: number(bytes, 8 + 4 * self.word, 4),
        }
    }

    fn section_at(&self, table: Span, index: u64) -> io::Result<Section> {
        let size = self.section_size() as u64;
        Ok(self.section(&table.part(index * size, size, "an ELF section header")?.head(64)?))
    }

    /// The section table and the table of its names, unless they were stripped.
    fn tables(&self) -> io::Result<Option<(Span<'source>, Span<'source>)>> {
        let segments = number(&self.header, 24 + self.word, self.word);
        self.file.part(
            segments,
            self.size_field(0) * self.size_field(1),
            "the ELF segment table",
        )?;
        let offset = self.section_table_offset();
        if offset == 0 {
            return Ok(None);
        }
        let size = self.section_size() as u64;
        if self.size_field(2) != size {
            return Err(fault("corrupt: the ELF header gives a wrong size for section headers"));
        }
        // If the number of sections, or the index of the table of names, is too large for its field
        // in the ELF header, the first section header holds it.
        let first = self.section_at(self.file.part(offset, size, "the ELF section table")?, 0)?;
        let count = Some(self.size_field(3)).filter(|&count| count != 0).unwrap_or(first.size);
        let names = Some(self.size_field(4)).filter(|&at| at != SHN_XINDEX).unwrap_or(first.link);
        let table = self.file.part(offset, count.saturating_mul(size), "the ELF section table")?;
        let names = self.section_at(table, names)?;
        Ok(Some((table, self.file.part(names.offset, names.size, "the ELF section names")?)))
    }

    /// Checks that each section lies in the file, and passes it to `inspect`. Returns the sections
    /// that have a `wanted` name, in the file's order, each as an index into `wanted` and its
    /// content.
    pub(crate) fn sections(
        &self,
        wanted: &[&str],
        inspect: &mut dyn FnMut(&Section),
    ) -> io::Result<Vec<(usize, Span<'source>)>> {
        let Some((table, names)) = self.tables()? else { return Ok(Vec::new()) };
        let offsets = sections::name_offsets(names, wanted)?;
        let mut found = Vec::new();
        table.records(self.section_size(), &mut |bytes| {
            let section = self.section(bytes);
            inspect(&section);
            let name = offsets.get(&section.name);
            let is_special = section.kind >= SHT_LOPROC && name.is_none();
            if !matches!(section.kind, SHT_NULL | SHT_NOBITS) && !is_special {
                let content = self.file.part(section.offset, section.size, "an ELF section")?;
                found.extend(name.map(|&name| (name, content)));
            }
            sections::check_count(found.len())
        })?;
        sections::sort_apart(&mut found)?;
        Ok(found)
    }
}
