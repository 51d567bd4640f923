//! Remembers the answers to NVML's slow questions, so that most reads of a status need not ask them.
//!
//! An answer is reused for a while, and is dropped as soon as its `Hint` changes. The hint is a
//! figure that is quick to read, and that changes whenever the answer does.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::waiting::lock;

const LIFETIME: Duration = Duration::from_secs(60);

/// The latest answer about each GPU, by UUID.
pub(super) struct Recent<Hint, T>(Mutex<Vec<Entry<Hint, T>>>);

struct Entry<Hint, T> {
    uuid: String,
    hint: Hint,
    since: Instant,
    answer: T,
}

impl<Hint: PartialEq, T: Clone> Recent<Hint, T> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    /// Returns the remembered answer if it has not expired and its hint is unchanged. Otherwise
    /// calls `ask`, and remembers its answer if `keep` accepts it.
    pub(super) fn get(
        &self,
        uuid: &str,
        hint: Hint,
        now: Instant,
        ask: impl FnOnce() -> T,
        keep: impl FnOnce(&T) -> bool,
    ) -> T {
        let mut kept = lock(&self.0);
        kept.retain(|it| now - it.since < LIFETIME && (it.uuid != uuid || it.hint == hint));
        if let Some(entry) = kept.iter().find(|entry| entry.uuid == uuid) {
            return entry.answer.clone();
        }
        // The lock is released before asking, so that a GPU that hangs does not hold up the others.
        drop(kept);
        let answer = ask();
        if keep(&answer) {
            let (uuid, answer) = (uuid.to_owned(), answer.clone());
            lock(&self.0).push(Entry { uuid, hint, since: now, answer });
        }
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_stands_until_it_is_old_or_the_hint_changes() {
        let (recent, start) = (Recent::new(), Instant::now());
        let read = |uuid, errors: u64, second, answer: &'static str| {
            recent.get(
                uuid,
                errors,
                start + Duration::from_secs(second),
                || answer,
                |it| *it != "fleeting",
            )
        };
        assert_eq!(read("GPU-a", 0, 0, "first"), "first");
        assert_eq!(read("GPU-a", 0, 59, "unasked"), "first");
        assert_eq!(read("GPU-b", 0, 59, "its own"), "its own");
        assert_eq!(read("GPU-a", 0, 60, "second"), "second");
        assert_eq!(read("GPU-a", 1, 61, "third"), "third");
        assert_eq!(read("GPU-a", 1, 60, "unasked"), "third", "this thread read the clock earlier");
        assert_eq!(read("GPU-c", 0, 61, "fleeting"), "fleeting");
        assert_eq!(read("GPU-c", 0, 62, "asked again"), "asked again");
    }
}
