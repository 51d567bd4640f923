//! Reads the limits of this process, and tries the ordinary things that the driver does.
//!
//! Nothing here can hang, and it runs on the caller's thread, since the fault may be that no other
//! thread can be started.

#[cfg(target_os = "linux")]
mod actions;
#[cfg(target_os = "linux")]
mod limits;

use gpufacts_model::machine::{Confinement, Part};

/// The confinement of this process, in which starting CUDA had this outcome.
#[cfg(target_os = "linux")]
pub fn read(start: &Part<()>) -> Option<Confinement> {
    let limits = limits::read();
    Some(Confinement { refusal: actions::first_refused(start, limits.has_call_filter), ..limits })
}

/// Other systems have neither these limits nor these sandboxes.
#[cfg(not(target_os = "linux"))]
pub fn read(_start: &Part<()>) -> Option<Confinement> {
    None
}
