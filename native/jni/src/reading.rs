//! The outcome of reading the user's files, which Java's `FileReading` unwraps.

use std::io::ErrorKind;

use gpufacts::{ScanError, Unread};
use serde::Serialize;

/// Either an answer, or the fault from which Java makes an `IOException`.
#[derive(Serialize)]
pub(crate) struct Reading<T> {
    answer: Option<T>,
    fault: Option<Unreadable>,
}

#[derive(Serialize)]
struct Unreadable {
    path: String,
    reason: String,
    missing: bool,
}

impl<T> From<Result<T, ScanError>> for Reading<T> {
    fn from(outcome: Result<T, ScanError>) -> Self {
        match outcome {
            Ok(answer) => Self { answer: Some(answer), fault: None },
            Err(ScanError { path, cause }) => {
                let missing = cause.kind() == ErrorKind::NotFound;
                let reason = match Unread::of(&cause) {
                    Some(unread) => format!("{cause}. {}", unread.advice()),
                    None => cause.to_string(),
                };
                Self { answer: None, fault: Some(Unreadable { path, reason, missing }) }
            }
        }
    }
}
