//! What a guard has seen.

use crate::Stream;

/// One line of a Java stack.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JavaFrame {
    /// The class's binary name, with dots.
    pub class: String,
    /// The method's name.
    pub method: String,
    /// The source file, where the class records it.
    pub file: Option<String>,
    /// As in `StackTraceElement`: -1 if unknown, and -2 in a native method.
    pub line: i32,
}

/// Calls that broke the rules, all with one function, stream, kernel, thread and Java stack.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site {
    /// The driver function, with its suffixes.
    pub function: String,
    /// The stream's handle as it was passed, and 0 for a function that takes none.
    pub handle: u64,
    /// What that handle means to that function.
    pub stream: Stream,
    /// The kernel's mangled name.
    pub symbol: Option<String>,
    /// The thread's name in Java, or else in the system.
    pub thread: String,
    /// The innermost frames, or none if the thread is not Java's.
    pub stack: Vec<JavaFrame>,
    /// The number of calls.
    pub count: u64,
}

/// All that one guard has seen in one process.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Findings {
    /// In the order of their first calls.
    pub sites: Vec<Site>,
    /// The number of calls that broke the rules, and found no room in `sites`.
    pub dropped: u64,
    /// Whether any call was checked, forbidden or not.
    pub saw_calls: bool,
    /// Functions that the driver has and this CUPTI cannot report.
    pub unwatched: Vec<String>,
    /// Whether the process has not yet made its last check that CUPTI still reports calls. It makes
    /// that check as it exits, but not after `_exit` or a fatal signal.
    pub unconfirmed: bool,
    /// Why calls may have been missed. With this set, an empty `sites` proves nothing.
    pub failure: Option<String>,
}
