//! Explains an error that a JVM got while it loaded a library.
//!
//! `clue` finds the line that shows most. The library's file says more than that line, and so does
//! its jar once the file is deleted. Where neither can be read, `advice` makes do with the line.

mod advice;
mod class_origin;
mod clue;

#[cfg(test)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod tests;

use std::path::{Path, PathBuf};

pub use class_origin::ClassOrigin;
use clue::{Clue, Fault};
use gpufacts_model::inert;

use crate::Judge;
use crate::binary::names::file_name;
use crate::needs::{Needs, Setting};

const SEE_THE_JAR: &str = "Without the library's file, only this much is known. `gpufacts needs` on \
                           its jar lists all that is missing, and so does LibraryNeeds.explain with \
                           a class of that jar.";

/// Explains why this process could not load a library.
///
/// `messages` are those of an error and of all its causes, the outermost first. `class` is a class
/// of the project whose library it is. The text starts with the first line of the first message.
pub fn explain(messages: &[String], class: Option<&ClassOrigin>) -> String {
    let headline = messages.first().and_then(|message| message.lines().next()).unwrap_or_default();
    let mut text = vec![inert(headline)];
    let no_clue = Clue { line: headline, library: None, fault: Fault::Unstated };
    let clue = clue::best(messages).unwrap_or(no_clue);
    if !headline.contains(clue.line) {
        text.push(format!("Caused by: {}", inert(clue.line.trim_start_matches("Caused by: "))));
    }
    let setting = Setting { in_this_process: true, ..Setting::default() };
    let judge = Judge::new(&setting, &|_, _, _| ()).ok();
    let advice = || advice::of(clue, judge.as_ref());
    let file = clue.library.filter(|it| clue::is_absolute(it)).map(Path::new);
    match (file.filter(|file| file.is_file()).zip(judge.as_ref()), class) {
        _ if !files_can_show(clue.fault) => text.push(advice()),
        (Some((file, judge)), _) => text.push(from_file(clue, file, judge)),
        (None, Some(class)) => text.push(from_jar(clue, class, &advice)),
        (None, None) if names_a_load(clue) => text.extend([advice(), SEE_THE_JAR.to_owned()]),
        (None, None) => text.push(advice()),
    }
    text.join("\n")
}

/// Whether reading libraries can add to the message. If it can't, whatever else they lack is not
/// the cause.
fn files_can_show(fault: Fault) -> bool {
    !matches!(
        fault,
        Fault::Mapping
            | Fault::StaticTls
            | Fault::Initialiser
            | Fault::OtherProcessor
            | Fault::Damaged
            | Fault::ExecutableStack
            | Fault::OtherClassLoader
            | Fault::NotInJars
            | Fault::NotDownloaded
    )
}

/// Whether the clue is about a library that the system's loader has read.
fn names_a_load(clue: Clue) -> bool {
    clue.fault == Fault::OnlyLogged || clue.library.is_some() && clue.fault != Fault::NoFile
}

/// Whether a report is about the fault in the message. The loader itself wrote the message, so a
/// report that blames only something else must not take its place.
fn bears_out(needs: &Needs, fault: Fault) -> bool {
    let is_unmet = |name: &str| {
        let mut all = needs.libraries.iter().flat_map(|library| &library.needs);
        all.any(|need| need.blocks && need.name.eq_ignore_ascii_case(name))
    };
    match fault {
        _ if needs.loads => false,
        Fault::Missing(name) | Fault::PerhapsMissing(name) => is_unmet(name),
        Fault::Version { giver, .. } => is_unmet(file_name(giver)),
        Fault::Symbol(name) => {
            needs.libraries.iter().flat_map(|it| &it.undefined).any(|it| it.symbol == name)
        }
        _ => true,
    }
}

fn from_file(clue: Clue, file: &Path, judge: &Judge) -> String {
    let advice = || advice::of(clue, Some(judge));
    match judge.needs(&[PathBuf::from(file)], &|_, _, _| ()) {
        Ok(needs) if bears_out(&needs, clue.fault) => needs.to_string(),
        Ok(needs) if needs.loads && clue.fault == Fault::Unstated => {
            "All that the library needs is there, so the cause is another one.".to_owned()
        }
        Ok(_) => advice(),
        Err(error) => {
            format!("{}\nThe library cannot be read: {}.", advice(), inert(&error.to_string()))
        }
    }
}

fn from_jar(clue: Clue, class: &ClassOrigin, advice: &dyn Fn() -> String) -> String {
    match class.needs(None) {
        Ok(needs) if needs.libraries.is_empty() => {
            format!("{}\nThe class's jars hold no library for this platform.", advice())
        }
        Ok(needs) if bears_out(&needs, clue.fault) => {
            format!("This is what the libraries in the class's jars need.\n\n{needs}")
        }
        Ok(needs) if needs.loads && clue.fault == Fault::Unstated => {
            "The libraries in the class's jars have all that they need, so the cause is another one."
                .to_owned()
        }
        Ok(_) => advice(),
        Err(error) => {
            format!("{}\nThe class's jar cannot be read: {}.", advice(), inert(&error.to_string()))
        }
    }
}
