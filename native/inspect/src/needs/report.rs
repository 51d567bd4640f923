//! The answer of `needs`, as plain data. These types' fields are the keys of its JSON.

use serde::Serialize;

use crate::binary::names::file_name;

/// Whether an application's native libraries will load.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Needs {
    /// True only if some library was judged, all of them load, and there is no problem.
    pub loads: bool,
    /// The libraries that were judged.
    pub libraries: Vec<Library>,
    /// The files that were set aside.
    pub passed_over: Vec<PassedOver>,
    /// What is wrong with the application apart from its single libraries, in whole sentences.
    pub problems: Vec<String>,
    /// Which builds were chosen, and which libraries do not count, in whole sentences.
    pub notes: Vec<String>,
    /// What to do, with one item for all the needs that have the same cure.
    pub install: Vec<Install>,
    /// Whether the libraries use CUDA while the loader finds no driver. They still load, because
    /// CUDA's libraries open the driver only at their first call.
    pub lacks_driver: bool,
    /// The libraries that a search has found, each after those that it needs.
    pub supplied: Vec<Supplied>,
    /// What that search found and would not take.
    pub refused: Vec<Refused>,
}

impl Needs {
    /// The names of the needs that keep a library from loading, each once.
    pub fn missing(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        let blocking = self.libraries.iter().flat_map(|it| &it.needs).filter(|need| need.blocks);
        blocking.map(|need| need.name.clone()).filter(|name| seen.insert(name.clone())).collect()
    }
}

/// A library that the loader would miss, and that a search has found.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Supplied {
    /// The name by which it is asked for.
    pub name: String,
    /// Its file, with the links resolved.
    pub path: String,
    /// The folder that has it under its name, as a program on that system would spell it.
    pub folder: String,
    /// `named`, the variable that led to its installation, or `default`.
    pub found_through: &'static str,
}

/// A copy of a missing library, or a whole installation, that a search did not take.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Refused {
    /// Where it is.
    pub path: String,
    /// Why it was not taken, in whole sentences.
    pub reason: String,
}

/// A library, and all that the loader would bring in for it.
#[derive(Debug, Clone, Serialize)]
pub struct Library {
    /// The library's path. `!/` separates an archive from a path inside it.
    pub path: String,
    /// Whether every need is met, and the loader takes the library itself.
    pub loads: bool,
    /// gpufacts cannot tell whether it loads. `loads` is then false.
    pub unknown: bool,
    /// What keeps it from loading other than its needs, in whole sentences.
    pub problem: Option<String>,
    /// The symbols that it or one of its needs uses, and that nothing defines.
    pub undefined: Vec<Undefined>,
    /// Everything that it needs, directly or not, in the loader's order.
    pub needs: Vec<Need>,
}

impl Library {
    pub(crate) fn new(path: String, needs: Vec<Need>) -> Self {
        let loads = !needs.iter().any(|need| need.blocks);
        Self { path, loads, unknown: false, problem: None, undefined: Vec::new(), needs }
    }

    pub(super) fn with(self, refusal: Option<String>, undefined: Vec<Undefined>) -> Self {
        let problem = refusal.or_else(|| describe(&undefined));
        Self { loads: self.loads && problem.is_none(), problem, undefined, ..self }
    }
}

/// A symbol that nothing defines.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Undefined {
    /// Its name, as the linker spells it.
    pub symbol: String,
    /// The version in which it is wanted.
    pub version: Option<String>,
    /// The path of the library that uses it.
    pub needed_by: String,
}

fn describe(undefined: &[Undefined]) -> Option<String> {
    let first = undefined.first()?;
    let own: Vec<_> = undefined.iter().filter(|it| it.needed_by == first.needed_by).collect();
    let version = first.version.as_ref().map(|it| format!("@{it}")).unwrap_or_default();
    let symbols = match own.len() {
        1 => format!("the symbol {}{version}, which nothing defines", first.symbol),
        count => format!("{count} symbols that nothing defines, such as {}{version}", first.symbol),
    };
    // These are the two spellings of `std::string` in a mangled name.
    let has_string = |it: &&Undefined| {
        it.symbol.starts_with("_Z") && ["cxx11", "Ss"].iter().any(|mark| it.symbol.contains(mark))
    };
    let abi = if own.iter().all(has_string) {
        ", or for another C++ ABI (_GLIBCXX_USE_CXX11_ABI)"
    } else {
        ""
    };
    Some(format!(
        "{} uses {symbols}. The process fails at the load, or at the first call. That library was \
         built against another release of what it needs{abi}, or was not linked with all of it. Use \
         the releases that belong together.",
        file_name(&first.needed_by)
    ))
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
pub(crate) enum Unmet {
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
    pub(crate) fn met(name: &str, needed_by: &str, status: Status, path: Option<String>) -> Self {
        let (name, needed_by) = (name.to_owned(), needed_by.to_owned());
        Self { name, needed_by, status, path, blocks: false, remedy: None, fault: None }
    }

    pub(crate) fn fail(&mut self, fault: Unmet) {
        self.status = match fault {
            Unmet::Absent | Unmet::SuppliedLater(_) => Status::Missing,
            Unmet::Lacks { .. } => Status::TooOld,
            Unmet::Unloadable(_) => Status::Broken,
        };
        self.blocks = !matches!(fault, Unmet::SuppliedLater(_));
        self.fault = Some(fault);
    }
}

/// A file that was set aside.
#[derive(Debug, Clone, Serialize)]
pub struct PassedOver {
    /// Where it is.
    pub path: String,
    /// Why it was not judged, in one sentence.
    pub reason: String,
    /// Whether the user left it out.
    pub ignored: bool,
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
