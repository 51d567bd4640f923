//! The result of asking an API for its devices: the devices, or the reason why there are none.

use serde::{Deserialize, Serialize};

use super::{Device, Failure, FailureName, Part};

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
    fn name(self) -> FailureName {
        match self {
            Self::NoLoader => FailureName::NoLoader,
            Self::NoDriver => FailureName::NoDriver,
            Self::BrokenDriver => FailureName::BrokenDriver,
            Self::NoDevice => FailureName::NoDevice,
            Self::TimedOut => FailureName::TimedOut,
            Self::NotAsked => FailureName::NotAsked,
        }
    }

    /// This cause, with a detail in its message.
    pub fn because(self, detail: impl std::fmt::Display) -> Absence {
        Absence { cause: self, reason: format!("{} ({detail})", self.summary()) }
    }
}

/// A [`Cause`], with a message that gives the details.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Absence {
    pub(crate) cause: Cause,
    pub(crate) reason: String,
}

/// The devices that an API gave, of which there is at least one, and the faults that may have
/// hidden others.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ApiDevices {
    /// The devices, in the order of the API.
    pub devices: Vec<Device>,
    /// The faults, in words.
    pub faults: Vec<String>,
}

impl<T> From<Absence> for Part<T> {
    fn from(Absence { cause, reason }: Absence) -> Self {
        let failure = Failure::new(cause.name(), None, reason);
        if cause == Cause::BrokenDriver { Self::Failed(failure) } else { Self::Absent(failure) }
    }
}

impl From<Failure> for Absence {
    fn from(failure: Failure) -> Self {
        let cause = match failure.name {
            FailureName::NoLoader => Cause::NoLoader,
            FailureName::NoDriver => Cause::NoDriver,
            FailureName::NoDevice => Cause::NoDevice,
            _ => Cause::BrokenDriver,
        };
        Self { cause, reason: failure.message }
    }
}
