//! The native methods of Java's `internal.CudaNatives`, which answer questions about the driver and
//! its GPUs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gpufacts::cuda::{Driver, Gpus};
use gpufacts::machine::Identity;
use gpufacts::{ComputeCapability, Deadline, cuda};
use jni::objects::{JByteArray, JClass, JObject, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, EnvUnowned, NativeMethod};
use serde::Serialize;

use crate::convert::{self, to_java};
use crate::failure::{Failure, Throw, ask};

/// The `raw` ones leave out the conversion of errors on their quick path, as [`of_current`] explains.
pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn get_driver_version() -> jint },
    native! { static fn get_runtime_version() -> jint },
    jni::native_method! { abi_check = UnsafeNever, static raw fn get_current_capability() -> jint },
    native! { static fn get_shared_capability() -> jint },
    native! { static fn has_capability() -> jboolean },
    native! { static fn has_started() -> jboolean },
    native! { static fn has_context_on(ordinal: jint) -> jboolean },
    native! { static fn is_available(deadline_nanos: jlong) -> jboolean },
    native! { static fn get_driver_release() -> JString },
    native! { static fn get_device_count() -> jint },
    jni::native_method! { abi_check = UnsafeNever, static raw fn get_device() -> jint },
    native! { static fn get_uuid(ordinal: jint) -> jbyte[] },
    native! { static fn get_ordinal(uuid: JString) -> jint },
    native! { static fn get_identity(ordinal: jint) -> JObject },
    native! { static fn get_attribute(ordinal: jint, id: jint) -> JObject },
    native! { static fn get_memory(ordinal: jint) -> JObject },
];

/// Packs major and minor into one `int`, so that Java always gets both from the same GPU. The
/// result is never 0.
pub(crate) fn pack(capability: ComputeCapability) -> jint {
    jint::from(capability.major) << 16 | jint::from(capability.minor)
}

pub(crate) fn device(
    ordinal: jint,
    by: Deadline,
) -> Result<&'static cuda::CudaDevice, cuda::Error> {
    Gpus::get(by)?.by_ordinal(ordinal.into())
}

/// Reads a number from the current device. Where the cards differ, callers do this in a loop.
///
/// Setting up the conversion of errors to exceptions costs more than the driver's whole answer. So
/// the first try does without it, and whatever fails or panics there is done again with it.
#[inline]
fn of_current(mut env: EnvUnowned, read: impl Fn(&cuda::CudaDevice) -> jint + Copy) -> jint {
    let quick = || Gpus::known()?.current_or_none().map(read);
    catch_unwind(AssertUnwindSafe(quick)).ok().flatten().unwrap_or_else(|| {
        env.with_env(|_| ask(|by| Gpus::get(by)?.current().map(read))).resolve::<Throw>()
    })
}

fn get_current_capability(env: EnvUnowned, _: JClass) -> jint {
    of_current(env, |device| pack(device.capability))
}

fn get_shared_capability(_: &mut Env, _: JClass) -> Result<jint, Failure> {
    Ok(ask(cuda::shared_capability)?.map_or(0, pack))
}

fn has_capability(_: &mut Env, _: JClass) -> Result<jboolean, Failure> {
    Ok(cuda::has_capability(Deadline::usual()))
}

fn has_started(_: &mut Env, _: JClass) -> Result<jboolean, Failure> {
    Ok(Gpus::has_started())
}

fn has_context_on(_: &mut Env, _: JClass, ordinal: jint) -> Result<jboolean, Failure> {
    ask(|by| device(ordinal, by)?.has_threads_context())
}

fn is_available(_: &mut Env, _: JClass, deadline_nanos: jlong) -> Result<jboolean, Failure> {
    let deadline =
        || convert::duration(deadline_nanos).map_or_else(Deadline::usual, Deadline::after);
    Ok(Gpus::known().is_some() || Gpus::get(deadline()).is_ok())
}

fn get_driver_version(_: &mut Env, _: JClass) -> Result<jint, Failure> {
    ask(|by| match Driver::get(by) {
        // With no driver, cudaDriverGetVersion gives 0, and so does cuDF's method of this name.
        Err(error) if matches!(error.undated(), cuda::Error::NoDriver(_)) => Ok(0),
        driver => Ok(driver?.level()?.encode().cast_signed()),
    })
}

fn get_runtime_version(_: &mut Env, _: JClass) -> Result<jint, Failure> {
    Ok(gpufacts::runtime_version(Deadline::usual())?.encode().cast_signed())
}

fn get_driver_release<'local>(
    env: &mut Env<'local>,
    _: JClass,
) -> Result<JString<'local>, Failure> {
    Ok(env.new_string(ask(gpufacts::driver_release)?.to_string())?)
}

fn get_device_count(_: &mut Env, _: JClass) -> Result<jint, Failure> {
    Ok(ask(Gpus::get)?.all().len() as jint)
}

fn get_device(env: EnvUnowned, _: JClass) -> jint {
    of_current(env, |device| device.ordinal as jint)
}

fn get_uuid<'local>(
    env: &mut Env<'local>,
    _: JClass,
    ordinal: jint,
) -> Result<JByteArray<'local>, Failure> {
    Ok(env.byte_array_from_slice(&ask(|by| device(ordinal, by)?.uuid(by))?.bytes)?)
}

fn get_ordinal(env: &mut Env, _: JClass, uuid: JString) -> Result<jint, Failure> {
    let uuid = uuid.try_to_string(env)?;
    Ok(ask(|by| Gpus::get(by)?.by_uuid(&uuid, by))?.ordinal as jint)
}

/// What Java's `CudaDevice` holds.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    #[serde(flatten)]
    identity: &'static Identity,
    has_tensor_cores: bool,
}

fn get_identity<'local>(
    env: &mut Env<'local>,
    _: JClass,
    ordinal: jint,
) -> Result<JObject<'local>, Failure> {
    let identity = ask(|by| device(ordinal, by)?.identity(by))?;
    let has_tensor_cores = gpufacts::has_tensor_cores(&identity.name, identity.compute_capability);
    to_java(env, &Described { identity, has_tensor_cores })
}

fn get_attribute<'local>(
    env: &mut Env<'local>,
    _: JClass,
    ordinal: jint,
    id: jint,
) -> Result<JObject<'local>, Failure> {
    to_java(env, &ask(|by| device(ordinal, by)?.attribute(id, by))?)
}

fn get_memory<'local>(
    env: &mut Env<'local>,
    _: JClass,
    ordinal: jint,
) -> Result<JObject<'local>, Failure> {
    to_java(env, &ask(|by| device(ordinal, by)?.memory(by))?)
}
