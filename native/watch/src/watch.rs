//! Opens and closes guards. However many are open, they share one subscription.
#![allow(unsafe_code)]

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::cupti::Subscription;
use crate::guards::{self, OpenGuard};
use crate::ledger::Ledger;
use crate::{Findings, Rules, SubscribeError, java};

/// The process's subscription, which outlives its guards. The callback never takes this lock.
static SUBSCRIPTION: Mutex<Option<Subscription>> = Mutex::new(None);

/// Checks that CUPTI still reports calls. If not, forgets the subscription and fails the open guards.
fn verified() -> MutexGuard<'static, Option<Subscription>> {
    let mut subscription = SUBSCRIPTION.lock().unwrap_or_else(PoisonError::into_inner);
    if subscription.take_if(|subscription| !subscription.is_alive()).is_some() {
        guards::fail_all(
            "CUPTI stopped reporting calls, as it does once a profiler calls cuptiFinalize",
        );
    }
    subscription
}

/// An open guard. Dropping it closes it, but CUPTI stays taken for the life of the process.
pub struct Watch(Arc<OpenGuard>);

impl Watch {
    /// Starts watching, with the CUPTI at `cupti` unless the process has one already. The driver must
    /// have been initialised, since only then can the subscription be tested.
    pub fn start(cupti: &Path, rules: Rules) -> Result<Self, SubscribeError> {
        Self::open(rules, Ledger::default(), || {
            let subscription = Subscription::start(cupti)?;
            if subscription.is_alive() {
                return Ok(subscription);
            }
            // SAFETY: the subscription is new, and its only callback is not being made.
            unsafe { subscription.abandon() };
            Err(SubscribeError::Silent)
        })
    }

    /// Opens a guard, and subscribes if no earlier guard has. A failure to subscribe is also noted in
    /// the ledger, since its journal may be the only way to report it.
    pub(crate) fn open(
        rules: Rules,
        mut ledger: Ledger,
        subscribe: impl FnOnce() -> Result<Subscription, SubscribeError>,
    ) -> Result<Self, SubscribeError> {
        java::find_vm();
        let mut slot = verified();
        let unwatched = slot.take().map_or_else(subscribe, Ok).and_then(|subscription| {
            // SAFETY: the subscription is new, or has just been verified.
            unsafe { slot.insert(subscription).watch_calls() }
        });
        let unwatched = unwatched.inspect_err(|error| ledger.fail(&error.to_string()))?;
        ledger.note_unwatched(&unwatched);
        Ok(Self(OpenGuard::add(rules, ledger)))
    }

    /// Tests the subscription for the last time, and notes a failure if it has lapsed.
    pub(crate) fn verify_at_exit(&self) {
        drop(verified());
        self.0.ledger().note_exit();
    }

    /// What the guard has seen so far.
    pub fn findings(&self) -> Findings {
        drop(verified());
        self.0.ledger().findings().clone()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // A callback in flight holds its own share of the guard.
        self.0.remove();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mode, callback};

    #[test]
    fn panic_in_the_callback_is_contained_and_spoils_the_run() {
        let rules = Rules { mode: Mode::ForbidLegacy, calling_thread_only: false, allowed: vec![] };
        let watch = Watch(OpenGuard::add(rules, Ledger::default()));
        callback::contain(|| {
            let _poisoned = watch.0.ledger();
            panic!("on purpose");
        });
        assert_eq!(watch.findings().failure.as_deref(), Some("a bug in gpufacts hid a call"));
    }
}
