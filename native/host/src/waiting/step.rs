//! Records what a thread is about to wait for, so that a timeout or a crash can name the call or
//! file.

use std::cell::Cell;
use std::path::Path;

use gpufacts_model::machine::Step;

/// Whoever keeps track of a thread's steps.
pub(super) trait Observer {
    fn saw(&self, step: Step);
}

thread_local! {
    // A reference needs no destructor, whose registration would take the system loader's lock.
    static OBSERVER: Cell<Option<&'static dyn Observer>> = const { Cell::new(None) };
}

pub(super) fn observe_this_thread(observer: &'static dyn Observer) {
    OBSERVER.set(Some(observer));
}

/// Records that this thread begins a step. The step lasts until the next one begins.
pub(crate) fn begin(step: impl FnOnce() -> Step) {
    if let Some(observer) = OBSERVER.get() {
        observer.saw(step());
    }
}

pub(crate) fn call(function: &'static str) {
    begin(|| Step::Call(function.into()));
}

pub(crate) fn load(library: impl AsRef<Path>) {
    begin(|| Step::Load(library.as_ref().display().to_string()));
}

pub(crate) fn path(path: &Path) {
    begin(|| Step::Path(path.display().to_string()));
}
