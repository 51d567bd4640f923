//! `gpufacts doctor`.

use std::io::{self, Write};
use std::path::PathBuf;

use anstyle::AnsiColor;
use gpufacts::Diagnosis;

use crate::output::{Output, Report};
use crate::subject::MachineChoice;
use crate::table::{self, Fit};
use crate::{advice, terminal};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Read the files under this folder, such as an unpacked image, and load nothing
    #[arg(long, value_name = "DIR", conflicts_with = "from")]
    root: Option<PathBuf>,
    /// Also run a small kernel on each GPU, which takes half a gigabyte of its memory for a moment
    #[arg(long = "try", conflicts_with_all = ["from", "root"])]
    try_kernel: bool,
    #[command(flatten)]
    machine: MachineChoice,
}

pub(crate) fn run(options: &Options, output: Output) -> io::Result<u8> {
    let subject = options.machine.subject(options.root.as_ref());
    let timeout = options.machine.timeout();
    let diagnosis = if options.try_kernel {
        gpufacts::try_kernel(timeout)
    } else {
        gpufacts::diagnose(&subject, timeout).map_err(advice::for_subject)?
    };
    output.print(diagnosis.source(), &diagnosis).map(|()| (!diagnosis.usable).into())
}

impl Report for Diagnosis {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let style = if self.usable { AnsiColor::Green } else { AnsiColor::Red }.on_default().bold();
        writeln!(out, "{style}{}{style:#}\n{}", self.headline(), self.details())?;
        write_versions(out, self, terminal::width())
    }

    fn says_when_simulated(&self) -> bool {
        true
    }
}

/// Writes the lines that Java's text also ends with, or a table if they are too wide.
fn write_versions(out: &mut dyn Write, of: &Diagnosis, width: Option<usize>) -> io::Result<()> {
    const COLUMNS: [(&str, Fit); 3] =
        [("PART", Fit::Keep), ("VERSION", Fit::Keep), ("SOURCE", Fit::Wrap(24))];
    let lines = of.version_lines();
    if width.is_some_and(|width| lines.iter().any(|line| line.chars().count() > width)) {
        table::write(out, width, &COLUMNS, of.versions().map(Vec::from)).map(drop)
    } else {
        writeln!(out, "{}", lines.join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn versions(diagnosis: &Diagnosis, width: Option<usize>) -> String {
        let mut out = anstream::StripStream::new(Vec::new());
        write_versions(&mut out, diagnosis, width).unwrap();
        String::from_utf8(out.into_inner()).unwrap()
    }

    #[test]
    fn the_versions_become_a_table_only_where_they_are_too_wide() {
        let healthy: &[u8] = include_bytes!("../../../tests/reports/v1-h100.json");
        for report in [healthy, include_bytes!("../../../tests/reports/v1-modelled-broken.json")] {
            let diagnosis = Diagnosis::of(&gpufacts_model::report::parse(report).unwrap());
            let (whole, fitted) = (versions(&diagnosis, None), versions(&diagnosis, Some(80)));
            assert!(format!("{diagnosis}\n").ends_with(&whole));
            let (header, rows) = fitted.split_once('\n').unwrap();
            assert!(header.starts_with("PART") && rows.lines().all(|row| row.len() <= 80));
            let letters = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(letters(rows), letters(&whole));
            assert_eq!(versions(&diagnosis, Some(200)), whole);
        }
    }
}
