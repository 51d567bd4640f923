//! Finds the files named libcuda, by reading. No library is loaded here.

use std::fs;
use std::path::{Path, PathBuf};

use gpufacts_model::cuda::release_in_file_name;
use gpufacts_model::machine::{DriverFile, DriverKind, Libraries};

use crate::cuda::LIBRARY;
use crate::system::Tree;

/// Where drivers are installed or mounted, whether or not the loader is told.
const DRIVER_FOLDERS: &[&str] = &[
    "usr/lib/wsl/lib",
    "run/opengl-driver/lib",
    "usr/local/nvidia/lib64",
    "usr/local/nvidia/lib",
    "run/nvidia/driver/usr/lib/*-linux-gnu",
    "run/nvidia/driver/usr/lib64",
    "home/kubernetes/bin/nvidia/lib64",
    "usr/lib/*-linux-gnu/nvidia/current",
    "usr/lib/*-linux-gnu/nvidia",
    "usr/lib/*-linux-gnu/tegra",
    "usr/lib64/nvidia",
    "usr/lib/nvidia-#",
    ".singularity.d/libs",
];
const NVML: &str = "libnvidia-ml.so.1";
/// The stubs of CUDA 12 and 13 are about 70 KB.
const LARGEST_STUB: u64 = 256 << 10;

pub(super) fn read(tree: &Tree) -> Libraries {
    let files = libraries(tree);
    // NVML and unlinked libraries only help to explain why no libcuda loads, so a healthy machine
    // is spared the search for them.
    let has_driver = files.iter().any(|it| it.through.is_some() && it.kind == DriverKind::Driver);
    let is_wanted = |name: &str| name == NVML || release_in_file_name(name.as_ref()).is_some();
    let others = if has_driver { Vec::new() } else { tree.clone().libraries(&is_wanted) };
    let (nvml, mut unlinked): (Vec<_>, Vec<_>) = (others.into_iter())
        .map(|found| describe(tree, found.file, found.folder, Some(found.through)))
        .filter(|found| found.kind != DriverKind::Empty)
        .partition(|found| found.release().is_none());
    unlinked.retain(|found| files.iter().all(|linked| linked.file != found.file));
    Libraries {
        ptx_compiler: super::compiler::read(tree, &files),
        files,
        loader_path: Tree::loader_path(),
        notes: tree.notes(),
        has_nvml: !nvml.is_empty(),
        unlinked,
    }
}

fn libraries(tree: &Tree) -> Vec<DriverFile> {
    let on_path = tree.libraries(&|name| name == LIBRARY).into_iter();
    let mut libraries: Vec<_> = on_path
        .map(|found| describe(tree, found.file, found.folder, Some(found.through)))
        .collect();
    for folder in tree.folders(DRIVER_FOLDERS) {
        if let Some(file) = tree.find_in(&folder, LIBRARY)
            && !libraries.iter().any(|known| known.file == file)
            && !tree.is_32_bit(&file)
        {
            libraries.push(describe(tree, file, folder, None));
        }
    }
    libraries
}

pub(super) fn describe(
    tree: &Tree,
    file: PathBuf,
    folder: PathBuf,
    through: Option<&'static str>,
) -> DriverFile {
    let is_in = |name| file.ancestors().skip(1).take(2).any(|above| above.ends_with(name));
    let kind = if fs::metadata(&file).is_ok_and(|found| found.is_file() && found.len() == 0) {
        DriverKind::Empty
    } else if is_in("stubs") || is_copy_of_stub(tree, &file) {
        DriverKind::Stub
    } else if is_in("compat") {
        DriverKind::Compat
    } else {
        DriverKind::Driver
    };
    DriverFile { file, folder, through: through.map(str::to_owned), kind }
}

/// Whether a file is the toolkit's stub, by its content. A stub only returns an error, so unlike
/// any driver it does not need the C library.
fn is_copy_of_stub(tree: &Tree, file: &Path) -> bool {
    let is_small = fs::metadata(file).is_ok_and(|metadata| metadata.len() <= LARGEST_STUB);
    let bytes = is_small.then(|| tree.read_start(file, LARGEST_STUB)).flatten().unwrap_or_default();
    let has = |name: &[u8]| bytes.windows(name.len()).any(|window| window == name);
    has(b"\0cuInit\0") && !has(b"\0libc.so")
}
