//! Reads what NVIDIA's kernel module says of itself and its cards, in `/proc` and `/sys`.

use gpufacts_model::cards::ModuleKind;
use gpufacts_model::{DriverRelease, Uuid};

use crate::system::{Tree, field};

/// The folder that has a folder for each card, named by its PCI address.
pub(crate) const GPUS: &str = "/proc/driver/nvidia/gpus";
/// The file that lists the module's options.
pub(crate) const OPTIONS: &str = "/proc/driver/nvidia/params";
const VERSION: &str = "/proc/driver/nvidia/version";

/// The kernel module's release, and the file that gives it. libcuda has no function for this.
pub(crate) fn kernel_module(tree: &Tree) -> Option<(DriverRelease, String)> {
    ["/sys/module/nvidia/version", VERSION].into_iter().find_map(|name| {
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
    let text = tree.text(VERSION)?;
    let line = text.lines().next().filter(|line| line.contains("Kernel Module"))?;
    Some(if line.contains("Open Kernel Module") { ModuleKind::Open } else { ModuleKind::Closed })
}

/// The UUID of the card at a PCI address, once the module has learnt it. This may wake the card.
pub(crate) fn uuid_of_card(tree: &Tree, address: &str) -> Option<Uuid> {
    Uuid::parse(field(&tree.text(&format!("{GPUS}/{address}/information"))?, "GPU UUID")?)
}

/// The quoted lists of cards that the module's options exclude.
pub(crate) fn exclusions(options: &str) -> impl Iterator<Item = &str> {
    // `GpuBlacklist` is the option's former name.
    ["ExcludedGpus", "GpuBlacklist"].into_iter().filter_map(|name| field(options, name))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn the_kernels_file_gives_a_uuid_only_once_it_knows_it() {
        let read = |uuid: &str| {
            let line = format!("GPU UUID: \t {uuid}");
            let files = Files::of(&[("/proc/driver/nvidia/gpus/0000:04:00.0/information", &line)]);
            uuid_of_card(&files.tree(), "0000:04:00.0").map(|it| it.to_string())
        };
        let known = "GPU-3f9c88e1-77d0-4b2a-9c1b-0123456789ab";
        assert_eq!(read(known).as_deref(), Some(known));
        assert_eq!(read("GPU-????????-????-????-????-????????????"), None);
    }
}
