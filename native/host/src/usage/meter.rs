//! A meter of the use of some GPUs, which measures until it is dropped.

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use gpufacts_model::usage::{Tally, Usage};

use super::sampler::{self, Gathered};
use crate::nvml::Nvml;
use crate::waiting::{Deadline, lock};

/// Measures a span of time. No call waits long for a driver that hangs.
pub struct Meter {
    gathered: Arc<Gathered>,
    span_start: AtomicU64,
}

impl Meter {
    /// Starts to measure the GPUs whose UUIDs print so. Fails if no thread can be started.
    pub fn start(uuids: Vec<String>) -> io::Result<Self> {
        // NVML's start is no part of the span. If it fails, each look has the reason.
        _ = Nvml::get(Deadline::usual().brief());
        let tallies = Mutex::new(uuids.into_iter().map(Tally::new).collect());
        let meter = Self {
            gathered: Arc::new(Gathered { start: Instant::now(), tallies }),
            span_start: AtomicU64::new(0),
        };
        sampler::add(meter.gathered.clone())?;
        meter.lap();
        Ok(meter)
    }

    /// The use since the start, or since the last [lap](Self::lap).
    pub fn read(&self) -> Usage {
        self.finish(false)
    }

    /// As [`Self::read`], and begins a new span where this one ends.
    pub fn lap(&self) -> Usage {
        self.finish(true)
    }

    fn finish(&self, begins_anew: bool) -> Usage {
        let is_fresh = sampler::refresh(Deadline::usual().brief());
        let mut tallies = lock(&self.gathered.tallies);
        let (start, now) = (self.span_start.load(Relaxed), self.gathered.now());
        let gpus = tallies.iter().map(|tally| tally.usage(now, is_fresh)).collect();
        if begins_anew {
            tallies.iter_mut().for_each(|tally| tally.begin(now, is_fresh));
            self.span_start.store(now, Relaxed);
        }
        Usage { span_millis: now - start, gpus }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        sampler::remove(&self.gathered);
    }
}
