//! The rule for a GPU that has no room for another process's context.

use std::cmp::Reverse;

use crate::OperatingSystem;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Holder, Identity, Machine, Room, VisibleGpu};

/// No card makes a context in less than this.
const LEAST_BYTES: u64 = 64 << 20;

/// A finding for each GPU that is full, or nearly so.
pub(super) fn of_gpus(machine: &Machine) -> Vec<Finding> {
    // Windows moves other programs' memory off the card to make room, for WSL too.
    if machine.operating_system() == OperatingSystem::Windows || machine.is_wsl() {
        return Vec::new();
    }
    machine.gpus().iter().filter_map(|gpu| of_gpu(machine, gpu)).collect()
}

/// Whether there is a GPU whose free memory would matter, and could not be read.
pub(in crate::doctor) fn is_room_unknown(machine: &Machine) -> bool {
    let is_known = |gpu: &VisibleGpu| {
        gpu.has_own_context() || gpu.room.as_ref().is_some_and(|it| it.free_bytes.is_some())
    };
    !machine.gpus().iter().all(is_known)
}

fn of_gpu(machine: &Machine, gpu: &VisibleGpu) -> Option<Finding> {
    // A process that has its context needs no room for one, and its pool may well hold the rest.
    let room = gpu.room.as_ref().filter(|room| room.is_short() && !gpu.has_own_context())?;
    let (identity, free) = (gpu.identity.found()?, room.free_bytes?);
    let effect = if free < LEAST_BYTES {
        "too little for any context".to_owned()
    } else {
        format!("and a context can take {} MiB", Room::CONTEXT_BYTES >> 20)
    };
    let mut holders: Vec<&Holder> = room.holders.iter().flatten().collect();
    // A holder of unknown size may hold it all.
    holders.sort_by_key(|holder| Reverse(holder.memory_bytes.unwrap_or(u64::MAX)));
    let (who, remedy) = blame(machine, identity, room, &holders);
    let summary = format!(
        "The {} at {} has {} MiB of memory free, {effect}: {who}.",
        identity.name,
        identity.pci_address,
        free >> 20
    );
    let figures = format!("{} of {} MiB are free", free >> 20, identity.total_memory_bytes >> 20);
    let finding = Finding::error(Code::GpuMemoryFull, summary, remedy)
        .about(identity.uuid)
        .seen([figures])
        .seen(holders.into_iter().map(describe));
    Some(if free < LEAST_BYTES {
        finding.ruling_out(identity)
    } else {
        finding.with_severity(Severity::Warning)
    })
}

/// Who holds the memory, and what to do about it. `holders` has the largest first.
fn blame(machine: &Machine, gpu: &Identity, room: &Room, holders: &[&Holder]) -> (String, String) {
    let used = gpu.total_memory_bytes.saturating_sub(room.free_bytes.unwrap_or(0));
    let listed =
        holders.iter().fold(0u64, |sum, it| sum.saturating_add(it.memory_bytes.unwrap_or(used)));
    match holders {
        _ if gpu.integrated => (
            "it shares the system's memory, which is nearly used up".to_owned(),
            "End a program that takes much of the system's memory.".to_owned(),
        ),
        // A small process that happens to be visible must not be blamed for a large one that is not.
        [largest, others @ ..] if listed >= used / 2 => {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(", beside {} more", others.len())
            };
            (
                describe(largest) + &more,
                "Wait for that process, ask its owner to end it, or use another GPU.".to_owned(),
            )
        }
        _ => {
            let place = if machine.is_container() {
                "on the host"
            } else {
                "as root, outside any container"
            };
            (
                "whoever holds the memory can't be seen from here".to_owned(),
                format!("Use another GPU, or run `nvidia-smi` {place} to see which process it is."),
            )
        }
    }
}

fn describe(holder: &Holder) -> String {
    let name = holder.name.as_ref().map(|name| format!(" ({name:?})")).unwrap_or_default();
    let amount =
        holder.memory_bytes.map_or("some of it".to_owned(), |bytes| format!("{} MiB", bytes >> 20));
    format!("process {}{name} holds {amount}", holder.pid)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines::{self, Change, alarms, cause, only};
    use crate::{Conditions, Diagnosis, Offer, Survey};

    fn held(machine: Machine, free_mebibytes: u64, held_mebibytes: u64) -> Machine {
        let holder = Holder {
            pid: 4242,
            name: Some("python".to_owned()),
            memory_bytes: Some(held_mebibytes << 20),
        };
        machine.with_room(0, |it| {
            (it.free_bytes, it.holders) = (Some(free_mebibytes << 20), Some(vec![holder]))
        })
    }

    #[test]
    fn a_full_card_is_an_error_and_a_tight_one_a_warning() {
        let with = |free| held(machines::host("T4"), free, 16_000);
        let full = cause(&with(63), Code::GpuMemoryFull);
        assert!(
            full.summary.contains("process 4242 (\"python\") holds 16000 MiB")
                && full.gpu_uuid.is_some()
        );
        assert_eq!(only(&with(64), Code::GpuMemoryFull).severity, Severity::Warning);
        assert_eq!(alarms(&with(528)), []);
    }

    #[test]
    fn a_small_holder_is_not_named_for_one_of_unknown_size() {
        let machine = held(machines::host("T4"), 9, 4).with_room(0, |it| {
            it.holders.as_mut().unwrap().push(Holder { pid: 7, ..Holder::default() })
        });
        assert!(cause(&machine, Code::GpuMemoryFull).summary.contains("process 7 holds some"));
    }

    #[test]
    fn a_redacted_report_names_no_holder() {
        let redacted = crate::report::redact(&held(machines::host("T4"), 9, 16_000)).unwrap();
        assert!(cause(&redacted, Code::GpuMemoryFull).summary.contains("process 4242 holds"));
    }

    #[test]
    fn a_small_holder_is_not_blamed_for_one_that_cannot_be_seen() {
        let finding =
            cause(&held(machines::host("T4").in_container(), 9, 100), Code::GpuMemoryFull);
        assert!(
            finding.summary.contains("can't be seen from here")
                && finding.remedy.contains("on the host")
        );
    }

    #[test]
    fn a_full_card_is_no_fault_for_its_own_process_or_under_windows() {
        let full = held(machines::host("T4"), 9, 16_000);
        assert_eq!(alarms(&full.with_room(0, |it| it.has_own_context = true)), []);
        assert_eq!(alarms(&held(machines::wsl(), 9, 16_000)), []);
    }

    #[test]
    fn a_report_that_holds_no_room_gets_no_finding() {
        assert_eq!(alarms(&machines::host("T4").with_gpu(|it| it.free_memory_bytes = Some(0))), []);
    }

    #[test]
    fn one_good_card_keeps_the_machine_usable() {
        let diagnosis = Diagnosis::of(&held(crate::fixtures::reports::healthy_but(&[]), 9, 22_000));
        assert!(diagnosis.usable && diagnosis.usable_gpus.len() == 1);
        assert_eq!(diagnosis.findings[0].code, Code::GpuMemoryFull);
    }

    #[test]
    fn a_full_card_changes_nothing_for_a_scheduler() {
        let full = held(machines::host("T4"), 9, 16_000);
        assert_eq!(Offer::of(&full, Conditions { minimum: None, healthy: true }).ordinals, [0]);
        assert!(Survey::of(&full, &[]).faults.is_empty());
        assert_eq!(alarms(&full.without_passing_states()), []);
    }
}
