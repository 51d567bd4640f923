//! Which product a library belongs to, and which packages hold it, from `data/libraries.txt` and
//! `data/dlls.txt`. The second has the columns of the first, up to that for pip.

use std::collections::BTreeSet;

use gpufacts_model::{DLLS_TABLE, LIBRARIES_TABLE};
use gpufacts_watch::glob::matches;

use crate::binary::names::has_extension;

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
    names: &'static str,
    pub(super) product: &'static str,
    pub(super) cuda: Option<u32>,
    pub(super) packages: [Option<&'static str>; 4],
}

fn rows(table: &'static str) -> impl Iterator<Item = Row> {
    table.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let mut columns = line.split('|');
        Some(Row {
            names: columns.next()?,
            product: columns.next()?,
            cuda: columns.next()?.parse().ok(),
            packages: MANAGERS.map(|_| columns.next().filter(|&package| package != "-")),
        })
    })
}

fn rows_in(table: &'static str, name: &str) -> Vec<Row> {
    rows(table).filter(|row| row.names.split(' ').any(|pattern| matches(pattern, name))).collect()
}

/// The rows of one of Linux's libraries, from the oldest CUDA.
pub(super) fn rows_of(soname: &str) -> Vec<Row> {
    rows_in(LIBRARIES_TABLE, soname)
}

/// The rows of a DLL, whatever the case of its name, from the oldest CUDA.
pub(super) fn rows_of_dll(name: &str) -> Vec<Row> {
    rows_in(DLLS_TABLE, &name.to_lowercase())
}

/// The rows of a library of either system, if it may be NVIDIA's.
fn nvidias_rows(name: &str) -> Vec<Row> {
    if has_extension(name, &["dll"]) {
        rows_of_dll(name)
    } else if name.starts_with("libcu") || name.starts_with("libn") {
        rows_of(name)
    } else {
        // The prefixes spare the system's own libraries a pass through the table.
        Vec::new()
    }
}

/// Of a library's rows, the one for a build's CUDA major, and whether that choice is certain.
pub(super) fn choose(rows: &[Row], major: Option<u32>) -> (Option<Row>, bool) {
    let for_major = |major| rows.iter().find(|row| row.cuda == major);
    let certain = for_major(major).or(rows.first().filter(|_| rows.len() == 1));
    (certain.or(for_major(Some(USUAL_CUDA))).or(rows.last()).copied(), certain.is_some())
}

impl Row {
    /// The product's name. The toolkit's has its major, if that is certain.
    pub(super) fn title(self, is_certain: bool) -> String {
        match self.cuda {
            Some(major) if self.product == TOOLKIT && is_certain => format!("{TOOLKIT} {major}"),
            _ => self.product.to_owned(),
        }
    }
}

/// Whether a library of this name comes with NVIDIA's driver.
pub(crate) fn is_the_drivers(name: &str) -> bool {
    nvidias_rows(name).iter().any(|row| row.product == DRIVER)
}

/// Whether a library of this name is NVIDIA's, and so does nothing without the driver.
pub(crate) fn uses_driver(name: &str) -> bool {
    nvidias_rows(name).iter().any(|row| row.cuda.is_some() || row.product == DRIVER)
}

/// The CUDA majors that have a library of this name.
fn majors(name: &str) -> BTreeSet<u32> {
    nvidias_rows(name).iter().filter_map(|row| row.cuda).collect()
}

/// The CUDA major that these names leave as the only one possible.
pub(crate) fn only_cuda<'all>(names: impl IntoIterator<Item = &'all str>) -> Option<u32> {
    let common =
        names.into_iter().map(majors).filter(|it| !it.is_empty()).reduce(|a, b| &a & &b)?;
    common.first().copied().filter(|_| common.len() == 1)
}

/// The oldest CUDA major that has a library of this name, if it is one of CUDA's.
pub(crate) fn oldest_cuda(name: &str) -> Option<u32> {
    majors(name).first().copied().or_else(|| {
        // The runtime's number is its CUDA major, also for one that is newer than the tables.
        let rest = name.strip_prefix("libcudart.so.").or(name.strip_prefix("cudart64_"))?;
        rest.split('.').next()?.parse().ok().filter(|major| (10..50).contains(major))
    })
}

/// The names of the same library in other majors of its product, each with its row.
pub(super) fn other_majors(soname: &str) -> Vec<(String, Row)> {
    let Some((stem, _)) = soname.split_once(".so.") else { return Vec::new() };
    let renamed = |row: Row| {
        let mut patterns = row.names.split(' ').filter_map(|it| it.split_once(".so."));
        let (_, version) = patterns.find(|(pattern, _)| matches(pattern, stem))?;
        Some((format!("{stem}.so.{version}"), row))
    };
    rows(LIBRARIES_TABLE).filter_map(renamed).filter(|(name, _)| name != soname).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_all_its_columns() {
        for (table, columns) in [(LIBRARIES_TABLE, 7), (DLLS_TABLE, 4)] {
            let whole = table.lines().filter(|line| line.split('|').count() == columns);
            // One comment names the columns.
            assert_eq!(whole.count(), rows(table).count() + 1);
        }
    }

    /// `choose` takes the last row for the newest.
    #[test]
    fn a_librarys_rows_go_from_the_oldest_cuda_and_have_each_once() {
        for table in [LIBRARIES_TABLE, DLLS_TABLE] {
            for name in rows(table).flat_map(|row| row.names.split(' ')) {
                assert!(rows_in(table, name).is_sorted_by(|a, b| a.cuda < b.cuda), "{name}");
            }
        }
    }

    #[test]
    fn each_of_nvidias_libraries_is_known_by_its_name() {
        let all = rows(LIBRARIES_TABLE).chain(rows(DLLS_TABLE));
        let nvidias = all.filter(|row| row.cuda.is_some() || row.product == DRIVER);
        assert!(nvidias.flat_map(|row| row.names.split(' ')).all(uses_driver));
        assert_eq!(oldest_cuda("CUBLAS64_13.DLL"), Some(13));
    }

    #[test]
    fn apt_gets_the_newest_release_that_the_table_of_drivers_knows() {
        let newest = include_str!("../../../model/data/drivers.txt").lines().last().unwrap();
        let (major, minor) = newest.split(' ').next().unwrap().split_once('.').unwrap();
        let toolkit = rows(LIBRARIES_TABLE)
            .filter(|row| row.product == TOOLKIT && row.cuda == major.parse().ok());
        let packages: Vec<&str> = toolkit.filter_map(|row| row.packages[APT]).collect();
        assert!(!packages.is_empty());
        assert!(
            packages.iter().all(|it| it.ends_with(&format!("-{major}-{minor}"))),
            "{packages:?}"
        );
    }

    #[test]
    fn a_sonames_number_is_not_taken_for_the_cuda_major() {
        let major = |names: &str| only_cuda(names.split(' '));
        assert_eq!(major("libcufft.so.11"), Some(12));
        assert_eq!(major("libcurand.so.10 libc.so.6"), None);
        assert_eq!(major("libcusolver.so.11 libcusparse.so.12 libcudnn_ops.so.9"), Some(12));
        assert_eq!(major("libcudart.so.11.0 libcudart.so.12"), None);
    }
}
