//! The symbols that an ELF library defines for others, and those that it takes from others.
//!
//! Whether a definition serves a reference follows `check_match` in glibc's `dl-lookup.c`.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::io;

use super::limits::past;
use super::span::{Span, fault, number};

const SYMBOL_BYTES: usize = 24;
const RELOCATION_BYTES: usize = 24;
const SHN_UNDEF: u64 = 0;
const STB_LOCAL: u8 = 0;
const STB_GLOBAL: u8 = 1;
/// The bit of a version's index that marks a definition as not the default one.
const HIDDEN: u16 = 0x8000;
/// The first version that a library defines. It also serves a reference that names no version.
const OLDEST_VERSION: u16 = 2;

/// TensorFlow's largest library has about an eighth as many.
const MOST_SYMBOLS: u64 = 4_000_000;
const LONGEST_NAME: usize = 64 << 10;
const MOST_NAME_BYTES: u64 = 1 << 30;
const MOST_KEPT_BYTES: u64 = 32 << 20;

/// The tables that a dynamic section points to, each up to the end of its segment.
pub(super) struct Tables<'source> {
    pub(super) symbols: Span<'source>,
    pub(super) names: Span<'source>,
    pub(super) hash: Option<Span<'source>>,
    pub(super) gnu_hash: Option<Span<'source>>,
    pub(super) version_indexes: Option<Span<'source>>,
    /// The relocations that can name a symbol, each table with its exact length.
    pub(super) relocations: Vec<Span<'source>>,
}

/// A library's dynamic symbols.
#[derive(Debug, Default)]
pub(crate) struct Symbols {
    /// Each definition as its name's [`key`] with its version's index in the low bits, sorted. The
    /// names are not kept, since a large C++ library has tens of megabytes of them.
    defined: Vec<u64>,
    /// The symbols that another library must define. Weak ones are left out.
    pub(crate) references: Vec<Reference>,
    /// The name of each version that the library defines or wants, by its index.
    versions: BTreeMap<u16, String>,
    /// Whether the library has a table that gives each symbol's version.
    pub(crate) has_versions: bool,
    /// About how much memory this value takes.
    pub(crate) bytes: u64,
}

/// A symbol that a library uses and does not define.
#[derive(Debug)]
pub(crate) struct Reference {
    pub(crate) name: String,
    pub(crate) key: u64,
    pub(crate) version: Option<String>,
}

/// The hash by which a name is looked up. Its low 16 bits are zero.
fn key(name: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(name);
    hasher.finish() << 16
}

impl Symbols {
    pub(super) fn read(tables: &Tables, versions: BTreeMap<u16, String>) -> io::Result<Self> {
        let mut is_used = used_symbols(&tables.relocations)?;
        let count = hashed_symbols(tables)?.max(is_used.len() as u64);
        check_count(count)?;
        is_used.resize(count as usize, false);

        // Each entry is the offset of a name, the symbol's index, and whether it is a definition.
        let (mut entries, mut index) = (Vec::new(), 0u32);
        let table = tables.symbols.part(0, count * SYMBOL_BYTES as u64, "the table of symbols")?;
        table.records(SYMBOL_BYTES, &mut |symbol| {
            let (binding, is_defined) = (symbol[4] >> 4, number(symbol, 6, 2) != SHN_UNDEF);
            let is_reference = !is_defined && binding == STB_GLOBAL && is_used[index as usize];
            if is_reference || is_defined && binding != STB_LOCAL {
                entries.push((number(symbol, 0, 4) as u32, index, is_defined));
            }
            index += 1;
            Ok(())
        })?;
        let indexes = match tables.version_indexes {
            Some(all) => all.part(0, 2 * count, "the symbols' versions")?.head(usize::MAX)?,
            None => Vec::new(),
        };

        // The names are read in order, because going back in a deflated file is slow.
        entries.sort_unstable();
        let has_versions = tables.version_indexes.is_some();
        let mut symbols = Self { versions, has_versions, ..Self::default() };
        let mut names = Names { table: tables.names, start: 0, window: Vec::new(), read: 0 };
        for (offset, index, is_defined) in entries {
            let version = if has_versions { number(&indexes, 2 * index as usize, 2) } else { 0 };
            let name = names.at(offset.into())?;
            if is_defined {
                symbols.defined.push(key(name) | version);
            } else {
                symbols.add_reference(name, version as u16)?;
            }
        }
        symbols.defined.sort_unstable();
        symbols.defined.shrink_to_fit();
        symbols.bytes += 8 * symbols.defined.len() as u64;
        Ok(symbols)
    }

    fn add_reference(&mut self, name: &[u8], version: u16) -> io::Result<()> {
        let version = self.versions.get(&(version & !HIDDEN)).cloned();
        let text_bytes = name.len() + version.as_ref().map_or(0, String::len);
        self.bytes += (size_of::<Reference>() + text_bytes) as u64;
        if self.bytes > MOST_KEPT_BYTES {
            return Err(past("32 MiB for the names of a library's undefined symbols"));
        }
        let (key, name) = (key(name), String::from_utf8_lossy(name).into_owned());
        self.references.push(Reference { name, key, version });
        Ok(())
    }

    /// Whether glibc would bind the reference to one of these definitions.
    pub(crate) fn serves(&self, reference: &Reference) -> bool {
        self.versions_of(reference.key).any(|version| {
            let (index, is_hidden) = (version & !HIDDEN, version & HIDDEN != 0);
            match (&reference.version, self.versions.get(&index)) {
                (Some(wanted), Some(defined)) => wanted == defined,
                (Some(_), None) => !is_hidden,
                (None, _) => !is_hidden || index <= OLDEST_VERSION,
            }
        })
    }

    /// Whether the name is defined in any version, which is all that musl asks.
    pub(crate) fn has_name_of(&self, reference: &Reference) -> bool {
        self.versions_of(reference.key).next().is_some()
    }

    /// The key of each name that is defined.
    pub(crate) fn keys(&self) -> impl Iterator<Item = u64> {
        self.defined.iter().map(|entry| entry & !0xffff)
    }

    fn versions_of(&self, key: u64) -> impl Iterator<Item = u16> {
        let rest = &self.defined[self.defined.partition_point(|&entry| entry < key)..];
        rest.iter().take_while(move |&entry| entry & !0xffff == key).map(|&entry| entry as u16)
    }
}

fn check_count(symbols: u64) -> io::Result<()> {
    if symbols > MOST_SYMBOLS { Err(past("4,000,000 symbols in a library")) } else { Ok(()) }
}

/// For each symbol up to the last that is used, whether a relocation names it. The loader looks up
/// no other, and linkers do leave unused ones behind.
fn used_symbols(relocations: &[Span]) -> io::Result<Vec<bool>> {
    let mut is_used = Vec::new();
    for table in relocations {
        table.records(RELOCATION_BYTES, &mut |relocation| {
            let index = number(relocation, 12, 4);
            check_count(index)?;
            is_used.resize(is_used.len().max(index as usize + 1), false);
            is_used[index as usize] = true;
            Ok(())
        })?;
    }
    Ok(is_used)
}

/// How many symbols the hash table covers. A dynamic section does not state their number.
fn hashed_symbols(tables: &Tables) -> io::Result<u64> {
    const WHAT: &str = "the hash table of symbols";
    let word = |table: Span, at| table.array(at, WHAT).map(u32::from_le_bytes).map(u64::from);
    let Some(table) = tables.gnu_hash else {
        return tables.hash.map_or(Ok(0), |table| word(table, 4));
    };
    // GNU's table has a header, a Bloom filter, the first symbol of each bucket, and then a word for
    // each symbol, whose lowest bit marks the last one in a bucket.
    let (buckets, first, filter_words) = (word(table, 0)?, word(table, 4)?, word(table, 8)?);
    let starts_at = 16 + 8 * filter_words;
    let mut last = 0;
    table.part(starts_at, 4 * buckets, WHAT)?.records(4, &mut |start| {
        last = last.max(number(start, 0, 4));
        Ok(())
    })?;
    if last == 0 || last < first {
        return Ok(0);
    }
    while word(table, starts_at + 4 * (buckets + last - first))? & 1 == 0 {
        last += 1;
        check_count(last)?;
    }
    Ok(last + 1)
}

/// Reads names at rising offsets, through a window on the table.
struct Names<'source> {
    table: Span<'source>,
    start: u64,
    window: Vec<u8>,
    /// The bytes of all the names so far. Names can overlap, so the table's size does not bound it.
    read: u64,
}

impl Names<'_> {
    fn at(&mut self, offset: u64) -> io::Result<&[u8]> {
        let rest = self.window.get((offset - self.start) as usize..).unwrap_or_default();
        let len = match memchr::memchr(0, rest) {
            Some(len) => len,
            None => {
                (self.start, self.window) = (offset, self.table.after(offset).head(LONGEST_NAME)?);
                let end = memchr::memchr(0, &self.window);
                end.ok_or_else(|| fault("corrupt: a symbol's name has no end within 64 KiB"))?
            }
        };
        self.read += len as u64;
        if self.read > MOST_NAME_BYTES {
            return Err(past("1 GiB for the names of a library's symbols"));
        }
        Ok(&self.window[(offset - self.start) as usize..][..len])
    }
}
