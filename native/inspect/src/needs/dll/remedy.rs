//! Says what to do about each DLL that is missing or unfit, and sums them up by product.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use gpufacts_model::{OperatingSystem, inert, shell_word};

use super::closure::Loader;
use super::places::Content;
use crate::needs::installations::WINDOWS;
use crate::needs::products::{DRIVER, PIP, Row, TOOLKIT, choose, only_cuda, rows_of_dll};
use crate::needs::report::{Install, Library, Need, Unmet};

const VISUAL_CPP: &str = "the Visual C++ runtime";
const DEBUG_RUNTIME: &str = "Visual Studio's debug runtime";
const ZLIB: &str = "zlib";
const REDISTRIBUTABLE: &str = "the latest Microsoft Visual C++ Redistributable for x64, from \
                               https://aka.ms/vs/17/release/vc_redist.x64.exe";

/// A remedy. The needs that have the same product and the same advice are summed up together.
#[derive(Clone, PartialEq)]
struct Cure {
    product: String,
    advice: String,
}

/// Gives each unmet need its remedy, and returns the summary.
pub(super) fn advise(libraries: &mut [Library], loader: &Loader) -> Vec<Install> {
    let adviser = Adviser { loader, installed_folders: OnceCell::new() };
    let mut groups: Vec<(Cure, Vec<&str>, Vec<String>)> = Vec::new();
    for library in libraries {
        let major = only_cuda(library.needs.iter().map(|need| need.name.as_str()));
        for need in &mut library.needs {
            let Some((cure, wheel)) = adviser.cure(need, major) else { continue };
            let remedy = cure.text(wheel.as_slice());
            if !need.blocks {
                need.remedy =
                    Some(format!("It is loaded only by the first call into it. {remedy}"));
                continue;
            }
            need.remedy = Some(remedy);
            let index = groups.iter().position(|(known, ..)| *known == cure).unwrap_or_else(|| {
                groups.push((cure, Vec::new(), Vec::new()));
                groups.len() - 1
            });
            let (_, wheels, names) = &mut groups[index];
            wheels.extend(wheel.filter(|wheel| !wheels.contains(wheel)));
            if !names.iter().any(|known| known.eq_ignore_ascii_case(&need.name)) {
                names.push(need.name.clone());
            }
        }
    }
    let install = |(cure, wheels, libraries): (Cure, Vec<&str>, _)| Install {
        remedy: cure.text(&wheels),
        product: cure.product,
        libraries,
    };
    groups.into_iter().map(install).collect()
}

impl Cure {
    fn text(&self, wheels: &[&str]) -> String {
        if wheels.is_empty() {
            return self.advice.clone();
        }
        format!(
            "{} Or run `pip install {}`. Then call CudaLibraries.load(), or put the folders with the DLLs on PATH.",
            self.advice,
            wheels.join(" ")
        )
    }
}

struct Adviser<'all> {
    loader: &'all Loader<'all>,
    installed_folders: OnceCell<Vec<PathBuf>>,
}

impl Adviser<'_> {
    fn cure(&self, need: &Need, major: Option<u32>) -> Option<(Cure, Option<&'static str>)> {
        let fault = need.fault.as_ref()?;
        let (row, is_certain) = choose(&rows_of_dll(&need.name), major);
        let product = row.map_or(need.name.clone(), |row| row.title(is_certain));
        let path = need.path.as_deref().unwrap_or(&need.name);
        let (advice, wheel) = match fault {
            Unmet::Unloadable(why) => (
                format!(
                    "Windows finds {path}, which is {why}. Replace that file with a whole one for x64."
                ),
                None,
            ),
            Unmet::Lacks { wanted, newest, .. } => {
                let release =
                    newest.as_ref().map_or(String::new(), |it| format!(", release {it},"));
                (format!("{path}{release} lacks {wanted}. {}", self.upgrade(&product, path)), None)
            }
            // A stray copy of the driver's DLL is never suggested, since it belongs to another
            // release of the driver.
            _ => match (product != DRIVER).then(|| self.out_of_reach(need)).flatten() {
                Some(advice) => (advice, None),
                None => (install(&need.name, row, is_certain), row.and_then(|it| it.packages[PIP])),
            },
        };
        // The advice has names from files. pip's command comes later, and so keeps its backticks.
        Some((Cure { product, advice: inert(&advice) }, wheel))
    }

    fn upgrade(&self, product: &str, path: &str) -> String {
        let (places, folder) = (self.loader.places, Path::new(path).parent());
        if product == DRIVER {
            "Install a newer NVIDIA driver.".to_owned()
        } else if folder.is_some() && folder == places.program.as_deref() {
            "That is the JDK's own copy, which Windows takes before any other, so installing another \
             does not help. Use a newer build of the JDK, or an older release of the library."
                .to_owned()
        } else if product == VISUAL_CPP && folder == Some(&places.system) {
            format!("Install {REDISTRIBUTABLE}.")
        } else if folder == Some(&places.system) {
            "The library needs a newer Windows, or a newer release of whatever put that file there."
                .to_owned()
        } else {
            "Replace it with a newer release, or put the folder of one earlier on PATH.".to_owned()
        }
    }

    /// The advice for a DLL that is on this machine, where Windows does not look.
    fn out_of_reach(&self, need: &Need) -> Option<String> {
        let (name, places) = (need.name.to_lowercase(), self.loader.places);
        let holds = |folder: &&Path| {
            let content = || Some(places.open(&places.file_in(folder, &name)?));
            matches!(places.mounts.optionally(folder, content), Some(Some(Content::Dll(_))))
        };
        if let Some(beside) = Path::new(&need.needed_by).parent().filter(holds) {
            return Some(format!(
                "It is in {}, but Windows does not look beside the DLL that imports it. Call \
                 System.load on it first, or put that folder on PATH before the JVM starts.",
                quoted(beside)
            ));
        }
        let named = self.loader.own.iter().find(|dll| dll.name == name);
        if let Some(dll) = named {
            return Some(format!(
                "It is {}. If the application loads that first, name it with --with.",
                quoted(Path::new(&dll.path))
            ));
        }
        let search = || {
            let installations = WINDOWS.installations(&places.files, &[]);
            installations
                .iter()
                .filter(|_| !places.was_searched)
                .flat_map(|it| it.folders().to_vec())
                .collect()
        };
        let mut folders = self.installed_folders.get_or_init(search).iter().map(PathBuf::as_path);
        Some(format!(
            "It is installed in {}, which Windows doesn't search. Put that folder on PATH before the \
             JVM starts, or have the application call CudaLibraries.load() first. \
             -Djava.library.path does not reach a DLL's imports.",
            quoted(folders.find(holds)?)
        ))
    }
}

fn quoted(path: &Path) -> String {
    shell_word(&path.to_string_lossy(), OperatingSystem::Windows)
}

fn install(name: &str, row: Option<Row>, is_major_known: bool) -> String {
    let Some(Row { product, cuda, .. }) = row else {
        return if name.to_lowercase().starts_with("api-ms-win-") {
            "This Windows does not have that part of the API, so the library needs a newer one."
                .to_owned()
        } else {
            format!("gpufacts does not know which product holds {name}. Ask the library's author.")
        };
    };
    let doubt = if is_major_known {
        ""
    } else {
        " The build does not show its CUDA major, so check that one."
    };
    match (product, cuda) {
        (DRIVER, _) => "It comes with the NVIDIA driver, and with no toolkit or wheel. Install the driver.".to_owned(),
        (VISUAL_CPP, _) => format!("Install {REDISTRIBUTABLE}."),
        (DEBUG_RUNTIME, _) => {
            "This is a debug build, which runs only where Visual Studio is installed. Use a release build.".to_owned()
        }
        (ZLIB, _) => "cuDNN 8 needs this build of zlib and does not bring it. Get the x64 zlibwapi.dll, as \
                      NVIDIA's guide to installing cuDNN 8 describes, and put its folder on PATH."
            .to_owned(),
        (TOOLKIT, Some(major)) => format!("Install NVIDIA's CUDA Toolkit {major} for Windows.{doubt}"),
        _ if product.starts_with(TOOLKIT) => format!("Install NVIDIA's {product} for Windows.{doubt}"),
        (_, Some(major)) => format!("Install NVIDIA's {product} for Windows and CUDA {major}.{doubt}"),
        (_, None) => format!("Install NVIDIA's {product} for Windows, and put the folder with its DLLs on PATH."),
    }
}
