//! Finds the paths in a message. Where a path's end is in doubt, more is taken for it rather than
//! less, since a garbled message does less harm than a name that slips through.

use super::names::{Names, SEPARATORS};

/// These close a sentence of gpufacts that has one path, so all that comes before them is that path.
const CLOSINGS: [&str; 3] =
    [", which does not exist", ", which holds no toolkit", " did not return"];
/// What follows a path in other messages of gpufacts and of the system's loader. A bare comma or colon
/// is not among them, since a name may have one.
const ENDS: [&str; 10] = [
    " /",
    ", $",
    ", and for a toolkit in ",
    ", and in the chosen toolkit",
    " and Python's site-packages",
    " and the system's library folders",
    " is not an OpenCL driver",
    ". Install one",
    " has no .icd file",
    ": cannot open shared object file",
];
/// A name with one of these endings, and perhaps a version after it, is the last of its path.
const FILE_ENDINGS: [&str; 5] = [".so", ".dll", ".icd", ".json", ".conf"];
/// The sentence's own marks, which may stand right after a path.
const STOPS: [char; 5] = ['.', ',', ':', ';', ')'];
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
            let is_in_command = done.matches('`').count() % 2 == 1;
            let path = path_start(rest, is_in_command);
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
fn path_start(text: &str, is_in_command: bool) -> &str {
    let closing = CLOSINGS.iter().filter_map(|closing| text.rfind(closing)).max();
    if let Some(at) = closing.filter(|&at| at > 0) {
        return &text[..at];
    }
    let ends = ENDS.iter().filter_map(|end| text.find(end));
    let end_of_command = text.find('`').filter(|_| is_in_command);
    let after_file = text.match_indices(' ').map(|(at, _)| at).find(|&at| is_file(&text[..at]));
    let end = ends.chain(end_of_command).chain(after_file).filter(|&at| at > 0).min();
    let longest = &text[..end.unwrap_or(text.len())];
    match longest.trim_end_matches(STOPS) {
        "" => longest,
        path => path,
    }
}

fn is_file(path: &str) -> bool {
    let bare =
        path.trim_end_matches(STOPS).trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
    FILE_ENDINGS.iter().any(|ending| bare.ends_with(ending))
}
