//! Measures how GPUs are used, and lists who holds their memory. Nothing here makes a context.

mod meter;
mod processes;
mod sampler;

pub use meter::Meter;
pub use processes::read_processes;
