//! The folder that stands for the machine's root while the testkit simulates one.
//!
//! This module only records the folder. The testkit supplies the stand-in driver and the files in
//! it. Only `Tree::own` reads the setting, and all other code learns of a simulation from its tree
//! or from its `Machine`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

static ROOT: OnceLock<PathBuf> = OnceLock::new();

/// Takes the driver's libraries and files from under `root`. Call it before any question.
pub fn start(root: PathBuf) {
    ROOT.get_or_init(|| root);
}

pub(crate) fn root() -> Option<&'static Path> {
    ROOT.get().map(PathBuf::as_path)
}
