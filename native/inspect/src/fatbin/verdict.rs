//! Sums up how each of a library's containers fares on a GPU as one verdict.

use std::fmt;

use serde::Serialize;

use super::explain::{self, Explanation};
use super::gpu::TargetGpu;
use super::library::Modules;
use super::tally::{Counts, Tally};

/// Whether code runs on a GPU, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// Every container has a cubin for the GPU.
    Runs,
    /// Some containers have only PTX for the GPU, so the first start is slow.
    Jit,
    /// Some containers have nothing for the GPU.
    Partial,
    /// There is no code that can be judged.
    Unknown,
    /// Nothing can be loaded.
    Fails,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Runs => "runs",
            Self::Jit => "jit",
            Self::Partial => "partial",
            Self::Unknown => "unknown",
            Self::Fails => "fails",
        })
    }
}

gpufacts_model::serialize_as_text!(Outcome);

/// An outcome, with why and what to do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// The answer.
    #[serde(rename = "verdict")]
    pub outcome: Outcome,
    /// Why that is the answer.
    pub reason: String,
    /// What to do, or `None` if nothing needs doing.
    pub remedy: Option<String>,
    /// The counts behind the answer.
    pub containers: Counts,
    /// For `partial`: what the GPU cannot use is the library's ordinary code, and not only its
    /// kernels for other GPUs.
    pub hole: bool,
    /// Of the containers that load from a cubin, how many have one for the GPU's own capability.
    #[serde(skip)]
    pub(crate) own_cubins: u64,
}

impl Verdict {
    /// The verdict where there is nothing to judge.
    pub(crate) fn no_code() -> Self {
        Self::unknown(explain::NO_CODE, None)
    }

    /// An `unknown` verdict.
    pub(crate) fn unknown(reason: &str, remedy: Option<&str>) -> Self {
        let explanation = (reason.to_owned(), remedy.map(str::to_owned));
        Self::new(Outcome::Unknown, explanation, Counts::default())
    }

    fn new(outcome: Outcome, (reason, remedy): Explanation, containers: Counts) -> Self {
        Self { outcome, reason, remedy, containers, hole: false, own_cubins: 0 }
    }

    /// Orders verdicts from best to worst.
    pub fn severity(&self) -> (Outcome, bool) {
        (self.outcome, self.hole)
    }

    /// Whether a program can be expected to run.
    pub fn passes(&self) -> bool {
        self.outcome <= Outcome::Partial && !self.hole
    }

    /// The worst of these libraries' verdicts, and the first one if they tie. If there are several
    /// libraries, the reason starts with that one's path.
    pub fn of_all(libraries: &[(&str, Self)]) -> Self {
        match libraries.iter().rev().max_by_key(|(_, verdict)| verdict.severity()) {
            None => Self::no_code(),
            Some((_, only)) if libraries.len() == 1 => only.clone(),
            Some((path, worst)) => {
                Self { reason: format!("{path}: {}", worst.reason), ..worst.clone() }
            }
        }
    }
}

impl Modules {
    /// Judges the library for a GPU.
    pub fn verdict(&self, gpu: TargetGpu) -> Verdict {
        let plain = self.verdict_without_variables(gpu.without_variables());
        if self.is_unlisted && (self.counted.is_empty() || plain.passes()) {
            return Verdict::unknown(explain::UNLISTED, Some(explain::UNLISTED_REMEDY));
        }
        if gpu == gpu.without_variables() || plain.outcome == Outcome::Fails {
            return plain;
        }
        let tally = self.tally(gpu);
        if tally.counts == plain.containers {
            return plain;
        }
        let explanation = explain::variables(&tally, gpu, plain.remedy.filter(|_| plain.hole));
        self.conclude(&tally, gpu, |_, _| explanation)
    }

    fn verdict_without_variables(&self, gpu: TargetGpu) -> Verdict {
        if let Some(verdict) = self.fails_by_its_driver(gpu) {
            return verdict;
        }
        let tally = self.tally(gpu);
        self.conclude(&tally, gpu, |outcome, hole| match outcome {
            Outcome::Runs => explain::runs(&tally, gpu),
            Outcome::Jit => explain::jit(&tally, gpu),
            Outcome::Partial => explain::partial(&tally, gpu, hole),
            Outcome::Unknown if tally.undecided == 0 => explain::only_lto(),
            Outcome::Unknown => explain::undecided(&tally, gpu),
            Outcome::Fails => explain::fails(self, &tally, gpu),
        })
    }

    /// The verdict where the driver rules out all the code, because it has dropped the GPU, does
    /// not know it yet, or is for an older major version of CUDA than the library.
    fn fails_by_its_driver(&self, gpu: TargetGpu) -> Option<Verdict> {
        let fails = |explanation, tally: Tally| {
            let unusable = tally.usable() + tally.counts.unusable;
            Some(Verdict::new(Outcome::Fails, explanation, Counts { cubin: 0, jit: 0, unusable }))
        };
        if let Some(last) = gpu.is_dropped_by_its_driver() {
            return fails(explain::dropped(gpu, last), self.tally(gpu));
        }
        let (level, first) = (gpu.level?, gpu.is_newer_than_its_driver());
        if first.is_none() && level.major >= self.toolkit {
            return None;
        }
        let tally = self.tally(gpu.with_any_driver());
        let explanation = match first {
            // If no driver would help, the real reason is that there is no code for this GPU.
            _ if tally.usable() == 0 => return None,
            Some(first) => explain::unknown_gpu(gpu, level, first, tally.level),
            None => explain::old_driver(gpu, self.toolkit, level, tally.level),
        };
        fails(explanation, tally)
    }

    fn conclude(
        &self,
        tally: &Tally,
        gpu: TargetGpu,
        explain: impl FnOnce(Outcome, bool) -> Explanation,
    ) -> Verdict {
        let outcome = match (tally.usable(), tally.counts.unusable, tally.undecided) {
            (1.., 1.., 1..) if !self.has_hole(gpu) && self.may_have_hole(gpu) => Outcome::Unknown,
            (1.., 1.., _) => Outcome::Partial,
            (0, 0, 0) | (.., 1..) => Outcome::Unknown,
            (0, ..) => Outcome::Fails,
            _ if tally.counts.jit > 0 => Outcome::Jit,
            _ => Outcome::Runs,
        };
        let hole = outcome == Outcome::Partial && self.has_hole(gpu);
        let verdict = Verdict::new(outcome, explain(outcome, hole), tally.counts);
        Verdict { hole, own_cubins: tally.own, ..verdict }
    }
}
