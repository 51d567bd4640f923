//! Which product a DLL belongs to, from `data/dlls.txt`.

use gpufacts_watch::glob::matches;

use crate::needs::products::{DRIVER, only_common};

pub(super) const VISUAL_CPP: &str = "the Visual C++ runtime";
pub(super) const DEBUG_RUNTIME: &str = "Visual Studio's debug runtime";
pub(super) const ZLIB: &str = "zlib";

/// One row of the table.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Row {
    pub(super) product: &'static str,
    pub(super) cuda: Option<u32>,
    pub(super) wheel: Option<&'static str>,
}

/// The rows that match a DLL's name, whatever its case, with the oldest CUDA first.
pub(super) fn rows_of(name: &str) -> Vec<Row> {
    let (name, table) = (name.to_lowercase(), gpufacts_model::DLLS_TABLE);
    let row = |line: &'static str| {
        let [names, product, cuda, wheel] = line.split('|').collect::<Vec<_>>()[..] else {
            return None;
        };
        let row =
            Row { product, cuda: cuda.parse().ok(), wheel: Some(wheel).filter(|&it| it != "-") };
        names.split(' ').any(|pattern| matches(pattern, &name)).then_some(row)
    };
    table.lines().filter(|line| !line.starts_with('#')).filter_map(row).collect()
}

/// Whether a DLL of this name is the driver's, or opens the driver at its first call.
pub(super) fn uses_driver(name: &str) -> bool {
    rows_of(name).iter().any(|row| row.cuda.is_some() || row.product == DRIVER)
}

/// Whether `jvm.dll`, or a library that it always loads, imports this DLL.
pub(super) fn is_loaded_by_the_jvm(name: &str) -> bool {
    ["vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"].contains(&name)
}

/// The CUDA major that these names leave as the only one possible.
pub(in crate::needs) fn cuda_major<'all>(names: impl Iterator<Item = &'all str>) -> Option<u32> {
    only_common(names.map(|name| rows_of(name).iter().filter_map(|row| row.cuda).collect()))
}
