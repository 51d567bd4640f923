//! Finds the GPU code in a file, and judges whether a GPU can run it.
//!
//! An *image* is code for one target, either as a cubin (machine code) or as PTX (text that the
//! driver compiles). A *container* holds the images of one compilation, and the driver picks one
//! image from it. A library has one container or many. `scan` finds them, `rules` says what the
//! driver would pick, and `verdict` sums that up.
//!
//! Only headers are read. Nothing is loaded, run or unpacked to disk, and no memory is allocated
//! just because a file states a size.

mod ar;
mod coff;
mod container;
mod cubin;
mod device_link;
mod elf_code;
mod explain;
mod format;
mod gpu;
mod hole;
mod image;
mod library;
mod ptx;
mod rules;
mod scan;
mod tally;
mod verdict;

#[cfg(test)]
pub(crate) mod tests;

pub use gpu::TargetGpu;
pub(crate) use image::Target;
pub use image::{Kind, Suffix};
pub use library::{Library, Listed, Modules};
pub(crate) use scan::{KINDS, is_readable, read};
pub use scan::{scan, scan_bytes};
pub use tally::Counts;
pub use verdict::{Outcome, Verdict};
