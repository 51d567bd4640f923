//! [`Mounts`] puts a deadline on the use of a path that the user did not name, since it may lie on
//! a network mount whose server is gone.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use gpufacts_model::machine::{NoAnswer, Step};

use super::deadline::Deadline;
use super::lane::{Lane, Ticket};
use super::{lock, step};

/// The lanes of all callers. A job has a lane to itself, so that a dead mount holds up no other.
static LANES: Mutex<Lanes> = Mutex::new(Lanes { idle: Vec::new(), stuck: Vec::new() });

struct Lanes {
    idle: Vec<&'static Lane>,
    /// The jobs that missed their deadline. Their paths are not tried again until they return, so a
    /// dead path costs one thread however often it is asked about.
    stuck: Vec<(PathBuf, Ticket<()>)>,
}

impl Lanes {
    /// The paths for which a job is still waiting.
    fn dead(&mut self) -> Vec<PathBuf> {
        let ended = self.stuck.extract_if(.., |(_, ticket)| ticket.is_answered());
        self.idle.extend(ended.map(|(_, ticket)| ticket.lane));
        self.stuck.iter().map(|(path, _)| path.clone()).collect()
    }

    /// A lane for a job on `path`, unless that is dead.
    fn take(&mut self, path: &Path) -> Option<&'static Lane> {
        if self.dead().iter().any(|dead| dead == path) {
            return None;
        }
        Some(self.idle.pop().unwrap_or_else(|| Box::leak(Box::new(Lane::new("gpufacts-paths")))))
    }
}

/// Does the work on another thread, and returns `None` if one of its steps takes the deadline's whole
/// time. Its first step is the use of `path`.
fn attempt<T: Send + 'static>(
    path: &Path,
    deadline: Deadline,
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let lane = lock(&LANES).take(path)?;
    let shared = Arc::new((Mutex::new(Some(work)), Mutex::new(None)));
    let (theirs, first) = (shared.clone(), path.to_owned());
    let run = move || {
        step::path(&first);
        let work = lock(&theirs.0).take();
        let answer = work.map(|work| work());
        *lock(&theirs.1) = answer;
    };
    let ticket = lane.submit(run.clone());
    let for_this_step = || lane.shorten(Deadline::after(deadline.length()));
    let mut waited = ticket.wait(deadline);
    while let Err(NoAnswer::TimedOut(stall)) = &waited {
        if for_this_step().left().is_zero() {
            let dead = if let Step::Path(last) = &stall.during { last.as_ref() } else { path };
            lock(&LANES).stuck.push((dead.to_owned(), ticket));
            return None;
        }
        waited = ticket.wait(for_this_step());
    }
    lock(&LANES).idle.push(lane);
    // A process that may start no more threads still gets its answer.
    if waited.is_err() {
        run();
    }
    let answer = lock(&shared.1).take();
    Some(answer.expect("the work on a path has panicked"))
}

/// One search's use of paths that the user did not name. It remembers which gave no answer.
#[derive(Default)]
pub struct Mounts {
    /// The first path that gave no answer. The search cannot be trusted after that.
    dead: RefCell<Option<PathBuf>>,
    is_optional: Cell<bool>,
    skipped: RefCell<HashSet<PathBuf>>,
}

impl Mounts {
    /// Does work that looks a path up or lists it. It fails with [`ErrorKind::TimedOut`] if this
    /// path, or an earlier one, gave no answer in time.
    pub fn look<T: Send + 'static>(
        &self,
        path: &Path,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        self.within(Deadline::for_path(), path, work)
    }

    /// As [`Self::look`], with time to read a large file from a slow server.
    pub fn read<T: Send + 'static>(
        &self,
        path: &Path,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        self.within(Deadline::usual(), path, work)
    }

    fn within<T: Send + 'static>(
        &self,
        deadline: Deadline,
        path: &Path,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        if self.dead.borrow().is_none() {
            let deadline = if self.is_optional.get() { deadline.brief() } else { deadline };
            let own = path.to_owned();
            match attempt(path, deadline, move || work(&own)) {
                Some(answer) => return answer,
                None => *self.dead.borrow_mut() = Some(path.to_owned()),
            }
        }
        Err(no_answer())
    }

    /// Runs a part of the search that the answer can do without, such as one that words a remedy.
    /// Its paths get a brief deadline. If one misses it, the result is `None`, now and for every
    /// later part about the same `subject`, and the search as a whole stays sound.
    pub fn optionally<T>(&self, subject: &Path, part: impl FnOnce() -> T) -> Option<T> {
        if self.dead.borrow().is_some() || self.skipped.borrow().contains(subject) {
            return None;
        }
        let was_optional = self.is_optional.replace(true);
        let result = part();
        self.is_optional.set(was_optional);
        if self.dead.take().is_some() {
            self.skipped.borrow_mut().insert(subject.to_owned());
            return None;
        }
        Some(result)
    }

    /// Fails, with the path, if the search needed a path that gave no answer.
    pub fn all_answered(&self) -> Result<(), (PathBuf, io::Error)> {
        self.dead.borrow().clone().map_or(Ok(()), |path| Err((path, no_answer())))
    }
}

fn no_answer() -> io::Error {
    let message = "the loader would look here, and it gave no answer in time, as on a dead mount";
    io::Error::new(ErrorKind::TimedOut, message)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{self, Sender};
    use std::time::Duration;

    use super::*;

    /// Asks about a path that hangs until the sender is dropped.
    fn hang(mounts: &Mounts, path: &str) -> Sender<()> {
        let (release, released) = mpsc::channel();
        let now = Deadline::after(Duration::ZERO);
        let answer = mounts.within(now, path.as_ref(), move |_| Ok(released.recv()));
        assert_eq!(answer.unwrap_err().kind(), ErrorKind::TimedOut);
        release
    }

    #[test]
    fn a_dead_path_spoils_its_own_search_and_no_other() {
        let (spoilt, other) = (Mounts::default(), Mounts::default());
        let _held = hang(&spoilt, "/needed");
        assert!(spoilt.look("/live".as_ref(), |_| Ok(())).is_err());
        assert_eq!(spoilt.all_answered().unwrap_err().0, Path::new("/needed"));
        assert_eq!(other.look("/live".as_ref(), |_| Ok(7)).unwrap(), 7);
        assert!(other.all_answered().is_ok());
    }

    #[test]
    fn a_dead_optional_path_is_skipped() {
        let (mounts, mut held) = (Mounts::default(), None);
        let subject = Path::new("/optional");
        assert!(mounts.optionally(subject, || held = Some(hang(&mounts, "/optional/a"))).is_none());
        assert!(mounts.optionally(subject, || unreachable!()).is_none());
        assert_eq!(mounts.optionally("/live".as_ref(), || 7), Some(7));
        assert!(mounts.all_answered().is_ok());
    }

    #[test]
    fn a_dead_path_gets_no_second_thread_and_is_tried_again_once_it_answers() {
        let held = hang(&Mounts::default(), "/revived");
        let look = || Mounts::default().look("/revived".as_ref(), |_| Ok(()));
        assert!(look().is_err());
        drop(held);
        while look().is_err() {
            std::thread::yield_now();
        }
    }
}
