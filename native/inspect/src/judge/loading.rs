//! The part of the answer that is about loading.

use std::collections::{BTreeMap, BTreeSet};

use super::builds::Grade;
use super::selection::{Layout, Selection, distinct, passed_over};
use crate::application::{Application, Binary, Platform};
use crate::binary::walk::ScanError;
use crate::needs::{Library, Needs, System};

/// What a system's loader makes of each of an application's libraries.
pub(super) struct Loading<'all> {
    system: &'all System,
    application: &'all Application,
    with: &'all [Binary],
    libraries: BTreeMap<usize, Library>,
}

impl<'all> Loading<'all> {
    pub(super) fn new(
        system: &'all System,
        application: &'all Application,
        with: &'all [Binary],
    ) -> Result<Self, ScanError> {
        let libraries = system.follow(&application.binaries, with)?.into_iter().collect();
        Ok(Self { system, application, with, libraries })
    }

    pub(super) fn platform(&self) -> Platform {
        self.system.platform()
    }

    /// False only if the file is known not to load.
    pub(super) fn loads(&self, at: usize) -> bool {
        self.libraries.get(&at).is_none_or(|library| library.loads || library.unknown)
    }

    /// The names of all that a library needs, directly or not.
    pub(super) fn needed(&self, at: usize) -> impl Iterator<Item = &str> {
        self.libraries.get(&at).into_iter().flat_map(|it| &it.needs).map(|need| need.name.as_str())
    }

    /// The files that count where only loading is judged.
    pub(super) fn select(&self, layout: &Layout) -> Selection {
        let grade = |at| Grade { fails: !self.loads(at), ..Grade::default() };
        layout.select(&self.application.binaries, "loads", &grade)
    }

    /// Takes the libraries that count in a selection.
    pub(super) fn into_counted(mut self, selection: &Selection) -> Vec<Library> {
        selection.counted.iter().filter_map(|at| self.libraries.remove(at)).collect()
    }

    /// The answer about the libraries that count in any of these selections.
    pub(super) fn conclude(mut self, selections: &[&Selection]) -> Result<Needs, ScanError> {
        let counted: BTreeSet<usize> =
            selections.iter().flat_map(|it| &it.counted).copied().collect();
        self.libraries.retain(|at, _| counted.contains(at));
        let passed_over =
            passed_over(self.application, selections, &|at| self.libraries.contains_key(&at));
        let mut libraries: Vec<Library> = self.libraries.into_values().collect();
        let (install, lacks_driver) =
            self.system.advise(&mut libraries, &self.application.binaries, self.with);
        self.system.all_answered()?;
        let problems = distinct(
            selections.iter().flat_map(|it| it.without_build.iter().chain(&it.only_for_cpu)),
        );
        Ok(Needs {
            loads: !libraries.is_empty()
                && libraries.iter().all(|it| it.loads)
                && problems.is_empty(),
            notes: distinct(selections.iter().flat_map(|it| &it.notes)),
            libraries,
            passed_over,
            problems,
            install,
            lacks_driver,
            ..Needs::default()
        })
    }
}
