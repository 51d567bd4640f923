//! Reads the entries of a tar file, which may be compressed with gzip or Zstandard.
//!
//! The `tar` crate reads a header's fields. Its own loop over entries is not used, because that
//! cannot show a file at any offset, and takes a name of any length into memory.

use std::io::{self, ErrorKind};

use ::tar::{EntryType, GnuHeader, Header};

use super::decoder::Packing;
use super::limits::{self, Allowance, ArchiveLimits};
use super::span::{Span, fault};
use super::unpack::{Unpacked, Unpacker};

const BLOCK: u64 = 512;

pub(crate) struct Entry<'source> {
    /// The path from the archive's top, with no `.`, no `..`, and no slash at either end.
    pub(crate) path: String,
    pub(crate) body: Body<'source>,
}

pub(crate) enum Body<'source> {
    File(Span<'source>),
    Folder,
    /// A symbolic link, with its target as it is written.
    Link(String),
    /// A hard link, with the path of an earlier entry.
    HardLink(String),
    /// A file that is stored without its runs of zeros. See [`sparse`].
    Sparse,
    /// A pipe or a device.
    Other,
}

/// Whether an archive has the block of zeros that marks its end. One without it may have been cut
/// off between two entries.
#[derive(PartialEq)]
pub(crate) enum End {
    Marked,
    Unmarked,
}

impl End {
    pub(crate) fn must_be_marked(self) -> io::Result<()> {
        match self {
            Self::Marked => Ok(()),
            Self::Unmarked => Err(fault("cut off: the tar archive has no end")),
        }
    }
}

/// The error for a reader that needs the content of a sparse entry.
pub(crate) fn sparse() -> io::Error {
    fault("stored as a sparse file, which is not read; make the archive without --sparse")
}

/// Drops `.`, `..` and spare slashes from a path in an archive. Nothing leads above the top.
pub(crate) fn tidy(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    names.join("/")
}

/// What is known of one tar file. Each method must be given the same file.
pub(crate) struct Tar(Option<(Packing, Unpacker)>);

impl Tar {
    /// `checkpoints` bounds the memory that makes a jump in a gzip file quick, in units of 43 KiB.
    pub(crate) fn new(file: Span, checkpoints: usize) -> io::Result<Self> {
        Ok(Self(Packing::of(file)?.map(|packing| (packing, Unpacker::new(checkpoints)))))
    }

    pub(super) fn is_compressed(&self) -> bool {
        self.0.is_some()
    }

    /// Whether going back to an entry can mean decoding all that lies before it.
    pub(crate) fn is_slow_to_seek(&self) -> bool {
        matches!(self.0, Some((Packing::Zstd, _)))
    }

    /// Frees the memory that serves reads near the latest ones.
    pub(crate) fn rest(&self) {
        self.0.iter().for_each(|(_, unpacker)| unpacker.rest());
    }

    /// Whether the file starts as a tar archive does. The oldest format, and an archive without
    /// entries, have no mark of their own, so they count only where one `is_expected`.
    pub(crate) fn is_one(
        &self,
        file: Span,
        is_expected: bool,
        work: &Allowance,
    ) -> io::Result<bool> {
        let first = self.with_plain(file, work, |plain| plain.head(BLOCK as usize));
        let first = match first {
            Ok(first) if first.len() == BLOCK as usize => first,
            Err(error) if is_expected && error.kind() != ErrorKind::UnexpectedEof => {
                return Err(error);
            }
            _ => return Ok(false),
        };
        let is_marked = first[257..].starts_with(b"ustar");
        Ok(is_whole(&first) && (is_marked || is_expected) || is_expected && is_zero(&first))
    }

    /// Shows `read` an entry again, given its span's start and length in [`Self::each`].
    pub(crate) fn with_entry<T>(
        &self,
        file: Span,
        (start, len): (u64, u64),
        work: &Allowance,
        read: impl FnOnce(Span) -> io::Result<T>,
    ) -> io::Result<T> {
        self.with_plain(file, work, |plain| {
            read(Span::new(&plain.part(start, len, "a tar entry")?, len))
        })
    }

    /// Shows `read` the uncompressed archive.
    fn with_plain<T>(
        &self,
        file: Span,
        work: &Allowance,
        read: impl FnOnce(Span) -> io::Result<T>,
    ) -> io::Result<T> {
        match &self.0 {
            Some((_, unpacker)) => read(Unpacked { unpacker, file, work }.span()),
            None => read(Span::new(&file, file.len)),
        }
    }

    /// Visits each entry, and verifies the compressed data's checksums. `passed` gets the whole
    /// uncompressed archive, a part at a time, as the reading leaves it behind.
    pub(crate) fn each(
        &self,
        file: Span,
        limits: &ArchiveLimits,
        passed: &mut dyn FnMut(Span) -> io::Result<()>,
        visit: &mut dyn FnMut(Entry) -> io::Result<()>,
    ) -> io::Result<End> {
        let work = &limits.inflated_bytes;
        let unpacked = self.0.as_ref().map(|(_, unpacker)| Unpacked { unpacker, file, work });
        let plain = unpacked.as_ref().map_or(Span::new(&file, file.len), Unpacked::span);
        let (growth, mut extended) = (Allowance::for_growth_of(file.len), Extended::default());
        let mut done = 0_u64;
        let end = loop {
            let at = done.next_multiple_of(BLOCK);
            let Some(block) = block_at(plain, at)? else { break End::Unmarked };
            if is_zero(&block) {
                break End::Marked;
            } else if !is_whole(&block) {
                return Err(fault(format!("corrupt: no tar header at offset {at}")));
            }
            let header = Header::from_byte_slice(&block);
            let content = extended.content(header, plain.after(at + BLOCK), &growth)?;
            let next = content.start + content.len;
            limits.entries.spend(1)?;
            // Sizes are added up first, so that a bomb is refused before it is unpacked.
            if self.is_compressed() {
                growth.spend(next - done)?;
                limits.stated_bytes.spend(next - done)?;
            }
            if let Some(entry) = extended.take(header, content)? {
                visit(entry)?;
            }
            passed(plain.part(done, next - done, "a tar entry")?)?;
            done = next;
        };
        let size = unpacked.as_ref().map_or(Ok(file.len), |unpacked| unpacked.size(done))?;
        let rest = size.checked_sub(done).ok_or_else(|| fault("cut off in its last entry"))?;
        let rest = plain.part(done, rest, "the end of the archive")?;
        // A header that was overwritten with zeros must not hide the entries after it.
        if let Some(at) = rest.after(done.next_multiple_of(BLOCK) - done).skip_zeros()? {
            let at = done.next_multiple_of(BLOCK) + at;
            return Err(fault(format!("cut off or corrupt: no tar header at offset {at}")));
        }
        passed(rest).map(|()| end)
    }
}

/// A block, or `None` if the archive ends before that does.
fn block_at(plain: Span, at: u64) -> io::Result<Option<[u8; BLOCK as usize]>> {
    if plain.after(at).len < BLOCK {
        return Ok(None);
    }
    match plain.array(at, "a tar header") {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
        block => block.map(Some),
    }
}

fn is_zero(block: &[u8]) -> bool {
    block.iter().all(|&byte| byte == 0)
}

/// Whether a header matches its checksum, in which that field itself counts as spaces.
fn is_whole(block: &[u8]) -> bool {
    let counted = block[..148].iter().chain(&[b' '; 8]).chain(&block[156..]);
    let sum: u32 = counted.map(|&byte| u32::from(byte)).sum();
    Header::from_byte_slice(block).cksum().is_ok_and(|stated| stated == sum)
}

/// What the headers of GNU and POSIX (pax) have said about the entry that follows them.
#[derive(Default)]
struct Extended {
    path: Option<Vec<u8>>,
    target: Option<Vec<u8>>,
    size: Option<u64>,
    /// A sparse file of pax has a made-up path, and this is its true one.
    sparse_path: Option<Vec<u8>>,
    is_sparse: bool,
}

impl Extended {
    /// The content of an entry, given all that follows its header.
    fn content<'source>(
        &self,
        header: &Header,
        mut rest: Span<'source>,
        growth: &Allowance,
    ) -> io::Result<Span<'source>> {
        use EntryType::*;
        let own = || header.entry_size().map_err(|_| fault("corrupt: a tar header has no size"));
        let size = match header.entry_type() {
            Link | Symlink | Char | Block | Directory | Fifo => 0,
            GNULongName | GNULongLink | XHeader | XGlobalHeader => own()?,
            _ => self.size.map_or_else(own, Ok)?,
        };
        let mut has_more_of_map =
            header.entry_type() == GNUSparse && header.as_gnu().is_some_and(GnuHeader::is_extended);
        while has_more_of_map {
            growth.spend(BLOCK)?;
            has_more_of_map = rest.array::<1>(504, "a sparse file's map")? != [0];
            rest = rest.after(BLOCK);
        }
        rest.part(0, size, "a tar entry")
    }

    /// Returns the entry, unless this header only says something about another.
    fn take<'source>(
        &mut self,
        header: &Header,
        content: Span<'source>,
    ) -> io::Result<Option<Entry<'source>>> {
        let whole = || match content.len {
            0..=limits::TAR_HEADER_BYTES => content.head(content.len as usize),
            _ => Err(limits::past("1 MiB for a header of a tar archive")),
        };
        match header.entry_type() {
            EntryType::GNULongName => self.path = Some(whole()?),
            EntryType::GNULongLink => self.target = Some(whole()?),
            EntryType::XHeader => {
                self.read_pax(&whole()?).ok_or_else(|| fault("corrupt: a pax header is faulty"))?;
            }
            EntryType::XGlobalHeader => {}
            _ => return std::mem::take(self).entry(header, content).map(Some),
        }
        Ok(None)
    }

    /// Reads records of the form `LENGTH KEY=VALUE\n`. A value may be any bytes.
    fn read_pax(&mut self, mut records: &[u8]) -> Option<()> {
        let decimal = |digits: &[u8]| str::from_utf8(digits).ok()?.parse::<u64>().ok();
        while !is_zero(records) {
            let space = memchr::memchr(b' ', records)?;
            let record;
            (record, records) = records.split_at_checked(decimal(&records[..space])? as usize)?;
            let pair = record.get(space + 1..)?.strip_suffix(b"\n")?;
            let equals = memchr::memchr(b'=', pair)?;
            match (&pair[..equals], &pair[equals + 1..]) {
                (_, []) => {}
                (b"path", path) => self.path = Some(path.to_vec()),
                (b"linkpath", target) => self.target = Some(target.to_vec()),
                (b"size", size) => self.size = Some(decimal(size)?),
                (b"GNU.sparse.name", path) => self.sparse_path = Some(path.to_vec()),
                (key, _) => self.is_sparse |= key.starts_with(b"GNU.sparse."),
            }
        }
        Some(())
    }

    fn entry<'source>(self, header: &Header, content: Span<'source>) -> io::Result<Entry<'source>> {
        let path = text(&self.sparse_path.or(self.path).unwrap_or(header.path_bytes().into()))?;
        let target = self.target.or_else(|| header.link_name_bytes().map(Into::into));
        let target = text(&target.unwrap_or_default());
        let body = match header.entry_type() {
            EntryType::Directory => Body::Folder,
            EntryType::Symlink => Body::Link(target?),
            EntryType::Link => Body::HardLink(tidy(&target?)),
            EntryType::GNUSparse => Body::Sparse,
            _ if self.is_sparse => Body::Sparse,
            // The oldest format has no type for folders.
            _ if path.ends_with('/') => Body::Folder,
            EntryType::Regular | EntryType::Continuous => Body::File(content),
            _ => Body::Other,
        };
        Ok(Entry { path: tidy(&path), body })
    }
}

fn text(path: &[u8]) -> io::Result<String> {
    let path = &path[..memchr::memchr(0, path).unwrap_or(path.len())];
    if path.len() > limits::PATH_BYTES {
        return Err(limits::past("4,096 bytes for a path in a tar archive"));
    }
    Ok(String::from_utf8_lossy(path).into_owned())
}
