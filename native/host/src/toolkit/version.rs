//! Reads a toolkit's version from its files.

use std::path::{Path, PathBuf};

use gpufacts_model::CudaVersion;
use serde::Deserialize;

use super::layout::{self, name_of};
use crate::system::{Tree, numbers};

/// A version, and the file that gives it.
#[derive(Debug, Clone)]
pub(super) struct Declared {
    pub(super) version: CudaVersion,
    pub(super) source: PathBuf,
}

/// The folders under a root that may hold the version file. Debian keeps it in `lib/cuda`.
const VERSION_FOLDERS: &[&str] = &["", "lib/cuda"];
const INCLUDE_FOLDERS: &[&str] = &["include", "targets/*/include", "cuda_runtime/include"];
const DRIVER_HEADER: (&str, &str) = ("cuda.h", "CUDA_VERSION");
const RUNTIME_HEADER: (&str, &str) = ("cuda_runtime_api.h", "CUDART_VERSION");
/// How much of a header is read. `cuda.h` is over a megabyte, and defines its version in the first
/// 20 KiB.
const HEADER_START: u64 = 64 << 10;

/// The packages whose major and minor version are the toolkit's, with the most reliable first.
const CONDA_PACKAGES: [&str; 4] = ["cuda-cudart", "cudatoolkit", "cuda-version", "cuda-nvcc"];
const WHEELS: [&str; 5] = ["cuda_runtime", "cuda_nvcc", "nvvm", "cuda_nvrtc", "cuda_cupti"];

/// Reads the version from a version file, or else from a header. `major` tells apart wheels that
/// share a folder.
pub(super) fn in_files(tree: &Tree, root: &Path, major: Option<u32>) -> Option<Declared> {
    let in_file = |name, parse: fn(&str) -> Option<CudaVersion>| {
        tree.folders_in(root, VERSION_FOLDERS).iter().find_map(|folder| {
            let source = tree.find_in(folder, name)?;
            let text = tree.read_text(&source)?;
            let version = parse(&text);
            if version.is_none() {
                let problem = if text.is_empty() { "is empty" } else { "gives no CUDA version" };
                tree.note(source.display(), problem);
            }
            Some(Declared { version: version?, source })
        })
    };
    in_file("version.json", parse_json)
        .or_else(|| in_file("version.txt", parse_text))
        .or_else(|| in_header(tree, root, DRIVER_HEADER, major))
        .or_else(|| in_header(tree, root, RUNTIME_HEADER, major))
}

/// The version of a libcudart that cannot be asked, from what was installed with it.
pub(super) fn beside(tree: &Tree, cudart: &Path) -> Option<Declared> {
    let major = layout::library_major(&name_of(cudart));
    let roots = layout::root_above(tree, cudart).map(|folder| layout::true_roots(tree, &folder));
    let in_root = |root: &PathBuf| {
        in_header(tree, root, RUNTIME_HEADER, major).or_else(|| in_packages(tree, root, major))
    };
    roots.iter().flatten().find_map(in_root).or_else(|| in_file_name(cudart))
}

fn in_header(
    tree: &Tree,
    root: &Path,
    (header, constant): (&str, &str),
    major: Option<u32>,
) -> Option<Declared> {
    tree.folders_in(root, INCLUDE_FOLDERS).iter().find_map(|folder| {
        let source = tree.find_in(folder, header)?;
        let start = tree.read_start(&source, HEADER_START)?;
        let version = parse_header(&String::from_utf8_lossy(&start), constant)?;
        major.is_none_or(|major| major == version.major).then_some(Declared { version, source })
    })
}

/// Reads the version from the names of conda's or pip's records of installed packages. The third
/// number in those counts builds, and is dropped.
pub(super) fn in_packages(tree: &Tree, root: &Path, major: Option<u32>) -> Option<Declared> {
    if let Some(site) = site_packages(root) {
        let own = name_of(root).strip_prefix("cu").and_then(|digits| digits.parse().ok());
        // From CUDA 13, the major is in the folder's name and not in the wheel's.
        let suffix = match (own, major) {
            (None, Some(major)) => format!("_cu{major}"),
            _ => String::new(),
        };
        let names = WHEELS.map(|name| format!("nvidia_{name}{suffix}"));
        return in_records(tree, site, &names, own.or(major));
    }
    // On Windows, conda installs into Library.
    let folder = if root.ends_with("Library") { "../conda-meta" } else { "conda-meta" };
    in_records(tree, &tree.find_in(root, folder)?, &CONDA_PACKAGES.map(String::from), major)
}

fn in_records(
    tree: &Tree,
    folder: &Path,
    packages: &[String],
    major: Option<u32>,
) -> Option<Declared> {
    let records = tree.list(folder, &|name| packages.iter().any(|own| name.starts_with(own)));
    packages.iter().find_map(|package| {
        records.iter().find_map(|record| {
            let rest = record.to_str()?.strip_prefix(package)?.strip_prefix('-')?;
            let version = leading(rest)?.without_patch();
            let source = folder.join(record);
            major.is_none_or(|major| major == version.major).then_some(Declared { version, source })
        })
    })
}

/// Reads the version from a full file name such as `libcudart.so.12.4.127`. A shorter name will not
/// do, since every CUDA 11 has the name `libcudart.so.11.0`.
pub(super) fn in_file_name(cudart: &Path) -> Option<Declared> {
    let [major, minor, _build] = numbers(name_of(cudart).strip_prefix("libcudart.so.")?)[..] else {
        return None;
    };
    Some(Declared { version: leading(&format!("{major}.{minor}"))?, source: cudart.to_owned() })
}

/// The majors of the `-cu11` and `-cu12` wheels installed under `root`, the newest first.
pub(super) fn wheel_majors(tree: &Tree, root: &Path) -> Vec<u32> {
    let Some(site) = site_packages(root).filter(|_| root.ends_with("nvidia")) else {
        return Vec::new();
    };
    let records = tree.list(site, &|name| name.starts_with("nvidia_cuda_"));
    let major = |name: &str| name.split_once('-')?.0.rsplit_once("_cu")?.1.parse().ok();
    let mut majors: Vec<u32> = records.iter().filter_map(|name| major(name.to_str()?)).collect();
    majors.dedup();
    majors
}

fn site_packages(root: &Path) -> Option<&Path> {
    root.ancestors().take(2).find(|folder| folder.ends_with("nvidia"))?.parent()
}

/// The `major.minor` or `major.minor.patch` that `text` starts with.
pub(super) fn leading(text: &str) -> Option<CudaVersion> {
    let dotted = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    let mut parts = dotted.split('.');
    let short: CudaVersion = format!("{}.{}", parts.next()?, parts.next()?).parse().ok()?;
    // Some version files have a build date where the patch belongs.
    let patch = parts.next().and_then(|patch| patch.parse().ok()).filter(|&patch| patch < 1000);
    Some(CudaVersion { patch: patch.unwrap_or(0), ..short })
}

/// Reads `version.json`. Only its `cuda` entry counts, since the other components have versions of
/// their own.
fn parse_json(text: &str) -> Option<CudaVersion> {
    #[derive(Deserialize)]
    struct File {
        cuda: Component,
    }
    #[derive(Deserialize)]
    struct Component {
        version: String,
    }
    leading(&serde_json::from_str::<File>(text).ok()?.cuda.version)
}

fn parse_text(text: &str) -> Option<CudaVersion> {
    leading(text.strip_prefix("CUDA Version")?.trim_start())
}

fn parse_header(text: &str, constant: &str) -> Option<CudaVersion> {
    text.trim_start_matches('\u{feff}').lines().find_map(|line| {
        let mut words = line.strip_prefix("#define")?.split_whitespace();
        let encoded = words.next().filter(|&name| name == constant).and(words.next())?;
        // A smaller number is one that was cut off.
        encoded
            .parse()
            .ok()
            .filter(|value| (2000..100_000).contains(value))
            .map(CudaVersion::decode)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_build_date_is_no_patch() {
        assert_eq!(leading("11.4.20210728"), Some(CudaVersion::new(11, 4)));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_format_gives_back_its_version(
            major in 2..100u32,
            minor in 0..100u32,
            patch in 0..1000u32,
            end in "\r?\n",
        ) {
            let full = CudaVersion { major, minor, patch };
            let text = format!("CUDA Version {major}.{minor}.{patch}{end}CUDA Patch Version 1.2.3");
            prop_assert_eq!(parse_text(&text), Some(full));
            let json = format!(
                r#"{{"cuda_cudart": {{"version": "1.2.3"}},{end}"cuda": {{"version": "{full}"}}}}"#
            );
            prop_assert_eq!(parse_json(&json), Some(full));
            let header = format!("#define CUDA_VERSION_X 9000{end}#define  CUDA_VERSION\t{}{end}", full.encode());
            prop_assert_eq!(parse_header(&header, "CUDA_VERSION"), Some(full.without_patch()));
        }

        #[test]
        fn a_cut_json_file_gives_nothing(length in 0..31usize) {
            prop_assert_eq!(parse_json(&r#"{"cuda": {"version": "12.4.1"}}"#[..length]), None);
        }

        #[test]
        fn any_text_gives_a_printable_version_or_none(text in "[0-9.]{0,14}\\PC{0,4}") {
            if let Some(version) = leading(&text) {
                prop_assert_eq!(version.to_string().parse(), Ok(version));
            }
        }
    }
}
