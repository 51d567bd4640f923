//! Rules for a driver that cannot reach the GPU through its device nodes, such as `/dev/nvidia0`.

use super::{absent, remedy};
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{BadNode, DriverKind, Machine, NodeFault, Place, Source};

/// The group of a node whose owner a user namespace does not map, as in rootless Podman.
const UNMAPPED_GROUP: u32 = 65534;

/// The finding about the worst of the nodes that cannot be opened. Ask only once CUDA has failed,
/// or when only files are judged, because a healthy host lacks its nodes until CUDA is first used.
pub(super) fn cause(machine: &Machine) -> Option<Finding> {
    let kernel = machine.kernel.found()?;
    let first = kernel.bad_nodes.first()?;
    let lacks_only_uvm = kernel.bad_nodes.len() == 1 && is_uvm(first) && first.mode.is_none();
    let has_compat = machine.libcuda().is_some_and(|file| file.kind == DriverKind::Compat);
    if lacks_only_uvm && has_compat && absent::leaves_out_compute(machine) {
        return Some(absent::without_compute(machine));
    }
    let is_made_at_first_use = !machine.is_wsl()
        && !machine.is_jetson()
        && kernel.place.map_or(kernel.has_node_maker, |place| place == Place::Host);
    let severity_of = |node: &BadNode| match fault_of(node) {
        _ if machine.source != Source::Files => Severity::Error,
        NodeFault::Missing | NodeFault::NoModule | NodeFault::Stale { .. }
            if is_made_at_first_use =>
        {
            Severity::Info
        }
        // When only files are judged, the user who will run there is unknown, and may be the node's
        // owner.
        NodeFault::Mode { .. } => Severity::Warning,
        _ => Severity::Error,
    };
    let worst = kernel.bad_nodes.iter().min_by_key(|node| severity_of(node))?;
    let (summary, remedy) = match severity_of(worst) {
        Severity::Info => (
            format!("{}, but the first CUDA program on a host makes its nodes.", describe(worst)),
            "Do nothing unless CUDA fails there.".to_owned(),
        ),
        _ => (summary(machine, worst), remedy(machine, worst)),
    };
    let finding =
        Finding::error(Code::DeviceNodes, summary, remedy).with_severity(severity_of(worst));
    Some(finding.seen(kernel.bad_nodes.iter().map(describe)))
}

/// The node's fault. An older report records only the node's mode, so the fault is then inferred
/// from that.
fn fault_of(node: &BadNode) -> NodeFault {
    node.fault.clone().unwrap_or(match node.mode {
        None => NodeFault::Missing,
        Some(mode) if mode & 0o006 == 0o006 => NodeFault::DeviceRules,
        Some(_) => NodeFault::Mode { group: 0, name: None },
    })
}

fn is_uvm(node: &BadNode) -> bool {
    node.path.ends_with("nvidia-uvm")
}

fn describe(node: &BadNode) -> String {
    let (path, mode) = (node.path.display(), node.mode.unwrap_or_default());
    match fault_of(node) {
        NodeFault::Missing => format!("{path} is missing"),
        NodeFault::NotANode => format!("{path} is a plain file or folder, and no device node"),
        NodeFault::Stale { found, expected } => {
            format!(
                "{path} is stale: its major number is {found}, and its module now has {expected}"
            )
        }
        NodeFault::NoModule => format!("{path} is there, but the module nvidia_uvm is not loaded"),
        NodeFault::Mode { .. } => format!("{path} is not permitted (mode {mode:04o})"),
        NodeFault::DeviceRules => format!("{path} is forbidden by this process's device cgroup"),
        NodeFault::SecurityModule => format!(
            "{path} is denied although its mode ({mode:04o}) allows it, likely by SELinux or AppArmor"
        ),
    }
}

/// Whether a node is missing because a sandbox other than a container gave this process a `/dev` of
/// its own. Such a `/dev` lacks even the control node, and says nothing of the host's nodes.
fn is_hidden_by_sandbox(machine: &Machine, node: &BadNode) -> bool {
    fault_of(node) == NodeFault::Missing
        && !is_uvm(node)
        && machine.has_own_dev()
        && machine.place() == Some(Place::Host)
        && !machine.is_wsl()
}

fn is_uvm_loaded(machine: &Machine) -> Option<bool> {
    machine.kernel.found()?.is_uvm_loaded
}

fn summary(machine: &Machine, node: &BadNode) -> String {
    let is_missing = fault_of(node) == NodeFault::Missing;
    if is_hidden_by_sandbox(machine, node) {
        let who =
            if machine.is_systemd_service() { "systemd service" } else { "process's sandbox" };
        return format!("This {who} has a /dev of its own, in which {}.", describe(node));
    }
    if is_missing && is_uvm(node) && is_uvm_loaded(machine) == Some(false) {
        return format!("The kernel module nvidia_uvm is not loaded, and so {}.", describe(node));
    }
    if is_missing && machine.is_container() && !is_uvm(node) {
        return format!("This container was started without access to a GPU: {}.", describe(node));
    }
    format!("The driver cannot reach the GPU: {}.", describe(node))
}

fn remedy(machine: &Machine, node: &BadNode) -> String {
    let is_container = machine.is_container();
    match fault_of(node) {
        NodeFault::Missing => for_missing(machine, node),
        NodeFault::NotANode | NodeFault::NoModule if is_container => {
            "Run any CUDA program on the host, so that it loads its modules and makes its nodes. Then \
             create the container again."
                .to_owned()
        }
        NodeFault::Stale { .. } if is_container => {
            "Create the container again. If its runtime uses CDI, first run `nvidia-ctk cdi generate` \
             on the host; under LXC, put the new major number in its configuration."
                .to_owned()
        }
        NodeFault::NotANode | NodeFault::NoModule | NodeFault::Stale { .. } => remedy::on_host(machine, &format!(
            "As root, delete {} and run `nvidia-modprobe -u -c 0`.",
            remedy::quoted(machine, &node.path)
        )),
        NodeFault::Mode { group, name } => for_mode(machine, group, name),
        NodeFault::DeviceRules => for_device_rules(machine),
        NodeFault::SecurityModule if is_container => {
            "Start the container with `--security-opt label=disable`, or allow devices on the host \
             with `setsebool -P container_use_devices on`."
                .to_owned()
        }
        NodeFault::SecurityModule => {
            "Look for the denial in the audit log, and allow the node in this program's policy.".to_owned()
        }
    }
}

fn for_device_rules(machine: &Machine) -> String {
    if let Some(ask) = remedy::ask_scheduler(machine) {
        format!("{ask}. A job may open only the GPUs that it was given.")
    } else if machine.is_systemd_service() {
        "Add a `DeviceAllow=` for each of NVIDIA's nodes to the service's unit, and restart it."
            .into()
    } else if machine.place() == Some(Place::Host) {
        "Ask the scheduler for a GPU (in Slurm, `--gres=gpu:1`), or allow the node in the \
         service's `DeviceAllow`."
            .into()
    } else {
        format!(
            "{}. If it had the GPU before, `systemctl daemon-reload` on the host likely took it \
             away: create the container again.",
            remedy::gpu_access(machine)
        )
    }
}

fn for_missing(machine: &Machine, node: &BadNode) -> String {
    let access = remedy::gpu_access(machine);
    let asks_for_none = machine.variable("NVIDIA_VISIBLE_DEVICES") == Some("none");
    let is_sandboxed = is_hidden_by_sandbox(machine, node);
    match machine.place() {
        _ if is_sandboxed && machine.is_systemd_service() => {
            "Set `PrivateDevices=no` in the service's unit, and restart it.".into()
        }
        _ if is_sandboxed => "Have the sandbox pass NVIDIA's nodes in, or run outside it.".into(),
        _ if machine.is_container() && is_uvm(node) && is_uvm_loaded(machine) == Some(true) => {
            format!("{access}, or pass this node along with the others.")
        }
        _ if machine.is_container() && is_uvm(node) => format!(
            "Run any CUDA program on the host, so that it makes the node. {access}, or pass this \
             node along with the others."
        ),
        _ if machine.is_container() && asks_for_none => {
            format!("{access}, and without NVIDIA_VISIBLE_DEVICES=none.")
        }
        _ if machine.is_container() => format!("{access}."),
        _ if machine.is_wsl() => absent::WSL_WITHOUT_GPU.to_owned(),
        Some(_) if machine.is_jetson() => {
            "Boot JetPack's own kernel, which has the GPU's driver.".into()
        }
        None if machine.is_jetson() => {
            format!("{access}; on the board itself, boot JetPack's own kernel.")
        }
        _ if machine.is_nixos() && is_uvm(node) => {
            remedy::on_nixos("add \"nvidia_uvm\" to `boot.kernelModules`")
        }
        Some(_) if machine.is_systemd_service() => {
            "Run `nvidia-modprobe -u -c 0` as root. A service may not be allowed to, so have its unit \
             do that at each start, with `ExecStartPre=+/usr/bin/nvidia-modprobe -u -c 0`."
                .into()
        }
        Some(_) => remedy::on_host(
            machine,
            "Run `nvidia-modprobe -u -c 0` as root, after installing that tool if it is missing.",
        ),
        None => "If this is a container, start it with `--gpus all`. Otherwise run `nvidia-modprobe -u -c 0` as root.".into(),
    }
}

fn for_mode(machine: &Machine, group: u32, name: Option<String>) -> String {
    let named =
        name.as_ref().map_or(format!("group {group}"), |name| format!("group {name} ({group})"));
    let mut groups = vec![group];
    for node in machine.kernel.found().into_iter().flat_map(|kernel| &kernel.bad_nodes) {
        // Nobody is told to join root's group, which would open far more than a node.
        if let NodeFault::Mode { group, .. } = fault_of(node)
            && ![0, UNMAPPED_GROUP].contains(&group)
            && !groups.contains(&group)
        {
            groups.push(group);
        }
    }
    let each = |prefix: &str, between| {
        groups.iter().map(|group| format!("{prefix}{group}")).collect::<Vec<_>>().join(between)
    };
    match machine.place() {
        _ if group == 0 => {
            remedy::on_host(machine, "Give the node mode 0666, or a group that this user is in.")
        }
        _ if group == UNMAPPED_GROUP => {
            "Join the node's group on the host, and start the container \
                                         with `--group-add keep-groups`."
                .to_owned()
        }
        Some(Place::Kubernetes) => {
            format!("Join the {named}: give the pod `supplementalGroups: [{}]`.", each("", ", "))
        }
        Some(Place::Container) => {
            format!("Join the {named}: start the container with `{}`.", each("--group-add ", " "))
        }
        _ if machine.is_systemd_service() => format!(
            "Join the {named}: set `SupplementaryGroups={}` in the service's unit, and restart it.",
            each("", " ")
        ),
        _ if machine.is_nixos() => {
            remedy::on_nixos(&format!("add the {named} to this user's `extraGroups`"))
        }
        _ => format!(
            "Add this user to the {named} with `usermod -aG {} USER`, and log in again.",
            each("", ",")
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, alarms, cause};

    fn said(machine: &Machine) -> String {
        machines::said(machine, Code::DeviceNodes)
    }

    #[test]
    fn each_fault_has_its_own_remedy_on_a_host_and_in_a_container() {
        let video = NodeFault::Mode { group: 44, name: Some("video".into()) };
        let faults = [
            (NodeFault::Missing, "nvidia-modprobe", "--gpus all"),
            (NodeFault::NotANode, "delete /dev/nvidia-uvm", "create the container again"),
            (NodeFault::Stale { found: 510, expected: 509 }, "delete", "nvidia-ctk cdi generate"),
            (NodeFault::NoModule, "nvidia-modprobe", "loads its modules"),
            (video, "usermod -aG 44", "--group-add 44"),
            (NodeFault::DeviceRules, "--gres", "daemon-reload"),
            (NodeFault::SecurityModule, "audit log", "label=disable"),
        ];
        for (fault, on_host, in_container) in faults {
            let healthy = machines::host("T4").with_bad_node("/dev/nvidia-uvm", fault);
            assert_eq!(alarms(&healthy), [], "nodes are no fault while CUDA works");
            let failed = healthy.failing(999);
            assert!(said(&failed).contains(on_host), "{}", said(&failed));
            let contained = said(&failed.in_container());
            assert!(
                contained.contains(in_container) && !contained.contains("modprobe"),
                "{contained}"
            );
        }
        cause(&machines::host("T4").failing(999), Code::InitFailed);
    }

    #[test]
    fn a_missing_node_in_files_is_an_error_only_where_nothing_would_make_it() {
        let host =
            machines::host("T4").with_bad_node("/dev/nvidia-uvm", NodeFault::Missing).in_files();
        assert_eq!(alarms(&host), []);
        cause(&host.in_container(), Code::DeviceNodes);
    }

    #[test]
    fn a_jetson_is_told_its_own_groups_and_runtime() {
        let failed = machines::jetson().in_container().failing(100);
        let group = |group, name: &str| NodeFault::Mode { group, name: Some(name.into()) };
        let refused = (failed.clone().with_bad_node("/dev/nvmap", group(44, "video")))
            .with_bad_node("/dev/dri/renderD128", group(104, "render"));
        assert!(
            said(&refused)
                .contains("video (44): start the container with `--group-add 44 --group-add 104`")
        );
        let missing = said(&failed.clone().with_bad_node("/dev/nvmap", NodeFault::Missing));
        assert!(missing.contains("--runtime nvidia") && !missing.contains("--gpus"), "{missing}");
        cause(&failed, Code::InitFailed);
    }

    #[test]
    fn wsl_without_its_node_is_told_what_fits() {
        let failed = machines::wsl().failing(100).with_bad_node("/dev/dxg", NodeFault::Missing);
        assert!(said(&failed).contains("wsl --update"));
        assert!(said(&failed.in_container()).contains("--gpus all"));
    }

    #[test]
    fn a_node_from_an_older_report_is_judged_by_its_mode() {
        let machine = machines::host("T4").failing(100).with_kernel(|kernel| {
            kernel.bad_nodes.push(BadNode {
                path: "/dev/nvidiactl".into(),
                mode: Some(0o660),
                fault: None,
            });
        });
        assert!(said(&machine).contains("not permitted (mode 0660). Give the node mode 0666"));
    }

    #[test]
    fn a_service_with_a_dev_of_its_own_is_told_its_setting() {
        let bare =
            machines::host("T4").failing(100).with_bad_node("/dev/nvidiactl", NodeFault::Missing);
        let service = bare.clone().surrounded(|it| it.is_systemd_service = true);
        assert!(said(&service).contains("ExecStartPre") && !said(&service).contains("Private"));
        let private = said(&service.surrounded(|it| it.has_own_dev = true));
        assert!(
            private.contains("PrivateDevices=no") && !private.contains("modprobe"),
            "{private}"
        );

        let sandboxed = bare.surrounded(|it| it.has_own_dev = true);
        assert!(said(&sandboxed).contains("sandbox") && !said(&sandboxed).contains("Private"));
        assert!(said(&sandboxed.in_container()).contains("--gpus all"));
    }

    #[test]
    fn a_refused_node_is_granted_by_whatever_runs_the_process() {
        let refused =
            |fault| machines::host("T4").failing(100).with_bad_node("/dev/nvidia0", fault);
        let as_service =
            |fault| said(&refused(fault).surrounded(|it| it.is_systemd_service = true));
        assert!(
            as_service(NodeFault::Mode { group: 44, name: None })
                .contains("SupplementaryGroups=44")
        );
        assert!(!as_service(NodeFault::DeviceRules).contains("--gres"));
        let in_job = said(&refused(NodeFault::DeviceRules).in_container().in_slurm_job());
        assert!(in_job.contains("--gres") && !in_job.contains("host"), "{in_job}");
    }

    #[test]
    fn a_module_that_is_not_loaded_is_named_and_only_then_is_the_host_at_fault() {
        let with = |is_loaded| {
            let machine = machines::host("T4").in_container().failing(999);
            let machine = machine.with_bad_node("/dev/nvidia-uvm", NodeFault::Missing);
            said(&machine.with_kernel(|it| it.is_uvm_loaded = is_loaded))
        };
        assert!(
            with(Some(false)).contains("nvidia_uvm is not loaded")
                && with(Some(false)).contains("on the host")
        );
        assert!(!with(Some(true)).contains("nvidia_uvm") && !with(Some(true)).contains("host"));
        assert!(!with(None).contains("nvidia_uvm"));
    }

    #[test]
    fn nobody_is_told_to_join_roots_group() {
        let of_group = |group| NodeFault::Mode { group, name: None };
        let machine =
            machines::host("T4").failing(100).with_bad_node("/dev/nvidiactl", of_group(44));
        let advice = said(&machine.with_bad_node("/dev/nvidia-uvm", of_group(0)));
        assert!(advice.contains("`usermod -aG 44 USER`"), "{advice}");
    }
}
