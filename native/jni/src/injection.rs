//! Supplies the library that the `streams` command injects into a program. When the command runs
//! from the jar, that is a copy of this JNI library.

use std::io;
use std::path::Path;

use gpufacts::scratch;
use gpufacts_cli::Injection;
use jni::errors::Error;
use jni::objects::JString;
use jni::{Env, jni_sig, jni_str};

use crate::failure::Failure;
use crate::package;

/// Runs a command line with a way to unpack a copy of this library, and removes the copy
/// afterwards.
pub(crate) fn with_injection(
    env: &mut Env,
    command: impl FnOnce(Injection) -> u8,
) -> Result<u8, Failure> {
    let mut copy = None;
    let mut hold = None;
    let mut unpack = || {
        let path = unpack_copy(env).map_err(|error| match take_exception(env) {
            Ok(reason) => format!("cannot unpack the library to inject: {reason}"),
            Err(_) => error.to_string(),
        });
        let library = Path::new(copy.insert(path.map_err(io::Error::other)?));
        hold = library.parent().map(scratch::hold);
        Ok(library.into())
    };
    let status = command(Injection::Unpacked(&mut unpack));
    if let Some(path) = copy {
        let (class, path) =
            (package::find_class(env, "internal/StreamNatives")?, env.new_string(path)?);
        let signature = jni_sig!("(Ljava/lang/String;)V");
        env.call_static_method(&class, jni_str!("removeCopy"), signature, &[(&path).into()])?;
    }
    Ok(status)
}

fn unpack_copy(env: &mut Env) -> Result<String, Error> {
    let class = package::find_class(env, "internal/StreamNatives")?;
    let signature = jni_sig!("()Ljava/lang/String;");
    let path = env.call_static_method(&class, jni_str!("unpackCopy"), signature, &[])?.l()?;
    env.cast_local::<JString>(path)?.try_to_string(env)
}

fn take_exception(env: &mut Env) -> Result<String, Error> {
    let exception = env.exception_occurred().ok_or(Error::NullPtr("an exception"))?;
    env.exception_clear();
    exception.get_message(env)?.try_to_string(env)
}
