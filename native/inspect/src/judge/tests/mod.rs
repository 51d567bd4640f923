//! The tests of whole applications against targets, and the helpers that they share.

mod accounting;
mod builds;
mod damage;
mod supply;
mod symbols;
mod targets;

use std::path::PathBuf;

use super::{Check, Judge, ProblemKind, Strictness, Target};
use crate::fatbin::tests::parse_gpu;
use crate::needs::tests::plain;
use crate::needs::tests::workshop::Workshop;
use crate::needs::{Needs, Setting};
use crate::{Platform, ScanError};

fn try_needs(setting: &Setting, path: impl Into<PathBuf>) -> Result<Needs, ScanError> {
    Judge::new(setting, &|_, _, _| ())?.needs(&[path.into()], &|_, _, _| ())
}

fn needs(path: impl Into<PathBuf>) -> Needs {
    try_needs(&plain(), path).unwrap()
}

/// A machine with a GPU such as `9.0/12.4`.
fn machine(gpu: &str, platform: Option<Platform>) -> Target {
    Target { platform, gpus: Ok(vec![parse_gpu(gpu)]), machines: vec![gpu.to_owned()] }
}

/// Checks for machines whose files are unknown.
fn check(path: impl Into<PathBuf>, targets: &[Target]) -> Check {
    let judge = Judge::without_system(&plain(), &|_, _, _| ()).unwrap();
    judge.check(&[path.into()], targets, Strictness::default(), &|_, _, _| ()).unwrap()
}

fn kinds(check: &Check) -> Vec<ProblemKind> {
    check.problems.iter().map(|problem| problem.kind).collect()
}

impl Workshop {
    /// A library with this C source, whose soname is its file's name.
    fn coded(&self, output: &str, source: &str, flags: &str) -> PathBuf {
        self.write("source.c", source);
        let soname = output.rsplit('/').next().unwrap();
        self.link(output, &format!("-w -fPIC source.c -Wl,-soname,{soname} {flags}"))
    }

    /// A library with GPU code such as `sm_80`, that needs these names.
    fn with_code(&self, output: &str, code: &str, needs: &str) -> PathBuf {
        self.write("code.bin", crate::fatbin::tests::samples::fatbin(code));
        self.write("code.s", ".section .nv_fatbin,\"a\"\n.balign 8\n.incbin \"code.bin\"\n");
        self.library(output, needs, "-Wa,--noexecstack code.s")
    }
}
