//! Where a toolkit's parts (nvcc, the libraries and libdevice) lie under its root, in every way
//! that CUDA is packaged.

use std::path::{Path, PathBuf};

use gpufacts_model::{ComputeCapability, OperatingSystem};

use crate::system::{Located, Tree, numbers};

/// Each part comes from the first of these that has it. No `stubs` folder is among them.
pub(super) const FOLDERS: &[&str] = &[
    // NVIDIA's packages and runfile, containers, Arch, Jetson, the HPC SDK, conda, CUDA 13 wheels
    "bin",
    "lib64",
    "lib",
    "targets/*/lib",
    "nvvm/libdevice",
    "extras/CUPTI/lib64",
    // Debian, whose root is /usr
    "lib/*-linux-gnu",
    "lib/nvidia-cuda-toolkit/libdevice",
    "lib/cuda/nvvm/libdevice",
    // Windows
    "bin/x64",
    "bin/x86_64",
    "bin/arm64",
    "lib/x64",
    // Wheels for CUDA 11 and 12, whose root is site-packages/nvidia
    "cuda_*/lib",
    "cuda_*/bin",
    "cuda_nvcc/nvvm/libdevice",
];

/// The root or roots that `folder` stands for, since people and `PATH` often name a part of one.
pub(super) fn true_roots(tree: &Tree, folder: &Path) -> Vec<PathBuf> {
    let parent = folder.parent().unwrap_or(folder);
    let is_wheel = parent.ends_with("nvidia") && name_of(folder).starts_with("cuda_");
    let pattern = if parent.ends_with("targets")
        || folder.ends_with("usr/lib/cuda")
        || folder.ends_with("usr/lib/nvidia-cuda-toolkit")
    {
        "../.."
    } else if is_wheel {
        ".."
    } else if folder.ends_with("compilers") {
        // The HPC SDK's nvcc there only chooses among the real ones.
        "../cuda/#"
    } else {
        ""
    };
    tree.expand(folder, pattern)
}

/// The folder above the `lib` or `bin` that holds this library.
pub(super) fn root_above(tree: &Tree, library: &Path) -> Option<PathBuf> {
    let is_shelf = |folder: &&Path| matches!(&*name_of(folder), "lib" | "lib64" | "bin");
    tree.find_in(library.ancestors().skip(1).take(2).find(is_shelf)?, "..")
}

/// The runtimes on the loader's path that count as installed CUDA. Windows' `PATH` also lists programs
/// that bring a runtime for their own use, as PhysX does with CUDA 6.5 in its `Common`.
pub(super) fn loader_runtimes(tree: &Tree) -> Vec<Located> {
    let mut found = tree.libraries(&is_cudart);
    found.retain(|it| {
        tree.system() != OperatingSystem::Windows || root_above(tree, &it.file).is_some()
    });
    found
}

pub(super) fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

pub(super) fn is_nvcc(name: &str) -> bool {
    matches!(name, "nvcc" | "nvcc.exe")
}

pub(super) fn is_cudart(name: &str) -> bool {
    is_library("cudart", name)
}

/// `libnvrtc.so.12` or `nvrtc64_120_0.dll`, and not `libnvrtc.alt.so.12` or `libnvrtc-builtins.so`.
pub(super) fn is_library(stem: &str, name: &str) -> bool {
    let unix = || name.strip_prefix("lib")?.strip_prefix(stem)?.strip_prefix(".so");
    let windows = || name.strip_prefix(stem)?.strip_prefix("64_")?.strip_suffix(".dll");
    let version = unix().or_else(windows);
    version.is_some_and(|text| text.chars().all(|c| c.is_ascii_digit() || c == '.' || c == '_'))
}

/// The CUDA major in a library's name. CUPTI's names may hold a year instead.
pub(super) fn library_major(name: &str) -> Option<u32> {
    let (_, version) = name.split_once(".so").or_else(|| name.split_once("64_"))?;
    match *numbers(version).first()? {
        // Before CUDA 12, Windows' names hold the minor too: cudart64_65.dll is CUDA 6.5.
        with_minor @ 30..100 if name.ends_with(".dll") => Some(with_minor / 10),
        major @ ..100 => Some(major),
        with_minor @ 100..1000 => Some(with_minor / 10),
        _ => None,
    }
}

pub(super) fn is_libdevice(name: &str) -> bool {
    name.starts_with("libdevice.") && name.ends_with(".bc")
}

/// The 3.5 of `libdevice.compute_35.10.bc`.
pub(super) fn libdevice_capability(name: &str) -> Option<ComputeCapability> {
    name.strip_prefix("libdevice.compute_")?.split('.').next()?.parse().ok()
}
