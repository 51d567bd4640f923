//! The JSON document in which the command line and Java give an answer.

use gpufacts_model::machine::Source;
use serde::Serialize;

/// The version of the JSON documents. Keys are only ever added, so it stays at 1.
const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Document<'report, R> {
    schema: u32,
    simulated: bool,
    #[serde(flatten)]
    report: &'report R,
}

/// The document that `--json` prints for a report about a machine from this source.
pub fn json(source: Source, report: &impl Serialize) -> serde_json::Result<String> {
    let simulated = source == Source::Simulation;
    serde_json::to_string_pretty(&Document { schema: SCHEMA, simulated, report })
}
