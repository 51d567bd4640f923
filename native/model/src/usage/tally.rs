//! Sums up the looks at one GPU. Times are milliseconds from the meter's start.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::chart::Chart;
use super::look::{Counters, Look, Sample};
use super::processes::Process;
use super::totals::GpuUsage;

const MOST_PROCESSES: usize = 32;
const NO_ANSWER: &str = "NVML did not answer in time";

/// What is known of one GPU over a span. It takes the same memory however long that is.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    uuid: String,
    start: u64,
    /// The samples up to this time have been counted, in this span or in the one before it.
    counted_until: i64,
    chart: Chart,
    peak_bytes: Option<u64>,
    processes: Vec<Process>,
    first: Option<Counters>,
    latest: Option<Counters>,
    /// The driver's latest refusal of each figure.
    refusals: BTreeMap<&'static str, String>,
}

impl Tally {
    /// A tally with nothing in it.
    pub fn new(uuid: String) -> Self {
        Self { uuid, ..Self::default() }
    }

    /// The GPU.
    pub fn uuid(&self) -> &str {
        &self.uuid
    }

    /// Counts a look that was taken at this time.
    pub fn add(&mut self, now: u64, look: &Look) {
        self.peak_bytes =
            self.peak_bytes.max(self.given("peakMemoryBytes", &look.used_bytes).copied());
        for process in self.given("processes", &look.processes).into_iter().flatten() {
            match self
                .processes
                .iter_mut()
                .find(|it| (it.pid, &it.name) == (process.pid, &process.name))
            {
                Some(known) => known.memory_bytes = known.memory_bytes.max(process.memory_bytes),
                None => self.processes.push(process.clone()),
            }
        }
        self.processes.sort_by_key(|process| Reverse(process.memory_bytes));
        self.processes.truncate(MOST_PROCESSES);
        if let Some((samples, counters)) = &look.work {
            self.latest = Some(counters.clone());
            if let Some(samples) = self.given("busyPercent", samples) {
                self.count(now, samples);
            }
        }
    }

    fn given<'look, T>(
        &mut self,
        key: &'static str,
        answer: &'look Result<T, String>,
    ) -> Option<&'look T> {
        match answer {
            Ok(_) => self.refusals.remove(key),
            Err(reason) => self.refusals.insert(key, reason.clone()),
        };
        answer.as_ref().ok()
    }

    /// The driver does not state its period, so that is the usual distance of its samples. A longer
    /// distance is a stretch that it did not sample.
    fn count(&mut self, now: u64, samples: &[Sample]) {
        let distances = || samples.windows(2).map(|pair| pair[0].age_millis - pair[1].age_millis);
        let mut sorted: Vec<i64> = distances().filter(|&distance| distance > 0).collect();
        sorted.sort_unstable();
        let Some(&period) = sorted.get(sorted.len().saturating_sub(1) / 2) else { return };
        for (sample, distance) in samples.iter().zip([period].into_iter().chain(distances())) {
            let end = now.cast_signed() - sample.age_millis.max(0);
            let covered = if distance > 2 * period { period } else { distance };
            let length = covered.min(end - self.counted_until);
            // A sample from the future shows that the clock was set back.
            if length > 0 && sample.age_millis > -period {
                self.counted_until = end;
                let end = end.cast_unsigned().saturating_sub(self.start);
                self.chart.add(end, length.cast_unsigned(), sample.percent.min(100));
            }
        }
    }

    /// Begins a span at this time. `is_fresh` says that a whole look has just been added.
    pub fn begin(&mut self, now: u64, is_fresh: bool) {
        let (uuid, first) =
            (std::mem::take(&mut self.uuid), self.latest.take().filter(|_| is_fresh));
        *self =
            Self { uuid, start: now, counted_until: self.counted_until, first, ..Self::default() };
    }

    /// The span up to this time. Without a fresh look, the counters would miss its end.
    pub fn usage(&self, now: u64, is_fresh: bool) -> GpuUsage {
        let mut absent = BTreeMap::new();
        let mut counted = |key, counter: fn(&Counters) -> &Result<u64, String>| {
            let ends = self.first.as_ref().zip(self.latest.as_ref().filter(|_| is_fresh));
            let growth = || {
                let (first, last) = ends.ok_or(NO_ANSWER)?;
                let growth = counter(last).clone()?.checked_sub(counter(first).clone()?);
                growth.ok_or_else(|| "the driver's counter has started again".to_owned())
            };
            growth().map_err(|reason: String| absent.insert(key, reason)).ok()
        };
        let energy_joules = counted("energyJoules", |it| &it.millijoules).map(|it| it as f64 / 1e3);
        let power_throttled_millis =
            counted("powerThrottledMillis", |it| &it.power_nanos).map(|it| it / 1_000_000);
        let heat_throttled_millis =
            counted("heatThrottledMillis", |it| &it.heat_nanos).map(|it| it / 1_000_000);

        let whole = self.chart.whole();
        let mut explain = |key, otherwise: &str| {
            let otherwise = if is_fresh { otherwise } else { NO_ANSWER };
            absent.insert(
                key,
                self.refusals.get(key).cloned().unwrap_or_else(|| otherwise.to_owned()),
            );
        };
        if whole.sampled_millis == 0 {
            explain("busyPercent", "the driver took no sample in this span");
        }
        if self.peak_bytes.is_none() {
            explain("peakMemoryBytes", NO_ANSWER);
        }
        if self.processes.is_empty() && (!is_fresh || self.refusals.contains_key("processes")) {
            explain("processes", NO_ANSWER);
        }
        GpuUsage {
            uuid: self.uuid.clone(),
            busy_percent: whole.percent(),
            sampled_millis: whole.sampled_millis,
            chart: self.chart.clone().percents(now.saturating_sub(self.start)),
            peak_memory_bytes: self.peak_bytes,
            processes: self.processes.clone(),
            energy_joules,
            power_throttled_millis,
            heat_throttled_millis,
            absent,
        }
    }
}
