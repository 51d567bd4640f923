//! A stand-in for CUPTI, with just enough of a driver to make its callbacks.
//!
//! Link one file as both `libcupti.so.13` and `libcuda.so.1`, so that the two share their state. It
//! shares no code or table with the guard. These variables change it:
//!
//! | Variable | Effect |
//! |---|---|
//! | `STANDIN_LEVEL` | The driver's CUDA version, 13000 if unset |
//! | `STANDIN_SUBSCRIBE` | The error that subscribing returns |
//! | `STANDIN_ENABLE` | The error that enabling a callback returns |
//! | `STANDIN_ENABLE_LAUNCH` | The same, for the callback of `cuLaunchKernel` alone |
//! | `STANDIN_IDS` | The number of driver callbacks that CUPTI knows |
//! | `STANDIN_SILENT` | If 1, CUPTI accepts everything and makes no callback |
#![allow(unsafe_code)]

mod cupti;
mod driver;

fn setting(name: &str) -> Option<i32> {
    std::env::var(name).ok()?.parse().ok()
}
