//! The native methods of Java's `internal.DevicesNatives`, which list devices and read their
//! status.

use gpufacts::Deadline;
use gpufacts::machine::Api;
use jni::objects::{JClass, JObject, JString};
use jni::sys::jint;
use jni::{Env, NativeMethod};

use crate::convert::to_java;
use crate::failure::Failure;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn list(apis: jint) -> JObject },
    native! { static fn get_status(uuid: JString) -> JObject },
];

/// `apis` has a bit for each of [`Api::ALL`], from the lowest.
fn list<'local>(env: &mut Env<'local>, _: JClass, apis: jint) -> Result<JObject<'local>, Failure> {
    let chosen = (0..).zip(Api::ALL).filter(|(bit, _)| apis >> bit & 1 == 1);
    let apis: Vec<Api> = chosen.map(|(_, api)| api).collect();
    let listing = gpufacts::list_devices(&apis);
    // Success logs nothing: the first record starts java.util.logging, which takes as long as a
    // small driver does.
    listing.unavailable.iter().for_each(|it| log::debug!("no {} devices: {:?}", it.api, it.reason));
    listing.warnings.iter().for_each(|warning| log::debug!("{warning:?}"));
    to_java(env, &listing)
}

fn get_status<'local>(
    env: &mut Env<'local>,
    _: JClass,
    uuid: JString,
) -> Result<JObject<'local>, Failure> {
    let status = gpufacts::read_status(&uuid.try_to_string(env)?, Deadline::usual());
    to_java(env, &status)
}
