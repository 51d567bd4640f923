//! Reads libraries wherever they lie: on disk, in a folder, or still deflated in an archive.
//!
//! Nothing here knows of GPU code or of the system's loader. Nothing is loaded, run or unpacked to
//! disk, and no memory is allocated just because a file states a size.

pub(crate) mod dynamic;
pub(crate) mod elf;
pub(crate) mod inflate;
pub(crate) mod limits;
pub(crate) mod named;
pub(crate) mod names;
pub(crate) mod pe;
pub(crate) mod sections;
pub(crate) mod span;
pub(crate) mod store;
pub(crate) mod symbols;
pub(crate) mod tar;
pub(crate) mod unread;
pub(crate) mod walk;

mod decoder;
mod unpack;
mod wanted;
mod zip;

#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
mod tests;
