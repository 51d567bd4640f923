//! What is known of popular projects, from `data/projects.txt`, which explains each kind of row.

use std::str::SplitWhitespace;
use std::sync::LazyLock;

use gpufacts_watch::glob::matches;

static ROWS: LazyLock<Vec<[&str; 3]>> = LazyLock::new(|| {
    let lines = gpufacts_model::PROJECTS_TABLE.lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split('|').collect::<Vec<_>>().try_into().ok()).collect()
});

/// The last column of the row of this kind that has the name.
fn row(kind: &str, name: &str) -> Option<SplitWhitespace<'static>> {
    let has_name = |names: &str| names.split(' ').any(|pattern| matches(pattern, name));
    ROWS.iter().find(|row| row[0] == kind && has_name(row[1])).map(|row| row[2].split_whitespace())
}

fn lists(kind: &str, library: &str, symbol: &str) -> bool {
    row(kind, library).into_iter().flatten().any(|pattern| matches(pattern, symbol))
}

pub(crate) fn is_optional(library: &str) -> bool {
    row("optional", library).is_some()
}

/// The library that the application also unpacks under this name.
pub(crate) fn original_of(alias: &str) -> Option<&'static str> {
    row("alias", alias)?.next()
}

pub(crate) fn opened_later(library: &str) -> impl Iterator<Item = &'static str> + use<> {
    row("opens", library).into_iter().flatten()
}

/// The patterns of the libraries that one opens later if they are there.
pub(crate) fn may_open(library: &str) -> impl Iterator<Item = &'static str> + use<> {
    row("may-open", library).into_iter().flatten()
}

/// Whether the library is a part of another, which opens it later.
pub(crate) fn is_part(library: &str) -> bool {
    let mut rows = ROWS.iter().filter(|row| row[0] == "opens" || row[0] == "may-open");
    rows.any(|row| row[2].split(' ').any(|pattern| matches(pattern, library)))
}

pub(crate) fn is_for_cuda(library: &str) -> bool {
    row("cuda", library).is_some()
}

pub(crate) fn has_unlisted_code(library: &str) -> bool {
    row("unlisted", library).is_some()
}

pub(crate) fn is_the_jvms(library: &str) -> bool {
    row("jvm", library).is_some()
}

pub(crate) fn defines(library: &str, symbol: &str) -> bool {
    lists("defines", library, symbol)
}

pub(crate) fn is_an_interpreters(symbol: &str) -> bool {
    row("interpreter", symbol).is_some()
}

pub(crate) fn excuses(library: &str, symbol: &str) -> bool {
    lists("excused", library, symbol)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_its_columns_and_a_kind_that_is_read() {
        let lines = gpufacts_model::PROJECTS_TABLE.lines().filter(|line| !line.starts_with('#'));
        assert_eq!(lines.count(), ROWS.len());
        let kinds = "optional alias opens may-open cuda unlisted jvm defines interpreter excused";
        assert!(ROWS.iter().all(|row| kinds.split(' ').any(|kind| kind == row[0])));
    }
}
