//! Why a library cannot be opened.

/// The system's loader could not open a library. The text is the loader's own, and names the file.
#[derive(Debug, Clone, thiserror::Error)]
pub enum LoadError {
    /// There is no library of that name for this process.
    #[error("{0}")]
    Absent(String),
    /// There is one, and it does not load.
    #[error("{0}")]
    Unloadable(String),
}

impl LoadError {
    /// Classifies what the loader said when it was asked for `name`. It gives nothing but text, so
    /// this is the one place that reads it.
    pub(crate) fn from_loader(name: &str, words: String) -> Self {
        if means_absence(name, &words) { Self::Absent(words) } else { Self::Unloadable(words) }
    }
}

/// glibc starts with the name that was asked for if it found no file, and else with the path of the
/// file or the name of a missing dependency. It also passes over a 32-bit library.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn means_absence(name: &str, words: &str) -> bool {
    // A JVM sets the locale, so both this and the loader's words may be translated.
    // SAFETY: for a known error, the result is a constant C string.
    let no_such_file = unsafe { std::ffi::CStr::from_ptr(libc::strerror(libc::ENOENT)) };
    words.starts_with(&format!("{name}: "))
        && (words.ends_with(&*no_such_file.to_string_lossy()) || words.contains("ELFCLASS32"))
}

/// On Windows only a file that was found is opened, by its path. On the other systems the loader's
/// words have no known form, and no NVIDIA driver exists that could be damaged.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn means_absence(name: &str, _words: &str) -> bool {
    !std::path::Path::new(name).has_root()
}

#[cfg(test)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod tests {
    use super::*;

    #[test]
    fn only_a_library_that_was_not_found_is_absent() {
        let missing = "cannot open shared object file: No such file or directory";
        for (words, is_absent) in [
            (format!("libcuda.so.1: {missing}"), true),
            ("libcuda.so.1: wrong ELF class: ELFCLASS32".to_owned(), true),
            ("/usr/lib/libcuda.so.1: invalid ELF header".to_owned(), false),
            ("lib/libcuda.so.1: invalid ELF header".to_owned(), false),
            ("libcuda.so.1: file too short".to_owned(), false),
            (format!("libnvrm_gpu.so: {missing}"), false),
        ] {
            let error = LoadError::from_loader("libcuda.so.1", words);
            assert_eq!(matches!(error, LoadError::Absent(_)), is_absent, "{error}");
        }
    }
}
