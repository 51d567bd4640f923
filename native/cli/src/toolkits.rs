//! `gpufacts toolkits`.

use std::io::{self, Write};
use std::path::PathBuf;

use gpufacts::Subject;
use gpufacts::machine::{Search, Toolkit};

use crate::advice::{advised, for_subject};
use crate::output::{Output, Report, printable};
use crate::subject::MachineChoice;
use crate::table::{self, Fit, or_dash};
use crate::terminal;

const COLUMNS: [(&str, Fit); 5] = [
    ("VERSION", Fit::Keep),
    // A wrapped path is hard to copy, so the other columns give way first.
    ("ROOT", Fit::Wrap(71)),
    ("FOUND BY", Fit::Hide(2)),
    ("PARTS", Fit::Hide(3)),
    ("VERSION FROM", Fit::Hide(1)),
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Search under this folder, such as an unpacked image, and run nothing
    #[arg(long, value_name = "DIR", conflicts_with = "from")]
    root: Option<PathBuf>,
    #[command(flatten)]
    machine: MachineChoice,
}

/// An empty list is an answer too, so the exit status is 0 whether or not there is a toolkit.
pub(crate) fn run(options: &Options, output: Output) -> io::Result<u8> {
    let subject = options.machine.subject(options.root.as_ref());
    let (source, search) =
        gpufacts::toolkits_of(&subject, options.machine.timeout()).map_err(for_subject)?;
    let advice = if matches!(subject, Subject::Saved(_)) {
        "Run `gpufacts toolkits` on the machine that the report came from."
    } else {
        "If a file system is slow, allow more time with --timeout SECONDS."
    };
    let search = search.map_err(|error| advised(error, advice))?;
    output.print(source, &search).map(|()| 0)
}

impl Report for Search {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.toolkits.is_empty() {
            writeln!(
                out,
                "No CUDA toolkit was found. If the machine has one, set CUDA_HOME there."
            )?;
        } else {
            let rows = self.toolkits.iter().map(row);
            let hidden = table::write(out, terminal::width(), &COLUMNS, rows)?;
            table::note_on(&hidden).iter().try_for_each(|note| writeln!(out, "{note}"))?;
        }
        self.notes
            .iter()
            .try_for_each(|note| writeln!(out, "Note: {}", printable(&note.to_string())))
    }
}

fn row(toolkit: &Toolkit) -> Vec<String> {
    let parts = [
        ("nvcc", &toolkit.nvcc),
        ("cudart", &toolkit.cudart),
        ("nvrtc", &toolkit.nvrtc),
        ("cupti", &toolkit.cupti),
        ("libdevice", &toolkit.libdevice),
    ];
    let present: Vec<&str> =
        parts.iter().filter_map(|(name, file)| file.as_ref().and(Some(*name))).collect();
    vec![
        or_dash(toolkit.version),
        toolkit.root.display().to_string(),
        toolkit.found_by.clone(),
        or_dash((!present.is_empty()).then(|| present.join(" "))),
        or_dash(toolkit.version_source.as_ref().and_then(|file| Some(file.file_name()?.display()))),
    ]
}
