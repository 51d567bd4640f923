//! The native methods of Java's `internal.NeedsNatives`, which judge whether libraries load and
//! pick among builds.

use gpufacts::{ClassOrigin, Needs, Pick, ScanError, Setting};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{paths, strings, to_java};
use crate::failure::Failure;
use crate::reading::Reading;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn pick(paths: JString[], with: JString[], ignore: JString[]) -> JObject },
    native! { static fn judge_class(urls: JString[]) -> JObject },
    native! { static fn explain(messages: JString[], urls: JString[]) -> JObject },
];

/// An answer, with the text that the command line prints for it.
#[derive(Serialize)]
pub(crate) struct Described<T> {
    #[serde(flatten)]
    answer: T,
    text: String,
    obstacle: Option<String>,
}

impl From<Needs> for Described<Needs> {
    fn from(needs: Needs) -> Self {
        Self { text: needs.to_string(), obstacle: needs.obstacle(), answer: needs }
    }
}

/// The first URL is the class's own, and the others are its class path. Java sends none if it has
/// no class.
fn class_origin(
    env: &mut Env,
    urls: &JObjectArray<JString>,
) -> Result<Option<ClassOrigin>, Failure> {
    let mut urls = strings(env, urls)?.into_iter();
    Ok(urls.next().map(|url| ClassOrigin { url, class_path: urls.collect() }))
}

fn judge_class<'local>(
    env: &mut Env<'local>,
    _: JClass,
    urls: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let class = class_origin(env, &urls)?.expect("Java sends the class's own URL");
    needs_to_java(env, class.needs(None))
}

pub(crate) fn needs_to_java<'local>(
    env: &mut Env<'local>,
    needs: Result<Needs, ScanError>,
) -> Result<JObject<'local>, Failure> {
    to_java(env, &Reading::from(needs.map(Described::from)))
}

fn pick<'local>(
    env: &mut Env<'local>,
    _: JClass,
    builds: JObjectArray<JString>,
    with: JObjectArray<JString>,
    ignore: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let (with, ignore) = (paths(env, &with)?, strings(env, &ignore)?);
    let setting = Setting { with, ignore, in_this_process: true, ..Setting::default() };
    let pick = gpufacts::pick(&paths(env, &builds)?, &setting, &|_, _, _| ());
    let describe = |it: Pick| Described { text: it.to_string(), obstacle: None, answer: it };
    to_java(env, &Reading::from(pick.map(describe)))
}

fn explain<'local>(
    env: &mut Env<'local>,
    _: JClass,
    messages: JObjectArray<JString>,
    urls: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let (messages, class) = (strings(env, &messages)?, class_origin(env, &urls)?);
    to_java(env, &gpufacts::explain_link_error(&messages, class.as_ref()))
}
