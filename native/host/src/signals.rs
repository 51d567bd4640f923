//! Handles signals while the guarded program runs, so that this process outlives an interrupted
//! program and still prints its report.
#![allow(unsafe_code)]

use std::io;
use std::process::{Child, ExitStatus};

/// Waits for `child`, and passes SIGINT, SIGTERM and SIGHUP on to it. Ctrl-C is not passed on,
/// since the terminal sends it to the child too.
///
/// The handlers are swapped and put back, not chained, since a JVM's own would end this process.
#[cfg(unix)]
pub fn wait(mut child: Child) -> io::Result<ExitStatus> {
    use std::sync::atomic::AtomicI32;
    use std::sync::atomic::Ordering::Relaxed;

    static CHILD: AtomicI32 = AtomicI32::new(0);

    extern "C" fn pass_on(signal: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        // SAFETY: under SA_SIGINFO the kernel passes the information. kill may be called in a handler.
        unsafe {
            let is_from_terminal = signal == libc::SIGINT && (*info).si_pid() == 0;
            if !is_from_terminal {
                libc::kill(CHILD.load(Relaxed), signal);
            }
        }
    }

    let swap = |signal, action: &libc::sigaction| {
        // SAFETY: zeros are a valid action. The new one is the handler above, or one that was here.
        unsafe {
            let mut old = std::mem::zeroed();
            libc::sigaction(signal, action, &mut old);
            (signal, old)
        }
    };
    CHILD.store(child.id().cast_signed(), Relaxed);
    // SAFETY: zeros are a valid action.
    let mut ours: libc::sigaction = unsafe { std::mem::zeroed() };
    ours.sa_sigaction = pass_on as *const () as usize;
    ours.sa_flags = libc::SA_RESTART | libc::SA_SIGINFO;
    let earlier = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].map(|signal| swap(signal, &ours));
    let status = child.wait();
    earlier.iter().for_each(|(signal, action)| _ = swap(*signal, action));
    status
}

/// Waits for the child. This system has no signals to pass on.
#[cfg(not(unix))]
pub fn wait(mut child: Child) -> io::Result<ExitStatus> {
    child.wait()
}
