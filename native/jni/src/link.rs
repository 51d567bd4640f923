//! `JNI_OnLoad`, and the native methods by which Java's loader binds all the others to their
//! classes.

use std::ffi::c_void;

use jni::errors::Error;
use jni::objects::{JClass, JString};
use jni::sys::{JNI_ERR, JNI_VERSION_1_6, jboolean, jint};
use jni::{Env, JavaVM, NativeMethod};

use crate::failure::{self, Failure};
use crate::{logging, package};

const METHODS: &[NativeMethod] = &[
    native! { static fn version() -> JString },
    native! { static fn register(natives: JClass, simple_name: JString) },
    native! { static fn set_timeout(seconds: JString) -> jboolean },
    native! { static fn sweep(place: JString) },
    native! { static fn panic(message: JString) },
];

/// Called by the JVM inside `System.load`.
///
/// # Safety
/// `vm` must be the calling JVM.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn JNI_OnLoad(vm: *mut jni::sys::JavaVM, _: *mut c_void) -> jint {
    failure::silence_panics();
    let linked = std::panic::catch_unwind(|| {
        // SAFETY: the JVM passes itself.
        unsafe { JavaVM::from_raw(vm) }.with_local_frame(16, link_loader)
    });
    // Java sees JNI_ERR as an UnsatisfiedLinkError, which the loader reports.
    if matches!(linked, Ok(Ok(()))) { JNI_VERSION_1_6 } else { JNI_ERR }
}

fn link_loader(env: &mut Env) -> Result<(), Error> {
    #[cfg(target_os = "linux")]
    crate::child::keep_own_file()?;
    #[cfg(windows)]
    crate::child::keep_own_file();
    package::learn(env)?;
    let loader = package::find_class(env, package::LOADER)?;
    // SAFETY: the methods are static, as they are declared.
    unsafe { env.register_native_methods(&loader, METHODS) }?;
    logging::start(env, &loader)
}

fn version<'local>(env: &mut Env<'local>, _: JClass) -> Result<JString<'local>, Failure> {
    Ok(env.new_string(env!("CARGO_PKG_VERSION"))?)
}

/// Binds the native methods of one class. This is better than the JVM's lookup by name even in an
/// unshaded jar, because the lookup takes the first library in the class loader that has the name,
/// which may be a shaded copy of another version.
fn register(
    env: &mut Env,
    _: JClass,
    natives: JClass,
    simple_name: JString,
) -> Result<(), Failure> {
    let name = simple_name.try_to_string(env)?;
    let (_, methods) = crate::NATIVES
        .iter()
        .find(|(class, _)| *class == name)
        .ok_or_else(|| Failure::Bug(format!("there are no natives for {name}")))?;
    // SAFETY: every native is static, as it is declared.
    Ok(unsafe { env.register_native_methods(&natives, methods) }?)
}

/// Sets the default timeout. Returns false if the text is not a number of seconds above 0.
fn set_timeout(env: &mut Env, _: JClass, seconds: JString) -> Result<jboolean, Failure> {
    Ok(gpufacts::parse_seconds(&seconds.try_to_string(env)?).map(gpufacts::set_timeout).is_ok())
}

fn sweep(env: &mut Env, _: JClass, place: JString) -> Result<(), Failure> {
    gpufacts::scratch::sweep_in_background(place.try_to_string(env)?.as_ref());
    Ok(())
}

/// Lets the tests prove, on the very binary that ships, that a panic unwinds into an exception.
fn panic(env: &mut Env, _: JClass, message: JString) -> Result<(), Failure> {
    panic!("{}", message.try_to_string(env)?)
}
