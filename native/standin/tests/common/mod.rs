//! What the tests that compare the shortcut with the driver share. A driver initialises once in a
//! process, so each case runs the test's binary again.

#[path = "../../../seeded.rs"]
mod seeded;

use std::env;
use std::process::Command;

use gpufacts_host::Deadline;
use gpufacts_host::cuda::{Driver, Gpus, capability_by_shortcut};
use proptest::test_runner::{Config, TestRunner};

/// A command that runs one test of this binary, in an empty environment.
pub fn child(test: &str) -> Command {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([test, "--exact", "--nocapture"]).env_clear();
    child
}

/// Runs the child, and returns what the shortcut and then the driver said.
pub fn answers_of(child: &mut Command) -> (String, String) {
    let said = String::from_utf8(child.output().unwrap().stderr).unwrap();
    let (shortcut, driver) = said.trim().split_once('|').expect(&said);
    (shortcut.to_owned(), driver.to_owned())
}

pub fn answer_as_child() {
    let shortcut = capability_by_shortcut(Driver::get(Deadline::usual()).unwrap());
    let driver = match Gpus::get(Deadline::usual()) {
        Ok(gpus) => gpus.shared_capability().map_or("mixed".to_owned(), |all| all.to_string()),
        Err(error) => format!("error {}", error.code().unwrap()),
    };
    eprintln!("{}|{driver}", shortcut.map_or("doubt".to_owned(), |all| all.to_string()));
}

/// A runner that draws the same cases on every run.
pub fn seeded_runner(cases: u32) -> TestRunner {
    TestRunner::new(Config { cases, ..seeded::seeded() })
}
