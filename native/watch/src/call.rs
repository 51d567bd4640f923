//! One driver call, as the guards see it.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell};
use std::ffi::c_char;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::ledger::SiteKey;
use crate::table::DriverFunction;
use crate::{Site, Stream, java, sys};

/// Longer kernel names are cut to this many bytes.
const LONGEST_SYMBOL: usize = 16 << 10;

/// A driver call in progress on this thread. Its kernel's name and Java stack are read only if it
/// breaks a rule.
pub(crate) struct Call {
    pub(crate) function: &'static DriverFunction,
    pub(crate) stream: Stream,
    handle: u64,
    raw_symbol: *const c_char,
    key: OnceCell<SiteKey>,
}

impl Call {
    /// # Safety
    /// `raw_symbol` must be null or a C string, and the value must not leave the callback.
    #[inline]
    pub(crate) unsafe fn new(
        function: &'static DriverFunction,
        handle: u64,
        raw_symbol: *const c_char,
    ) -> Self {
        let stream = Stream::of(handle, function.per_thread);
        Self { function, stream, handle, raw_symbol, key: OnceCell::new() }
    }

    pub(crate) fn symbol(&self) -> Option<String> {
        // SAFETY: see `new`.
        let mut symbol = unsafe { sys::text(self.raw_symbol) }.filter(|name| !name.is_empty())?;
        symbol.truncate(
            (0..=LONGEST_SYMBOL.min(symbol.len())).rfind(|&end| symbol.is_char_boundary(end))?,
        );
        symbol.shrink_to_fit();
        Some(symbol)
    }

    pub(crate) fn key(&self) -> &SiteKey {
        self.key.get_or_init(|| SiteKey {
            function: self.function.id,
            handle: self.handle,
            symbol: self.symbol(),
            thread: thread_number(),
            stack: java::Thread::current().map_or_else(Vec::new, |thread| thread.stack()),
        })
    }

    pub(crate) fn describe(&self) -> Site {
        let (key, java) = (self.key(), java::Thread::current());
        // SAFETY: the key's stack is this thread's, and the call has not returned.
        let frames = key.stack.iter().filter_map(|&at| unsafe { java.as_ref()?.describe(at) });
        Site {
            function: self.function.name.to_owned(),
            handle: self.handle,
            stream: self.stream,
            symbol: key.symbol.clone(),
            thread: java.as_ref().and_then(java::Thread::name).unwrap_or_else(system_thread_name),
            stack: frames.collect(),
            count: 1,
        }
    }
}

fn system_thread_name() -> String {
    match std::fs::read("/proc/thread-self/comm") {
        Ok(name) => String::from_utf8_lossy(name.trim_ascii_end()).into_owned(),
        Err(_) => format!("unnamed thread {}", thread_number()),
    }
}

/// A number for the calling thread that no other thread ever gets.
#[inline]
pub(crate) fn thread_number() -> u64 {
    // This has no destructor, so it still works while a thread or the process ends.
    thread_local!(static THREAD: Cell<u64> = const { Cell::new(0) });
    static NEXT: AtomicU64 = AtomicU64::new(1);
    if THREAD.get() == 0 {
        THREAD.set(NEXT.fetch_add(1, Relaxed));
    }
    THREAD.get()
}
