//! Starts a process so that it can be ended together with whatever it starts.
#![allow(unsafe_code)]

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};

/// Starts the leader of a new process group. Nothing that it prints reaches the caller's standard
/// error, and on Windows it opens no console, as the child of `javaw.exe` otherwise would.
pub(crate) fn start(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(
        command,
        windows_sys::Win32::System::Threading::CREATE_NO_WINDOW,
    );
    command.stderr(Stdio::null()).spawn()
}

/// Kills the group and waits for it. If the kernel cannot end the leader, this blocks the probe's
/// thread, which keeps a second one from being started for the same job.
///
/// Returns the leader's status, which the kernel discards if this process ignores `SIGCHLD`.
#[cfg(unix)]
pub(crate) fn end(mut leader: Child) -> Option<ExitStatus> {
    let group = leader.id().cast_signed();
    // SAFETY: the call takes no pointer. The id names no other group while this one has a member.
    unsafe { libc::killpg(group, libc::SIGKILL) };
    let status = leader.wait().ok();
    // The first process of a container inherits the orphans, and a JVM would leave them as zombies.
    // Anywhere else the first call finds no child.
    // SAFETY: a null pointer asks for no status.
    while unsafe { libc::waitpid(-group, std::ptr::null_mut(), 0) } > 0
        || io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
    status
}

/// Kills the process alone, since Windows has no groups that can be killed. One that is already
/// ending keeps its own exit status.
#[cfg(windows)]
pub(crate) fn end(mut leader: Child) -> Option<ExitStatus> {
    _ = leader.kill();
    leader.wait().ok()
}
