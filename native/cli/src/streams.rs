//! `gpufacts streams`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;

use clap::ValueHint;
use gpufacts::machine::FailureName;
use gpufacts::streams::{Error, Launch, Pattern};
use gpufacts::{own_source, streams};
use serde::Serialize;

use crate::BAD_USAGE;
use crate::advice::{NAME_A_PROGRAM, advised};
use crate::exit_status::as_a_shell_gives;
use crate::output::{Output, Report};

/// Where the library that `streams` injects comes from. The binary and the jar each carry their own.
pub enum Injection<'host> {
    /// The library's bytes.
    Embedded(&'host [u8]),
    /// A function that writes the library to disk. The file must stay until the command has returned.
    Unpacked(&'host mut dyn FnMut() -> io::Result<PathBuf>),
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Exit with 1 if there are violations, and with 2 if nothing was checked
    #[arg(long)]
    fail: bool,
    /// Forbid the per-thread default stream as well as the legacy one
    #[arg(long)]
    forbid_per_thread: bool,
    /// Let a driver function or kernel use any stream; * stands for any text
    #[arg(long, value_name = "NAME")]
    allow: Vec<Pattern>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    exit_status: u8,
    #[serde(flatten)]
    report: streams::Report,
}

pub(crate) fn run(options: &Options, injection: Injection, output: Output) -> io::Result<u8> {
    let launch = Launch::prepare().map_err(explained)?;
    let library = match injection {
        Injection::Embedded(bytes) => launch.unpack(bytes).map_err(explained)?,
        Injection::Unpacked(unpack) => unpack()?,
    };
    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]);
    if output.json {
        // Standard output must hold only the JSON, so the program's own output goes elsewhere.
        command.stdout(io::stderr());
    }
    let outcome = launch.run(&mut command, &library, options.forbid_per_thread, &options.allow);
    let (status, report) = outcome.map_err(explained)?;
    let run = Run { exit_status: as_a_shell_gives(status), report };
    output.print(own_source(), &run).map(|()| run.status(options.fail))
}

/// Adds advice to an error, unless its message already gives the whole remedy.
fn explained(error: Error) -> io::Error {
    let advice = match &error {
        Error::Cuda(_) => "Run `gpufacts doctor` to learn why CUDA does not work.",
        Error::Search(_) => "Run `gpufacts doctor` to learn what holds up the search.",
        Error::Cupti { .. } if error.name() == FailureName::CuptiInUse => {
            return io::Error::other(error);
        }
        Error::Unsuitable { .. } | Error::Cupti { .. } => {
            "Point CUDA_HOME at a toolkit that suits the driver. `gpufacts toolkits` lists them."
        }
        Error::Program { .. } => NAME_A_PROGRAM,
        Error::Io { .. } => "Set TMPDIR to a folder that you can write to and run programs from.",
        Error::NotOffered => "Run the program on Linux to check its streams.",
        Error::NoCupti(_) | Error::AlreadyInjected(_) | Error::Interrupted(_) => {
            return io::Error::other(error);
        }
    };
    advised(error, advice)
}

impl Run {
    fn status(&self, fail: bool) -> u8 {
        let report = &self.report;
        if fail && !report.violations.is_empty() {
            1
        } else if self.exit_status != 0 {
            self.exit_status
        } else if !report.failures.is_empty() || fail && !report.saw_calls {
            BAD_USAGE
        } else {
            0
        }
    }
}

impl Report for Run {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        // The text is written in one piece, so that after a closed pipe nothing stays in the buffer
        // to make the final flush fail.
        out.write_all(format!("{}\n", self.report).as_bytes())
    }
}
