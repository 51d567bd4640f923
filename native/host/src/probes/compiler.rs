//! Looks for the library with which the driver compiles PTX. Nothing is loaded here.

use gpufacts_model::machine::{Compiler, DriverFile, DriverKind, Source};

use crate::system::Tree;

/// From this branch the driver loads its compiler by [`Compiler::LIBRARY`]. Earlier ones hold it
/// themselves, or name it by their release.
const FIRST_BRANCH: u32 = 390;

/// What the first of these drivers on the loader's path would find. WSL's and Jetson's, which have
/// no release in their names, look in places of their own.
pub(super) fn read(tree: &Tree, drivers: &[DriverFile]) -> Option<Compiler> {
    let driver = drivers.iter().find(|it| it.through.is_some())?;
    let is_real = tree.source() != Source::Simulation
        && matches!(driver.kind, DriverKind::Driver | DriverKind::Compat);
    if !is_real || driver.release()?.branch() < FIRST_BRANCH {
        return None;
    }
    let quiet = tree.clone();
    let on_path = quiet.libraries(&|name| name == Compiler::LIBRARY).into_iter().next();
    // Some distributions, such as NixOS, give libcuda a search path to its own folder.
    let beside = || quiet.find_in(driver.file.parent()?, Compiler::LIBRARY);
    Some(match on_path.map(|found| found.file).or_else(beside) {
        None => Compiler::Missing,
        Some(file) if quiet.read_start(&file, 4).is_some_and(|it| it == b"\x7fELF") => {
            Compiler::Present
        }
        Some(file) => Compiler::Broken(file.display().to_string()),
    })
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::probes::libraries;
    use crate::system::testing::Files;

    fn compiler(driver: &str, content: Option<&str>) -> Option<Compiler> {
        let files = Files::of(&[(&format!("/usr/lib/libcuda.so.{driver}"), "a driver")]);
        files.link("/usr/lib/libcuda.so.1", &format!("libcuda.so.{driver}"));
        content.inspect(|text| files.write(&format!("/usr/lib/{}", Compiler::LIBRARY), text));
        libraries::read(&files.tree()).ptx_compiler
    }

    #[test]
    fn the_compiler_is_judged_only_for_a_driver_that_loads_it_by_name() {
        assert_eq!(compiler("580.95.05", Some("\x7fELF\x02")), Some(Compiler::Present));
        assert!(matches!(compiler("580.95.05", Some("")), Some(Compiler::Broken(_))));
        assert_eq!(compiler("580.95.05", None), Some(Compiler::Missing));
        assert_eq!([compiler("375.26", None), compiler("1.1", None)], [None, None]);
    }
}
