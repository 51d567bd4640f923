//! The native methods of Java's `internal.GpuCodeNatives`, which scan and judge GPU code.
//!
//! Java keeps a library's modules as a string that only this file reads, and hands it back with
//! each question. So a scan is a plain value, and needs neither a native pointer nor its file.

use std::path::Path;

use gpufacts::fatbin::{Library, Listed, Modules, TargetGpu, Verdict};
use gpufacts::{ComputeCapability, CudaVersion, fatbin};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jint};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{strings, to_java};
use crate::failure::Failure;
use crate::reading::Reading;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn scan(path: JString) -> JObject },
    native! {
        static fn judge(
            paths: JString[], modules: JString[], major: jint, minor: jint, level: jint,
            is_here: jboolean
        ) -> JObject
    },
];

#[derive(Serialize)]
struct Scanned {
    path: String,
    targets: Vec<Listed>,
    modules: String,
}

/// A verdict, with whether it passes, so that Java need not decide that.
#[derive(Serialize)]
pub(crate) struct Judged {
    passes: bool,
    #[serde(flatten)]
    verdict: Verdict,
}

impl From<Verdict> for Judged {
    fn from(verdict: Verdict) -> Self {
        Self { passes: verdict.passes(), verdict }
    }
}

fn scan<'local>(
    env: &mut Env<'local>,
    _: JClass,
    path: JString,
) -> Result<JObject<'local>, Failure> {
    let describe = |Library { path, targets, modules }| {
        Ok(Scanned { path, targets, modules: serde_json::to_string(&modules)? })
    };
    let scan = match fatbin::scan(Path::new(&path.try_to_string(env)?), &|_, _, _| ()) {
        Ok(libraries) => {
            Ok(libraries.into_iter().map(describe).collect::<Result<Vec<_>, Failure>>()?)
        }
        Err(error) => Err(error),
    };
    to_java(env, &Reading::from(scan))
}

#[allow(clippy::too_many_arguments)]
fn judge<'local>(
    env: &mut Env<'local>,
    _: JClass,
    paths: JObjectArray<JString>,
    modules: JObjectArray<JString>,
    major: jint,
    minor: jint,
    level: jint,
    is_here: jboolean,
) -> Result<JObject<'local>, Failure> {
    let narrow = |number: jint| number.try_into().unwrap_or(u16::MAX);
    let level = (level != 0).then(|| CudaVersion::decode(level.cast_unsigned()));
    let capability = ComputeCapability::new(narrow(major), narrow(minor));
    let gpu = if is_here {
        gpufacts::gpu_here(capability, level)
    } else {
        TargetGpu::named(capability, level)
    };
    let paths = strings(env, &paths)?;
    let mut verdicts = Vec::new();
    for (path, modules) in paths.iter().zip(strings(env, &modules)?) {
        let modules: Modules = serde_json::from_str(&modules)?;
        verdicts.push((path.as_str(), modules.verdict(gpu)));
    }
    to_java(env, &Judged::from(Verdict::of_all(&verdicts)))
}
