//! Remembers which GPUs a scheduler assigned to this process, and to the task on each thread.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::CudaDevice;

const NONE: usize = usize::MAX;

static PROCESS: AtomicUsize = AtomicUsize::new(NONE);

/// Whether any thread has been given GPUs. It spares a process with no scheduler from reading the
/// thread-local, which in a shared library costs as much as a JNI call.
static ANY_THREAD: AtomicBool = AtomicBool::new(false);

thread_local! {
    static THREAD: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Assigns a GPU to the process. `None` removes the assignment.
pub fn give_process(device: Option<&CudaDevice>) {
    PROCESS.store(device.map_or(NONE, |device| device.ordinal), Relaxed);
}

/// Gives the calling thread these GPUs, in place of any that it had.
pub fn give_thread(devices: &[&CudaDevice]) {
    ANY_THREAD.store(true, Relaxed);
    THREAD.set(devices.iter().map(|device| device.ordinal).collect());
}

#[inline]
pub(super) fn of_process() -> Option<usize> {
    Some(PROCESS.load(Relaxed)).filter(|&ordinal| ordinal != NONE)
}

/// The ordinal of the GPU that was assigned to this thread. If it has several, this is the one that
/// holds the thread's `context`, or else the first.
#[inline]
pub(super) fn of_thread(context: Option<usize>) -> Option<usize> {
    if !ANY_THREAD.load(Relaxed) {
        return None;
    }
    THREAD.with_borrow(|given| {
        let first = *given.first()?;
        Some(context.filter(|ordinal| given.contains(ordinal)).unwrap_or(first))
    })
}
