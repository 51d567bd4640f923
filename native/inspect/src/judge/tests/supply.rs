//! The search takes one consistent set, and only what is safe to run.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::*;
use crate::needs::Search;

fn search(shop: &Workshop, folders: &str, gpus: &str, application: &Path) -> Needs {
    let folders = folders.split(' ').map(|folder| shop.at(folder)).collect();
    let search = Some(Search { folders, gpus: gpus.split_whitespace().map(parse_gpu).collect() });
    try_needs(&Setting { search, ..plain() }, application).unwrap()
}

/// The supplied files, from the workshop's top.
fn supplied(shop: &Workshop, needs: &Needs) -> Vec<String> {
    let top = format!("{}/", shop.at("x").parent().unwrap().display());
    needs.supplied.iter().map(|it| it.path.replace(&top, "")).collect()
}

#[test]
fn one_place_that_has_all_beats_an_earlier_one_that_has_some() {
    let shop = Workshop::new();
    let app = shop.library("libapp.so", "libtop.so.1 libother.so.1", "");
    shop.library("some/libother.so.1", "", "");
    shop.library("rest/libtop.so.1", "", "");
    shop.library("all/lib/libtop.so.1", "libbase.so.1", "");
    shop.library("all/lib/python3.12/site-packages/nvidia/base/lib/libbase.so.1", "", "");
    shop.library("all/lib64/libother.so.1", "", "");
    let whole = search(&shop, "some rest all", "", &app);
    let names: Vec<&str> = whole.supplied.iter().map(|it| it.name.as_str()).collect();
    assert!(
        whole.loads && supplied(&shop, &whole).iter().all(|it| it.starts_with("all/")),
        "{whole}"
    );
    assert_eq!(names, ["libother.so.1", "libbase.so.1", "libtop.so.1"]);
    assert_eq!(
        supplied(&shop, &search(&shop, "some rest", "", &app)),
        ["rest/libtop.so.1", "some/libother.so.1"]
    );
    assert_eq!(search(&shop, "some", "", &app).missing(), ["libtop.so.1"]);
}

#[test]
fn a_copy_that_lacks_a_symbol_gives_way() {
    let shop = Workshop::new();
    shop.coded("old/libdep.so.1", "void old(void) {}", "");
    shop.coded("new/libdep.so.1", "void new(void) {}", "");
    let app = shop.coded("libapp.so", "void new(void); void f(void) { new(); }", "new/libdep.so.1");
    let needs = search(&shop, "old new", "", &app);
    assert!(needs.loads && needs.refused[0].path.ends_with("old"), "{needs}");
    assert_eq!(supplied(&shop, &needs), ["new/libdep.so.1"]);
    assert!(!search(&shop, "old", "", &app).loads);
}

#[test]
fn a_copy_must_suit_the_gpu_the_driver_and_the_rest() {
    let shop = Workshop::new();
    let app = shop.library("libapp.so", "libcurand.so.10 libcufile.so.0 libcublas.so.12", "");
    for (folder, code) in
        [("for13", "sm_60 compute_75@9.0"), ("turing", "sm_75"), ("right", "sm_60 compute_60@8.4")]
    {
        shop.with_code(&format!("{folder}/libcurand.so.10"), code, "");
        shop.library(&format!("{folder}/libcufile.so.0"), "", "");
        shop.library(&format!("{folder}/libcublas.so.12"), "", "");
    }
    let needs = search(&shop, "for13 turing right", "6.0/13.0", &app);
    assert!(
        needs.loads && supplied(&shop, &needs).contains(&"right/libcurand.so.10".to_owned()),
        "{needs}"
    );
    assert!(
        needs.refused[0].reason.contains("for CUDA 13")
            && needs.refused[1].reason.contains("no code for 6.0"),
        "{needs}"
    );
    let old_driver = search(&shop, "right", "6.0/11.4", &app);
    assert!(
        !old_driver.loads && old_driver.to_string().contains("Install driver 525"),
        "{old_driver}"
    );
}

#[test]
fn what_is_opened_later_comes_too() {
    let shop = Workshop::new();
    let app = shop.library("libapp.so", "libnvrtc.so.12", "");
    shop.library("cuda/libnvrtc.so.12", "", "");
    shop.library("cuda/libnvrtc-builtins.so.12.9", "", "");
    let needs = search(&shop, "cuda", "", &app);
    assert_eq!(supplied(&shop, &needs), ["cuda/libnvrtc.so.12", "cuda/libnvrtc-builtins.so.12.9"]);
}

#[test]
fn neither_the_driver_nor_a_stub_is_ever_supplied() {
    let shop = Workshop::new();
    shop.library("cuda/libnvidia-opticalflow.so.1", "", "");
    symlink(shop.library("cuda/stubs/libfake.so.1", "", ""), shop.at("cuda/libfake.so.1")).unwrap();
    shop.library("cuda/libsneaky.so.1", "libnvidia-opticalflow.so.1", "-Wl,-rpath,$ORIGIN");
    let app = shop.library("libapp.so", "libfake.so.1 libsneaky.so.1", "");
    let needs = search(&shop, "cuda", "", &app);
    assert!(!needs.loads && needs.supplied.is_empty() && needs.refused.len() == 3, "{needs}");
}

#[test]
fn what_anyone_can_write_is_refused_even_behind_a_runpath() {
    let shop = Workshop::new();
    let app = shop.library("libapp.so", "libtop.so.1", "");
    shop.library("env/lib/libtop.so.1", "libbase.so.1", "-Wl,-rpath,$ORIGIN/../open");
    let base = shop.library("env/open/libbase.so.1", "", "");
    assert_eq!(
        supplied(&shop, &search(&shop, "env", "", &app)),
        ["env/open/libbase.so.1", "env/lib/libtop.so.1"]
    );
    for (path, mode) in [(shop.at("env/open"), 0o1777), (base, 0o666), (shop.at("env"), 0o777)] {
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        let needs = search(&shop, "env", "", &app);
        assert!(!needs.loads && needs.refused[0].reason.starts_with("Anyone can write"), "{needs}");
        assert!(!needs.to_string().contains("It is installed in"), "{needs}");
        fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    }
}

#[test]
fn only_the_build_that_counts_gets_its_libraries() {
    let shop = Workshop::new();
    for major in [12, 13] {
        shop.library(&format!("cu{major}/libapp.so"), &format!("libnvjpeg.so.{major}"), "");
        shop.library(&format!("cuda/libnvjpeg.so.{major}"), "", "");
    }
    let jar = shop.jar("a.jar", "cu12/libapp.so cu13/libapp.so");
    assert_eq!(supplied(&shop, &search(&shop, "cuda", "9.0/13.0", &jar)), ["cuda/libnvjpeg.so.13"]);
    assert_eq!(supplied(&shop, &search(&shop, "cuda", "9.0/12.4", &jar)), ["cuda/libnvjpeg.so.12"]);
}
