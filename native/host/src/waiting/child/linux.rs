//! How a child is started and ended on Linux, where the two sides talk over a socket.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use super::ARGUMENT;
use super::group::Group;

/// How to start a process that calls `serve_parent`.
pub enum Program {
    /// The running program does so when it is given [`ARGUMENT`].
    ThisExecutable,
    /// A shared library does so at its entry point, where the system's loader can start it as a
    /// program.
    Library {
        /// The loader, `ld.so`.
        loader: PathBuf,
        /// The open library. It is passed as a descriptor because its file may have been deleted.
        file: File,
    },
}

pub(super) fn command(program: &Program) -> io::Result<Command> {
    if !Path::new("/proc/self").exists() {
        return Err(io::Error::other("/proc is not mounted"));
    }
    let (program, argument, input) = match program {
        Program::ThisExecutable => ("/proc/self/exe".into(), ARGUMENT, Stdio::null()),
        // Standard input is the one way to hand over a descriptor without code between fork and exec.
        Program::Library { loader, file } => {
            (loader.clone(), "/proc/self/fd/0", file.try_clone()?.into())
        }
    };
    let mut command = Command::new(program);
    command.arg(argument).stdin(input);
    Ok(command)
}

/// The parent's end of the connection.
pub(super) struct Channel(UnixStream);

pub(super) fn start(mut command: Command, request: &[u8]) -> io::Result<(Group, Channel)> {
    let (mut ours, theirs) = UnixStream::pair()?;
    // The request is sent before the child exists, so that the write can never meet a closed
    // socket.
    ours.write_all(request)?;
    Ok((Group::start(command.stdout(OwnedFd::from(theirs)))?, Channel(ours)))
}

impl Channel {
    pub(super) fn read_within(&mut self, time: Duration, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.set_read_timeout(Some(time))?;
        self.0.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => ErrorKind::TimedOut.into(),
            _ => error,
        })
    }
}

pub(super) fn signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Whether the child was killed from outside, as when memory runs out. That says nothing about the
/// driver.
pub(super) fn was_killed(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM))
}

/// Closes what the child inherited. A JVM's sockets and files survive `exec`, and here they would
/// keep its ports bound and its locks held.
fn close_inherited_descriptors() -> io::Result<()> {
    let entries = std::fs::read_dir("/proc/self/fd")?.flatten();
    let open: Vec<i32> = entries.filter_map(|it| it.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        // SAFETY: no code in this process has opened a file yet, so none owns one of these.
        unsafe { libc::close(descriptor) };
    }
    Ok(())
}

/// In the child: returns the stream from the parent and the stream to it.
pub(super) fn connect() -> io::Result<(File, File)> {
    close_inherited_descriptors()?;
    let socket = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    // SAFETY: these change only this process. What a driver prints must not mix with the answer, and
    // a crash must not leave a core file in the user's folder.
    unsafe {
        libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    Ok((socket.try_clone()?, socket))
}

/// In the child: kills this process and whatever it started, once the parent has gone.
pub(super) fn follow_parent_out() {
    // SAFETY: the parent made this process the leader of a group, so no other has this id.
    unsafe { libc::killpg(libc::getpid(), libc::SIGKILL) };
}

/// In the child: does the work, and ends the process without running any vendor's exit handlers.
pub(super) fn exit_after(work: impl FnOnce() -> bool + Send + 'static) -> ! {
    let has_failed = !work();
    // SAFETY: nothing in this process needs cleaning up.
    unsafe { libc::_exit(has_failed.into()) }
}
