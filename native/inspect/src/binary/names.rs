//! What a file's name says, and the patterns that choose files by name.

use std::io;

use gpufacts_watch::glob::matches;

use super::elf;
use super::span::{Span, fault};

/// The last name in a path. One on Windows has backslashes up to an archive, and slashes within it.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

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
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] | [0xfe, 0xed, 0xfa, 0xce | 0xcf, ..] => true,
        // Apple's universal binaries start with the same bytes as a class file, so the name decides.
        [0xca, 0xfe, 0xba, 0xbe, ..] => is_named_like_a_library(name),
        _ => false,
    }
}

/// Whether an entry is named like a kind of file that a scan reads.
pub(super) fn is_named_like_code(name: &str) -> bool {
    let extensions =
        ["so", "dll", "pyd", "a", "lib", "o", "obj", "fatbin", "cubin", "ptx", "jar", "whl", "zip"];
    name.contains(".so.") || has_extension(name, &extensions)
}

/// Whether a file is named like a shared library of any system.
pub(crate) fn is_named_like_a_library(name: &str) -> bool {
    has_extension(unversioned(name), &["so", "dll", "pyd", "dylib", "jnilib"])
}

/// Whether a file is named like a library that a JVM on Linux or Windows loads.
pub(crate) fn is_named_like_so_or_dll(name: &str) -> bool {
    has_extension(unversioned(name), &["so", "dll"])
}

pub(super) fn is_named_like_tar(name: &str) -> bool {
    let (inner, _) = name.rsplit_once('.').unwrap_or_default();
    has_extension(name, &["tar", "tgz"])
        || has_extension(name, &["gz", "zst"]) && has_extension(inner, &["tar"])
}

fn is_named_like_an_archive(name: &str) -> bool {
    has_extension(name, &["jar", "war", "ear", "aar", "whl", "zip"]) || is_named_like_tar(name)
}

/// If a file is named like a library or an archive and is rightly something else, the sentence that
/// says what.
pub(crate) fn other_format(content: Span, name: &str) -> io::Result<Option<&'static str>> {
    let is_library = is_named_like_a_library(name);
    if !is_library && !is_named_like_an_archive(name) {
        return Ok(None);
    }
    let head = content.head(4096)?;
    let text = str::from_utf8(&head).unwrap_or_default();
    let is_script_command = |line: &str| {
        let command = line.split_once('(').map(|(command, _)| command.trim());
        matches!(command, Some("GROUP" | "INPUT" | "OUTPUT_FORMAT"))
    };
    Ok(Some(match head[..] {
        [0, 5, 0x16, 7, ..] => "It holds the attributes that macOS keeps beside a file.",
        _ if !is_library => return Ok(None),
        [1, 0xdf | 0xf7, ..] => "It is for AIX.",
        _ if head.starts_with(b"<bigaf>\n") => "It is for AIX.",
        [2, 0x0b | 0x10 | 0x14, 1, 0x0d | 0x0e, ..] => "It is for HP-UX.",
        // This is "IEWP" in EBCDIC.
        [0xc9, 0xc5, 0xe6, 0xd7, ..] => "It is for z/OS.",
        [0, b'a', b's', b'm', ..] => "It is for WebAssembly.",
        _ if text.lines().any(is_script_command) => "It is a linker script.",
        // A zip file stores a link as the text of its target.
        _ if name.contains("!/")
            && is_named_like_a_library(text)
            && !text.contains([' ', '\n']) =>
        {
            "It is a link that was stored as text."
        }
        _ => return Ok(None),
    }))
}

/// Fails for a file that no reader knew and that is named like a library, an archive or GPU code,
/// unless it is of [another format](other_format).
pub(super) fn refuse_remains_of_library(content: Span, name: &str) -> io::Result<()> {
    let kind = match () {
        () if is_named_like_a_library(name) => "a library",
        () if is_named_like_an_archive(name) => "an archive",
        () if has_extension(name, &["fatbin", "cubin"]) => "GPU code",
        () => return Ok(()),
    };
    match content.head(64)? {
        _ if other_format(content, name)?.is_some() => Ok(()),
        head if elf::MAGIC.starts_with(&head) => Err(fault("cut off: it is empty, or nearly")),
        head if head.iter().all(|&byte| byte == 0) => Err(fault("corrupt: it starts with zeros")),
        head if head.starts_with(b"version https://git-lfs") => {
            Err(fault("a Git LFS pointer, and not the library itself"))
        }
        head if head.trim_ascii_start().starts_with(b"<") => {
            Err(fault(format!("a web page or other markup, and not {kind}")))
        }
        head => {
            let start = head[..head.len().min(16)].escape_ascii();
            Err(fault(format!("named like {kind} and is none: it starts with \"{start}\"")))
        }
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
