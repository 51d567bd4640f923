//! Tests that damaged and oversized files give an error that names the cause.

use super::error;
use super::samples::*;
use crate::fatbin::scan_bytes;

fn changed(mut bytes: Vec<u8>, at: usize, width: usize, value: u64) -> Vec<u8> {
    put(&mut bytes, at, width, value);
    bytes
}

/// The offset of each record of a jar's directory.
fn records(jar: &[u8]) -> Vec<usize> {
    memchr::memmem::find_iter(jar, b"PK\x01\x02").collect()
}

#[track_caller]
fn assert_fault(bytes: &[u8], expected: &str) {
    let error = error(bytes);
    assert!(error.starts_with("sample") && error.contains(expected), "{error}");
}

#[test]
fn a_file_of_another_kind_is_refused() {
    for bytes in [&b""[..], b"hello", b"\x1f\x8b\x08\0", &b"MZ Mozambique\n".repeat(9)] {
        assert_fault(bytes, "not a library");
    }
}

#[test]
fn what_is_left_of_a_library_is_refused_beside_a_good_one() {
    let good = shared_library("sm_90");
    let beside = |name, bytes| jar(true, &[("good.so", &good), (name, bytes)]);
    assert_fault(&beside("lib.so", b""), "lib.so: cut off");
    assert_fault(&beside("lib.so.1.2", b"\x7fEL"), "cut off");
    assert_fault(&beside("kernels.jar", b""), "kernels.jar: cut off");
    assert_fault(&beside("lib.dll", &[0; 4096]), "zeros");
    assert_fault(&beside("lib.so", b"version https://git-lfs.github.com/spec/v1\n"), "LFS");
    for (name, bytes) in [("lib.so", &b"INPUT(lib.so.1)"[..]), ("lib.so.sha1", b""), ("empty", b"")]
    {
        assert_eq!(scan_bytes("sample", &beside(name, bytes)).unwrap().len(), 1, "{name}");
    }
}

#[test]
fn every_cut_off_file_is_refused() {
    let object = shared_library("sm_90 | sm_80");
    let inner = jar(true, &[("lib.so", &object)]);
    let files = [
        fatbin("sm_90 compute_90@8.0"),
        grouped("sm_80 sm_90"),
        dll("sm_90"),
        jar(false, &[("inner.jar", &inner), ("more.so", &object)]),
        inner,
        object.clone(),
    ];
    for file in files {
        for len in 0..file.len() {
            assert!(scan_bytes("cut", &file[..len]).is_err(), "{len} of {}", file.len());
        }
    }
    let archive = static_library(&[("a.o/", &object)]);
    assert_fault(&archive[..archive.len() - 9], "a member");
    let ptx = scan_bytes("k.ptx", b".version 8.0\n.target sm_80\n.entry k() { re");
    assert!(ptx.unwrap_err().to_string().contains("cut off"));
}

#[test]
fn a_static_library_cut_between_members_is_refused() {
    let (first, last) = (shared_library("sm_90"), shared_library("sm_80"));
    let end_of_first = static_library(&[("/", &[0; 8]), ("a.o/", &first)]).len();
    let symbols = [1, end_of_first as u32].map(u32::to_be_bytes).concat();
    let archive = static_library(&[("/", &symbols), ("a.o/", &first), ("b.o/", &last)]);
    assert_eq!(scan_bytes("whole", &archive).unwrap()[0].targets.len(), 2);
    assert_fault(&archive[..end_of_first], "the last member in the symbol table");
}

#[test]
fn sizes_that_point_outside_are_named() {
    let code = || fatbin("sm_90");
    assert_fault(
        &changed(code(), 8, 8, u64::MAX),
        "a fatbin container (18446744073709551615 bytes",
    );
    assert_fault(&changed(code(), 16 + 8, 8, u64::MAX - 8), "a fatbin entry");
    assert_fault(&changed(code(), 16 + 4, 4, 0), "sizes that contradict");
    assert_fault(&changed(grouped("sm_90"), 16 + 64, 4, u32::MAX.into()), "a group's member");
    let object = || shared_library("sm_90");
    assert_fault(&changed(object(), 40, 8, 1 << 62), "the ELF section table");
    assert_fault(&changed(object(), 60, 2, 60_000), "the ELF section table");
    assert_fault(&changed(object(), object().len() - 128 + 32, 8, 1 << 40), "an ELF section");
    assert_fault(&changed(dll("sm_90"), 104, 4, 1 << 31), "a section");
}

#[test]
fn damage_inside_a_section_is_not_skipped() {
    let section = [fatbin("sm_90"), b"junk, and more junk".to_vec()].concat();
    assert_fault(&elf(&[(".nv_fatbin", &section)]), "no fatbin header at offset 152");
    assert_fault(&changed(fatbin("sm_90"), 16 + 28, 4, 0), "the architecture 0");
    assert_fault(&changed(fatbin("sm_90+zstd"), 80, 4, 0), "no Zstandard data");
    assert_fault(&changed(fatbin("sm_90"), 16 + 40, 8, 0x11), "no cubin");
}

#[test]
fn sections_and_entries_may_not_overlap() {
    let code = fatbin("sm_90");
    let object = elf(&[(".nv_fatbin", &code), (".nv_fatbin", &code)]);
    assert_fault(&changed(object.clone(), object.len() - 128 + 24, 8, 64), "sections overlap");
    let archive = jar(true, &[("a.so", &object), ("b.so", &object)]);
    assert_fault(&changed(archive.clone(), records(&archive)[1] + 42, 4, 0), "overlap");
}

#[test]
fn a_fault_names_the_innermost_file() {
    let inner = jar(true, &[("good.so", &dll("sm_90")), ("lib/bad.so", b"\x7fELF")]);
    let error = error(&jar(false, &[("inner.jar", &inner)]));
    assert!(error.starts_with("sample!/inner.jar!/lib/bad.so: cut off"), "{error}");
}

#[test]
fn an_entry_must_be_what_its_directory_says() {
    let archive = jar(true, &[("lib.so", &shared_library("sm_90"))]);
    let with = |at, width, value| changed(archive.clone(), records(&archive)[0] + at, width, value);
    assert_fault(&with(16, 4, 1), "CRC-32");
    assert_fault(&with(24, 4, 1 << 31), "does not inflate to the stated");
    assert_fault(&with(20, 4, 20), "breaks off");
    assert_fault(&with(8, 2, 1), "encrypted");
    assert_fault(&with(10, 2, 12), "only deflate");
}

#[test]
fn an_archive_past_the_limits_is_refused_before_it_is_inflated() {
    let mut archive = jar(true, &[("zeros", &b"0"[..]); 9]);
    for record in records(&archive) {
        put(&mut archive, record + 24, 4, 0xffff_fff0);
    }
    assert_fault(&archive, "past the limit of 32 GiB");

    // A zip64 size is in an extra field, for which the end of the name makes way.
    let mut archive = jar(true, &[("huge.so............", b"0")]);
    let record = records(&archive)[0];
    put(&mut archive, record + 24, 8, 0xffff_ffff | 7 << 32 | 12 << 48);
    put(&mut archive, record + 53, 4, 1 | 8 << 16);
    put(&mut archive, record + 57, 8, (8 << 30) + 1);
    assert_fault(&archive, "past the limit of 8 GiB inflated for an entry, at huge.so");
}

#[test]
fn archives_nest_four_deep() {
    let wrap = |content: Vec<u8>, _| jar(true, &[("x", &content)]);
    assert_eq!(scan_bytes("x", &(0..4).fold(dll("sm_90"), wrap)).unwrap().len(), 1);
    assert_fault(&(0..5).fold(dll("sm_90"), wrap), "past the limit of 4 archives");
}

#[test]
fn a_container_has_a_limit_of_different_images() {
    let images: Vec<String> = (100..357).map(|number| format!("sm_{number}")).collect();
    assert_fault(&fatbin(&images.join(" ")), "256 different images");
}
