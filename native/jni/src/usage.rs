//! The native methods of Java's `internal.UsageNatives`, which meter GPUs and list their processes.

use gpufacts::{Deadline, Meter, Processes, Usage, own_source};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jlong};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{strings, to_java};
use crate::failure::Failure;
use crate::handles::Handles;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn start(uuids: JString[]) -> jlong },
    native! { static fn read(meter: jlong, begins_anew: jboolean) -> JObject },
    native! { static fn close(meter: jlong) },
    native! { static fn get_processes(uuid: JString) -> JObject },
];

static METERS: Handles<Meter> = Handles::new();

#[derive(Serialize)]
struct WithText<T> {
    #[serde(flatten)]
    answer: T,
    text: Option<String>,
}

fn start(env: &mut Env, _: JClass, uuids: JObjectArray<JString>) -> Result<jlong, Failure> {
    let meter = gpufacts::start_meter(strings(env, &uuids)?).map_err(Failure::Diagnosed)?;
    Ok(METERS.add(meter))
}

/// Returns null if the meter has been closed.
fn read<'local>(
    env: &mut Env<'local>,
    _: JClass,
    meter: jlong,
    begins_anew: jboolean,
) -> Result<JObject<'local>, Failure> {
    let meter = METERS.get(meter);
    let describe = |answer: Usage| WithText {
        text: Some(format!("{}{answer}", own_source().label())),
        answer,
    };
    to_java(env, &meter.map(|meter| describe(if begins_anew { meter.lap() } else { meter.read() })))
}

fn close(_: &mut Env, _: JClass, meter: jlong) -> Result<(), Failure> {
    METERS.remove(meter);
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
