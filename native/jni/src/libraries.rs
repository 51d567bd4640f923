//! The native methods of Java's `internal.LibrariesNatives`, which find and load the libraries that
//! the loader would miss.

use gpufacts::{ClassOrigin, Needs, Setting};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::{Env, NativeMethod};
use serde::Serialize;

use crate::convert::{paths, strings, to_java};
use crate::failure::Failure;
use crate::reading::Reading;

pub(crate) const METHODS: &[NativeMethod] = &[
    native! { static fn find(kind: JString, subject: JString[], folders: JString[]) -> JObject },
    native! { static fn load(names: JString[], files: JString[]) -> JObject },
];

#[derive(Serialize)]
struct Found {
    missing: Vec<String>,
    text: String,
    #[serde(flatten)]
    needs: Needs,
}

fn find<'local>(
    env: &mut Env<'local>,
    _: JClass,
    kind: JString,
    subject: JObjectArray<JString>,
    folders: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let mut subject = strings(env, &subject)?;
    let search = gpufacts::search_here(paths(env, &folders)?);
    let setting = Setting { in_this_process: true, search: Some(search), ..Setting::default() };
    let needs = match kind.try_to_string(env)?.as_str() {
        "names" => gpufacts::needs_of_names(&subject, &setting),
        "class" => ClassOrigin { url: subject.remove(0), class_path: subject }
            .needs(setting.search.as_ref()),
        _ => gpufacts::needs(&[subject.remove(0).into()], &setting, &|_, _, _| ()),
    };
    let found = |needs: Needs| Found { missing: needs.missing(), text: needs.to_string(), needs };
    to_java(env, &Reading::from(needs.map(found)))
}

/// Returns the loader's words if a file does not load, and otherwise null.
fn load<'local>(
    env: &mut Env<'local>,
    _: JClass,
    names: JObjectArray<JString>,
    files: JObjectArray<JString>,
) -> Result<JObject<'local>, Failure> {
    let (names, files) = (strings(env, &names)?, strings(env, &files)?);
    let pairs = names.iter().map(String::as_str).zip(files.iter().map(String::as_str));
    to_java(env, &gpufacts::load_libraries(pairs).err())
}
