//! Makes small archives for tests.

use std::io::{self, Write};

use ::tar::{Builder, EntryType, Header};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use ruzstd::encoding::CompressionLevel;

/// A tar file. The name `a -> b` is a symbolic link, `a => b` a hard link, and `a/` a folder.
pub(crate) fn tar<Name: AsRef<str>>(entries: &[(Name, &[u8])]) -> Vec<u8> {
    let mut archive = Builder::new(Vec::new());
    for (name, content) in entries {
        let name = name.as_ref();
        let (kind, (name, target)) = match (name.split_once(" -> "), name.split_once(" => ")) {
            (Some(pair), _) => (EntryType::Symlink, pair),
            (_, Some(pair)) => (EntryType::Link, pair),
            _ if name.ends_with('/') => (EntryType::Directory, (name, "")),
            _ => (EntryType::Regular, (name, "")),
        };
        // The builder refuses a path that leads out, but not one in a pax header.
        let paths = [("path", name.as_bytes()), ("linkpath", target.as_bytes())];
        archive.append_pax_extensions(paths).unwrap();
        archive.append(&header(kind, "short", content.len() as u64), *content).unwrap();
    }
    archive.into_inner().unwrap()
}

pub(crate) fn header(kind: EntryType, name: &str, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_path(name).unwrap();
    header.set_size(size);
    header.set_cksum();
    header
}

pub(crate) fn plain(bytes: &[u8]) -> Vec<u8> {
    bytes.to_vec()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let trailer = [crc32fast::hash(bytes), bytes.len() as u32].map(u32::to_le_bytes);
    let deflated = miniz_oxide::deflate::compress_to_vec(bytes, 1);
    [b"\x1f\x8b\x08\x08\0\0\0\0\0\x03a name\0", &deflated[..], trailer.as_flattened()].concat()
}

pub(crate) fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, CompressionLevel::Fastest)
}

pub(crate) type Pack = fn(&[u8]) -> Vec<u8>;
pub(crate) const PACKINGS: [Pack; 3] = [plain, gzip, zstd];

pub(crate) fn jar(deflated: bool, entries: &[(&str, &[u8])]) -> Vec<u8> {
    let method = if deflated { CompressionMethod::DEFLATE } else { CompressionMethod::STORE };
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, content) in entries {
        let (mut entry, config) =
            archive.new_file(*name).compression_method(method).start().unwrap();
        let mut summed = config.wrap(io::sink());
        summed.write_all(content).unwrap();
        let packed = deflated.then(|| miniz_oxide::deflate::compress_to_vec(content, 1));
        entry.write_all(packed.as_deref().unwrap_or(content)).unwrap();
        entry.finish(summed.finish().unwrap().1).unwrap();
    }
    archive.finish().unwrap()
}
