//! Runs foreign code in a child process, where its crash or hang cannot reach the caller.
//!
//! The parent sends one `Job` to the child, which sends back a line for each step that it begins,
//! and then its answer. How the two are connected is all that differs between systems.

mod group;
#[cfg(any(target_os = "linux", windows))]
mod inside;
#[cfg(any(target_os = "linux", windows))]
mod outside;
#[cfg(any(target_os = "linux", windows))]
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::OsString;

use gpufacts_model::machine::NoAnswer;
pub(crate) use group::Group;
#[cfg(any(target_os = "linux", windows))]
pub(crate) use inside::serve;
#[cfg(any(target_os = "linux", windows))]
pub use outside::{ARGUMENT, set_program};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
#[cfg(any(target_os = "linux", windows))]
pub use system::Program;
#[cfg(windows)]
pub(super) use system::terminate;

use super::deadline::Deadline;

/// What a child is asked to do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Job {
    ListOpencl,
    ListVulkan,
    /// Asks this libcudart for its version.
    AskRuntime(OsString),
    /// Runs a kernel on the GPU that has this UUID, which is the only one that the child sees.
    TryKernel(String),
}

#[cfg(any(target_os = "linux", windows))]
#[derive(Serialize, Deserialize)]
enum Message {
    Began(gpufacts_model::machine::Step),
    Answer(serde_json::Value),
}

/// Has a child do the job. The child is gone by the time that this returns.
#[cfg(any(target_os = "linux", windows))]
pub(crate) fn ask<T: DeserializeOwned>(
    job: &Job,
    deadline: Deadline,
    _: impl FnOnce() -> T,
) -> Result<T, NoAnswer> {
    serde_json::from_value(outside::ask(job, deadline)?)
        .map_err(|error| NoAnswer::Broke(format!("a child's answer cannot be read ({error})")))
}

/// Other systems cannot start the library as a program, so there this thread does the job.
#[cfg(not(any(target_os = "linux", windows)))]
pub(crate) fn ask<T: DeserializeOwned>(
    _: &Job,
    _: Deadline,
    here: impl FnOnce() -> T,
) -> Result<T, NoAnswer> {
    Ok(here())
}
