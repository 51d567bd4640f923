//! The machine that a question is about: this one, an unpacked image, or a saved one.

use std::io;
use std::path::PathBuf;

use gpufacts_host::{Limits, Tree, UnreadableReport, Wanted, gather_under, read_report};
use gpufacts_inspect::read_kernel_module;
use gpufacts_model::machine::{Machine, Source};

/// The machine to answer for.
#[derive(Debug, Clone)]
pub enum Subject {
    /// The machine that this process runs on, or the one that the testkit puts in its place.
    Here,
    /// The files under this folder, which are read and never loaded or run.
    Under(PathBuf),
    /// The machine in this saved report.
    Saved(PathBuf),
}

/// A folder or report that was named as the [`Subject`] cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum UnreadableSubject {
    /// The folder cannot be read.
    #[error(transparent)]
    Root(io::Error),
    /// The report cannot be read.
    #[error(transparent)]
    Report(#[from] UnreadableReport),
}

impl Subject {
    pub(crate) fn machine(
        &self,
        wanted: Wanted,
        limits: Limits,
    ) -> Result<Machine, UnreadableSubject> {
        match self {
            Self::Here => Ok(gather(wanted, limits)),
            Self::Under(root) => gather_under(root, wanted, limits, read_kernel_module)
                .map_err(UnreadableSubject::Root),
            Self::Saved(file) => Ok(read_report(file)?),
        }
    }
}

/// Probes the wanted parts of [`Subject::Here`].
pub(crate) fn gather(wanted: Wanted, limits: Limits) -> Machine {
    gpufacts_host::gather(wanted, limits, read_kernel_module)
}

/// Whether this process asks about its real machine or a simulated one.
pub fn own_source() -> Source {
    Tree::own().source()
}
