//! The rule for a process whose sandbox refuses something ordinary that the driver does.

use crate::doctor::finding::{Code, Finding};
use crate::machine::{Action, Machine, Place};

const ENOENT: i32 = 2;
const EACCES: i32 = 13;
const EROFS: i32 = 30;

/// What was refused and by what, if gpufacts was refused too.
pub(super) fn refusal(machine: &Machine) -> Option<Finding> {
    let confinement = machine.confinement.as_ref()?;
    let refusal = confinement.refusal.as_ref().filter(|it| !it.is_shortage())?;
    let need = match &refusal.action {
        Action::ReadProc => "read /proc/self".to_owned(),
        Action::NameThread => "name its threads through /proc/self".to_owned(),
        Action::OpenNode => "open /dev/nvidiactl".to_owned(),
        Action::MakeSocket => "make a Unix socket".to_owned(),
        Action::StartThread => "start a thread".to_owned(),
        Action::Call(name) => format!("make the system call {name}"),
    };
    let (obstacle, remedy) = match (&refusal.action, refusal.errno) {
        (Action::ReadProc, ENOENT) => (
            "/proc is not mounted",
            "Mount /proc where this process runs, as with `mount -t proc proc /proc`.".to_owned(),
        ),
        (Action::NameThread, EROFS) => (
            "/proc is mounted read-only",
            "Mount /proc writable where this process runs. /proc/sys may stay read-only."
                .to_owned(),
        ),
        (Action::NameThread, ENOENT) => (
            "/proc belongs to another namespace of process ids",
            "Mount a new /proc in this namespace, as `unshare --mount-proc` does.".to_owned(),
        ),
        (Action::OpenNode, _) => (
            "its file system is mounted with the option nodev",
            "Mount /dev without `nodev` where this process runs.".to_owned(),
        ),
        (action, errno) if confinement.has_call_filter && errno != EACCES => {
            ("a seccomp filter refuses that", for_filter(machine, action))
        }
        _ => (
            "that is refused, likely by a security module such as AppArmor, SELinux or Landlock",
            "Look for the denial in the audit log, and allow it in this program's policy."
                .to_owned(),
        ),
    };
    let summary = format!("The NVIDIA driver must {need}, and {obstacle}.");
    let evidence = format!("gpufacts tried to {need}: {}", refusal.message);
    Some(Finding::error(Code::SandboxRefusal, summary, remedy).seen([evidence]))
}

/// The remedy where a filter may have refused a call that gpufacts does not try.
pub(super) fn test_filter(machine: &Machine) -> String {
    let how = match machine.place() {
        _ if machine.is_systemd_service() => {
            "without the unit's `SystemCallFilter=` and the other settings that filter calls"
        }
        Some(Place::Kubernetes) => "with the pod's `seccompProfile` of type `Unconfined`",
        Some(Place::Container) => "with `--security-opt seccomp=unconfined`",
        _ => "outside its sandbox",
    };
    format!(
        "As a test, run it once {how}. If CUDA then starts, find the refused call with \
         `strace -f -Z`, and allow only that call."
    )
}

fn for_filter(machine: &Machine, action: &Action) -> String {
    let place = match machine.place() {
        _ if machine.is_systemd_service() && *action == Action::MakeSocket => {
            return "Add AF_UNIX to `RestrictAddressFamilies=` in the service's unit, or allow the call in its `SystemCallFilter=`.".to_owned();
        }
        _ if machine.is_systemd_service() => "`SystemCallFilter=` in the service's unit",
        Some(Place::Kubernetes) => "the pod's `seccompProfile`",
        Some(Place::Container) => "the container's profile (`--security-opt seccomp=FILE`)",
        _ => "the sandbox that started this process",
    };
    format!("Allow the call in {place}.")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines::{self, Change, alarms, cause, said};
    use crate::machine::{Allowance, Refusal};

    fn refusing(machine: Machine, action: Action, errno: i32) -> Machine {
        machine.confined(|it| {
            it.has_call_filter = true;
            it.refusal = Some(Refusal { action, errno, message: "refused".to_owned() });
        })
    }

    #[test]
    fn the_refusal_is_named_with_what_refused_it() {
        let failed = machines::host("H100").in_container().failing(304);
        for (action, errno, words) in [
            (Action::MakeSocket, 1, "Unix socket, and a seccomp filter"),
            (
                Action::Call("bind".to_owned()),
                EACCES,
                "bind, and that is refused, likely by a security module",
            ),
            (Action::ReadProc, ENOENT, "/proc is not mounted"),
            (Action::NameThread, EROFS, "read-only"),
            (Action::OpenNode, EACCES, "nodev"),
        ] {
            let said = said(&refusing(failed.clone(), action, errno), Code::SandboxRefusal);
            assert!(said.contains(words) && !said.contains("on the host"), "{said}");
        }
    }

    #[test]
    fn a_refusal_that_was_seen_comes_before_a_limit_that_is_only_near() {
        let refused = refusing(machines::host("H100").failing(304), Action::MakeSocket, 1);
        let near =
            refused.confined(|it| it.group_threads = Some(Allowance { limit: 32, left: 10 }));
        cause(&near, Code::SandboxRefusal);
    }

    #[test]
    fn a_filter_alone_is_no_cause_and_304_is_no_reason_to_reboot() {
        let filtered = machines::host("H100").confined(|it| it.has_call_filter = true);
        assert_eq!(alarms(&filtered), []);
        assert!(!said(&filtered.failing(304), Code::InitFailed).contains("reboot"));
    }

    #[test]
    fn a_call_that_only_a_context_needs_is_an_error_although_the_driver_starts() {
        cause(
            &refusing(machines::host("H100"), Action::Call("dup".to_owned()), 1),
            Code::SandboxRefusal,
        );
    }

    #[test]
    fn a_filter_is_the_suspect_for_304_only_where_there_is_one() {
        let container =
            |has| machines::host("T4").in_container().confined(|it| it.has_call_filter = has);
        let suspected = said(&container(true).failing(304), Code::InitFailed);
        assert!(suspected.contains("possibly") && suspected.contains("seccomp=unconfined"));
        assert!(!said(&container(false).failing(304), Code::InitFailed).contains("seccomp"));
        assert!(!said(&container(true).failing(999), Code::InitFailed).contains("seccomp"));
    }
}
