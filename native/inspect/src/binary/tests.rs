//! Tests the walk of tar files and folders, and of paths that lead into an archive.

use std::cell::RefCell;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use ::tar::{Builder, EntryType};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::limits::{Allowance, ArchiveLimits};
use super::samples::*;
use super::span::Span;
use super::unpack::{Unpacked, Unpacker};
use super::walk::{Reader, ScanError, Seen, Walk};

/// A line for each link and for each file that starts with `code`, with the paths cut down to what
/// follows the outermost archive.
fn listing(run: &dyn Fn(Walk, Reader) -> Result<(), ScanError>) -> Result<Vec<String>, ScanError> {
    let lines = RefCell::new(Vec::new());
    let inner = |path: &str| path.split_once("!/").map_or("", |it| it.1).to_owned();
    let link = |from: &str, to: &str| {
        lines.borrow_mut().push(format!("{} -> {}", inner(from), inner(to)));
        Ok(())
    };
    run(Walk { link: &link, ..Walk::new("code", &|_, _, _| ()) }, &mut |item| {
        if item.content.head(4)? != b"code" {
            return Ok(Seen::Unknown);
        }
        let around = if item.is_in_jar { "jar" } else { "tar" };
        let aside = if item.is_ignored { ", aside" } else { "" };
        lines.borrow_mut().push(format!("{} in a {around}{aside}", inner(item.path)));
        Ok(Seen::Read)
    })?;
    Ok(lines.into_inner())
}

fn of_bytes(name: &str, bytes: &[u8]) -> Result<Vec<String>, String> {
    listing(&|walk, read| walk.bytes(name, bytes, read)).map_err(|error| error.to_string())
}

fn of_path(path: &Path) -> Result<Vec<String>, ScanError> {
    listing(&|walk, read| walk.path(path, read))
}

#[track_caller]
fn assert_fault(name: &str, bytes: &[u8], expected: &str) {
    let error = of_bytes(name, bytes).unwrap_err();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn tar_files_and_jars_nest_either_way() {
    for pack in PACKINGS {
        let inner = pack(&tar(&[("./é b/liby.so", b"code")]));
        let middle = jar(true, &[("libx.so", b"code"), ("inner", &inner)]);
        let outer = pack(&tar(&[("lib/", &[][..]), ("lib/a.jar", &middle)]));
        let expected = ["lib/a.jar!/libx.so in a jar", "lib/a.jar!/inner!/é b/liby.so in a tar"];
        assert_eq!(of_bytes("app", &outer).unwrap(), expected);
    }
}

#[test]
fn a_link_is_reported_and_stays_in_its_archive() {
    let links = ["a/x -> y", "a/x -> ../b/y", "a/x -> /b/y", "a/x => ./b/y", "../x -> ../../y"];
    let expected = ["a/x -> a/y", "a/x -> b/y", "a/x -> b/y", "a/x -> b/y", "x -> y"];
    assert_eq!(of_bytes("a.tar", &tar(&links.map(|it| (it, &[][..])))).unwrap(), expected);
}

#[test]
fn long_names_and_binary_attributes_are_read() {
    let (mut archive, long) = (Builder::new(Vec::new()), "folder/".repeat(30) + "libx.so");
    archive.append_data(&mut header(EntryType::Regular, "x", 4), &long, &b"code"[..]).unwrap();
    archive.append_link(&mut header(EntryType::Symlink, "x", 0), "link", &long).unwrap();
    let pax = [("SCHILY.xattr.a", &b"\n\n12 path=no\n"[..]), ("path", b"pax.so"), ("size", b"4")];
    archive.append_pax_extensions(pax).unwrap();
    archive.append(&header(EntryType::Regular, "x", 0), &b"code"[..]).unwrap();
    let expected =
        [format!("{long} in a tar"), format!("link -> {long}"), "pax.so in a tar".into()];
    assert_eq!(of_bytes("a.tar", &archive.into_inner().unwrap()).unwrap(), expected);
}

#[test]
fn a_file_may_have_several_frames_and_padding() {
    let whole = tar(&[("libx.so", b"code")]);
    let (first, second) = whole.split_at(1538);
    let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0ab".to_vec();
    for frames in [[gzip(first), gzip(second), vec![0; 99]], [skippable, zstd(first), zstd(second)]]
    {
        assert_eq!(of_bytes("a", &frames.concat()).unwrap(), ["libx.so in a tar"]);
    }
}

#[test]
fn healthy_data_in_a_jar_raises_no_alarm() {
    let mut sparse = Builder::new(Vec::new());
    sparse.append(&header(EntryType::GNUSparse, "disk.img", 0), &[][..]).unwrap();
    let data = jar(
        true,
        &[
            ("words.gz", &gzip(&b"word ".repeat(500))),
            ("short.gz", &gzip(b"")),
            ("words.zst", &zstd(b"word")),
            ("misnamed.tar.gz", &gzip(b"word")),
            ("data.tgz", &gzip(&tar(&[("words", b"word")]))),
            ("empty.tar", &[0; 1024]),
            ("sparse.tar", &sparse.into_inner().unwrap()),
            ("libx.so", b"code"),
        ],
    );
    assert_eq!(of_bytes("a.jar", &data).unwrap(), ["libx.so in a jar"]);
}

#[test]
fn a_package_that_is_not_read_is_refused_unless_it_is_data_in_a_jar() {
    let package = [("a.deb", &b"!<arch>\ndebian-binary"[..])];
    assert_fault("a.tar", &tar(&package), "a.deb: ");
    assert!(of_bytes("a.jar", &jar(true, &package)).unwrap().is_empty());
}

#[test]
fn every_cut_off_tar_file_is_refused() {
    let whole = tar(&[("libx.so", b"code"), ("liby.so", b"code")]);
    for len in (0..whole.len() - 512).step_by(128) {
        for pack in PACKINGS {
            assert!(of_bytes("a.tar", &pack(&whole[..len])).is_err(), "{len}");
        }
    }
    for packed in [gzip(&whole), zstd(&whole)] {
        for len in 0..packed.len() {
            assert!(of_bytes("a.tar", &packed[..len]).is_err(), "{len}");
        }
    }
}

#[test]
fn damage_does_not_hide_later_entries() {
    let mut archive = tar(&[("libx.so", b"code"), ("liby.so", b"code")]);
    archive[2048] ^= 1;
    assert_fault("a.tar", &archive, "no tar header at offset 2048");
    archive[2048..3072].fill(0);
    assert_fault("a.tar", &archive, "no tar header at offset 3072");
    assert_fault("a", &jar(true, &[("b.tar.gz", &gzip(&archive)[..30])]), "b.tar.gz: cut off");
}

#[test]
fn a_bomb_is_refused_by_its_header() {
    let alone = |kind, size| gzip(header(kind, "x", size).as_bytes());
    assert_fault("a.tgz", &alone(EntryType::Regular, 2 << 30), "100 times its size");
    assert_fault("a.tgz", &alone(EntryType::GNULongName, 2 << 20), "1 MiB for a header");
    assert_fault("a.tar", &tar(&[("x/".repeat(3000), b"")]), "4,096 bytes");
    let nested = (0..5).fold(b"code".to_vec(), |inner, _| gzip(&tar(&[("x", &inner)])));
    assert_fault("a.tgz", &nested, "4 archives inside each other");
}

#[test]
fn a_named_path_may_lead_into_an_archive() {
    let folder = tempfile::tempdir().unwrap();
    let inner = jar(true, &[("d/libx.so", b"code"), ("d/liby.so", b"code"), ("dd/k", b"code")]);
    let outer =
        jar(true, &[("b.jar", &inner), ("broken.jar", b""), ("c.jar", &inner), ("note", b"")]);
    fs::write(folder.path().join("a.jar"), outer).unwrap();
    let walk =
        |inner: &str| of_path(format!("{}/a.jar!/{inner}", folder.path().display()).as_ref());

    let all = ["b.jar!/d/libx.so in a jar", "b.jar!/d/liby.so in a jar", "b.jar!/dd/k in a jar"];
    assert_eq!(walk("b.jar").unwrap(), all);
    assert_eq!(walk("b.jar!/").unwrap(), all);
    assert_eq!(walk("b.jar!/d/").unwrap(), all[..2]);
    assert_eq!(walk("b.jar!/d/libx.so").unwrap(), [all[0], "b.jar!/d/liby.so in a jar, aside"]);
    assert!(walk("note").unwrap_err().to_string().ends_with("a.jar!/note: not code"));
    for absent in ["b", "b.jar!/d/libz.so", "note!/x"] {
        let error = walk(absent).unwrap_err();
        assert!(
            error.cause.kind() == ErrorKind::NotFound && error.path.ends_with(absent),
            "{error}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_dead_link_is_refused_if_it_is_named_like_code() {
    for (name, is_refused) in [
        ("libx.so.1", true),
        ("a.jar", true),
        ("a.tar.gz", true),
        ("notes", false),
        ("src.zip", false),
    ] {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink("gone", folder.path().join(name)).unwrap();
        let refused = of_path(folder.path()).err().map(|error| error.path);
        assert_eq!(refused, is_refused.then(|| folder.path().join(name).display().to_string()));
    }
}

/// Bytes that differ at each offset, and are quick to compress.
fn numbered(len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    for (at, chunk) in bytes.chunks_exact_mut(1024).enumerate() {
        chunk[..8].copy_from_slice(&at.to_be_bytes());
    }
    bytes
}

/// A Zstandard frame whose blocks are not compressed, since the encoder is slow in this build.
fn stored_zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Uncompressed)
}

#[test]
fn reading_each_file_from_its_end_takes_two_passes() {
    let (files, each) = (8, 4 << 20);
    let packed = &stored_zstd(&vec![1; (files * each) as usize])[..];
    let work = Allowance::new(2 * files * each + (1 << 20), "two passes");
    let file = Span::new(&packed, packed.len() as u64);
    let unpacked = Unpacked { unpacker: &Unpacker::new(4), file, work: &work };
    for start in (0..files).map(|index| index * each) {
        for offset in [start, start + each - 1, start + 1] {
            assert_eq!(unpacked.span().array(offset, "a byte").unwrap(), [1]);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2, ..crate::seeded() })]

    #[test]
    fn a_compressed_file_reads_the_same_in_any_order(
        reads in vec((any::<Index>(), 0..200_000usize), 20),
    ) {
        let (plain, limits) = (numbered(12 << 20), ArchiveLimits::new());
        for pack in [gzip, stored_zstd] {
            let packed = &plain.chunks(5 << 20).map(pack).collect::<Vec<_>>().concat()[..];
            let (file, work) = (Span::new(&packed, packed.len() as u64), &limits.inflated_bytes);
            let unpacked = Unpacked { unpacker: &Unpacker::new(3), file, work };
            for (at, len) in &reads {
                let at = at.index(plain.len() - len);
                prop_assert!(unpacked.span().after(at as u64).head(*len).unwrap() == plain[at..at + len]);
            }
            prop_assert_eq!(unpacked.size(0).unwrap(), plain.len() as u64);
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_flipped_bit_in_a_compressed_tar_file_changes_no_answer(at: Index, bit in 0..8) {
        let whole = tar(&[("a/libx.so", &b"code"[..]), ("b -> a", b""), ("liby.so", b"code")]);
        for mut packed in [gzip(&whole), zstd(&whole)] {
            *at.get_mut(&mut packed) ^= 1u8 << bit;
            if let Ok(found) = of_bytes("a.tgz", &packed) {
                prop_assert_eq!(found, of_bytes("a.tar", &whole).unwrap());
            }
        }
    }
}
