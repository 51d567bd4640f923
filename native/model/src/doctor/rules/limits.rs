//! Rules for a process whose limits leave too little for the driver or for a context. The amounts
//! were measured on one H200 under driver 580.

use crate::cuda::code;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Action, Allowance, Confinement, Machine, Part, Place};

const MIB: u64 = 1 << 20;

/// One kind of limit.
struct Limit {
    /// What it limits, to follow "the limit on".
    name: &'static str,
    read: fn(&Confinement) -> Option<Allowance>,
    is_bytes: bool,
    /// What starting the driver takes of it, with gpufacts' own threads.
    to_start: u64,
    /// What a context and the compiler then take.
    for_kernel: u64,
    /// The codes that a shortage of it gave, besides 304.
    codes: &'static [i32],
    /// The setting that raises it in a shell, for a container, and in a systemd unit.
    settings: [&'static str; 3],
}

const DESCRIPTORS: Limit = Limit {
    name: "open files",
    read: |it| it.descriptors,
    is_bytes: false,
    to_start: 16,
    for_kernel: 21,
    codes: &[code::NO_DEVICE, code::UNKNOWN],
    settings: ["ulimit -n", "--ulimit nofile", "LimitNOFILE"],
};
const USER_THREADS: Limit = Limit {
    name: "the user's threads",
    read: |it| it.user_threads,
    is_bytes: false,
    to_start: 12,
    for_kernel: 1,
    codes: &[],
    settings: ["ulimit -u", "--ulimit nproc", "LimitNPROC"],
};
const GROUP_THREADS: Limit = Limit {
    name: "the control group's threads",
    read: |it| it.group_threads,
    settings: ["pids.max", "--pids-limit", "TasksMax"],
    ..USER_THREADS
};
const ADDRESS_SPACE: Limit = Limit {
    name: "address space",
    read: |it| it.address_space,
    is_bytes: true,
    to_start: 12_500 * MIB,
    for_kernel: 770 * MIB,
    codes: &[code::OUT_OF_MEMORY],
    settings: ["ulimit -v", "ulimit -v", "LimitAS"],
};
const DATA: Limit = Limit {
    name: "the data segment",
    read: |it| it.data,
    to_start: 32 * MIB,
    for_kernel: 40 * MIB,
    settings: ["ulimit -d", "--ulimit data", "LimitDATA"],
    ..ADDRESS_SPACE
};
const GROUP_MEMORY: Limit = Limit {
    name: "the control group's memory",
    read: |it| it.group_memory,
    settings: ["memory.max", "--memory", "MemoryMax"],
    ..DATA
};
const ALL: [Limit; 6] =
    [DESCRIPTORS, USER_THREADS, GROUP_THREADS, ADDRESS_SPACE, DATA, GROUP_MEMORY];

/// The cause of a failed start where descriptors or threads have all but run out. That also keeps
/// the other probes from their work, so it comes before any cause that they suggest.
pub(super) fn exhausted(machine: &Machine, start: &Part<()>) -> Option<Finding> {
    let confinement = machine.confinement.as_ref()?;
    let is_out = |limit: &&Limit| limit.left(machine).is_some_and(|left| left < limit.to_start);
    let mut counted = [&DESCRIPTORS, &USER_THREADS, &GROUP_THREADS].into_iter();
    // The user's other processes count against that limit too, which only a refused thread shows.
    let lacks_thread = confinement
        .refusal
        .as_ref()
        .is_some_and(|it| it.action == Action::StartThread && it.is_shortage());
    let limit = counted.find(|limit| limit.can_cause(start) && is_out(limit));
    let limit = limit.or(Some(&USER_THREADS).filter(|_| lacks_thread))?;
    limit.finding(machine, "too little for the driver to start")
}

/// A limit that may have caused a failed start, for when nothing else has shown a cause.
pub(super) fn likely_cause(machine: &Machine, start: &Part<()>) -> Option<Finding> {
    let is_tight = |limit: &&Limit| {
        limit.can_cause(start)
            && limit.left(machine).is_some_and(|left| left < limit.to_start + limit.for_kernel)
    };
    // What the driver reserves grows with the cards and their memory, so no such limit is surely enough.
    let reserves = start.failure().is_some_and(|it| it.code == Some(code::OUT_OF_MEMORY));
    let limit = ALL.iter().find(is_tight).or(Some(&ADDRESS_SPACE).filter(|_| reserves))?;
    limit.finding(machine, "which is likely too little for the driver to start")
}

/// Warnings about the limits that the driver started under, and that leave too little for a context.
pub(super) fn too_tight(machine: &Machine) -> Vec<Finding> {
    let has_context = machine.gpus().iter().any(|gpu| gpu.has_own_context());
    if machine.started().found().is_none() || has_context {
        return Vec::new();
    }
    let warning = |limit: &Limit| {
        limit.left(machine).filter(|&left| left < limit.for_kernel)?;
        let effect = format!("and a first kernel takes about {}", limit.amount(limit.for_kernel));
        Some(limit.finding(machine, &effect)?.with_severity(Severity::Warning))
    };
    ALL.iter().filter_map(warning).collect()
}

impl Limit {
    fn allowance(&self, machine: &Machine) -> Option<Allowance> {
        (self.read)(machine.confinement.as_ref()?)
    }

    fn left(&self, machine: &Machine) -> Option<u64> {
        Some(self.allowance(machine)?.left)
    }

    fn can_cause(&self, start: &Part<()>) -> bool {
        match start {
            Part::NotAsked { fault } => fault.is_some(),
            Part::Failed(failure) => failure
                .code
                .is_some_and(|it| it == code::OPERATING_SYSTEM || self.codes.contains(&it)),
            _ => false,
        }
    }

    fn amount(&self, number: u64) -> String {
        if self.is_bytes { format!("{} MiB", number / MIB) } else { number.to_string() }
    }

    fn finding(&self, machine: &Machine, effect: &str) -> Option<Finding> {
        let Allowance { limit, left } = self.allowance(machine)?;
        let (name, limit, left) = (self.name, self.amount(limit), self.amount(left));
        let [shell, container, unit] = self.settings;
        let remedy = match machine.place() {
            _ if machine.is_scheduled_job() => {
                format!("Ask the scheduler for a higher limit (`{shell}`) for the job.")
            }
            _ if machine.is_systemd_service() => {
                format!("Raise `{unit}=` in the service's unit, and restart it.")
            }
            Some(Place::Container) => {
                format!("Raise the container's limit (`{container}`), and create it again.")
            }
            _ => format!("Raise that limit (`{shell}`) before the program starts."),
        };
        let summary =
            format!("The limit on {name} is {limit} and leaves this process {left}, {effect}.");
        Some(
            Finding::error(Code::ProcessLimit, summary, remedy)
                .seen([format!("{shell} is {limit}")]),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines::{self, Change, alarms, cause, only, said};
    use crate::machine::Refusal;

    fn leaving(limit: u64, left: u64) -> Option<Allowance> {
        Some(Allowance { limit, left })
    }

    #[test]
    fn a_limit_that_leaves_too_little_for_a_context_is_a_warning() {
        let files = |left| machines::host("H100").confined(|it| it.descriptors = leaving(24, left));
        let finding = only(&files(8), Code::ProcessLimit);
        assert_eq!(finding.severity, Severity::Warning);
        assert!(
            finding.summary.contains("open files is 24") && finding.remedy.contains("ulimit -n")
        );
        assert_eq!(alarms(&files(24)), []);
        assert_eq!(alarms(&files(8).with_room(0, |it| it.has_own_context = true)), []);
        let space =
            |left| machines::host("H100").confined(|it| it.address_space = leaving(14 << 30, left));
        assert_eq!(
            [alarms(&space(100 * MIB)), alarms(&space(1500 * MIB))],
            [vec![Code::ProcessLimit], vec![]]
        );
    }

    #[test]
    fn a_probe_that_the_driver_left_no_descriptors_is_no_fault_of_gpufacts() {
        let unasked = machines::host("H100")
            .with(|it| it.nvml = Part::NotAsked { fault: Some("no file descriptors".into()) });
        assert_eq!(alarms(&unasked), [Code::InternalError]);
        let limited = unasked.confined(|it| it.descriptors = leaving(24, 0));
        assert_eq!(alarms(&limited), [Code::ProcessLimit]);
    }

    #[test]
    fn a_lack_of_descriptors_is_not_taken_for_a_lack_of_gpus() {
        let files = |left| {
            machines::host("H100").failing(100).confined(|it| it.descriptors = leaving(14, left))
        };
        assert!(said(&files(9).in_container(), Code::ProcessLimit).contains("--ulimit nofile"));
        cause(&files(256), Code::InitFailed);
        cause(&files(9).failing(803), Code::DriverMismatch);
    }

    #[test]
    fn address_space_is_blamed_only_where_it_is_limited() {
        let free = machines::host("H100").failing(2).confined(|_| ());
        assert!(!said(&free, Code::InitFailed).contains("ulimit"));
        let enough = machines::host("H100")
            .failing(304)
            .confined(|it| it.address_space = leaving(13_672 * MIB, 13_600 * MIB));
        cause(&enough, Code::InitFailed);
        let limited = free.confined(|it| it.address_space = leaving(20 << 30, 19 << 30));
        assert!(said(&limited, Code::ProcessLimit).contains("ulimit -v"));
    }

    #[test]
    fn a_thread_that_cannot_start_is_no_fault_of_gpufacts() {
        let unasked = machines::host("H100")
            .with(|it| it.cuda = Part::NotAsked { fault: Some("no thread".into()) });
        let machine = unasked.confined(|it| it.user_threads = leaving(4096, 4000));
        cause(&machine, Code::InternalError);
        let refusal =
            Refusal { action: Action::StartThread, errno: 11, message: "try again".into() };
        assert!(
            said(&machine.confined(|it| it.refusal = Some(refusal)), Code::ProcessLimit)
                .contains("ulimit -u")
        );
    }
}
