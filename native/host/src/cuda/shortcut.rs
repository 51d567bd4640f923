//! The compute capability from the kernel's files or from NVML, without initialising CUDA.
//!
//! Both answer many times faster than `cuInit`, but they also answer when CUDA is broken or sees
//! other GPUs. So each is trusted only where the driver would surely say the same.

use gpufacts_model::ComputeCapability;
use gpufacts_model::cuda::environment::{
    DEVICE_ORDER, DEVICE_ORDERS, MPS_FOLDER, VISIBLE_DEVICES, first_bad_entry,
};
use gpufacts_model::cuda::release_in_file_name;
use gpufacts_model::machine::NoAnswer;

use super::Driver;
use crate::environment::variable;
use crate::nvml;
use crate::nvml::Nvml;
use crate::system::Tree;

/// Turns the route through the kernel's files off, as for a card that the table has wrong.
const SKIP_KERNEL_FILES: &str = "GPUFACTS_SKIP_KERNEL_FILES";

/// A reason why the shortcut's answer would not be certain, so that CUDA is initialised and asked
/// instead.
#[derive(Debug, Clone, thiserror::Error)]
#[allow(missing_docs)]
pub enum Doubt {
    #[error("CUDA is already initialised, or libcuda is a stub")]
    DriverTouched,
    #[error("there is a sign of {0}")]
    Platform(&'static str),
    #[error("{0} is not in a plainly valid form")]
    Variable(&'static str),
    #[error("libcuda's file name does not carry the running driver's release")]
    Release,
    #[error("MIG is on")]
    Mig,
    #[error("NVML does not show GPUs of exactly one capability")]
    NotAlike,
    #[error(transparent)]
    Nvml(#[from] nvml::Error),
    #[error(transparent)]
    NoAnswer(NoAnswer),
}

/// The capability of every GPU that `driver` would show, if that is certain. NVML can hang, so call
/// this on a `Lane`.
pub fn capability(driver: &Driver) -> Result<ComputeCapability, Doubt> {
    // The checks that cost microseconds come before NVML's 18 ms.
    if !driver.is_untouched() {
        return Err(Doubt::DriverTouched);
    }
    let variables: Vec<String> =
        std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned()).collect();
    if let Some(platform) = doubtful_platform(&Tree::own(), &variables) {
        return Err(Doubt::Platform(platform));
    }
    if variable(DEVICE_ORDER).is_some_and(|order| !DEVICE_ORDERS.contains(&&*order)) {
        return Err(Doubt::Variable(DEVICE_ORDER));
    }
    let release = driver.file().and_then(release_in_file_name).ok_or(Doubt::Release)?;
    let visible_devices = variable(VISIBLE_DEVICES);
    // The reason why the files gave no answer is not logged, since starting Java's logging would
    // cost more than asking NVML does.
    if variable(SKIP_KERNEL_FILES).is_none_or(|value| value.is_empty())
        && let Ok(shared) =
            super::kernel_files::capability(&Tree::own(), &release, visible_devices.as_deref())
    {
        return Ok(shared);
    }

    let nvml = Nvml::load()?;
    if nvml.driver_release()? != release {
        return Err(Doubt::Release);
    }
    let gpus = nvml.gpus()?;
    let shared = gpus.first().ok_or(Doubt::NotAlike)?.capability()?;
    for gpu in &gpus {
        if gpu.capability()? != shared {
            return Err(Doubt::NotAlike);
        }
        if gpu.is_mig_enabled()? {
            return Err(Doubt::Mig);
        }
    }
    if let Some(list) = visible_devices {
        let uuids = gpus.iter().map(nvml::NvmlGpu::uuid).collect::<Result<Vec<_>, _>>()?;
        if first_bad_entry(&list, &uuids).is_some() {
            return Err(Doubt::Variable(VISIBLE_DEVICES));
        }
    }
    Ok(shared)
}

/// The platforms on which NVML and CUDA can disagree. Each has a name, the files that reveal it,
/// and the prefixes of the variables that reveal it.
const PLATFORMS: [(&str, &[&str], &[&str]); 3] = [
    ("Tegra", &["/etc/nv_tegra_release", "/sys/module/tegra_fuse"], &[]),
    ("WSL", &["/dev/dxg"], &["WSL_DISTRO_NAME", "WSL_INTEROP"]),
    ("MPS, which renumbers devices", &[MPS_FOLDER], &["CUDA_MPS_"]),
];

fn doubtful_platform(tree: &Tree, variables: &[String]) -> Option<&'static str> {
    let top = tree.find("/").unwrap_or_default();
    let is_set = |prefix: &&str| variables.iter().any(|name| name.starts_with(prefix));
    let platform = PLATFORMS.iter().find(|(_, files, prefixes)| {
        files.iter().any(|file| tree.find_in(&top, file).is_some()) || prefixes.iter().any(is_set)
    });
    platform.map(|(name, ..)| *name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_alone_betrays_each_platform() {
        let signs =
            [("etc/nv_tegra_release", "Tegra"), ("dev/dxg", "WSL"), ("tmp/nvidia-mps", "MPS")];
        for (file, platform) in signs {
            let root = tempfile::tempdir().unwrap();
            let tree = Tree::under(root.path()).unwrap();
            assert_eq!(doubtful_platform(&tree, &["PATH".to_owned()]), None);
            std::fs::create_dir_all(root.path().join(file)).unwrap();
            assert!(doubtful_platform(&tree, &[]).unwrap().starts_with(platform));
        }
    }
}
