//! The guards that are open in this process, to which the callback passes each call.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use crate::Rules;
use crate::call::{Call, thread_number};
use crate::ledger::Ledger;

/// The open guards. This lock is never held across a call into CUPTI or the JVM.
static OPEN: RwLock<Vec<Arc<OpenGuard>>> = RwLock::new(Vec::new());

/// Whether [`OPEN`] holds a guard. It is written under that lock, and read without it.
static ANY_OPEN: AtomicBool = AtomicBool::new(false);

pub(crate) struct OpenGuard {
    rules: Rules,
    only_thread: Option<u64>,
    saw_calls: AtomicBool,
    ledger: Mutex<Ledger>,
}

impl OpenGuard {
    /// Makes a guard, which sees every call until it is [removed](Self::remove).
    pub(crate) fn add(rules: Rules, ledger: Ledger) -> Arc<Self> {
        let only_thread = rules.calling_thread_only.then(thread_number);
        let guard = Self { rules, only_thread, saw_calls: false.into(), ledger: ledger.into() };
        let guard = Arc::new(guard);
        change_open(|open| open.push(Arc::clone(&guard)));
        guard
    }

    pub(crate) fn remove(self: &Arc<Self>) {
        change_open(|open| open.retain(|guard| !Arc::ptr_eq(guard, self)));
    }

    pub(crate) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn objects_to(&self, call: &Call) -> bool {
        if !self.saw_calls.load(Relaxed) && !self.saw_calls.swap(true, Relaxed) {
            self.ledger().note_calls();
        }
        self.rules.mode.forbids(call.stream)
            && self.only_thread.is_none_or(|thread| thread == thread_number())
    }

    #[cold]
    fn record(&self, call: &Call) {
        if !self.rules.allowed.is_empty() {
            let (function, symbol) = (call.function.name, call.symbol());
            if self.rules.allowed.iter().any(|name| name.matches(function, symbol.as_deref())) {
                return;
            }
        }
        // The JVM can hold a thread up for good, so it is asked with the ledger unlocked.
        let key = call.key();
        if !self.ledger().count(key) {
            let site = call.describe();
            self.ledger().add(key, site);
        }
    }
}

fn change_open(change: impl FnOnce(&mut Vec<Arc<OpenGuard>>)) {
    let mut open = OPEN.write().unwrap_or_else(PoisonError::into_inner);
    change(&mut open);
    ANY_OPEN.store(!open.is_empty(), Relaxed);
}

/// Whether any guard is open. CUPTI goes on calling after the last has closed, so this writes to no
/// memory that threads share.
#[inline]
pub(crate) fn any_open() -> bool {
    ANY_OPEN.load(Relaxed)
}

/// Passes a call to each open guard. A call that breaks no rule costs only one shared lock, and a
/// comparison for each guard.
#[inline]
pub(crate) fn check(call: &Call) {
    let mut objecting = Vec::new();
    for guard in OPEN.read().unwrap_or_else(PoisonError::into_inner).iter() {
        if guard.objects_to(call) {
            objecting.push(Arc::clone(guard));
        }
    }
    for guard in objecting {
        guard.record(call);
    }
}

#[cold]
pub(crate) fn fail_all(reason: &str) {
    for guard in OPEN.read().unwrap_or_else(PoisonError::into_inner).iter() {
        guard.ledger().fail(reason);
    }
}
