//! The native methods of Java's `internal.DoctorNatives`, which diagnose, report on and survey the
//! machine.

use gpufacts::doctor::Diagnosis;
use gpufacts::probes::{Wanted, gather};
use gpufacts::survey::{self, Fault, Survey};
use gpufacts::waiting::{Deadline, Limits};
use gpufacts::{ComputeCapability, cuda, discover, doctor, questions, report};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{self, to_java};
use crate::failure::Failure;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn diagnose(deadline_nanos: jlong) -> JObject },
    native! { static fn ensure_available() },
    native! { static fn report() -> JString },
    native! { static fn get_toolkits() -> JObject },
    native! { static fn discover(major: jint, minor: jint, healthy: jboolean, needed: jlong) -> JObject },
    native! { static fn survey(addresses: JString[]) -> JObject },
    native! { static fn faults(addresses: JString[]) -> JObject },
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
            json: gpufacts_cli::json(fields.source(), &fields)?,
            fields,
        })
    }
}

fn diagnose<'local>(
    env: &mut Env<'local>,
    _: JClass,
    deadline_nanos: jlong,
) -> Result<JObject<'local>, Failure> {
    let limits = convert::duration(deadline_nanos).map_or_else(Limits::for_diagnosis, Limits::of);
    to_java(env, &Described::new(Diagnosis::of(&gather(Wanted::diagnosis(), limits)))?)
}

fn ensure_available(_: &mut Env, _: JClass) -> Result<(), Failure> {
    let deadline = Deadline::usual();
    cuda::Gpus::get(deadline).map(drop).map_err(|error| Failure::Diagnosed {
        message: doctor::after_failure(&error, deadline).to_string(),
        error,
    })
}

fn report<'local>(env: &mut Env<'local>, _: JClass) -> Result<JString<'local>, Failure> {
    Ok(env.new_string(report::text(&gather(Wanted::report(), Limits::for_listing()))?)?)
}

fn get_toolkits<'local>(env: &mut Env<'local>, _: JClass) -> Result<JObject<'local>, Failure> {
    let search = questions::toolkits(Deadline::usual())?;
    for note in &search.notes {
        log::debug!("searching for toolkits: {}", gpufacts::printable(&note.to_string()));
    }
    to_java(env, &search.toolkits)
}

#[derive(Serialize)]
struct Discovered {
    #[serde(flatten)]
    offer: discover::Offer,
    /// The text of a diagnosis, if there are fewer GPUs than are needed.
    shortfall: Option<String>,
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
    let deadline = Deadline::usual();
    let minimum = ComputeCapability::reported(major, minor);
    let conditions = discover::Conditions { minimum, healthy };
    let machine = discover::machine(conditions, deadline);
    let offer = discover::offer(&machine, conditions);
    let is_short = (offer.ordinals.len() as jlong) < needed;
    let shortfall = is_short.then(|| discover::shortfall(machine, deadline).to_string());
    to_java(env, &Discovered { offer, shortfall })
}

#[derive(Serialize)]
struct Surveyed {
    #[serde(flatten)]
    survey: Survey,
    diagnosis: Described,
    /// The same picture of the machine, as `gpufacts report` saves one.
    report: String,
}

/// An executor's start waits only briefly for what is optional.
fn survey<'local>(
    env: &mut Env<'local>,
    _: JClass,
    addresses: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let machine = gather(Wanted::diagnosis(), Limits::mostly_for_cuda(Deadline::usual()));
    let survey = Survey::of(&machine, &convert::strings(env, &addresses)?);
    let diagnosis = Described::new(Diagnosis::of(&machine))?;
    to_java(env, &Surveyed { survey, diagnosis, report: report::text(&machine)? })
}

#[derive(Serialize)]
struct Health {
    /// `None` if NVML did not give the health of the cards.
    faults: Option<Vec<Fault>>,
}

/// The faults of an executor's GPUs. Unlike a survey, this searches for no library or toolkit.
fn faults<'local>(
    env: &mut Env<'local>,
    _: JClass,
    addresses: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let machine = gather(Wanted::health(), Limits::mostly_for_cuda(Deadline::usual()));
    let faults = survey::known_faults(&machine, &convert::strings(env, &addresses)?);
    to_java(env, &Health { faults })
}
