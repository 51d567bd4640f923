//! Who holds a GPU's memory.

use std::fmt;

use serde::Serialize;

use crate::printable;

/// Less than this, beyond what the processes hold, is the driver's own bookkeeping. No context is
/// so small.
const BOOKKEEPING_BYTES: u64 = 64 << 20;

/// A process that holds some of a GPU's memory.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Process {
    /// Its id, which some drivers give as the host sees it even inside a container.
    pub pid: u32,
    /// Its name, where the id is surely that of a process which can be seen from here.
    pub name: Option<String>,
    /// The memory that it holds, where the driver says.
    pub memory_bytes: Option<u64>,
    /// Whether it is surely the process that asks.
    pub is_this_process: bool,
}

impl fmt::Display for Process {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "process {}", self.pid)?;
        self.name.iter().try_for_each(|name| write!(f, " ({})", printable(name)))?;
        if self.is_this_process {
            f.write_str(", which is this one,")?;
        }
        match self.memory_bytes {
            Some(bytes) => write!(f, " with {} MiB", bytes >> 20),
            None => f.write_str(" with an unknown amount"),
        }
    }
}

/// The holders of one GPU's memory. An empty list does not mean that the GPU is free.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Processes {
    /// The processes that can be seen from here, the largest first.
    pub seen: Vec<Process>,
    /// The memory that other processes hold, if that can be told.
    pub unseen_memory_bytes: Option<u64>,
    /// Why the driver gives no list, if it gives none.
    pub absent: Option<String>,
}

impl Processes {
    /// `used_bytes` is the memory that all processes hold, without what the driver reserves.
    pub fn new(listed: Result<Vec<Process>, String>, used_bytes: Option<u64>) -> Self {
        let (absent, mut seen) = (listed.as_ref().err().cloned(), listed.unwrap_or_default());
        seen.sort_by_key(|process| std::cmp::Reverse(process.memory_bytes));
        let held: Option<u64> = seen.iter().map(|process| process.memory_bytes).sum();
        let rest = used_bytes.zip(held).map(|(used, held)| used.saturating_sub(held));
        let unseen_memory_bytes = rest.map(|rest| if rest < BOOKKEEPING_BYTES { 0 } else { rest });
        Self { seen, unseen_memory_bytes, absent }
    }

    /// The holders in words, or `None` if there is no sign of any.
    pub fn summary(&self) -> Option<String> {
        let unseen = self.unseen_memory_bytes.filter(|&bytes| bytes > 0);
        let unseen = unseen.map(|bytes| {
            format!("processes that cannot be seen from here with {} MiB", bytes >> 20)
        });
        let all: Vec<String> = self.seen.iter().map(Process::to_string).chain(unseen).collect();
        (!all.is_empty()).then(|| all.join("; "))
    }
}
