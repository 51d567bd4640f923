//! The places where toolkits are looked for, and the order of the search.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use gpufacts_model::OperatingSystem;

use super::{assemble, layout};
use crate::system::{Tree, numbers};

/// What the paths in a row of the search order are.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A root that the user named, so one without a toolkit is worth a note.
    Named,
    Root,
    Nvcc,
    /// A Python installation, a virtual environment or a `site-packages` folder.
    Python,
    /// The libcudart files on the loader's path.
    Loader,
}

const CONDA_HOMES: &[&str] = &[
    "/opt/conda",
    "/opt/conda/envs/*",
    "$HOME/.conda/envs/*",
    "$HOME/*conda3",
    "$HOME/*conda3/envs/*",
    "$HOME/miniforge3",
    "$HOME/miniforge3/envs/*",
    "$HOME/micromamba/envs/*",
];

const WINDOWS_CONDA_HOMES: &[&str] = &[
    "$USERPROFILE/.conda/envs/*/Library",
    "$USERPROFILE/*conda3/Library",
    "$USERPROFILE/*conda3/envs/*/Library",
    "$USERPROFILE/miniforge3/Library",
    "$USERPROFILE/miniforge3/envs/*/Library",
];

/// The search order. Each row has a name, a kind and patterns of paths. The first toolkit that is
/// found is the chosen one. docs/commands.md shows this table.
const ORDER: &[(&str, Kind, &[&str])] = &[
    ("CUDA_HOME", Kind::Named, &["$CUDA_HOME"]),
    ("CUDA_PATH", Kind::Named, &["$CUDA_PATH"]),
    ("CUDA_ROOT", Kind::Named, &["$CUDA_ROOT"]),
    ("NVHPC_CUDA_HOME", Kind::Named, &["$NVHPC_CUDA_HOME"]),
    ("PATH", Kind::Nvcc, &["$PATH/nvcc", "$PATH/nvcc.exe"]),
    ("CONDA_PREFIX", Kind::Root, &["$CONDA_PREFIX", "$CONDA_PREFIX/Library"]),
    ("active-python", Kind::Python, &["$PYTHONPATH", "$VIRTUAL_ENV", "$CONDA_PREFIX"]),
    ("default", Kind::Root, &["/usr/local/cuda", "/opt/cuda"]),
    ("loader", Kind::Loader, &[]),
    ("versioned", Kind::Root, &["/usr/local/cuda-*", "/opt/cuda-*"]),
    ("system", Kind::Root, &["/usr"]),
    ("hpc-sdk", Kind::Root, &["/opt/nvidia/hpc_sdk/*/#/cuda/#"]),
    (
        "program-files",
        Kind::Root,
        &[
            "$ProgramFiles/NVIDIA GPU Computing Toolkit/CUDA/v#",
            "/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v#",
        ],
    ),
    ("CUDA_PATH_V", Kind::Root, &["$CUDA_PATH_V#"]),
    ("conda", Kind::Root, CONDA_HOMES),
    ("conda-windows", Kind::Root, WINDOWS_CONDA_HOMES),
    ("python", Kind::Python, &["$PATH/..", "$HOME/.local", "/usr/local", "/usr", "/opt/*venv"]),
    ("conda-python", Kind::Python, CONDA_HOMES),
    (
        "python-windows",
        Kind::Python,
        &["$LOCALAPPDATA/Programs/Python/*", "$APPDATA/Python/*/site-packages"],
    ),
];

const SITE_PACKAGES: &[&str] = &["", "lib/python3*/*-packages", "Lib/site-packages"];

/// The folders that may be a toolkit's root, each once, with the name of the row that gave it.
pub(super) fn roots(tree: &Tree) -> Vec<(PathBuf, &'static str)> {
    let mut roots = Vec::new();
    for &(name, kind, patterns) in ORDER {
        let paths = patterns.iter().flat_map(|pattern| expand(tree, pattern, kind));
        let folders: Vec<PathBuf> = match kind {
            Kind::Named | Kind::Root => paths.collect(),
            // ccache's nvcc is a link to ccache, and says nothing of a toolkit.
            Kind::Nvcc => paths
                .filter(|file| file.file_stem().is_some_and(|stem| stem == "nvcc"))
                .filter_map(|nvcc| tree.find_in(&nvcc, "../.."))
                .collect(),
            Kind::Python => paths
                .flat_map(|prefix| tree.folders_in(&prefix, SITE_PACKAGES))
                .flat_map(|site| tree.folders_in(&site, &["nvidia/cu#", "nvidia"]))
                .collect(),
            Kind::Loader => {
                let runtimes = layout::loader_runtimes(tree);
                runtimes.iter().filter_map(|found| layout::root_above(tree, &found.file)).collect()
            }
        };
        for root in folders.iter().flat_map(|folder| layout::true_roots(tree, folder)) {
            if kind == Kind::Named && assemble::toolkits_at(tree, &root, name).is_empty() {
                tree.note(name, format_args!("names {}, which holds no toolkit", root.display()));
            }
            roots.push((root, name));
        }
    }
    let mut seen = HashSet::new();
    roots.retain(|(root, _)| seen.insert(root.clone()));
    roots
}

/// The search order in a few words, for a message.
pub(super) fn summary() -> String {
    let rows = ORDER.iter().filter(|(_, kind, _)| !matches!(kind, Kind::Python | Kind::Loader));
    let is_of_this_system = |place: &&str| match OperatingSystem::HOST {
        OperatingSystem::Linux => {
            !["$USERPROFILE", "$CUDA_PATH_V"].iter().any(|it| place.starts_with(it))
        }
        OperatingSystem::Windows => place.starts_with('$'),
    };
    let places: Vec<&str> =
        rows.map(|(.., patterns)| patterns[0]).filter(is_of_this_system).collect();
    format!("{} and Python's site-packages", places.join(", "))
}

fn expand(tree: &Tree, pattern: &str, kind: Kind) -> Vec<PathBuf> {
    let Some(rest) = pattern.strip_prefix('$') else { return tree.folders(&[pattern]) };
    let (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
    if let Some(stem) = name.strip_suffix('#') {
        return numbered_variables(stem).iter().filter_map(|(_, value)| tree.find(value)).collect();
    }
    let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else {
        return Vec::new();
    };
    let starts: Vec<PathBuf> = match name {
        "PATH" | "PYTHONPATH" => env::split_paths(&value)
            // An entry such as "." would let any working folder supply an nvcc that is then run.
            .filter(|path| path.is_absolute() || name != "PATH")
            .filter_map(|path| tree.find(path))
            .collect(),
        "HOME" | "ProgramFiles" | "USERPROFILE" | "LOCALAPPDATA" | "APPDATA" => {
            tree.find(value).into_iter().collect()
        }
        _ => named_folder(tree, name, value.as_ref(), kind).into_iter().collect(),
    };
    starts.iter().flat_map(|start| tree.expand(start, rest)).collect()
}

/// The variables such as `CUDA_PATH_V12_4`, one for each toolkit installed on Windows, the newest first.
fn numbered_variables(stem: &str) -> Vec<(Vec<u32>, PathBuf)> {
    let numbered = env::vars_os().filter_map(|(name, value)| {
        let version = numbers(name.to_str()?.strip_prefix(stem)?);
        (!version.is_empty() && !value.is_empty()).then(|| (version, value.into()))
    });
    let mut variables: Vec<_> = numbered.collect();
    variables.sort_by(|a, b| b.cmp(a));
    variables
}

/// The folder that a variable names, forgiving quotes and spaces around it. Other programs may not
/// forgive those, so each slip is noted.
fn named_folder(tree: &Tree, name: &str, value: &Path, kind: Kind) -> Option<PathBuf> {
    let mut path = value;
    if let Some(text) = value.to_str() {
        let bare = text.trim().trim_matches(['"', '\'']);
        if bare != text {
            tree.note(
                name,
                format_args!("is {text:?}; the quotes or spaces around it are ignored"),
            );
        }
        if kind == Kind::Named && bare.len() > 1 && bare.ends_with(['/', '\\']) {
            tree.note(name, format_args!("is {text:?}; the slash at its end is ignored"));
        }
        path = Path::new(bare);
    }
    let folder = tree.find(path).filter(|_| !path.as_os_str().is_empty());
    if folder.is_none() {
        tree.note(name, format_args!("names {path:?}, which cannot be found"));
    }
    folder
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_redacted_report_keeps_the_summary_of_the_order() {
        use gpufacts_model::machine::{Machine, Part};

        let runtime = Part::NotAsked { fault: Some(super::summary()) };
        let clean = gpufacts_model::report::redact(&Machine { runtime, ..Machine::default() });
        let Part::NotAsked { fault } = clean.unwrap().runtime else { panic!("another outcome") };
        assert_eq!(fault, Some(super::summary()));
    }

    #[test]
    fn the_manual_shows_this_order() {
        let manual = include_str!("../../../../docs/commands.md");
        let section = manual.split("\n## ").find(|text| text.starts_with("Toolkits")).unwrap();
        let rows: Vec<&str> =
            section.lines().filter(|line| line.starts_with("| `")).skip(1).collect();
        assert_eq!(rows.len(), super::ORDER.len());
        for (row, (name, kind, patterns)) in rows.iter().zip(super::ORDER) {
            assert!(row.starts_with(&format!("| `{name}` |")), "{row}");
            let shown = |pattern| row.contains(&format!("`{pattern}`"));
            let repeats_a_row = *kind == super::Kind::Python && *patterns == super::CONDA_HOMES;
            assert!(repeats_a_row || patterns.iter().all(shown), "{row}");
        }
    }

    #[test]
    fn the_doctor_knows_the_rows_by_their_names() {
        for row in gpufacts_model::machine::Toolkit::ROWS_IN_USE {
            assert!(super::ORDER.iter().any(|(name, ..)| *name == row), "{row}");
        }
    }
}
