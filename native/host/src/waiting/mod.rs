//! Puts a deadline on every wait. A call into a driver or a file system cannot be interrupted, so
//! it is made on another thread or in another process, and the caller stops waiting when its time
//! is up.
//!
//! `lane` runs calls on another thread, `probe` lets callers share one such call, `child` runs
//! calls in another process, and `step` records which call was running, so that a timeout can name
//! it. `mounts` is for the paths of a search that runs on the caller's thread.

pub mod child;

mod deadline;
mod lane;
mod mounts;
mod probe;
pub(crate) mod step;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use deadline::{Deadline, Limits, parse_seconds, set_timeout};
pub(crate) use lane::{Lane, Ticket};
pub use mounts::Mounts;
pub(crate) use probe::{Answer, Probe, Run};

/// Keeps glibc from reserving 64 MiB of addresses for each thread, which would make a limit
/// seem tighter than it is for another program. Only gpufacts' own binary may call this.
#[allow(unsafe_code)]
pub fn spare_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes no pointer.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Ends the process without its exit handlers, which wait for a library that is stuck while it loads.
#[allow(unsafe_code)]
pub fn exit_now(status: u8) -> ! {
    #[cfg(unix)]
    // SAFETY: the caller has flushed its output and removed its files.
    unsafe {
        libc::_exit(status.into())
    }
    #[cfg(windows)]
    child::terminate(status.into())
}

/// Locks data that every update leaves whole, so that a panic elsewhere need not spread.
pub(crate) fn lock<T>(data: &Mutex<T>) -> MutexGuard<'_, T> {
    data.lock().unwrap_or_else(PoisonError::into_inner)
}
