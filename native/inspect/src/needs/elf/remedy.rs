//! Says what to do about each need that is not met, and sums the needs up by product.

use std::collections::HashMap;

use gpufacts_model::OperatingSystem::Linux;
use gpufacts_model::{inert, shell_word};

use crate::needs::products;
use crate::needs::products::{APT, CONDA, DRIVER, MANAGERS, PIP, Row, TOOLKIT, choose};
use crate::needs::report::{Install, Library, Need, Unmet};

const LIBCUDA: &str = Linux.driver_library();
/// An older CUDA has packages only for old distributions, and conda needs no `cuda-version` for it.
const FIRST_MAINTAINED_CUDA: u32 = 11;
/// The products that apt and dnf put in a folder for each CUDA major.
const IN_OWN_FOLDER: [&str; 2] = ["cuSPARSELt", "NVSHMEM 3"];

/// What the system has besides the libraries that the loader chose.
pub(super) trait Surroundings {
    /// A copy of a missing library, in a place that the loader does not search.
    fn out_of_reach(&self, name: &str) -> Option<Stray>;

    /// Whether the system has a library of this name, within the loader's reach or not.
    fn has(&self, name: &str) -> bool;
}

/// Where a copy of a missing library lies.
#[derive(Clone, PartialEq)]
pub(super) enum Stray {
    Folder(String),
    /// In an archive other than that of the library that needs it.
    Archive(String),
    /// Among the application's own files, under a soname that is not the name asked for.
    Misnamed(String),
}

/// A remedy. The needs that have the same product and the same kind of remedy are summed up
/// together.
#[derive(Clone)]
enum Cure {
    Packages { rows: Vec<Row>, instead: Option<String>, is_major_known: bool },
    Folders(Vec<String>),
    Other(String),
}

/// Gives each unmet need its remedy, and returns the summary.
pub(super) fn advise(libraries: &mut [Library], around: &dyn Surroundings) -> Vec<Install> {
    let mut groups: Vec<(String, Cure, Vec<String>)> = Vec::new();
    let (mut for_absent, mut group_of) = (HashMap::new(), HashMap::new());
    let major_of_all = cuda_major(libraries);
    for library in libraries {
        let major = cuda_major(std::slice::from_ref(library)).or(major_of_all);
        for need in &mut library.needs {
            let (product, cure) = match &need.fault {
                None => continue,
                Some(Unmet::Absent) => {
                    let known = for_absent.entry((need.name.clone(), major));
                    known.or_insert_with(|| absent(&need.name, major, around)).clone()
                }
                Some(Unmet::SuppliedLater(by)) => other(need, (*by).to_owned()),
                Some(Unmet::Unloadable(why)) => other(need, unloadable(need, why)),
                Some(Unmet::Lacks { wanted, newest, is_resident }) => {
                    other(need, too_old(need, wanted, newest.as_deref(), *is_resident))
                }
            };
            need.remedy = Some(cure.text(&product));
            if need.blocks {
                let index = *group_of.entry((product.clone(), cure.kind())).or_insert_with(|| {
                    groups.push((product, cure.clone(), Vec::new()));
                    groups.len() - 1
                });
                groups[index].1.absorb(cure);
                add_new(&mut groups[index].2, [need.name.clone()]);
            }
        }
    }
    let install = |(product, cure, libraries): (String, Cure, _)| Install {
        remedy: cure.text(&product),
        product,
        libraries,
    };
    groups.into_iter().map(install).collect()
}

/// The CUDA major version that the failing libraries were built for, if their needs show it.
/// Libraries that load are left out, to spare them the search of the table.
fn cuda_major(libraries: &[Library]) -> Option<u32> {
    let needs = libraries.iter().filter(|library| !library.loads).flat_map(|it| &it.needs);
    products::only_cuda(needs.map(|need| need.name.as_str()))
}

fn other(need: &Need, remedy: String) -> (String, Cure) {
    (need.name.clone(), Cure::Other(remedy))
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

fn absent(name: &str, major: Option<u32>, around: &dyn Surroundings) -> (String, Cure) {
    let (row, is_major_known) = choose(&products::rows_of(name), major);
    let product = row.map_or(name.to_owned(), |row| row.title(is_major_known));
    if product == DRIVER && name != LIBCUDA && around.has(LIBCUDA) {
        let remedy = "It comes with the NVIDIA driver. The machine has a libcuda.so.1, so if \
                      `gpufacts doctor` finds that the driver works, only this part is missing. In \
                      a container, add the library's capability, such as video, to \
                      NVIDIA_DRIVER_CAPABILITIES. Elsewhere, install the package that holds it.";
        return (name.to_owned(), Cure::Other(remedy.to_owned()));
    }
    // A stray copy of the driver's library is never suggested, since it is a stub or belongs to
    // another kernel module.
    let copy = (product != DRIVER).then(|| around.out_of_reach(name)).flatten();
    let cure = match (copy, row) {
        (Some(Stray::Folder(folder)), _) => Cure::Folders(vec![folder]),
        (Some(Stray::Archive(archive)), _) => Cure::Other(format!(
            "It is in {}. If the application loads that first, name it with --with.",
            shell_word(&archive, Linux)
        )),
        (Some(Stray::Misnamed(path)), _) => Cure::Other(format!(
            "The file {} does not have this name as its soname, so loading it first does not \
             help. Link it with -Wl,-soname,{}, or put it in a folder on LD_LIBRARY_PATH.",
            inert(&path), shell_word(name, Linux)
        )),
        (None, _) if product == DRIVER => Cure::Other(
            "It comes with the NVIDIA driver, and with no toolkit or wheel. Install the driver, or \
             give the container a GPU; `gpufacts doctor` says which."
                .to_owned(),
        ),
        (None, Some(row)) => {
            let mut others = products::other_majors(name).into_iter().rev();
            let other = others.find(|(name, _)| around.has(name));
            let other = other.map(|(name, row)| row.title(products::rows_of(&name).len() == 1));
            // The toolkit's bare name is that of a major which is not known.
            let instead = other.filter(|it| *it != product && it != TOOLKIT && product != TOOLKIT);
            Cure::Packages { rows: vec![row], instead, is_major_known }
        }
        (None, None) => Cure::Other(format!(
            "gpufacts does not know which package holds {}. Ask `apt-file search` or \
             `dnf provides` for it, or the library's author.",
            shell_word(name, Linux)
        )),
    };
    (product, cure)
}

fn unloadable(need: &Need, why: &str) -> String {
    let path = need.path.as_deref().unwrap_or(&need.name);
    inert(&format!("The loader stops at {path}, which is {why}. Replace that file, or remove it."))
}

fn too_old(need: &Need, wanted: &str, newest: Option<&str>, is_resident: bool) -> String {
    let path = need.path.as_deref().unwrap_or(&need.name);
    let has = newest.map_or("lacks it".to_owned(), |newest| format!("goes up to {newest}"));
    let cure = if wanted.starts_with("GLIBC_") {
        "This needs a newer distribution or base image, or a build for an older one. Do not \
         replace glibc by hand."
    } else if is_resident {
        "This process has loaded that copy already, so no other can take its place. Update it, or \
         start the JVM with a newer one in LD_PRELOAD."
    } else if ["GLIBCXX_", "CXXABI_", "GCC_"].iter().any(|series| wanted.starts_with(series)) {
        "This needs a newer distribution, or a newer C++ runtime first on LD_LIBRARY_PATH, such as \
         conda-forge's libstdcxx."
    } else {
        "Install a release of it that has that version, and let the loader find that one first."
    };
    inert(&format!("The version {wanted} is needed, and {path} {has}. {cure}"))
}

impl Cure {
    fn kind(&self) -> String {
        match self {
            Self::Packages { rows, .. } => format!("packages for {:?}", rows[0].cuda),
            Self::Folders(_) => "folders".to_owned(),
            Self::Other(text) => text.clone(),
        }
    }

    fn absorb(&mut self, other: Self) {
        match (self, other) {
            (Self::Folders(folders), Self::Folders(more)) => add_new(folders, more),
            (
                Self::Packages { rows, instead, .. },
                Self::Packages { rows: more, instead: other, .. },
            ) => {
                add_new(rows, more);
                *instead = instead.take().or(other);
            }
            _ => {}
        }
    }

    fn text(&self, product: &str) -> String {
        match self {
            Self::Other(text) => text.clone(),
            Self::Folders(folders) => format!(
                "It is installed in {}, which the loader doesn't search. Add that to \
                 LD_LIBRARY_PATH before the JVM starts, as `gpufacts needs --library-path` prints \
                 it, or have the application call CudaLibraries.load() first.",
                shell_word(&folders.join(":"), Linux)
            ),
            Self::Packages { rows, instead, is_major_known } => {
                let lead = match instead {
                    Some(other) => format!(
                        "This is a build for {product}, and the machine has {other}. Use a build \
                         for {other}, or install {product} beside it"
                    ),
                    None => format!("Install {product}"),
                };
                format!("{lead}: {}.{}", commands(rows), footnote(rows, *is_major_known))
            }
        }
    }
}

/// One command for each package manager that has all of these.
fn commands(rows: &[Row]) -> String {
    let command = |(column, manager): (usize, &str)| {
        let mut words = Vec::new();
        for row in rows {
            let package = row.packages[column]?;
            let needs_quotes = package.contains('*');
            add_new(
                &mut words,
                [if needs_quotes { format!("'{package}'") } else { package.into() }],
            );
        }
        if column == CONDA {
            // `cudatoolkit=10` says nothing beside `cudatoolkit=10.1`, and would take its place.
            let all = words.clone();
            words.retain(|word| !all.iter().any(|it| it.starts_with(&format!("{word}."))));
            words.insert(0, "-c conda-forge".to_owned());
            let major = rows[0].cuda.filter(|&major| major >= FIRST_MAINTAINED_CUDA);
            words.extend(major.map(|major| format!("cuda-version={major}")));
        }
        Some(format!("`{manager} install {}`", words.join(" ")))
    };
    MANAGERS.into_iter().enumerate().filter_map(command).collect::<Vec<_>>().join(", or ")
}

fn footnote(rows: &[Row], is_major_known: bool) -> String {
    let (mut text, row) = (String::new(), rows[0]);
    if let Some(major) = row.cuda {
        text += " apt and dnf need NVIDIA's repository";
        if major < FIRST_MAINTAINED_CUDA {
            text += " for a distribution of that time, such as Ubuntu 16.04 or 18.04";
        }
        // A package with no CUDA major in its name has a version for each major, and the newest is
        // installed by default.
        if row.packages[APT].is_some_and(|package| !package.contains(&format!("-{major}"))) {
            text += &format!(", and a version with cuda{major} in its number");
        }
        text += ".";
    }
    let has_command = |&column: &usize| rows.iter().all(|row| row.packages[column].is_some());
    let private: Vec<&str> =
        [PIP, CONDA].into_iter().filter(has_command).map(|it| MANAGERS[it]).collect();
    if IN_OWN_FOLDER.contains(&row.product) {
        text += " After any of these, add the library's folder to LD_LIBRARY_PATH.";
    } else if !private.is_empty() {
        let managers = private.join(" or ");
        text += &format!(
            " After {managers}, call CudaLibraries.load(), or add the libraries' folders to LD_LIBRARY_PATH."
        );
    }
    if let Some(major) = row.cuda.filter(|_| !is_major_known) {
        text += &format!(" The build does not show its CUDA major, and these are for {major}.");
    }
    text
}
