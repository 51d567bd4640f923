//! Reads the options with which the running kernel was built.

use miniz_oxide::inflate::decompress_to_vec_with_limit;

use crate::system::Tree;

/// A real configuration is about 300 KiB.
const LARGEST: usize = 4 << 20;
/// The kernel packs its own copy with `gzip -n`, whose header has no name, and so has this length.
const GZIP_HEADER: usize = 10;

/// Whether an option is built in. It is `None` where the configuration cannot be read.
pub(super) fn has(tree: &Tree, release: Option<&str>, option: &str) -> Option<bool> {
    let read = |path: &str| tree.read_start(&tree.find(path)?, LARGEST as u64);
    let config = match read("/proc/config.gz") {
        Some(packed) => decompress_to_vec_with_limit(packed.get(GZIP_HEADER..)?, LARGEST).ok()?,
        None => read(&format!("/boot/config-{}", release?))?,
    };
    let (config, wanted) = (String::from_utf8_lossy(&config), format!("{option}=y"));
    config.contains("CONFIG_").then(|| config.lines().any(|line| line == wanted))
}

#[cfg(test)]
mod tests {
    use miniz_oxide::deflate::compress_to_vec;

    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn the_kernels_own_copy_is_believed_and_a_damaged_one_shows_nothing() {
        let config = &b"CONFIG_A=y\n# CONFIG_B is not set\n"[..];
        let packed =
            [&b"\x1f\x8b\x08\0\0\0\0\0\x02\x03"[..], &compress_to_vec(config, 9), &[0; 8]].concat();
        let files = Files::of(&[("/boot/config-6.1", "CONFIG_B=y")]);
        let option = |name| has(&files.tree(), Some("6.1"), name);
        assert_eq!(option("CONFIG_B"), Some(true));
        files.write("/proc/config.gz", &packed);
        assert_eq!((option("CONFIG_A"), option("CONFIG_B")), (Some(true), Some(false)));
        files.write("/proc/config.gz", &packed[..packed.len() / 2]);
        assert_eq!(option("CONFIG_B"), None);
    }
}
