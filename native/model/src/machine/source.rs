//! Tells a real machine from a simulated one, and from a folder of files.

use serde::{Deserialize, Serialize};

/// Whose files and driver these are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    /// Those of a real process.
    #[default]
    Process,
    /// The testkit's.
    Simulation,
    /// Those under another root, which are read and never loaded or run.
    Files,
}

impl Source {
    /// What a report or a message starts with, so that nobody takes a simulation for a machine.
    pub fn label(self) -> &'static str {
        if self == Self::Simulation { "[simulated] " } else { "" }
    }
}
