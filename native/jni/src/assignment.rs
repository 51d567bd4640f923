//! The native methods of Java's `internal.Assignment`, which tell CUDA questions which GPUs a
//! scheduler assigned.

use gpufacts::cuda;
use jni::objects::{JClass, JIntArray, JString};
use jni::sys::jint;
use jni::{Env, NativeMethod};

use crate::cuda::device;
use crate::failure::{Failure, ask};

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn resolve(address: JString) -> jint },
    native! { static fn give_process(ordinal: jint) },
    native! { static fn give_thread(ordinals: jint[]) },
];

fn resolve(env: &mut Env, _: JClass, address: JString) -> Result<jint, Failure> {
    let address = address.try_to_string(env)?;
    Ok(ask(|by| cuda::resolve(&address, by))?.ordinal as jint)
}

fn give_process(_: &mut Env, _: JClass, ordinal: jint) -> Result<(), Failure> {
    cuda::give_process((ordinal >= 0).then(|| ask(|by| device(ordinal, by))).transpose()?);
    Ok(())
}

fn give_thread(env: &mut Env, _: JClass, ordinals: JIntArray) -> Result<(), Failure> {
    let mut numbers = vec![0; ordinals.len(env)?];
    ordinals.get_region(env, 0, &mut numbers)?;
    let devices =
        ask(|by| numbers.into_iter().map(|it| device(it, by)).collect::<Result<Vec<_>, _>>())?;
    cuda::give_thread(&devices);
    Ok(())
}
