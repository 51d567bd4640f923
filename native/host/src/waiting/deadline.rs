//! How long callers wait. `docs/java.md` states these times.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use gpufacts_model::machine::{Stall, Step};

/// The default deadline. It leaves time for the driver of a large host to start cold.
const USUAL: Duration = Duration::from_secs(60);
/// The default for a diagnosis, and for the optional probes of a listing, since a person is waiting
/// to read those.
const SHORT: Duration = Duration::from_secs(10);
/// The time for optional work that would hold up a caller who can do without it.
const BRIEF: Duration = Duration::from_secs(2);

/// The default for the trial of one GPU, which may have to power up first.
const TRIAL: Duration = Duration::from_secs(30);

static TIMEOUT: OnceLock<Duration> = OnceLock::new();

/// Replaces the default deadlines for the rest of the process.
pub fn set_timeout(timeout: Duration) {
    TIMEOUT.get_or_init(|| timeout);
}

/// Reads a time such as `10` or `0.5`.
pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.trim().parse().ok();
    let duration = number.and_then(|number| Duration::try_from_secs_f64(number).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

fn timeout_or(default: Duration) -> Duration {
    TIMEOUT.get().copied().unwrap_or(default)
}

/// The moment at which a caller stops waiting.
#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    start: Instant,
    length: Duration,
}

impl Deadline {
    /// The deadline that is this far from now.
    pub fn after(length: Duration) -> Self {
        Self { start: Instant::now(), length }
    }

    /// The deadline for a call whose caller gave none.
    pub fn usual() -> Self {
        Self::after(timeout_or(USUAL))
    }

    /// The deadline for the trial of one GPU, if the caller gave none.
    pub(crate) fn for_trial() -> Self {
        Self::after(timeout_or(TRIAL))
    }

    /// The deadline for looking up a path that the answer depends on.
    pub(super) fn for_path() -> Self {
        Self::after(timeout_or(SHORT))
    }

    /// A deadline that never comes, for a thread that nobody waits for.
    pub(crate) fn never() -> Self {
        Self::after(Duration::MAX)
    }

    /// This deadline, or a new one of the same length if it has passed. Work that starts late can
    /// then still leave an answer for the next caller.
    pub(crate) fn or_anew(self) -> Self {
        if self.left().is_zero() { Self::after(self.length) } else { self }
    }

    /// The time that remains, which is zero once the deadline has passed.
    pub fn left(self) -> Duration {
        self.length.saturating_sub(self.start.elapsed())
    }

    /// The whole time that was allowed, for a message.
    pub(crate) fn length(self) -> Duration {
        self.length
    }

    /// This deadline, or one that is `most` from now if that is sooner.
    pub fn within(self, most: Duration) -> Self {
        if most < self.left() { Self::after(most) } else { self }
    }

    /// This deadline, or one that is `least` from now if that is later.
    pub fn at_least(self, least: Duration) -> Self {
        if least > self.left() { Self::after(least) } else { self }
    }

    /// This deadline, as if its time had begun to run at `start`, if that is earlier.
    pub(super) fn counted_from(self, start: Instant) -> Self {
        Self { start: self.start.min(start), ..self }
    }

    /// The record of a step that had not ended by this deadline.
    pub(super) fn missed(self, during: Step) -> Stall {
        Stall { during, after_millis: self.length.as_millis().try_into().unwrap_or(u32::MAX) }
    }

    /// The deadline for an optional step, when the caller can go on without it.
    pub(crate) fn brief(self) -> Self {
        self.within(BRIEF)
    }
}

/// How long to wait while a `Machine` is gathered.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// The end of all waiting.
    pub deadline: Deadline,
    /// How long the optional probes may go on after CUDA has answered.
    pub patience: Duration,
}

impl Limits {
    /// Gives every probe the same time.
    pub fn of(length: Duration) -> Self {
        Self::until(Deadline::after(length))
    }

    /// Waits for every probe until the deadline.
    pub fn until(deadline: Deadline) -> Self {
        Self { deadline, patience: deadline.length }
    }

    /// The limits of a diagnosis whose caller gave no timeout.
    pub fn for_diagnosis() -> Self {
        Self::of(timeout_or(SHORT))
    }

    /// The limits of a listing or a report whose caller gave no timeout.
    pub fn for_listing() -> Self {
        Self { deadline: Deadline::usual(), patience: timeout_or(SHORT) }
    }

    /// Waits for CUDA until the deadline, and hardly at all for the rest.
    pub fn mostly_for_cuda(deadline: Deadline) -> Self {
        Self { deadline, patience: BRIEF }
    }

    /// The deadline of a child process. It can be later than a brief `patience`, so that the child
    /// may still leave an answer for the next caller.
    pub(crate) fn for_child(self) -> Deadline {
        self.deadline.within(self.patience.max(SHORT))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_positive_finite_number_is_a_time() {
        assert_eq!(parse_seconds(" 0.5\r"), Ok(Duration::from_millis(500)));
        for text in ["", "0", "-1", "NaN", "inf", "1e99", "5s"] {
            assert!(parse_seconds(text).is_err(), "{text}");
        }
    }

    #[test]
    fn the_longest_deadline_does_not_overflow() {
        let never = Deadline::never();
        assert_eq!(never.brief().length(), BRIEF);
        assert_eq!(never.at_least(BRIEF).length(), Duration::MAX);
    }
}
