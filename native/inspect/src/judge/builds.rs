//! The alternative builds that a jar holds under one name, of which the application loads one.

use std::collections::BTreeMap;

use gpufacts_model::{OperatingSystem, inert, shell_word};

use super::neighbours::Neighbours;
use super::runtime::is_for_cuda;
use crate::application::Binary;
use crate::binary::names::file_name;
use crate::fatbin::Outcome;

/// Libraries that lie side by side in each of several folders of a jar. They are chosen together, so
/// that half of one build and half of another cannot pass for a whole.
pub(super) struct Alternatives {
    /// For each folder, the indexes of its libraries.
    pub(super) builds: Vec<Vec<usize>>,
}

/// How well one file fares on a target. Less is better, and an earlier field weighs more.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Grade {
    pub(super) fails: bool,
    /// The user refuses its GPU code, although that would run.
    pub(super) is_refused: bool,
    /// The severity of its worst verdict, if it has GPU code.
    pub(super) worst: Option<(Outcome, bool)>,
}

/// Which builds count, and the sentence that says so.
pub(super) struct Choice<'all> {
    pub(super) counted: Vec<&'all [usize]>,
    pub(super) note: Option<String>,
    /// The builds for CUDA all fail, and one for the CPU does not.
    pub(super) problem: Option<String>,
}

impl Alternatives {
    pub(super) fn among(binaries: &[Binary], own: &[usize]) -> Vec<Self> {
        let mut copies = BTreeMap::<_, BTreeMap<&str, usize>>::new();
        for &at in own {
            let binary = &binaries[at];
            // In a wheel, two files of one name are two modules.
            if let Some((jar, _)) = binary.archive_and_entry()
                && binary.is_in_jar
                && !binary.is_in_wheel()
                && binary.is_loaded()
            {
                copies
                    .entry((jar, binary.name()))
                    .or_default()
                    .insert(binary.folder_and_name().0, at);
            }
        }
        let mut by_folders = BTreeMap::<Vec<&str>, Vec<Vec<usize>>>::new();
        for copies in copies.into_values().filter(|copies| copies.len() > 1) {
            let builds = by_folders.entry(copies.keys().copied().collect()).or_default();
            builds.resize(copies.len(), Vec::new());
            builds.iter_mut().zip(copies.values()).for_each(|(build, &at)| build.push(at));
        }
        by_folders.into_values().map(|builds| Self { builds }).collect()
    }

    /// Chooses the build whose worst library has the best grade. `verb` is the word for success.
    pub(super) fn choose(
        &self,
        neighbours: &Neighbours,
        verb: &str,
        grade: &dyn Fn(usize) -> Grade,
    ) -> Choice<'_> {
        let (binaries, builds) = (neighbours.binaries, self.builds.iter().map(Vec::as_slice));
        let (cuda, cpu): (Vec<_>, Vec<_>) = builds.partition(|it| has_cuda(neighbours, it));
        let best = |builds: &[&'_ [usize]]| {
            let worst = |at: usize| builds[at].iter().map(|&it| grade(it)).max();
            let graded = (0..builds.len()).filter_map(|at| Some((worst(at)?, at)));
            // Of equal builds the last is taken, which is usually the one for the newest CUDA.
            graded
                .rev()
                .filter(|&(grade, _)| !grade.fails)
                .min_by_key(|&(grade, _)| grade)
                .map(|(_, at)| at)
        };
        let (name, count) =
            (inert(binaries[self.builds[0][0]].folder_and_name().1), self.builds.len());
        let path = |build: &[usize]| inert(&binaries[build[0]].path);
        let candidates = if cuda.is_empty() { cpu.clone() } else { cuda.clone() };
        if let Some(at) = best(&candidates) {
            let note = format!(
                "Of {count} builds of {name}, the one that counts is {}.",
                path(candidates[at])
            );
            return Choice { counted: vec![candidates[at]], note: Some(note), problem: None };
        }
        let problem = best(&cpu).map(|at| {
            let kept = neighbours.with_needs(cpu[at].iter().copied());
            let for_cuda = neighbours.with_needs(cuda.concat());
            let mut ignored: Vec<String> =
                for_cuda.difference(&kept).map(|&it| ignore_option(&binaries[it])).collect();
            ignored.sort_unstable();
            format!(
                "Of {count} builds of {name}, only the build for the CPU {verb}: {}. If the \
                 application is meant to run without a GPU, accept that with {}.",
                path(cpu[at]),
                ignored.join(" ")
            )
        });
        let note = format!("Of {count} builds of {name}, one would do, and none {verb}.");
        Choice { counted: candidates, note: problem.is_none().then_some(note), problem }
    }
}

fn has_cuda(neighbours: &Neighbours, build: &[usize]) -> bool {
    let binaries = neighbours.binaries;
    // A build can reach CUDA through a library of some other jar, and then only its folder tells.
    let is_cuda_folder = |folder: &str| {
        let stem = folder.trim_end_matches(|c: char| c.is_ascii_digit() || ".-_".contains(c));
        stem == "cuda" || stem == "cu" && stem != folder
    };
    let entry = binaries[build[0]].archive_and_entry().map_or("", |(_, entry)| entry);
    entry.rsplit('/').skip(1).flat_map(|folder| folder.split('-')).any(is_cuda_folder)
        || neighbours
            .with_needs(build.iter().copied())
            .into_iter()
            .any(|at| is_for_cuda(&binaries[at]))
}

/// The option that leaves out one library of a jar.
fn ignore_option(library: &Binary) -> String {
    let (jar, entry) = library.archive_and_entry().unwrap_or_default();
    // A pattern with no slash would match the name in every folder.
    let pattern = match entry.contains('/') {
        true => entry.to_owned(),
        false => format!("{}!/{entry}", file_name(jar)),
    };
    format!("--ignore {}", shell_word(&pattern, OperatingSystem::HOST))
}
