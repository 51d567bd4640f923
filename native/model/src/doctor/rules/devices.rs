//! Rules about which GPUs a process sees: `CUDA_VISIBLE_DEVICES`, `CUDA_DEVICE_ORDER`, and GPUs of
//! different capabilities.

use super::accounting::{Standing, accounts};
use super::remedy;
use crate::cuda::environment;
use crate::cuda::environment::{BadEntry, DEVICE_ORDER, DEVICE_ORDERS, VISIBLE_DEVICES};
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Identity, Machine};

/// From this driver branch on, a process can see one MIG compute instance of each GPU instance.
/// Before it, a process sees only one in all.
const SEVERAL_INSTANCES: u32 = 570;

pub(super) fn bad_order(machine: &Machine) -> Option<Finding> {
    let value = machine.variable(DEVICE_ORDER).filter(|value| !DEVICE_ORDERS.contains(value))?;
    let finding = Finding::error(
        Code::BadDeviceOrder,
        format!("{DEVICE_ORDER} is {value:?}, which is no order of GPUs that the driver knows."),
        format!("Set it to {}, in capitals, or unset it.", DEVICE_ORDERS.join(" or ")),
    );
    Some(finding.seen([format!("{DEVICE_ORDER}={value:?}")]))
}

pub(super) fn hidden(machine: &Machine) -> Option<Finding> {
    let list = machine.variable(VISIBLE_DEVICES)?;
    // The driver keeps the entries before a bad one, so only the first can hide every GPU. It
    // refuses the whole list if a GPU is named twice.
    let suspects = match environment::first_bad_entry(list, &uuids(machine))? {
        (_, BadEntry::Repeated | BadEntry::Mixed) => list,
        _ => list.split(',').next()?,
    };
    about_list(machine, "hides every GPU", suspects)
}

fn uuids(machine: &Machine) -> Vec<String> {
    machine.cards().iter().map(|card| card.uuid.clone()).collect()
}

/// Warns if `CUDA_VISIBLE_DEVICES` lists more GPUs than CUDA shows. The driver silently drops a bad
/// entry and all those after it.
pub(super) fn partly_hidden(machine: &Machine) -> Option<Finding> {
    let entries: Vec<&str> = machine.variable(VISIBLE_DEVICES)?.split_terminator(',').collect();
    let (shown, listed) = (machine.gpus().len(), entries.len());
    // The driver accepted as many entries as it shows GPUs, so the fault is in the next one.
    let dropped = entries.get(shown)?;
    let effect = format!("shows only {shown} of the {listed} GPUs that it lists");
    about_list(machine, &effect, dropped).map(|finding| finding.with_severity(Severity::Warning))
}

/// The finding about a faulty entry of `CUDA_VISIBLE_DEVICES`. `effect` says what the fault does,
/// and `suspects` is the part of the list in which to look for it.
fn about_list(machine: &Machine, effect: &str, suspects: &str) -> Option<Finding> {
    let list = machine.variable(VISIBLE_DEVICES)?;
    let cards = machine.cards();
    let (entry, fault) = environment::first_bad_entry(suspects, &uuids(machine))?;
    let is_mig = entry.starts_with("MIG-");
    // If no GPU is known, even a good entry matches none, so the variable cannot be blamed.
    if cards.is_empty() && (fault == BadEntry::NoSuchGpu || is_mig) {
        return None;
    }
    let reason = match fault {
        _ if list.is_empty() => "it is empty".to_owned(),
        _ if entry == "-1" => "the entry -1 ends the list".to_owned(),
        _ if is_mig && has_its_one_instance(machine) => format!(
            "a driver before {SEVERAL_INSTANCES} gives a process one MIG instance, and not {entry:?} as well"
        ),
        _ if is_mig && machine.visible().iter().any(|gpu| gpu.uuid.mig) => format!(
            "the entry {entry:?} is no MIG instance that this process can use, or shares a GPU \
             instance with an earlier entry"
        ),
        _ if is_mig => format!("the entry {entry:?} is no MIG instance that this process can use"),
        _ if entry.contains(['"', '\'']) => format!("the entry {entry} has quotes in it"),
        fault => format!("the entry {entry:?} {fault}"),
    };
    let numbers = match cards.len() {
        0 => "numbers".to_owned(),
        1 => "the number 0".to_owned(),
        count => format!("numbers from 0 to {}", count - 1),
    };
    // To unset the variable in a job would be to take the GPUs of other jobs, unless their nodes
    // already keep the process from them.
    let is_fenced = || accounts(machine).iter().any(|it| it.standing == Standing::Withheld);
    let remedy = match remedy::ask_scheduler(machine) {
        Some(_) if fault == BadEntry::NoSuchGpu && is_fenced() => format!(
            "This process is shown only some of the machine's GPUs, and CUDA counts those from 0. \
             Unset the variable, or list each GPU once, by {numbers} or by UUID."
        ),
        Some(ask) if machine.gpus().is_empty() => format!("{ask}, and leave the variable as the scheduler sets it."),
        Some(_) => "Leave the variable as the scheduler sets it, and ask the scheduler if the job needs more GPUs.".to_owned(),
        None => format!("Unset it, or list each GPU once, by {numbers} or by UUID."),
    };
    let finding = Finding::error(
        Code::DevicesHidden,
        format!("{VISIBLE_DEVICES} {effect}: {reason}."),
        remedy,
    );
    let existing = cards.iter().map(|card| format!("there is {} ({})", card.uuid, card.capability));
    Some(finding.seen([format!("{VISIBLE_DEVICES}={list:?}")]).seen(existing))
}

fn has_its_one_instance(machine: &Machine) -> bool {
    machine.visible().iter().any(|gpu| gpu.uuid.mig)
        && machine.driver_release().is_some_and(|release| release.branch() < SEVERAL_INSTANCES)
}

/// The finding where a number in `CUDA_VISIBLE_DEVICES` picks another card than `nvidia-smi` shows
/// under it. If the numbers still pick the same cards between them, only their order differs.
pub(super) fn renumbered(machine: &Machine) -> Option<Finding> {
    let list = machine.variable(VISIBLE_DEVICES)?;
    let mut picks = Vec::new();
    for gpu in machine.visible() {
        let number: usize = list.split(',').nth(gpu.ordinal)?.parse().ok()?;
        picks.push((number, machine.smi_index(gpu)?, gpu));
    }
    let is_listed = |index: usize| picks.iter().any(|&(number, ..)| number == index);
    let stray = picks.iter().find(|&&(_, index, _)| !is_listed(index));
    let astray: Vec<_> = picks.iter().filter(|(number, index, _)| number != index).collect();
    let &(number, index, gpu) = stray.or(astray.first().copied())?;
    let remedy = if machine.variable(DEVICE_ORDER) == Some("PCI_BUS_ID") {
        "List the GPUs by the UUIDs that `nvidia-smi -L` prints.".to_owned()
    } else {
        format!(
            "If nvidia-smi's numbers were meant, set {DEVICE_ORDER}=PCI_BUS_ID, or list the GPUs by UUID."
        )
    };
    let summary = format!(
        "The number {number} in {VISIBLE_DEVICES} picks the {} that nvidia-smi shows as GPU {index}.",
        gpu.name
    );
    let evidence = astray.iter().map(|(number, index, gpu)| {
        format!("CUDA's {number} is nvidia-smi's {index}: {} ({})", gpu.name, gpu.uuid)
    });
    let finding = Finding::error(Code::DevicesRenumbered, summary, remedy)
        .with_severity(if stray.is_some() { Severity::Warning } else { Severity::Info })
        .about_sole(astray.iter().map(|(.., gpu)| Some(gpu.uuid.to_string())));
    Some(finding.seen([format!("{VISIBLE_DEVICES}={list:?}")]).seen(evidence))
}

pub(super) fn mixed(machine: &Machine) -> Option<Finding> {
    let gpus = machine.visible();
    let mut kinds: Vec<String> = Vec::new();
    for capability in gpus.iter().map(|gpu| gpu.compute_capability.to_string()) {
        if !kinds.contains(&capability) {
            kinds.push(capability);
        }
    }
    let (last, others) = kinds.split_last().filter(|(_, others)| !others.is_empty())?;
    let others = others.join(", ");
    let describe = |gpu: &Identity| {
        let by_pci = gpus.iter().filter(|other| other.pci_address < gpu.pci_address).count();
        format!(
            "CUDA ordinal {}, PCI order {by_pci} ({}): {} ({})",
            gpu.ordinal, gpu.pci_address, gpu.name, gpu.compute_capability
        )
    };
    let finding = Finding::error(
        Code::MixedGpus,
        format!(
            "The GPUs differ in compute capability ({others} and {last}), so the answer depends on which is asked."
        ),
        format!(
            "Make sure that the application is built for each of these cards, or give it only one kind. Set {DEVICE_ORDER}=PCI_BUS_ID to number GPUs as nvidia-smi does."
        ),
    );
    Some(finding.with_severity(Severity::Warning).seen(gpus.iter().copied().map(describe)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::reports::healthy_but;
    use crate::machine::{Part, VisibleGpu};

    fn with(variable: &str, value: &str) -> Machine {
        healthy_but(&[(&format!("/variables/{variable}"), json!(value))])
    }

    #[test]
    fn only_a_faulty_variable_is_blamed() {
        assert!(bad_order(&with(DEVICE_ORDER, "PCI_BUS_ID")).is_none());
        assert!(bad_order(&with(DEVICE_ORDER, "pci")).is_some());
        assert!(hidden(&with(VISIBLE_DEVICES, "GPU-0,1")).is_some());
        assert!(hidden(&with(VISIBLE_DEVICES, "1,1")).is_some());
        assert!(hidden(&with(VISIBLE_DEVICES, "0,7")).is_none(), "GPU 0 would still be shown");
        assert!(hidden(&with(VISIBLE_DEVICES, "1,0")).is_none());
        assert!(partly_hidden(&with(VISIBLE_DEVICES, "1,0")).is_none());
        let cut = partly_hidden(&with(VISIBLE_DEVICES, "1,0,7")).unwrap();
        assert!(cut.severity == Severity::Warning && cut.summary.contains("only 2 of the 3"));
    }

    #[test]
    fn only_unlike_cards_are_mixed() {
        assert!(mixed(&healthy_but(&[])).is_none());
        let unlike =
            healthy_but(&[("/cuda/value/1/identity/value/computeCapability", json!("6.1"))]);
        assert!(mixed(&unlike).unwrap().summary.contains("8.6 and 6.1"));
        let mut three = unlike;
        let Part::Found { value: gpus } = &mut three.cuda else { unreachable!() };
        let identity = gpus[0].identity.found().cloned().unwrap();
        let value = Identity { compute_capability: "9.0".parse().unwrap(), ..identity };
        gpus.push(VisibleGpu { identity: Part::Found { value }, ..gpus[0].clone() });
        assert!(mixed(&three).unwrap().summary.contains("8.6, 6.1 and 9.0"));
    }

    #[test]
    fn a_number_that_picks_another_card_than_nvidia_smis_is_told() {
        use crate::fixtures::machines::{self, Change, findings, only};
        // CUDA shows the card that nvidia-smi calls 0.
        let one = machines::host("T4").with_hidden_card("T4");
        let finding =
            only(&one.clone().with_variable(VISIBLE_DEVICES, "1"), Code::DevicesRenumbered);
        assert_eq!(
            (finding.severity, &finding.gpu_uuid),
            (Severity::Warning, &one.conditions()[0].uuid)
        );
        assert!(finding.summary.contains("number 1 ") && finding.summary.contains("as GPU 0"));
        for list in ["0", "GPU-00000000"] {
            assert!(findings(&one.clone().with_variable(VISIBLE_DEVICES, list)).is_empty());
        }
        assert!(findings(&one.with_mig_instance().with_variable(VISIBLE_DEVICES, "1")).is_empty());

        let swapped =
            machines::host("T4").with_visible_card("T4").with_variable(VISIBLE_DEVICES, "1,0");
        assert_eq!(only(&swapped, Code::DevicesRenumbered).severity, Severity::Info);
    }

    #[test]
    fn a_job_that_is_fenced_to_its_card_may_drop_the_hosts_number_for_it() {
        use crate::fixtures::machines::{self, Change, cause};
        let remedy = |machine: Machine| {
            let job = machine.in_slurm_job().with_variable(VISIBLE_DEVICES, "2");
            cause(&job.failing(100), Code::DevicesHidden).remedy
        };
        let fenced = machines::container_with_one_of_eight().with_kernel(|it| {
            it.card_access =
                Some(crate::machine::CardAccess { open_nodes: 1, ..Default::default() });
        });
        let fenced = remedy(fenced);
        assert!(fenced.contains("Unset") && !fenced.contains("--gres"), "{fenced}");
        let open = remedy(machines::host("T4"));
        assert!(open.contains("--gres") && !open.contains("Unset"), "{open}");
    }
}
