//! Rules for a sound driver and card, where MIG, the compute mode, a licence or a JIT variable
//! keeps work off the card.

use super::wording::Wording;
use super::{health, remedy};
use crate::cuda::attribute::{COMPUTE_MODE, EXCLUSIVE, PROHIBITED};
use crate::cuda::environment::VISIBLE_DEVICES;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Condition, Machine, VisibleGpu};

/// The cause of "no device" where MIG is on and has no instance, either on every card or on the
/// first that `CUDA_VISIBLE_DEVICES` lists.
pub(super) fn mig_cause(machine: &Machine) -> Option<Finding> {
    let cards = machine.conditions();
    let is_empty = |card: &&Condition| card.mig_instances == Some(0);
    let is_listed = |card: &&Condition| {
        let entries =
            machine.variable(VISIBLE_DEVICES).into_iter().flat_map(|list| list.split(','));
        let uuid = card.uuid.as_deref().unwrap_or_default();
        entries.take(1).any(|entry| entry.len() > "GPU-".len() && uuid.starts_with(entry))
    };
    let all_are = cards.iter().all(|card| is_empty(&card));
    let card = cards.iter().filter(is_empty).find(|card| all_are || is_listed(card))?;
    let others = cards.iter().filter(|other| is_empty(other) && other.uuid != card.uuid);
    let uuids = cards.iter().filter(is_empty).map(|card| card.uuid.clone());
    let finding = without_instance(machine, card).about_sole(uuids);
    Some(finding.seen(others.map(|other| health::name(machine, other))))
}

/// Findings about single cards that have no MIG instance or no licence. Other cards may still work.
pub(super) fn of_cards(machine: &Machine) -> Vec<Finding> {
    let visible = machine.visible();
    let is_shown = |card: &Condition| visible.iter().any(|gpu| health::is_card_of(card, gpu));
    // A container is shown only the instances that it was granted.
    let severity = if machine.is_container() { Severity::Info } else { Severity::Warning };
    let cards = machine.conditions().iter();
    let lacks_licence = cards.clone().any(|card| card.is_licensed == Some(false));
    let empty = cards.filter(|card| card.mig_instances == Some(0) && !is_shown(card));
    let empty = empty.map(|card| without_instance(machine, card).with_severity(severity));
    empty
        .chain(lacks_licence.then(|| unlicensed(machine).with_severity(Severity::Warning)))
        .collect()
}

fn without_instance(machine: &Machine, card: &Condition) -> Finding {
    let name = health::name(machine, card);
    let administrator = Wording::of(machine).administrator;
    let create = format!(
        "As {administrator}, create an instance with `nvidia-smi mig -cgi PROFILE -C`, or turn MIG off \
                  with `nvidia-smi -mig 0`. Instances do not survive a reboot."
    );
    let remedy = if machine.is_container() {
        format!(
            "Give the container a MIG instance, and not the whole card. If the host has none: {create}"
        )
    } else {
        create
    };
    let summary =
        format!("MIG is on for {name}, and it has no instance that this process can use.");
    Finding::error(Code::MigWithoutInstance, summary, remedy)
        .about_sole([card.uuid.clone()])
        .seen([name])
}

pub(super) fn unlicensed(machine: &Machine) -> Finding {
    let cards = machine.conditions().iter().filter(|card| card.is_licensed == Some(false));
    Finding::error(
        Code::VgpuUnlicensed,
        "This virtual GPU has no licence, so the driver slows or refuses CUDA work.",
        remedy::on_host(
            machine,
            &format!(
                "Give the service {} a valid client token, restart it, and check that \
             `nvidia-smi -q` says \"Licensed\".",
                Wording::of(machine).licence_service
            ),
        ),
    )
    .about_sole(cards.clone().map(|card| card.uuid.clone()))
    .seen(cards.map(|card| health::name(machine, card)))
}

/// A finding for each GPU whose compute mode keeps this process off it. The mode only refuses
/// contexts, so CUDA starts even where no program could run.
pub(super) fn compute_modes(machine: &Machine) -> Vec<Finding> {
    machine.gpus().iter().filter_map(|gpu| compute_mode(machine, gpu)).collect()
}

fn compute_mode(machine: &Machine, gpu: &VisibleGpu) -> Option<Finding> {
    let identity = gpu.identity.found()?;
    let card = machine.conditions().iter().find(|card| health::is_card_of(card, identity));
    let from_nvml = card.and_then(|card| i32::try_from(card.compute_mode?).ok());
    let mode = gpu.attribute(COMPUTE_MODE).max(from_nvml)?;
    // An MPS server holds its cards in exclusive mode, and its clients work through it.
    let is_taken = card.is_some_and(|card| card.other_processes > Some(0))
        && !(gpu.is_in_own_use || machine.may_use_mps() || identity.uuid.mig);
    let name = format!("the {} at {} ({})", identity.name, identity.pci_address, identity.uuid);
    let administrator = Wording::of(machine).administrator;
    let lift = format!("`nvidia-smi -c DEFAULT` as {administrator}");
    let (state, remedy) = match mode {
        PROHIBITED => (
            "PROHIBITED, so no program can run on it",
            remedy::on_host(
                machine,
                &format!("Run {lift}, unless the card is reserved on purpose."),
            ),
        ),
        EXCLUSIVE if is_taken => (
            "EXCLUSIVE_PROCESS, and another process holds it",
            format!(
                "Wait for that process or use another GPU, or else share the card. {}",
                remedy::on_host(machine, &format!("To share it, run {lift}."))
            ),
        ),
        _ => return None,
    };
    let summary = format!("The compute mode of {name} is {state}.");
    let finding = Finding::error(Code::ComputeMode, summary, remedy);
    let uuid = card.and_then(|card| card.uuid.clone()).unwrap_or_else(|| identity.uuid.to_string());
    Some(finding.about(uuid).ruling_out(identity).seen([format!("{name} has compute mode {mode}")]))
}

pub(super) fn jit_variables(machine: &Machine) -> Option<Finding> {
    let jit = machine.jit_variables();
    let (severity, effect) = match (jit.forces_ptx(), jit.compiles_ptx()) {
        (false, true) => return None,
        (true, true) => (
            Severity::Warning,
            "code that has no PTX fails with \"no kernel image is available\" (209)",
        ),
        (false, false) => {
            (Severity::Warning, "code that has only PTX for this GPU fails with error 223")
        }
        (true, false) => {
            (Severity::Error, "the driver loads neither a program's cubins nor its PTX")
        }
    };
    let set = jit.names_of_those_on();
    let names = set.join(" and ");
    let finding = Finding::error(
        Code::JitVariables,
        format!("With {names} set, {effect}."),
        format!("Unset {names}, unless you are testing a build's GPU code."),
    );
    let values =
        set.iter().map(|name| format!("{name}={:?}", machine.variable(name).unwrap_or_default()));
    Some(finding.with_severity(severity).seen(values))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, alarms, cause, findings, only, usable_ordinals};
    use crate::machine::{Failure, FailureName, Part};

    fn with_mig(instances: u32) -> Machine {
        machines::host("A100").with_condition(0, |card| card.mig_instances = Some(instances))
    }

    #[test]
    fn mig_with_no_instance_is_the_cause_of_no_device() {
        assert!(cause(&with_mig(0).failing(100), Code::MigWithoutInstance).remedy.contains("-cgi"));
        assert_eq!(alarms(&with_mig(0).failing(100)), [Code::MigWithoutInstance]);
        let stale = with_mig(0).failing(100).with_variable(VISIBLE_DEVICES, "MIG-0123");
        cause(&stale, Code::MigWithoutInstance);
        cause(&with_mig(2).failing(100), Code::InitFailed);
    }

    #[test]
    fn an_empty_mig_card_among_others_is_the_cause_only_if_it_was_asked_for() {
        let machine = with_mig(0).with_hidden_card("A100").failing(100);
        let asking = |list| machine.clone().with_variable(VISIBLE_DEVICES, list);
        cause(&asking("GPU-00000000"), Code::MigWithoutInstance);
        cause(&asking(""), Code::DevicesHidden);
    }

    #[test]
    fn a_missing_licence_is_a_warning_until_the_driver_refuses() {
        let vgpu =
            |has| machines::host("A10").with_condition(0, |card| card.is_licensed = Some(has));
        assert_eq!(only(&vgpu(false), Code::VgpuUnlicensed).severity, Severity::Warning);
        assert_eq!(alarms(&vgpu(false).failing(102)), [Code::VgpuUnlicensed]);
        cause(&vgpu(false).failing(102), Code::VgpuUnlicensed);
        assert_eq!(alarms(&vgpu(true)), []);
        let two = vgpu(false).with_hidden_card("A10");
        let two = two.with_condition(1, |card| card.is_licensed = Some(false));
        assert_eq!(alarms(&two), [Code::VgpuUnlicensed]);
    }

    fn in_mode(mode: i32, others: u32) -> Machine {
        let machine =
            machines::host("T4").with_gpu(|gpu| gpu.attributes.push((COMPUTE_MODE, mode)));
        machine.with_condition(0, |card| card.other_processes = Some(others))
    }

    #[test]
    fn a_compute_mode_is_a_fault_only_while_it_keeps_this_process_out() {
        assert!(cause(&in_mode(PROHIBITED, 0), Code::ComputeMode).summary.contains("PROHIBITED"));
        assert!(
            cause(&in_mode(EXCLUSIVE, 1), Code::ComputeMode).summary.contains("another process")
        );
        let own = in_mode(EXCLUSIVE, 1).with_gpu(|gpu| gpu.is_in_own_use = true);
        let served = in_mode(EXCLUSIVE, 1).with_kernel(|kernel| kernel.has_mps_folder = true);
        let hidden =
            in_mode(0, 0).with_hidden_card("T4").with_condition(1, |it| it.compute_mode = Some(2));
        for machine in [in_mode(0, 3), in_mode(EXCLUSIVE, 0), own, served, hidden] {
            assert_eq!(alarms(&machine), []);
        }
    }

    #[test]
    fn a_jit_variable_is_a_warning_unless_it_is_zero() {
        let errors = [
            ("CUDA_FORCE_PTX_JIT", "209"),
            ("CUDA_FORCE_JIT", "209"),
            ("CUDA_DISABLE_PTX_JIT", "223"),
            ("CUDA_DISABLE_JIT", "223"),
        ];
        for (name, error) in errors {
            let finding = only(&machines::host("T4").with_variable(name, "1"), Code::JitVariables);
            assert!(finding.severity == Severity::Warning && finding.summary.contains(error));
            assert_eq!(alarms(&machines::host("T4").with_variable(name, "0")), []);
        }
    }

    #[test]
    fn a_ptx_variable_of_zero_lifts_its_general_one() {
        for kind in ["FORCE", "DISABLE"] {
            let machine = machines::host("T4").with_variable(&format!("CUDA_{kind}_JIT"), "1");
            assert_eq!(alarms(&machine.with_variable(&format!("CUDA_{kind}_PTX_JIT"), "0")), []);
        }
    }

    #[test]
    fn cuda_is_not_usable_where_neither_cubins_nor_ptx_load() {
        let forced = machines::host("T4").with_variable("CUDA_FORCE_JIT", "1");
        let neither = forced.with_variable("CUDA_DISABLE_JIT", "1");
        assert!(cause(&neither, Code::JitVariables).summary.contains("neither"));
        let compiling = neither.with_variable("CUDA_DISABLE_PTX_JIT", "0");
        assert_eq!(only(&compiling, Code::JitVariables).severity, Severity::Warning);
    }

    #[test]
    fn a_compute_mode_is_an_error_if_the_only_other_gpu_does_not_answer() {
        let mut machine = in_mode(PROHIBITED, 0);
        let Part::Found { value: gpus } = &mut machine.cuda else { unreachable!() };
        let identity = Part::Failed(Failure::new(
            FailureName::Other("CUDA_ERROR_UNKNOWN".to_owned()),
            Some(999),
            "it failed",
        ));
        gpus.push(VisibleGpu { identity, ..gpus[0].clone() });
        cause(&machine, Code::ComputeMode);
    }

    #[test]
    fn each_closed_card_has_a_finding_of_its_own() {
        let machine = in_mode(PROHIBITED, 0).with_visible_card("T4").with_visible_card("T4");
        let machine = machine.with_condition(2, |card| card.compute_mode = Some(2));
        let told: Vec<_> =
            findings(&machine).into_iter().map(|it| (it.severity, it.gpu_uuid)).collect();
        let warning = |place: usize| (Severity::Warning, machine.conditions()[place].uuid.clone());
        assert_eq!(told, [warning(0), warning(2)]);
        assert_eq!(usable_ordinals(&machine), [1]);
    }
}
