//! Compares the search with the real loader's, on random layouts of real libraries.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{TestRng, TestRunner};

use super::judge;
use super::workshop::{Workshop, for_another_cpu};
use crate::needs::{Setting, Status};

const LIBRARIES: u32 = 4;
const FOLDERS: [&str; 3] = ["a", "b", "c"];

/// Prints the files that the load brings in, or the loader's error.
const OPENER: &str = r#"
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
int main(int count, char** paths) {
  struct link_map* map = dlopen(paths[1], RTLD_NOW);
  if (!map) return puts(dlerror()), 1;
  while ((map = map->l_next)) puts(map->l_name);
}"#;

struct Layouts {
    shop: Workshop,
    random: TestRng,
}

impl Layouts {
    fn new() -> Self {
        let shop = Workshop::new();
        shop.write("open.c", OPENER);
        shop.cc("open", "open.c -ldl");
        shop.write("give.c", "void NAME(void) {}");
        shop.write(
            "ask.c",
            "void NAME(void); __attribute__((used)) static void g(void) { NAME(); }",
        );
        shop.write("new", "V1 {}; V2 { f*; };");
        shop.write("old", "V1 { f*; };");
        shop.write("without", "V1 {}; V2 { local: *; };");
        shop.write("moved", "V1 { f*; }; V2 {};");
        for it in 0..LIBRARIES {
            shop.cc(&format!("give{it}.o"), &format!("-c -fPIC -DNAME=f{it} give.c"));
            shop.cc(&format!("ask{it}.o"), &format!("-c -fPIC -DNAME=f{it} ask.c"));
            let flags = format!("give{it}.o -Wl,--version-script=new,-soname,lib{it}.so");
            shop.link(&format!("stub{it}.so"), &flags);
        }
        Self { shop, random: TestRunner::new(crate::seeded()).new_rng() }
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.random.next_u32() % bound
    }

    fn folder_list(&mut self, top: &str, forms: u32) -> String {
        let mut entries = Vec::new();
        for _ in 0..self.below(3) + 2 {
            let folder = FOLDERS[self.below(3) as usize];
            entries.push(match self.below(forms) {
                0 => self.shop.at(&format!("{top}/{folder}")).display().to_string(),
                1 => format!("$ORIGIN/../{folder}"),
                2 => format!("${{ORIGIN}}/../{folder}/"),
                _ => "$ORIGIN".to_owned(),
            });
        }
        entries.join(":")
    }

    fn library(&mut self, top: &str, path: &str, number: u32) -> PathBuf {
        let versions = ["old", "without", "moved"].get(self.below(24) as usize).unwrap_or(&"new");
        let mut flags = format!("give{number}.o -Wl,--version-script={versions}");
        if number == 0 || self.below(5) > 0 {
            flags += &format!(",-soname,lib{number}.so");
        }
        for other in (0..LIBRARIES).filter(|&other| other != number) {
            if self.below(5) < 2 || (number, other) == (0, 1) {
                flags += &format!(" ask{other}.o stub{other}.so");
            } else if self.below(12) == 0 {
                // The library uses a symbol, and does not name the library that has it.
                flags += &format!(" ask{other}.o");
            }
        }
        if let Some(tags) = ["disable", "disable", "enable"].get(self.below(4) as usize) {
            flags += &format!(" -Wl,--{tags}-new-dtags,-rpath,{}", self.folder_list(top, 4));
        }
        self.shop.link(path, &flags)
    }

    /// Returns the library to load, and the value of `LD_LIBRARY_PATH`.
    fn draw(&mut self, top: &str) -> (PathBuf, String) {
        for (number, folder) in (1..LIBRARIES).flat_map(|it| FOLDERS.map(|folder| (it, folder))) {
            let name = format!("{top}/{folder}/lib{number}.so");
            let path = self.shop.at(&name);
            match self.below(60) {
                0 => fs::write(path, "").unwrap(),
                1 => fs::write(path, "INPUT(libother.so)\n".repeat(9)).unwrap(),
                2 => fs::create_dir(path).unwrap(),
                3 => symlink(&path, &path).unwrap(),
                4..6 => symlink("gone", path).unwrap(),
                6..9 => fs::write(path, for_another_cpu(&self.shop.at("stub0.so"))).unwrap(),
                9..13 => symlink(format!("../a/lib{number}.so"), path).unwrap(),
                13..48 => _ = self.library(top, &name, number),
                _ => {}
            }
        }
        let library_path = if self.below(3) > 0 { self.folder_list(top, 1) } else { String::new() };
        (self.library(top, &format!("{top}/a/lib0.so"), 0), library_path)
    }
}

/// Set `GPUFACTS_TEST_LAYOUTS` to try more layouts than the usual 16.
#[test]
fn the_answer_is_that_of_dlopen_and_ldd() {
    let count = std::env::var("GPUFACTS_TEST_LAYOUTS").map_or(16, |it| it.parse().unwrap());
    let (mut layouts, mut loaded, mut unbound) = (Layouts::new(), 0, 0);
    for round in 0..count {
        let (library, library_path) = layouts.draw(&round.to_string());
        let mut opener = Command::new(layouts.shop.at("open"));
        let real = opener.arg(&library).env("LD_LIBRARY_PATH", &library_path).output().unwrap();
        let said = String::from_utf8(real.stdout).unwrap();
        let mut ldd = Command::new("ldd");
        let listed = ldd.arg("-r").arg(&library).env("LD_LIBRARY_PATH", &library_path).output();
        let needs =
            judge(&Setting { library_path: Some(library_path), ..Setting::default() }, library);
        let story = format!("layout {round}: dlopen says {said}, and needs says {needs:#?}");
        assert_eq!(needs.loads, real.status.success(), "{story}");
        let mut closure = needs.libraries[0].needs.iter();
        if needs.loads {
            let files = closure.map(|need| PathBuf::from(need.path.as_ref().unwrap()));
            let expected: BTreeSet<_> = said.lines().map(PathBuf::from).collect();
            assert_eq!(files.collect::<BTreeSet<_>>(), expected, "{story}");
            loaded += 1;
        } else if said.contains("undefined symbol") {
            let listed = String::from_utf8(listed.unwrap().stdout).unwrap();
            let lines = listed.lines().filter_map(|line| line.strip_prefix("undefined symbol: "));
            let expected: BTreeSet<_> = lines.map(|line| &line[..2]).collect();
            let found = needs.libraries[0].undefined.iter().map(|it| it.symbol.as_str());
            assert_eq!(found.collect::<BTreeSet<_>>(), expected, "{story}");
            unbound += 1;
        } else {
            let status = match () {
                () if said.contains("version `V2' not found") => Status::TooOld,
                () if said.contains("cannot open shared object file") => Status::Missing,
                () => Status::Broken,
            };
            assert!(closure.any(|it| it.status == status && said.contains(&it.name)), "{story}");
        }
    }
    let summary = format!("of {count} layouts, {loaded} load and {unbound} lack only a symbol");
    println!("{summary}");
    assert!(loaded > count / 8 && loaded < count * 4 / 5 && unbound > 0, "{summary}");
}
