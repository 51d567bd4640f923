//! Reads what the JVM, the system's loader and popular projects say about a failed load. They give
//! only text, so this is the one place that looks at their words.

use crate::binary::names::is_named_like_so_or_dll;

/// What one line of a message shows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Clue<'text> {
    pub(super) line: &'text str,
    /// The path of the library that was being loaded, or only its name.
    pub(super) library: Option<&'text str>,
    pub(super) fault: Fault<'text>,
}

/// Why a load failed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Fault<'text> {
    /// The loader found no library of this name.
    Missing(&'text str),
    /// The message has the shape of [`Self::Missing`], in another language.
    PerhapsMissing(&'text str),
    /// The library at the path `giver` lacks a symbol version.
    Version {
        giver: &'text str,
        wanted: &'text str,
    },
    Symbol(&'text str),
    /// Windows found no DLL for an import, and does not say which.
    UnnamedDll,
    /// A DLL lacks a function, and Windows does not say which.
    UnnamedFunction,
    Initialiser,
    Mapping,
    StaticTls,
    ExecutableStack,
    OtherProcessor,
    Damaged,
    OtherClassLoader,
    /// A library did not load, and the message does not say why in words that are known.
    Unstated,
    /// ONNX Runtime could not open a provider, and gave the reason only to its log.
    OnlyLogged,
    /// There is no file at the path that was given.
    NoFile,
    /// A project's own loader found the library in no jar.
    NotInJars,
    /// DJL has no jar with the libraries, and could not download them.
    NotDownloaded,
    /// `System.loadLibrary` found no file.
    NotOnPath,
    /// A class failed to initialise before, and that error is lost.
    Earlier,
}

/// The words of glibc, HotSpot and Windows that need nothing picked out of them.
const OF_THE_SYSTEM: [(&str, Fault); 13] = [
    // HotSpot adds this to glibc's "No such file", which is what a file for another processor gets.
    ("(Possible cause: can't load", Fault::OtherProcessor),
    ("wrong ELF class", Fault::OtherProcessor),
    (".dll on a ", Fault::OtherProcessor),
    ("is not a valid Win32 application", Fault::OtherProcessor),
    ("failed to map segment", Fault::Mapping),
    ("in static TLS block", Fault::StaticTls),
    ("cannot enable executable stack", Fault::ExecutableStack),
    ("invalid ELF header", Fault::Damaged),
    ("file too short", Fault::Damaged),
    ("Can't find dependent libraries", Fault::UnnamedDll),
    ("The specified procedure could not be found", Fault::UnnamedFunction),
    ("(DLL) initialization routine failed", Fault::Initialiser),
    ("already loaded in another classloader", Fault::OtherClassLoader),
];

/// The words of failures in which the system's loader never saw a file.
const OF_JAVA_CODE: [(&str, Fault); 7] = [
    (" in class, module, and library paths", Fault::NotInJars), // JavaCPP
    ("No resource found with name '/lib/", Fault::NotInJars),   // JCuda
    ("Cannot download jni files", Fault::NotDownloaded),
    ("Failed to download PyTorch native library", Fault::NotDownloaded),
    ("Failed to save pytorch index file", Fault::NotDownloaded),
    (" in java.library.path", Fault::NotOnPath),
    ("Could not initialize class ", Fault::Earlier),
];

/// The line that says most. Of equals it is the first.
///
/// A project's loader tries several ways and reports them all. The way that got as far as the
/// system's loader shows the cause, and the others were never meant to work.
pub(super) fn best(messages: &[String]) -> Option<Clue<'_>> {
    // JCuda puts whole stack traces in its message.
    let lines = messages.iter().flat_map(|message| message.lines()).map(str::trim);
    lines.filter(|line| !line.starts_with("at ")).filter_map(read).min_by_key(|it| it.fault.rank())
}

impl Fault<'_> {
    fn rank(self) -> u8 {
        match self {
            Self::PerhapsMissing(_) | Self::Unstated | Self::OnlyLogged => 1,
            Self::NoFile | Self::NotInJars | Self::NotDownloaded => 2,
            Self::NotOnPath => 3,
            Self::Earlier => 4,
            _ => 0,
        }
    }
}

fn read(line: &str) -> Option<Clue<'_>> {
    let of_a_load = of_onnx_runtime(line).or_else(|| of_hotspot(line));
    let (library, fault) = match (of_a_load, find(&OF_JAVA_CODE, line)) {
        // The path in such a line is one that was searched, unless a wrapper has added the cause.
        (None | Some((_, Fault::Unstated)), Some(fault)) => (None, fault),
        _ => of_a_load?,
    };
    Some(Clue { line, library, fault })
}

fn find(table: &[(&str, Fault<'static>)], text: &str) -> Option<Fault<'static>> {
    table.iter().find(|(words, _)| text.contains(words)).map(|&(_, fault)| fault)
}

/// ONNX Runtime opens its providers itself, so the JVM's own words are not in its messages.
fn of_onnx_runtime(line: &str) -> Option<(Option<&str>, Fault<'_>)> {
    if let Some((_, rest)) = line.split_once("Failed to load library ")
        && let Some((library, said)) = rest.split_once(" with error: ")
    {
        return Some((Some(library), of_the_system(said).unwrap_or(Fault::Unstated)));
    }
    let quoted_after = |words: &str| line.split_once(words)?.1.split('"').next();
    let library =
        quoted_after("when trying to load \"").or_else(|| quoted_after("Error loading \""));
    let Some(library) = library.filter(|it| is_named_like_so_or_dll(it)) else {
        return line
            .ends_with(": Failed to load shared library")
            .then_some((None, Fault::OnlyLogged));
    };
    let code = line.split_once("failed with error ").or_else(|| line.split_once("(Error "));
    let code = code.and_then(|(_, rest)| rest.split([' ', ':']).next());
    let fault = match (quoted_after("which depends on \""), code) {
        (Some(name), Some("126")) => Fault::Missing(name),
        (_, Some("126")) => Fault::UnnamedDll,
        (_, Some("127")) => Fault::UnnamedFunction,
        (_, Some("193")) => Fault::OtherProcessor,
        (_, Some("1114")) => Fault::Initialiser,
        _ => Fault::Unstated,
    };
    Some((Some(library), fault))
}

/// HotSpot's message is the library's path, a colon, and what the system said. A wrapper may have
/// put its own words in front, and a later path is that of a dependency.
fn of_hotspot(line: &str) -> Option<(Option<&str>, Fault<'_>)> {
    if let Some((_, path)) = line.split_once("Can't load library: ") {
        return Some((Some(path), Fault::NoFile));
    }
    let library = line.split(": ").find(|part| is_absolute(part));
    match of_the_system(line) {
        Some(fault) => Some((library, fault)),
        // Any exception may be handed in, and most paths in messages are not those of libraries.
        None => {
            library.filter(|it| is_named_like_so_or_dll(it)).map(|_| (library, Fault::Unstated))
        }
    }
}

/// glibc's message is a library, a colon, what went wrong, and perhaps a colon and the reason.
fn of_the_system(said: &str) -> Option<Fault<'_>> {
    if let Some(fault) = find(&OF_THE_SYSTEM, said) {
        return Some(fault);
    }
    if let Some((_, rest)) = said.split_once("undefined symbol: ") {
        return rest.split([' ', ',']).next().map(Fault::Symbol);
    }
    if let Some((before, rest)) = said.split_once(": version `") {
        let (giver, (wanted, _)) = (before.rsplit(": ").next()?, rest.split_once("' not found")?);
        return Some(Fault::Version { giver, wanted });
    }
    let parts: Vec<&str> = said.split(": ").collect();
    let Some(at) = parts.iter().position(|&it| it == "cannot open shared object file") else {
        // The JVM takes on the user's locale, and glibc then translates its words.
        let [.., name, _, _] = parts[..] else { return None };
        let is_soname = name.starts_with("lib") && is_named_like_so_or_dll(name);
        return is_soname.then_some(Fault::PerhapsMissing(name));
    };
    let (&name, before) = parts[..at].split_last()?;
    Some(if parts.get(at + 1).is_some_and(|reason| !reason.starts_with("No")) {
        Fault::Unstated
    } else if is_absolute(name) && before.last().is_none_or(|&library| library == name) {
        Fault::NoFile
    } else {
        Fault::Missing(name)
    })
}

/// Whether it is an absolute path on Linux or on Windows.
pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..3).is_some_and(|it| it == ":\\" || it == ":/")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ABSENT: &str = "cannot open shared object file: No such file or directory";

    #[track_caller]
    fn assert_reads(messages: &[&str], library: Option<&str>, fault: Fault) {
        let messages: Vec<String> = messages.iter().map(|&it| it.to_owned()).collect();
        assert_eq!(best(&messages).map(|it| (it.library, it.fault)), Some((library, fault)));
    }

    #[test]
    fn glibcs_words_are_told_apart() {
        let giver = "/lib64/libc.so.6";
        for (said, fault) in [
            (&*format!("libb.so.1: {ABSENT}"), Fault::Missing("libb.so.1")),
            (&format!("/a b/é.tmp: {ABSENT}"), Fault::NoFile),
            (
                &format!("/a b/é.tmp: {ABSENT} (Possible cause: can't load AARCH64 .so)"),
                Fault::OtherProcessor,
            ),
            ("libb.so: cannot open shared object file: Permission denied", Fault::Unstated),
            (
                "libb.so.1: Kann nicht öffnen: Datei nicht gefunden",
                Fault::PerhapsMissing("libb.so.1"),
            ),
            (
                "/lib64/libc.so.6: version `GLIBC_2.34' not found (required by /a b/é.tmp)",
                Fault::Version { giver, wanted: "GLIBC_2.34" },
            ),
            ("/x/libb.so: undefined symbol: f, version B_2", Fault::Symbol("f")),
            (
                "libb.so: failed to map segment from shared object: Operation not permitted",
                Fault::Mapping,
            ),
            ("libb.so: wrong ELF class: ELFCLASS32", Fault::OtherProcessor),
            ("/x/libb.so: cannot allocate memory in static TLS block", Fault::StaticTls),
        ] {
            assert_reads(&[&format!("/a b/é.tmp: {said}")], Some("/a b/é.tmp"), fault);
        }
    }

    #[test]
    fn the_try_that_reached_the_systems_loader_wins() {
        let by_name = "no jnia in java.library.path: /usr/lib/liba.so";
        let by_path = r"C:\Users\Zoë\jnia.dll: Can't find dependent libraries";
        let library = Some(r"C:\Users\Zoë\jnia.dll");
        assert_reads(&[by_name], None, Fault::NotOnPath);
        assert_reads(&[by_name, by_path], library, Fault::UnnamedDll);
        let error = "java.lang.UnsatisfiedLinkError";
        let traces = format!(
            "Both failed\r\n{error}: {by_name}\r\n\tat A.b(A.java:1)\r\n{error}: {by_path}\r\n"
        );
        assert_reads(&[&traces], library, Fault::UnnamedDll);
        assert_reads(
            &[&format!("no jnia in java.library.path: {by_path}")],
            library,
            Fault::UnnamedDll,
        );
        let of_javacpp = "Could not find jnia in class, module, and library paths.";
        assert_reads(&[by_name, of_javacpp], None, Fault::NotInJars);
    }

    #[test]
    fn onnx_runtimes_source_file_is_not_taken_for_the_library() {
        let said = |rest: &str| {
            format!("Error code - ORT_FAIL - message: /src/bridge.cc:1 Get : FAIL : {rest}")
        };
        let linux = said(&format!("Failed to load library libp.so with error: libb.so: {ABSENT}"));
        assert_reads(&[&linux], Some("libp.so"), Fault::Missing("libb.so"));
        let bare =
            said("OrtSessionOptionsAppendExecutionProvider_Cuda: Failed to load shared library");
        assert_reads(&[&bare], None, Fault::OnlyLogged);
        let old = said(r#"LoadLibrary failed with error 126 "" when trying to load "C:\p.dll""#);
        assert_reads(&[&old], Some(r"C:\p.dll"), Fault::UnnamedDll);
        let new = said(
            r#"Error loading "C:\p.dll" which depends on "b.dll" which is missing. (Error 126: "")"#,
        );
        assert_reads(&[&new], Some(r"C:\p.dll"), Fault::Missing("b.dll"));
    }

    #[test]
    fn another_kind_of_error_gives_no_clue() {
        for message in ["/data/a.csv: Permission denied", "Error loading \"a.onnx\"", "'int A.b()'"]
        {
            assert_eq!(best(&[message.to_owned()]), None);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_clue_holds_only_text_of_its_line(
            message in "(: |/|é|\"|\n|liba.so|: version `|' not found|undefined symbol: |Error loading \"){0,12}"
        ) {
            if let Some(clue) = best(&[message]) {
                prop_assert!(!clue.line.contains('\n'));
                prop_assert!(clue.line.contains(clue.library.unwrap_or_default()));
            }
        }
    }
}
