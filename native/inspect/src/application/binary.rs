//! One file of an application that holds machine code or GPU code.

use std::path::PathBuf;

use super::platform::Built;
use super::recognise::Links;
use crate::binary::names::{file_name, is_named_like_a_library};
use crate::fatbin;

/// The words by which a file's name says which platform it is for, without their digits.
const PLATFORM_WORDS: [&str; 20] = [
    "linux", "windows", "win", "osx", "macos", "macosx", "mac", "darwin", "musl", "gnu", "x", "i",
    "amd", "arm", "armv", "aarch", "ppc", "ppcle", "riscv", "sx",
];

/// A library, a program, or a file of GPU code.
#[derive(Clone)]
pub(crate) struct Binary {
    /// Its path. `!/` separates an archive from a path inside it.
    pub(crate) path: String,
    /// The other paths that lead to it through the links of a tar file.
    pub(crate) aliases: Vec<String>,
    /// The outermost archive around it.
    pub(crate) archive: Option<PathBuf>,
    /// The innermost archive is a zip file, from which the application unpacks what it needs.
    pub(crate) is_in_jar: bool,
    /// The user named this very file.
    pub(crate) is_named: bool,
    /// It only lies in an archive beside the library that the user named, and so is ignored.
    pub(crate) is_beside: bool,
    /// A library that the user left out is not judged, but can still meet another's need.
    pub(crate) is_ignored: bool,
    pub(crate) is_program: bool,
    pub(crate) built: Built,
    pub(crate) links: Links,
    /// Its GPU code, if it has any and that was read.
    pub(crate) code: Option<fatbin::Library>,
}

impl Binary {
    /// Its file's name, in lower case if it is Windows'.
    pub(crate) fn name(&self) -> String {
        let name = self.folder_and_name().1;
        if name.contains(".so") { name.to_owned() } else { name.to_lowercase() }
    }

    /// The path up to its last separator, and the rest.
    pub(crate) fn folder_and_name(&self) -> (&str, &str) {
        self.path.split_at(self.path.rfind(file_name(&self.path)).unwrap_or(0))
    }

    /// The path of the innermost archive, and the path inside that.
    pub(crate) fn archive_and_entry(&self) -> Option<(&str, &str)> {
        self.path.rsplit_once("!/").filter(|_| self.archive.is_some())
    }

    pub(crate) fn is_in_wheel(&self) -> bool {
        self.archive_and_entry().is_some_and(|(archive, _)| archive.ends_with(".whl"))
    }

    /// Whether it is a question if it loads. A program that merely lies in a folder is not.
    pub(crate) fn is_loaded(&self) -> bool {
        let is_wanted = !self.is_program || self.is_named || is_named_like_a_library(&self.path);
        is_wanted && self.built != Built::Anywhere
    }

    /// The name by which other libraries ask for it.
    pub(crate) fn soname(&self) -> String {
        match &self.links {
            Links::Elf(dynamic) => dynamic.soname.clone().unwrap_or_else(|| self.name()),
            _ => self.name(),
        }
    }

    /// The names of the libraries that it asks for itself.
    pub(crate) fn needed(&self) -> Vec<String> {
        match &self.links {
            Links::Elf(dynamic) => dynamic.needed.clone(),
            Links::Dll(dll) => dll.imports.iter().map(|it| it.dll.to_lowercase()).collect(),
            Links::Unread => Vec::new(),
        }
    }

    /// What its name has in common with those of its builds for other platforms.
    pub(crate) fn stem(&self) -> String {
        stem(self.folder_and_name().1)
    }
}

fn stem(name: &str) -> String {
    let lower = name.to_lowercase();
    let ends = [".so", ".dll", ".dylib", ".jnilib", ".pyd", ".exe", ".cpython-", ".cp3", ".abi3"];
    let end = ends.iter().filter_map(|end| lower.find(end)).min().unwrap_or(lower.len());
    let letters = lower[..end].replace(|c: char| c.is_ascii_digit(), "");
    let words = letters.trim_start_matches("lib").split(|c: char| !c.is_alphabetic());
    // The first word always counts, so that `libx` and `libi` differ.
    let is_kept = |&(at, word): &(usize, &str)| at == 0 || !PLATFORM_WORDS.contains(&word);
    words.enumerate().filter(is_kept).map(|(_, word)| word).collect()
}

#[cfg(test)]
mod tests {
    use super::stem;

    #[test]
    fn the_builds_of_one_library_share_a_stem() {
        for names in [
            "libcudart.so.12 cudart64_12.dll",
            "libJCudaDriver-12.0.0-linux-x86_64.so JCudaDriver-12.0.0-windows-x86_64.dll",
            "libopencv_core.so.4.3 opencv_core430.dll libopencv_core.4.3.dylib",
            "librocksdbjni-linux64.so librocksdbjni-linux-ppc64le-musl.so librocksdbjni-osx-arm64.jnilib",
            "libnetty_transport_native_epoll_x86_64.so libnetty_transport_native_epoll_aarch_64.so",
        ] {
            let stems: Vec<String> = names.split(' ').map(stem).collect();
            assert!(stems.iter().all(|it| *it == stems[0]), "{stems:?}");
        }
        assert_ne!(stem("libnetty_native_epoll_x86_64.so"), stem("libnetty_native_kqueue.jnilib"));
    }
}
