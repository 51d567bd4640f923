//! Decides which of an application's files count on a platform, and why the others do not.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use gpufacts_model::inert;

use super::builds::{Alternatives, Grade};
use super::neighbours::Neighbours;
use super::runtime::is_for_cuda;
use crate::application::{Application, Binary, Built, Platform};
use crate::needs::PassedOver;
use crate::projects;

/// An application's files, sorted for one platform. Each file is an index into its binaries.
pub(super) struct Layout {
    pub(super) platform: Platform,
    /// The user named no platform, so a library that has no build for this one is no fault.
    pub(super) is_assumed: bool,
    own: Vec<usize>,
    alternatives: Vec<Alternatives>,
    /// For each library that has no build for the platform, its other builds.
    orphans: Vec<Vec<usize>>,
}

/// The files that count on one target.
#[derive(Default)]
pub(super) struct Selection {
    pub(super) counted: BTreeSet<usize>,
    /// The platform's own files that do not count, each with the reason.
    spared: BTreeMap<usize, &'static str>,
    /// The libraries for CUDA that have no build for the platform, in whole sentences.
    pub(super) without_build: Vec<String>,
    /// The libraries of which only the build for the CPU works, in whole sentences.
    pub(super) only_for_cpu: Vec<String>,
    pub(super) notes: Vec<String>,
}

impl Layout {
    pub(super) fn new(
        binaries: &[Binary],
        platform: Platform,
        is_assumed: bool,
        takes: &dyn Fn(Built) -> bool,
    ) -> Self {
        let is_own = |binary: &Binary| binary.built == Built::Anywhere || takes(binary.built);
        // A build that the user left out still shows that the library exists for this platform.
        let stems: HashSet<String> =
            binaries.iter().filter(|it| takes(it.built)).map(Binary::stem).collect();
        let (mut own, mut orphans) = (Vec::new(), BTreeMap::<_, Vec<usize>>::new());
        for (at, binary) in binaries.iter().enumerate().filter(|(_, binary)| !binary.is_ignored) {
            if is_own(binary) {
                own.push(at);
            } else if binary.is_loaded() && !stems.contains(&binary.stem()) {
                orphans.entry(binary.stem()).or_default().push(at);
            }
        }
        let alternatives = Alternatives::among(binaries, &own);
        Self { platform, is_assumed, own, alternatives, orphans: orphans.into_values().collect() }
    }

    pub(super) fn own(&self) -> &[usize] {
        &self.own
    }

    /// The files that must be read whole to tell whether they are for CUDA.
    pub(super) fn in_doubt(&self, binaries: &[Binary]) -> Vec<usize> {
        let builds = self.alternatives.iter().flat_map(|it| &it.builds).flatten();
        let builds = Neighbours::among(binaries, &self.own).with_needs(builds.copied());
        let unclear = builds.iter().filter(|&&at| !is_for_cuda(&binaries[at]));
        let orphans = self.orphans.iter().flatten().filter(|&&at| binaries[at].built != Built::MAC);
        unclear.chain(orphans).copied().collect()
    }

    /// `verb` is the word for a library that does not fail.
    pub(super) fn select(
        &self,
        binaries: &[Binary],
        verb: &str,
        grade: &dyn Fn(usize) -> Grade,
    ) -> Selection {
        let mut selection =
            Selection { counted: self.own.iter().copied().collect(), ..Selection::default() };
        let (neighbours, mut chosen) = (Neighbours::among(binaries, &self.own), HashSet::new());
        for alternatives in &self.alternatives {
            let choice = alternatives.choose(&neighbours, verb, grade);
            chosen.extend(choice.counted.into_iter().flatten().copied());
            for &at in alternatives.builds.iter().flatten().filter(|at| !chosen.contains(at)) {
                selection.spare(at, "Another build of it counts.");
            }
            selection.notes.extend(choice.note);
            selection.only_for_cpu.extend(choice.problem);
        }
        selection.follow_needs(&neighbours, &chosen);
        for &at in &self.own {
            let binary = &binaries[at];
            if !binary.is_named && projects::is_optional(&binary.name()) && grade(at).fails {
                selection.spare(at, "It is optional, and does not work there.");
                selection.notes.push(format!(
                    "{} is optional and does not work there, so it does not count. Name that path \
                     to see what it lacks.",
                    inert(&binary.path)
                ));
            }
        }
        self.account_for_orphans(binaries, &mut selection);
        selection
    }

    fn account_for_orphans(&self, binaries: &[Binary], selection: &mut Selection) {
        let (platform, mut harmless) = (self.platform, Vec::new());
        for builds in &self.orphans {
            let is_needed = |at: &&usize| {
                let binary = &binaries[**at];
                is_for_cuda(binary) && (binary.is_named || !projects::is_optional(&binary.name()))
            };
            match builds.iter().find(is_needed).map(|&at| &binaries[at]) {
                Some(_) if self.is_assumed => {
                    selection.counted.extend(builds.iter().filter(is_needed))
                }
                Some(Binary { path, built, .. }) => selection.without_build.push(inert(&format!(
                    "{path} is a library for CUDA on {built}, and has no build for {platform}. Use \
                     a release that has one, or leave it out with --ignore."
                ))),
                None => harmless.push(inert(binaries[builds[0]].folder_and_name().1)),
            }
        }
        if !harmless.is_empty() && !self.is_assumed {
            selection.notes.push(format!(
                "These have no build for {platform}, which is no fault since they do not use CUDA: {}.",
                harmless.join(", ")
            ));
        }
    }
}

impl Selection {
    fn spare(&mut self, at: usize, reason: &'static str) {
        self.counted.remove(&at);
        self.spared.insert(at, reason);
    }

    /// A library counts as those beside it do that need it. So one that only a spared build needs is
    /// spared, and one that a counted library needs counts, whichever build it belongs to.
    fn follow_needs(&mut self, neighbours: &Neighbours, chosen: &HashSet<usize>) {
        for at in neighbours.with_needs(self.spared.keys().copied()) {
            if !chosen.contains(&at) && !self.spared.contains_key(&at) {
                self.spare(at, "Only a build that does not count needs it.");
            }
        }
        for at in neighbours.with_needs(self.counted.iter().copied()) {
            self.spared.remove(&at);
            self.counted.insert(at);
        }
    }
}

/// Every file that was not `judged`, with the reason.
pub(super) fn passed_over(
    application: &Application,
    selections: &[&Selection],
    is_judged: &dyn Fn(usize) -> bool,
) -> Vec<PassedOver> {
    let mut files = Vec::new();
    for (at, binary) in application.binaries.iter().enumerate().filter(|&(at, _)| !is_judged(at)) {
        let ignored = binary.is_ignored && !binary.is_beside;
        let reason = match selections.iter().find_map(|selection| selection.spared.get(&at)) {
            _ if ignored => "It matches a pattern to ignore.".to_owned(),
            _ if binary.is_beside => "It only lies beside the library that was named.".to_owned(),
            Some(&reason) => reason.to_owned(),
            None if binary.built == Built::Anywhere => "It is no shared library.".to_owned(),
            None if !binary.is_loaded() => "It is a program.".to_owned(),
            None => format!("It is for {}.", binary.built),
        };
        files.push(PassedOver { path: binary.path.clone(), reason, ignored });
    }
    let other = |(path, reason): &(String, &str)| PassedOver {
        path: path.clone(),
        reason: (*reason).to_owned(),
        ignored: false,
    };
    files.extend(application.others.iter().map(other));
    files
}

/// These sentences without repeats, in their order.
pub(super) fn distinct<'all>(all: impl Iterator<Item = &'all String>) -> Vec<String> {
    let mut seen = HashSet::new();
    all.filter(|sentence| seen.insert(*sentence)).cloned().collect()
}
