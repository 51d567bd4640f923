//! `gpufacts pick`.

use std::io::{self, Write};
use std::path::PathBuf;

use gpufacts::{Pick, own_source};

use crate::advice;
use crate::needs::Application;
use crate::output::{Output, Report, printable};
use crate::progress::ProgressBar;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The builds to choose from: each a library, jar, wheel or folder
    #[arg(required = true, value_name = "BUILD")]
    builds: Vec<PathBuf>,
    #[command(flatten)]
    application: Application,
}

pub(crate) fn run(options: &Options, output: Output) -> io::Result<u8> {
    let pick = {
        let (bar, setting) = (ProgressBar::new(), options.application.setting());
        gpufacts::pick(&options.builds, &setting, &|path, done, all| bar.show(path, done, all))
    };
    let pick = pick.map_err(advice::for_scan)?;
    let source = own_source();
    if !output.json {
        // Standard output holds only the path, so that a script can use it as it is.
        _ = writeln!(io::stderr(), "{}{pick}", source.label());
    }
    output.print(source, &pick)?;
    Ok(pick.picked.is_none().into())
}

impl Report for Pick {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        self.picked.iter().try_for_each(|path| writeln!(out, "{}", printable(path)))
    }

    fn says_when_simulated(&self) -> bool {
        true
    }
}
