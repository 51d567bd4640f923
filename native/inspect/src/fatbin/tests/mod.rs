//! The tests of `fatbin`, and the helpers that they share.

mod bad_input;
mod formats;
mod holes;
mod machines;
mod properties;
pub(crate) mod samples;
mod verdicts;

use super::{Library, TargetGpu, Verdict, scan_bytes};

/// The one library in a file.
fn library(bytes: &[u8]) -> Library {
    let mut found = scan_bytes("sample", bytes).unwrap();
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0)
}

fn names(library: &Library) -> Vec<&str> {
    library.targets.iter().map(|target| target.name.as_str()).collect()
}

fn error(bytes: &[u8]) -> String {
    scan_bytes("sample", bytes).unwrap_err().to_string()
}

/// Judges a file for a GPU such as `9.0`, or with the driver's CUDA version, `9.0/12.4`.
fn verdict(bytes: &[u8], gpu: &str) -> Verdict {
    library(bytes).modules.verdict(parse_gpu(gpu))
}

pub(crate) fn parse_gpu(gpu: &str) -> TargetGpu {
    let mut parts = gpu.split('/');
    let capability = parts.next().unwrap().parse().unwrap();
    TargetGpu::new(capability, parts.next().map(|level| level.parse().unwrap()))
}
