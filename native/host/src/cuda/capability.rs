//! Answers the question of the compute capability: by the `shortcut` where that is certain, and
//! otherwise by initialising CUDA.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use gpufacts_model::ComputeCapability;
use gpufacts_model::machine::NoAnswer;

use super::shortcut::{self, Doubt};
use super::{Driver, Error, Gpus};
use crate::once::UntilSuccess;
use crate::waiting::{Deadline, Lane, lock};

/// The capability that every visible GPU has, or `None` if they differ, in which case the answer
/// depends on the current device. The result cannot change, so callers may keep it.
pub fn shared_capability(deadline: Deadline) -> Result<Option<ComputeCapability>, Error> {
    static SHARED: UntilSuccess<Option<ComputeCapability>> = UntilSuccess::new();
    let mut reason = None;
    let shared = SHARED.get_or_try(|| match without_initialising(deadline)? {
        Ok(capability) => Ok(Some(capability)),
        Err(doubt) => {
            reason = Some(doubt);
            Gpus::get(deadline).map(Gpus::shared_capability)
        }
    });
    // This is logged only once the answer is stored, because a log handler may itself ask for the
    // capability.
    reason.inspect(|doubt| {
        log::debug!("asked the driver for the compute capability, because {doubt}")
    });
    shared.copied()
}

/// Tries the shortcut. It gets at most half of the time, so that the rest is left for initialising
/// CUDA.
fn without_initialising(deadline: Deadline) -> Result<Result<ComputeCapability, Doubt>, Error> {
    static LANE: Lane = Lane::new("gpufacts-first");
    if Gpus::known().is_some() {
        return Ok(Err(Doubt::DriverTouched));
    }
    let patience = LANE.shorten(deadline.brief().within(deadline.length() / 2));
    let answer = LANE.ask(patience, || Driver::load().map(shortcut::capability));
    answer.unwrap_or_else(|fault| Ok(Err(Doubt::NoAnswer(fault))))
}

/// Whether [`shared_capability`] has an answer. This is cheap enough to call in a loop.
///
/// A `cuInit` that fails takes 16 ms each time, so a failure is remembered for a second, unless
/// someone initialises the driver meanwhile.
pub fn has_capability(deadline: Deadline) -> bool {
    static FAILED_AT: Mutex<Option<Instant>> = Mutex::new(None);
    let has_just_failed = lock(&FAILED_AT).is_some_and(|at| at.elapsed() < Duration::from_secs(1));
    if has_just_failed && Driver::known().is_some_and(Driver::is_untouched) {
        return false;
    }
    let failure = shared_capability(deadline).err();
    let is_costly = |error: &&Error| {
        !matches!(error.undated(), Error::NoDriver(_) | Error::NoAnswer(NoAnswer::Broke(_)))
    };
    *lock(&FAILED_AT) = failure.as_ref().filter(is_costly).map(|_| Instant::now());
    failure.is_none()
}
