//! The native half of the gpufacts jar. It converts values between Java and the `gpufacts` crate,
//! which has all the logic, and turns errors into exceptions.
//!
//! A shading plugin can rename the Java package, so no signature here names a class of gpufacts.
//! Results cross as primitives, strings, and maps and lists of them.
#![allow(unsafe_code)]

/// Declares a static native method whose errors and panics go through [`failure::Throw`].
macro_rules! native {
    ($($declaration:tt)+) => {{
        use crate::failure::Throw;
        jni::native_method! { error_policy = Throw, abi_check = UnsafeNever, $($declaration)+ }
    }};
}

mod assignment;
#[cfg(target_os = "linux")]
mod child;
#[cfg(windows)]
#[path = "child_on_windows.rs"]
mod child;
mod cli;
mod convert;
mod cuda;
mod devices;
mod doctor;
mod failure;
mod fatbin;
mod gate;
mod handles;
mod injection;
mod jdk;
mod libraries;
mod link;
mod logging;
mod needs;
mod package;
mod reading;
mod requirement;
mod simulation;
mod streams;
mod usage;

/// The natives of each class in the `internal` package, by the class's simple name.
const NATIVES: &[(&str, &[jni::NativeMethod])] = &[
    ("Assignment", assignment::METHODS),
    ("CommandLine", cli::METHODS),
    ("CudaNatives", cuda::METHODS),
    ("DevicesNatives", devices::METHODS),
    ("DoctorNatives", doctor::METHODS),
    ("GateNatives", gate::METHODS),
    ("GpuCodeNatives", fatbin::METHODS),
    ("LibrariesNatives", libraries::METHODS),
    ("NeedsNatives", needs::METHODS),
    ("RequirementNatives", requirement::METHODS),
    ("Simulation", simulation::METHODS),
    ("StreamNatives", streams::METHODS),
    ("UsageNatives", usage::METHODS),
];
