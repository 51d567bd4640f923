//! Tells a container from a host, by the marks that each leaves in the files.

use gpufacts_model::machine::Place;

use super::Tree;

/// How much of `mountinfo` is read. The root's line comes early, and a busy host's whole list can
/// be megabytes.
const START_OF_MOUNTS: u64 = 64 << 10;
const MARKS: [(&str, Place); 6] = [
    ("/var/run/secrets/kubernetes.io", Place::Kubernetes),
    ("/run/secrets/kubernetes.io", Place::Kubernetes),
    ("/.singularity.d", Place::Apptainer),
    ("/.dockerenv", Place::Container),
    ("/run/.containerenv", Place::Container),
    ("/run/systemd/container", Place::Container),
];

/// Where the process runs, or `None` if the files show neither a container nor a host.
pub(crate) fn read(tree: &Tree, is_wsl: bool) -> Option<Place> {
    // systemd counts a WSL distribution as a container, but to its user it is the host.
    let is_mark = |file: &str| !(is_wsl && file.contains("systemd")) && tree.find(file).is_some();
    let groups = tree.text("/proc/1/cgroup").unwrap_or_default();
    let mounts =
        tree.find("/proc/1/mountinfo").and_then(|it| tree.read_start(&it, START_OF_MOUNTS));
    let mounts = String::from_utf8_lossy(mounts.as_deref().unwrap_or_default());
    let is_pod = groups.contains("kubepods") || mounts.lines().any(is_mount_of_pod);
    if is_pod {
        Some(Place::Kubernetes)
    } else if let Some(&(_, place)) = MARKS.iter().find(|(file, _)| is_mark(file)) {
        Some(place)
    } else if tree.find("/run/systemd/system").is_some() {
        // Some hosts have an overlay for a root too, so this comes before that sign.
        Some(Place::Host)
    } else {
        let is_grouped = ["docker", "libpod", "lxc"].iter().any(|name| groups.contains(name));
        (is_grouped || mounts.lines().any(is_overlay_root)).then_some(Place::Container)
    }
}

/// Whether a line of `mountinfo` is the `/etc/hosts` that Kubernetes mounts into a pod. The
/// source's path is the fourth field, and the mount point the fifth.
fn is_mount_of_pod(line: &str) -> bool {
    let mut fields = line.split(' ').skip(3);
    fields.next().is_some_and(|source| source.ends_with("/etc-hosts"))
        && fields.next() == Some("/etc/hosts")
}

fn is_overlay_root(line: &str) -> bool {
    line.split(' ').nth(4) == Some("/") && line.contains(" - overlay ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn each_place_is_known_by_its_marks() {
        let overlay = ("/proc/1/mountinfo", "500 400 0:50 / / rw - overlay overlay rw");
        let pod = ("/proc/1/mountinfo", "9 5 8:1 /var/lib/kubelet/pods/a/etc-hosts /etc/hosts rw");
        let (systemd, marked) = (("/run/systemd/system/a", ""), ("/run/systemd/container", "lxc"));
        let cases: [(&[(&str, &str)], _); 7] = [
            (&[], None),
            (&[systemd], Some(Place::Host)),
            (&[systemd, overlay], Some(Place::Host)),
            (&[overlay], Some(Place::Container)),
            (&[systemd, marked], Some(Place::Container)),
            (&[("/.dockerenv", ""), pod], Some(Place::Kubernetes)),
            (&[("/.singularity.d/a", "")], Some(Place::Apptainer)),
        ];
        for (files, place) in cases {
            assert_eq!(read(&Files::of(files).tree(), false), place, "{files:?}");
        }
        assert_eq!(read(&Files::of(&[systemd, marked]).tree(), true), Some(Place::Host));
    }
}
