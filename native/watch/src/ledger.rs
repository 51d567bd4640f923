//! The *ledger* of a guard, which counts its violations by call site in bounded memory.

use std::collections::HashMap;

use crate::java::Position;
use crate::journal::Journal;
use crate::{Findings, Site};

/// The most sites that a guard keeps. Violations at further ones are only counted.
pub const MOST_SITES: usize = 1000;

/// Identifies a call site. One is made for every violation, so it holds the stack as raw positions,
/// and the slow lookup of their names is left for a new site.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SiteKey {
    pub(crate) function: u32,
    pub(crate) handle: u64,
    pub(crate) symbol: Option<String>,
    pub(crate) thread: u64,
    pub(crate) stack: Vec<Position>,
}

#[derive(Default)]
pub(crate) struct Ledger {
    index: HashMap<SiteKey, usize>,
    findings: Findings,
    /// Repeats each change on disk, for a reader in another process.
    journal: Option<Journal>,
}

impl Ledger {
    pub(crate) fn with_journal(journal: Journal) -> Self {
        Self { journal: Some(journal), ..Self::default() }
    }

    pub(crate) fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Counts a violation at a known site, or as dropped if the ledger is full. Otherwise it
    /// returns false and counts nothing, and the caller must [add](Self::add) the site.
    pub(crate) fn count(&mut self, key: &SiteKey) -> bool {
        if let Some(&index) = self.index.get(key) {
            let count = &mut self.findings.sites[index].count;
            *count += 1;
            let count = *count;
            self.copy(|journal| journal.set_count(index, count));
        } else if self.index.len() == MOST_SITES {
            self.findings.dropped += 1;
            let dropped = self.findings.dropped;
            self.copy(|journal| journal.set_dropped(dropped));
        } else {
            return false;
        }
        true
    }

    pub(crate) fn add(&mut self, key: &SiteKey, site: Site) {
        // The ledger may have filled while the site was being described.
        if !self.count(key) {
            self.copy(|journal| journal.add_site(&site));
            self.index.insert(key.clone(), self.findings.sites.len());
            self.findings.sites.push(site);
        }
    }

    pub(crate) fn note_calls(&mut self) {
        self.findings.saw_calls = true;
        self.copy(Journal::note_calls);
    }

    pub(crate) fn note_exit(&mut self) {
        self.copy(Journal::note_exit);
    }

    pub(crate) fn note_unwatched(&mut self, functions: &[String]) {
        self.findings.unwatched = functions.to_vec();
        self.copy(|journal| functions.iter().try_for_each(|name| journal.add_unwatched(name)));
    }

    /// Keeps the first reason, which is the cause of any others.
    pub(crate) fn fail(&mut self, reason: &str) {
        if self.findings.failure.is_none() {
            self.findings.failure = Some(reason.to_owned());
            self.copy(|journal| journal.add_failure(reason));
        }
    }

    fn copy(&mut self, write: impl FnOnce(&mut Journal) -> std::io::Result<()>) {
        if let Some(Err(error)) = self.journal.as_mut().map(write) {
            self.journal.take().into_iter().for_each(|journal| journal.abandon(&error));
        }
    }
}
