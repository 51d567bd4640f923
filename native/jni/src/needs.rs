//! The native methods of Java's `internal.NeedsNatives`, which judge whether libraries load and
//! pick among builds.

use std::path::PathBuf;

use gpufacts::{Needs, Pick, Setting};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{strings, to_java};
use crate::failure::Failure;
use crate::reading::Reading;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn judge(paths: JString[], with: JString[], ignore: JString[]) -> JObject },
    native! { static fn pick(paths: JString[], with: JString[], ignore: JString[]) -> JObject },
    native! { static fn explain(message: JString) -> JObject },
];

/// An answer, with the text that the command line prints for it.
#[derive(Serialize)]
struct Described<T> {
    #[serde(flatten)]
    answer: T,
    text: String,
    obstacle: Option<String>,
}

fn paths(env: &mut Env, array: &JObjectArray<JString>) -> Result<Vec<PathBuf>, Failure> {
    Ok(strings(env, array)?.into_iter().map(PathBuf::from).collect())
}

fn setting(
    env: &mut Env,
    with: &JObjectArray<JString>,
    ignore: &JObjectArray<JString>,
) -> Result<Setting, Failure> {
    let (with, ignore) = (paths(env, with)?, strings(env, ignore)?);
    Ok(Setting { with, ignore, in_this_process: true, ..Setting::default() })
}

fn judge<'local>(
    env: &mut Env<'local>,
    _: JClass,
    files: JObjectArray<JString>,
    with: JObjectArray<JString>,
    ignore: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let (files, setting) = (paths(env, &files)?, setting(env, &with, &ignore)?);
    let needs = gpufacts::needs(&files, &setting, &|_, _, _| ());
    let describe =
        |it: Needs| Described { text: it.to_string(), obstacle: it.obstacle(), answer: it };
    to_java(env, &Reading::from(needs.map(describe)))
}

fn pick<'local>(
    env: &mut Env<'local>,
    _: JClass,
    builds: JObjectArray<JString>,
    with: JObjectArray<JString>,
    ignore: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let (builds, setting) = (paths(env, &builds)?, setting(env, &with, &ignore)?);
    let pick = gpufacts::pick(&builds, &setting, &|_, _, _| ());
    let describe = |it: Pick| Described { text: it.to_string(), obstacle: None, answer: it };
    to_java(env, &Reading::from(pick.map(describe)))
}

fn explain<'local>(
    env: &mut Env<'local>,
    _: JClass,
    message: JString,
) -> Result<JObject<'local>, Failure> {
    let explanation = gpufacts::explain_link_error(&message.try_to_string(env)?);
    to_java(env, &explanation)
}
