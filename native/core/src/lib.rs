//! Which GPU this process runs on, what it can run, and why CUDA does not work when it doesn't.
//!
//! This crate has a function for each thing that a user asks, and the command line and Java only
//! convert and print what it returns. A function probes with `gpufacts-host`, reads files with
//! `gpufacts-inspect`, and leaves the rules about a machine to `gpufacts-model`.
#![forbid(unsafe_code)]

pub mod streams;

mod check;
mod devices;
mod discover;
mod doctor;
mod executor;
mod json;
mod libraries;
mod needs;
mod report;
mod require;
mod simulation;
mod subject;
mod target_gpus;
mod toolkits;
mod usage;
mod versions;

pub use check::{CheckError, CheckRequest, FleetChoice, check, driver_named};
pub use devices::{Entry, Inventory, inventory, list_devices};
pub use discover::{Discovery, discover};
pub use doctor::{diagnose, ensure_available, explain, try_kernel, with_trial};
pub use executor::{ExecutorView, executor_faults, executor_report_with, survey_executor};
// The questions that one crate below answers alone, and the types that the answers are made of.
pub use gpufacts_host::{
    Deadline, Meter, cuda, parse_seconds, read_processes, read_status, scratch, set_timeout,
    wait_passing_signals_on, write_user_file,
};
pub use gpufacts_inspect::needs::{Needs, Search, Setting};
pub use gpufacts_inspect::{
    Check, ClassOrigin, Column, Pick, Platform, Problem, ProblemKind, Requirement, Row, ScanError,
    Strictness, Unread, explain as explain_link_error, fatbin,
};
pub use gpufacts_model::cards::{capability_named, has_tensor_cores};
pub use gpufacts_model::usage::{Processes, Usage};
pub use gpufacts_model::{
    ComputeCapability, Conditions, CudaVersion, Diagnosis, DriverRelease, GpuFault, Listing,
    Survey, inert, machine, printable,
};
pub use json::json;
pub use libraries::{
    LibraryPath, library_path, load_libraries, needs_of_names, search_here, with_own_gpus,
};
pub use needs::{needs, pick};
pub use report::{report_text, whole_machine};
pub use require::{Compliance, best_build, require};
pub use simulation::{StandIn, check_replay, replay, simulate};
pub use subject::{Subject, UnreadableSubject, own_source};
pub use target_gpus::gpu_here;
pub use toolkits::{toolkits, toolkits_of};
pub use usage::start_meter;
pub use versions::{driver_release, runtime_version};

/// What a program or library that embeds this crate needs in order to serve as its own child process.
pub mod process {
    #[cfg(windows)]
    pub use gpufacts_host::pin;
    #[cfg(any(target_os = "linux", windows))]
    pub use gpufacts_host::{CHILD_ARGUMENT, Program, serve_parent, set_program};
    pub use gpufacts_host::{exit_now, file_of, spare_address_space};
}
