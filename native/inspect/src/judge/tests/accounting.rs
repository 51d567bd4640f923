//! Every file is judged, set aside for a reason, or an error.

use std::fs;
use std::path::Path;

use super::*;
use crate::application::{Application, Depth};
use crate::binary::walk::{Linker, Reader};
use crate::fatbin::Outcome;
use crate::needs::tests::workshop::for_another_cpu;

#[test]
fn nothing_judged_is_no_pass() {
    let shop = Workshop::new();
    shop.write("A.class", "");
    let jar = shop.jar("a.jar", "A.class");
    assert!(needs(&jar).obstacle().unwrap().contains("nothing was judged"));
    assert_eq!(kinds(&check(jar, &[machine("9.0", None)])), [ProblemKind::NoCode]);
}

#[test]
fn what_is_named_like_a_library_or_an_archive_must_be_one() {
    let shop = Workshop::new();
    shop.library("lib/libfine.so", "", "");
    let filtered = String::from_utf8_lossy(b"\x7f\xff\xfeELF and more").into_owned();
    for name in ["b.jar", "b.zip", "b.tar.gz", "libb.so.1", "b.dll", "b.fatbin"] {
        for content in ["<html>404</html>", "Not Found", &filtered] {
            let file = shop.write(&format!("lib/{name}"), content);
            assert!(try_needs(&plain(), shop.at("lib")).unwrap_err().path.ends_with(name));
            fs::remove_file(file).unwrap();
        }
    }
}

#[test]
fn other_systems_formats_and_linker_scripts_take_one_line() {
    let shop = Workshop::new();
    shop.library("lib/libfine.so", "", "");
    shop.write("lib/aix/libfine.so", b"\x01\xf7 and so on");
    shop.write("lib/libc.so", "/* GNU ld script */\r\nGROUP ( libc.so.6 )\r\n");
    shop.write("lib/libnetty_kqueue.jnilib", b"\xcf\xfa\xed\xfe");
    let needs = needs(shop.at("lib"));
    assert!(needs.loads && needs.notes[0].contains("libnetty_kqueue.jnilib"), "{needs}");
    assert!(needs.to_string().contains("\n3 files were set aside."), "{needs}");
}

#[test]
fn a_library_for_cuda_must_have_a_build_for_the_platform() {
    let shop = Workshop::new();
    shop.library("libfine.so", "", "");
    let calling = shop.library("own/libmodel.so", "libcublas.so.12", "");
    for library in [calling, shop.with_code("own/libkernels.so", "sm_80", "")] {
        let name = library.file_name().unwrap().to_str().unwrap();
        shop.write(&format!("other/{name}"), for_another_cpu(&library));
        let without = needs(shop.jar("a.jar", &format!("libfine.so other/{name}")));
        assert!(!without.loads && without.problems[0].contains(name), "{without}");
        let with = needs(shop.jar("b.jar", &format!("own/{name} other/{name}")));
        assert!(with.problems.is_empty(), "{with}");
    }
}

#[test]
fn gpu_code_without_a_section_table_is_unknown_but_for_nvidias_own() {
    let shop = Workshop::new();
    let mut stripped = fs::read(shop.with_code("lib/libfine.so", "sm_90", "")).unwrap();
    stripped[40..48].fill(0);
    shop.write("lib/libcufft.so.11", &stripped);
    let known = check(shop.at("lib"), &[machine("9.0", None)]);
    assert!(known.passes && known.notes[0].contains("libcufft.so.11"), "{known:#?}");
    shop.write("lib/libother.so", &stripped);
    let unknown = check(shop.at("lib"), &[machine("9.0", None)]);
    assert_eq!((unknown.passes, unknown.verdict), (false, Outcome::Unknown));
}

#[test]
fn a_long_chain_takes_room_in_proportion() {
    let shop = Workshop::new();
    let template = fs::read(shop.library(
        "libA0000.so",
        "libB0000.so",
        "-Wl,-rpath,$ORIGIN,-z,noseparate-code -s",
    ))
    .unwrap();
    let [own, next] =
        [b"libA0000", b"libB0000"].map(|it| memchr::memmem::find(&template, it).unwrap() + 3);
    let chain = |folder: &str, length: usize| {
        for at in 0..length {
            let mut bytes = template.clone();
            bytes[own..own + 5].copy_from_slice(format!("{at:05}").as_bytes());
            bytes[next..next + 5].copy_from_slice(format!("{:05}", at + 1).as_bytes());
            shop.write(&format!("{folder}/lib{at:05}.so"), bytes);
        }
        let files: Vec<String> = (0..length).map(|at| format!("{folder}/lib{at:05}.so")).collect();
        let needs = needs(shop.jar("chain.jar", &files.join(" ")));
        assert!(needs.libraries.iter().all(|library| !library.loads), "the last need is missing");
        needs.libraries.iter().map(|library| library.needs.len()).sum::<usize>()
    };
    assert!(chain("long", 200) - chain("short", 50) <= 2 * 150);
}

#[test]
fn the_links_of_a_tar_file_lead_to_its_libraries() {
    let shop = Workshop::new();
    shop.library("app/bin/libtop.so", "libbase.so.1", "-Wl,-rpath,$ORIGIN/../lib64");
    shop.library("app/lib/libbase.so.1.2", "", "");
    let pack = || {
        let mut tar = tar::Builder::new(fs::File::create(shop.at("app.tar")).unwrap());
        tar.follow_symlinks(false);
        tar.append_dir_all("app", shop.at("app")).unwrap();
        tar.finish().unwrap();
        needs(shop.at("app.tar"))
    };
    let link = |target, path| std::os::unix::fs::symlink(target, shop.at(path)).unwrap();
    link("lib", "app/lib64");
    link("libloop.so", "app/lib/libloop.so");
    assert!(!pack().loads);
    link("libbase.so.1.2", "app/lib/libbase.so.1");
    let linked = pack();
    assert!(linked.loads && linked.passed_over[0].path.ends_with("libloop.so"), "{linked}");
}

#[test]
fn the_links_of_a_tar_file_cannot_fill_the_memory() {
    let flood = |_: &Path, _: Reader, link: Linker| {
        let long = "x".repeat(4000);
        (0..20_000)
            .try_for_each(|_| link(&long, &long))
            .map_err(|cause| ScanError { path: "a.tar".to_owned(), cause })
    };
    let depth = Depth { platforms: &[], has_gpu_code: false };
    let error = Application::read(&["a.tar".into()], depth, &flood).err().unwrap();
    assert!(error.cause.to_string().contains("past the limit of 128 MiB"), "{error}");
}

#[test]
fn a_file_is_not_named_by_having_its_folders_name() {
    let shop = Workshop::new();
    shop.library("image/usr/lib64/libc.so.6", "", "");
    shop.library("image/app/libfine.so", "", "");
    shop.library("image/app/libonnxruntime_providers_tensorrt.so", "libnvinfer.so.99", "");
    shop.write("main.c", "int main() {}");
    shop.cc("image/app/bin/app", "main.c");
    let image = Setting { root: Some(shop.at("image")), ..plain() };
    for folder in ["/app", "/"] {
        let needs = try_needs(&image, folder).unwrap();
        assert!(needs.loads && needs.passed_over[0].reason == "It is a program.", "{needs}");
    }
    assert!(!try_needs(&image, "/app/bin/app").unwrap().loads);
}

#[test]
fn what_lies_beside_a_named_entry_is_not_blamed_on_ignore() {
    let shop = Workshop::new();
    shop.library("libx.so", "liby.so", "");
    shop.library("liby.so", "", "");
    let needs = needs(format!("{}!/libx.so", shop.jar("a.jar", "libx.so liby.so").display()));
    let beside = &needs.passed_over[0];
    assert!(needs.loads && !beside.ignored && beside.reason.contains("beside"), "{needs}");
}

#[test]
fn a_fault_outside_a_named_entry_spoils_nothing() {
    let shop = Workshop::new();
    // Two builds are read a second time, to tell whether they are for CUDA.
    shop.library("a/libx.so", "", "");
    shop.library("b/libx.so", "", "");
    shop.jar("inner.jar", "a/libx.so b/libx.so");
    shop.write("broken.jar", b"PK\x03\x04 and no more");
    let fat = shop.jar("fat.jar", "inner.jar broken.jar");
    assert!(needs(format!("{}!/inner.jar", fat.display())).loads);
}
