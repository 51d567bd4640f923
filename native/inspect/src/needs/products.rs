//! Which product a library belongs to, and which packages hold it, from `data/libraries.txt`.

use std::collections::BTreeSet;

use gpufacts_watch::glob::matches;

pub(super) const DRIVER: &str = "the NVIDIA driver";
pub(super) const TOOLKIT: &str = "CUDA";
/// Where a build does not show its CUDA major version, the advice names the packages for this one,
/// which more drivers in use can run than any other.
const USUAL_CUDA: u32 = 12;
/// The package managers, in the order of the table's columns.
pub(super) const MANAGERS: [&str; 4] = ["pip", "conda", "apt", "dnf"];
pub(super) const PIP: usize = 0;
pub(super) const CONDA: usize = 1;
pub(super) const APT: usize = 2;

/// One row of the table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Row {
    sonames: &'static str,
    pub(super) product: &'static str,
    pub(super) cuda: Option<u32>,
    pub(super) packages: [Option<&'static str>; 4],
}

fn rows() -> impl Iterator<Item = Row> {
    let lines = gpufacts_model::LIBRARIES_TABLE.lines();
    lines.filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut columns = line.split('|');
        Some(Row {
            sonames: columns.next()?,
            product: columns.next()?,
            cuda: columns.next()?.parse().ok(),
            packages: MANAGERS.map(|_| columns.next().filter(|&package| package != "-")),
        })
    })
}

/// A library's rows, from the oldest CUDA.
pub(super) fn rows_of(soname: &str) -> Vec<Row> {
    rows().filter(|row| row.sonames.split(' ').any(|pattern| matches(pattern, soname))).collect()
}

/// Of a library's rows, the one for a build's CUDA major, and whether that choice is certain.
pub(super) fn choose<R: Copy>(
    rows: &[R],
    cuda: fn(&R) -> Option<u32>,
    major: Option<u32>,
) -> (Option<R>, bool) {
    let for_major = |major| rows.iter().find(|row| cuda(row) == major);
    let certain = for_major(major).or(rows.first().filter(|_| rows.len() == 1));
    (certain.or(for_major(Some(USUAL_CUDA))).or(rows.last()).copied(), certain.is_some())
}

/// A product's name. The toolkit's has its major, if that is certain.
pub(super) fn title(product: &str, cuda: Option<u32>, is_certain: bool) -> String {
    match cuda {
        Some(major) if product == TOOLKIT && is_certain => format!("{TOOLKIT} {major}"),
        _ => product.to_owned(),
    }
}

pub(super) fn is_the_drivers(soname: &str) -> bool {
    rows_of(soname).iter().any(|row| row.product == DRIVER)
}

/// Whether it is one of NVIDIA's libraries, which do nothing without the driver.
pub(super) fn uses_driver(soname: &str) -> bool {
    // The prefixes spare the system's own libraries a pass through the table.
    ["libcu", "libn"].iter().any(|prefix| soname.starts_with(prefix))
        && rows_of(soname).iter().any(|row| row.cuda.is_some() || row.product == DRIVER)
}

/// The CUDA major that these names leave as the only one possible.
pub(super) fn cuda_major<'all>(sonames: impl Iterator<Item = &'all str>) -> Option<u32> {
    only_common(sonames.map(|name| rows_of(name).iter().filter_map(|row| row.cuda).collect()))
}

/// The one major that all these sets have, if there is exactly one. Empty sets do not count.
pub(super) fn only_common(majors: impl Iterator<Item = BTreeSet<u32>>) -> Option<u32> {
    let common = majors.filter(|it| !it.is_empty()).reduce(|a, b| &a & &b)?;
    common.first().copied().filter(|_| common.len() == 1)
}

/// The names of the same library in other majors of its product, each with its row.
pub(super) fn other_majors(soname: &str) -> Vec<(String, Row)> {
    let Some((stem, _)) = soname.split_once(".so.") else { return Vec::new() };
    let renamed = |row: Row| {
        let mut patterns = row.sonames.split(' ').filter_map(|it| it.split_once(".so."));
        let (_, version) = patterns.find(|(pattern, _)| matches(pattern, stem))?;
        Some((format!("{stem}.so.{version}"), row))
    };
    rows().filter_map(renamed).filter(|(name, _)| name != soname).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_all_its_columns() {
        let lines = gpufacts_model::LIBRARIES_TABLE.lines();
        assert_eq!(lines.filter(|line| line.split('|').count() == 7).count(), rows().count() + 1);
    }

    /// `choose` takes the last row for the newest.
    #[test]
    fn a_librarys_rows_go_from_the_oldest_cuda_and_have_each_once() {
        for name in rows().flat_map(|row| row.sonames.split(' ')) {
            assert!(rows_of(name).is_sorted_by(|a, b| a.cuda < b.cuda), "{name}");
        }
    }

    #[test]
    fn apt_gets_the_newest_release_that_the_table_of_drivers_knows() {
        let newest = include_str!("../../../model/data/drivers.txt").lines().last().unwrap();
        let (major, minor) = newest.split(' ').next().unwrap().split_once('.').unwrap();
        let toolkit = rows().filter(|row| row.product == TOOLKIT && row.cuda == major.parse().ok());
        let packages: Vec<&str> = toolkit.filter_map(|row| row.packages[APT]).collect();
        assert!(!packages.is_empty());
        assert!(
            packages.iter().all(|it| it.ends_with(&format!("-{major}-{minor}"))),
            "{packages:?}"
        );
    }

    #[test]
    fn a_sonames_number_is_not_taken_for_the_cuda_major() {
        let major = |names: &str| cuda_major(names.split(' '));
        assert_eq!(major("libcufft.so.11"), Some(12));
        assert_eq!(major("libcurand.so.10 libc.so.6"), None);
        assert_eq!(major("libcusolver.so.11 libcusparse.so.12 libcudnn_ops.so.9"), Some(12));
        assert_eq!(major("libcudart.so.11.0 libcudart.so.12"), None);
    }
}
