//! Finds and judges the jars that hold the native libraries of a Java class.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::Judge;
use crate::binary::names::{file_name, has_extension};
use crate::binary::walk::ScanError;
use crate::needs::{Needs, Search, Setting};

/// Where this JVM found a class.
#[derive(Debug, Clone)]
pub struct ClassOrigin {
    /// The URL of the jar or folder that holds the class.
    pub url: String,
    /// The URLs of the jars that the class's loader sees, or of a resource in each.
    pub class_path: Vec<String>,
}

impl ClassOrigin {
    /// Judges the class's jar for this process.
    ///
    /// Many projects keep their libraries apart from their classes, as in `jcuda-natives` beside
    /// `jcuda`. So a jar with no library stands for the jars whose names start with the same word.
    pub fn needs(&self, search: Option<&Search>) -> Result<Needs, ScanError> {
        let judge = |jars: &[String], with: Vec<String>| {
            let with = with.into_iter().map(PathBuf::from).collect();
            let setting = Setting {
                with,
                in_this_process: true,
                search: search.cloned(),
                ..Setting::default()
            };
            let jars: Vec<PathBuf> = jars.iter().map(PathBuf::from).collect();
            Judge::new(&setting, &|_, _, _| ())?.needs(&jars, &|_, _, _| ())
        };
        let own = path_of(&self.url).ok_or_else(|| ScanError {
            path: self.url.clone(),
            cause: io::Error::new(ErrorKind::InvalidInput, "not a local jar or folder"),
        })?;
        let mut others = self.jars_besides(&own);
        let mut judged = vec![own.clone()];
        let mut needs = judge(&judged, Vec::new())?;
        if needs.libraries.is_empty() && has_extension(&own, &["jar"]) {
            judged.extend(others.extract_if(.., |jar| first_word(jar) == first_word(&own)));
            needs = judge(&judged, Vec::new())?;
        }
        if needs.loads || needs.libraries.is_empty() || others.is_empty() {
            return Ok(needs);
        }
        // Another jar may bring what is missing, as OpenBLAS's does for OpenCV. Reading them all is
        // slow, so it comes last, and a fault in a jar that nobody asked about spoils nothing.
        Ok(judge(&judged, others).unwrap_or(needs))
    }

    /// Each other jar of the class path once, without a fat jar that holds `own`.
    fn jars_besides(&self, own: &str) -> Vec<String> {
        let mut names =
            HashSet::from([file_name(own).to_owned(), file_name(outermost(own)).to_owned()]);
        let mut jars: Vec<String> = self.class_path.iter().filter_map(|url| path_of(url)).collect();
        jars.retain(|jar| {
            has_extension(jar, &["jar"])
                && Path::new(outermost(jar)).is_file()
                && names.insert(file_name(jar).to_owned())
        });
        jars
    }
}

/// The path of the folder or innermost jar in a class loader's URL, with `!/` after an outer jar.
fn path_of(url: &str) -> Option<String> {
    let inner = url.strip_prefix("jar:").unwrap_or(url);
    let path = match inner.split_once(':')? {
        ("file", path) => path.to_owned(),
        // Spring Boot has its own scheme from 3.2, and writes the first separator backwards.
        ("nested", path) => path.replacen("/!", "!/", 1),
        _ => return None,
    };
    let mut steps = path.split("!/");
    let mut path = steps.next()?.to_owned();
    for jar in steps.take_while(|step| has_extension(step, &["jar"])) {
        path.extend(["!/", jar]);
    }
    let path = percent_decode_str(&path).decode_utf8().ok()?;
    // `file:///a` has an empty host, and `file:/C:/a` has a slash before the drive.
    let path = path.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(&path);
    let has_drive = cfg!(windows) && path.starts_with('/') && path.get(2..3) == Some(":");
    Some(if has_drive { &path[1..] } else { path }.to_owned())
}

fn outermost(path: &str) -> &str {
    path.split("!/").next().unwrap_or(path)
}

fn first_word(jar: &str) -> Option<&str> {
    file_name(jar).split(['-', '_', '.']).next()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_class_loaders_url_gives_the_innermost_jar() {
        let nested = "/my app.jar!/BOOT-INF/lib/b.jar";
        for (url, path) in [
            ("file:/caf%c3%a9/a+b.jar", "/café/a+b.jar"),
            ("file:///100% a/classes/", "/100% a/classes/"),
            ("jar:file:/a.jar!/META-INF/MANIFEST.MF", "/a.jar"),
            ("jar:file:/my%20app.jar!/BOOT-INF/lib/b.jar!/", nested),
            ("jar:nested:/my%20app.jar/!BOOT-INF/lib/b.jar!/META-INF/MANIFEST.MF", nested),
            ("jar:nested:/app.jar/!BOOT-INF/classes/!/", "/app.jar"),
        ] {
            assert_eq!(path_of(url).as_deref(), Some(path));
        }
        assert_eq!(path_of("jrt:/java.sql"), None);
        assert_eq!(path_of("jar:https://example.org/a.jar!/"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn decoding_undoes_encoding(name in "[^/]{1,20}") {
            let encoded = percent_encoding::utf8_percent_encode(&name, percent_encoding::NON_ALPHANUMERIC);
            let path = path_of(&format!("jar:nested:/x{encoded}.jar/!b.jar!/"));
            prop_assert_eq!(path, Some(format!("/x{name}.jar!/b.jar")));
        }
    }
}
