//! How a child is started and ended on Windows, where the two sides talk over a pair of pipes.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, PipeWriter, Read, Write};
use std::os::windows::io::AsHandle;
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
    SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, TerminateProcess};

use super::ARGUMENT;
use super::group::Group;

/// The stack of the child's worker. It is as large as a main thread's on Linux, since some OpenCL
/// drivers hold a whole compiler.
const STACK_BYTES: usize = 8 << 20;

/// How to start a process that calls `serve_parent`.
pub enum Program {
    /// The running program does so when it is given [`ARGUMENT`].
    ThisExecutable,
    /// A DLL does so in a function that Windows' own `rundll32.exe` can call.
    Library {
        /// The DLL, which Windows keeps in place for as long as it is loaded.
        file: PathBuf,
        /// The name under which it exports that function.
        function: &'static str,
    },
}

pub(super) fn command(program: &Program) -> io::Result<Command> {
    let mut command;
    match program {
        Program::ThisExecutable => {
            command = Command::new(env::current_exe()?);
            command.arg(ARGUMENT);
        }
        Program::Library { file, function } => {
            let system =
                crate::windows_paths::system_folder().ok_or_else(io::Error::last_os_error)?;
            let (folder, name) = file.parent().zip(file.file_name()).ok_or(ErrorKind::NotFound)?;
            // rundll32 parses this itself, and a comma in a folder's name would end the path.
            let mut argument = OsString::from(r#"".\"#);
            argument.extend([name, "\",".as_ref(), function.as_ref()]);
            command = Command::new(system.join("rundll32.exe"));
            command.raw_arg(argument).current_dir(folder);
        }
    }
    Ok(command)
}

/// The parent's end of the connection.
pub(super) struct Channel {
    /// The child exits when this pipe closes, which is how it learns that the parent has gone.
    _to_child: PipeWriter,
    /// A read from a pipe has no time limit, so a thread makes the reads.
    pieces: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
}

pub(super) fn start(mut command: Command, request: &[u8]) -> io::Result<(Group, Channel)> {
    let ((input, mut to_child), (mut from_child, output)) = (io::pipe()?, io::pipe()?);
    let (sender, pieces) = mpsc::sync_channel(1);
    thread::Builder::new().name("gpufacts-child".to_owned()).spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = from_child.read(&mut buffer)
            && sender.send(buffer[..count].to_vec()).is_ok()
        {}
    })?;
    let child = Group::start(command.stdin(input).stdout(output))?;
    // This closes the parent's copies of the child's ends, so that the child's death ends any wait.
    drop(command);
    // If the child has already died, its exit status will tell of that.
    _ = to_child.write_all(request);
    Ok((child, Channel { _to_child: to_child, pieces, unread: VecDeque::new() }))
}

impl Channel {
    pub(super) fn read_within(&mut self, time: Duration, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            match self.pieces.recv_timeout(time) {
                Ok(piece) => self.unread = piece.into(),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.unread.read(buffer)
    }
}

/// Windows has no signals. A crash leaves its exception's code as the exit status.
pub(super) fn signal(_: ExitStatus) -> Option<i32> {
    None
}

/// Whoever ends a process on Windows chooses its exit status, so nothing marks a kill.
pub(super) fn was_killed(_: ExitStatus) -> bool {
    false
}

/// In the child: returns the stream from the parent and the stream to it.
pub(super) fn connect() -> io::Result<(File, File)> {
    unsafe extern "system" fn end_with_code(fault: *const EXCEPTION_POINTERS) -> i32 {
        // SAFETY: Windows passes a valid record.
        terminate(unsafe { (*(*fault).ExceptionRecord).ExceptionCode }.cast_unsigned())
    }

    // SAFETY: these change only this process. A crash must open no dialog and start no debugger.
    unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
        SetUnhandledExceptionFilter(Some(end_with_code));
    }
    let input = io::stdin().as_handle().try_clone_to_owned()?;
    Ok((input.into(), io::stdout().as_handle().try_clone_to_owned()?.into()))
}

/// In the child: ends this process, once the parent has gone.
pub(super) fn follow_parent_out() {
    terminate(1)
}

/// In the child: does the work, and ends the process without running any vendor's exit handlers.
pub(super) fn exit_after(work: impl FnOnce() -> bool + Send + 'static) -> ! {
    // The work gets its own thread, because on this one the program that called could catch a crash
    // first and show it to the user.
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    terminate((!worker.is_ok_and(|worker| worker.join().unwrap_or(false))).into())
}

/// Ends this process at once. `ExitProcess` would wait for the loader's lock.
pub(in crate::waiting) fn terminate(status: u32) -> ! {
    // SAFETY: nothing in this process needs cleaning up.
    unsafe { TerminateProcess(GetCurrentProcess(), status) };
    std::process::abort()
}
