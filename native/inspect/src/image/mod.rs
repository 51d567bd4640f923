//! Reads the files of a container image.

mod links;
mod root;

pub(crate) use root::Root;
