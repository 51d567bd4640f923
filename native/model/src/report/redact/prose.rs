//! Finds the paths in a message. Where a path's end is in doubt, more is taken for it rather than
//! less, since a garbled message does less harm than a name that slips through.

use super::names::{Names, SEPARATORS};

/// What follows a path in the messages of gpufacts and of the system's loader.
const ENDS: [&str; 7] = [": ", ", ", "; ", "`", "\"", " /", " did not "];
/// What follows these words is a path, even if it has no slash.
const LINK_TO: &str = "a link to ";
/// These have a slash, and are no path.
const WORDS: [&str; 3] = ["Input/output", "I/O", "and/or"];

pub(super) fn is_absolute(text: &str) -> bool {
    text.starts_with(SEPARATORS) || text.get(1..3).is_some_and(|it| it == ":\\" || it == ":/")
}

/// Redacts each path in the text. A quoted text counts as a list of paths with one of the marks
/// `between` them.
pub(super) fn replace_paths(text: &str, between: &[char], names: &mut Names) -> String {
    let text = names.replace_awkward_ones(text);
    let (mut done, mut rest) = (String::new(), text.as_str());
    while let Some(first) = rest.chars().next() {
        let word = rest.split([' ', '"', '`', '(']).next().unwrap_or_default();
        let (length, redacted) = if first == '"' {
            let quoted = quoted_start(rest);
            (quoted.len(), names.replace_in_paths(quoted, between))
        } else if word.is_empty() {
            (1, first.to_string())
        } else if looks_like_path(word) || done.ends_with(LINK_TO) {
            let path = path_start(rest, names);
            (path.len(), names.replace_in_paths(path, &[]))
        } else {
            (word.len(), word.to_owned())
        };
        done.push_str(&redacted);
        rest = &rest[length..];
    }
    done
}

fn looks_like_path(word: &str) -> bool {
    let is_library = word.contains(".so") || word.contains(".dll");
    (is_library || word.contains(SEPARATORS)) && !WORDS.contains(&word)
}

/// The quoted text at the start, as Rust's `{:?}` writes one.
fn quoted_start(text: &str) -> &str {
    let mut is_escaped = false;
    for (at, next) in text.char_indices().skip(1) {
        if next == '"' && !is_escaped {
            return &text[..=at];
        }
        is_escaped = next == '\\' && !is_escaped;
    }
    text
}

/// The path at the start of the text, which is never empty.
fn path_start<'text>(text: &'text str, names: &Names) -> &'text str {
    let ends = ENDS.iter().filter_map(|end| text.find(end)).filter(|&at| at > 0);
    let longest = &text[..ends.min().unwrap_or(text.len())];
    let last_name = longest.rfind(SEPARATORS).map_or(0, |at| at + 1);
    let without_stop = |name: &'text str| name.trim_end_matches(['.', ')', ':']);
    let name = &longest[last_name..];
    // A name may have spaces, but a known name ends before other words if it is a file's, or an item
    // in a list.
    let first_word = without_stop(name.split(' ').next().unwrap_or_default());
    let is_whole = first_word.contains('.') || name[first_word.len()..].starts_with(" and ");
    let name = if names.keeps(name) {
        name
    } else if is_whole && names.keeps(first_word) {
        first_word
    } else {
        without_stop(name)
    };
    &longest[..last_name + name.len()]
}
