//! Turns the errors and panics of every native method into Java exceptions.

use std::any::Any;

use gpufacts::machine::FailureName;
use gpufacts::{Deadline, UnreadableSubject, cuda, machine, printable};
use jni::errors::{Error, ErrorPolicy, JniError};
use jni::objects::JThrowable;
use jni::strings::{JNIStr, JNIString};
use jni::{Env, JValue, jni_sig, jni_str};

use crate::package;

/// Why a native method has no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("{}", printable(&.0.message))]
    Machine(#[from] machine::Failure),
    /// Its message is a diagnosis, whose lines are already safe to print.
    #[error(transparent)]
    Diagnosed(machine::Failure),
    #[error(transparent)]
    Subject(#[from] UnreadableSubject),
    #[error(transparent)]
    Streams(#[from] gpufacts::streams::Error),
    /// Java gets an `IllegalArgumentException`.
    #[error("{}", printable(.0))]
    Argument(String),
    #[error("a JNI call failed: {0}")]
    Jni(#[from] Error),
    #[error("a bug in gpufacts: {0}")]
    Bug(String),
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::Bug(format!("a value does not convert to or from JSON: {error}"))
    }
}

/// Asks CUDA a question, and diagnoses the failure if there is one. The question and the diagnosis
/// share one deadline.
pub(crate) fn ask<T>(
    question: impl FnOnce(Deadline) -> Result<T, cuda::Error>,
) -> Result<T, Failure> {
    let deadline = Deadline::usual();
    Ok(question(deadline).map_err(|error| gpufacts::explain(&error, deadline))?)
}

/// The error policy of every native method.
pub(crate) struct Throw;

impl<T: Default> ErrorPolicy<T, Failure> for Throw {
    type Captures<'local: 'method, 'method> = ();

    fn on_error<'local: 'method, 'method>(
        env: &mut Env<'local>,
        _: &mut (),
        failure: Failure,
    ) -> Result<T, Error> {
        throw(env, &failure).map(|()| T::default())
    }

    fn on_panic<'local: 'method, 'method>(
        env: &mut Env<'local>,
        _: &mut (),
        payload: Box<dyn Any + Send>,
    ) -> Result<T, Error> {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or_else(|| payload.downcast_ref::<&str>().copied());
        let failure = Failure::Bug(message.unwrap_or("a panic with no message").to_owned());
        throw(env, &failure).map(|()| T::default())
    }
}

/// Keeps panic messages off the application's standard error. The hook belongs to this library
/// alone, and not to the whole process.
pub(crate) fn silence_panics() {
    std::panic::set_hook(Box::new(|panic| log::debug!("{panic}")));
}

#[cold]
fn throw(env: &mut Env, failure: &Failure) -> Result<(), Error> {
    // An exception that Java has already thrown, such as an OutOfMemoryError, says more than this
    // one would.
    if env.exception_check() {
        return Ok(());
    }
    if matches!(failure, Failure::Jni(Error::JniCall(JniError::NoMemory))) {
        // The jni crate has cleared the JVM's own error. If there is no room for this one either,
        // the JVM throws another of the same class.
        let message = jni_str!("The Java heap has no room for a result of gpufacts");
        return throw_plain(env, jni_str!("java/lang/OutOfMemoryError"), message);
    }
    let (code, name) = match failure {
        Failure::Argument(_) => {
            let message = JNIString::new(failure.to_string());
            return throw_plain(env, jni_str!("java/lang/IllegalArgumentException"), &message);
        }
        Failure::Machine(error) | Failure::Diagnosed(error) => (error.code, error.name.clone()),
        Failure::Subject(_) => (None, FailureName::BadReport),
        Failure::Streams(error) => (error.code(), error.name()),
        Failure::Jni(_) | Failure::Bug(_) => (None, FailureName::InternalError),
    };
    let class = package::find_class(env, "CudaException")?;
    let (name, message) = (env.new_string(name.to_string())?, env.new_string(failure.to_string())?);
    // CUDA_SUCCESS is 0, so no failure has that code and it can stand for "none".
    let arguments = [JValue::Int(code.unwrap_or(0)), (&name).into(), (&message).into()];
    let constructor = jni_sig!("(ILjava/lang/String;Ljava/lang/String;)V");
    let exception = env.new_object(&class, constructor, &arguments)?;
    let exception = env.cast_local::<JThrowable>(exception)?;
    match env.throw(exception) {
        // This is how `throw` reports success.
        Err(Error::JavaException) => Ok(()),
        other => other,
    }
}

fn throw_plain(env: &mut Env, class: &JNIStr, message: &JNIStr) -> Result<(), Error> {
    let thrown = env.throw_new(class, message);
    if env.exception_check() { Ok(()) } else { thrown }
}
