//! Removes from a `Machine` whatever identifies a host, a person or a single card, so that its
//! report can be shared.
//!
//! Each name gets a replacement of its own, which is the same wherever it occurs. So paths that
//! were equal stay equal, a UUID's prefix stays its prefix, and the rules find what they found
//! before.

use std::collections::HashMap;

use serde_json::Value;

use crate::machine::Machine;

const HOMES: [&str; 3] = ["/home/", "/Users/", WINDOWS_HOMES];
const WINDOWS_HOMES: &str = r"\Users\";
/// Google's Kubernetes installs the driver under `/home/kubernetes`, which is nobody's home.
const NOT_A_USER: &str = "kubernetes";
/// A user or host with one of these names keeps it. These words identify nobody, and the rules look
/// for them.
const SYSTEM_WORDS: [&str; 13] = [
    "GPU", "MIG", "compat", "cuda", "dev", "lib", "libcuda", "nvidia", "root", "so", "stubs",
    "usr", "wsl",
];
/// Fewer digits than these after `GPU-` are more likely a word than a UUID, and tell nothing.
const FEWEST_DIGITS: usize = 4;

/// The names that a machine's paths may hold, besides those of the folders under `/home`.
#[derive(Debug, Default)]
pub struct Personal {
    /// The home folder.
    pub home: Option<String>,
    /// The names of the user.
    pub users: Vec<String>,
    /// The name of the host.
    pub host: Option<String>,
}

impl Personal {
    /// The machine without these names, its host's name and its UUIDs.
    pub fn redact(&self, machine: &Machine) -> serde_json::Result<Machine> {
        let mut json = serde_json::to_value(Machine { host_name: None, ..machine.clone() })?;
        let home = self.home.as_deref().map(|home| home.trim_end_matches('/'));
        let mut users = Vec::new();
        let mut names = StandIns::default();
        // This user's home is replaced as a whole path, since a folder above it may name the site.
        if let Some(home) = home.filter(|home| home.contains(['/', '\\'])) {
            let user = home.rsplit(['/', '\\']).next().unwrap_or_default();
            let homes = if home.contains('/') { "/home/" } else { r"C:\Users\" };
            names.add(home, format!("{homes}{}", stand_in_for(user, &mut users)));
        }
        change_texts(&mut json, false, &mut |text, _| {
            for (folder, user) in homes_in(text) {
                let stand_in = stand_in_for(user, &mut users);
                names.add(&format!("{folder}{user}"), format!("{folder}{stand_in}"));
            }
        });
        for user in users.clone().iter().chain(&self.users) {
            let bare = user.rsplit(['/', '\\']).next().unwrap_or(user);
            if is_telling(bare) {
                names.add(bare, stand_in_for(user, &mut users));
            }
        }
        let hosts = machine.host_name.iter().chain(&self.host);
        for host in hosts.flat_map(|host| [host.as_str(), host.split('.').next().unwrap_or(host)]) {
            if is_telling(host) {
                names.add(host, "host".to_owned());
            }
        }
        let mut uuids = Uuids::default();
        change_texts(&mut json, false, &mut |text, is_variable| {
            *text = uuids.replace_in(text);
            // Only variables, paths and quoted texts are searched for names. Any other text may be
            // one of the format's own words, or the name of a card.
            if is_variable || text.contains(['/', '\\', '"']) {
                *text = names.replace_in(text);
            }
        });
        serde_json::from_value(json)
    }
}

fn is_telling(name: &str) -> bool {
    name.contains(char::is_alphabetic)
        && !SYSTEM_WORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
}

fn stand_in_for(user: &str, users: &mut Vec<String>) -> String {
    if !users.iter().any(|known| known == user) {
        users.push(user.to_owned());
    }
    format!("user{}", users.iter().take_while(|known| *known != user).count() + 1)
}

/// Each home folder that the text names, as the folder above it and the user's name.
fn homes_in(text: &str) -> impl Iterator<Item = (&'static str, &str)> {
    let homes = HOMES.into_iter().flat_map(move |folder| {
        let user_in =
            if folder == WINDOWS_HOMES { windows_user_at_start_of } else { user_at_start_of };
        text.split(folder).skip(1).map(move |rest| (folder, user_in(rest)))
    });
    homes.filter(|(_, name)| !name.is_empty() && *name != NOT_A_USER)
}

/// The user's name at the start of a path below `/home`. Large sites add a level, as in `b/bjones`,
/// `users/dave` and `AD.CORP/carol`, which is then taken as part of the name.
fn user_at_start_of(path: &str) -> &str {
    let is_end = |c: char| !(c.is_alphanumeric() || "._-@\\".contains(c));
    let name_at = |text: &str| {
        text.split(is_end).next().unwrap_or_default().trim_end_matches(['.', '\\']).len()
    };
    let (first, rest) = path.split_at(name_at(path));
    let is_level =
        first.chars().count() <= 2 || first == "users" || !first.contains(char::is_lowercase);
    match rest.strip_prefix('/').filter(|_| is_level).map(name_at) {
        Some(length @ 1..) => &path[..first.len() + 1 + length],
        _ => first,
    }
}

/// A Windows user's folder may have spaces in its name, and has a short name such as `JANEDO~1`.
fn windows_user_at_start_of(path: &str) -> &str {
    let is_end = |c: char| !(c.is_alphanumeric() || "._-@ ~'".contains(c));
    path.split(is_end).next().unwrap_or_default().trim_end_matches(['.', ' '])
}

/// Calls `change` on every string and key in the JSON. Its second argument says whether the string
/// is the value of an environment variable.
fn change_texts(json: &mut Value, is_variable: bool, change: &mut impl FnMut(&mut String, bool)) {
    match json {
        Value::String(text) => change(text, is_variable),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, false, change)),
        Value::Object(entries) => {
            for (mut key, mut value) in std::mem::take(entries) {
                change_texts(&mut value, is_variable || key == "variables", change);
                change(&mut key, false);
                entries.insert(key, value);
            }
        }
        _ => {}
    }
}

/// Names and what replaces them.
#[derive(Default)]
struct StandIns(Vec<(String, String)>);

impl StandIns {
    fn add(&mut self, name: &str, stand_in: String) {
        if !self.0.iter().any(|(known, _)| known == name) {
            self.0.push((name.to_owned(), stand_in));
        }
    }

    /// Replaces whole words in one pass, the longest name first, so that no stand-in is replaced again.
    fn replace_in(&self, mut rest: &str) -> String {
        let (mut done, mut is_in_word) = (String::new(), false);
        while let Some(next) = rest.chars().next() {
            let is_here = |(name, _): &&(String, String)| {
                let (start, after) = rest.split_at_checked(name.len()).unwrap_or_default();
                start.eq_ignore_ascii_case(name)
                    && !after.starts_with(char::is_alphabetic)
                    && !(name.ends_with(char::is_numeric) && after.starts_with(char::is_numeric))
                    && (!is_in_word || HOMES.iter().any(|folder| name.starts_with(folder)))
            };
            let (old, new) = match self.0.iter().filter(is_here).max_by_key(|(name, _)| name.len())
            {
                Some((name, stand_in)) => (&rest[..name.len()], stand_in.as_str()),
                None => (&rest[..next.len_utf8()], &rest[..next.len_utf8()]),
            };
            done.push_str(new);
            is_in_word = old.ends_with(char::is_alphanumeric);
            rest = &rest[old.len()..];
        }
        done
    }
}

/// Replaces UUIDs digit by digit. For each prefix that has been seen, this lists the digits that
/// followed it, and a digit is replaced according to its place in that list. The result therefore
/// shows only where two UUIDs first differ.
#[derive(Default)]
struct Uuids(HashMap<String, Vec<char>>);

impl Uuids {
    fn replace_in(&mut self, mut rest: &str) -> String {
        let mut done = String::new();
        while let Some(next) = rest.chars().next() {
            let is_part = |byte: &u8| byte.is_ascii_hexdigit() || *byte == b'-';
            let run = &rest[..rest.bytes().take(36).take_while(is_part).count()];
            let has_prefix = ["GPU-", "MIG-", "gpu-", "mig-"].iter().any(|it| done.ends_with(it));
            let is_whole = run.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
            if is_whole || has_prefix && run.len() >= FEWEST_DIGITS {
                done.extend(
                    run.char_indices().map(|(at, digit)| self.digit_after(&run[..at], digit)),
                );
                rest = &rest[run.len()..];
            } else {
                done.push(next);
                rest = &rest[next.len_utf8()..];
            }
        }
        done
    }

    fn digit_after(&mut self, start: &str, digit: char) -> char {
        if digit == '-' {
            return digit;
        }
        let seen = self.0.entry(start.to_owned()).or_default();
        if !seen.contains(&digit) {
            seen.push(digit);
        }
        let place = seen.iter().take_while(|&&earlier| earlier != digit).count();
        b"abcdef0123456789"[place % 16].into()
    }
}
