//! Turns the message of a JVM's `UnsatisfiedLinkError` into an explanation.

use std::path::{Path, PathBuf};

use gpufacts_model::inert;

use super::report::{Library, Need, Status, Unmet};
use super::{Judge, Loaders, Setting};

/// Explains why this process could not load a library. The text starts with the message itself.
///
/// HotSpot's message is the library's path, a colon, and what `dlerror` said.
pub fn explain(message: &str) -> String {
    let setting = Setting { in_this_process: true, ..Setting::default() };
    let found = Judge::new(&setting, &|_, _, _| ()).ok().and_then(|it| it.explain(message));
    let unknown = "gpufacts cannot tell the cause from this message.";
    format!("{}\n{}", inert(message), found.as_deref().unwrap_or(unknown))
}

impl Judge {
    pub(super) fn explain(&self, message: &str) -> Option<String> {
        if message.starts_with("no ") && message.contains(" in java.library.path") {
            let advice = "The JVM found no such library, so it has not looked at what that needs. \
                          Add the library's folder to -Djava.library.path.";
            return Some(advice.to_owned());
        }
        let parts: Vec<&str> = message.split(": ").collect();
        // The first absolute path is the library's. A wrapper may have put its own words in front,
        // and a later path is that of a dependency.
        let file = parts.iter().map(Path::new).find(|path| path.is_absolute())?;
        if !file.exists() {
            return Some(self.explain_without_file(file, &parts));
        }
        Some(match self.needs(&[PathBuf::from(file)], &|_, _, _| ()) {
            Ok(needs) if !needs.loads => needs.to_string(),
            Ok(_) if matches!(self.0, Loaders::Windows(_)) => {
                "Every DLL and function that it imports is there, so the cause is another one, such \
                 as a DLL that fails while it initialises or a policy that forbids it."
                    .to_owned()
            }
            Ok(_) => "Every library and symbol version that it needs is there, so the cause is \
                      another one, such as a single symbol or a folder that is mounted noexec."
                .to_owned(),
            Err(error) => inert(&format!("The library cannot be read: {error}.")),
        })
    }

    /// Explains from the message alone. A jar's loader often deletes the library that it unpacked,
    /// even when the load fails.
    fn explain_without_file(&self, file: &Path, parts: &[&str]) -> String {
        let path = file.display().to_string();
        let gone = inert(&format!("The file {path} does not exist."));
        let Loaders::Glibc(judge) = &self.0 else {
            return format!(
                "{gone} Windows names no missing DLL; `gpufacts needs` on the jar does."
            );
        };
        let missing = parts.windows(2).find(|pair| pair[1] == "cannot open shared object file");
        let Some(name) = missing.map(|pair| pair[0]).filter(|name| !name.contains('/')) else {
            let was_never_there = parts.iter().any(|it| it.ends_with("Can't load library"))
                || missing.is_some_and(|pair| Path::new(pair[0]) == file);
            if was_never_there {
                return gone;
            }
            let path = inert(&path);
            return format!(
                "The file {path} does not exist now. If a jar unpacked it and then deleted it, the \
                 message above gives the cause, and `gpufacts needs` on the jar may say more."
            );
        };
        let mut need = Need::met(name, &path, Status::Missing, None);
        need.fail(Unmet::Absent);
        let library = Library { path, loads: false, problem: None, needs: vec![need] };
        let install = judge.advise(library);
        let advice: String = install.iter().map(|install| format!("\n{install}")).collect();
        format!(
            "{gone} So only the first missing library is known; `gpufacts needs` on the jar lists \
             them all.{advice}"
        )
    }
}
