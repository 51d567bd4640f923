//! A *lane* is a queue of jobs with at most one thread, on which calls that may hang are made. The
//! caller waits for its job only until a deadline.
//!
//! A job that never returns keeps the thread, and later jobs queue behind it. So a hang costs one
//! thread however often it is asked about. The JVM does not know the thread, and exits without it.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError, Weak};
use std::thread;
use std::time::{Duration, Instant};

use gpufacts_model::machine::{NoAnswer, Step};

use super::deadline::Deadline;
use super::lock;
use super::step::{self, Observer};

/// How long an idle thread waits for another job, so that a caller in a loop does not start a
/// thread for each call.
const LINGER: Duration = Duration::from_millis(20);

pub(crate) struct Lane {
    /// The thread's name, of which Linux shows 15 bytes.
    name: &'static str,
    linger: Duration,
    state: Mutex<State>,
    job_came: Condvar,
}

struct State {
    jobs: VecDeque<Job>,
    has_thread: bool,
    /// What the thread is doing, and since when.
    step: Option<(Step, Instant)>,
}

struct Job {
    /// This no longer upgrades once nobody holds the job's ticket, and the job is then dropped
    /// without being run.
    wanted: Weak<dyn Send + Sync>,
    run: Box<dyn FnOnce() + Send>,
}

struct Slot<T> {
    answer: Mutex<Option<Result<T, NoAnswer>>>,
    answered: Condvar,
    answered_at: OnceLock<Instant>,
    was_given_up: AtomicBool,
}

impl<T> Slot<T> {
    fn fill(&self, answer: Result<T, NoAnswer>) {
        self.answered_at.get_or_init(Instant::now);
        *lock(&self.answer) = Some(answer);
        self.answered.notify_all();
    }
}

/// A claim on the answer of one job.
#[derive(Clone)]
pub(crate) struct Ticket<T> {
    pub(super) lane: &'static Lane,
    slot: Arc<Slot<T>>,
}

impl Lane {
    pub(crate) const fn new(name: &'static str) -> Self {
        Self::lingering(name, LINGER)
    }

    /// A lane whose idle thread waits this long for more work before it ends.
    pub(crate) const fn lingering(name: &'static str, linger: Duration) -> Self {
        let state = State { jobs: VecDeque::new(), has_thread: false, step: None };
        Self { name, linger, state: Mutex::new(state), job_came: Condvar::new() }
    }

    /// Does the work on this lane, and waits for it until the deadline.
    pub(crate) fn ask<T: Clone + Send + 'static>(
        &'static self,
        deadline: Deadline,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, NoAnswer> {
        self.submit(work).wait(deadline)
    }

    pub(crate) fn submit<T: Send + 'static>(
        &'static self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Ticket<T> {
        let (answer, answered, answered_at, was_given_up) = Default::default();
        let slot = Arc::new(Slot { answer, answered, answered_at, was_given_up });
        let (wanted, own) = (Arc::downgrade(&slot), Arc::downgrade(&slot));
        let run = Box::new(move || {
            let answer = panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| self.panicked());
            lock(&self.state).step = None;
            own.upgrade().inspect(|slot| slot.fill(answer));
        });
        if let Err(fault) = self.enqueue(Job { wanted, run }) {
            slot.fill(Err(fault));
        }
        Ticket { lane: self, slot }
    }

    fn enqueue(&'static self, job: Job) -> Result<(), NoAnswer> {
        let mut state = lock(&self.state);
        if !state.has_thread {
            let spawned = thread::Builder::new().name(self.name.to_owned()).spawn(|| self.serve());
            spawned.map_err(|error| {
                NoAnswer::Broke(format!("no thread could be started ({error})"))
            })?;
            state.has_thread = true;
        }
        state.jobs.retain(|job| job.wanted.strong_count() > 0);
        state.jobs.push_back(job);
        drop(state);
        self.job_came.notify_one();
        Ok(())
    }

    fn serve(&'static self) {
        step::observe_this_thread(self);
        while let Some(job) = self.next_job() {
            if job.wanted.strong_count() > 0 {
                (job.run)();
            }
        }
    }

    fn next_job(&self) -> Option<Job> {
        let is_idle = |state: &mut State| state.jobs.is_empty();
        let waited = self.job_came.wait_timeout_while(lock(&self.state), self.linger, is_idle);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let job = state.jobs.pop_front();
        state.has_thread = job.is_some();
        job
    }

    fn current_step(&self) -> Step {
        lock(&self.state).step.as_ref().map_or(Step::Start, |(step, _)| step.clone())
    }

    fn panicked(&self) -> NoAnswer {
        NoAnswer::Broke(format!("gpufacts panicked after {}", self.current_step()))
    }

    /// The deadline less the time that this lane's current step has already taken. If the lane is
    /// hung, only the first caller who uses this waits in full, and later ones give up at once.
    pub(crate) fn shorten(&self, deadline: Deadline) -> Deadline {
        match lock(&self.state).step {
            Some((_, since)) => deadline.counted_from(since),
            None => deadline,
        }
    }
}

impl Observer for Lane {
    fn saw(&self, step: Step) {
        lock(&self.state).step = Some((step, Instant::now()));
    }
}

impl<T: Clone> Ticket<T> {
    pub(crate) fn wait(&self, deadline: Deadline) -> Result<T, NoAnswer> {
        let Slot { answer, answered, was_given_up, .. } = &*self.slot;
        let waited = answered.wait_timeout_while(lock(answer), deadline.left(), |it| it.is_none());
        let (answer, _) = waited.unwrap_or_else(PoisonError::into_inner);
        answer.clone().unwrap_or_else(|| {
            was_given_up.store(true, Relaxed);
            Err(NoAnswer::TimedOut(deadline.missed(self.lane.current_step())))
        })
    }

    pub(super) fn is_answered(&self) -> bool {
        lock(&self.slot.answer).is_some()
    }

    /// The answer and its time, if it came after a caller had stopped waiting for it.
    pub(super) fn late_answer(&self) -> Option<(T, Instant)> {
        let answer = lock(&self.slot.answer).clone()?.ok()?;
        self.slot.was_given_up.load(Relaxed).then_some((answer, *self.slot.answered_at.get()?))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_panic_names_its_step_and_the_lane_goes_on() {
        static LANE: Lane = Lane::new("test");
        let answer: Result<(), _> = LANE.ask(Deadline::never(), || {
            step::call("cuInit");
            panic!("on purpose")
        });
        assert_eq!(answer.unwrap_err().to_string(), "gpufacts panicked after cuInit");
        assert_eq!(LANE.ask(Deadline::never(), || 7).unwrap(), 7);
    }

    #[test]
    fn work_behind_a_hang_is_blamed_on_the_hang_and_does_not_pile_up() {
        static LANE: Lane = Lane::new("test");
        let ((began, has_begun), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
        let hung = LANE.submit(move || {
            step::call("nvmlInit_v2");
            began.send(()).unwrap();
            released.recv().is_ok()
        });
        has_begun.recv().unwrap();
        for _ in 0..100 {
            let answer: Result<(), _> =
                LANE.ask(Deadline::after(Duration::ZERO), || unreachable!());
            assert_eq!(answer.unwrap_err().to_string(), "nvmlInit_v2 did not return in 0ns");
        }
        assert_eq!(lock(&LANE.state).jobs.len(), 1);
        release.send(()).unwrap();
        assert!(hung.wait(Deadline::never()).unwrap());
    }
}
