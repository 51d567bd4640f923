//! `gpufacts needs`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gpufacts::machine::Source;
use gpufacts::{Needs, Setting};

use crate::advice;
use crate::output::{Output, Report};
use crate::progress::ProgressBar;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Shared libraries, jars, wheels or folders
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Judge the unpacked image in this folder, and not this machine
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(flatten)]
    application: Application,
}

/// The options that say how the application loads its libraries.
#[derive(clap::Args)]
pub(crate) struct Application {
    /// A folder, jar or library that the application loads first; repeat it for several
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,
    /// Leave out the libraries that match, as in '*tensorrt*'; repeat it for several
    #[arg(long, value_name = "GLOB")]
    ignore: Vec<String>,
}

impl Application {
    pub(crate) fn setting(&self) -> Setting {
        Setting { with: self.with.clone(), ignore: self.ignore.clone(), ..Setting::default() }
    }
}

pub(crate) fn run(options: &Options, output: Output) -> io::Result<u8> {
    let setting = Setting { root: options.root.clone(), ..options.application.setting() };
    let needs = {
        let bar = ProgressBar::new();
        let progress = |path: &Path, done, total| bar.show(path, done, total);
        gpufacts::needs(&options.files, &setting, &progress)
    };
    let needs = needs.map_err(advice::for_scan)?;
    // The answer rests on real files even where the GPUs are simulated, so it gets no such label.
    output.print(Source::Process, &needs)?;
    Ok((!needs.loads).into())
}

impl Report for Needs {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{self}")
    }
}
