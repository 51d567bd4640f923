//! The effects of gpufacts: the machine's files, vendors' libraries, threads and child processes.
//!
//! [`gather`] probes a machine into a `Machine`, and [`cuda`] asks the driver directly. Vendors'
//! libraries are opened at run time, and each wait ends at a [`Deadline`].

pub mod cuda;
pub mod scratch;

mod dylib;
mod environment;
mod nvml;
mod once;
mod opencl;
mod probes;
mod report_file;
mod signals;
mod simulation;
mod system;
mod toolkit;
mod trust;
mod usage;
mod user_file;
mod vulkan;
mod waiting;
#[cfg(windows)]
mod windows_paths;

#[cfg(windows)]
pub use dylib::pin;
pub use dylib::resident::libraries as resident_libraries;
pub use dylib::{file_loaded_as, file_of, load_for_good, open as open_library};
pub use environment::variable;
pub use once::UntilSuccess;
#[cfg(any(target_os = "linux", windows))]
pub use probes::serve_parent;
pub use probes::{
    GRACE, ModuleReader, Wanted, gather, gather_under, read_confinement, read_status, replay,
    try_kernels,
};
pub use report_file::{UnreadableReport, read_report, report_name};
pub use signals::wait as wait_passing_signals_on;
pub use simulation::start as start_simulation;
pub use system::library_cache::{Entry as CachedLibrary, entries as cached_libraries};
pub use system::{LoadError, Tree, matches_name, numbers, resolved as real_path};
pub use trust::who_could_replace;
pub use usage::{Meter, read_processes};
pub use user_file::write_user_file;
#[cfg(any(target_os = "linux", windows))]
pub use waiting::child::{ARGUMENT as CHILD_ARGUMENT, Program, set_program};
pub use waiting::{
    Deadline, Limits, Mounts, exit_now, parse_seconds, set_timeout, spare_address_space,
};

#[cfg(test)]
#[path = "../../seeded.rs"]
mod seeded;
#[cfg(test)]
use seeded::seeded;
