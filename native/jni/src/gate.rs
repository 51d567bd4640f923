//! The native method of Java's `internal.GateNatives`, which judges an application for some machines.

use std::error::Error;

use gpufacts::{Check, CheckError, CheckRequest, Needs, Problem, ScanError, capability_named};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::jboolean;
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{strings, to_java};
use crate::failure::Failure;
use crate::fatbin::Judged;
use crate::needs::{Described, needs_to_java};
use crate::reading::Reading;

pub(crate) const METHODS: &[NativeMethod] =
    &[native! { static fn judge(settings: JString[], only_loading: jboolean) -> JObject }];

#[derive(Serialize)]
struct Answer {
    passes: bool,
    verdict: Judged,
    libraries: Vec<Library>,
    problems: Vec<Problem>,
    needs: Option<Described<Needs>>,
    text: String,
}

#[derive(Serialize)]
struct Library {
    path: String,
    verdict: Judged,
}

impl From<Check> for Answer {
    fn from(check: Check) -> Self {
        let (verdict, text) = (check.worst().into(), check.to_string());
        let rows = check.libraries.into_iter();
        Self {
            passes: check.passes,
            libraries: rows
                .map(|row| Library { path: row.path, verdict: row.worst.into() })
                .collect(),
            problems: check.problems,
            needs: check.needs.map(Described::from),
            verdict,
            text,
        }
    }
}

fn judge<'local>(
    env: &mut Env<'local>,
    _: JClass,
    settings: JObjectArray<JString>,
    only_loading: jboolean,
) -> Result<JObject<'local>, Failure> {
    let request =
        request(&strings(env, &settings)?).map_err(|why| Failure::Argument(why.to_string()))?;
    if only_loading {
        let setting = gpufacts::with_own_gpus(request.setting);
        return needs_to_java(env, gpufacts::needs(&request.files, &setting, &|_, _, _| ()));
    }
    let check = gpufacts::check(&request, &|_, _, _| ()).map_err(|error| match error {
        CheckError::Scan(error) => error,
        CheckError::Report(error) => {
            ScanError { path: request.fleet.from[0].display().to_string(), cause: error.into() }
        }
    });
    to_java(env, &Reading::from(check.map(|(check, _)| Answer::from(check))))
}

fn request(settings: &[String]) -> Result<CheckRequest, Box<dyn Error>> {
    let mut request = CheckRequest::default();
    let CheckRequest { files, setting, fleet, strictness } = &mut request;
    setting.in_this_process = true;
    for pair in settings.chunks_exact(2) {
        let value = pair[1].as_str();
        match pair[0].as_str() {
            "file" => files.push(value.into()),
            "with" => setting.with.push(value.into()),
            "ignore" => setting.ignore.push(value.into()),
            "loadCuda" => _ = setting.search.get_or_insert_default(),
            "search" => setting.search.get_or_insert_default().folders.push(value.into()),
            "root" => setting.root = Some(value.into()),
            "platform" => setting.platform = Some(value.parse()?),
            "for" => fleet.capabilities.push(capability_named(value)?),
            "on" => fleet.own.push(value.parse()?),
            "from" => fleet.from.push(value.into()),
            "cuda" => (fleet.cuda, fleet.driver) = (Some(value.parse()?), None),
            "driver" => (fleet.cuda, fleet.driver) = (None, Some(gpufacts::driver_named(value)?)),
            "failOn" => {
                strictness.refuses_jit |= value == "JIT";
                strictness.refuses_partial |= value == "PARTIAL";
            }
            other => panic!("Java sent the unknown setting {other}"),
        }
    }
    if !fleet.own.is_empty() && !fleet.is_this_machine() {
        return Err("a gate is either for devices of this process or for other machines".into());
    }
    Ok(request)
}
