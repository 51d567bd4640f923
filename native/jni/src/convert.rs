//! Moves values between Rust and Java.

use std::path::PathBuf;
use std::time::Duration;

use jni::Env;
use jni::errors::Error;
use jni::objects::{JObject, JObjectArray, JString};
use jni::sys::jlong;
use serde::Serialize;
use serde_json::Value;

use crate::failure::Failure;
use crate::jdk::Jdk;

/// Builds `value` from `Map`, `List`, `String`, `Long`, `Double`, `Boolean` and null, with the same keys as
/// its JSON. Java reads the result through `Fields`.
pub(crate) fn to_java<'local>(
    env: &mut Env<'local>,
    value: &impl Serialize,
) -> Result<JObject<'local>, Failure> {
    Ok(build(env, &serde_json::to_value(value)?)?)
}

fn build<'local>(env: &mut Env<'local>, value: &Value) -> Result<JObject<'local>, Error> {
    let jdk = Jdk::get(env)?;
    match value {
        Value::Null => Ok(JObject::null()),
        Value::String(text) => env.new_string(text).map(JObject::from),
        Value::Bool(flag) => jdk.boolean(env, *flag),
        Value::Number(number) => match number.as_i64().or(number.as_u64().map(u64::cast_signed)) {
            Some(whole) => jdk.long(env, whole),
            None => jdk.double(env, number.as_f64().unwrap_or_default()),
        },
        Value::Array(items) => jdk.list(env, items, build),
        Value::Object(entries) => jdk.map(env, entries, build),
    }
}

/// Java passes a negative number where its caller named no deadline.
pub(crate) fn duration(nanos: jlong) -> Option<Duration> {
    nanos.try_into().ok().map(Duration::from_nanos)
}

/// Copies a `String[]`.
pub(crate) fn strings(env: &mut Env, array: &JObjectArray<JString>) -> Result<Vec<String>, Error> {
    (0..array.len(env)?)
        .map(|index| {
            env.with_local_frame(2, |env| array.get_element(env, index)?.try_to_string(env))
        })
        .collect()
}

/// Copies a `String[]` of paths.
pub(crate) fn paths(env: &mut Env, array: &JObjectArray<JString>) -> Result<Vec<PathBuf>, Error> {
    Ok(strings(env, array)?.into_iter().map(PathBuf::from).collect())
}
