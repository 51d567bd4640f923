//! Decides which names of files and folders stay, and gives each of the others a placeholder.

use std::cmp::Reverse;

const KNOWN: &str = include_str!("../../../data/path-names.txt");
const PLACEHOLDER: &str = "name";
pub(super) const SEPARATORS: [char; 2] = ['/', '\\'];
/// A longer number is no part of a version, and may be a user's or a job's.
const MOST_DIGITS: usize = 4;

pub(super) struct Names {
    kept: Vec<String>,
    replaced: Vec<String>,
}

impl Names {
    /// Keeps these names as well as the known ones.
    pub(super) fn keeping(kept: Vec<String>) -> Self {
        Self { kept, replaced: Vec::new() }
    }

    /// Whether the name gives nothing away.
    fn keeps(&self, name: &str) -> bool {
        let is_drive = matches!(name.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic());
        is_drive
            || !name.contains(char::is_alphanumeric)
            || self.kept.iter().any(|kept| kept == name)
            || is_known(&name.to_lowercase())
    }

    /// Redacts a path, or a list of paths with one of the marks `between` them.
    pub(super) fn replace_in_paths(&mut self, text: &str, between: &[char]) -> String {
        let is_mark = |c: char| SEPARATORS.contains(&c) || between.contains(&c);
        let mut done = String::new();
        for piece in text.split_inclusive(is_mark) {
            // Stray quotes and spaces stay, since they can be the fault that the report shows.
            let name = piece.trim_matches(|c| is_mark(c) || "\"' ".contains(c));
            if self.keeps(name) {
                done.push_str(piece);
            } else {
                done.push_str(&piece.replacen(name, &self.placeholder(name), 1));
            }
        }
        done
    }

    /// Replaces the names that were met before and that would seem to be several words in prose.
    pub(super) fn replace_awkward_ones(&mut self, text: &str) -> String {
        let is_awkward = |name: &&String| name.contains([' ', '"', '`']);
        let mut awkward: Vec<String> = self.replaced.iter().filter(is_awkward).cloned().collect();
        awkward.sort_by_key(|name| Reverse(name.len()));
        let mut text = text.to_owned();
        for name in awkward {
            let placeholder = self.placeholder(&name);
            for mark in SEPARATORS {
                text = text.replace(&format!("{mark}{name}"), &format!("{mark}{placeholder}"));
                text = text.replace(&format!("{name}{mark}"), &format!("{placeholder}{mark}"));
            }
        }
        text
    }

    fn placeholder(&mut self, name: &str) -> String {
        let place = self.replaced.iter().take_while(|earlier| *earlier != name).count();
        let placeholder = format!("{PLACEHOLDER}{}", place + 1);
        if place == self.replaced.len() {
            self.replaced.push(name.to_owned());
            self.kept.push(placeholder.clone());
        }
        placeholder
    }
}

fn is_known(name: &str) -> bool {
    let is_version = |text: &str| text.chars().all(|c| c == '.' || c.is_ascii_digit());
    let name = match name.split_once(".so.") {
        Some((stem, version)) if is_version(version) => &name[..stem.len() + ".so".len()],
        _ => name,
    };
    let shape = shape(name);
    let lines = KNOWN.lines().filter(|line| !line.starts_with("# "));
    lines.flat_map(|line| line.split('|')).any(|known| known == name || known == shape)
}

/// The name with `#` for each number, and `#.#` for a version.
fn shape(name: &str) -> String {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let is_number = |run: &[u8]| run[0].is_ascii_digit() && run.len() <= MOST_DIGITS;
    let shape: Vec<u8> =
        runs.flat_map(|run| if is_number(run) { b"#" } else { run }).copied().collect();
    String::from_utf8_lossy(&shape).replacen("#.#.#", "#.#", 1)
}
