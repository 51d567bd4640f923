//! Says whether the GPU code in some files runs on a fleet of GPUs.

mod fleet;

use std::path::PathBuf;

pub use fleet::FleetChoice;
use fleet::Member;
use gpufacts_host::UnreadableReport;
use gpufacts_inspect::fatbin::{Listed, Modules, Outcome, TargetGpu, Verdict};
use gpufacts_inspect::needs::{Judge, Setting};
use gpufacts_inspect::{Progress, ScanError, inspect};
use gpufacts_model::machine::Source;
use gpufacts_model::{ComputeCapability, CudaVersion};
use serde::Serialize;

/// What to check, for which GPUs, and how strictly.
pub struct CheckRequest {
    /// Libraries, archives and folders.
    pub files: Vec<PathBuf>,
    /// Patterns for the files to leave out.
    pub ignore: Vec<String>,
    /// The GPUs to judge for.
    pub fleet: FleetChoice,
    /// Whether code that the driver must compile fails the check.
    pub refuses_jit: bool,
    /// Whether a `partial` verdict fails the check even without a hole.
    pub refuses_partial: bool,
}

impl CheckRequest {
    fn accepts(&self, verdict: &Verdict) -> bool {
        // A library that is `partial` can have PTX to compile as well.
        let is_refused = self.refuses_jit && verdict.containers.jit > 0
            || self.refuses_partial && verdict.outcome == Outcome::Partial;
        verdict.passes() && !is_refused
    }
}

/// An input of a check cannot be read.
#[derive(Debug)]
pub enum CheckError {
    /// It is a saved machine.
    Report(UnreadableReport),
    /// It is a file to check.
    Scan(ScanError),
}

/// The answer of a check.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Check {
    pub verdict: Outcome,
    /// The verdict is `partial`, and some of a library's ordinary code is missing for a GPU.
    pub hole: bool,
    pub gpus: Vec<Column>,
    pub libraries: Vec<Row>,
    /// A line for each named file that will not load on this machine.
    pub load_problems: Vec<String>,
    #[serde(skip)]
    pub passes: bool,
    #[serde(skip)]
    pub source: Source,
}

/// A GPU, with the worst verdict that any library gets on it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Column {
    pub compute_capability: ComputeCapability,
    pub cuda_version: Option<CudaVersion>,
    pub verdict: Outcome,
    /// The saved machines that have this GPU and driver.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<String>,
    #[serde(skip)]
    pub hole: bool,
    #[serde(skip)]
    pub gpu: TargetGpu,
}

/// A library, with the worst verdict that it gets on any GPU.
#[derive(Serialize)]
#[allow(missing_docs)]
pub struct Row {
    pub path: String,
    pub targets: Vec<Listed>,
    #[serde(flatten)]
    pub worst: Verdict,
    pub gpus: Vec<Cell>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Cell {
    pub compute_capability: ComputeCapability,
    #[serde(flatten)]
    pub verdict: Verdict,
}

/// Judges each library that has GPU code on each GPU of the fleet.
pub fn check(request: &CheckRequest, progress: Progress) -> Result<Check, CheckError> {
    let fleet = request.fleet.fleet().map_err(CheckError::Report)?;
    let (found, load_problems) = scan(request, progress).map_err(CheckError::Scan)?;
    let (members, without_gpu) = match fleet.members {
        Ok(members) => (members, Verdict::no_code()),
        Err(error) => {
            let reason = format!("There is no GPU to judge it for: {error}.");
            (Vec::new(), Verdict::unknown(&reason, Some(request.fleet.remedy_without_gpu())))
        }
    };
    let gpus: Vec<TargetGpu> = members.iter().map(|member| member.gpu).collect();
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
    let passes = verdict <= Outcome::Partial && cells.all(|cell| request.accepts(&cell.verdict));
    Ok(Check { verdict, hole, gpus, libraries, load_problems, passes, source: fleet.source })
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
    fn judge(self, gpus: &[TargetGpu], without_gpu: &Verdict) -> Row {
        let cell = |gpu: &TargetGpu| Cell {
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
fn scan(
    request: &CheckRequest,
    progress: Progress,
) -> Result<(Vec<Found>, Vec<String>), ScanError> {
    // The verdict is only about GPU code. So on a system whose loader gpufacts cannot judge, the
    // check goes on without the warnings about loading.
    let judge = request.fleet.is_this_machine().then(|| Judge::new(&Setting::default(), progress));
    let judge = judge.and_then(Result::ok);
    let (mut found, mut load_problems) = (Vec::new(), Vec::new());
    for file in &request.files {
        let inspection = inspect(file, &request.ignore, judge.as_ref(), progress)?;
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
