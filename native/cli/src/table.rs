//! Tables that fit the width of a terminal.
//!
//! A table that is too wide wraps its long text, and if that is not enough, hides its optional
//! columns. If it is still too wide, the columns that remain continue in further blocks below.

use std::io::{self, Write};

use anstyle::Style;
use comfy_table::{ColumnConstraint, Table, Width, presets};

use crate::output::printable;

/// The spaces between two columns.
const GAP: u16 = 2;
/// Every row is padded to the widest cell, so one huge text must not set that width. JSON has it whole.
const WIDEST_CELL: usize = 1000;

/// What may happen to a column when the table is too wide.
#[derive(Clone, Copy)]
pub(crate) enum Fit {
    /// The column is always shown whole.
    Keep,
    /// The column's text may wrap, but the column stays at least this wide.
    Wrap(u16),
    /// The column may be hidden. The one with the lowest number goes first.
    Hide(u8),
}

/// A cell's text, or a dash for an absent value.
pub(crate) fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// Writes aligned columns under a bold header, and returns the titles of the columns that it hid.
pub(crate) fn write<'title>(
    out: &mut dyn Write,
    limit: Option<usize>,
    columns: &[(&'title str, Fit)],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<Vec<&'title str>> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(columns.iter().map(|(title, _)| title));
    for row in rows {
        table.add_row(row.iter().map(|cell| shortened(printable(cell), WIDEST_CELL)));
    }
    let sizes = (columns.iter().zip(table.column_max_content_widths()).enumerate())
        .map(|(index, (&(_, fit), whole))| Size { index, fit, whole });
    let blocks = arrange(sizes.collect(), limit.unwrap_or(usize::MAX));
    for (number, block) in blocks.iter().enumerate() {
        if number > 0 {
            writeln!(out)?;
        }
        write_block(out, &mut table, block, limit.unwrap_or(usize::MAX))?;
    }
    let is_hidden = |index: &usize| blocks.iter().flatten().all(|size| size.index != *index);
    Ok((0..columns.len()).filter(is_hidden).map(|index| columns[index].0).collect())
}

/// The sentence that tells the reader which columns are hidden, if any are.
pub(crate) fn note_on(hidden: &[&str]) -> Option<String> {
    let titles = (!hidden.is_empty()).then(|| hidden.join(", "))?;
    Some(format!("Widen the terminal or use --json to see {titles}."))
}

/// Cuts text that has more than `most` characters, and marks the cut.
pub(crate) fn shortened(mut cell: String, most: usize) -> String {
    if let Some((end, _)) = cell.char_indices().nth(most) {
        cell.replace_range(end.., "...");
    }
    cell
}

/// The room that a column asks for.
#[derive(Clone, Copy)]
struct Size {
    index: usize,
    fit: Fit,
    /// The width of the column's widest cell.
    whole: u16,
}

impl Size {
    fn least(self) -> u16 {
        if let Fit::Wrap(least) = self.fit { least.min(self.whole) } else { self.whole }
    }
}

fn least_width(sizes: &[Size]) -> usize {
    sizes.iter().map(|size| usize::from(size.least() + GAP)).sum::<usize>() - usize::from(GAP)
}

/// Chooses the columns of each block. The first column names the rows, so every block repeats it.
fn arrange(mut sizes: Vec<Size>, limit: usize) -> Vec<Vec<Size>> {
    while least_width(&sizes) > limit {
        let ranks = sizes.iter().enumerate().filter_map(|(at, size)| match size.fit {
            Fit::Hide(rank) => Some((rank, at)),
            Fit::Keep | Fit::Wrap(_) => None,
        });
        let Some((_, at)) = ranks.min() else { break };
        sizes.remove(at);
    }
    let (mut blocks, mut block) = (Vec::new(), vec![sizes[0]]);
    for &size in &sizes[1..] {
        if block.len() > 1 && least_width(&block) + usize::from(GAP + size.least()) > limit {
            blocks.push(std::mem::replace(&mut block, vec![sizes[0]]));
        }
        block.push(size);
    }
    blocks.push(block);
    blocks
}

fn write_block(
    out: &mut dyn Write,
    table: &mut Table,
    block: &[Size],
    limit: usize,
) -> io::Result<()> {
    let mut spare = limit.saturating_sub(least_width(block));
    for column in table.column_iter_mut() {
        let constraint = match block.iter().find(|size| size.index == column.index) {
            None => ColumnConstraint::Hidden,
            Some(size) => {
                let extra = (size.whole - size.least()).min(spare.try_into().unwrap_or(u16::MAX));
                spare -= usize::from(extra);
                ColumnConstraint::Absolute(Width::Fixed(size.least() + extra + GAP))
            }
        };
        column.set_padding((0, GAP)).set_constraint(constraint);
    }
    for (index, line) in table.lines().enumerate() {
        let style = if index == 0 { Style::new().bold() } else { Style::new() };
        writeln!(out, "{style}{}{style:#}", line.trim_end())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const COLUMNS: [(&str, Fit); 4] =
        [("ID", Fit::Keep), ("NAME", Fit::Wrap(8)), ("SIZE", Fit::Hide(2)), ("KEY", Fit::Hide(1))];

    fn drawn(
        limit: Option<usize>,
        columns: &[(&'static str, Fit)],
        row: &[&str],
    ) -> (String, Vec<&'static str>) {
        let mut out = anstream::StripStream::new(Vec::new());
        let rows = [row.iter().map(ToString::to_string).collect()];
        let hidden = write(&mut out, limit, columns, rows).unwrap();
        (String::from_utf8(out.into_inner()).unwrap(), hidden)
    }

    fn card(limit: Option<usize>) -> (String, Vec<&'static str>) {
        drawn(limit, &COLUMNS, &["0", "Tesla P4 card", "8 GiB", "abcdef"])
    }

    #[test]
    fn a_table_with_room_is_whole() {
        let whole = "ID  NAME           SIZE   KEY\n0   Tesla P4 card  8 GiB  abcdef\n";
        assert_eq!(card(None), (whole.to_owned(), vec![]));
        assert_eq!(card(Some(32)), card(None));
    }

    #[test]
    fn long_text_wraps_before_a_column_is_hidden() {
        let wrapped = "ID  NAME      SIZE   KEY\n0   Tesla P4  8 GiB  abcdef\n    card\n";
        assert_eq!(card(Some(27)), (wrapped.to_owned(), vec![]));
    }

    #[test]
    fn columns_are_hidden_by_rank_and_their_room_is_used() {
        let text = "ID  NAME           SIZE\n0   Tesla P4 card  8 GiB\n";
        assert_eq!(card(Some(26)), (text.to_owned(), vec!["KEY"]));
        assert_eq!(card(Some(18)).1, ["SIZE", "KEY"]);
    }

    #[test]
    fn no_line_passes_a_limit_that_the_first_two_columns_fit() {
        for limit in 12..40 {
            assert!(card(Some(limit)).0.lines().all(|line| line.len() <= limit), "{limit}");
        }
        assert_eq!(card(Some(1)), card(Some(12)));
    }

    #[test]
    fn columns_that_must_be_kept_continue_below() {
        let columns = ["FILE", "7.5", "8.0", "9.0"].map(|title| (title, Fit::Keep));
        let text = "FILE  7.5   8.0\na.so  runs  jit\n\nFILE  9.0\na.so  fails\n";
        assert_eq!(drawn(Some(16), &columns, &["a.so", "runs", "jit", "fails"]).0, text);
    }

    #[test]
    fn a_wide_character_counts_as_two() {
        let name = "\u{663e}".repeat(8);
        let (text, _) = drawn(Some(12), &COLUMNS[..2], &["0", &name]);
        assert_eq!(text, format!("ID  NAME\n0   {0}\n    {0}\n", "\u{663e}".repeat(4)));
    }
}
