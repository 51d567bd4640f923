//! What a Windows DLL or program imports and exports, by Microsoft's "PE Format".

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use super::limits::past;
use super::span::{Span, fault, number};

/// `IMAGE_FILE_MACHINE_AMD64`.
pub(crate) const X86_64: u16 = 0x8664;
/// The size of one entry of the section table, in a PE file and in an object file alike.
pub(crate) const SECTION_SIZE: usize = 40;

const PE32_PLUS: u64 = 0x20b;
const IS_DLL: u64 = 0x2000;
const BY_ORDINAL: u64 = 1 << 63;
/// The indexes of four tables in the optional header's list of data directories.
const EXPORTS: usize = 0;
const IMPORTS: usize = 1;
const RESOURCES: usize = 2;
const DELAY_IMPORTS: usize = 13;
/// `VS_FIXEDFILEINFO` starts with this signature and this version of its layout.
const VERSION_MARK: &[u8] = b"\xbd\x04\xef\xfe\0\0\x01\0";

const BLOCK: u64 = 16 << 10;
const MOST_BLOCKS: usize = 2048;
const MOST_DLLS: u64 = 4096;
/// Ordinals have 16 bits, so no DLL exports more.
const MOST_EXPORTS: u64 = 1 << 16;
const MOST_NAME_BYTES: u64 = 32 << 20;

/// The start of a PE file.
pub(crate) struct Header {
    bytes: [u8; 24],
    offset: u64,
}

impl Header {
    /// Reads the header, or returns `None` if this is not a PE file. Text that merely starts with
    /// "MZ" is not one.
    pub(crate) fn read(file: Span) -> io::Result<Option<Self>> {
        Self::behind(&file.head(64)?, file)
    }

    /// As [`Self::read`], for a caller that has the file's first 64 bytes already.
    pub(crate) fn behind(head: &[u8], file: Span) -> io::Result<Option<Self>> {
        // Linkers put the header within the first few hundred bytes, and text gives a huge offset.
        if head.len() < 64 || !head.starts_with(b"MZ") || number(head, 60, 4) >= 1 << 16 {
            return Ok(None);
        }
        let offset = number(head, 60, 4);
        let bytes: [u8; 24] = file.array(offset, "the PE header")?;
        Ok(bytes.starts_with(b"PE\0\0").then_some(Self { bytes, offset }))
    }

    /// The part that an object file also has, and its offset in the file.
    pub(crate) fn coff(&self) -> (&[u8], u64) {
        (&self.bytes[4..], self.offset + 4)
    }

    pub(crate) fn machine(&self) -> u16 {
        number(&self.bytes, 4, 2) as u16
    }

    /// Whether Windows has run on the processor: x86, Itanium, or one of Arm's.
    pub(crate) fn has_real_processor(&self) -> bool {
        [X86_64, 0x14c, 0x200, 0x1c0, 0x1c2, 0x1c4, 0xa641, 0xa64e, 0xaa64]
            .contains(&self.machine())
    }

    pub(crate) fn is_dll(&self) -> bool {
        number(&self.bytes, 22, 2) & IS_DLL != 0
    }
}

/// What the loader reads in a 64-bit PE file.
#[derive(Debug, Default)]
pub(crate) struct Linkage {
    pub(crate) imports: Vec<Import>,
    /// The sorted hashes of the exported names. The names themselves are not kept, since a large
    /// C++ library has megabytes of them.
    exports: Vec<u64>,
    /// The major and minor of the file's own version, where its resources give one.
    pub(crate) version: Option<(u16, u16)>,
    /// About how much memory this value takes.
    pub(crate) bytes: u64,
}

/// A DLL that a file asks for.
#[derive(Debug, PartialEq)]
pub(crate) struct Import {
    pub(crate) dll: String,
    /// The DLL is loaded by the first call into it, and not with the file.
    pub(crate) is_delayed: bool,
    /// The functions that are asked for by name.
    pub(crate) functions: Vec<String>,
}

impl Linkage {
    pub(crate) fn read(file: Span, header: &Header) -> io::Result<Self> {
        let size = number(&header.bytes, 20, 2);
        let optional = file.part(header.offset + 24, size, "the optional header")?.head(240)?;
        if optional.len() < 112 || number(&optional, 0, 2) != PE32_PLUS {
            return Err(fault("corrupt: the optional header is not that of a 64-bit file"));
        }
        let listed = optional[112..].chunks_exact(8).take(number(&optional, 108, 4) as usize);
        let tables: Vec<u64> = listed.map(|table| number(table, 0, 4)).collect();
        let table = |index: usize| tables.get(index).copied().filter(|&address| address != 0);

        let mut image = Image::open(file, header, header.offset + 24 + size)?;
        let mut linkage = Self::default();
        for (index, is_delayed) in [(IMPORTS, false), (DELAY_IMPORTS, true)] {
            if let Some(address) = table(index) {
                linkage.imports.extend(image.imports(address, is_delayed)?);
            }
        }
        let kept_names = image.name_bytes;
        if let Some(address) = table(EXPORTS) {
            linkage.exports = image.exports(address)?;
        }
        // Windows' loader does not read the resources, so a fault in them does not make the file
        // unusable.
        linkage.version = table(RESOURCES).and_then(|address| image.version(address).ok()?);
        linkage.bytes = kept_names + 8 * linkage.exports.len() as u64;
        Ok(linkage)
    }

    /// The tables of a DLL that does nothing but import DLLs of these names.
    pub(crate) fn importing<'all>(names: impl Iterator<Item = &'all str>) -> Self {
        let import =
            |dll: &str| Import { dll: dll.into(), is_delayed: false, functions: Vec::new() };
        Self { imports: names.map(import).collect(), ..Self::default() }
    }

    pub(crate) fn exports(&self, function: &str) -> bool {
        self.exports.binary_search(&hash(function)).is_ok()
    }
}

fn hash(name: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    hasher.finish()
}

/// Reads a PE file by the addresses that it would have in memory, since its tables point at each
/// other by such addresses.
struct Image<'source> {
    file: Span<'source>,
    /// Each section's address and stored bytes, in the order of the addresses.
    sections: Vec<(u64, Span<'source>)>,
    /// The blocks of the file that have been read. They are kept because the tables point back and
    /// forth, and going back in a deflated file means inflating again.
    blocks: HashMap<u64, Vec<u8>>,
    name_bytes: u64,
}

impl<'source> Image<'source> {
    fn open(file: Span<'source>, header: &Header, table: u64) -> io::Result<Self> {
        let size = number(&header.bytes, 6, 2) * SECTION_SIZE as u64;
        let mut sections = Vec::new();
        file.part(table, size, "the section table")?.records(SECTION_SIZE, &mut |section| {
            let (stored, offset) = (number(section, 16, 4), number(section, 20, 4));
            if stored != 0 && offset != 0 {
                sections.push((number(section, 12, 4), file.part(offset, stored, "a section")?));
            }
            Ok(())
        })?;
        sections.sort_by_key(|(address, _)| *address);
        Ok(Self { file, sections, blocks: HashMap::new(), name_bytes: 0 })
    }

    /// The rest of the section that holds an address.
    fn rest_of_section(&self, address: u64) -> io::Result<Span<'source>> {
        let before = &self.sections[..self.sections.partition_point(|(at, _)| *at <= address)];
        let rest = before.last().map(|(start, section)| section.after(address - start));
        let outside = || fault(format!("corrupt: no section holds the address {address:#x}"));
        rest.filter(|rest| rest.len > 0).ok_or_else(outside)
    }

    /// The bytes from an address to the end of its block or section. There is always at least one.
    fn bytes_at(&mut self, address: u64) -> io::Result<&[u8]> {
        let rest = self.rest_of_section(address)?;
        let (offset, count) = (rest.start - self.file.start, self.blocks.len());
        let block = match self.blocks.entry(offset / BLOCK) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(_) if count == MOST_BLOCKS => {
                return Err(past("32 MiB of a DLL's tables"));
            }
            Entry::Vacant(new) => {
                new.insert(self.file.after(offset - offset % BLOCK).head(BLOCK as usize)?)
            }
        };
        let bytes = &block[(offset % BLOCK) as usize..];
        Ok(&bytes[..bytes.len().min(rest.len as usize)])
    }

    fn number(&mut self, address: u64, width: u64) -> io::Result<u64> {
        (0..width).try_fold(0, |sum, index| {
            Ok(sum | u64::from(self.bytes_at(address + index)?[0]) << (8 * index))
        })
    }

    fn spend(&mut self, bytes: usize) -> io::Result<()> {
        self.name_bytes += bytes as u64;
        if self.name_bytes > MOST_NAME_BYTES {
            Err(past("32 MiB of names in a DLL"))
        } else {
            Ok(())
        }
    }

    fn name(&mut self, address: u64) -> io::Result<String> {
        let mut name = Vec::new();
        loop {
            let bytes = self.bytes_at(address + name.len() as u64)?;
            let end = memchr::memchr(0, bytes);
            let length = end.unwrap_or(bytes.len());
            name.extend(&bytes[..length]);
            self.spend(length)?;
            if end.is_some() {
                return Ok(String::from_utf8_lossy(&name).into_owned());
            }
        }
    }

    fn imports(&mut self, table: u64, is_delayed: bool) -> io::Result<Vec<Import>> {
        // A record's size, and the places in it of the DLL's name and of the list of functions.
        let (size, name_at, list_at) = if is_delayed { (32, 4, 16) } else { (20, 12, 0) };
        let mut imports = Vec::new();
        for record in (0..MOST_DLLS).map(|index| table + index * size) {
            let name = self.number(record + name_at, 4)?;
            if name == 0 {
                return Ok(imports);
            }
            // Some linkers leave out the import lookup table. The import address table then serves,
            // since it has the same content until the loader overwrites it.
            let list = match self.number(record + list_at, 4)? {
                0 => self.number(record + 16, 4)?,
                list => list,
            };
            imports.push(Import {
                dll: self.name(name)?,
                is_delayed,
                functions: self.functions(list)?,
            });
        }
        Err(past("4,096 imported DLLs"))
    }

    fn functions(&mut self, mut list: u64) -> io::Result<Vec<String>> {
        let mut functions = Vec::new();
        loop {
            self.spend(size_of::<String>())?;
            match self.number(list, 8)? {
                0 => return Ok(functions),
                entry if entry & BY_ORDINAL != 0 => {}
                // The name follows a two-byte hint at its place among the exports.
                entry => functions.push(self.name(entry + 2)?),
            }
            list += 8;
        }
    }

    fn exports(&mut self, table: u64) -> io::Result<Vec<u64>> {
        let (count, names) = (self.number(table + 24, 4)?, self.number(table + 32, 4)?);
        if count > MOST_EXPORTS {
            return Err(past("65,536 exported names"));
        }
        let mut hashes = Vec::new();
        for index in 0..count {
            let address = self.number(names + 4 * index, 4)?;
            hashes.push(hash(&self.name(address)?));
        }
        hashes.sort_unstable();
        Ok(hashes)
    }

    fn version(&self, resources: u64) -> io::Result<Option<(u16, u16)>> {
        let rest = self.rest_of_section(resources)?;
        // Only the start of the resources is searched. The version is used only for runtime
        // libraries, and those have few resources.
        let start = rest.part(0, rest.len.min(64 << 10), "the resources")?;
        let Some(at) = start.find(VERSION_MARK, 0)? else { return Ok(None) };
        let version: [u8; 4] = start.array(at + 8, "the version")?;
        Ok(Some((number(&version, 2, 2) as u16, number(&version, 0, 2) as u16)))
    }
}
