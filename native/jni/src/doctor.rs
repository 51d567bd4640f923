//! The native methods of Java's `internal.DoctorNatives`, which diagnose, report on and survey the
//! machine.

use std::collections::{BTreeMap, BTreeSet};

use gpufacts::{
    ComputeCapability, Conditions, Deadline, Diagnosis, ExecutorView, GpuFault, Subject, Survey,
};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{self, to_java};
use crate::failure::Failure;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn diagnose(deadline_nanos: jlong) -> JObject },
    native! { static fn try_kernel(deadline_nanos: jlong) -> JObject },
    native! { static fn ensure_available() },
    native! { static fn report(redact: jboolean) -> JString },
    native! { static fn get_toolkits() -> JObject },
    native! { static fn discover(major: jint, minor: jint, healthy: jboolean, needed: jlong) -> JObject },
    native! { static fn survey(addresses: JString[]) -> JObject },
    native! { static fn faults(addresses: JString[]) -> JObject },
    native! { static fn replace_texts(report: JString, texts: JString[], replacements: JString[]) -> JString },
];

/// A diagnosis in each of the forms that Java's `Diagnosis` offers.
#[derive(Serialize)]
struct Described {
    fields: Diagnosis,
    text: String,
    json: String,
}

impl Described {
    fn new(fields: Diagnosis) -> Result<Self, Failure> {
        Ok(Self {
            text: fields.to_string(),
            json: gpufacts::json(fields.source(), &fields)?,
            fields,
        })
    }
}

fn diagnose<'local>(
    env: &mut Env<'local>,
    _: JClass,
    deadline_nanos: jlong,
) -> Result<JObject<'local>, Failure> {
    let diagnosis = gpufacts::diagnose(&Subject::Here, convert::duration(deadline_nanos))?;
    to_java(env, &Described::new(diagnosis)?)
}

fn try_kernel<'local>(
    env: &mut Env<'local>,
    _: JClass,
    deadline_nanos: jlong,
) -> Result<JObject<'local>, Failure> {
    to_java(env, &Described::new(gpufacts::try_kernel(convert::duration(deadline_nanos)))?)
}

fn ensure_available(_: &mut Env, _: JClass) -> Result<(), Failure> {
    gpufacts::ensure_available().map_err(Failure::Diagnosed)
}

fn report<'local>(
    env: &mut Env<'local>,
    _: JClass,
    redact: jboolean,
) -> Result<JString<'local>, Failure> {
    let machine = gpufacts::whole_machine(&Subject::Here, None)?;
    Ok(env.new_string(gpufacts::report_text(&machine, redact)?)?)
}

fn get_toolkits<'local>(env: &mut Env<'local>, _: JClass) -> Result<JObject<'local>, Failure> {
    let search = gpufacts::toolkits(Deadline::usual())?;
    for note in &search.notes {
        log::debug!("searching for toolkits: {}", gpufacts::printable(&note.to_string()));
    }
    to_java(env, &search.toolkits)
}

/// A capability of 0.0 admits every GPU.
fn discover<'local>(
    env: &mut Env<'local>,
    _: JClass,
    major: jint,
    minor: jint,
    healthy: jboolean,
    needed: jlong,
) -> Result<JObject<'local>, Failure> {
    let conditions = Conditions { minimum: ComputeCapability::reported(major, minor), healthy };
    to_java(env, &gpufacts::discover(conditions, needed.try_into().unwrap_or(0)))
}

#[derive(Serialize)]
struct Surveyed {
    #[serde(flatten)]
    survey: Survey,
    diagnosis: Described,
    /// The same picture of the machine, as `gpufacts report` saves one.
    report: String,
    variables: BTreeMap<String, String>,
    texts: BTreeSet<String>,
}

fn survey<'local>(
    env: &mut Env<'local>,
    _: JClass,
    addresses: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let ExecutorView { survey, diagnosis, report, variables, texts } =
        gpufacts::survey_executor(&convert::strings(env, &addresses)?)?;
    to_java(
        env,
        &Surveyed { survey, diagnosis: Described::new(diagnosis)?, report, variables, texts },
    )
}

fn replace_texts<'local>(
    env: &mut Env<'local>,
    _: JClass,
    report: JString,
    texts: JObjectArray<JString>,
    replacements: JObjectArray<JString>,
) -> Result<JString<'local>, Failure> {
    let report = report.try_to_string(env)?;
    let pairs =
        convert::strings(env, &texts)?.into_iter().zip(convert::strings(env, &replacements)?);
    Ok(env.new_string(gpufacts::executor_report_with(&report, &pairs.collect())?)?)
}

#[derive(Serialize)]
struct Health {
    /// `None` if NVML did not give the health of the cards.
    faults: Option<Vec<GpuFault>>,
}

fn faults<'local>(
    env: &mut Env<'local>,
    _: JClass,
    addresses: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let faults = gpufacts::executor_faults(&convert::strings(env, &addresses)?);
    to_java(env, &Health { faults })
}
