//! The calling thread's Java stack, through JVMTI.
//!
//! A `Throwable` would be simpler, but native code often calls CUDA with an exception pending or inside
//! `GetPrimitiveArrayCritical`, where running Java or allocating on its heap is forbidden. JVMTI does
//! neither. It also works in a JVM that has never heard of gpufacts.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use crate::JavaFrame;
use crate::sys::SharedLibrary;

const MOST_FRAMES: usize = 64;

const JNI_VERSION_1_6: i32 = 0x0001_0006;
const JVMTI_VERSION_1_0: i32 = 0x3001_0000;
/// `can_get_source_file_name` and `can_get_line_numbers` of `jvmtiCapabilities`.
const CAPABILITIES: [u32; 4] = [1 << 11 | 1 << 12, 0, 0, 0];

// Indices in the function tables of jni.h and jvmti.h.
const GET_ENV: usize = 6;
const DELETE_LOCAL_REF: usize = 23;
const GET_THREAD_INFO: usize = 8;
const DEALLOCATE: usize = 46;
const GET_CLASS_SIGNATURE: usize = 47;
const GET_SOURCE_FILE_NAME: usize = 49;
const GET_METHOD_NAME: usize = 63;
const GET_METHOD_DECLARING_CLASS: usize = 64;
const GET_LINE_NUMBER_TABLE: usize = 69;
const GET_STACK_TRACE: usize = 103;
const ADD_CAPABILITIES: usize = 141;

type Reference = *mut c_void;
type Text = *mut c_char;

/// A `JavaVM`, `JNIEnv` or `jvmtiEnv`: a pointer to a pointer to a table of functions.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Interface(*const *const *const c_void);

// SAFETY: a JavaVM and a jvmtiEnv are for all threads. A JNIEnv is kept only in a local `Thread`.
unsafe impl Send for Interface {}
// SAFETY: as above.
unsafe impl Sync for Interface {}

/// Calls a function of an [`Interface`], and tells whether it succeeded. Needs an `unsafe` block.
macro_rules! call {
    ($interface:expr, $index:ident($($argument:expr => $type:ty),*)) => {{
        type Signature = unsafe extern "system" fn(Interface, $($type),*) -> i32;
        let function = (*$interface.0).add($index).cast::<Signature>().read();
        function($interface, $($argument),*) == 0
    }};
}

/// `jvmtiFrameInfo`: a method and a place in its bytecode, or -1 in a native method.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Position {
    method: usize,
    location: i64,
}

#[repr(C)]
struct LineNumberEntry {
    start: i64,
    line: i32,
}

#[repr(C)]
struct ThreadInfo {
    name: Text,
    priority: i32,
    is_daemon: u8,
    group: Reference,
    class_loader: Reference,
}

static VM: OnceLock<Interface> = OnceLock::new();

/// Looks for a JVM in the process. That takes the loader's lock, so the callback does not do it.
pub(crate) fn find_vm() {
    type GetCreated = unsafe extern "system" fn(*mut Interface, i32, *mut i32) -> i32;
    let (mut vm, mut count) = (Interface(null()), 0);
    // SAFETY: the type follows jni.h, and the buffer holds the one JVM that is asked for.
    let found = unsafe {
        SharedLibrary::loaded(c"libjvm.so")
            .and_then(|jvm| jvm.function::<GetCreated>(c"JNI_GetCreatedJavaVMs"))
            .is_some_and(|list| list(&mut vm, 1, &mut count) == 0)
    };
    if found && count > 0 {
        VM.get_or_init(|| vm);
    }
}

fn environment(version: i32) -> Option<Interface> {
    let (vm, mut found) = (*VM.get()?, Interface(null()));
    // SAFETY: any thread may call GetEnv. It fails on one that is not attached.
    unsafe { call!(vm, GET_ENV(&mut found => *mut Interface, version => i32)) }.then_some(found)
}

/// The calling thread, which the JVM knows.
pub(crate) struct Thread {
    jni: Interface,
    jvmti: Interface,
}

impl Thread {
    /// The calling thread, or `None` if it is not a Java thread. This never attaches a thread to
    /// the JVM, and first asks for JVMTI at the first violation.
    pub(crate) fn current() -> Option<Self> {
        static JVMTI: OnceLock<Option<Interface>> = OnceLock::new();
        let jni = environment(JNI_VERSION_1_6)?;
        let jvmti = JVMTI.get_or_init(|| {
            let jvmti = environment(JVMTI_VERSION_1_0)?;
            // SAFETY: the array has the struct's size. If this fails, frames lack files and lines.
            _ = unsafe { call!(jvmti, ADD_CAPABILITIES(&CAPABILITIES => *const [u32; 4])) };
            Some(jvmti)
        });
        Some(Self { jni, jvmti: (*jvmti)? })
    }

    /// The innermost frames.
    pub(crate) fn stack(&self) -> Vec<Position> {
        let (mut frames, mut count) = ([Position::default(); MOST_FRAMES], 0);
        // SAFETY: a null thread is the calling one, and the limit is the buffer's length.
        let filled = unsafe {
            call!(self.jvmti, GET_STACK_TRACE(
                null_mut() => Reference, 0 => i32, MOST_FRAMES as i32 => i32,
                frames.as_mut_ptr() => *mut Position, &mut count => *mut i32
            ))
        };
        if filled { frames[..count as usize].to_vec() } else { Vec::new() }
    }

    pub(crate) fn name(&self) -> Option<String> {
        // SAFETY: zeros are valid in every field. After a success, the name and references are ours.
        unsafe {
            let mut info: ThreadInfo = std::mem::zeroed();
            call!(self.jvmti, GET_THREAD_INFO(null_mut() => Reference, &mut info => *mut ThreadInfo))
                .then_some(())?;
            self.release(info.group);
            self.release(info.class_loader);
            self.take(info.name)
        }
    }

    /// Names a frame. `None` for the hidden class of a lambda, which Java's own traces leave out too.
    ///
    /// # Safety
    /// The position must be on this thread's stack now, which keeps its class loaded.
    pub(crate) unsafe fn describe(&self, position: Position) -> Option<JavaFrame> {
        let Position { method: id, .. } = position;
        let (mut class, none) = (null_mut(), null_mut::<Text>());
        let [mut signature, mut method, mut file]: [Text; 3] = [null_mut(); 3];
        // SAFETY: the types follow jvmti.h. A call that fails leaves its pointer null.
        let (signature, method, file) = unsafe {
            call!(self.jvmti, GET_METHOD_DECLARING_CLASS(id => usize, &mut class => *mut Reference))
                .then_some(())?;
            _ = call!(self.jvmti, GET_CLASS_SIGNATURE(
                class => Reference, &mut signature => *mut Text, none => *mut Text
            ));
            _ = call!(self.jvmti, GET_METHOD_NAME(
                id => usize, &mut method => *mut Text, none => *mut Text, none => *mut Text
            ));
            _ = call!(self.jvmti, GET_SOURCE_FILE_NAME(class => Reference, &mut file => *mut Text));
            self.release(class);
            (self.take(signature), self.take(method), self.take(file))
        };
        let signature =
            signature.filter(|name| !name.contains('.') && !name.contains("$$Lambda"))?;
        let class = signature.strip_prefix('L')?.strip_suffix(';')?.replace('/', ".");
        // SAFETY: the caller vouches for the position.
        let line = if position.location < 0 { -2 } else { unsafe { self.line(position) } };
        Some(JavaFrame { class, method: method?, file, line })
    }

    unsafe fn line(&self, position: Position) -> i32 {
        let (mut table, mut length) = (null_mut(), 0);
        // SAFETY: after a success, the table has that length and is ours to free.
        unsafe {
            let found = call!(self.jvmti, GET_LINE_NUMBER_TABLE(
                position.method => usize, &mut length => *mut i32,
                &mut table => *mut *mut LineNumberEntry
            ));
            if !found || table.is_null() {
                return -1;
            }
            let entries = std::slice::from_raw_parts(table, length as usize).iter();
            let before = entries.filter(|entry| entry.start <= position.location);
            let line = before.max_by_key(|entry| entry.start).map_or(-1, |entry| entry.line);
            _ = call!(self.jvmti, DEALLOCATE(table.cast() => *mut c_void));
            line
        }
    }

    /// Copies and frees a string that JVMTI allocated, or null.
    unsafe fn take(&self, text: Text) -> Option<String> {
        // SAFETY: the caller vouches for the string.
        (!text.is_null()).then(|| unsafe {
            let copy = decode(CStr::from_ptr(text).to_bytes());
            _ = call!(self.jvmti, DEALLOCATE(text.cast() => *mut c_void));
            copy
        })
    }

    unsafe fn release(&self, reference: Reference) {
        type Delete = unsafe extern "system" fn(Interface, Reference);
        // SAFETY: the caller vouches for the reference. JNI allows null, and a pending exception.
        unsafe { (*self.jni.0).add(DELETE_LOCAL_REF).cast::<Delete>().read()(self.jni, reference) }
    }
}

/// Decodes the JVM's modified UTF-8, which encodes each UTF-16 unit by itself.
fn decode(bytes: &[u8]) -> String {
    let mut units: Vec<u16> = Vec::new();
    for &byte in bytes {
        match (byte, units.last_mut()) {
            (0x80..0xc0, Some(unit)) => *unit = *unit << 6 | u16::from(byte & 0x3f),
            (0xc0.., _) => units.push(u16::from(byte & 0x1f)),
            _ => units.push(byte.into()),
        }
    }
    // A NUL is replaced, since it would end a field in the journal.
    String::from_utf16_lossy(&units).replace('\0', "\u{fffd}")
}

#[cfg(test)]
mod tests {
    #[test]
    fn modified_utf8_is_decoded() {
        let bytes = b"a\xc3\xa9\xe2\x82\xac\xed\xa0\xbd\xed\xb8\x80\xc0\x80";
        assert_eq!(super::decode(bytes), "aé€😀\u{fffd}");
    }
}
