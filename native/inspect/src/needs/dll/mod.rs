//! Judges whether DLLs will load in a JVM on Windows. The tests under Wine compare these rules with
//! a real load.

mod closure;
mod places;
mod remedy;

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::rc::Rc;

use closure::Loader;
use gpufacts_model::OperatingSystem;
pub(crate) use places::Places;

use super::products::uses_driver;
use super::report::{Install, Library};
use crate::application::{Binary, Links};
use crate::binary::limits::Allowance;
use crate::binary::names::file_name;
use crate::binary::pe::Linkage;
use crate::binary::walk::ScanError;

/// A DLL or program of the application.
struct Dll {
    /// Its place among the application's binaries.
    index: usize,
    /// The DLL's path. `!/` separates an archive from a path inside it.
    path: String,
    /// Its file's name in lower case, which is all that Windows knows a loaded DLL by.
    name: String,
    is_in_jar: bool,
    linkage: Rc<Linkage>,
}

fn dlls(binaries: &[Binary]) -> Vec<Dll> {
    let dll = |(index, binary): (usize, &Binary)| match &binary.links {
        Links::Dll(linkage) if binary.is_loaded() => Some(Dll {
            index,
            path: binary.path.clone(),
            name: file_name(&binary.path).to_lowercase(),
            is_in_jar: binary.is_in_jar,
            linkage: linkage.clone(),
        }),
        _ => None,
    };
    binaries.iter().enumerate().filter_map(dll).collect()
}

fn loader<'all>(places: &'all Places, own: &'all [Dll], with: &'all [Dll]) -> Loader<'all> {
    let mut in_jars: HashMap<&str, Vec<&Dll>> = HashMap::new();
    own.iter()
        .filter(|dll| dll.is_in_jar)
        .for_each(|dll| in_jars.entry(&dll.name).or_default().push(dll));
    in_jars.values_mut().for_each(|copies| copies.sort_by(|a, b| a.path.cmp(&b.path)));
    Loader { places, own, in_jars, with }
}

pub(super) fn follow(
    places: &Places,
    binaries: &[Binary],
    with: &[Binary],
) -> Result<Vec<(usize, Library)>, ScanError> {
    let (own, with, memory) = (dlls(binaries), dlls(with), Allowance::for_results());
    let loader = loader(places, &own, &with);
    let follow = |dll: &Dll| match loader.follow(dll, &memory) {
        Ok(library) => Ok((dll.index, library)),
        Err(cause) => Err(ScanError { path: dll.path.clone(), cause }),
    };
    own.iter().filter(|dll| !binaries[dll.index].is_ignored).map(follow).collect()
}

pub(super) fn advise(
    places: &Places,
    libraries: &mut [Library],
    binaries: &[Binary],
    with: &[Binary],
) -> (Vec<Install>, bool) {
    let (own, with) = (dlls(binaries), dlls(with));
    let install = remedy::advise(libraries, &loader(places, &own, &with));
    let mut needs = libraries.iter().flat_map(|library| &library.needs);
    let lacks_driver = needs.any(|need| uses_driver(&need.name))
        && places.search(OperatingSystem::Windows.driver_library()).is_none();
    (install, lacks_driver)
}
