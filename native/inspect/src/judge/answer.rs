//! The answer of `check`, as plain data. These types' fields are the keys of its JSON.

use std::fmt;

use gpufacts_model::{ComputeCapability, CudaVersion};
use serde::Serialize;

use crate::application::Platform;
use crate::fatbin::{Listed, Outcome, TargetGpu, Verdict};
use crate::needs::{Needs, PassedOver, set_aside};

/// Whether an application works on some targets.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    /// True if there is no problem.
    pub passes: bool,
    /// The worst verdict on GPU code.
    pub verdict: Outcome,
    /// The verdict is `partial`, and some of a library's ordinary code is missing for a GPU.
    pub hole: bool,
    /// Each different kind of GPU under a driver.
    pub gpus: Vec<Column>,
    /// The libraries with GPU code, or else the named files.
    pub libraries: Vec<Row>,
    /// Everything that keeps the application from passing.
    pub problems: Vec<Problem>,
    /// The messages of the problems that are about loading.
    pub load_problems: Vec<String>,
    /// Which builds were chosen, and which libraries do not count, in whole sentences.
    pub notes: Vec<String>,
    /// What was not asked about, and so neither passes nor fails, in whole sentences.
    pub unjudged: Vec<String>,
    /// The files that were set aside.
    pub passed_over: Vec<PassedOver>,
    /// The answer about loading, if the system's files are known.
    pub needs: Option<Needs>,
    /// The newest CUDA major whose libraries the application calls.
    #[serde(skip)]
    pub(super) calls_cuda: Option<u32>,
}

/// One thing that keeps an application from passing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// What it is about.
    pub kind: ProblemKind,
    /// Whole sentences, with the remedy if one is known.
    pub message: String,
}

/// What a [`Problem`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ProblemKind {
    /// A saved machine cannot be read.
    Unreadable,
    /// A library will not load, or has no build for the platform.
    Loading,
    /// CUDA does not start on a machine.
    Machine,
    /// A library's CUDA is too new for the driver or the GPU.
    Runtime,
    /// The GPU cannot run a library's code, or some of its ordinary code.
    Code,
    /// The code runs, in a way that the user refuses.
    Refused,
    /// gpufacts cannot tell whether a library loads, or whether its code runs.
    Unknown,
    /// The application has no GPU code to judge.
    NoCode,
}

/// A GPU, with the worst verdict that any library gets on it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Column {
    pub compute_capability: ComputeCapability,
    pub cuda_version: Option<CudaVersion>,
    pub verdict: Outcome,
    /// The saved machines that have this GPU and driver.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<String>,
    /// The platform of those machines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub platform: Option<Platform>,
    #[serde(skip)]
    pub hole: bool,
    #[serde(skip)]
    pub gpu: TargetGpu,
}

/// A library, with the worst verdict that it gets on any GPU.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Row {
    pub path: String,
    pub targets: Vec<Listed>,
    #[serde(flatten)]
    pub worst: Verdict,
    /// Its verdict on each GPU for which it counts.
    pub gpus: Vec<Cell>,
}

/// A library's verdict on one GPU.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Cell {
    pub compute_capability: ComputeCapability,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The GPU's place in [`Check::gpus`].
    #[serde(skip)]
    pub column: usize,
}

impl Check {
    /// Adds a problem that the judge could not know of.
    pub fn fail(&mut self, kind: ProblemKind, message: String) {
        self.problems.push(Problem { kind, message });
        self.passes = false;
    }

    /// The worst library's verdict, whose reason names the library if there are several.
    pub fn worst(&self) -> Verdict {
        let each: Vec<_> =
            self.libraries.iter().map(|row| (row.path.as_str(), row.worst.clone())).collect();
        let worst = Verdict::of_all(&each);
        // A GPU for which no library counts has no cell.
        if worst.outcome < self.verdict { Verdict::no_code() } else { worst }
    }

    /// The lines that follow the verdicts: the notes, and the count of the files that were set aside.
    pub fn remarks(&self) -> Vec<String> {
        let searched = self.needs.iter().flat_map(Needs::searched);
        self.notes.iter().cloned().chain(searched).chain(set_aside(&self.passed_over)).collect()
    }

    /// The last line, which says whether the application passes and what was not judged.
    pub fn conclusion(&self) -> String {
        let is_doubt = |problem: &Problem| problem.kind >= ProblemKind::Unknown;
        let answer = match () {
            () if self.passes => "The check passes.",
            () if self.problems.iter().all(is_doubt) => {
                "The check fails, since gpufacts cannot tell."
            }
            () => "The check fails.",
        };
        [answer]
            .into_iter()
            .chain(self.unjudged.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// The answer without the verdicts that pass, for a log or an exception.
impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problems.iter().try_for_each(|problem| writeln!(f, "{}", problem.message))?;
        self.needs.iter().flat_map(|it| &it.install).try_for_each(|it| writeln!(f, "{it}"))?;
        self.remarks().iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        f.write_str(&self.conclusion())
    }
}
