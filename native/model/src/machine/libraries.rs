//! The driver's libraries that are installed.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Note;
use crate::DriverRelease;
use crate::as_text::as_text;
use crate::cuda::release_in_file_name;

/// What a search for libcuda found.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Libraries {
    /// The files named libcuda.so.1: first those on the loader's path, in its order.
    pub files: Vec<DriverFile>,
    /// The places where the loader looks, in words.
    pub loader_path: String,
    /// The paths that could not be used as they stood.
    pub notes: Vec<Note>,
    /// Whether NVML's library was found on the loader's path. It is looked for only where libcuda
    /// is missing.
    #[serde(default)]
    pub has_nvml: bool,
    /// The libraries on the loader's path that have a release in their name and lack the link
    /// `libcuda.so.1`.
    #[serde(default)]
    pub unlinked: Vec<DriverFile>,
    /// The driver's compiler of PTX, where it is known how that driver finds it.
    #[serde(default)]
    pub ptx_compiler: Option<Compiler>,
}

/// What the driver would get when it loads its compiler of PTX.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", content = "file", rename_all = "camelCase")]
pub enum Compiler {
    /// It would get a library.
    Present,
    /// It would get this file, which is no library.
    Broken(String),
    /// It would get nothing.
    Missing,
}

impl Compiler {
    /// The name by which the driver loads it.
    pub const LIBRARY: &str = "libnvidia-ptxjitcompiler.so.1";
}

/// One libcuda.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DriverFile {
    /// The file, with links resolved.
    #[serde(serialize_with = "as_text")]
    pub file: PathBuf,
    /// The folder that is, or would have to be, on the loader's path.
    #[serde(serialize_with = "as_text")]
    pub folder: PathBuf,
    /// The variable, cache or folder through which the loader finds it. It is `None` if nothing
    /// that gpufacts reads leads to it.
    pub through: Option<String>,
    /// What it is, by its place and content.
    pub kind: DriverKind,
}

/// The kinds of file that go by the name libcuda.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum DriverKind {
    /// The library that a driver installs.
    Driver,
    /// The toolkit's stub, which is only for linking.
    Stub,
    /// A forward-compatibility library, which is newer than the kernel module.
    Compat,
    /// A file of no length, which a container runtime leaves where it once mounted the driver.
    Empty,
}

impl DriverFile {
    /// The release in the file's name.
    pub fn release(&self) -> Option<DriverRelease> {
        release_in_file_name(&self.file)
    }
}

impl fmt::Display for DriverFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        // When a report from Windows is read on Linux, its paths do not split at backslashes, so
        // they seem to have no folder.
        let is_whole = self.file.parent().is_some_and(|parent| parent.as_os_str().is_empty());
        if !is_whole && self.file.parent() != Some(&self.folder) {
            write!(f, ", linked from {}", self.folder.display())?;
        }
        self.through.as_ref().map_or(Ok(()), |through| write!(f, ", found through {through}"))
    }
}
