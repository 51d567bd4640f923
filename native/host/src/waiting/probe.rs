//! [`Probe`], which runs a question that is asked again and again of something that may be slow or
//! hung.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use gpufacts_model::machine::{Age, NoAnswer};

use super::deadline::Deadline;
use super::lane::{Lane, Ticket};
use super::lock;

/// How long a late answer stands in. That is enough for a caller who asks once a minute. After it,
/// the old answer would hide that the probe has since hung for good.
const LATE_ANSWER_LASTS: Duration = Duration::from_secs(120);

/// Runs one question on a lane of its own. Callers share a run that is still going, and an answer
/// that came after its caller gave up is kept for the next.
pub(crate) struct Probe<T> {
    lane: Lane,
    latest: Mutex<Option<Run<T>>>,
}

/// One run of a probe.
#[derive(Clone)]
pub(crate) struct Run<T> {
    ticket: Ticket<T>,
    /// The answer of the run before, if that came late. It stands in if this run is late too, so
    /// that a probe which always takes longer than the deadline is still reported.
    late: Option<(T, Instant)>,
    /// Whether another caller started it, perhaps with a shorter deadline for its child process.
    pub(crate) is_joined: bool,
}

impl<T: Clone + Send + 'static> Probe<T> {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self { lane: Lane::new(name), latest: Mutex::new(None) }
    }

    /// Joins the run that is going, or else starts one with this work.
    pub(crate) fn start(&'static self, work: impl FnOnce() -> T + Send + 'static) -> Run<T> {
        let mut latest = lock(&self.latest);
        match &*latest {
            Some(run) if !run.ticket.is_answered() => Run { is_joined: true, ..run.clone() },
            ended => {
                let late = ended.as_ref().and_then(|run| run.ticket.late_answer());
                latest
                    .insert(Run { ticket: self.lane.submit(work), late, is_joined: false })
                    .clone()
            }
        }
    }

    /// Starts a run that nobody joins, because it is about another machine's files.
    pub(crate) fn start_apart(&'static self, work: impl FnOnce() -> T + Send + 'static) -> Run<T> {
        Run { ticket: self.lane.submit(work), late: None, is_joined: false }
    }
}

/// What a run gave.
pub(crate) struct Answer<T> {
    pub(crate) value: T,
    /// How old it is, if it is the answer of the run before.
    pub(crate) age: Option<Age>,
}

impl<T: Clone> Run<T> {
    pub(crate) fn wait(&self, deadline: Deadline) -> Result<Answer<T>, NoAnswer> {
        match self.ticket.wait(deadline) {
            Ok(value) => Ok(Answer { value, age: None }),
            Err(fault) => self.stand_in(Instant::now()).ok_or(fault),
        }
    }

    fn stand_in(&self, now: Instant) -> Option<Answer<T>> {
        let (value, since) = self.late.as_ref()?;
        let age = now - *since;
        (age < LATE_ANSWER_LASTS).then(|| Answer { value: value.clone(), age: Some(age.into()) })
    }

    /// Waits with the deadline that [`Lane::shorten`] gives, so that a known hang is not waited for
    /// again.
    pub(crate) fn wait_unless_hung(&self, deadline: Deadline) -> Result<Answer<T>, NoAnswer> {
        self.wait(self.ticket.lane.shorten(deadline))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_running_probe_is_joined_and_its_late_answer_stands_in_for_the_next() {
        static PROBE: Probe<u8> = Probe::new("test");
        let (now, never) = (Deadline::after(Duration::ZERO), Deadline::never());
        let held = || {
            let (answer, answered) = mpsc::channel();
            (PROBE.start(move || answered.recv().unwrap()), answer)
        };

        let (first, answer) = held();
        assert!(first.wait(now).is_err());
        let joined = PROBE.start(|| unreachable!());
        answer.send(1).unwrap();
        assert_eq!(joined.wait(never).unwrap().value, 1);

        let (second, answer) = held();
        assert_eq!(second.wait(now).unwrap().value, 1);
        let (came, minute) = (second.late.unwrap().1, Duration::from_secs(60));
        assert_eq!(second.stand_in(came + minute).unwrap().age, Some(minute.into()));
        assert!(second.stand_in(came + LATE_ANSWER_LASTS).is_none(), "it expires");
        answer.send(2).unwrap();
        let fresh = second.wait(never).unwrap();
        assert_eq!((fresh.value, fresh.age), (2, None), "a fresh answer is preferred");

        assert_eq!(PROBE.start(|| 3).wait(never).unwrap().value, 3);
        let (last, answer) = held();
        assert!(last.wait(now).is_err(), "an answer that was in time is not reused");
        answer.send(4).unwrap();
    }
}
