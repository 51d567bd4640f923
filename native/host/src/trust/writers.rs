//! The answer that each system gives about a path's permissions.

/// Who can change a file or folder, besides this user and the system's administrators.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Writers {
    Nobody,
    AnotherUser,
    Anyone,
}
