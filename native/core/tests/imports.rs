//! Tests that imports run one way: in each crate under `native/`, no modules with the same parent
//! lead back to each other. Code under `#[cfg(test)]` is left out.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The names from a crate's root down to a module or an item.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Imports {
    /// Each module, with each path that it spells out.
    mentions: BTreeSet<(ItemPath, ItemPath)>,
    /// The path that each `use` stands for, so that a re-export counts for the module behind it.
    aliases: BTreeMap<ItemPath, ItemPath>,
}

fn tokens(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == word
}

fn child(parent: &[String], name: &impl ToString) -> ItemPath {
    [parent, &[name.to_string()]].concat()
}

/// The paths that the tokens start with, each with the name that a `use` would give it. There are
/// several if the path ends in braces.
fn paths(from: &[String], rest: &[TokenTree]) -> Vec<(ItemPath, Option<String>)> {
    match rest {
        [TokenTree::Ident(name), after @ ..] => {
            let path = match name.to_string().as_str() {
                "crate" => Vec::new(),
                "self" => from.to_vec(),
                "super" => from[..from.len().saturating_sub(1)].to_vec(),
                _ => child(from, name),
            };
            match after {
                [a, b, more @ ..] if is_word(a, ":") && is_word(b, ":") => paths(&path, more),
                [word, alias, ..] if is_word(word, "as") => vec![(path, Some(alias.to_string()))],
                _ => vec![(path.clone(), path.last().cloned())],
            }
        }
        [TokenTree::Group(list), ..] => {
            let list = tokens(list.stream());
            list.split(|it| is_word(it, ",")).flat_map(|item| paths(from, item)).collect()
        }
        _ => vec![(from.to_vec(), None)],
    }
}

fn is_test_attribute(token: &TokenTree) -> bool {
    let TokenTree::Group(group) = token else { return false };
    if group.delimiter() != Delimiter::Bracket {
        return false;
    }
    let text = group.stream().to_string().replace(' ', "");
    text == "cfg(test)" || text.starts_with("cfg(all(test,")
}

fn ends_item(token: &TokenTree) -> bool {
    is_word(token, ";")
        || matches!(token, TokenTree::Group(it) if it.delimiter() == Delimiter::Brace)
}

impl Imports {
    /// `folder` is where the files of the module's children are.
    fn read_file(&mut self, file: &Path, module: &[String], folder: &Path) {
        let code = fs::read_to_string(file).unwrap().parse().unwrap();
        self.read(&tokens(code), module, folder);
    }

    fn read(&mut self, code: &[TokenTree], module: &[String], folder: &Path) {
        let mut at = 0;
        while at < code.len() {
            match &code[at..] {
                [attribute, rest @ ..] if is_test_attribute(attribute) => {
                    at += rest.iter().position(ends_item).map_or(rest.len(), |end| end + 1);
                }
                [word, TokenTree::Ident(name), body, ..] if is_word(word, "mod") => {
                    let (inner, folder) = (child(module, name), folder.join(name.to_string()));
                    if let TokenTree::Group(body) = body {
                        self.read(&tokens(body.stream()), &inner, &folder);
                    }
                    for file in [folder.with_extension("rs"), folder.join("mod.rs")] {
                        if file.exists() {
                            self.read_file(&file, &inner, &folder);
                        }
                    }
                    at += 2;
                }
                [word, rest @ ..] if is_word(word, "use") => {
                    for (path, name) in paths(module, rest) {
                        self.aliases.extend(name.map(|name| (child(module, &name), path.clone())));
                        self.mentions.insert((module.to_vec(), path));
                    }
                    at += rest.iter().position(|it| is_word(it, ";")).unwrap_or(0);
                }
                // This is the second word of `super::super`.
                [_, ..]
                    if at >= 3
                        && is_word(&code[at - 3], "super")
                        && is_word(&code[at], "super") => {}
                rest @ [word, ..] if is_word(word, "crate") || is_word(word, "super") => {
                    let found = paths(module, rest).into_iter();
                    self.mentions.extend(found.map(|(path, _)| (module.to_vec(), path)));
                }
                [TokenTree::Group(group), ..] => self.read(&tokens(group.stream()), module, folder),
                _ => {}
            }
            at += 1;
        }
    }

    /// The siblings between which a mention passes, unless it stays within one line of descent.
    fn crossing(&self, from: &[String], to: &[String]) -> Option<(String, String)> {
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        let (own, other) = (from.get(..=shared)?, to.get(..=shared)?);
        match self.aliases.get(other).filter(|behind| !behind.starts_with(other)) {
            Some(behind) => self.crossing(from, &[behind, &to[shared + 1..]].concat()),
            None => Some((own.join("::"), other.join("::"))),
        }
    }
}

/// Each import that is part of a cycle in the crate with this root file.
fn cycles(root: &Path) -> Vec<String> {
    let mut imports = Imports::default();
    imports.read_file(root, &[], root.parent().unwrap());
    let edges: BTreeSet<_> =
        imports.mentions.iter().filter_map(|(from, to)| imports.crossing(from, to)).collect();
    let leads_to = |start: &String, goal: &String| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![start]);
        while let Some(module) = next.pop() {
            if seen.insert(module) {
                next.extend(edges.iter().filter(|(from, _)| from == module).map(|(_, to)| to));
            }
        }
        seen.contains(goal)
    };
    let tied = edges.iter().filter(|(from, to)| leads_to(to, from));
    tied.map(|(from, to)| format!("{from} -> {to}")).collect()
}

#[test]
fn no_modules_of_a_crate_import_each_other() {
    let crates = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap();
    let roots = crates.map(|entry| entry.unwrap().path().join("src/lib.rs"));
    let roots: Vec<PathBuf> = roots.filter(|root| root.exists()).collect();
    assert!(roots.len() >= 9, "{roots:?}");
    let found = roots.iter().map(|root| (root, cycles(root)));
    let tied: Vec<_> = found.filter(|(_, cycles)| !cycles.is_empty()).collect();
    assert!(tied.is_empty(), "{tied:#?}");
}

#[test]
fn a_cycle_is_found_however_it_is_spelled() {
    let cycles_in = |code: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("lib.rs"), code).unwrap();
        fs::write(folder.path().join("a.rs"), "use crate::{b::{self, B}, c};").unwrap();
        cycles(&folder.path().join("lib.rs"))
    };
    for b in [
        "use super::a::A;",
        "fn f() { println!(\"{}\", crate::a::f()); }",
        "mod deep { type T = super::super::a::A; }",
        "use crate::Renamed;",
        "#[cfg(test)] mod tests {} use crate::a::*;",
    ] {
        let code = format!("mod a; pub use a::A as Renamed; mod b {{ {b} }}");
        assert_eq!(cycles_in(&code), ["a -> b", "b -> a"], "{b}");
    }
    assert_eq!(cycles_in("mod a; mod b { use crate::d; } mod d { use crate::a; }").len(), 3);
    let nested = "mod m { mod x { use super::y; } mod y { use crate::m::x; } }";
    assert_eq!(cycles_in(nested), ["m::x -> m::y", "m::y -> m::x"]);
    let harmless = "mod a; mod b { /// crate::a\n #[cfg(test)] mod tests { use crate::a; } }";
    assert_eq!(cycles_in(harmless), [""; 0]);
}
