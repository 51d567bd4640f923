//! Device nodes, judged without opening them: opening a GPU's node wakes and initialises the card.

use std::io;
use std::path::PathBuf;

use super::Tree;

/// The major number of the cards' nodes and of `/dev/nvidiactl`.
pub(crate) const NVIDIA_MAJOR: u32 = 195;
/// The programs that give each card of a host its node. libcuda runs the first, and Ubuntu's udev
/// rules the second.
pub(crate) const NODE_MAKERS: [&str; 2] = ["/usr/bin/nvidia-modprobe", "/sbin/ub-device-create"];

/// An entry under `/dev` that should be a character device.
#[derive(Debug, Clone)]
pub(crate) struct Node {
    pub(crate) file: PathBuf,
    /// The major and minor number; `None` for a file that is no character device.
    pub(crate) numbers: Option<(u32, u32)>,
    pub(crate) mode: u32,
    pub(crate) group: u32,
}

/// Whether this process may open a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Granted,
    /// `EACCES`, which comes from the mode or from a security module such as SELinux.
    Denied,
    /// `EPERM`, which comes from a control group's device rules.
    NotPermitted,
    Unknown,
}

impl Access {
    pub(crate) fn refused_with(error: &io::Error) -> Self {
        const EPERM: i32 = 1;
        match error.kind() {
            _ if error.raw_os_error() == Some(EPERM) => Self::NotPermitted,
            io::ErrorKind::PermissionDenied => Self::Denied,
            _ => Self::Unknown,
        }
    }
}

impl Node {
    /// Whether this process may open the node. The kernel applies the mode, a control group's
    /// device rules and SELinux to `access` as it does to `open`, but does not call the driver.
    #[cfg(unix)]
    #[allow(unsafe_code)]
    pub(crate) fn access(&self, writes: bool) -> Access {
        let Ok(name) = std::ffi::CString::new(self.file.as_os_str().as_encoded_bytes()) else {
            return Access::Unknown;
        };
        let uses = if writes { libc::R_OK | libc::W_OK } else { libc::R_OK };
        // SAFETY: the name is a C string that outlives the call.
        match unsafe { libc::access(name.as_ptr(), uses) } {
            0 => Access::Granted,
            _ => Access::refused_with(&io::Error::last_os_error()),
        }
    }

    /// Other systems have no device nodes, so nothing calls this.
    #[cfg(not(unix))]
    pub(crate) fn access(&self, _writes: bool) -> Access {
        Access::Unknown
    }
}

impl Tree {
    /// Describes the node at an absolute path, if there is one.
    #[cfg(unix)]
    pub(crate) fn node(&self, path: &str) -> Option<Node> {
        use std::os::unix::fs::{FileTypeExt, MetadataExt};

        let file = self.find(path)?;
        let found = file.metadata().ok()?;
        // Linux keeps 12 bits of the major above the lowest 8 of the minor.
        let packed = found.rdev();
        let numbers = ((packed >> 8 & 0xfff) as u32, (packed & 0xff | packed >> 12 & !0xff) as u32);
        Some(Node {
            numbers: found.file_type().is_char_device().then_some(numbers),
            mode: found.mode() & 0o777,
            group: found.gid(),
            file,
        })
    }

    /// Other systems have no device nodes.
    #[cfg(not(unix))]
    pub(crate) fn node(&self, _path: &str) -> Option<Node> {
        None
    }

    /// The N of each `/dev/nvidiaN`, with its node, from the highest.
    pub(crate) fn card_nodes(&self) -> Vec<(u32, Node)> {
        let minor_of = |name: &str| name.strip_prefix("nvidia")?.parse::<u32>().ok();
        let names = self.names("/dev", &|name| minor_of(name).is_some());
        let describe = |name: &String| Some((minor_of(name)?, self.node(&format!("/dev/{name}"))?));
        names.iter().filter_map(describe).collect()
    }

    /// The major number that the running kernel gave to a driver of character devices.
    pub(crate) fn major_of(&self, driver: &str) -> Option<u32> {
        major_in(&self.text("/proc/devices")?, driver)
    }
}

fn major_in(devices: &str, driver: &str) -> Option<u32> {
    let character_devices = devices.lines().take_while(|line| !line.starts_with("Block"));
    let mut rows = character_devices.filter_map(|line| line.trim().split_once(' '));
    rows.find(|(_, name)| *name == driver)?.0.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_major_belongs_to_the_character_driver_of_exactly_that_name() {
        let devices = "Character devices:\n195 nvidia\n509 nvidia-uvm\n\nBlock devices:\n  8 sd\n";
        let majors = ["nvidia", "nvidia-uvm", "sd"].map(|name| major_in(devices, name));
        assert_eq!(majors, [Some(195), Some(509), None]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_real_node_has_its_numbers_and_a_file_has_none() {
        let null = Tree::host().node("/dev/null").unwrap();
        assert_eq!(
            (null.numbers, null.mode, null.access(true)),
            (Some((1, 3)), 0o666, Access::Granted)
        );
        assert_eq!(Tree::host().node("/etc/passwd").unwrap().numbers, None);
    }
}
