//! Where the driver's release can be read. libcuda has no function that returns it.

use std::path::Path;

use super::{Driver, Error, shared_capability};
use crate::DriverRelease;
use crate::nvml::Nvml;
use crate::system::Tree;

/// The release of the running driver, as `nvidia-smi` shows it. Fails where CUDA shows no GPU.
pub fn driver_release() -> Result<DriverRelease, Error> {
    shared_capability()?;
    Nvml::get().and_then(Nvml::driver_release).or_else(|source| {
        // The file name comes last: a forward-compatibility library is newer than the driver.
        kernel_module(&Tree::own())
            .map(|(release, _)| release)
            .or_else(|| release_in_file_name(&Driver::get().ok()?.file()?))
            .ok_or(Error::Nvml { question: "the driver's release", source: Box::new(source) })
    })
}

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

/// The 580.178.04 of `libcuda.so.580.178.04`. WSL's and Jetson's libraries have none.
pub fn release_in_file_name(library: &Path) -> Option<DriverRelease> {
    library.file_name()?.to_str()?.strip_prefix("libcuda.so.")?.parse().ok()
}
