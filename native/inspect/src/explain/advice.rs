//! Says what to do from a message alone, when there is no file to read.

use gpufacts_model::inert;

use super::clue::{Clue, Fault};
use crate::Judge;
use crate::binary::names::file_name;
use crate::needs::{Library, Need, Status, Unmet};

/// The cause and the remedy, in whole sentences.
pub(super) fn of(clue: Clue, judge: Option<&Judge>) -> String {
    let library = clue.library.unwrap_or("the library");
    let remedies = |name, path: Option<&str>, unmet| {
        let mut need = Need::met(name, library, Status::Missing, path.map(str::to_owned));
        need.fail(unmet);
        judge.map(|judge| remedies(judge, need)).unwrap_or_default()
    };
    let fixed = match clue.fault {
        Fault::Missing(name) => {
            let remedies = remedies(name, None, Unmet::Absent);
            return format!("The loader did not find {}.{remedies}", inert(name));
        }
        Fault::PerhapsMissing(name) => {
            let remedies = remedies(name, None, Unmet::Absent);
            return format!(
                "The loader stopped at {}, with words that gpufacts cannot read. Most often they \
                 say that it is missing.{remedies}",
                inert(name)
            );
        }
        Fault::Version { giver, wanted } => {
            let unmet = Unmet::Lacks { wanted: wanted.into(), newest: None, is_resident: false };
            let remedies = remedies(file_name(giver), Some(giver), unmet);
            return format!("{} is too old.{remedies}", inert(giver));
        }
        Fault::Symbol(name) => return undefined(name),
        Fault::NoFile => return format!("The file {} does not exist.", inert(library)),
        Fault::UnnamedDll => "Windows did not find a DLL that the library imports, and names none.",
        Fault::UnnamedFunction => {
            "A DLL that the library imports lacks a function, so it is of another release. Windows \
             names neither."
        }
        Fault::Initialiser => {
            "Windows found every DLL, and one failed while it started. One known cause is an old \
             msvcp140.dll in the JDK's bin folder, which a newer build of the JDK cures."
        }
        Fault::Mapping => {
            "The system refused to map a library. If its folder is mounted noexec, as \
             `findmnt -T FOLDER` shows, have it unpacked elsewhere, with -Djava.io.tmpdir or the \
             project's own setting. Otherwise look for a limit on memory, such as `ulimit -v`."
        }
        Fault::StaticTls => {
            "A library needs more thread-local storage than glibc keeps for those that are loaded \
             late. Start the JVM with the library that the message names last in LD_PRELOAD."
        }
        Fault::ExecutableStack => {
            "A library asks for an executable stack, which this system refuses. Use a newer build, \
             or link it with -Wl,-z,noexecstack."
        }
        Fault::OtherProcessor => {
            "A library is built for another processor or word size than this JVM. Use the build \
             for the JVM's os.arch, or a JVM that suits the library."
        }
        Fault::Damaged => {
            "The file that the message names last is not a whole library for this system. Fetch it \
             again. If Maven copies it as a resource, turn filtering off for it."
        }
        Fault::OtherClassLoader => {
            "A JVM gives a library's file to one class loader only. Put its jar where a common \
             parent loads it, or unpack a copy for each loader."
        }
        Fault::Unstated => "gpufacts cannot tell the cause from this message.",
        Fault::OnlyLogged => {
            "ONNX Runtime could not load the provider's library, and wrote the reason only to its \
             log, on standard error."
        }
        Fault::NotInJars => {
            "No jar on the class path holds the library for this platform. Add the project's jar of \
             native libraries, in the same version and with this platform's classifier."
        }
        Fault::NotDownloaded => {
            "DJL found its native libraries in no jar, and could not download them. Give it the \
             network and a cache folder that it may write, or add the jars pytorch-jni and \
             pytorch-native for this platform."
        }
        Fault::NotOnPath => {
            "The JVM found no such library, so it has not looked at what that needs. If a jar \
             should bring it, put the jar for this platform on the class path. Otherwise add the \
             library's folder to -Djava.library.path."
        }
        Fault::Earlier => {
            "The class failed when it was first used, and only that error has the cause."
        }
    };
    fixed.to_owned()
}

fn undefined(symbol: &str) -> String {
    let of_cpp = if symbol.starts_with("_Z") {
        " C++ libraries must also agree on _GLIBCXX_USE_CXX11_ABI."
    } else {
        ""
    };
    format!(
        "No library that the loader found defines {}. Most often one of them is of another release \
         than the library was built with, so use the releases that belong together.{of_cpp}",
        inert(symbol)
    )
}

/// What `needs` would advise for this need, each item on new lines.
fn remedies(judge: &Judge, need: Need) -> String {
    let library = Library::new(need.needed_by.clone(), vec![need]);
    judge.advise(library).iter().map(|install| format!("\n{install}")).collect()
}
