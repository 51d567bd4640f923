//! Which GPU this process runs on, what it can run, and why CUDA does not work when it doesn't.
//!
//! Vendor libraries are opened at run time. Nothing here creates a CUDA context.
//!
//! The main parts fit together like this. `probes` reads the machine into a `machine::Machine`,
//! with `waiting` to give each probe a deadline, and `report` saves one. The rules in `doctor`,
//! `devices`, `discover` and `survey` are pure functions of a `Machine`. `fatbin`, `needs` and
//! `pick` judge native libraries from their files, and `streams` checks a program's use of CUDA
//! streams.

pub mod cards;
pub mod cuda;
pub mod device;
pub mod devices;
pub mod discover;
pub mod doctor;
pub mod dylib;
pub mod fatbin;
pub mod inspection;
pub mod machine;
pub mod needs;
pub mod nvml;
pub mod pick;
pub mod probes;
pub mod questions;
pub mod report;
pub mod requirements;
pub mod scratch;
pub mod simulation;
pub mod streams;
pub mod survey;
pub mod system;
pub mod toolkit;
pub mod waiting;

mod binary;
mod capability;
mod identity;
#[cfg(test)]
mod kinds;
mod once;
mod opencl;
mod text;
mod version;
mod vulkan;
#[cfg(windows)]
mod windows_paths;

pub use capability::ComputeCapability;
pub use identity::Uuid;
pub use text::printable;
pub use version::{CudaVersion, DriverRelease, ParseError};

/// Serialises a type as the text that it displays, and reads it back with a function from `&str` to
/// an `Option`.
macro_rules! stored_as_text {
    ($type:ty, $read:expr) => {
        $crate::serialize_as_text!($type);

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let (text, read): (String, fn(&str) -> Option<Self>) =
                    (serde::Deserialize::deserialize(from)?, $read);
                read(&text).ok_or_else(|| {
                    serde::de::Error::custom(format!("\"{text:.40}\" is no {}", stringify!($type)))
                })
            }
        }
    };
}
pub(crate) use stored_as_text;

/// Serialises each type as the text that it displays.
macro_rules! serialize_as_text {
    ($($type:ty),+) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}
pub(crate) use serialize_as_text;

/// Property tests draw the same cases on every run.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
