//! Tests that a scan finds the GPU code in each kind of file and archive.

use std::fs;

use super::samples::*;
use super::{library, names};
use crate::fatbin::{scan, scan_bytes};

const CODE: &str = "sm_80 sm_90a compute_80@8.4 | sm_100f sm_80";
const TARGETS: [&str; 4] = ["sm_80", "sm_90a", "sm_100f", "compute_80"];

fn paths(bytes: &[u8]) -> Vec<String> {
    scan_bytes("a.jar", bytes).unwrap().into_iter().map(|library| library.path).collect()
}

#[test]
fn every_format_gives_the_same_targets() {
    let object = shared_library(CODE);
    let files = [
        fatbin(CODE),
        elf_of_width(4, &[(".nv_fatbin", &fatbin(CODE))]),
        elf(&[("__nv_relfatbin", &fatbin(CODE))]),
        dll(CODE),
        static_library(&[
            ("/", &[0; 4]),
            ("//", b"\x7fELF"),
            ("odd.txt/", b"odd"),
            ("/0", &object),
        ]),
        static_library(&[("#1/4", &[b"a.o\0", &object[..]].concat())]),
        jar(false, &[("lib.so", &object)]),
        jar(true, &[("any name", &object)]),
        object,
    ];
    for file in files {
        let found = library(&file);
        assert_eq!(names(&found), TARGETS);
        assert_eq!(found.targets[0].containers, 2);
        assert_eq!(found.targets[3].ptx_version.as_deref(), Some("8.4"));
    }
}

#[test]
fn zeros_may_lie_between_containers() {
    let section = [fatbin("sm_80"), vec![0; 1000], fatbin("sm_90"), vec![0; 3]].concat();
    assert_eq!(names(&library(&elf(&[(".nv_fatbin", &section)]))), ["sm_80", "sm_90"]);
}

#[test]
fn containers_outside_the_sections_do_not_count_even_when_deflated() {
    let false_start = &fatbin("sm_70")[..40];
    let file = elf(&[
        (".rodata", &[&fatbin("sm_75"), false_start].concat()),
        (".nv_fatbin", &fatbin("sm_90")),
    ]);
    assert_eq!(names(&library(&file)), ["sm_90"]);
    assert_eq!(names(&library(&jar(true, &[("lib.so", &file)]))), ["sm_90"]);
}

#[test]
fn a_section_count_may_overflow_into_the_first_header() {
    let mut file = shared_library(CODE);
    let table = file.len() - 4 * 64;
    put(&mut file, 60, 4, 0xffff << 16);
    put(&mut file, table + 32, 8, 4);
    put(&mut file, table + 40, 4, 3);
    assert_eq!(names(&library(&file)), TARGETS);
}

#[test]
fn large_libraries_are_read_through_nested_deflated_jars() {
    let padding = filler(3 << 20);
    let big = elf(&[(".dynstr", b"\0"), (".nv_fatbin", &fatbin(CODE)), (".text", &padding)]);
    let inner = jar(true, &[("lib/big.so", &big), ("lib/small.dll", &dll("sm_75"))]);
    let outer = jar(true, &[("A.class", b"\xca\xfe\xba\xbe"), ("BOOT-INF/\u{e9} 1.jar", &inner)]);
    let inside = "a.jar!/BOOT-INF/\u{e9} 1.jar!/lib";
    assert_eq!(paths(&outer), [format!("{inside}/big.so"), format!("{inside}/small.dll")]);
}

#[test]
fn an_executable_jar_starts_with_a_script() {
    let file =
        [b"#!/bin/sh\nexec java -jar $0\n", &jar(true, &[("k.so", &dll(CODE))])[..]].concat();
    assert_eq!(paths(&file), ["a.jar!/k.so"]);
}

#[test]
fn other_platforms_libraries_and_look_alikes_are_passed_over() {
    let big_endian = [b"\x7fELF\x02\x02", &[0; 99][..]].concat();
    let entries: [(&str, &[u8]); 6] = [
        ("s390x/lib.so", &big_endian),
        ("darwin/lib.dylib", b"\xcf\xfa\xed\xfe"),
        ("countries.txt", &b"MZ Mozambique\n".repeat(9)),
        ("libc.so", b"GROUP ( libc.so.6 )"),
        ("__MACOSX/._k.ptx", b"\0\x05\x16\x07"),
        ("host.so", &elf(&[(".text", b"host code")])),
    ];
    assert!(paths(&jar(true, &entries)).is_empty());
    assert!(paths(&jar(true, &[])).is_empty());
}

#[test]
fn ptx_is_read_however_it_was_saved() {
    let clean = "// .target sm_52\n/* .version 1.0 */\n.version 8.7\n.target sm_120a, debug\n";
    let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let found = scan_bytes("k.PTX", clean.as_bytes()).unwrap();
    assert_eq!(names(&found[0]), ["compute_120a"]);
    assert_eq!(found[0].targets[0].ptx_version.as_deref(), Some("8.7"));
    assert_eq!(scan_bytes("k.PTX", saved.as_bytes()).unwrap(), found);
}

#[cfg(unix)]
#[test]
fn a_folder_gives_each_library_once_under_its_own_name() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir(at("sub")).unwrap();
    fs::write(at("libk.so.1"), shared_library(CODE)).unwrap();
    fs::write(at("sub/k.fatbin"), fatbin(CODE)).unwrap();
    fs::write(at("README"), "text").unwrap();
    for (link, to) in [("libk.so", "libk.so.1"), ("dangling", "nowhere"), ("sub/loop", "..")] {
        std::os::unix::fs::symlink(to, at(link)).unwrap();
    }
    let found = scan(folder.path(), &|_, _, _| ()).unwrap();
    let paths: Vec<_> = found.iter().map(|library| std::path::Path::new(&library.path)).collect();
    assert_eq!(paths, [at("libk.so.1"), at("sub/k.fatbin")]);
}

#[test]
fn a_deflated_library_is_read_from_disk_only_once() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let code = fatbin(&[CODE; 5000].join("|"));
    let big = elf(&[(".nv_fatbin", &code), (".text", &filler(3 << 20))]);
    fs::write(&file, jar(true, &[("lib.so", &big)])).unwrap();
    let offsets = std::cell::RefCell::new(Vec::new());
    scan(file.path(), &|_, offset, size| {
        // Reads of the directory reach the end, and those of local headers stay at the start.
        offsets.borrow_mut().extend((100..size - 200).contains(&offset).then_some(offset));
    })
    .unwrap();
    let offsets = offsets.into_inner();
    assert!(offsets.len() > 3 && offsets.is_sorted(), "{offsets:?}");
}

#[test]
fn folders_are_followed_to_a_limit_on_a_small_stack() {
    let top = tempfile::tempdir().unwrap();
    let deepest = top.path().join("d/".repeat(100));
    fs::create_dir_all(&deepest).unwrap();
    fs::write(deepest.join("k"), fatbin("sm_90")).unwrap();
    let scan_top = || {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(64 << 10);
            thread.spawn_scoped(scope, || scan(top.path(), &|_, _, _| ())).unwrap().join().unwrap()
        })
    };
    assert_eq!(scan_top().unwrap().len(), 1);
    fs::create_dir(deepest.join("d")).unwrap();
    let error = scan_top().unwrap_err().to_string();
    assert!(error.ends_with("past the limit of 100 folders inside each other"), "{error}");
}
