//! Judges a library on a system with musl, such as Alpine.
//!
//! musl's loader has rules of its own, and takes many builds for glibc. So the answer is "no" where
//! that is certain, and otherwise that gpufacts cannot tell.

use super::native::Native;
use super::system::GlibcSystem;
use crate::binary::symbols::Reference;
use crate::needs::products;
use crate::needs::report::{Library, Undefined};
use crate::projects;

const CURE: &str = "Use an image with glibc, such as Debian or Ubuntu.";

pub(super) fn judge(system: &GlibcSystem, native: &Native, has_gpu_code: bool) -> Library {
    let mut library = Library::new(native.path.clone(), Vec::new());
    let mut needed = native.dynamic.needed.iter();
    library.undefined = lacking(system, native);
    library.loads = false;
    library.problem = Some(match library.undefined.first() {
        _ if has_gpu_code
            || needed.any(|it| products::uses_driver(it) || projects::is_for_cuda(it)) =>
        {
            format!("It needs CUDA, which does not run with musl. {CURE}")
        }
        Some(first) => format!(
            "It is a build for glibc, and uses {}, which musl lacks. {CURE} Or use a build for musl.",
            first.symbol
        ),
        None => {
            library.unknown = true;
            "The system has musl, whose loader gpufacts does not model.".to_owned()
        }
    });
    library
}

/// The symbols that the library takes from glibc, and that neither musl nor Alpine's gcompat has.
fn lacking(system: &GlibcSystem, native: &Native) -> Vec<Undefined> {
    let open = |path: &str| system.library(&system.files.on_system(path)).map(|(_, it)| it);
    let Some(musl) = open(&system.cpu.musl()) else { return Vec::new() };
    let givers = [Some(musl), open("/lib/libgcompat.so.0")];
    let is_lacking = |reference: &&Reference| {
        reference.version.as_ref().is_some_and(|version| version.starts_with("GLIBC_"))
            && !givers.iter().flatten().any(|giver| giver.symbols.has_name_of(reference))
    };
    let describe = |it: &Reference| Undefined {
        symbol: it.name.clone(),
        version: None,
        needed_by: native.path.clone(),
    };
    native.dynamic.symbols.references.iter().filter(is_lacking).map(describe).collect()
}
