//! Says whether native libraries will load, and which of several builds to load.

use std::path::PathBuf;

use gpufacts_inspect::needs::{Needs, Setting};
use gpufacts_inspect::{Judge, Pick, Progress, ScanError};

use crate::check::this_machine;

/// Judges every native library in these files, archives and folders.
pub fn needs(paths: &[PathBuf], setting: &Setting, progress: Progress) -> Result<Needs, ScanError> {
    Judge::new(setting, progress)?.needs(paths, progress)
}

/// Picks the build that loads and runs best on this machine's GPUs.
pub fn pick(builds: &[PathBuf], setting: &Setting, progress: Progress) -> Result<Pick, ScanError> {
    let target = this_machine(None, &[], "`gpufacts doctor` says why.");
    gpufacts_inspect::pick(&Judge::new(setting, progress)?, builds, &target, progress)
}
