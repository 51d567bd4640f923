//! The release that the name of the driver's library carries.

use std::path::Path;

use crate::DriverRelease;

/// The 580.178.04 of `libcuda.so.580.178.04`. WSL's and Jetson's libraries have none.
pub fn release_in_file_name(library: &Path) -> Option<DriverRelease> {
    library.file_name()?.to_str()?.strip_prefix("libcuda.so.")?.parse().ok()
}
