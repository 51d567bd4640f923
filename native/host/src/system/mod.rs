//! Reads a machine's files through [`Tree`], which copes with broken links, pipes and huge files.
//! The files are this machine's, or those under another root such as an unpacked container image.

pub(crate) mod descriptors;
pub(crate) mod library_cache;
mod load_error;
mod loader;
mod memory;
mod names;
mod node;
pub(crate) mod place;
pub(crate) mod process_names;
mod real_path;
#[cfg(test)]
pub(crate) mod testing;
mod text;
mod tree;
mod windows;

pub use load_error::LoadError;
pub(crate) use loader::Located;
pub use names::{matches as matches_name, numbers};
pub(crate) use node::{Access, NODE_MAKERS, NVIDIA_MAJOR, Node};
pub use real_path::resolved;
pub(crate) use text::field;
pub(crate) use tree::MOST_LINKS;
pub use tree::Tree;
