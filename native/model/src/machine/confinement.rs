//! What the operating system withholds from a process: its limits, and what a sandbox refuses it.

use serde::{Deserialize, Serialize};

/// The limits and the sandbox of the process that asked. A limit that is `None` is not set, or is
/// not known.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Confinement {
    /// The limit on open files. What is left of it is counted only up to a few hundred.
    pub descriptors: Option<Allowance>,
    /// The limit on address space, in bytes.
    pub address_space: Option<Allowance>,
    /// The limit on the data segment, in bytes.
    pub data: Option<Allowance>,
    /// The limit on the user's threads. Only this process's own are counted against it.
    pub user_threads: Option<Allowance>,
    /// The tightest limit of a control group on threads.
    pub group_threads: Option<Allowance>,
    /// The tightest limit of a control group on memory, in bytes. Caches do not count against it.
    pub group_memory: Option<Allowance>,
    /// Whether a seccomp filter applies to the process.
    pub has_call_filter: bool,
    /// The first thing that the driver would do and that was refused to gpufacts.
    pub refusal: Option<Refusal>,
}

/// A limit, and how much of it is not used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowance {
    /// The limit.
    pub limit: u64,
    /// What is left of it.
    pub left: u64,
}

/// Something ordinary that the driver does, and that the system refused.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Refusal {
    /// What was tried.
    pub action: Action,
    /// The `errno`, by Linux's numbering.
    pub errno: i32,
    /// The error in words.
    pub message: String,
}

impl Refusal {
    /// Whether something had run out (`EAGAIN`, `ENOMEM`, `ENFILE` or `EMFILE`), and was not forbidden.
    pub(crate) fn is_shortage(&self) -> bool {
        matches!(self.errno, 11 | 12 | 23 | 24)
    }
}

/// The things that gpufacts tries in the driver's place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// Reading `/proc/self`.
    ReadProc,
    /// Opening a thread's `comm` under `/proc` for writing, as naming a thread does.
    NameThread,
    /// Opening a device node on a file system that is mounted `nodev`.
    OpenNode,
    /// Making a Unix socket.
    MakeSocket,
    /// Starting a thread.
    StartThread,
    /// Any other system call, by its name.
    #[serde(untagged)]
    Call(String),
}
