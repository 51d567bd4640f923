//! Reads the files of a container image, without unpacking it.
//!
//! `bundle` holds an image's blobs, and `manifest` finds its layers among them. `layers` reads each
//! layer once into an `index`, which says where every file lies. `root` shows the result, or a plain
//! folder, to the rest of the crate.

mod bundle;
mod index;
mod layers;
mod links;
mod manifest;
mod root;

#[cfg(test)]
pub(crate) mod samples;
#[cfg(test)]
#[cfg(unix)]
mod tests;

pub(crate) use links::is_loop;
pub(crate) use root::Root;
