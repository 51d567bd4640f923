//! The native methods of Java's `internal.RequirementNatives`.

use std::path::PathBuf;

use gpufacts::{Requirement, ScanError};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::jint;
use jni::{Env, NativeMethod};

use crate::convert::{strings, to_java};
use crate::failure::Failure;
use crate::reading::Reading;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn check(text: JString) },
    native! { static fn unmet(text: JString) -> JObject },
    native! { static fn unmet_on(text: JString, report: JString) -> JObject },
    native! { static fn best(texts: JString[]) -> jint },
];

fn parse(text: &str) -> Result<Requirement, Failure> {
    text.parse::<Requirement>().map_err(|error| Failure::Argument(error.to_string()))
}

fn check(env: &mut Env, _: JClass, text: JString) -> Result<(), Failure> {
    parse(&text.try_to_string(env)?).map(drop)
}

fn unmet<'local>(
    env: &mut Env<'local>,
    _: JClass,
    text: JString,
) -> Result<JObject<'local>, Failure> {
    let answer = gpufacts::require(&parse(&text.try_to_string(env)?)?, &[]);
    to_java(env, &answer.map_err(|error| Failure::Subject(error.into()))?.unmet)
}

fn unmet_on<'local>(
    env: &mut Env<'local>,
    _: JClass,
    text: JString,
    report: JString,
) -> Result<JObject<'local>, Failure> {
    let path = report.try_to_string(env)?;
    let answer = gpufacts::require(&parse(&text.try_to_string(env)?)?, &[PathBuf::from(&path)]);
    let unmet = answer.map(|it| it.unmet).map_err(|error| ScanError { path, cause: error.into() });
    to_java(env, &Reading::from(unmet))
}

/// Returns -1 if no build suits.
fn best(env: &mut Env, _: JClass, texts: JObjectArray<JString>) -> Result<jint, Failure> {
    let builds =
        strings(env, &texts)?.iter().map(|text| parse(text)).collect::<Result<Vec<_>, _>>()?;
    Ok(gpufacts::best_build(&builds).map_or(-1, |at| at as jint))
}
