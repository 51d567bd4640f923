//! Tests `needs` on damaged and malformed files.

use std::fs;
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::workshop::Workshop;
use super::{judge, need, plain, remedy};
use crate::Judge;
use crate::needs::{Setting, Status};

#[test]
fn a_pipe_or_a_cut_off_library_on_the_path_is_broken() {
    let shop = Workshop::new();
    let library = shop.library("libx.so", "libpipe.so libcut.so", "-Wl,-rpath,$ORIGIN");
    assert!(Command::new("mkfifo").arg(shop.at("libpipe.so")).status().unwrap().success());
    shop.write("libcut.so", &fs::read(&library).unwrap()[..600]);
    let needs = judge(&plain(), library);
    assert_eq!(need(&needs, "libpipe.so").status, Status::Broken);
    assert!(remedy(&needs, "libcut.so").contains("libcut.so, which is cut off"), "{needs}");
}

#[test]
fn a_name_from_a_file_stays_text() {
    let shop = Workshop::new();
    let text = judge(&plain(), shop.library("libx.so", "lib\x1b[2J.so", "")).to_string();
    assert!(text.contains("lib\\u{1b}[2J.so") && !text.contains('\x1b'), "{text}");
}

#[test]
fn a_damaged_library_gives_an_answer_or_an_error_that_names_it() {
    let shop = Workshop::new();
    shop.versioned("libgiver.so", "V1", "libx.so", "V1");
    let small = "-fPIC ask.c stubs/giver.so -s -Wl,-z,noseparate-code,-z,norelro,-rpath,$ORIGIN";
    let whole = fs::read(shop.link("libx.so", small)).unwrap();
    let judge = Judge::new(&plain(), &|_, _, _| ()).unwrap();
    assert!(
        judge.needs_of_bytes("x.so", &whole[..300]).unwrap_err().to_string().contains("cut off")
    );
    let edits =
        prop::collection::vec((0..whole.len(), prop_oneof![Just(255u8), any::<u8>()]), 1..20);
    let outcome = TestRunner::new(crate::seeded()).run(&edits, |edits| {
        let mut bytes = whole.clone();
        edits.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        match judge.needs_of_bytes("x.so", &bytes) {
            Ok(needs) => {
                let mut all = needs.libraries.iter().flat_map(|library| &library.needs);
                prop_assert!(all.all(|need| !need.blocks || !needs.loads && need.remedy.is_some()));
            }
            Err(error) => prop_assert_eq!(error.path, "x.so"),
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_root_that_is_no_image_is_refused_and_named_once() {
    let shop = Workshop::new();
    let file = shop.write("folder/file", "");
    for root in [file.parent().unwrap(), &file] {
        let setting = Setting { root: Some(root.to_owned()), ..plain() };
        let refusal = Judge::new(&setting, &|_, _, _| ()).err().unwrap().to_string();
        assert_eq!(refusal.matches(root.to_str().unwrap()).count(), 1, "{refusal}");
    }
}
