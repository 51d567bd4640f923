//! `gpufacts needs`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gpufacts::machine::Source;
use gpufacts::{Needs, Platform, Search, Setting, with_own_gpus};

use crate::advice;
use crate::output::{Output, Report, print_for_script, print_json, unless_reader_left};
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
    /// Print the LD_LIBRARY_PATH, or on Windows the PATH, under which it loads
    #[arg(long)]
    library_path: bool,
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
    /// Count the libraries that CudaLibraries.load() would find and load
    #[arg(long)]
    load_cuda: bool,
    /// A folder for that search to try first, which implies --load-cuda; repeat it for several
    #[arg(long, value_name = "FOLDER")]
    search: Vec<PathBuf>,
}

impl System {
    pub(crate) fn setting(&self, application: &Application) -> Setting {
        let is_searched = self.load_cuda || !self.search.is_empty();
        let search = is_searched.then(|| Search { folders: self.search.clone(), gpus: Vec::new() });
        Setting {
            root: self.root.clone(),
            search,
            platform: self.platform,
            ..application.setting()
        }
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
    let mut setting = options.system.setting(&options.application);
    if options.library_path {
        setting.search.get_or_insert_default();
    }
    let setting = with_own_gpus(setting);
    if options.library_path {
        return print_library_path(&options.files, &setting, output);
    }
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

/// Standard output holds only the value, so that a script can use it as it is.
fn print_library_path(files: &[PathBuf], setting: &Setting, output: Output) -> io::Result<u8> {
    let answer = gpufacts::library_path(files, setting, &|_, _, _| ()).map_err(advice::for_scan)?;
    match &answer.library_path {
        _ if output.json => print_json(Source::Process, &answer)?,
        Some(value) => unless_reader_left(print_for_script(value.as_ref()))?,
        None => _ = writeln!(io::stderr(), "{}", answer.needs),
    }
    Ok(answer.library_path.is_none().into())
}

impl Report for Needs {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{self}")
    }
}
