//! What an ELF file tells the system's loader: its name, what it needs, and where to look.
//!
//! The loader reads an ELF file's segments and never its sections, so this module does the same.
//! The layouts are in `elf.h`.

use std::collections::BTreeMap;
use std::io;

use super::elf::{EM_X86_64, ET_EXEC, Header};
use super::limits::{self, Allowance};
use super::span::{Span, fault, number};
use super::symbols::{Symbols, Tables};

const PT_LOAD: u64 = 1;
const PT_DYNAMIC: u64 = 2;
const PT_GNU_STACK: u64 = 0x6474_e551;
const PF_X: u64 = 1;
const DT_NEEDED: u64 = 1;
const DT_PLTRELSZ: u64 = 2;
const DT_HASH: u64 = 4;
const DT_STRTAB: u64 = 5;
const DT_SYMTAB: u64 = 6;
const DT_RELA: u64 = 7;
const DT_RELASZ: u64 = 8;
const DT_SONAME: u64 = 14;
const DT_RPATH: u64 = 15;
const DT_JMPREL: u64 = 23;
const DT_RUNPATH: u64 = 29;
const DT_GNU_HASH: u64 = 0x6fff_fef5;
const DT_VERSYM: u64 = 0x6fff_fff0;
const DT_RELACOUNT: u64 = 0x6fff_fff9;
const DT_FLAGS_1: u64 = 0x6fff_fffb;
const DT_VERDEF: u64 = 0x6fff_fffc;
const DT_VERNEED: u64 = 0x6fff_fffe;
const DT_FILTER: u64 = 0x7fff_ffff;
const DF_1_NOOPEN: u64 = 0x40;
const DF_1_NODEFLIB: u64 = 0x800;
const DF_1_PIE: u64 = 0x800_0000;
const VER_FLG_BASE: u64 = 1;
const VER_FLG_WEAK: u64 = 2;
const SEGMENT_BYTES: usize = 56;
/// The smallest page that Linux has.
const PAGE_BYTES: u64 = 4096;

/// A file's dynamic section.
#[derive(Debug, Default)]
pub(crate) struct Dynamic {
    pub(crate) soname: Option<String>,
    pub(crate) needed: Vec<String>,
    /// The `DT_RPATH`. It is `None` where there is a `runpath`, since the loader then disregards
    /// it.
    pub(crate) rpath: Option<String>,
    pub(crate) runpath: Option<String>,
    /// Each needed library, with a symbol version that it must define.
    pub(crate) wanted_versions: Vec<(String, String)>,
    pub(crate) defined_versions: Vec<String>,
    pub(crate) symbols: Symbols,
    pub(crate) is_program: bool,
    pub(crate) refuses_dlopen: bool,
    pub(crate) skips_default_folders: bool,
    pub(crate) needs_executable_stack: bool,
    /// About how much memory this value takes.
    pub(crate) bytes: u64,
}

/// The loadable segments, which turn an address into a place in the file.
struct Segments<'source>(Vec<(u64, Span<'source>)>);

impl<'source> Segments<'source> {
    fn at(&self, address: u64, what: &str) -> io::Result<Span<'source>> {
        let inside = |&(start, bytes): &(u64, Span<'source>)| {
            address.checked_sub(start).filter(|&at| at < bytes.len).map(|at| bytes.after(at))
        };
        let found = self.0.iter().find_map(inside);
        found.ok_or_else(|| fault(format!("corrupt: {what} lies in no segment")))
    }
}

impl Dynamic {
    /// Reads the dynamic section. Returns `None` for a file that has none, such as a static program
    /// or detached debug information.
    pub(crate) fn read(file: Span, header: &Header) -> io::Result<Option<Self>> {
        let table_bytes = header.half(56) * SEGMENT_BYTES as u64;
        if table_bytes > 0 && header.half(54) != SEGMENT_BYTES as u64 {
            return Err(fault("corrupt: the ELF header gives a wrong size for segment headers"));
        }
        let table = file.part(number(&header.0, 32, 8), table_bytes, "the ELF segment table")?;
        let (mut segments, mut address) = (Segments(Vec::new()), None);
        // On x86-64, a file that does not say otherwise gets an executable stack.
        let mut stack_flags = if header.machine() == Some(EM_X86_64) { PF_X } else { 0 };
        table.records(SEGMENT_BYTES, &mut |record| {
            let [offset, start, size] = [8, 16, 32].map(|at| number(record, at, 8));
            match number(record, 0, 4) {
                PT_LOAD if offset % PAGE_BYTES != start % PAGE_BYTES => {
                    return Err(fault("corrupt: an ELF segment is not aligned to a page"));
                }
                PT_LOAD if size > 0 => {
                    segments.0.push((start, file.part(offset, size, "an ELF segment")?));
                }
                PT_DYNAMIC if size > 0 => address = Some(start),
                PT_GNU_STACK => stack_flags = number(record, 4, 4),
                _ => {}
            }
            Ok(())
        })?;
        let Some(address) = address else { return Ok(None) };
        let entries = entries(segments.at(address, "the dynamic section")?)?;
        let mut dynamic = Self::from_entries(&entries, &segments)?;
        dynamic.is_program |= header.half(16) == ET_EXEC;
        dynamic.needs_executable_stack = stack_flags & PF_X != 0;
        Ok(Some(dynamic))
    }

    fn from_entries(entries: &[(u64, u64)], segments: &Segments) -> io::Result<Self> {
        let last = |tag| entries.iter().rfind(|entry| entry.0 == tag).map(|entry| entry.1);
        let table = |tag, what| last(tag).map(|address| segments.at(address, what)).transpose();
        let needed = entries.iter().filter(|entry| matches!(entry.0, DT_NEEDED | DT_FILTER));
        let needed: Vec<u64> = needed.map(|entry| entry.1).collect();
        let defined = table(DT_VERDEF, "the table of versions")?.map(defined_versions);
        let defined = defined.transpose()?.unwrap_or_default();
        let wanted = table(DT_VERNEED, "the table of needed versions")?.map(wanted_versions);
        let wanted = wanted.transpose()?.unwrap_or_default();
        let single = [DT_SONAME, DT_RPATH, DT_RUNPATH].map(last);

        let mut offsets = needed.clone();
        offsets.extend(defined.iter().map(|version| version.name));
        offsets.extend(wanted.iter().flat_map(|(library, version)| [*library, version.name]));
        offsets.extend(single.iter().flatten());
        let strings = table(DT_STRTAB, "the table of names")?;
        let strings = strings.ok_or_else(|| fault("corrupt: it has no names"))?;
        let (names, bytes) = names(strings, offsets)?;
        let name = |offset: &u64| names[offset].clone();
        let [soname, rpath, runpath] = single.map(|offset| offset.as_ref().map(name));
        let flags = last(DT_FLAGS_1).unwrap_or(0);

        // The base version is only the file's own name, and the loader matches no symbol by it.
        let named = defined.iter().filter(|version| version.flags & VER_FLG_BASE == 0);
        let named = named.chain(wanted.iter().map(|(_, version)| version));
        let versions = named.map(|version| (version.index, name(&version.name))).collect();
        let symbols = match symbol_tables(&last, segments, strings)? {
            Some(tables) => Symbols::read(&tables, versions)?,
            None => Symbols::default(),
        };
        // The loader does not insist on a weak version.
        let firm = wanted.iter().filter(|(_, version)| version.flags & VER_FLG_WEAK == 0);
        Ok(Self {
            soname,
            needed: needed.iter().map(name).collect(),
            rpath: rpath.filter(|_| runpath.is_none()),
            runpath,
            wanted_versions: firm.map(|(library, it)| (name(library), name(&it.name))).collect(),
            defined_versions: defined.iter().map(|version| name(&version.name)).collect(),
            is_program: flags & DF_1_PIE != 0,
            refuses_dlopen: flags & DF_1_NOOPEN != 0,
            skips_default_folders: flags & DF_1_NODEFLIB != 0,
            needs_executable_stack: false,
            bytes: 2 * bytes + symbols.bytes,
            symbols,
        })
    }
}

/// Finds the tables about symbols. `last` gives the value of a tag in the dynamic section.
fn symbol_tables<'source>(
    last: &dyn Fn(u64) -> Option<u64>,
    segments: &Segments<'source>,
    names: Span<'source>,
) -> io::Result<Option<Tables<'source>>> {
    let table = |tag, what| last(tag).map(|address| segments.at(address, what)).transpose();
    let Some(symbols) = table(DT_SYMTAB, "the table of symbols")? else { return Ok(None) };
    // The relocations that name no symbol come first, and are most of them in a large library.
    let relative_bytes = last(DT_RELACOUNT).unwrap_or(0).saturating_mul(24);
    let mut relocations = Vec::new();
    for (tag, size, skipped) in [(DT_RELA, DT_RELASZ, relative_bytes), (DT_JMPREL, DT_PLTRELSZ, 0)]
    {
        let what = "a table of relocations";
        if let Some(size @ 1..) = last(size)
            && let Some(start) = table(tag, what)?
        {
            relocations.push(start.part(0, size, what)?.after(skipped));
        }
    }
    Ok(Some(Tables {
        symbols,
        names,
        hash: table(DT_HASH, "the hash table of symbols")?,
        gnu_hash: table(DT_GNU_HASH, "the hash table of symbols")?,
        version_indexes: table(DT_VERSYM, "the symbols' versions")?,
        relocations,
    }))
}

fn check_count(records: usize) -> io::Result<()> {
    if records > limits::DYNAMIC_RECORDS {
        return Err(limits::past("16,384 records in a table of the dynamic section"));
    }
    Ok(())
}

/// Each tag and its value, up to the entry of zeros that ends them.
fn entries(mut section: Span) -> io::Result<Vec<(u64, u64)>> {
    let mut entries = Vec::new();
    while section.len >= 16 {
        for record in section.head(1024)?.chunks_exact(16) {
            match number(record, 0, 8) {
                0 => return Ok(entries),
                tag => entries.push((tag, number(record, 8, 8))),
            }
        }
        check_count(entries.len())?;
        section = section.after(1024);
    }
    Err(fault("corrupt: the dynamic section has no end"))
}

/// Visits a list whose records of `N` bytes each end with the distance to the next, or with 0.
fn chain<const N: usize>(
    mut rest: Span,
    visit: &mut dyn FnMut(Span, &[u8]) -> io::Result<()>,
) -> io::Result<()> {
    loop {
        let record: [u8; N] = rest.array(0, "a record of symbol versions")?;
        visit(rest, &record)?;
        match number(&record, N - 4, 4) {
            0 => return Ok(()),
            next => rest = rest.after(next),
        }
    }
}

/// A symbol version that a file defines or wants.
struct Version {
    /// The offset of its name in the table of names.
    name: u64,
    /// The number by which the file's symbols refer to it.
    index: u16,
    flags: u64,
}

fn defined_versions(table: Span) -> io::Result<Vec<Version>> {
    let mut versions = Vec::new();
    chain::<20>(table, &mut |at, record| {
        let name: [u8; 4] = at.array(number(record, 12, 4), "a version's name")?;
        let (flags, index) = (number(record, 2, 2), number(record, 4, 2) as u16);
        versions.push(Version { name: number(&name, 0, 4), index, flags });
        check_count(versions.len())
    })?;
    Ok(versions)
}

/// Reads the symbol versions that the file needs, each with the offset of its library's name.
fn wanted_versions(table: Span) -> io::Result<Vec<(u64, Version)>> {
    let mut versions = Vec::new();
    chain::<16>(table, &mut |at, library| {
        chain::<16>(at.after(number(library, 8, 4)), &mut |_, record| {
            let (flags, index) = (number(record, 4, 2), number(record, 6, 2) as u16);
            let version = Version { name: number(record, 8, 4), index, flags };
            versions.push((number(library, 4, 4), version));
            check_count(versions.len())
        })
    })?;
    Ok(versions)
}

/// Reads the strings at these offsets. Also returns the memory that they take if each offset in the
/// list, repeats included, gets its own copy.
fn names(table: Span, mut offsets: Vec<u64>) -> io::Result<(BTreeMap<u64, String>, u64)> {
    // The names are read in order, because going back in a deflated file is slow.
    offsets.sort_unstable();
    let (allowance, mut names, mut bytes) = (Allowance::for_names(), BTreeMap::new(), 0);
    for offset in offsets {
        let rest = table.after(offset);
        let len = rest.find(&[0], 0)?.ok_or_else(|| fault("corrupt: a name has no end"))?;
        allowance.spend(len)?;
        bytes += len + size_of::<String>() as u64;
        names.insert(offset, String::from_utf8_lossy(&rest.head(len as usize)?).into_owned());
    }
    Ok((names, bytes))
}
