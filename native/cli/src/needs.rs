//! `gpufacts needs`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gpufacts::machine::Source;
use gpufacts::{Needs, Platform, Setting};

use crate::advice;
use crate::output::{Output, Report};
use crate::progress::ProgressBar;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Shared libraries, jars, wheels, tar files, folders or class paths
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    system: System,
    #[command(flatten)]
    application: Application,
}

/// The options that say on which system the application runs.
#[derive(clap::Args)]
pub(crate) struct System {
    /// Judge this image, and not this machine: a folder, a tar file from Docker, or an OCI layout
    #[arg(long, value_name = "IMAGE")]
    root: Option<PathBuf>,
    /// linux-x86_64, linux-aarch64 or windows-x86_64 [default: that of the image or machine]
    #[arg(long, value_name = "NAME")]
    platform: Option<Platform>,
}

impl System {
    pub(crate) fn setting(&self, application: &Application) -> Setting {
        Setting { root: self.root.clone(), platform: self.platform, ..application.setting() }
    }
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
    let setting = options.system.setting(&options.application);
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
