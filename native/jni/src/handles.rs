//! Keeps the objects that Java has open.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jni::sys::jlong;

/// Java holds an object's number and not a pointer, so a call that races with its closing cannot
/// reach freed memory.
pub(crate) struct Handles<T> {
    next: AtomicI64,
    open: Mutex<BTreeMap<jlong, Arc<T>>>,
}

impl<T> Handles<T> {
    pub(crate) const fn new() -> Self {
        Self { next: AtomicI64::new(1), open: Mutex::new(BTreeMap::new()) }
    }

    pub(crate) fn add(&self, object: T) -> jlong {
        let number = self.next.fetch_add(1, Relaxed);
        self.open().insert(number, Arc::new(object));
        number
    }

    /// The object, unless it has been removed.
    pub(crate) fn get(&self, number: jlong) -> Option<Arc<T>> {
        self.open().get(&number).cloned()
    }

    /// The object is returned, so that it is dropped with the map unlocked.
    pub(crate) fn remove(&self, number: jlong) -> Option<Arc<T>> {
        self.open().remove(&number)
    }

    fn open(&self) -> MutexGuard<'_, BTreeMap<jlong, Arc<T>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
