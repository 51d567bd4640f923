//! `gpufacts usage`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::Command;
use std::thread;
use std::time::Duration;

use clap::ValueHint;
use gpufacts::{Usage, own_source, parse_seconds, start_meter, wait_passing_signals_on};

use crate::advice::{NAME_A_PROGRAM, advised};
use crate::exit_status::as_a_shell_gives;
use crate::output::{Output, Report};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How long to measure, if there is no program
    #[arg(long, value_name = "N", default_value = "5", value_parser = parse_seconds, conflicts_with = "command")]
    seconds: Duration,
    /// A program to measure from its start to its end, and its arguments
    #[arg(trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

pub(crate) fn run(options: &Options, output: Output) -> io::Result<u8> {
    // As under `time`, a program runs even where there is nothing to measure.
    let meter = start_meter(Vec::new())
        .map_err(|failure| writeln!(io::stderr(), "gpufacts: No GPU is measured. {failure}"));
    let Some((program, arguments)) = options.command.split_first() else {
        let Ok(meter) = meter else { return Ok(1) };
        thread::sleep(options.seconds);
        let usage = meter.read();
        let is_measured = usage.gpus.iter().all(|gpu| gpu.busy_percent.is_some());
        return output.print(own_source(), &usage).map(|()| (!is_measured).into());
    };
    let status = Command::new(program).args(arguments).spawn().and_then(wait_passing_signals_on);
    let status = status
        .map_err(|error| advised(format!("cannot run {program:?}: {error}"), NAME_A_PROGRAM))?;
    if let Ok(usage) = meter.map(|meter| meter.read()) {
        let text = match output.json {
            true => gpufacts::json(own_source(), &usage)?,
            false => format!("{}{usage}", own_source().label()),
        };
        _ = writeln!(io::stderr(), "{text}");
    }
    Ok(as_a_shell_gives(status))
}

impl Report for Usage {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{self}")
    }
}
