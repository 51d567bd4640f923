//! Reads glibc's `ld.so.cache`, whose layout is in `sysdeps/generic/dl-cache.h`.

use std::ffi::CStr;

const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
const HEADER_SIZE: usize = 48;
const ENTRY_SIZE: usize = 24;
const NAME_IN_ENTRY: usize = 4;
const PATH_IN_ENTRY: usize = 8;

/// One line of `ldconfig -p`.
pub struct Entry<'file> {
    /// The kind of library and its processor, as `FLAG_ELF_LIBC6 | FLAG_X8664_LIB64`.
    pub flags: usize,
    /// The name that the loader looks up.
    pub name: &'file str,
    /// The file that it then opens.
    pub path: &'file str,
}

/// The entries, in the loader's order. A damaged cache gives those that can be read.
pub fn entries(file: &[u8]) -> Vec<Entry<'_>> {
    // Before glibc 2.32, a table in an older format comes first.
    let Some(start) = file.windows(MAGIC.len()).position(|window| window == MAGIC) else {
        return Vec::new();
    };
    let cache = &file[start..];
    let records = cache.get(HEADER_SIZE..).unwrap_or_default().chunks_exact(ENTRY_SIZE);
    let entry = |record| {
        let text =
            |at| CStr::from_bytes_until_nul(cache.get(word(record, at)?..)?).ok()?.to_str().ok();
        Some(Entry {
            flags: word(record, 0)?,
            name: text(NAME_IN_ENTRY)?,
            path: text(PATH_IN_ENTRY)?,
        })
    };
    records.take(word(cache, MAGIC.len()).unwrap_or(0)).filter_map(entry).collect()
}

/// The libraries' paths, in the loader's order.
pub(crate) fn paths(file: &[u8]) -> Vec<&str> {
    entries(file).into_iter().map(|entry| entry.path).collect()
}

fn word(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    fn agrees_with_ldconfig() {
        let printed = std::process::Command::new("/sbin/ldconfig").arg("-p").output().unwrap();
        let printed = String::from_utf8(printed.stdout).unwrap();
        let expected: Vec<_> =
            printed.lines().filter_map(|line| Some(line.split_once(" => ")?.1)).collect();
        assert!(!expected.is_empty());
        assert_eq!(paths(&std::fs::read("/etc/ld.so.cache").unwrap()), expected);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_cache_gives_no_more_than_it_has_room_for(
            rest in prop::collection::vec(prop_oneof![Just(0u8), any::<u8>()], 0..200),
        ) {
            let file = [MAGIC, &rest].concat();
            prop_assert!(paths(&file).len() <= file.len() / ENTRY_SIZE);
        }
    }
}
