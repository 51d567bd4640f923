//! Lists OpenCL's devices. Nothing here creates a context or compiles a kernel.

mod describe;
mod loader;
mod registry;

use gpufacts_model::machine::{Absence, ApiDevices, Cause};
use loader::{Error, Loader};

/// The devices of every platform. One that fails does not hide the others.
pub(crate) fn devices() -> Result<ApiDevices, Absence> {
    let loader = Loader::open().map_err(|reason| Cause::NoLoader.because(reason))?;
    let platforms = loader.platforms().map_err(|error| match error {
        Error::Missing(_) => Cause::NoLoader.because(error),
        _ => Cause::BrokenDriver.because(error),
    })?;
    if platforms.is_empty() {
        return Err(registry::why_no_platform());
    }
    let (mut found, mut names) = (ApiDevices::default(), Vec::new());
    for platform in &platforms {
        let about = describe::Platform::read(platform);
        let name = about.name.as_deref().unwrap_or("a platform with no name");
        let devices = platform.devices().unwrap_or_else(|error| {
            found.faults.push(format!("{name}: {error}"));
            Vec::new()
        });
        for device in devices {
            match describe::device(found.devices.len(), &about, &device) {
                Ok(device) => found.devices.push(device),
                Err(error) => found.faults.push(format!("{name}: a device is left out: {error}")),
            }
        }
        names.push(name.to_owned());
    }
    match (found.devices.is_empty(), found.faults.is_empty()) {
        (false, _) => Ok(found),
        (true, true) => Err(Cause::NoDevice.because(format!("asked {}", names.join(", ")))),
        (true, false) => Err(Cause::BrokenDriver.because(found.faults.join("; "))),
    }
}
