//! Starts a process so that it can be ended together with whatever it starts.
#![allow(unsafe_code)]

use std::io;
#[cfg(windows)]
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::{Child, Command, ExitStatus, Stdio};

#[cfg(windows)]
use windows_sys::Win32::System::{JobObjects, Threading};

/// A child process and those that it starts. Nothing that they print reaches the caller's standard
/// error.
pub(crate) struct Group {
    leader: Child,
    /// Windows keeps processes together in a job. Where it refuses one, the leader stands alone.
    #[cfg(windows)]
    job: Option<OwnedHandle>,
}

#[cfg(unix)]
impl Group {
    pub(crate) fn start(command: &mut Command) -> io::Result<Self> {
        std::os::unix::process::CommandExt::process_group(command, 0);
        Ok(Self { leader: command.stderr(Stdio::null()).spawn()? })
    }

    /// Kills the group and waits for it. If the kernel cannot end the leader, this blocks the
    /// probe's thread, which keeps a second one from being started for the same job.
    ///
    /// Returns the leader's status, which the kernel discards if this process ignores `SIGCHLD`.
    pub(crate) fn end(mut self) -> Option<ExitStatus> {
        let group = self.leader.id().cast_signed();
        // SAFETY: the call takes no pointer. The id names no other group while this one has a member.
        unsafe { libc::killpg(group, libc::SIGKILL) };
        let status = self.leader.wait().ok();
        // The first process of a container inherits the orphans, and a JVM would leave them as
        // zombies. Anywhere else the first call finds no child.
        // SAFETY: a null pointer asks for no status.
        while unsafe { libc::waitpid(-group, std::ptr::null_mut(), 0) } > 0
            || io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        status
    }
}

#[cfg(windows)]
impl Group {
    /// The leader opens no console, as the child of `javaw.exe` otherwise would.
    pub(crate) fn start(command: &mut Command) -> io::Result<Self> {
        std::os::windows::process::CommandExt::creation_flags(command, Threading::CREATE_NO_WINDOW);
        // SAFETY: null pointers ask for a job with no name and the default rights. The result is a
        // new handle, or null.
        let job = unsafe {
            HandleOrNull::from_raw_handle(JobObjects::CreateJobObjectW(
                std::ptr::null(),
                std::ptr::null(),
            ))
        };
        let leader = command.stderr(Stdio::null()).spawn()?;
        let takes_leader = |job: &OwnedHandle| {
            // SAFETY: both handles are open.
            0 != unsafe {
                JobObjects::AssignProcessToJobObject(job.as_raw_handle(), leader.as_raw_handle())
            }
        };
        Ok(Self { job: OwnedHandle::try_from(job).ok().filter(takes_leader), leader })
    }

    /// Kills the group, and returns the leader's status. A leader that is already ending keeps its own.
    pub(crate) fn end(mut self) -> Option<ExitStatus> {
        _ = self.leader.kill();
        let status = self.leader.wait().ok();
        if let Some(job) = &self.job {
            // SAFETY: the handle is open.
            unsafe { JobObjects::TerminateJobObject(job.as_raw_handle(), 1) };
        }
        status
    }
}
