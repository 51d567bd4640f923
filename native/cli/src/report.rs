//! `gpufacts report`.

use std::io;
use std::path::PathBuf;

use crate::advice::{advised, for_subject};
use crate::output::unless_reader_left;
use crate::subject::{Timeout, here_or_under};

const STANDARD_OUTPUT: &str = "-";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Read the files under this folder, such as an unpacked image, and load nothing
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Replace the host's name, UUIDs, and all names in paths but the system's and NVIDIA's
    #[arg(long)]
    redact: bool,
    /// Also run a small kernel on each GPU, as `doctor --try` does, and save the outcome
    #[arg(long = "try", conflicts_with = "root")]
    try_kernel: bool,
    /// Write to this file; - stands for standard output
    #[arg(short, long, value_name = "FILE", default_value = STANDARD_OUTPUT, hide_default_value = true)]
    output: PathBuf,
    #[command(flatten)]
    timeout: Timeout,
}

/// Reports exist to describe broken machines, so the exit status is 0 however broken this one is.
pub(crate) fn run(options: &Options) -> io::Result<u8> {
    let subject = here_or_under(options.root.as_ref());
    let mut machine =
        gpufacts::whole_machine(&subject, options.timeout.timeout).map_err(for_subject)?;
    if options.try_kernel {
        machine = gpufacts::with_trial(machine, options.timeout.timeout);
    }
    let text = gpufacts::report_text(&machine, options.redact)?;
    match unless_reader_left(gpufacts::write_user_file(&options.output, &text)) {
        Ok(()) => Ok(0),
        Err(error) if options.output.as_os_str() == STANDARD_OUTPUT => Err(error),
        Err(error) => Err(advised(
            error,
            "Give -o a file in a folder that you can write to, or leave -o out to print.",
        )),
    }
}
