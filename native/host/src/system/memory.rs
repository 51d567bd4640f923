//! The system's own memory, which some GPUs share.

use super::{Tree, field};

/// The system's memory in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Memory {
    pub(crate) total: u64,
    /// What a new program could get, which includes the cache that the kernel would give up.
    pub(crate) available: u64,
}

impl Tree {
    /// The figures of `/proc/meminfo`, where the system has that file.
    pub(crate) fn memory(&self) -> Option<Memory> {
        parse(&self.text("/proc/meminfo")?)
    }
}

fn parse(meminfo: &str) -> Option<Memory> {
    let bytes =
        |name| field(meminfo, name)?.strip_suffix(" kB")?.parse::<u64>().ok()?.checked_mul(1024);
    let total = bytes("MemTotal")?;
    Some(Memory { total, available: bytes("MemAvailable")?.min(total) })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reclaimable_cache_counts_as_available() {
        let text = "MemTotal:   128 kB\nMemFree:   2 kB\nMemAvailable:   100 kB\n";
        assert_eq!(parse(text), Some(Memory { total: 128 << 10, available: 100 << 10 }));
        assert_eq!(parse("MemTotal:   128 kB\nMemFree:   2 kB\n"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_gives_more_available_than_there_is(
            text in "MemTotal: +[0-9]{0,21} kB\nMemAvailable: +-?[0-9]{0,21} kB",
        ) {
            prop_assert!(parse(&text).is_none_or(|memory| memory.available <= memory.total));
        }
    }
}
