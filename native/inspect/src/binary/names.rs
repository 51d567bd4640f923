//! What a file's name says, and the patterns that choose files by name.

use std::io;

use gpufacts_watch::glob::matches;

use super::elf;
use super::span::{Span, fault};

pub(crate) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    let found = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extensions.iter().any(|extension| extension.eq_ignore_ascii_case(found))
}

/// The name without the number that ends it, as in `libz.so.1.2` or the symbol version `GLIBC_2.17`.
pub(crate) fn unversioned(name: &str) -> &str {
    name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit())
}

/// Whether a file that starts with `head` is a library for macOS.
pub(crate) fn is_mach_o(head: &[u8], name: &str) -> bool {
    match head {
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => true,
        // Apple's universal binaries start with the same bytes as a class file, so the name decides.
        [0xca, 0xfe, 0xba, 0xbe, ..] => has_extension(name, &["dylib", "jnilib"]),
        _ => false,
    }
}

/// Whether an entry is named like a kind of file that a scan reads.
pub(super) fn is_named_like_code(name: &str) -> bool {
    let extensions =
        ["so", "dll", "pyd", "a", "lib", "o", "obj", "fatbin", "cubin", "ptx", "jar", "whl", "zip"];
    name.contains(".so.") || has_extension(name, &extensions)
}

/// Fails if a file that is named like a library or a jar is empty, starts with zeros or is a Git LFS
/// pointer, since that can only be a damaged library. Other content passes, because many such files
/// are rightly something else, such as a linker script or another system's build.
pub(super) fn refuse_remains_of_library(content: Span, name: &str) -> io::Result<()> {
    if !has_extension(unversioned(name), &["so", "dll", "pyd", "fatbin", "cubin", "jar", "whl"]) {
        return Ok(());
    }
    match content.head(64)? {
        head if elf::MAGIC.starts_with(&head) => Err(fault("cut off: it is empty, or nearly")),
        head if head.iter().all(|&byte| byte == 0) => Err(fault("corrupt: it starts with zeros")),
        head if head.starts_with(b"version https://git-lfs") => {
            Err(fault("a Git LFS pointer, and not the library itself"))
        }
        _ => Ok(()),
    }
}

/// Whether a user's pattern leaves out the file at `path`.
///
/// A pattern with a slash must match the end of the path. Any other pattern must match one name in
/// the path, at or after the byte offset `own_part`, where the file or folder that the user named
/// begins. That keeps a pattern from matching one of the folders above it by accident.
pub(super) fn leaves_out(pattern: &str, path: &str, own_part: usize) -> bool {
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    if pattern.contains('/') {
        let ends = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        return ends.chain([&*path]).any(|end| matches(pattern, end));
    }
    let mut names = path.get(own_part..).unwrap_or(&path).split('/');
    names.any(|name| matches(pattern, name.strip_suffix('!').unwrap_or(name)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_a_name_or_the_end_of_a_path() {
        let left_out = |pattern| leaves_out(pattern, "/opt/trt/a.jar!/linux/libtrt_x.so", 9);
        for pattern in ["*trt*", "linux", "a.jar", "linux/*.so", "*.jar!/*", "/opt/*"] {
            assert!(left_out(pattern), "{pattern}");
        }
        for pattern in ["trt", "opt", "libtrt", "inux/*.so", ""] {
            assert!(!left_out(pattern), "{pattern}");
        }
    }
}
