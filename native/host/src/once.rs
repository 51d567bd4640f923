//! Lazy initialisation that keeps a success and forgets a failure.

use std::sync::OnceLock;

/// A value that is kept once it has been made. A driver can appear while a process runs, so errors
/// are not kept.
///
/// No lock is held while the value is made, since that runs a vendor's code, which may hang. Two
/// threads may therefore both make it, and the first to finish wins.
pub struct UntilSuccess<T>(OnceLock<T>);

impl<T> UntilSuccess<T> {
    /// A value that has not been made yet.
    #[expect(clippy::new_without_default, reason = "a static needs a const function")]
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// The value that was kept, or else the outcome of making it.
    #[inline]
    pub fn get_or_try<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        match self.0.get() {
            Some(value) => Ok(value),
            None => make().map(|value| self.0.get_or_init(|| value)),
        }
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        self.0.get()
    }
}
