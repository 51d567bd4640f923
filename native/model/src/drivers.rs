//! Which driver a CUDA version needs, from `data/drivers.txt`.

use crate::{CudaVersion, DriverRelease, OperatingSystem};

/// Each toolkit with its first driver, oldest first.
fn rows(system: OperatingSystem) -> impl Iterator<Item = (CudaVersion, DriverRelease)> {
    include_str!("../data/drivers.txt").lines().filter_map(move |line| {
        let mut columns = line.split_whitespace();
        let (toolkit, linux, windows) = (columns.next()?, columns.next()?, columns.next()?);
        let release = if system == OperatingSystem::Windows { windows } else { linux };
        Some((toolkit.parse().ok()?, release.parse().ok()?))
    })
}

/// The first driver that supports all of this toolkit, its PTX included. `None` if the table lacks it.
pub fn driver_for(toolkit: CudaVersion, system: OperatingSystem) -> Option<DriverRelease> {
    rows(system).find(|(listed, _)| *listed == toolkit.without_patch()).map(|(_, release)| release)
}

/// The CUDA version that every driver of this release's branch supports. `None` before the table's first.
pub fn newest_cuda_of(driver: &DriverRelease) -> Option<CudaVersion> {
    last_row_up_to(driver).map(|(cuda, _)| cuda)
}

/// The branch of a Linux or Windows release. Windows' numbers run on past the branch's own, so that
/// 581.57 belongs to branch 580.
pub fn branch_of(driver: &DriverRelease) -> u32 {
    let is_in_table =
        rows(OperatingSystem::Windows).any(|(_, first)| first.branch() >= driver.branch());
    last_row_up_to(driver).filter(|_| is_in_table).map_or(driver.branch(), |(_, it)| it.branch())
}

/// Whether the release is of a later branch than any in the table, so that its CUDA version is unknown.
pub fn is_newer_than_table(driver: &DriverRelease) -> bool {
    rows(OperatingSystem::Linux).all(|(_, first)| first.branch() < branch_of(driver))
}

/// The last row whose branch is not after this driver's. It uses the Linux column, since those
/// releases start with the number of their branch.
fn last_row_up_to(driver: &DriverRelease) -> Option<(CudaVersion, DriverRelease)> {
    rows(OperatingSystem::Linux).filter(|(_, first)| first.branch() <= driver.branch()).last()
}

/// Whether this driver is certainly too old to support all of the toolkit. A toolkit that the table
/// lacks needs at least the driver that an older one does.
pub(crate) fn is_behind(
    driver: &DriverRelease,
    toolkit: CudaVersion,
    system: OperatingSystem,
) -> bool {
    rows(system).any(|(listed, needed)| listed <= toolkit && *driver < needed)
}

/// The oldest driver on which this runtime starts. From CUDA 11 on, that is the same for every
/// runtime of a major version.
pub fn minimum_driver(runtime: CudaVersion, system: OperatingSystem) -> Option<DriverRelease> {
    match runtime.major {
        ..11 => driver_for(runtime, system),
        11 => if system == OperatingSystem::Windows { "452.39" } else { "450.80.02" }.parse().ok(),
        major => driver_for(CudaVersion::new(major, 0), system),
    }
}

/// A branch that every driver for this CUDA version has reached. `None` before the table's first.
pub fn first_branch_for(cuda: CudaVersion) -> Option<u32> {
    rows(OperatingSystem::Linux)
        .filter(|(listed, _)| *listed <= cuda)
        .last()
        .map(|(_, it)| it.branch())
}

/// The toolkits from `first` on, in words.
pub fn toolkit_range(first: CudaVersion, last: Option<CudaVersion>) -> String {
    match last {
        Some(last) => format!("CUDA {first} to {last}"),
        None => format!("CUDA {first} or newer"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both(version: &str) -> [Option<String>; 2] {
        let version = version.parse().unwrap();
        [
            driver_for(version, OperatingSystem::Linux),
            minimum_driver(version, OperatingSystem::Linux),
        ]
        .map(|found| Some(found?.to_string()))
    }

    #[test]
    fn a_minor_release_starts_on_its_majors_first_driver() {
        assert_eq!(both("12.4.1"), [Some("550.54.14".into()), Some("525.60.13".into())]);
        assert_eq!(both("11.8"), [Some("520.61.05".into()), Some("450.80.02".into())]);
        assert_eq!(both("10.2"), [Some("440.33".into()), Some("440.33".into())]);
    }

    #[test]
    fn a_release_stands_for_the_cuda_of_its_branch() {
        let cuda =
            |release: &str| newest_cuda_of(&release.parse().unwrap()).map(|it| it.to_string());
        let found = ["535.104.05", "550.40", "470.256.02", "340.108"].map(cuda);
        assert_eq!(
            found,
            [Some("12.2"), Some("12.4"), Some("11.4"), None].map(|it| it.map(Into::into))
        );
    }

    #[test]
    fn windows_has_its_own_floors_and_numbers_on_from_a_branch() {
        let floor =
            |major| minimum_driver(CudaVersion::new(major, 4), OperatingSystem::Windows).unwrap();
        assert_eq!([11, 12].map(|major| floor(major).to_string()), ["452.39", "527.41"]);
        let branch = |release: &str| branch_of(&release.parse().unwrap());
        assert_eq!(["581.57", "475.14", "535.104.05", "700.1"].map(branch), [580, 470, 535, 700]);
    }

    #[test]
    fn cuda_13_5_came_with_branch_620_which_windows_numbers_621() {
        assert_eq!(both("13.5"), [Some("620".into()), Some("580.65.06".into())]);
        let windows = "621.01".parse().unwrap();
        assert_eq!((branch_of(&windows), newest_cuda_of(&windows)), (620, "13.5".parse().ok()));
    }

    #[test]
    fn a_future_version_is_not_guessed_at() {
        assert_eq!(both("13.9"), [None, Some("580.65.06".into())]);
        assert_eq!(both("14.0"), [None, None]);
    }

    #[test]
    fn an_unlisted_toolkit_needs_at_least_what_an_older_one_does() {
        let behind = |driver: &str, toolkit: &str| {
            is_behind(&driver.parse().unwrap(), toolkit.parse().unwrap(), OperatingSystem::Linux)
        };
        assert!(behind("580.178.04", "13.9") && behind("580.178.04", "13.1"));
        assert!(!behind("580.178.04", "13.0.2") && !behind("999.1", "13.9"));
    }
}
