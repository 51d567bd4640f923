//! The parts of a `Machine` that were late, and for which an earlier answer stands in.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How long ago an answer came. Displays as a clause that says so.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Age {
    age_seconds: u64,
}

impl From<Duration> for Age {
    fn from(age: Duration) -> Self {
        Self { age_seconds: age.as_secs() }
    }
}

impl fmt::Display for Age {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "this answer is {} s old, since a newer one did not come in time",
            self.age_seconds
        )
    }
}

/// The age of each answer that stands in, by the key of its part in a report.
pub type OldAnswers = BTreeMap<String, Age>;

impl super::Machine {
    /// A line for each answer that stands in, which names its part and gives its age.
    pub(crate) fn old_answer_lines(&self) -> impl Iterator<Item = String> {
        self.old_answers.iter().map(|(part, age)| format!("{part}: {age}"))
    }
}
