//! The answer of `needs`, as plain data. These types' fields are the keys of its JSON.

use std::io;

use serde::Serialize;

use crate::binary::limits::Allowance;
use crate::binary::walk::Item;

/// Whether some native libraries will load.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Needs {
    /// False if any library won't load, or if there are libraries and all of them are for other
    /// platforms.
    pub loads: bool,
    /// The libraries that were judged.
    pub libraries: Vec<Library>,
    /// The libraries that were not judged.
    pub passed_over: Vec<PassedOver>,
    /// What to do, with one item for all the needs that have the same cure.
    pub install: Vec<Install>,
    /// Whether the libraries use CUDA while the loader finds no driver. They still load, because
    /// CUDA's libraries open the driver only at their first call.
    pub lacks_driver: bool,
}

impl Needs {
    pub(super) fn new(
        libraries: Vec<Library>,
        passed_over: Vec<PassedOver>,
        install: Vec<Install>,
        lacks_driver: bool,
    ) -> Self {
        // A library of this platform that the user left out shows that the file is for it.
        let is_foreign = libraries.is_empty()
            && passed_over.iter().any(|it| !it.ignored)
            && passed_over.iter().all(|it| it.is_foreign);
        let loads = !is_foreign && libraries.iter().all(|library| library.loads);
        Self { loads, libraries, passed_over, install, lacks_driver }
    }
}

/// A library, and all that the loader would bring in for it.
#[derive(Debug, Clone, Serialize)]
pub struct Library {
    /// The library's path. `!/` separates an archive from a path inside it.
    pub path: String,
    /// Whether every need is met, and the loader takes the library itself.
    pub loads: bool,
    /// Why the loader refuses the library itself.
    pub problem: Option<String>,
    /// Everything that it needs, directly or not, in the loader's order.
    pub needs: Vec<Need>,
}

/// A library that another one needs.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Need {
    /// The name that is asked for.
    pub name: String,
    /// The path of the first library that asks for it, or that it is too old for.
    pub needed_by: String,
    /// What the loader finds.
    pub status: Status,
    /// The file that it finds.
    pub path: Option<String>,
    /// Whether this keeps the library from loading. The driver's absence from an image does not.
    pub blocks: bool,
    /// What to do, unless the need is met.
    pub remedy: Option<String>,
    #[serde(skip)]
    pub(super) fault: Option<Unmet>,
}

/// What the loader finds for a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// A library of the system, or one that the process has loaded.
    Found,
    /// A library that the application brings: in the same archive, or named as loaded first.
    Bundled,
    /// Nothing.
    Missing,
    /// A library that lacks a symbol version, or a DLL that lacks a function.
    TooOld,
    /// A file that it cannot load.
    Broken,
}

/// The facts from which a remedy is made.
#[derive(Debug, Clone)]
pub(super) enum Unmet {
    Absent,
    /// The library is absent now, and this sentence says who supplies it when it is needed.
    SuppliedLater(&'static str),
    Lacks {
        /// The highest symbol version that is wanted and not defined.
        wanted: String,
        /// The highest of the same series that is defined.
        newest: Option<String>,
        /// The process has loaded the library, so no other copy can take its place.
        is_resident: bool,
    },
    /// The clause says what is wrong with the file.
    Unloadable(String),
}

impl Need {
    pub(super) fn met(name: &str, needed_by: &str, status: Status, path: Option<String>) -> Self {
        let (name, needed_by) = (name.to_owned(), needed_by.to_owned());
        Self { name, needed_by, status, path, blocks: false, remedy: None, fault: None }
    }

    pub(super) fn fail(&mut self, fault: Unmet) {
        self.status = match fault {
            Unmet::Absent | Unmet::SuppliedLater(_) => Status::Missing,
            Unmet::Lacks { .. } => Status::TooOld,
            Unmet::Unloadable(_) => Status::Broken,
        };
        self.blocks = !matches!(fault, Unmet::SuppliedLater(_));
        self.fault = Some(fault);
    }
}

/// A library that was not judged.
#[derive(Debug, Clone, Serialize)]
pub struct PassedOver {
    /// Where it is.
    pub path: String,
    /// Why it was not judged, in one sentence.
    pub reason: String,
    /// True if the user left it out, and false if it is for another platform.
    pub ignored: bool,
    /// Whether it is for another platform, even if the user also left it out.
    #[serde(skip)]
    pub(crate) is_foreign: bool,
}

impl PassedOver {
    /// Records a library that is for another `platform`, or with `None` one that the user left out.
    pub(super) fn new(item: Item, platform: Option<&str>, memory: &Allowance) -> io::Result<Self> {
        memory.spend((128 + item.path.len()) as u64)?;
        let reason = match platform.filter(|_| !item.is_ignored) {
            Some(platform) => format!("It is for {platform}."),
            None => "It was left out.".to_owned(),
        };
        let (path, ignored) = (item.path.to_owned(), item.is_ignored);
        Ok(Self { path, reason, ignored, is_foreign: platform.is_some() })
    }
}

/// One thing to do.
#[derive(Debug, Clone, Serialize)]
pub struct Install {
    /// Such as `CUDA 12`, or the name of a library that belongs to no known product.
    pub product: String,
    /// The names of the needs that it meets.
    pub libraries: Vec<String>,
    /// Whole sentences, with the packages where some are to be installed.
    pub remedy: String,
}
