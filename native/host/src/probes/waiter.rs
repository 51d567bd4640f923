//! Waits for the probes of one `Machine`, and notes which of their answers are old.

use gpufacts_model::machine::{OldAnswers, Part};

use super::GRACE;
use crate::waiting::{Answer, Deadline, Run};

pub(super) struct Waiter {
    deadline: Deadline,
    pub(super) old_answers: OldAnswers,
}

impl Waiter {
    pub(super) fn until(deadline: Deadline) -> Self {
        Self { deadline, old_answers: OldAnswers::new() }
    }

    /// The outcome of a probe, if it was started. `key` is its name in a report.
    pub(super) fn wait<T: Clone>(&mut self, key: &str, run: Option<Run<Part<T>>>) -> Part<T> {
        let Some(run) = run else { return Part::default() };
        self.old_answers.remove(key);
        match run.wait_unless_hung(self.deadline) {
            Ok(Answer { value, age: Some(age) }) => {
                log::info!("{key}: {age}");
                self.old_answers.insert(key.to_owned(), age);
                value
            }
            Ok(Answer { value, age: None }) => value,
            Err(fault) => fault.into(),
        }
    }

    /// Waits for a probe that runs a child process. If this caller joined another caller's run, that
    /// child is killed at the other's deadline, so this starts a new one while time is left.
    pub(super) fn wait_for_child<T: Clone>(
        &mut self,
        key: &str,
        run: Option<Run<Part<T>>>,
        start_anew: impl FnOnce() -> Run<Part<T>>,
    ) -> Part<T> {
        let was_joined = run.as_ref().is_some_and(|run| run.is_joined);
        match self.wait(key, run) {
            Part::TimedOut(_) if was_joined && self.deadline.left() > GRACE => {
                self.wait(key, Some(start_anew()))
            }
            other => other,
        }
    }
}
