//! `gpufacts check`.

mod text;

use std::io;
use std::path::{Path, PathBuf};

use gpufacts::{
    CheckError, CheckRequest, ComputeCapability, CudaVersion, DriverRelease, FleetChoice,
    ProblemKind, Strictness, capability_named, driver_named,
};

use crate::advice;
use crate::needs::{Application, System};
use crate::output::Output;
use crate::progress::ProgressBar;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Libraries, object files, fatbins, cubins, PTX files, jars, wheels, tar files, folders or class paths
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    fleet: Choice,
    #[command(flatten)]
    system: System,
    #[command(flatten)]
    application: Application,
    /// Exit with 1 for this verdict too; repeat it for several
    #[arg(long, value_name = "VERDICT", value_delimiter = ',')]
    fail_on: Vec<Gate>,
    /// Exit with 1 for `jit` and `partial` too
    #[arg(long)]
    strict: bool,
}

/// The verdicts that `--fail-on` takes. `unknown` and `fails` give exit status 1 in any case, and are
/// accepted so that a script can list every verdict that it refuses.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Gate {
    Jit,
    Partial,
    Unknown,
    Fails,
}

#[derive(clap::Args)]
struct Choice {
    /// A GPU to judge for, such as sm_90, 8.6 or T4; repeat it for several [default: this machine's]
    #[arg(long = "for", value_name = "GPU", value_delimiter = ',', value_parser = capability_named)]
    capabilities: Vec<ComputeCapability>,
    /// The newest CUDA that the driver supports, such as 12.4 [default: this machine's, or with --for one that is new enough]
    #[arg(long, value_name = "VERSION")]
    cuda: Option<CudaVersion>,
    /// The driver's release, such as 535.104.05, which implies its newest CUDA
    #[arg(long, value_name = "RELEASE", value_parser = driver_named, conflicts_with = "cuda")]
    driver: Option<DriverRelease>,
    /// Judge for the GPUs and driver in this file, which `gpufacts report` saved; repeat it for several
    #[arg(long, value_name = "FILE", conflicts_with = "capabilities")]
    from: Vec<PathBuf>,
}

pub(crate) fn run(options: Options, output: Output) -> io::Result<u8> {
    let Options {
        files,
        fleet: Choice { capabilities, cuda, driver, from },
        system,
        application,
        fail_on,
        strict,
    } = options;
    let request = CheckRequest {
        files,
        setting: system.setting(&application),
        fleet: FleetChoice { capabilities, cuda, driver, from, own: Vec::new() },
        strictness: Strictness {
            refuses_jit: strict || fail_on.contains(&Gate::Jit),
            refuses_partial: strict || fail_on.contains(&Gate::Partial),
        },
    };
    let check = {
        let bar = ProgressBar::new();
        gpufacts::check(&request, &|path: &Path, done, total| bar.show(path, done, total))
    };
    let (check, source) = check.map_err(|error| match error {
        CheckError::Report(error) => advice::for_subject(error.into()),
        CheckError::Scan(error) => advice::for_scan(error),
    })?;
    output.print(source, &check)?;
    let is_unread = check.problems.iter().any(|problem| problem.kind == ProblemKind::Unreadable);
    Ok(if is_unread { crate::BAD_USAGE } else { (!check.passes).into() })
}
