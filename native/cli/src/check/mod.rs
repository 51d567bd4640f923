//! `gpufacts check`.

mod fleet;
mod text;

use std::io;
use std::path::{Path, PathBuf};

use gpufacts::fatbin::{Gpu, Listed, Modules, Outcome, Verdict};
use gpufacts::inspection::inspect;
use gpufacts::needs::{Judge, Setting};
use gpufacts::{ComputeCapability, CudaVersion};
use serde::Serialize;

use crate::advice;
use crate::output::Output;
use crate::progress::ProgressBar;
use fleet::Member;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Libraries, object files, fatbins, cubins, PTX files, jars, wheels or folders
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    fleet: fleet::Choice,
    /// Leave out the files that match, as in '*tensorrt*'; repeat it for several
    #[arg(long, value_name = "GLOB")]
    ignore: Vec<String>,
    /// Exit with 1 for this verdict too; repeat it for several
    #[arg(long, value_name = "VERDICT", value_delimiter = ',')]
    fail_on: Vec<Gate>,
    /// Exit with 1 for `jit` and `partial` too
    #[arg(long)]
    strict: bool,
}

/// The verdicts that `--fail-on` takes. `unknown` and `fails` give exit status 1 in any case, and are
/// accepted so that a script can list every verdict that it refuses.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Gate {
    Jit,
    Partial,
    Unknown,
    Fails,
}

impl Options {
    fn accepts(&self, verdict: &Verdict) -> bool {
        let is_caught = |gate: &Gate| match gate {
            // A library that is `partial` can have PTX to compile as well.
            Gate::Jit => verdict.containers.jit > 0,
            Gate::Partial => verdict.outcome == Outcome::Partial,
            Gate::Unknown | Gate::Fails => false,
        };
        let gates = if self.strict { &[Gate::Jit, Gate::Partial][..] } else { &self.fail_on };
        verdict.passes() && !gates.iter().any(is_caught)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Check {
    verdict: Outcome,
    /// The verdict is `partial`, and some of a library's ordinary code is missing for a GPU.
    hole: bool,
    gpus: Vec<Column>,
    libraries: Vec<Row>,
    /// A line for each named file that will not load on this machine.
    load_problems: Vec<String>,
}

/// A GPU, with the worst verdict that any library gets on it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Column {
    compute_capability: ComputeCapability,
    cuda_version: Option<CudaVersion>,
    verdict: Outcome,
    /// The saved machines that have this GPU and driver.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    machines: Vec<String>,
    #[serde(skip)]
    hole: bool,
    #[serde(skip)]
    gpu: Gpu,
}

/// A library, with the worst verdict that it gets on any GPU.
#[derive(Serialize)]
struct Row {
    path: String,
    targets: Vec<Listed>,
    #[serde(flatten)]
    worst: Verdict,
    gpus: Vec<Cell>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Cell {
    compute_capability: ComputeCapability,
    #[serde(flatten)]
    verdict: Verdict,
}

pub(crate) fn run(options: &Options, output: Output) -> io::Result<u8> {
    let fleet = options.fleet.fleet()?;
    let (found, load_problems) = scan(options)?;
    let (members, without_gpu) = match fleet.members {
        Ok(members) => (members, Verdict::no_code()),
        Err(error) => {
            let reason = format!("There is no GPU to judge it for: {error}.");
            (Vec::new(), Verdict::unknown(&reason, Some(options.fleet.remedy_without_gpu())))
        }
    };
    let gpus: Vec<Gpu> = members.iter().map(|member| member.gpu).collect();
    let libraries: Vec<Row> =
        found.into_iter().map(|each| each.judge(&gpus, &without_gpu)).collect();
    let column = |(index, Member { gpu, machines }): (usize, Member)| {
        let cell = |row: &Row| row.gpus[index].verdict.severity();
        let (verdict, hole) = worst(libraries.iter().map(cell));
        let (compute_capability, cuda_version) = (gpu.capability, gpu.level);
        Column { compute_capability, cuda_version, verdict, machines, hole, gpu }
    };
    let gpus = members.into_iter().enumerate().map(column).collect();
    let (verdict, hole) = worst(libraries.iter().map(|row| row.worst.severity()));
    let mut cells = libraries.iter().flat_map(|row| &row.gpus);
    let passes = verdict <= Outcome::Partial && cells.all(|cell| options.accepts(&cell.verdict));
    output.print(fleet.source, &Check { verdict, hole, gpus, libraries, load_problems })?;
    Ok((!passes).into())
}

fn worst(severities: impl Iterator<Item = (Outcome, bool)>) -> (Outcome, bool) {
    severities.max().unwrap_or((Outcome::Unknown, false))
}

/// A library with GPU code, or a file that the user named and that holds no GPU code.
struct Found {
    path: String,
    targets: Vec<Listed>,
    modules: Option<Modules>,
}

impl Found {
    fn judge(self, gpus: &[Gpu], without_gpu: &Verdict) -> Row {
        let cell = |gpu: &Gpu| Cell {
            compute_capability: gpu.capability,
            verdict: self.modules.as_ref().map_or_else(Verdict::no_code, |code| code.verdict(*gpu)),
        };
        let gpus: Vec<Cell> = gpus.iter().map(cell).collect();
        let worst = match gpus.iter().rev().max_by_key(|cell| cell.verdict.severity()) {
            Some(cell) => cell.verdict.clone(),
            None if self.modules.is_some() => without_gpu.clone(),
            None => Verdict::no_code(),
        };
        Row { path: self.path, targets: self.targets, worst, gpus }
    }
}

/// Returns the libraries, and what keeps any of the files from loading on this machine.
fn scan(options: &Options) -> io::Result<(Vec<Found>, Vec<String>)> {
    let bar = ProgressBar::new();
    let progress = |path: &Path, done, total| bar.show(path, done, total);
    // The verdict is only about GPU code. So on a system whose loader gpufacts cannot judge, the
    // check goes on without the warnings about loading.
    let judge = options.fleet.is_this_machine().then(|| Judge::new(&Setting::default(), &progress));
    let judge = judge.and_then(Result::ok);
    let (mut found, mut load_problems) = (Vec::new(), Vec::new());
    for file in &options.files {
        let inspection = inspect(file, &options.ignore, judge.as_ref(), &progress);
        let inspection = inspection.map_err(advice::for_scan)?;
        if inspection.code.is_empty() && !inspection.is_ignored {
            let path = file.display().to_string();
            found.push(Found { path, targets: Vec::new(), modules: None });
        }
        found.extend(inspection.code.into_iter().map(|library| Found {
            path: library.path,
            targets: library.targets,
            modules: Some(library.modules),
        }));
        load_problems.extend(inspection.needs.and_then(|needs| needs.ok()?.obstacle()));
    }
    Ok((found, load_problems))
}
