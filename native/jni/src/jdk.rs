//! Makes the JDK's maps, lists and boxed values, through classes and methods looked up once.
//!
//! Finding them by name for each value would be most of the cost of a status read.

use std::sync::OnceLock;

use jni::errors::Error;
use jni::ids::JMethodID;
use jni::objects::{Global, JClass, JObject};
use jni::signature::{MethodSignature, Primitive, ReturnType};
use jni::strings::JNIStr;
use jni::sys::jvalue;
use jni::{Env, jni_sig, jni_str};

/// The cached classes and methods. All the classes belong to the bootstrap loader, so holding them
/// keeps none of the application's class loaders alive.
pub(crate) struct Jdk {
    boolean: Constructor,
    long: Constructor,
    double: Constructor,
    list: Constructor,
    map: Constructor,
    add: JMethodID,
    put: JMethodID,
}

impl Jdk {
    pub(crate) fn get(env: &mut Env) -> Result<&'static Self, Error> {
        static JDK: OnceLock<Jdk> = OnceLock::new();
        if let Some(jdk) = JDK.get() {
            return Ok(jdk);
        }
        // No lock is held here, because finding a class can wait for a class loader that another
        // caller holds.
        let found = env.with_local_frame(5, Self::find)?;
        Ok(JDK.get_or_init(|| found))
    }

    fn find(env: &mut Env) -> Result<Self, Error> {
        let list = Constructor::find(env, jni_str!("java/util/ArrayList"), &jni_sig!("()V"))?;
        let map = Constructor::find(env, jni_str!("java/util/HashMap"), &jni_sig!("()V"))?;
        let add = jni_sig!("(Ljava/lang/Object;)Z");
        let put = jni_sig!("(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
        Ok(Self {
            boolean: Constructor::find(env, jni_str!("java/lang/Boolean"), &jni_sig!("(Z)V"))?,
            long: Constructor::find(env, jni_str!("java/lang/Long"), &jni_sig!("(J)V"))?,
            double: Constructor::find(env, jni_str!("java/lang/Double"), &jni_sig!("(D)V"))?,
            add: env.get_method_id(&list.class, jni_str!("add"), add)?,
            put: env.get_method_id(&map.class, jni_str!("put"), put)?,
            list,
            map,
        })
    }

    pub(crate) fn boolean<'local>(
        &self,
        env: &mut Env<'local>,
        flag: bool,
    ) -> Result<JObject<'local>, Error> {
        // SAFETY: the constructor takes one boolean.
        unsafe { self.boolean.call(env, &[jvalue { z: flag }]) }
    }

    pub(crate) fn long<'local>(
        &self,
        env: &mut Env<'local>,
        number: i64,
    ) -> Result<JObject<'local>, Error> {
        // SAFETY: the constructor takes one long.
        unsafe { self.long.call(env, &[jvalue { j: number }]) }
    }

    pub(crate) fn double<'local>(
        &self,
        env: &mut Env<'local>,
        number: f64,
    ) -> Result<JObject<'local>, Error> {
        // SAFETY: the constructor takes one double.
        unsafe { self.double.call(env, &[jvalue { d: number }]) }
    }

    /// An `ArrayList` of each item as `convert` makes it, in a local frame of its own.
    pub(crate) fn list<'local, T>(
        &self,
        env: &mut Env<'local>,
        items: impl IntoIterator<Item = T>,
        convert: impl for<'frame> Fn(&mut Env<'frame>, T) -> Result<JObject<'frame>, Error>,
    ) -> Result<JObject<'local>, Error> {
        // SAFETY: the constructor takes nothing.
        let list = unsafe { self.list.call(env, &[]) }?;
        for item in items {
            env.with_local_frame(4, |env| {
                let item = convert(env, item)?;
                let arguments = [jvalue { l: item.as_raw() }];
                let boolean = ReturnType::Primitive(Primitive::Boolean);
                // SAFETY: this is `ArrayList.add`, which takes any object and returns a boolean.
                unsafe { env.call_method_unchecked(&list, self.add, boolean, &arguments) }.map(drop)
            })?;
        }
        Ok(list)
    }

    /// A `HashMap` from each key to its item as `convert` makes it, in a local frame of its own.
    pub(crate) fn map<'local, T>(
        &self,
        env: &mut Env<'local>,
        entries: impl IntoIterator<Item = (impl AsRef<str>, T)>,
        convert: impl for<'frame> Fn(&mut Env<'frame>, T) -> Result<JObject<'frame>, Error>,
    ) -> Result<JObject<'local>, Error> {
        // SAFETY: the constructor takes nothing.
        let map = unsafe { self.map.call(env, &[]) }?;
        for (key, item) in entries {
            env.with_local_frame(6, |env| {
                let (key, item) = (env.new_string(key)?, convert(env, item)?);
                let arguments = [jvalue { l: key.as_raw() }, jvalue { l: item.as_raw() }];
                // SAFETY: this is `HashMap.put`, which takes any two objects and returns one.
                unsafe { env.call_method_unchecked(&map, self.put, ReturnType::Object, &arguments) }
                    .map(drop)
            })?;
        }
        Ok(map)
    }
}

struct Constructor {
    class: Global<JClass<'static>>,
    id: JMethodID,
}

impl Constructor {
    fn find(env: &mut Env, name: &JNIStr, signature: &MethodSignature) -> Result<Self, Error> {
        let class = env.find_class(name)?;
        let id = env.get_method_id(&class, jni_str!("<init>"), signature)?;
        Ok(Self { class: env.new_global_ref(class)?, id })
    }

    /// # Safety
    /// `arguments` must fit the signature that this was found by.
    unsafe fn call<'local>(
        &self,
        env: &mut Env<'local>,
        arguments: &[jvalue],
    ) -> Result<JObject<'local>, Error> {
        // SAFETY: the constructor is this class's, and the caller vouches for the arguments.
        unsafe { env.new_object_unchecked(&self.class, self.id, arguments) }
    }
}
