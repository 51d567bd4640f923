//! The native methods of Java's `internal.StreamNatives`, which start, read and close stream
//! guards.

use gpufacts::streams::{Guard, Mode, Pattern, Report, Rules, Stream};
use jni::objects::{JClass, JLongArray, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jlong};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{self, to_java};
use crate::failure::Failure;
use crate::handles::Handles;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! {
        static fn start(
            forbid_per_thread: jboolean,
            only: jlong[],
            calling_thread_only: jboolean,
            allowed: JString[],
        ) -> jlong
    },
    native! { static fn check_name(name: JString) },
    native! { static fn report(guard: jlong) -> JObject },
    native! { static fn close(guard: jlong) },
];

static GUARDS: Handles<Guard> = Handles::new();

fn start(
    env: &mut Env,
    _: JClass,
    forbid_per_thread: jboolean,
    only: JLongArray,
    calling_thread_only: jboolean,
    allowed: JObjectArray<JString>,
) -> Result<jlong, Failure> {
    let mode = if !only.is_null() {
        let mut handles = vec![0; only.len(env)?];
        only.get_region(env, 0, &mut handles)?;
        let stream = |handle: jlong| Stream::of(handle.cast_unsigned(), false);
        Mode::AllowOnly(handles.into_iter().map(stream).collect())
    } else if forbid_per_thread {
        Mode::ForbidDefault
    } else {
        Mode::ForbidLegacy
    };
    let names = convert::strings(env, &allowed)?;
    let allowed = names.iter().map(|name| name.parse()).collect::<Result<_, _>>();
    let rules = Rules { mode, calling_thread_only, allowed: allowed.map_err(Failure::Argument)? };
    Ok(GUARDS.add(Guard::start(rules)?))
}

fn check_name(env: &mut Env, _: JClass, name: JString) -> Result<(), Failure> {
    name.try_to_string(env)?.parse::<Pattern>().map(drop).map_err(Failure::Argument)
}

/// A report with its text and that of each violation, so that Java need not format them again.
#[derive(Serialize)]
struct Worded<'report> {
    #[serde(flatten)]
    report: &'report Report,
    text: String,
    texts: Vec<String>,
}

fn report<'local>(
    env: &mut Env<'local>,
    _: JClass,
    guard: jlong,
) -> Result<JObject<'local>, Failure> {
    let guard = GUARDS.get(guard).ok_or_else(|| Failure::Bug("the guard is closed".to_owned()))?;
    let report = &guard.report()?;
    let texts = report.violations.iter().map(ToString::to_string).collect();
    to_java(env, &Worded { report, text: report.to_string(), texts })
}

fn close(_: &mut Env, _: JClass, guard: jlong) -> Result<(), Failure> {
    GUARDS.remove(guard);
    Ok(())
}
