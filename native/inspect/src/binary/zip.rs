//! Reads the entries of jars, wheels and other zip files.

use std::io;

use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipLocator};

use super::inflate::Inflater;
use super::limits::{self, ArchiveLimits};
use super::names::has_extension;
use super::span::{Span, fault};

const MAGIC: &[u8; 4] = b"PK\x03\x04";
/// How an archive with no entry starts.
const EMPTY_MAGIC: &[u8; 4] = b"PK\x05\x06";

/// The end record, with the longest comment.
const END_RECORD_BYTES: u64 = 22 + 65_535;
/// Entries are listed in batches of this much memory, and each batch is read in the file's order.
const BATCH_BYTES: usize = 4 << 20;

pub(super) struct Entry {
    pub(super) name: String,
    offset: u64,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    encrypted: bool,
    checksum: u32,
}

pub(super) struct Zip<'source> {
    file: Span<'source>,
    archive: ZipArchive<Span<'source>>,
    limits: &'source ArchiveLimits,
}

pub(super) fn is_archive(content: Span, name: &str) -> io::Result<bool> {
    let head = content.head(4)?;
    // An executable jar starts with its launch script.
    let is_executable_jar = head.starts_with(b"#!") && has_extension(name, &["jar", "war"]);
    Ok(head == MAGIC || head == EMPTY_MAGIC || is_executable_jar)
}

fn corrupt(error: rawzip::Error) -> io::Error {
    match error.into_kind() {
        rawzip::ErrorKind::IO(cause) if cause.kind() != io::ErrorKind::UnexpectedEof => cause,
        kind => fault(format!("cut off or corrupt as a zip archive: {kind}")),
    }
}

impl<'source> Zip<'source> {
    /// Checks the whole directory against the limits, before anything is inflated.
    pub(super) fn open(file: Span<'source>, limits: &'source ArchiveLimits) -> io::Result<Self> {
        let starts_with_entry = file.head(4)? == MAGIC;
        let mut buffer = Self::buffer(file);
        let locator = ZipLocator::new().max_search_space(END_RECORD_BYTES);
        let archive = locator.locate_in_reader(file, &mut buffer, file.len);
        let archive = archive.map_err(|(_, error)| corrupt(error))?;

        let (mut count, mut lists_first_entry) = (0, false);
        let mut entries = archive.entries(&mut buffer);
        while let Some(entry) = entries.next_entry().map_err(corrupt)? {
            if entry.uncompressed_size_hint() > limits::ENTRY_BYTES {
                let name = String::from_utf8_lossy(entry.file_path().as_bytes());
                return Err(limits::past(&format!("8 GiB inflated for an entry, at {name}")));
            }
            limits.entries.spend(1)?;
            limits.stated_bytes.spend(entry.uncompressed_size_hint())?;
            lists_first_entry |= entry.local_header_offset() == 0;
            count += 1;
        }
        // Old tools let the 16-bit count of entries wrap around.
        if count % 65_536 != archive.entries_hint() % 65_536 && archive.entries_hint() != 65_535 {
            return Err(fault("corrupt: its directory does not hold the stated number of entries"));
        }
        // What is left of a cut-off jar can end with the directory of a jar that is stored in it.
        let is_its_own =
            if starts_with_entry { lists_first_entry } else { archive.end_offset() == file.len };
        if !is_its_own || archive.end_offset() > file.len {
            return Err(fault(
                "cut off or corrupt: the zip archive does not end with its directory",
            ));
        }
        Ok(Self { file, archive, limits })
    }

    /// Makes a buffer that can hold a directory record with the longest name, extra field and
    /// comment.
    fn buffer(file: Span) -> Vec<u8> {
        vec![0; file.len.clamp(1 << 10, 200 << 10) as usize]
    }

    /// Visits each entry but the folders.
    pub(super) fn each(&self, visit: &mut dyn FnMut(&Entry) -> io::Result<()>) -> io::Result<()> {
        let mut buffer = Self::buffer(self.file);
        let mut records = self.archive.entries(&mut buffer);
        loop {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BATCH_BYTES
                && let Some(record) = records.next_entry().map_err(corrupt)?
            {
                if record.is_dir() {
                    continue;
                }
                let name = String::from_utf8_lossy(record.file_path().as_bytes()).into_owned();
                bytes += size_of::<Entry>() + name.len();
                batch.push(Entry {
                    name,
                    offset: record.local_header_offset(),
                    place: record.wayfinder(),
                    method: record.compression_method(),
                    encrypted: record.flags().is_encrypted(),
                    checksum: record.crc32(),
                });
            }
            if batch.is_empty() {
                return Ok(());
            }
            batch.sort_unstable_by_key(|entry| entry.offset);
            let end =
                |entry: &Entry| entry.offset.saturating_add(entry.place.compressed_size_hint());
            if batch.windows(2).any(|pair| end(&pair[0]) >= pair[1].offset) {
                return Err(fault("corrupt: entries of the zip archive overlap"));
            }
            batch.iter().try_for_each(&mut *visit)?;
        }
    }

    /// Shows an entry's content to `read`, and verifies its checksum if `read` returns true.
    pub(super) fn read(
        &self,
        entry: &Entry,
        read: &mut dyn FnMut(Span) -> io::Result<bool>,
    ) -> io::Result<()> {
        if entry.encrypted {
            return Err(fault("encrypted, so it cannot be read"));
        }
        let (start, end) =
            self.archive.get_entry(entry.place).map_err(corrupt)?.compressed_data_range();
        let packed = self.file.part(start, end - start, "the entry")?;
        let size = entry.place.uncompressed_size_hint();
        let checksum = match entry.method {
            CompressionMethod::STORE if packed.len != size => {
                return Err(fault("corrupt: it is stored, but with two different sizes"));
            }
            CompressionMethod::STORE => read(packed)?.then(|| checksum(packed)),
            CompressionMethod::DEFLATE => {
                let inflater = Inflater::new(packed, size, &self.limits.inflated_bytes);
                read(Span::new(&inflater, size))?.then(|| inflater.checksum())
            }
            other => {
                return Err(fault(format!("compressed by method {other}; only deflate is read")));
            }
        };
        match checksum.transpose()? {
            Some(found) if found != entry.checksum => Err(fault("corrupt: its CRC-32 is wrong")),
            _ => Ok(()),
        }
    }
}

fn checksum(content: Span) -> io::Result<u32> {
    let mut hasher = crc32fast::Hasher::new();
    content.chunks(&mut |chunk| hasher.update(chunk))?;
    Ok(hasher.finalize())
}
