//! The native methods of Java's `internal.UsageNatives`, which meter GPUs and list their processes.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gpufacts::{Deadline, Meter, Processes, Usage, own_source};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jlong};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{strings, to_java};
use crate::failure::Failure;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn start(uuids: JString[]) -> jlong },
    native! { static fn read(meter: jlong, begins_anew: jboolean) -> JObject },
    native! { static fn close(meter: jlong) },
    native! { static fn get_processes(uuid: JString) -> JObject },
];

/// Java holds a number and not a pointer, so a read that races with `close` does no harm.
fn meters() -> MutexGuard<'static, BTreeMap<jlong, Arc<Meter>>> {
    static METERS: Mutex<BTreeMap<jlong, Arc<Meter>>> = Mutex::new(BTreeMap::new());
    METERS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Serialize)]
struct WithText<T> {
    #[serde(flatten)]
    answer: T,
    text: Option<String>,
}

fn start(env: &mut Env, _: JClass, uuids: JObjectArray<JString>) -> Result<jlong, Failure> {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    let meter = gpufacts::start_meter(strings(env, &uuids)?).map_err(Failure::Diagnosed)?;
    let number = NEXT.fetch_add(1, Relaxed);
    meters().insert(number, Arc::new(meter));
    Ok(number)
}

/// Returns null if the meter has been closed.
fn read<'local>(
    env: &mut Env<'local>,
    _: JClass,
    meter: jlong,
    begins_anew: jboolean,
) -> Result<JObject<'local>, Failure> {
    let meter = meters().get(&meter).cloned();
    let describe = |answer: Usage| WithText {
        text: Some(format!("{}{answer}", own_source().label())),
        answer,
    };
    to_java(env, &meter.map(|meter| describe(if begins_anew { meter.lap() } else { meter.read() })))
}

fn close(_: &mut Env, _: JClass, meter: jlong) -> Result<(), Failure> {
    meters().remove(&meter);
    Ok(())
}

fn get_processes<'local>(
    env: &mut Env<'local>,
    _: JClass,
    uuid: JString,
) -> Result<JObject<'local>, Failure> {
    let answer: Processes = gpufacts::read_processes(&uuid.try_to_string(env)?, Deadline::usual());
    to_java(env, &WithText { text: answer.summary(), answer })
}
