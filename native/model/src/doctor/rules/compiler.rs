//! The rule for a driver that lacks the library with which it compiles PTX.

use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{Compiler, Machine, Source};

/// A warning, since code that was built for the GPU still runs, unless the driver is told to ignore it.
pub(super) fn missing(machine: &Machine) -> Option<Finding> {
    let is_judged = machine.started().found().is_some() || machine.source == Source::Files;
    let compiler = machine.libraries.found()?.ptx_compiler.as_ref().filter(|_| is_judged)?;
    let evidence = match compiler {
        Compiler::Present => return None,
        Compiler::Broken(file) => format!("{file} is no library"),
        Compiler::Missing => {
            format!("no {} on the loader's path or beside libcuda", Compiler::LIBRARY)
        }
    };
    Some(finding(machine).seen([evidence]))
}

/// The finding without its evidence, which may also be that of a trial.
pub(super) fn finding(machine: &Machine) -> Finding {
    let remedy = if machine.is_container() {
        "Mount it from the host along with libcuda, as NVIDIA's container toolkit does, and keep no copy in the image."
    } else {
        "Install the driver's compute libraries again, and put their folder on the loader's path."
    };
    let (severity, effect) = if machine.jit_variables().forces_ptx() {
        (Severity::Error, "and a variable makes the driver compile all code")
    } else {
        (Severity::Warning, "so only code that was built for this GPU runs")
    };
    let summary = format!(
        "The driver's PTX compiler, {}, is missing or broken, {effect}.",
        Compiler::LIBRARY
    );
    Finding::error(Code::NoPtxCompiler, summary, remedy).with_severity(severity)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines::{self, Change, alarms, cause, only};

    #[test]
    fn a_missing_compiler_is_a_warning_and_an_unknown_one_is_not() {
        let with = |compiler| machines::host("T4").with_libraries(|it| it.ptx_compiler = compiler);
        for bad in [Compiler::Missing, Compiler::Broken("/usr/lib/empty".to_owned())] {
            assert_eq!(only(&with(Some(bad)), Code::NoPtxCompiler).severity, Severity::Warning);
        }
        let forced = with(Some(Compiler::Missing)).with_variable("CUDA_FORCE_PTX_JIT", "1");
        cause(&forced, Code::NoPtxCompiler);
        assert_eq!([alarms(&with(Some(Compiler::Present))), alarms(&with(None))], [[], []]);
    }
}
