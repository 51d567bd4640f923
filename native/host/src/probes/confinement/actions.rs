//! Does the ordinary things that the driver does as it starts, to see which of them is refused.
//!
//! The driver gives one code, 304, for nearly all of them. On a real card, refusing any one of these
//! stopped a first kernel. Each is undone at once, and none reaches the card or leaves a file.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use gpufacts_model::cuda::code;
use gpufacts_model::machine::{Action, Part, Refusal};

type Tried<T = ()> = Result<T, (Action, io::Error)>;

/// A filter can kill a process for a call, so only those are made that the driver has come to, or
/// that every program makes.
pub(super) fn first_refused(start: &Part<()>, has_call_filter: bool) -> Option<Refusal> {
    let trials: &[fn() -> Tried] = match start {
        // The driver first copies a descriptor when it makes a context.
        Part::Found { .. } if has_call_filter => &[copy_descriptor],
        Part::Found { .. } | Part::Absent(_) | Part::TimedOut(_) | Part::Crashed(_) => &[],
        Part::Failed(failure) if failure.code == Some(code::OPERATING_SYSTEM) => {
            &[use_proc, start_thread, use_pipe, use_socket, ask_kernel]
        }
        Part::Failed(_) => &[open_node, use_pipe],
        Part::NotAsked { .. } => &[start_thread, use_pipe],
    };
    let (action, error) = trials.iter().find_map(|trial| trial().err())?;
    Some(Refusal { action, errno: error.raw_os_error()?, message: error.to_string() })
}

/// Checks the result of a system call.
fn call(name: &str, result: impl Into<i64>) -> Tried<i32> {
    let error = io::Error::last_os_error();
    match result.into() {
        ..0 => Err((Action::Call(name.to_owned()), error)),
        value => Ok(value as i32),
    }
}

/// Checks a system call that makes a descriptor, and takes charge of closing that.
fn opened(name: &str, result: i32) -> Tried<OwnedFd> {
    // SAFETY: the descriptor is new, so nothing else owns it.
    call(name, result).map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor) })
}

fn use_proc() -> Tried {
    File::open("/proc/self/status").map_err(|error| (Action::ReadProc, error))?;
    // SAFETY: the call takes nothing.
    let thread = call("gettid", unsafe { libc::syscall(libc::SYS_gettid) })?;
    let name = File::options().write(true).open(format!("/proc/self/task/{thread}/comm"));
    name.map(drop).map_err(|error| (Action::NameThread, error))
}

fn start_thread() -> Tried {
    std::thread::Builder::new().spawn(|| ()).map(drop).map_err(|error| (Action::StartThread, error))
}

fn open_node() -> Tried {
    let mut mount = MaybeUninit::<libc::statvfs>::zeroed();
    // SAFETY: the name is a C string, the pointer is to a local, and zeros are a valid record.
    let flags = unsafe {
        libc::statvfs(c"/dev/nvidiactl".as_ptr(), mount.as_mut_ptr());
        mount.assume_init().f_flag
    };
    // The rules about nodes cover every other reason why one does not open.
    if flags & libc::ST_NODEV == 0 {
        return Ok(());
    }
    File::open("/dev/nvidiactl").map(drop).map_err(|error| (Action::OpenNode, error))
}

fn use_pipe() -> Tried {
    let (reader, _writer) =
        io::pipe().map_err(|error| (Action::Call("pipe2".to_owned()), error))?;
    let (pipe, mut waiting) = (reader.as_raw_fd(), 0);
    let mut watched = libc::pollfd { fd: pipe, events: libc::POLLIN, revents: 0 };
    // SAFETY: the pipe stays open, and each pointer is to a local of the type that the call fills.
    unsafe {
        call("fcntl", libc::fcntl(pipe, libc::F_GETFL))?;
        call("ioctl", libc::ioctl(pipe, libc::FIONREAD, &raw mut waiting))?;
        call("poll", libc::poll(&mut watched, 1, 0)).map(drop)
    }
}

fn copy_descriptor() -> Tried {
    let Ok((reader, _)) = io::pipe() else { return Ok(()) };
    // SAFETY: the pipe stays open for the call.
    opened("dup", unsafe { libc::dup(reader.as_raw_fd()) }).map(drop)
}

fn use_socket() -> Tried {
    // SAFETY: the call takes no pointer.
    let made = unsafe { libc::socket(libc::AF_UNIX, libc::SOCK_SEQPACKET | libc::SOCK_CLOEXEC, 0) };
    let socket = opened("socket", made).map_err(|(_, error)| (Action::MakeSocket, error))?;
    // An address of only the family makes the kernel choose a name, which is in no folder.
    let family = libc::AF_UNIX as libc::sa_family_t;
    // SAFETY: the socket stays open, and the length is that of the local that the pointer is to.
    unsafe {
        call(
            "bind",
            libc::bind(socket.as_raw_fd(), (&raw const family).cast(), size_of_val(&family) as _),
        )?;
        call("listen", libc::listen(socket.as_raw_fd(), 0)).map(drop)
    }
}

fn ask_kernel() -> Tried {
    let mut names = MaybeUninit::<libc::utsname>::uninit();
    // SAFETY: the pointer is to a local, and the empty C string names no file.
    unsafe {
        opened("eventfd2", libc::eventfd(0, libc::EFD_CLOEXEC))?;
        call("uname", libc::uname(names.as_mut_ptr()))?;
        match call("unlink", libc::unlink(c"".as_ptr())) {
            Err((_, error)) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other.map(drop),
        }
    }
}

#[cfg(test)]
mod tests {
    use gpufacts_model::machine::{Failure, FailureName};

    use super::*;

    /// What is refused on a thread of which one system call fails with `EPERM`.
    fn refused_without(number: libc::c_long, start: Part<()>) -> Option<Action> {
        let rule = |code: u32, k, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
        let mut rules = [
            rule(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
            rule(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, number as u32, 1),
            rule(libc::BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
            rule(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
        ];
        let filtered = move || {
            let filter = libc::sock_fprog { len: 4, filter: rules.as_mut_ptr() };
            // SAFETY: the filter outlives the call, and applies only to this thread.
            unsafe {
                assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
                assert_eq!(
                    libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter),
                    0
                );
            }
            first_refused(&start, true).map(|refusal| refusal.action)
        };
        std::thread::spawn(filtered).join().unwrap()
    }

    #[test]
    fn the_call_that_a_filter_refuses_is_found_and_no_other() {
        let failed = |code| Part::Failed(Failure::new(FailureName::NoDevice, Some(code), ""));
        let named = |name: &str| Some(Action::Call(name.to_owned()));
        for (number, start, action) in [
            (libc::SYS_socket, failed(304), Some(Action::MakeSocket)),
            (libc::SYS_listen, failed(304), named("listen")),
            (libc::SYS_eventfd2, failed(304), named("eventfd2")),
            (libc::SYS_ioctl, failed(100), named("ioctl")),
            (libc::SYS_dup, Part::Found { value: () }, named("dup")),
            (libc::SYS_socket, failed(100), None),
            (libc::SYS_get_mempolicy, failed(304), None),
        ] {
            assert_eq!(refused_without(number, start), action);
        }
    }
}
