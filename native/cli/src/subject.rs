//! The options that say which machine a command is about.

use std::path::PathBuf;
use std::time::Duration;

use gpufacts::{Subject, parse_seconds};

/// The machine to answer for: this one, or one that `gpufacts report` saved.
#[derive(clap::Args, Default)]
pub(crate) struct MachineChoice {
    /// Answer for the machine in this file, which `gpufacts report` saved; - stands for standard input
    #[arg(long, value_name = "FILE", conflicts_with = "timeout")]
    from: Option<PathBuf>,
    #[command(flatten)]
    timeout: Timeout,
}

#[derive(clap::Args, Default)]
pub(crate) struct Timeout {
    /// Report what is known after this long, even if the driver or a file system hangs
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub(crate) timeout: Option<Duration>,
}

impl MachineChoice {
    /// The chosen machine. `root` is the command's `--root`, if it has that option.
    pub(crate) fn subject(&self, root: Option<&PathBuf>) -> Subject {
        self.from.clone().map_or_else(|| here_or_under(root), Subject::Saved)
    }

    pub(crate) fn timeout(&self) -> Option<Duration> {
        self.timeout.timeout
    }
}

pub(crate) fn here_or_under(root: Option<&PathBuf>) -> Subject {
    root.cloned().map_or(Subject::Here, Subject::Under)
}
