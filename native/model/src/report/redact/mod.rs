//! Removes from a `Machine` whatever identifies a host, a person, a project or a single card, so that
//! its report can be shared.
//!
//! Each name gets a replacement of its own, which is the same wherever it occurs. So paths that
//! were equal stay equal, a UUID's prefix stays its prefix, and the rules find what they found
//! before.

mod names;
mod prose;
#[cfg(test)]
mod tests;
mod uuids;

use serde_json::Value;

use crate::OperatingSystem;
use crate::machine::{Machine, Part};
use names::Names;
use uuids::Uuids;

/// The endings of the names of variables that hold paths.
const PATH_VARIABLES: [&str; 5] = ["_PATH", "_HOME", "_ROOT", "_PREFIX", "_DIRECTORY"];

/// What a string of the report holds.
#[derive(Clone, Copy)]
enum Holds {
    Path,
    /// Paths with one of these marks between them.
    Paths(&'static [char]),
    /// Words that may have paths among them.
    Prose,
    /// A vendor's or a user's name for a GPU, in which a slash is no part of a path.
    GpuName,
}

/// The machine without its host's name, its UUIDs, and the names in its paths that are not known to
/// be the system's or NVIDIA's.
pub fn redact(machine: &Machine) -> serde_json::Result<Machine> {
    let mut json = serde_json::to_value(without_names(machine.clone()))?;
    let between: &[char] = match machine.operating_system() {
        OperatingSystem::Linux => &[':', ';'],
        OperatingSystem::Windows => &[';'],
    };
    let (mut names, mut uuids) = (Names::keeping(kernel_releases(machine)), Uuids::default());
    // Whole paths come first, since they show where a name with a comma or a space ends in prose.
    change_texts(&mut json, "", &mut |key, text| match holds(key, text, between) {
        Holds::Path => *text = names.replace_in_paths(text, &[]),
        Holds::Paths(between) => *text = names.replace_in_paths(text, between),
        Holds::Prose | Holds::GpuName => {}
    });
    change_texts(&mut json, "", &mut |key, text| {
        if let Holds::Prose = holds(key, text, between) {
            *text = prose::replace_paths(text, between, &mut names);
        }
        *text = uuids.replace_in(text);
    });
    serde_json::from_value(json)
}

/// Removes the names of the host, and of the processes that hold a GPU's memory.
fn without_names(mut machine: Machine) -> Machine {
    if let Part::Found { value: gpus } = &mut machine.cuda {
        let holders = gpus.iter_mut().filter_map(|gpu| gpu.room.as_mut()?.holders.as_mut());
        holders.flatten().for_each(|holder| holder.name = None);
    }
    Machine { host_name: None, ..machine }
}

/// The kernels that the report names anyway, after which the folders of modules are named.
fn kernel_releases(machine: &Machine) -> Vec<String> {
    let Some(kernel) = machine.kernel.found() else { return Vec::new() };
    let others = kernel.unloaded.iter().flat_map(|unloaded| &unloaded.built_only_for);
    kernel.release.iter().chain(others).cloned().collect()
}

/// Any text that is not known to be something else counts as prose, so a new field is redacted too.
fn holds(key: &str, text: &str, between: &'static [char]) -> Holds {
    match key {
        "LD_PRELOAD" => Holds::Paths(&[':', ' ']),
        _ if PATH_VARIABLES.iter().any(|end| key.ends_with(end)) => Holds::Paths(between),
        "file" | "folder" | "path" | "root" => Holds::Path,
        "message" | "problem" | "fault" => Holds::Prose,
        _ if prose::is_absolute(text) => Holds::Path,
        "name" | "driverName" => Holds::GpuName,
        _ if key.ends_with("VersionText") || key.ends_with("_VISIBLE_DEVICES") => Holds::GpuName,
        _ => Holds::Prose,
    }
}

/// Calls `change` on every string in the JSON with the key that it is under, and on every key.
fn change_texts(json: &mut Value, key: &str, change: &mut impl FnMut(&str, &mut String)) {
    match json {
        Value::String(text) => change(key, text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, key, change)),
        Value::Object(entries) => {
            for (mut key, mut value) in std::mem::take(entries) {
                change_texts(&mut value, &key, change);
                change("", &mut key);
                entries.insert(key, value);
            }
        }
        _ => {}
    }
}
