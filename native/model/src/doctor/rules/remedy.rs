//! The parts of a remedy that depend on the kind of machine, so that each is safe to follow there.

use std::path::Path;

use crate::cards::{ModuleKind, Support};
use crate::machine::{Machine, Place, Scheduler};
use crate::{DriverRelease, OperatingSystem, shell_word};

/// From this branch, NVIDIA's packages install the open kernel module unless told otherwise.
pub(super) const OPEN_BY_DEFAULT: u32 = 560;

/// A path that the user is to paste into a command or a variable on this machine.
pub(super) fn quoted(machine: &Machine, path: impl AsRef<Path>) -> String {
    shell_word(&path.as_ref().to_string_lossy(), machine.operating_system())
}

/// Says who must follow a remedy that changes the kernel or the hardware, where that is not the user
/// of this process. Call it only for a fault that is known to lie there.
pub(super) fn on_host(machine: &Machine, remedy: &str) -> String {
    if machine.is_scheduled_job() {
        format!("This must be done by the cluster's administrators. {remedy}")
    } else if machine.is_container() {
        format!("This must be done on the host. {remedy}")
    } else {
        remedy.into()
    }
}

/// How a job is given a GPU, as a sentence without its full stop. It is `None` outside a job.
pub(super) fn ask_scheduler(machine: &Machine) -> Option<&'static str> {
    Some(match machine.scheduler()? {
        Scheduler::Slurm => "Ask Slurm for a GPU with `--gres=gpu:1`",
        Scheduler::Pbs => "Ask PBS for a GPU, as with `-l ngpus=1`",
        Scheduler::Lsf => "Ask LSF for a GPU with `-gpu num=1`",
        Scheduler::Condor => "Ask HTCondor for a GPU with `request_gpus = 1`",
        Scheduler::Yarn => {
            "Ask YARN for the resource yarn.io/gpu, as Spark's `spark.executor.resource.gpu.amount` does"
        }
        Scheduler::Other => "Ask the scheduler for a GPU",
    })
}

/// The advice for a machine that has no NVIDIA GPU.
pub(super) fn find_a_gpu(machine: &Machine) -> String {
    if let Some(ask) = ask_scheduler(machine) {
        format!("{ask}, so that the job runs on a node that has one.")
    } else if machine.place() == Some(Place::Kubernetes) {
        "Request nvidia.com/gpu in the pod's limits, so that it runs on a node that has one.".into()
    } else if machine.is_cloud_instance() {
        "Change this cloud instance to a type that has an NVIDIA GPU.".into()
    } else {
        "Run on a machine that has one, or attach one to this virtual machine.".into()
    }
}

/// The advice for a card with a physical fault. `repair` is for a user who can reach the machine.
pub(super) fn for_hardware(machine: &Machine, repair: &str) -> String {
    if machine.is_cloud_instance() {
        "Report the card to the cloud's provider, and move to another instance. Stopping and starting \
         this one usually moves it to other hardware, but erases its local disks."
            .into()
    } else {
        repair.into()
    }
}

/// The advice to make these settings on NixOS, where no package or file is changed by hand.
pub(super) fn on_nixos(settings: &str) -> String {
    format!("In NixOS's configuration, {settings}. Then run `nixos-rebuild boot`, and reboot.")
}

/// How a container on this machine is given the GPU, as a sentence without its full stop.
pub(super) fn gpu_access(machine: &Machine) -> &'static str {
    match machine.place() {
        Some(Place::Apptainer) => "Start the container with `--nv`",
        Some(Place::Kubernetes) => {
            "Request nvidia.com/gpu in the pod's limits, and set `runtimeClassName: nvidia` if that \
             is not the default runtime"
        }
        _ if machine.is_jetson() => "Start the container with `--runtime nvidia`",
        _ => "Start the container with `--gpus all` (in Podman, `--device nvidia.com/gpu=all`)",
    }
}

/// Each GPU of the machine that is known, with the drivers that can run it.
fn supports(machine: &Machine) -> Vec<(String, Support)> {
    // A card that is passed through to a virtual machine is run by that machine's driver.
    let on_bus = machine.pci().into_iter().flatten().filter(|card| !card.is_passed_through());
    let on_bus = on_bus.filter_map(|card| Some((card.label(), card.product.as_ref()?.support)));
    let visible =
        machine.visible().into_iter().map(|gpu| (gpu.name.clone(), gpu.compute_capability));
    let hidden = machine.cards().iter().map(|card| (card.uuid.clone(), card.capability));
    on_bus.chain(visible.chain(hidden).map(|(name, it)| (name, Support::of(it)))).collect()
}

/// The drivers that can run all these cards at once, or `None` if no one driver does.
fn for_all(supports: &[(String, Support)]) -> Option<Support> {
    let all = || supports.iter().map(|(_, support)| support);
    let module = all().find_map(|support| support.module);
    let joint = Support {
        first_branch: all().filter_map(|support| support.first_branch).max(),
        last_branch: all().filter_map(|support| support.last_branch).min(),
        module,
    };
    let is_range =
        joint.first_branch.zip(joint.last_branch).is_none_or(|(first, last)| first <= last);
    (is_range && all().all(|it| it.module.is_none() || it.module == module)).then_some(joint)
}

/// The advice on which driver to install. It names one that runs all the machine's cards. If there
/// is none, it names one for `card`, or leaves the choice to the user.
pub(super) fn install(machine: &Machine, card: Option<Support>) -> String {
    let supports = supports(machine);
    let words = |support: Support| {
        let module = support.module.map(|kind| format!(" with the {kind} kernel module"));
        let module = module.unwrap_or_default();
        match (support.first_branch, support.last_branch) {
            (_, Some(last)) => {
                format!("NVIDIA's driver branch {last}{module}, and no later branch")
            }
            (Some(first), None) => format!("a current NVIDIA driver{module} (none before {first})"),
            (None, None) => format!("NVIDIA's driver{module}"),
        }
    };
    let remedy = match (for_all(&supports), card) {
        (Some(joint), _) if machine.is_nixos() => on_nixos(&format!(
            "add \"nvidia\" to `services.xserver.videoDrivers`, and let `hardware.nvidia.package` and \
             `hardware.nvidia.open` choose {}",
            words(joint)
        )),
        (Some(joint), _) => format!("Install {}, and reboot.", words(joint)),
        (None, Some(card)) => format!(
            "No one driver runs all of this machine's GPUs. To use this one and lose another, \
             install {}, and reboot.",
            words(card)
        ),
        (None, None) => "No one driver runs all of this machine's GPUs. Choose a card, install a \
                         driver that runs it, and reboot."
            .to_owned(),
    };
    on_host(machine, &remedy)
}

/// Says which GPU the driver `release` has dropped, if any. `release` is `None` where the table of
/// drivers lacks the one that is needed, which is then newer than all that the table has.
pub(super) fn would_remove(machine: &Machine, release: Option<&DriverRelease>) -> Option<String> {
    let branch = release.map_or(u32::MAX, crate::drivers::branch_of);
    let supports = supports(machine);
    let (last, name) =
        supports.iter().filter_map(|(name, it)| Some((it.last_branch?, name))).min()?;
    (last < branch)
        .then(|| format!("a newer driver would remove the {name}, whose last branch is {last}"))
}

/// The advice to upgrade the driver to `release`, which `wanted` describes in words. The error is
/// the reason why the user should not upgrade.
pub(super) fn upgrade(
    machine: &Machine,
    release: Option<&DriverRelease>,
    wanted: &str,
) -> Result<String, String> {
    if machine.is_jetson() {
        return Err("a Jetson's driver comes with its release of JetPack".to_owned());
    }
    if let Some(loss) = would_remove(machine, release) {
        return Err(loss);
    }
    let supports = supports(machine);
    let last = supports.iter().filter_map(|(_, it)| it.last_branch).min();
    let limit = last.map(|last| format!(" but no branch after {last}")).unwrap_or_default();
    if machine.is_wsl() {
        return Ok(format!(
            "Upgrade NVIDIA's driver in Windows to the match of Linux's {wanted}{limit}"
        ));
    }
    // Windows has one kind of driver.
    let needs_closed = machine.operating_system() == OperatingSystem::Linux
        && supports.iter().any(|(_, it)| it.module == Some(ModuleKind::Closed));
    let module = if needs_closed { ", keeping the closed kernel module" } else { "" };
    let action = if machine.is_scheduled_job() {
        "Have the cluster's administrators upgrade the driver"
    } else if machine.is_container() {
        "Upgrade the host's driver"
    } else if machine.is_nixos() {
        "Upgrade the driver that `hardware.nvidia.package` chooses"
    } else {
        "Upgrade the driver"
    };
    Ok(format!("{action} to {wanted}{limit}{module}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Code;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, said};
    use crate::machine::Unloaded;

    fn to(machine: &Machine, release: &str) -> Result<String, String> {
        upgrade(machine, release.parse().ok().as_ref(), release)
    }

    #[test]
    fn no_upgrade_is_advised_that_would_remove_any_card() {
        let machine = machines::host("H100").with_idle_card("GTX 1080", None);
        assert!(to(&machine, "590.44.01").unwrap_err().contains("GTX 1080"));
        assert!(to(&machine, "unknown").is_err());
        let within = to(&machine, "580.65.06").unwrap();
        assert!(within.contains("no branch after 580, keeping the closed"), "{within}");
        let kept_for_guest = machines::host("H100").with_idle_card("GTX 1080", Some("vfio-pci"));
        assert_eq!(to(&kept_for_guest, "590.44.01").unwrap(), "Upgrade the driver to 590.44.01");
    }

    #[test]
    fn an_upgrade_fits_the_kind_of_machine() {
        assert!(to(&machines::wsl(), "590.44.01").unwrap().contains("in Windows"));
        assert!(to(&machines::jetson(), "590.44.01").unwrap_err().contains("JetPack"));
    }

    #[test]
    fn the_driver_to_install_suits_every_card_or_says_that_none_can() {
        let advice = |other| install(&machines::host("V100").with_idle_card(other, None), None);
        assert!(advice("A100").contains("branch 580 with the closed kernel module"));
        assert!(advice("B200").starts_with("No one driver"));
    }

    #[test]
    fn a_job_is_sent_to_its_scheduler_or_its_administrators() {
        let hidden = machines::host("T4").failing(100).with_variable("CUDA_VISIBLE_DEVICES", "");
        assert!(said(&hidden, Code::DevicesHidden).contains("Unset it"));
        let in_job = said(&hidden.in_slurm_job(), Code::DevicesHidden);
        assert!(in_job.contains("--gres=gpu:1") && !in_job.contains("Unset"), "{in_job}");

        let unloaded = machines::host("T4").without_module().failing(100);
        assert!(!said(&unloaded, Code::KernelModuleNotLoaded).contains("administrators"));
        assert!(
            said(&unloaded.in_slurm_job(), Code::KernelModuleNotLoaded).contains("administrators")
        );
    }

    #[test]
    fn the_way_to_a_gpu_fits_the_place() {
        let bare = machines::host("T4").without_module().without_library();
        let bare = bare.with_kernel(|it| it.pci = Some(Vec::new()));
        let advice = |machine: Machine| said(&machine, Code::NoDriver);
        assert!(advice(bare.clone().in_slurm_job()).contains("--gres"));
        assert!(
            advice(bare.clone().surrounded(|it| it.is_cloud_instance = true))
                .contains("cloud instance")
        );
        assert!(advice(bare).contains("Run on a machine that has one"));
    }

    #[test]
    fn nobody_in_a_cloud_is_sent_to_the_rack() {
        let lost = machines::host("T4").with_condition(0, |card| card.is_lost = true);
        assert!(said(&lost, Code::GpuLost).contains("seating"));
        let in_cloud = said(&lost.surrounded(|it| it.is_cloud_instance = true), Code::GpuLost);
        assert!(in_cloud.contains("provider") && !in_cloud.contains("seating"), "{in_cloud}");
    }

    #[test]
    fn nixos_is_changed_through_its_configuration() {
        let unloaded =
            |card| machines::host(card).of_release("595.71.05").without_module().failing(100);
        let stale = Unloaded { built_only_for: vec!["6.5.0".into()], ..Unloaded::default() };
        let faults = [
            (unloaded("GTX 1050"), Code::GpuUnsupportedByDriver),
            (
                unloaded("T4").with_kernel(|it| it.unloaded = Some(stale)),
                Code::KernelModuleNotLoaded,
            ),
            (
                unloaded("T4")
                    .with_kernel(|it| machines::first_card(it).bound_to = Some("nouveau".into())),
                Code::GpuHeldByOtherDriver,
            ),
            (machines::host("T4").without_library(), Code::NoDriver),
        ];
        for (machine, code) in faults {
            assert!(!said(&machine, code).contains("nixos-rebuild"));
            let advice = said(&machine.surrounded(|it| it.is_nixos = true), code);
            assert!(advice.contains("nixos-rebuild") && !advice.contains("dkms"), "{advice}");
        }
    }
}
