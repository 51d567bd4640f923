//! Moves values between Rust and Java.

use jni::Env;
use jni::errors::Error;
use jni::objects::{JObject, JObjectArray, JString};
use serde::Serialize;
use serde_json::Value;

use crate::failure::Failure;
use crate::jdk::Jdk;

/// Builds `value` from `Map`, `List`, `String`, `Long`, `Boolean` and null, with the same keys as
/// its JSON. Java reads the result through `Fields`.
pub(crate) fn to_java<'local>(
    env: &mut Env<'local>,
    value: &impl Serialize,
) -> Result<JObject<'local>, Failure> {
    let tree = serde_json::to_value(value).map_err(|error| Failure::Bug(error.to_string()))?;
    Ok(build(env, &tree)?)
}

fn build<'local>(env: &mut Env<'local>, value: &Value) -> Result<JObject<'local>, Error> {
    let jdk = Jdk::get(env)?;
    match value {
        Value::Null => Ok(JObject::null()),
        Value::String(text) => env.new_string(text).map(JObject::from),
        Value::Bool(flag) => jdk.boolean(env, *flag),
        Value::Number(number) => {
            let whole = number.as_i64().or(number.as_u64().map(u64::cast_signed));
            jdk.long(env, whole.expect("no result has a fraction"))
        }
        Value::Array(items) => jdk.list(env, items, build),
        Value::Object(entries) => jdk.map(env, entries, build),
    }
}

/// Copies a `String[]`.
pub(crate) fn strings(env: &mut Env, array: &JObjectArray<JString>) -> Result<Vec<String>, Error> {
    (0..array.len(env)?)
        .map(|index| {
            env.with_local_frame(2, |env| array.get_element(env, index)?.try_to_string(env))
        })
        .collect()
}
