//! Lists Vulkan's physical devices. Nothing here creates a logical device or a window.

mod describe;
mod driver_version;
mod instance;

use ash::vk;
use gpufacts_model::machine::{Absence, ApiDevices, Cause};
use instance::{Error, Loader};

/// Creates an instance, reads every device and destroys it, so that no driver stays at work.
pub(crate) fn devices() -> Result<ApiDevices, Absence> {
    let loader = Loader::open().map_err(|reason| Cause::NoLoader.because(reason))?;
    let (outcome, mut faults) = loader.survey();
    // The loader returns the same error whether drivers are missing or broken. Only its log
    // messages tell which.
    faults.retain(|fault| !means_only_absence(fault));
    match outcome {
        Ok(devices) if !devices.is_empty() => {
            let describe = |(index, device)| describe::device(index, loader.version, device);
            Ok(ApiDevices { devices: devices.iter().enumerate().map(describe).collect(), faults })
        }
        Ok(_) if faults.is_empty() => Err(Cause::NoDevice.because("the loader lists none")),
        Err(error @ Error::Call(_, vk::Result::ERROR_INCOMPATIBLE_DRIVER)) if faults.is_empty() => {
            Err(Cause::NoDriver.because(error))
        }
        failed => {
            faults.extend(failed.err().map(|error| error.to_string()));
            Err(Cause::BrokenDriver.because(faults.join("; ")))
        }
    }
}

/// Whether a message from the loader says only that no driver is installed. Where drivers did load
/// and then refused, "Found no drivers" comes from `terminator_CreateInstance` instead.
fn means_only_absence(complaint: &str) -> bool {
    (complaint.starts_with("vkCreateInstance:") && complaint.contains("Found no drivers"))
        // Windows' loader says this where no driver is installed.
        || complaint.contains("Registry lookup failed")
}
