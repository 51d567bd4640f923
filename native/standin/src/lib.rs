//! A stand-in for libcuda and NVML: a real shared library, so that production code runs unchanged.
//!
//! Copy it into a folder as `libcuda.so.1` and as `libnvidia-ml.so.1`, or on Windows as
//! `nvcuda.dll` and `nvml.dll`, and describe the machine in `machine.txt` beside them (see
//! `machine.rs`). Calls with side effects are appended to `calls.log` there, if that file exists.
//! The suite in `tests/gpu` checks that it behaves as a real driver does.
//!
//! It shares no code with the `gpufacts` crate, so that one mistake cannot be made on both sides.
#![allow(unsafe_code)]

/// Exports C functions. Each body evaluates to `Result<(), i32>`, and runs unless the description
/// makes the function fail or hang.
macro_rules! export {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $body:block)+) => {$(
        #[unsafe(no_mangle)]
        extern "system" fn $name($($argument: $type),*) -> std::ffi::c_int {
            #[allow(unused)]
            const FUNCTION: &str = stringify!($name);
            let outcome = crate::folder::machine().enter(FUNCTION).and_then(|()| $body);
            outcome.err().unwrap_or(0)
        }
    )+};
}

mod cu_result;
mod cuda;
mod folder;
mod health;
mod launch;
mod machine;
mod nvml;
mod out;
mod visibility;
mod work;
