//! The saved form of a [`Machine`]. It is a stored format, which docs/commands.md describes.

mod redact;
mod replace;
#[cfg(test)]
mod tests;

use std::io;

pub use redact::redact;
pub use replace::{texts_of, with_texts_replaced};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::error::Category;

use crate::machine::Machine;

const FORMAT: &str = "gpufacts-machine";
const VERSION: u64 = 1;
/// A report is about 20 KiB, and grows by 3 KiB for each toolkit.
pub const LARGEST: u64 = 64 << 20;
/// How many characters of a file that is no report are shown.
const SHOWN: usize = 24;
/// A limit on the devices of one API, since grouping them compares each with every other.
const MOST_DEVICES: usize = 256;
/// A limit on cards and nodes, since the advice for each card looks at every other. Each of a
/// card's virtual functions counts as a card.
const MOST_ON_BUS: usize = 1024;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'machine> {
    format: &'static str,
    version: u64,
    /// Every JSON document of the command line has this key.
    schema: u32,
    written_by: &'static str,
    #[serde(flatten)]
    machine: &'machine Machine,
}

/// The keys that are read first, so that another kind of file is refused as "not a report", and not
/// for some missing key.
#[derive(Deserialize)]
struct Header {
    format: Option<Value>,
    version: Option<Value>,
}

/// Why a text is no report that this release can use.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum BadReport {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("it is larger than {} MiB, the limit for a report", LARGEST >> 20)]
    TooLarge,
    #[error("it is empty or cut off ({0})")]
    CutOff(serde_json::Error),
    #[error("it is not JSON ({error}), and starts with {start}")]
    NotJson { error: serde_json::Error, start: String },
    #[error("it has bytes that are not {0} text; save it again as UTF-8")]
    NotText(&'static str),
    #[error(
        "it is not a report of gpufacts, which has \"format\": \"{FORMAT}\", and starts with {start}; make one with `gpufacts report`"
    )]
    OtherKind { start: String },
    #[error(
        "it is a report of version {0}, and this gpufacts reads version {VERSION}; use a newer gpufacts"
    )]
    Newer(u64),
    #[error("it is a damaged report ({0:.300})")]
    Damaged(String),
}

/// The report's text, which ends with a line break.
pub fn text(machine: &Machine) -> serde_json::Result<String> {
    let written_by = env!("CARGO_PKG_VERSION");
    let report = Report { format: FORMAT, version: VERSION, schema: 1, written_by, machine };
    serde_json::to_string_pretty(&report).map(|text| text + "\n")
}

/// Reads a report's bytes. No path that they name is opened, here or by any rule.
pub fn parse(bytes: &[u8]) -> Result<Machine, BadReport> {
    let (text, encoding, is_garbled) = encoding_rs::UTF_8.decode(bytes);
    let start = || {
        if is_garbled {
            format!("\"{}\"", bytes[..bytes.len().min(SHOWN)].escape_ascii())
        } else {
            format!("{:?}", text.chars().take(SHOWN).collect::<String>())
        }
    };
    let header: Header = serde_json::from_str(&text).map_err(|error| match error.classify() {
        Category::Eof => BadReport::CutOff(error),
        Category::Data => BadReport::OtherKind { start: start() },
        Category::Syntax | Category::Io => BadReport::NotJson { error, start: start() },
    })?;
    if header.format.is_none_or(|format| format != FORMAT) {
        return Err(BadReport::OtherKind { start: start() });
    }
    if is_garbled {
        return Err(BadReport::NotText(encoding.name()));
    }
    match header.version.and_then(|version| version.as_u64()) {
        Some(VERSION) => {}
        Some(newer @ VERSION..) => return Err(BadReport::Newer(newer)),
        _ => return Err(BadReport::Damaged("it has no valid version".to_owned())),
    }
    let machine = serde_json::from_str(&text).map_err(|it| BadReport::Damaged(it.to_string()))?;
    check(&machine).map_err(BadReport::Damaged)?;
    Ok(machine)
}

/// Refuses a machine that no probe could have given, since the rules rely on that.
fn check(machine: &Machine) -> Result<(), String> {
    let gpus = machine.cuda.found().map(Vec::as_slice);
    if gpus.is_some_and(<[_]>::is_empty) {
        return Err("CUDA started, and shows no GPU".to_owned());
    }
    let gpus = gpus.unwrap_or_default();
    let mut ordinals = gpus.iter().map(|gpu| gpu.identity.found().map(|it| it.ordinal)).enumerate();
    if ordinals.any(|(place, ordinal)| ordinal.is_some_and(|ordinal| ordinal != place)) {
        return Err("its GPUs are not in the order of their ordinals".to_owned());
    }
    let others =
        [&machine.opencl, &machine.vulkan].map(|api| api.found().map_or(0, |it| it.devices.len()));
    if others
        .into_iter()
        .chain([gpus.len(), machine.cards().len()])
        .any(|count| count > MOST_DEVICES)
    {
        return Err(format!("an API has more than {MOST_DEVICES} devices"));
    }
    let nodes = machine.kernel.found().map_or(0, |kernel| kernel.bad_nodes.len());
    let on_bus = machine.pci().unwrap_or_default().len();
    if nodes.max(on_bus).max(machine.conditions().len()) > MOST_ON_BUS {
        return Err(format!("it has more than {MOST_ON_BUS} cards or device nodes"));
    }
    Ok(())
}
