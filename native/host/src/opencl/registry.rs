//! Works out why OpenCL's loader found no platform, by reading the `.icd` files that register
//! drivers. The loader gives the same error whether a driver is missing, is broken or has no
//! device.

use std::path::{Path, PathBuf};
use std::{env, fs};

use gpufacts_model::machine::{Absence, Cause};

use super::loader;

pub(super) fn why_no_platform() -> Absence {
    // Elsewhere drivers are part of the system, or are listed in Windows' registry.
    if !cfg!(target_os = "linux") {
        return Cause::NoDriver.because("none is registered, or none loads and has a device");
    }
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = variable("OPENCL_VENDOR_PATH").unwrap_or_else(|| "/etc/OpenCL/vendors".into());
    let place = variable("OCL_ICD_VENDORS").unwrap_or_else(|| folder.clone());
    let mut drivers = registered(&place, &folder);
    drivers.extend(variable("OCL_ICD_FILENAMES").iter().flat_map(env::split_paths));
    if drivers.is_empty() {
        return Cause::NoDriver.because(format!("{} has no .icd file", place.display()));
    }
    let faults: Vec<String> = drivers.iter().filter_map(|driver| check(driver).err()).collect();
    if !faults.is_empty() {
        return Cause::BrokenDriver.because(faults.join("; "));
    }
    let names: Vec<String> = drivers.iter().map(|driver| driver.display().to_string()).collect();
    Cause::NoDevice.because(format!("the loader got no platform from {}", names.join(", ")))
}

/// The drivers that `place` registers. It is a folder of `.icd` files, one such file (which may be
/// in `folder`), or a library.
fn registered(place: &Path, folder: &Path) -> Vec<PathBuf> {
    if let Ok(entries) = fs::read_dir(place) {
        let files = entries.flatten().map(|entry| entry.path());
        let mut files: Vec<PathBuf> = files.filter(|file| is_icd(file)).collect();
        files.sort();
        files
    } else if is_icd(place) {
        vec![Some(folder.join(place)).filter(|file| file.exists()).unwrap_or(place.to_owned())]
    } else {
        place.to_string_lossy().contains(".so").then(|| place.to_owned()).into_iter().collect()
    }
}

fn is_icd(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "icd")
}

/// Checks that an `.icd` file or a library leads to a driver that loads.
fn check(driver: &Path) -> Result<(), String> {
    if !is_icd(driver) {
        return loader::try_driver(driver.as_os_str());
    }
    let fault = |reason: &dyn std::fmt::Display| format!("{}: {reason}", driver.display());
    if !driver.is_file() {
        return Err(fault(&"there is no such file"));
    }
    let text = fs::read_to_string(driver).map_err(|error| fault(&error))?;
    // Loaders drop only the line feed, so a carriage return or a BOM does break a driver.
    match text.strip_suffix('\n').unwrap_or(&text) {
        "" => Err(fault(&"it names no library")),
        name => loader::try_driver(name.as_ref()).map_err(|reason| fault(&reason.escape_debug())),
    }
}
