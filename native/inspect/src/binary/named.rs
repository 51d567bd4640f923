//! Turns what the user named into paths.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::names::{has_extension, is_named_like_code};
use super::unread::Unread;
use super::walk::ScanError;

const CLASS_PATH_SEPARATOR: char = if cfg!(windows) { ';' } else { ':' };

/// The paths that `named` stands for: itself, the entries of a class path, or the jars of `lib/*`.
///
/// A file that has the literal name always wins. An entry that does not exist is kept, although
/// Java would pass over it, so that the reader reports it.
pub(crate) fn expand(
    named: &Path,
    exists: &dyn Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, ScanError> {
    let refuse =
        |unread: Unread| Err(ScanError { path: named.display().to_string(), cause: unread.into() });
    let Some(text) = named.to_str() else { return Ok(vec![named.to_owned()]) };
    if exists(named) {
        return unread_file(named).map_or_else(|| Ok(vec![named.to_owned()]), refuse);
    }
    if let Some((archive, _)) = text.split_once("!/")
        && archive.contains(CLASS_PATH_SEPARATOR)
        && exists(archive.as_ref())
    {
        return Ok(vec![named.to_owned()]);
    }
    // A build script easily leaves an empty entry, and never means the working directory by it.
    let entries: Vec<&str> = text.split(CLASS_PATH_SEPARATOR).filter(|it| !it.is_empty()).collect();
    let is_path =
        |entry: &&str| entry.ends_with('*') || is_named_like_code(entry) || exists(entry.as_ref());
    let is_class_path = entries.iter().any(is_path);
    match unread_name(text) {
        Some(Unread::Url) => refuse(Unread::Url),
        _ if is_class_path => Ok(entries.iter().flat_map(|it| jars_of(it, exists)).collect()),
        Some(unread) => refuse(unread),
        None => Ok(vec![named.to_owned()]),
    }
}

/// Expands Java's wildcard, which stands for the jars that lie directly in a folder. A folder that
/// shows no jars stands for itself, as does one of an image, whose files are not this machine's.
fn jars_of(entry: &str, exists: &dyn Fn(&Path) -> bool) -> Vec<PathBuf> {
    let path = Path::new(entry);
    let folder = match path.parent() {
        Some(folder) if path.ends_with("*") && !exists(path) => folder,
        _ => return vec![path.to_owned()],
    };
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let list = || fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>();
    let mut jars = list().unwrap_or_default();
    jars.retain(|path| path.extension().is_some_and(|it| it == "jar" || it == "JAR"));
    if jars.is_empty() || !jars.iter().all(|jar| exists(jar)) {
        return vec![folder.to_owned()];
    }
    jars.sort_unstable();
    jars
}

/// What a file is that is worth a word only if the user named it. Every jar has a `pom.xml`, and
/// many folders have compressed data.
fn unread_file(named: &Path) -> Option<Unread> {
    match named.file_name()?.to_str()? {
        name if name == "pom.xml" || has_extension(name, &["pom"]) => Some(Unread::MavenProject),
        name if name.ends_with(".gradle.kts") || name.ends_with("build.gradle") => {
            Some(Unread::GradleProject)
        }
        name if has_extension(name, &["xz"]) => Some(Unread::Xz),
        name if has_extension(name, &["bz2"]) => Some(Unread::Bzip2),
        _ => None,
    }
}

/// What a text looks like that names no file.
fn unread_name(text: &str) -> Option<Unread> {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-+@".contains(c))
    };
    let is_repository = |name: &str| name.split(['/', ':']).all(is_word);
    if text.starts_with("http://") || text.starts_with("https://") {
        return Some(Unread::Url);
    }
    match text.trim_start_matches("docker://").rsplit_once(':')? {
        // One letter before the colon is a drive of Windows.
        (name, last) if name.len() < 2 || !is_word(last) || !is_repository(name) => None,
        (name, _) if name.contains(':') && !name.contains(['/', '@']) => Some(Unread::Coordinates),
        _ => Some(Unread::ImageName),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Expands a text in which `|` is the class path's separator.
    fn among(files: &[&str], named: &str) -> Result<Vec<String>, Option<Unread>> {
        let native = |text: &str| text.replace('|', &CLASS_PATH_SEPARATOR.to_string());
        let exists = |path: &Path| files.iter().any(|file| path == Path::new(&native(file)));
        let shown = |path: &PathBuf| path.display().to_string().replace(CLASS_PATH_SEPARATOR, "|");
        let paths = expand(native(named).as_ref(), &exists).map_err(|it| Unread::of(&it.cause))?;
        Ok(paths.iter().map(shown).collect())
    }

    #[test]
    fn a_class_path_is_split_unless_a_file_has_its_name() {
        assert_eq!(among(&["a.jar"], "a.jar||gone.jar|").unwrap(), ["a.jar", "gone.jar"]);
        assert_eq!(among(&["lib"], "lib|classes").unwrap(), ["lib", "classes"]);
        assert_eq!(among(&["a.jar"], "a.jar!/b.jar|c.jar").unwrap(), ["a.jar!/b.jar", "c.jar"]);
        assert_eq!(among(&["a|b.jar"], "a|b.jar").unwrap(), ["a|b.jar"]);
        assert_eq!(among(&["a|b.jar"], "a|b.jar!/c.jar").unwrap(), ["a|b.jar!/c.jar"]);
    }

    #[test]
    fn a_wildcard_stands_for_the_jars_directly_in_its_folder() {
        let top = tempfile::tempdir().unwrap();
        let lib = top.path().join("my lib é");
        fs::create_dir_all(lib.join("old")).unwrap();
        for name in ["b.JAR", "a.jar", "notes.txt", "old/c.jar"] {
            fs::write(lib.join(name), "").unwrap();
        }
        let wildcard = lib.join("*");
        assert_eq!(
            expand(&wildcard, &Path::exists).unwrap(),
            ["a.jar", "b.JAR"].map(|it| lib.join(it))
        );
        assert_eq!(expand(&wildcard, &|path| path == lib).unwrap(), [lib.as_path()]);
        assert_eq!(among(&[], "image.tar!/app/lib/*").unwrap(), ["image.tar!/app/lib"]);
    }

    #[test]
    fn what_only_leads_to_files_is_told_from_a_missing_file() {
        for (named, unread) in [
            ("org.jcuda:jcuda:12.0.0", Unread::Coordinates),
            ("org.jcuda:jcuda-natives:12.0.0:jar:linux-x86_64", Unread::Coordinates),
            ("nvidia/cuda:12.4", Unread::ImageName),
            ("ubuntu:latest", Unread::ImageName),
            ("localhost:5000/app:1", Unread::ImageName),
            ("docker://app:1@sha256:0a", Unread::ImageName),
            ("https://example.org/a.jar", Unread::Url),
            ("app/pom.xml", Unread::MavenProject),
            ("build.gradle.kts", Unread::GradleProject),
        ] {
            assert_eq!(among(&["app/pom.xml", "build.gradle.kts"], named), Err(Some(unread)));
        }
        for missing in ["", "lib", "pom.xml", "target/a.jar", "/opt/a:1"] {
            assert_eq!(among(&[], missing).unwrap(), [missing.replace(CLASS_PATH_SEPARATOR, "|")]);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_expands_to_nothing(named in "[a:;|/!*.é]{0,12}(\\.jar)?") {
            prop_assert!(!matches!(among(&["a"], &named), Ok(paths) if paths.is_empty()));
        }
    }
}
