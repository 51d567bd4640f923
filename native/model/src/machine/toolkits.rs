//! The parts of a `Machine` that describe its CUDA toolkits and its runtime.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Note;
use crate::as_text::{as_optional_text, as_text};
use crate::{ComputeCapability, CudaVersion};

/// One installation. Any part of it may be missing.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Toolkit {
    #[serde(serialize_with = "as_text")]
    pub root: PathBuf,
    pub version: Option<CudaVersion>,
    /// The file that gave the version.
    #[serde(serialize_with = "as_optional_text")]
    pub version_source: Option<PathBuf>,
    /// The name of the row in the search order that found it first, such as `CUDA_HOME`.
    pub found_by: String,
    #[serde(serialize_with = "as_optional_text")]
    pub nvcc: Option<PathBuf>,
    #[serde(serialize_with = "as_optional_text")]
    pub cudart: Option<PathBuf>,
    #[serde(serialize_with = "as_optional_text")]
    pub nvrtc: Option<PathBuf>,
    #[serde(serialize_with = "as_optional_text")]
    pub cupti: Option<PathBuf>,
    /// The libdevice file. CUDA 9 and later have only one. For an older toolkit, this is the one
    /// for the newest architecture.
    #[serde(serialize_with = "as_optional_text")]
    pub libdevice: Option<PathBuf>,
    /// The libdevice files of CUDA 8 and earlier, with the newest architecture first.
    pub libdevice_by_capability: Vec<Libdevice>,
    /// The hardware that it compiles for. This is empty if the version is unknown, or if its major
    /// is newer than the tables.
    pub targets: Vec<Target>,
}

/// A libdevice for one capability and those above it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Libdevice {
    pub capability: ComputeCapability,
    #[serde(serialize_with = "as_text")]
    pub path: PathBuf,
}

/// Hardware that a toolkit compiles for, and the name that its nvcc takes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Target {
    pub capability: ComputeCapability,
    pub name: String,
}

/// What a search found, and what it had to pass over.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Search {
    /// In the order of the search, so the chosen one is first.
    pub toolkits: Vec<Toolkit>,
    /// Links, folders, files and variables that could not be used as they stood.
    pub notes: Vec<Note>,
}

/// A libcudart and its version.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Runtime {
    /// Its major and minor.
    pub version: CudaVersion,
    /// The library.
    #[serde(serialize_with = "as_text")]
    pub file: PathBuf,
    /// Why this library and no other.
    pub chosen_by: String,
    /// The file that gave the version, where the library itself did not.
    #[serde(serialize_with = "as_optional_text")]
    pub read_from: Option<PathBuf>,
    /// Where the loader chose it, the other major versions that the loader can give as well. A
    /// program asks for its runtime by the major version.
    #[serde(default)]
    pub other_majors: Vec<u32>,
}

impl Runtime {
    /// The `chosen_by` of a runtime that is neither loaded nor on the loader's path.
    pub const OF_CHOSEN_TOOLKIT: &str = "the chosen toolkit";
}

impl Search {
    /// Whether the chosen toolkit is merely installed, so that nothing leads this process to it.
    pub(crate) fn chose_a_stray(&self) -> bool {
        self.toolkits.first().is_some_and(|it| !Toolkit::ROWS_IN_USE.contains(&&*it.found_by))
    }
}

impl Toolkit {
    /// The rows of the search order whose toolkit a process gets without further choice: through its
    /// variables, through the loader, or as the default of other programs.
    pub const ROWS_IN_USE: [&str; 10] = [
        "CUDA_HOME",
        "CUDA_PATH",
        "CUDA_ROOT",
        "NVHPC_CUDA_HOME",
        "PATH",
        "CONDA_PREFIX",
        "active-python",
        "default",
        "loader",
        "system",
    ];

    /// The name under which it compiles for this hardware.
    pub(crate) fn target_name(&self, capability: ComputeCapability) -> Option<&str> {
        let target = self.targets.iter().find(|target| target.capability == capability)?;
        Some(&target.name)
    }

    /// The files of it that were found.
    pub fn parts(&self) -> impl Iterator<Item = &Path> {
        let parts = [&self.nvcc, &self.cudart, &self.nvrtc, &self.cupti, &self.libdevice];
        parts.into_iter().flatten().map(PathBuf::as_path)
    }
}
