//! Where the driver's release can be read. libcuda has no function that returns it.

use gpufacts_model::DriverRelease;
use gpufacts_model::cards::ModuleKind;

use crate::system::Tree;

/// The kernel module's release, and the file that gives it.
pub(crate) fn kernel_module(tree: &Tree) -> Option<(DriverRelease, String)> {
    ["/sys/module/nvidia/version", "/proc/driver/nvidia/version"].into_iter().find_map(|name| {
        let file = tree.find(name)?;
        let text = tree.read_text(&file)?;
        // The open and the closed module put the release in different places on the line.
        let mut words = text.lines().next().into_iter().flat_map(str::split_whitespace);
        let release = words.find_map(|word| word.parse().ok().filter(|_| word.contains('.')));
        if release.is_none() {
            tree.note(file.display(), "gives no driver release");
        }
        Some((release?, file.display().to_string()))
    })
}

/// Which kind of kernel module is loaded.
pub(crate) fn module_kind(tree: &Tree) -> Option<ModuleKind> {
    let text = tree.text("/proc/driver/nvidia/version")?;
    let line = text.lines().next().filter(|line| line.contains("Kernel Module"))?;
    Some(if line.contains("Open Kernel Module") { ModuleKind::Open } else { ModuleKind::Closed })
}
