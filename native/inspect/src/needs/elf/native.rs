//! A library of the application, as the model of the loader sees it.

use std::path::PathBuf;
use std::rc::Rc;

use crate::application::{Binary, Links};
use crate::binary::dynamic::Dynamic;
use crate::projects;

pub(super) struct Native {
    /// Its place among the application's binaries.
    pub(super) index: usize,
    /// The library's path. `!/` separates an archive from a path inside it.
    pub(super) path: String,
    /// The other paths that lead to it through the links of a tar file.
    pub(super) aliases: Vec<String>,
    /// The outermost archive around it.
    pub(super) archive: Option<PathBuf>,
    pub(super) is_in_jar: bool,
    pub(super) is_in_wheel: bool,
    pub(super) dynamic: Rc<Dynamic>,
    /// A library that the user left out is not judged, but can still meet another's need.
    pub(super) is_judged: bool,
}

/// What loads a library, which decides what is in the process before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Host {
    Jvm,
    Interpreter,
    /// The file is a program itself.
    Nothing,
}

impl Native {
    pub(super) fn of(index: usize, binary: &Binary) -> Option<Self> {
        let Links::Elf(dynamic) = &binary.links else { return None };
        Some(Self {
            index,
            path: binary.path.clone(),
            aliases: binary.aliases.clone(),
            archive: binary.archive.clone(),
            is_in_jar: binary.is_in_jar,
            is_in_wheel: binary.is_in_wheel(),
            dynamic: dynamic.clone(),
            is_judged: !binary.is_ignored,
        })
    }

    pub(super) fn host(&self) -> Host {
        let mut unversioned =
            self.dynamic.symbols.references.iter().filter(|it| it.version.is_none());
        if self.dynamic.is_program {
            Host::Nothing
        } else if self.is_in_wheel
            || !self.is_in_jar && unversioned.any(|it| projects::is_an_interpreters(&it.name))
        {
            Host::Interpreter
        } else {
            Host::Jvm
        }
    }
}
