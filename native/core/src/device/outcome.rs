//! The result of asking an API for its devices: the devices, or the reason why there are none.

use serde::{Deserialize, Serialize};

use super::Device;

/// Why an API gave no device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    /// The library that finds the API's drivers is absent or does not load. CUDA has none.
    NoLoader,
    /// No driver is installed, or registered with the loader.
    NoDriver,
    /// A driver is there, and fails.
    BrokenDriver,
    /// The drivers work, and show no device.
    NoDevice,
    /// The API did not answer before the deadline.
    TimedOut,
    /// gpufacts could not ask the API, so nothing is known of it.
    NotAsked,
}

impl Cause {
    /// A few plain words.
    pub fn summary(self) -> &'static str {
        match self {
            Self::NoLoader => "no loader",
            Self::NoDriver => "no driver was found",
            Self::BrokenDriver => "a driver is broken",
            Self::NoDevice => "no driver shows a device",
            Self::TimedOut => "no answer in time",
            Self::NotAsked => "it could not be asked",
        }
    }

    /// The name under which a report holds it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::NoLoader => "NO_LOADER",
            Self::NoDriver => "NO_DRIVER",
            Self::BrokenDriver => "BROKEN_DRIVER",
            Self::NoDevice => "NO_DEVICE",
            Self::TimedOut => "TIMED_OUT",
            Self::NotAsked => "NOT_ASKED",
        }
    }

    pub(crate) fn because(self, detail: impl std::fmt::Display) -> Absence {
        Absence { cause: self, reason: format!("{} ({detail})", self.summary()) }
    }
}

/// A [`Cause`], with a message that gives the details.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Absence {
    pub(crate) cause: Cause,
    pub(crate) reason: String,
}

/// The devices that an API gave, of which there is at least one, and the faults that may have
/// hidden others.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Found {
    pub(crate) devices: Vec<Device>,
    pub(crate) faults: Vec<String>,
}
