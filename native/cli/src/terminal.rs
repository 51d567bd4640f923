//! How wide the text on standard output may be.

use std::num::NonZeroU16;
use std::{env, io};

/// The width that `COLUMNS` sets, or else the terminal's. A pipe or a file has no limit of its own,
/// so a script that reads the output gets all of it.
pub(crate) fn width() -> Option<usize> {
    let stated = env::var("COLUMNS").ok().and_then(|text| text.parse::<NonZeroU16>().ok());
    let measured = || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0);
    stated.map(NonZeroU16::get).or_else(measured).map(usize::from)
}
