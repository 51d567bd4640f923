//! How busy a GPU was in each slice of a span, in a fixed amount of memory.

const MOST_SLICES: usize = 60;

/// Time that was sampled, and how much of it was busy.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Slice {
    pub(super) sampled_millis: u64,
    /// Each sampled millisecond counts with its percentage.
    weighted: u64,
}

impl Slice {
    fn plus(self, other: Self) -> Self {
        Self {
            sampled_millis: self.sampled_millis + other.sampled_millis,
            weighted: self.weighted + other.weighted,
        }
    }

    pub(super) fn percent(self) -> Option<f64> {
        (self.sampled_millis > 0).then(|| (10 * self.weighted / self.sampled_millis) as f64 / 10.0)
    }
}

/// When the span outgrows the slices, each becomes twice as long.
#[derive(Debug, Clone)]
pub(super) struct Chart {
    slice_millis: u64,
    slices: [Slice; MOST_SLICES],
}

impl Default for Chart {
    fn default() -> Self {
        Self { slice_millis: 250, slices: [Slice::default(); MOST_SLICES] }
    }
}

impl Chart {
    /// Adds a sample that ends at this time of the span, and may have begun before the span did.
    pub(super) fn add(&mut self, end_millis: u64, length: u64, percent: u32) {
        self.widen_for(end_millis);
        let (mut end, mut left) = (end_millis, length);
        while left > 0 {
            let at = end.saturating_sub(1) / self.slice_millis;
            let part = if at == 0 { left } else { left.min(end - at * self.slice_millis) };
            let slice = &mut self.slices[at as usize];
            *slice =
                slice.plus(Slice { sampled_millis: part, weighted: part * u64::from(percent) });
            (end, left) = (end.saturating_sub(part), left - part);
        }
    }

    fn widen_for(&mut self, millis: u64) {
        while millis > self.slice_millis * MOST_SLICES as u64 {
            let old = std::mem::replace(&mut self.slices, [Slice::default(); MOST_SLICES]);
            self.slices
                .iter_mut()
                .zip(old.chunks(2))
                .for_each(|(slice, pair)| *slice = pair[0].plus(pair[1]));
            self.slice_millis *= 2;
        }
    }

    pub(super) fn whole(&self) -> Slice {
        self.slices.iter().fold(Slice::default(), |sum, &slice| sum.plus(slice))
    }

    /// The busy share of each slice of a span of this length, without a last one that has just begun.
    pub(super) fn percents(mut self, span_millis: u64) -> Vec<Option<f64>> {
        self.widen_for(span_millis);
        self.slices[..(span_millis / self.slice_millis) as usize]
            .iter()
            .map(|it| it.percent())
            .collect()
    }
}
