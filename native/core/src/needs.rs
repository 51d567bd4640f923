//! Says whether native libraries will load, and which of several builds to load.

use std::path::PathBuf;

use gpufacts_host::Deadline;
use gpufacts_inspect::needs::{Judge, Needs, Setting};
use gpufacts_inspect::{Pick, Progress, ScanError};

use crate::target_gpus::gpus_here;

/// Judges every native library in these files, archives and folders.
pub fn needs(paths: &[PathBuf], setting: &Setting, progress: Progress) -> Result<Needs, ScanError> {
    Judge::new(setting, progress)?.needs(paths, progress)
}

/// Picks the build that loads and runs best on this machine's GPUs.
pub fn pick(builds: &[PathBuf], setting: &Setting, progress: Progress) -> Result<Pick, ScanError> {
    let gpus = gpus_here(None, Deadline::usual());
    gpufacts_inspect::pick(builds, setting, gpus.as_deref().map_err(String::as_str), progress)
}
