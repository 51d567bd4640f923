//! The native methods of Java's `internal.Assignment`, which finds the current device among the GPUs
//! that a scheduler gave out. Java passes those with each question, so nothing is kept here.

use gpufacts::Deadline;
use gpufacts::cuda::{self, Gpus};
use jni::objects::{JClass, JIntArray, JObjectArray, JString};
use jni::sys::{jboolean, jint};
use jni::{Env, NativeMethod};

use crate::convert;
use crate::cuda::{device, pack};
use crate::failure::{Failure, ask};

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn resolve(address: JString) -> jint },
    native! { static fn of_thread(ordinals_of_task: jint[]) -> jint },
    native! { static fn capability_of(ordinal: jint) -> jint },
    native! { static fn are_alike(addresses: JString[]) -> jboolean },
];

fn resolve(env: &mut Env, _: JClass, address: JString) -> Result<jint, Failure> {
    let address = address.try_to_string(env)?;
    Ok(ask(|by| cuda::resolve(&address, by))?.ordinal as jint)
}

fn of_thread(env: &mut Env, _: JClass, ordinals_of_task: JIntArray) -> Result<jint, Failure> {
    let mut ordinals = vec![0; ordinals_of_task.len(env)?];
    ordinals_of_task.get_region(env, 0, &mut ordinals)?;
    let own = ask(|by| Gpus::get(by)?.of_thread(&ordinals))?;
    Ok(own.map_or(-1, |gpu| gpu.ordinal as jint))
}

fn capability_of(_: &mut Env, _: JClass, ordinal: jint) -> Result<jint, Failure> {
    Ok(pack(ask(|by| device(ordinal, by))?.capability))
}

fn are_alike(
    env: &mut Env,
    _: JClass,
    addresses: JObjectArray<JString>,
) -> Result<jboolean, Failure> {
    Ok(cuda::are_alike(&convert::strings(env, &addresses)?, Deadline::usual()))
}
