//! CUDA toolkits and runtimes: where they are installed, and which version each is.

pub(crate) mod runtime;

mod assemble;
mod layout;
mod nvcc;
mod places;
mod search;
mod version;

pub(crate) use search::search_in;
