//! How reports reach standard output: as text for people, or as JSON.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use gpufacts::json;
use gpufacts::machine::Source;
pub(crate) use gpufacts::printable;
use serde::Serialize;

/// What a command prints. The fields that it serialises are the keys of the JSON document.
pub(crate) trait Report: Serialize {
    /// Writes the report for people. `out` drops styles in a pipe and under `NO_COLOR`.
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()>;

    /// Whether the text already says so when the machine is simulated, and needs no added line.
    fn says_when_simulated(&self) -> bool {
        false
    }
}

/// The form that the user asked for.
#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub(crate) json: bool,
}

impl Output {
    pub(crate) fn print(self, source: Source, report: &impl Report) -> io::Result<()> {
        if self.json {
            return print_json(source, report);
        }
        unless_reader_left(write_text(source, report))
    }
}

fn write_text(source: Source, report: &impl Report) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    if source == Source::Simulation && !report.says_when_simulated() {
        writeln!(out, "{}The CUDA driver and its GPUs are not real.", source.label())?;
    }
    report.write_text(&mut out)
}

pub(crate) fn print_json(source: Source, answer: &impl Serialize) -> io::Result<()> {
    unless_reader_left(writeln!(io::stdout(), "{}", json(source, answer)?))
}

/// A reader such as `head` may leave early. That is no error, and must not turn a "no" into exit 0.
pub(crate) fn unless_reader_left(written: io::Result<()>) -> io::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Prints a path byte for byte, unless a terminal would obey the control characters in it.
pub(crate) fn print_for_script(path: &Path) -> io::Result<()> {
    let mut out = io::stdout();
    if out.is_terminal() {
        return writeln!(out, "{}", printable(&path.to_string_lossy()));
    }
    out.write_all(&[path.as_os_str().as_encoded_bytes(), b"\n"].concat())
}
