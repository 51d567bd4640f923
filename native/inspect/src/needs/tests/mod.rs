//! The tests of `needs` on Linux, and the helpers that they share.

mod bad_input;
mod layouts;
mod remedies;
pub(crate) mod workshop;

use std::path::PathBuf;

use super::{Need, Needs, Setting};
use crate::Judge;

/// A setting with an empty `LD_LIBRARY_PATH`. Cargo sets that variable for tests, which would make
/// the answers depend on its folders.
pub(crate) fn plain() -> Setting {
    Setting { library_path: Some(String::new()), ..Setting::default() }
}

fn judge(setting: &Setting, file: impl Into<PathBuf>) -> Needs {
    Judge::new(setting, &|_, _, _| ()).unwrap().needs(&[file.into()], &|_, _, _| ()).unwrap()
}

#[track_caller]
fn need<'all>(needs: &'all Needs, name: &str) -> &'all Need {
    let mut all = needs.libraries.iter().flat_map(|library| &library.needs);
    all.find(|need| need.name == name).unwrap_or_else(|| panic!("no {name} in {needs}"))
}

#[track_caller]
fn remedy<'all>(needs: &'all Needs, name: &str) -> &'all str {
    need(needs, name).remedy.as_deref().unwrap()
}
