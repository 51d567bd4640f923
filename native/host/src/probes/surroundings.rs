//! Finds the marks of a systemd service, a scheduler's job, NixOS and a cloud's instance.

use gpufacts_model::machine::{Scheduler, Surroundings};

use crate::environment::variable;
use crate::system::Tree;

/// The variable that each scheduler sets in a job, and how its value starts.
const JOB_VARIABLES: [(&str, &str, Scheduler); 6] = [
    ("SLURM_JOB_ID", "", Scheduler::Slurm),
    ("PBS_JOBID", "", Scheduler::Pbs),
    ("LSB_JOBID", "", Scheduler::Lsf),
    ("_CONDOR_JOB_AD", "", Scheduler::Condor),
    ("CONTAINER_ID", "container_", Scheduler::Yarn),
    ("SGE_JOB_SPOOL_DIR", "", Scheduler::Other),
];
/// A file of `/sys/class/dmi/id`, and what it holds in a cloud.
const CLOUDS: [(&str, &str); 5] = [
    ("sys_vendor", "Amazon EC2"),
    ("sys_vendor", "Alibaba Cloud"),
    ("product_name", "Google Compute Engine"),
    ("chassis_asset_tag", "OracleCloud.com"),
    // Azure's. Its vendor and product are those of any Hyper-V guest.
    ("chassis_asset_tag", "7783-7084-3265-9085-8269-3286-77"),
];
/// Services that hold a person's shell or desktop program, whose limits their units do not set.
const SESSIONS: [&str; 6] = ["user@", "app-", "gnome-terminal", "dbus-:", "ssh.", "sshd"];
/// A sandbox mounts its `/dev` last, so the list of mounts must be read far.
const MOST_OF_MOUNTS: u64 = 4 << 20;

/// Reads the marks. Those of a process are read only if the files are this machine's own.
pub(super) fn read(tree: &Tree, lacks_node: bool) -> Surroundings {
    let is_marked = |(file, mark): &(&str, &str)| {
        tree.text(&format!("/sys/class/dmi/id/{file}")).as_deref() == Some(mark)
    };
    let of_machine = Surroundings {
        is_nixos: tree.find("/etc/NIXOS").is_some(),
        is_cloud_instance: CLOUDS.iter().any(is_marked),
        ..Surroundings::default()
    };
    if !tree.is_host() {
        return of_machine;
    }
    let groups = tree.text("/proc/self/cgroup").unwrap_or_default();
    let scheduler = scheduler(&groups, variable);
    let mounts = || tree.read_start(&tree.find("/proc/self/mountinfo")?, MOST_OF_MOUNTS);
    Surroundings {
        is_systemd_service: scheduler.is_none() && is_service(&groups),
        scheduler,
        has_own_dev: lacks_node
            && mounts().is_some_and(|it| has_own_dev(&String::from_utf8_lossy(&it))),
        ..of_machine
    }
}

fn scheduler(groups: &str, variable: impl Fn(&str) -> Option<String>) -> Option<Scheduler> {
    // A shell that Slurm adopted into a job has the job's control group, and none of its variables.
    if groups.lines().any(|line| line.contains("slurm") && line.contains("/job_")) {
        return Some(Scheduler::Slurm);
    }
    let is_set = |name, start| variable(name).is_some_and(|value| value.starts_with(start));
    JOB_VARIABLES.into_iter().find(|&(name, start, _)| is_set(name, start)).map(|(.., it)| it)
}

/// Whether the innermost unit in systemd's hierarchy of control groups is a service.
fn is_service(groups: &str) -> bool {
    let line_with = |mark| groups.lines().find_map(|line| Some(line.split_once(mark)?.1));
    let path = line_with(":name=systemd:").or_else(|| line_with("0::")).unwrap_or_default();
    let unit = path.rsplit('/').find(|name| name.ends_with(".service") || name.ends_with(".scope"));
    unit.is_some_and(|unit| {
        unit.ends_with(".service") && !SESSIONS.iter().any(|start| unit.starts_with(start))
    })
}

/// Whether the last mount on `/dev` is a plain tmpfs. The kernel's own is a devtmpfs.
fn has_own_dev(mounts: &str) -> bool {
    let last = mounts.lines().rfind(|line| line.split(' ').nth(4) == Some("/dev"));
    last.is_some_and(|line| line.contains(" - tmpfs "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn only_the_innermost_unit_makes_a_service() {
        let users = "0::/user.slice/user-1000.slice/user@1000.service";
        assert!(is_service("0::/system.slice/notebook.service"));
        assert!(is_service("3:cpu:/\n1:name=systemd:/system.slice/a.service/worker\n0::/"));
        assert!(is_service(&format!("{users}/app.slice/model.service")));
        assert!(!is_service(&format!("{users}/app.slice/vte-spawn-1.scope")));
        assert!(!is_service(&format!("{users}/app.slice/app-org.kde.konsole@1.service")));
        assert!(!is_service("0::/user.slice/user-1000.slice/session-3.scope"));
        assert!(!is_service("0::/"));
    }

    #[test]
    fn a_job_is_known_by_its_variable_or_its_control_group() {
        let with = |set: &str, value: &str| {
            scheduler("0::/", |name| (name == set).then(|| value.to_owned()))
        };
        assert_eq!(with("PBS_JOBID", "7.head"), Some(Scheduler::Pbs));
        assert_eq!(with("CONTAINER_ID", "container_e01_1_2_01_3"), Some(Scheduler::Yarn));
        assert_eq!(with("CONTAINER_ID", "toolbox"), None);
        let adopted = "0::/system.slice/slurmstepd.scope/job_7/step_extern";
        assert_eq!(scheduler(adopted, |_| None), Some(Scheduler::Slurm));
        assert_eq!(scheduler("0::/system.slice/slurmd.service", |_| None), None);
    }

    #[test]
    fn the_last_mount_on_dev_counts() {
        let host =
            "26 25 0:5 / /dev rw - devtmpfs udev rw\n27 26 0:6 / /dev/shm rw - tmpfs tmpfs rw\n";
        assert!(!has_own_dev(host));
        assert!(has_own_dev(&format!("{host}410 25 0:55 / /dev ro,nosuid - tmpfs tmpfs rw")));
    }

    #[test]
    fn a_cloud_is_known_by_its_firmware_and_nixos_by_its_file() {
        let of = |file, text| read(&Files::of(&[(file, text)]).tree(), false);
        assert!(of("/sys/class/dmi/id/sys_vendor", "Amazon EC2\n").is_cloud_instance);
        assert_eq!(of("/sys/class/dmi/id/sys_vendor", "Google\n"), Surroundings::default());
        assert!(of("/etc/NIXOS", "").is_nixos);
    }
}
