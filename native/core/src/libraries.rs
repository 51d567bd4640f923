//! Finds the libraries that the loader would miss, and puts them within an application's reach.

use std::path::PathBuf;

use gpufacts_host::{Deadline, load_for_good};
use gpufacts_inspect::needs::{Needs, Search, Setting};
use gpufacts_inspect::{Judge, Progress, ScanError};
use gpufacts_model::OperatingSystem;
use serde::Serialize;

use crate::needs::needs;
use crate::target_gpus::gpus_by_shortcut;

/// A search for libraries that suit this machine's GPUs, or for any if it has none.
pub fn search_here(folders: Vec<PathBuf>) -> Search {
    Search { folders, gpus: gpus_by_shortcut(Deadline::usual()).unwrap_or_default() }
}

/// The setting, with its search held to this machine's GPUs. An image runs on other GPUs.
pub fn with_own_gpus(setting: Setting) -> Setting {
    match setting.search {
        Some(search) if setting.root.is_none() => {
            Setting { search: Some(search_here(search.folders)), ..setting }
        }
        _ => setting,
    }
}

/// Judges an application that needs libraries of these names.
pub fn needs_of_names(names: &[String], setting: &Setting) -> Result<Needs, ScanError> {
    Judge::new(setting, &|_, _, _| ())?.needs_of_names(names)
}

/// Loads each file in turn, unless the process has a library of its name by now.
pub fn load_libraries<'call>(
    names_and_files: impl IntoIterator<Item = (&'call str, &'call str)>,
) -> Result<(), String> {
    let load = |(name, file): (&str, &str)| load_for_good(name, file.as_ref());
    names_and_files.into_iter().try_for_each(load).map_err(|error| error.to_string())
}

/// The answer of `needs --library-path`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LibraryPath {
    /// The value under which the application loads, unless none would do.
    pub library_path: Option<String>,
    /// What the search found, or why the application does not load.
    #[serde(flatten)]
    pub needs: Needs,
}

/// The `LD_LIBRARY_PATH`, or on Windows the `PATH`, that does what loading the setting's search would.
pub fn library_path(
    paths: &[PathBuf],
    setting: &Setting,
    progress: Progress,
) -> Result<LibraryPath, ScanError> {
    let judge = Judge::new(setting, progress)?;
    let found = judge.needs(paths, progress)?;
    if !found.loads {
        return Ok(LibraryPath { library_path: None, needs: found });
    }
    let is_windows = OperatingSystem::HOST == OperatingSystem::Windows && setting.root.is_none();
    let (name, separator) = if is_windows { ("PATH", ";") } else { ("LD_LIBRARY_PATH", ":") };
    let present = judge.variable(name);
    let mut entries: Vec<&str> =
        present.iter().map(String::as_str).filter(|it| !it.is_empty()).collect();
    for folder in found.supplied.iter().map(|it| it.folder.as_str()) {
        if !entries.contains(&folder) {
            entries.push(folder);
        }
    }
    let value = entries.join(separator);
    // A folder offers all its files, so one of them can hide a library that was meant.
    if !found.supplied.is_empty() {
        let plain = Setting { library_path: Some(value.clone()), search: None, ..setting.clone() };
        let again = needs(paths, &plain, progress)?;
        if !again.loads {
            return Ok(LibraryPath { library_path: None, needs: again });
        }
    }
    Ok(LibraryPath { library_path: Some(value), needs: found })
}
