//! What a search of the files could not use.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something that a search could not use as it stood.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// A path or a variable.
    pub subject: String,
    /// What is wrong with it.
    pub problem: Problem,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.subject, self.problem)
    }
}

/// What is wrong with a path or a variable.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Problem {
    /// It is a link to this target, which does not exist.
    DanglingLink(String),
    /// It is a link that leads back to itself.
    LinkLoop,
    /// Anything that no rule acts on, in words.
    Other(String),
}

const DANGLING: (&str, &str) = ("is a link to ", ", which does not exist");
const LOOP: &str = "is a link that loops";

impl Problem {
    /// Whether the subject is a link that leads nowhere.
    pub(crate) fn is_broken_link(&self) -> bool {
        matches!(self, Self::DanglingLink(_) | Self::LinkLoop)
    }

    /// A report stores a problem as its words.
    fn from_stored(text: &str) -> Self {
        match text.strip_prefix(DANGLING.0).and_then(|rest| rest.strip_suffix(DANGLING.1)) {
            Some(target) => Self::DanglingLink(target.to_owned()),
            None if text == LOOP => Self::LinkLoop,
            None => Self::Other(text.to_owned()),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DanglingLink(target) => write!(f, "{}{target}{}", DANGLING.0, DANGLING.1),
            Self::LinkLoop => f.write_str(LOOP),
            Self::Other(words) => f.write_str(words),
        }
    }
}

crate::stored_as_text!(Problem, |text| Some(Self::from_stored(text)));
