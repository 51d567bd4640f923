//! Puts an application's platform, loading, runtime and GPU code together, for each target.

use std::collections::{BTreeMap, BTreeSet};

use gpufacts_model::inert;

use super::answer::{Cell, Check, Column, Problem, ProblemKind, Row};
use super::builds::Grade;
use super::loading::Loading;
use super::runtime;
use super::selection::{Layout, Selection, distinct, passed_over};
use crate::application::{Application, Binary, Platform};
use crate::binary::walk::ScanError;
use crate::fatbin::{Library, Outcome, TargetGpu, Verdict};
use crate::needs::Needs;
use crate::projects;

/// A machine on which the application must work, or several that are alike.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    /// Its platform, if that is known.
    pub platform: Option<Platform>,
    /// Its kinds of GPU, or else the sentence that says why there are none, and the remedy.
    pub gpus: Result<Vec<TargetGpu>, (String, &'static str)>,
    /// The names of the saved machines that it stands for.
    pub machines: Vec<String>,
}

/// Which verdicts the user refuses, although a program would run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Strictness {
    /// Code that the driver must compile fails the check.
    pub refuses_jit: bool,
    /// A `partial` verdict fails the check even without a hole.
    pub refuses_partial: bool,
}

impl Strictness {
    fn problem(self, verdict: &Verdict) -> Option<ProblemKind> {
        // A library that is `partial` can have PTX to compile as well.
        let is_refused = self.refuses_jit && verdict.containers.jit > 0
            || self.refuses_partial && verdict.outcome == Outcome::Partial;
        match verdict.outcome {
            Outcome::Unknown => Some(ProblemKind::Unknown),
            _ if !verdict.passes() => Some(ProblemKind::Code),
            _ => is_refused.then_some(ProblemKind::Refused),
        }
    }
}

pub(super) struct Gate<'all> {
    pub(super) application: &'all Application,
    pub(super) loading: Option<Loading<'all>>,
    pub(super) strictness: Strictness,
    /// The paths that the user named and did not leave out.
    pub(super) named: Vec<String>,
}

/// What the targets have added to the answer so far.
#[derive(Default)]
struct Findings {
    columns: Vec<Column>,
    /// For each library with GPU code that counts somewhere, its verdict in each column.
    cells: BTreeMap<usize, BTreeMap<usize, Verdict>>,
    problems: Vec<Problem>,
}

impl Findings {
    fn fail(&mut self, kind: ProblemKind, target: &Target, message: &str) {
        let message = match &target.machines[..] {
            [] => message.to_owned(),
            machines => format!("On {}: {message}", inert(&machines.join(", "))),
        };
        self.problems.push(Problem { kind, message });
    }

    fn column(&mut self, gpu: TargetGpu, target: &Target) -> usize {
        let platform = target.platform.filter(|_| !target.machines.is_empty());
        let known = self.columns.iter().position(|it| (it.gpu, it.platform) == (gpu, platform));
        let at = known.unwrap_or_else(|| {
            self.columns.push(Column {
                compute_capability: gpu.capability,
                cuda_version: gpu.level,
                verdict: Outcome::Runs,
                machines: Vec::new(),
                platform,
                hole: false,
                gpu,
            });
            self.columns.len() - 1
        });
        self.columns[at].machines.extend(target.machines.iter().cloned());
        at
    }

    fn worsen(&mut self, column: usize, severity: (Outcome, bool)) {
        let column = &mut self.columns[column];
        (column.verdict, column.hole) = severity.max((column.verdict, column.hole));
    }
}

impl Gate<'_> {
    pub(super) fn judge(self, targets: Vec<(&Target, &Layout)>) -> Result<Check, ScanError> {
        let mut found = Findings::default();
        let selections: Vec<Selection> = targets
            .iter()
            .map(|(target, layout)| self.judge_one(target, layout, &mut found))
            .collect();
        let all: Vec<&Selection> = selections.iter().collect();
        let counted: BTreeSet<usize> = all.iter().flat_map(|it| &it.counted).copied().collect();
        let mut notes = distinct(all.iter().flat_map(|it| &it.notes));
        notes.extend(self.unlisted(&counted));
        let libraries = self.rows(&found, &targets);
        let calls_cuda = counted.iter().filter_map(|&at| Some(self.cuda_of(at)?.0)).max();
        let passed_over = passed_over(self.application, &all, &|at| counted.contains(&at));
        let unjudged = self.unjudged(&targets, &found);

        let on_system = targets
            .iter()
            .zip(&selections)
            .filter(|((_, layout), _)| self.loading_for(layout).is_some());
        let on_system: Vec<&Selection> = on_system.map(|(_, selection)| selection).collect();
        let needs = self.loading.map(|loading| loading.conclude(&on_system)).transpose()?;
        let mut problems = found.problems;
        problems.extend(needs.as_ref().and_then(problem_of_loading));
        problems.sort_by_key(|problem| problem.kind);
        let mut seen = BTreeSet::new();
        problems.retain(|problem| seen.insert(problem.message.clone()));

        let columns = found.columns.iter().map(|column| (column.verdict, column.hole));
        let (verdict, hole) = columns.max().unwrap_or((Outcome::Unknown, false));
        let about_loading = problems.iter().filter(|problem| problem.kind == ProblemKind::Loading);
        Ok(Check {
            passes: problems.is_empty() && verdict <= Outcome::Partial,
            load_problems: about_loading.map(|problem| problem.message.clone()).collect(),
            gpus: found.columns,
            verdict,
            hole,
            libraries,
            problems,
            notes,
            unjudged,
            passed_over,
            needs,
            calls_cuda,
        })
    }

    fn judge_one(&self, target: &Target, layout: &Layout, found: &mut Findings) -> Selection {
        let (gpus, loading) =
            (target.gpus.as_deref().unwrap_or_default(), self.loading_for(layout));
        let grade = |at: usize| {
            let verdicts: Vec<Verdict> =
                gpus.iter().filter_map(|&gpu| Some(self.code(at)?.modules.verdict(gpu))).collect();
            Grade {
                fails: loading.is_some_and(|loading| !loading.loads(at))
                    || gpus.iter().any(|&gpu| self.runtime_fault(at, gpu).is_some())
                    || !verdicts.iter().all(Verdict::passes),
                is_refused: verdicts.iter().any(|it| self.strictness.problem(it).is_some()),
                worst: verdicts.iter().map(Verdict::severity).max(),
            }
        };
        let selection = layout.select(&self.application.binaries, "works", &grade);

        if let Some(image) = self.loading.as_ref().map(Loading::platform)
            && image != layout.platform
        {
            let message =
                format!("The image is for {image}, so it does not run on {}.", layout.platform);
            found.fail(ProblemKind::Loading, target, &message);
        }
        for message in selection.without_build.iter().chain(&selection.only_for_cpu) {
            found.fail(ProblemKind::Loading, target, message);
        }
        if let Err((why, remedy)) = &target.gpus {
            found.fail(ProblemKind::Machine, target, &format!("{} {remedy}", inert(why)));
        }
        for &at in selection.counted.iter().filter(|&&at| self.code(at).is_some()) {
            found.cells.entry(at).or_default();
        }
        gpus.iter().for_each(|&gpu| self.judge_gpu(gpu, target, &selection, found));
        selection
    }

    fn judge_gpu(
        &self,
        gpu: TargetGpu,
        target: &Target,
        selection: &Selection,
        found: &mut Findings,
    ) {
        let column = found.column(gpu, target);
        let (mut has_code, mut too_new) = (false, Vec::new());
        for &at in &selection.counted {
            let path = inert(&self.binary(at).path);
            let verdict = self.code(at).map(|code| code.modules.verdict(gpu));
            // A verdict that fails says the same, or something that weighs more.
            if verdict.as_ref().is_none_or(|verdict| verdict.outcome != Outcome::Fails) {
                too_new.extend(self.runtime_fault(at, gpu).map(|fault| format!("{path} {fault}")));
            }
            let Some(verdict) = verdict else { continue };
            if let Some(kind) = self.strictness.problem(&verdict) {
                let Verdict { outcome, reason, remedy, .. } = &verdict;
                let remedy = remedy.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
                let message =
                    format!("{path} on {}: {outcome}: {}{remedy}", gpu.capability, inert(reason));
                found.fail(kind, target, &message);
            }
            has_code = true;
            found.worsen(column, verdict.severity());
            found.cells.entry(at).or_default().insert(column, verdict);
        }
        if let Some((first, others)) = too_new.split_first() {
            let others = match others.len() {
                0 => String::new(),
                count => format!(" The CUDA of {count} more is too new as well."),
            };
            found.fail(ProblemKind::Runtime, target, &format!("{first}{others}"));
        }
        if !has_code {
            found.worsen(column, (Outcome::Unknown, false));
            found.fail(ProblemKind::NoCode, target, &Verdict::no_code().reason);
        }
    }

    fn binary(&self, at: usize) -> &Binary {
        &self.application.binaries[at]
    }

    /// A file's GPU code, unless it is one of NVIDIA's libraries whose code is known not to be listed.
    fn code(&self, at: usize) -> Option<&Library> {
        let binary = self.binary(at);
        binary
            .code
            .as_ref()
            .filter(|it| !it.targets.is_empty() || !projects::has_unlisted_code(&binary.name()))
    }

    fn unlisted(&self, counted: &BTreeSet<usize>) -> Vec<String> {
        let is_unlisted = |at: &&usize| {
            self.code(**at).is_none() && projects::has_unlisted_code(&self.binary(**at).name())
        };
        let note = |&at: &usize| {
            let path = inert(&self.binary(at).path);
            format!("{path} keeps its GPU code in a form of NVIDIA's own, which is not judged.")
        };
        counted.iter().filter(is_unlisted).map(note).collect()
    }

    fn loading_for(&self, layout: &Layout) -> Option<&Loading<'_>> {
        self.loading.as_ref().filter(|loading| loading.platform() == layout.platform)
    }

    fn cuda_of(&self, at: usize) -> Option<(u32, String)> {
        let mut names = self.binary(at).needed();
        names.push(self.binary(at).soname());
        let further = self.loading.iter().flat_map(|loading| loading.needed(at));
        let (major, name) = runtime::cuda_of(names.iter().map(String::as_str).chain(further))?;
        Some((major, inert(name)))
    }

    fn runtime_fault(&self, at: usize, gpu: TargetGpu) -> Option<String> {
        self.cuda_of(at).and_then(|(major, name)| runtime::fault(major, &name, gpu))
    }

    fn rows(&self, found: &Findings, targets: &[(&Target, &Layout)]) -> Vec<Row> {
        let cell = |(column, verdict): (usize, Verdict)| Cell {
            compute_capability: found.columns[column].compute_capability,
            verdict,
            column,
        };
        if found.cells.is_empty() {
            let cells =
                || (0..found.columns.len()).map(|at| cell((at, Verdict::no_code()))).collect();
            let row = |path: &String| Row {
                path: path.clone(),
                targets: Vec::new(),
                worst: Verdict::no_code(),
                gpus: cells(),
            };
            return self.named.iter().map(row).collect();
        }
        let without_gpu = match targets.iter().find_map(|(target, _)| target.gpus.as_ref().err()) {
            Some((why, remedy)) => Verdict::unknown(why, Some(remedy)),
            None => Verdict::no_code(),
        };
        let row = |(&at, verdicts): (&usize, &BTreeMap<usize, Verdict>)| {
            let worst = verdicts.values().rev().max_by_key(|verdict| verdict.severity());
            Row {
                path: self.binary(at).path.clone(),
                targets: self.code(at).map(|code| code.targets.clone()).unwrap_or_default(),
                worst: worst.unwrap_or(&without_gpu).clone(),
                gpus: verdicts.clone().into_iter().map(cell).collect(),
            }
        };
        found.cells.iter().map(row).collect()
    }

    fn unjudged(&self, targets: &[(&Target, &Layout)], found: &Findings) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.loading.is_none() {
            sentences
                .push("Loading was not judged: name the system's files with --root.".to_owned());
        }
        if found.columns.iter().any(|column| column.cuda_version.is_none()) {
            sentences.push("The driver was taken to be new enough.".to_owned());
        }
        let has_others =
            |platform| self.application.binaries.iter().any(|it| it.built.is_other_than(platform));
        if let Some((_, layout)) =
            targets.iter().find(|(_, it)| it.is_assumed && has_others(it.platform))
        {
            sentences.push(format!(
                "No --platform was named, so the builds for {} count where there are any.",
                layout.platform
            ));
        }
        sentences
    }
}

fn problem_of_loading(needs: &Needs) -> Option<Problem> {
    if let Some(message) = needs.failure() {
        return Some(Problem { kind: ProblemKind::Loading, message });
    }
    let library = needs.libraries.iter().find(|library| library.unknown)?;
    let why = library.problem.as_deref().unwrap_or_default();
    let message = inert(&format!("gpufacts cannot tell whether {} loads. {why}", library.path));
    Some(Problem { kind: ProblemKind::Unknown, message })
}
