//! The places where people install libraries and the loader does not search, in the order in which
//! gpufacts looks there. `docs/check.md` states that order.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::files::Files;

/// Where one operating system keeps things. A pattern may start with a variable.
pub(super) struct Conventions {
    separator: char,
    /// The installations that nobody named, each with the word for how it is found.
    guessed: &'static [(&'static str, &'static str)],
    /// Python's folders of packages, below an installation.
    packages: &'static [&'static str],
    /// The libraries' folders below a folder of packages.
    in_packages: &'static [&'static str],
    /// The libraries' folders below an installation. A toolkit's `stubs` and `compat` are never
    /// among them.
    in_prefix: &'static [&'static str],
}

const NAMING_VARIABLES: [&str; 5] =
    ["VIRTUAL_ENV", "PYTHONPATH", "CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"];

pub(super) const LINUX: Conventions = Conventions {
    separator: ':',
    guessed: &[
        ("PATH", "$PATH/.."),
        ("HOME", "$HOME/.local"),
        ("default", "/usr/local/cuda"),
        ("default", "/usr/local/cuda*"),
        ("default", "/usr/local"),
        ("default", "/usr"),
        ("default", "/opt/*"),
        ("default", "/opt/nvidia/hpc_sdk/Linux_*/#/cuda"),
        ("default", "/opt/nvidia/hpc_sdk/Linux_*/#/math_libs"),
        ("default", "/usr/local/TensorRT*"),
    ],
    packages: &["", "lib/python#/*-packages", "lib64/python#/*-packages"],
    in_packages: &["nvidia/*/lib", "tensorrt_libs"],
    in_prefix: &["lib64", "lib", "targets/*/lib", "extras/CUPTI/lib64"],
};

pub(super) const WINDOWS: Conventions = Conventions {
    separator: ';',
    guessed: &[
        ("PATH", "$PATH"),
        ("PATH", "$PATH/.."),
        ("default", "$APPDATA/Python/*"),
        ("default", "$LOCALAPPDATA/Programs/Python/*"),
        ("default", "$ProgramFiles/NVIDIA GPU Computing Toolkit/CUDA/v#"),
        ("default", "$ProgramFiles/NVIDIA/CUDNN/v#"),
    ],
    packages: &["", "Lib/site-packages", "site-packages"],
    in_packages: &["nvidia/*/bin", "nvidia/*/bin/x86_64", "tensorrt_libs", "torch/lib"],
    in_prefix: &[
        "bin",
        "bin/x64",
        "bin/x86_64",
        "bin/#",
        "bin/#/x64",
        "Library/bin",
        "Library/bin/x64",
    ],
};

/// How a folder that the caller or a property names is said to be found.
const BY_CALLER: &str = "named";

/// A toolkit, a conda or virtual environment, or a folder of Python's packages.
pub(crate) struct Installation<'system> {
    pub(crate) top: PathBuf,
    /// `named`, the variable that led to it, or `default`.
    pub(crate) origin: &'static str,
    /// The user pointed at it, so it is no mere guess.
    pub(crate) is_named: bool,
    files: &'system Files,
    conventions: &'static Conventions,
    folders: OnceCell<Vec<PathBuf>>,
}

impl Installation<'_> {
    /// Its folders that may hold libraries.
    pub(crate) fn folders(&self) -> &[PathBuf] {
        self.folders.get_or_init(|| {
            let Self { files, conventions, top, .. } = self;
            let mut folders = Vec::from_iter((self.origin == BY_CALLER).then(|| top.clone()));
            for packages in files.folders_in(top, conventions.packages) {
                folders.extend(files.folders_in(&packages, conventions.in_packages));
            }
            folders.extend(files.folders_in(top, conventions.in_prefix));
            folders
        })
    }
}

impl Conventions {
    /// Each installation once, beginning with the folders that the caller has `named`.
    pub(super) fn installations<'system>(
        &'static self,
        files: &'system Files,
        named: &[PathBuf],
    ) -> Vec<Installation<'system>> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        let mut add = |top: PathBuf, origin, is_named| {
            if seen.insert(top.clone()) {
                let folders = OnceCell::new();
                all.push(Installation { top, origin, is_named, files, conventions: self, folders });
            }
        };
        for top in named.iter().filter_map(|folder| files.find_optional(&files.named(folder))) {
            add(top, BY_CALLER, true);
        }
        for variable in NAMING_VARIABLES {
            self.expand(files, &format!("${variable}"))
                .into_iter()
                .for_each(|top| add(top, variable, true));
        }
        for (origin, pattern) in self.guessed {
            self.expand(files, pattern).into_iter().for_each(|top| add(top, origin, false));
        }
        all
    }

    fn expand(&self, files: &Files, pattern: &str) -> Vec<PathBuf> {
        let Some(rest) = pattern.strip_prefix('$') else { return files.folders(&[pattern]) };
        let (variable, rest) = rest.split_once('/').unwrap_or((rest, ""));
        let value =
            files.variable(variable).filter(|_| files.has_own_variables()).unwrap_or_default();
        // An empty or relative entry would let any working folder supply a library.
        let entries = value.split(self.separator).filter(|it| Path::new(it).has_root());
        let starts = entries.filter_map(|entry| files.find_optional(&files.on_system(entry)));
        starts.flat_map(|start| files.folders_in(&start, &[rest])).collect()
    }
}
