//! The code that runs in the child process. It does one job, and does not outlive its parent.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::thread;

use gpufacts_model::machine::Step;
use serde_json::Value;

use super::{Job, Message, system};
use crate::waiting::step;
use crate::waiting::step::Observer;

struct Parent(File);

impl Parent {
    fn send(&self, message: &Message) -> io::Result<()> {
        // The line break in front ends whatever a preloaded library has printed.
        (&self.0).write_all(format!("\n{}\n", serde_json::to_string(message)?).as_bytes())
    }
}

impl Observer for Parent {
    fn saw(&self, step: Step) {
        _ = self.send(&Message::Began(step));
    }
}

/// Answers the parent, and ends this process without running any vendor's exit handlers.
pub(crate) fn serve(work: fn(Job) -> serde_json::Result<Value>) -> ! {
    system::exit_after(move || std::panic::catch_unwind(|| answer(work)).is_ok_and(|it| it.is_ok()))
}

fn answer(work: fn(Job) -> serde_json::Result<Value>) -> io::Result<()> {
    let (from_parent, to_parent) = system::connect()?;
    let (mut from_parent, mut request) = (BufReader::new(from_parent), String::new());
    from_parent.read_line(&mut request)?;
    let job = serde_json::from_str(&request)?;
    thread::Builder::new().spawn(move || {
        // The connection ends when the parent does, however that dies.
        _ = io::copy(&mut from_parent, &mut io::sink());
        system::follow_parent_out();
    })?;
    let parent: &'static Parent = Box::leak(Box::new(Parent(to_parent)));
    step::observe_this_thread(parent);
    parent.send(&Message::Answer(work(job)?))
}
