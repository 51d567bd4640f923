//! `gpufacts pick`.

use std::io::{self, Write};
use std::path::PathBuf;

use gpufacts::own_source;

use crate::advice;
use crate::needs::Application;
use crate::output::{Output, print_for_script, print_json, unless_reader_left};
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
    let file = pick.picked_file.as_deref();
    if output.json {
        if let Some(file) = file.filter(|file| file.to_str().is_none()) {
            let cause = format!(
                "the best build is {file:?}, and JSON cannot hold a name that is not UTF-8"
            );
            return Err(advice::advised(cause, "Rename that build, or leave --json out."));
        }
        print_json(source, &pick)?;
    } else {
        // Standard output holds only the path, so that a script can use it as it is.
        _ = writeln!(io::stderr(), "{}{pick}", source.label());
        unless_reader_left(file.map_or(Ok(()), print_for_script))?;
    }
    Ok(pick.picked.is_none().into())
}
