//! The code that runs in the parent. It starts the child, reads its messages, and ends it.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::sync::Mutex;
use std::time::Duration;

use gpufacts_model::cuda::environment::VISIBLE_DEVICES;
use gpufacts_model::machine::{Crash, NoAnswer, Step};
use serde_json::Value;

use super::group::Group;
use super::system::{self, Channel, Program};
use super::{Job, Message};
use crate::waiting::deadline::Deadline;
use crate::waiting::{lock, step};

/// The one argument with which [`Program::ThisExecutable`] is started.
pub const ARGUMENT: &str = "--as-child-process";
/// A child is ended this long before its deadline, so that it is gone when the caller goes on.
const TIME_TO_END: Duration = Duration::from_millis(250);
const LARGEST_OUTPUT: u64 = 64 << 20;

static PROGRAM: Mutex<Option<Program>> = Mutex::new(None);

/// Sets the program that child processes run. `None` releases the one that was set.
pub fn set_program(program: Option<Program>) {
    *lock(&PROGRAM) = program;
}

fn start(job: &Job) -> io::Result<(Group, Channel)> {
    let mut command = match &*lock(&PROGRAM) {
        None => return Err(io::Error::other("gpufacts' own file could not be opened")),
        Some(program) => system::command(program)?,
    };
    // A tool that the driver injects, such as the stream guard, is meant for the parent.
    command.env_remove("CUDA_INJECTION64_PATH");
    if let Job::TryKernel(uuid) = job {
        // A cached build would hide a compiler that is missing, and a new one would be a file left behind.
        command.env("CUDA_CACHE_DISABLE", "1").env(VISIBLE_DEVICES, uuid);
    }
    system::start(command, format!("{}\n", serde_json::to_string(job)?).as_bytes())
}

pub(super) fn ask(job: &Job, deadline: Deadline) -> Result<Value, NoAnswer> {
    let not_started =
        |reason: String| NoAnswer::Broke(format!("no child process could be started ({reason})"));
    let (child, mut channel) = start(job).map_err(|error| not_started(error.to_string()))?;
    let mut last = None;
    let answer = follow(&mut channel, deadline, &mut last);
    let status = child.end();
    match (answer, last) {
        (Ok(answer), _) => Ok(answer),
        (Err(error), last) if error.kind() == ErrorKind::TimedOut => {
            Err(NoAnswer::TimedOut(deadline.missed(last.unwrap_or(Step::Start))))
        }
        (Err(error), None) => Err(not_started(status.map_or(error.to_string(), |s| s.to_string()))),
        // Only the status tells a crash from a kill, and a crash would be held against the driver.
        (Err(_), Some(during)) if status.is_none() => Err(NoAnswer::Broke(format!(
            "the child process was killed or crashed during {during}, and its exit status was \
             lost, as it is in a process that ignores SIGCHLD"
        ))),
        (Err(_), Some(during)) if status.is_some_and(system::was_killed) => {
            Err(NoAnswer::Broke(format!("the child process was killed during {during}")))
        }
        (Err(_), Some(during)) => Err(NoAnswer::Crashed(Crash {
            during,
            signal: status.and_then(system::signal),
            exit_status: status.and_then(|status| status.code()),
        })),
    }
}

/// Reads the child's lines until its answer. Each step that the child reports is recorded as this
/// thread's own, so that a timeout can name it.
fn follow(channel: &mut Channel, deadline: Deadline, last: &mut Option<Step>) -> io::Result<Value> {
    for line in BufReader::new(Until { channel, deadline }.take(LARGEST_OUTPUT)).split(b'\n') {
        // Other lines are skipped, since a preloaded library may print before the child has
        // redirected its standard output.
        match serde_json::from_slice(&line?) {
            Ok(Message::Answer(answer)) => return Ok(answer),
            Ok(Message::Began(began)) => {
                step::begin(|| began.clone());
                *last = Some(began);
            }
            Err(_) => {}
        }
    }
    Err(ErrorKind::UnexpectedEof.into())
}

/// A channel whose reads fail with `TimedOut` shortly before the deadline.
struct Until<'channel> {
    channel: &'channel mut Channel,
    deadline: Deadline,
}

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.left().saturating_sub(TIME_TO_END.min(self.deadline.length() / 8));
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        self.channel.read_within(left, buffer)
    }
}
