//! Chooses which toolkit's CUPTI library the stream guard loads.

use std::path::{Path, PathBuf};

use gpufacts_host::{Deadline, UntilSuccess};
use gpufacts_model::{CudaVersion, OperatingSystem, drivers};

use super::Error;

/// The oldest CUDA whose headers the table of functions is checked against.
const OLDEST_MAJOR: u32 = 12;

/// The CUPTI of the first toolkit that suits the driver. A test suite starts a guard for each test, so
/// the search is not repeated.
pub(super) fn cupti(driver: CudaVersion, deadline: Deadline) -> Result<&'static Path, Error> {
    static CHOSEN: UntilSuccess<PathBuf> = UntilSuccess::new();
    let search = || {
        let toolkits =
            crate::toolkits::toolkits(deadline).map_err(Error::Search)?.toolkits.into_iter();
        choose(toolkits.map(|found| (found.root, found.version, found.cupti)).collect(), driver)
    };
    CHOSEN.get_or_try(search).map(PathBuf::as_path)
}

/// A toolkit's root, version and CUPTI.
type Candidate = (PathBuf, Option<CudaVersion>, Option<PathBuf>);

fn choose(toolkits: Vec<Candidate>, driver: CudaVersion) -> Result<PathBuf, Error> {
    let (mut roots, mut reasons) = (Vec::new(), Vec::new());
    for (root, version, cupti) in toolkits {
        match (cupti, version.and_then(|version| objection(version, driver))) {
            (None, _) => roots.push(root.display().to_string()),
            (Some(cupti), Some(reason)) => reasons.push(format!("{} {reason}", cupti.display())),
            (Some(cupti), None) => return Ok(cupti),
        }
    }
    Err(match (reasons.is_empty(), roots.is_empty()) {
        (false, _) => Error::Unsuitable { driver, reasons },
        (true, false) => Error::NoCupti(format!("it is not in {}", roots.join(" or "))),
        (true, true) => Error::NoCupti("no toolkit was found".to_owned()),
    })
}

fn objection(toolkit: CudaVersion, driver: CudaVersion) -> Option<String> {
    if toolkit.major < OLDEST_MAJOR {
        return Some(format!(
            "is from CUDA {toolkit}, and the guard needs {OLDEST_MAJOR} or later"
        ));
    }
    (toolkit.major > driver.major).then(|| {
        match drivers::minimum_driver(toolkit, OperatingSystem::HOST) {
            Some(release) => {
                format!("is from CUDA {toolkit}, which needs driver {release} or later")
            }
            None => format!("is from CUDA {toolkit}, which needs a newer driver"),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_driver_12_4(toolkits: &[(&str, bool)]) -> Result<PathBuf, Error> {
        let candidate = |&(version, has_cupti): &(&str, bool)| {
            let root = PathBuf::from(format!("cuda-{version}"));
            (root.clone(), version.parse().ok(), has_cupti.then_some(root))
        };
        choose(toolkits.iter().map(candidate).collect(), CudaVersion::new(12, 4))
    }

    #[test]
    fn first_toolkit_that_suits_is_taken_and_a_newer_minor_does() {
        let toolkits = [("12.4", false), ("13.0", true), ("11.8", true), ("12.9", true)];
        assert_eq!(on_driver_12_4(&toolkits).unwrap(), Path::new("cuda-12.9"));
        assert_eq!(on_driver_12_4(&[("unknown", true)]).unwrap(), Path::new("cuda-unknown"));
    }

    #[test]
    fn each_refusal_is_explained() {
        let error = on_driver_12_4(&[("13.0", true), ("11.8", true)]).unwrap_err().to_string();
        assert!(
            error.contains("CUDA 13.0, which needs") && error.contains("needs 12 or"),
            "{error}"
        );
        let error = on_driver_12_4(&[("12.4", false)]).unwrap_err().to_string();
        assert!(error.contains("it is not in cuda-12.4"), "{error}");
        assert!(on_driver_12_4(&[]).unwrap_err().to_string().contains("no toolkit was found"));
    }
}
