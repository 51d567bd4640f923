//! The native methods of Java's `internal.Simulation`, by which the testkit replaces the machine.

use jni::objects::{JClass, JObject, JString};
use jni::{Env, NativeMethod};

use crate::convert::to_java;
use crate::failure::Failure;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn check_report(file: JString) },
    native! { static fn replay(file: JString) -> JObject },
    native! { static fn take_driver_from(root: JString) },
];

fn check_report(env: &mut Env, _: JClass, file: JString) -> Result<(), Failure> {
    Ok(gpufacts::check_replay(&file.try_to_string(env)?)?)
}

fn replay<'local>(
    env: &mut Env<'local>,
    _: JClass,
    file: JString,
) -> Result<JObject<'local>, Failure> {
    let stand_in = gpufacts::replay(&file.try_to_string(env)?)?;
    to_java(env, &stand_in)
}

fn take_driver_from(env: &mut Env, _: JClass, root: JString) -> Result<(), Failure> {
    gpufacts::simulate(root.try_to_string(env)?.into());
    Ok(())
}
