//! Finds sections by name, in the way that ELF files and Windows' files share.

use std::collections::BTreeMap;
use std::io;

use super::limits;
use super::span::{Span, fault};

/// Finds each offset in a string table at which a `wanted` name starts, and maps it to that name's
/// index in `wanted`.
///
/// Searching takes no memory, however large the table. A name may occur more than once, since a
/// symbol can end with it.
pub(crate) fn name_offsets(strings: Span, wanted: &[&str]) -> io::Result<BTreeMap<u64, usize>> {
    let mut offsets = BTreeMap::new();
    for (index, name) in wanted.iter().enumerate() {
        let (name, mut from) = (format!("{name}\0"), 0);
        while let Some(offset) = strings.find(name.as_bytes(), from)? {
            offsets.insert(offset, index);
            check_count(offsets.len())?;
            from = offset + 1;
        }
    }
    Ok(offsets)
}

pub(crate) fn check_count(sections: usize) -> io::Result<()> {
    if sections > limits::SECTIONS {
        return Err(limits::past("65,536 sections of GPU code in a file"));
    }
    Ok(())
}

/// Sorts sections into the file's order, and fails if two overlap. Overlapping sections would let a
/// small file take a long time to read.
pub(crate) fn sort_apart(sections: &mut Vec<(usize, Span)>) -> io::Result<()> {
    sections.retain(|(_, section)| section.len > 0);
    sections.sort_unstable_by_key(|(_, section)| section.start);
    match sections.windows(2).find(|pair| pair[0].1.start + pair[0].1.len > pair[1].1.start) {
        Some(pair) => {
            Err(fault(format!("corrupt: sections overlap at offset {}", pair[1].1.start)))
        }
        None => Ok(()),
    }
}
