//! `gpufacts require`.

use std::io::{self, Write};
use std::path::PathBuf;

use gpufacts::{Compliance, Requirement};

use crate::advice;
use crate::output::{Output, Report};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The items that must all hold, with commas between them
    #[arg(value_name = "SPEC")]
    requirement: Requirement,
    /// Judge the machine in this file, which `gpufacts report` saved; repeat it for several
    #[arg(long, value_name = "FILE")]
    from: Vec<PathBuf>,
}

pub(crate) fn run(options: &Options, output: Output) -> io::Result<u8> {
    let answer = gpufacts::require(&options.requirement, &options.from);
    let answer = answer.map_err(|error| advice::for_subject(error.into()))?;
    output.print(answer.source, &answer).map(|()| (!answer.met).into())
}

impl Report for Compliance {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.unmet.iter().try_for_each(|reason| writeln!(out, "{reason}"))?;
        writeln!(out, "The requirement is {}.", if self.met { "met" } else { "not met" })
    }
}
