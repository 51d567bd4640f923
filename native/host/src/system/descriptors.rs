//! Notices that the process has run out of file descriptors, which makes every file seem absent
//! and every library broken.

use gpufacts_model::machine::NoAnswer;

/// Fails unless a few descriptors are free.
#[cfg(unix)]
pub(crate) fn require_spare() -> Result<(), NoAnswer> {
    use std::sync::Mutex;

    const PIPES: usize = 4;
    // Probes start together, and must not take the last descriptors from each other.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = crate::waiting::lock(&TURN);
    let pipes: std::io::Result<Vec<_>> = (0..PIPES).map(|_| std::io::pipe()).collect();
    match pipes.map_err(|error| error.raw_os_error()) {
        Err(Some(libc::EMFILE | libc::ENFILE)) => {
            Err(NoAnswer::Broke("this process has no file descriptors to spare".to_owned()))
        }
        _ => Ok(()),
    }
}

/// Windows allows a process millions of handles.
#[cfg(not(unix))]
pub(crate) fn require_spare() -> Result<(), NoAnswer> {
    Ok(())
}

/// Loads or starts a vendor's library, but not during a shortage, whose harm would outlast it: once
/// glibc has failed to open `ld.so.cache`, it never looks there again, for any library.
pub(crate) fn unless_short<T, E: From<NoAnswer>>(
    start: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    require_spare()?;
    start().or_else(|failure| {
        require_spare()?;
        Err(failure)
    })
}
