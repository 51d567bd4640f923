//! The version of the CUDA runtime that this process has, or would get.

mod library;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use gpufacts_model::CudaVersion;
use gpufacts_model::machine::{NoAnswer, Runtime, Search};
pub(crate) use library::{Cause, load_and_ask};

use super::{layout, places, version};
use crate::dylib;
use crate::system::Tree;
use crate::waiting::child::Job;
use crate::waiting::{Deadline, child};

/// Why there is no runtime version.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum Error {
    #[error(
        "No CUDA runtime (libcudart) was found. Looked in this process, in {loader_path}, and {toolkits}. \
         Install one, or set CUDA_HOME to a toolkit that has one."
    )]
    NotFound { loader_path: String, toolkits: String },
    #[error("The CUDA runtime {} gives no version: {cause}", .file.display())]
    Unanswered { file: PathBuf, cause: Cause },
    #[error(transparent)]
    NoAnswer(#[from] NoAnswer),
}

/// Asks the libcudart that is loaded in this process, else the loader's, else the chosen toolkit's.
/// Under another root nothing is loaded, and the files beside the library answer.
pub(crate) fn find_in(
    tree: &Tree,
    search: impl FnOnce() -> Search,
    child_by: Deadline,
) -> Result<Runtime, Error> {
    if tree.is_host()
        && let Some((name, loaded)) = dylib::already_loaded(&is_loaded_cudart)
    {
        // The file may be gone, since a jar's loader often deletes a library once it is loaded.
        let file = tree.find(&name).unwrap_or(name);
        return answer(tree, file, "this process's loaded libraries", library::version(&loaded));
    }
    let on_path = layout::loader_runtimes(tree);
    let (file, chosen_by) = match on_path.first() {
        Some(found) => (found.file.clone(), found.through),
        None => (of_chosen_toolkit(&search())?, Runtime::OF_CHOSEN_TOOLKIT),
    };
    let asked = ask_child(tree, &file, child_by.or_anew())?;
    let runtime = answer(tree, file, chosen_by, asked)?;
    let mut majors: BTreeSet<u32> =
        on_path.iter().filter_map(|it| layout::library_major(&layout::name_of(&it.file))).collect();
    majors.remove(&runtime.version.major);
    Ok(Runtime { other_majors: majors.into_iter().collect(), ..runtime })
}

/// Whether a loaded library is a libcudart. Python's packagers rename the libraries that they
/// bundle, as in `libcudart-d0da41ae.so.11.0`.
fn is_loaded_cudart(name: &str) -> bool {
    layout::is_cudart(name) || name.starts_with("libcudart-")
}

fn of_chosen_toolkit(search: &Search) -> Result<PathBuf, Error> {
    let chosen = search.toolkits.first();
    chosen.and_then(|toolkit| toolkit.cudart.clone()).ok_or_else(|| Error::NotFound {
        loader_path: Tree::loader_path(),
        toolkits: match chosen {
            Some(toolkit) => format!("in the chosen toolkit, {}", toolkit.root.display()),
            None => format!("for a toolkit in {}", places::summary()),
        },
    })
}

fn ask_child(
    tree: &Tree,
    file: &Path,
    deadline: Deadline,
) -> Result<Result<CudaVersion, Cause>, NoAnswer> {
    if !tree.is_host() {
        return Ok(Err(Cause::NotAsked("nothing is loaded under another root".to_owned())));
    }
    if !file.is_file() {
        return Ok(Err(Cause::Load("it is not a regular file".to_owned())));
    }
    match child::ask(&Job::AskRuntime(file.into()), deadline, || load_and_ask(file)) {
        Err(NoAnswer::Broke(reason)) => Ok(Err(Cause::NotAsked(reason))),
        other => other,
    }
}

fn answer(
    tree: &Tree,
    file: PathBuf,
    chosen_by: &str,
    asked: Result<CudaVersion, Cause>,
) -> Result<Runtime, Error> {
    let runtime = |version, file, read_from| Runtime {
        version,
        file,
        chosen_by: chosen_by.to_owned(),
        read_from,
        other_majors: Vec::new(),
    };
    let cause = match asked {
        Ok(version) => return Ok(runtime(version, file, None)),
        Err(cause) => cause,
    };
    let is_sound = matches!(cause, Cause::Call(_) | Cause::NotAsked(_));
    match version::beside(tree, &file).filter(|_| is_sound) {
        Some(read) => Ok(runtime(read.version, file, Some(read.source))),
        None => Err(Error::Unanswered { file, cause }),
    }
}
