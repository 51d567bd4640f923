//! `gpufacts discover`.

use std::io::{self, Write};
use std::num::NonZeroUsize;

use gpufacts::machine::Source;
use gpufacts::{ComputeCapability, Conditions, Discovery, own_source};
use serde::Serialize;

use crate::output::unless_reader_left;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The scheduler that reads the output
    #[arg(long, default_value = "spark", ignore_case = true)]
    format: Format,
    /// Leave out GPUs below this compute capability, such as a display card
    #[arg(long, value_name = "CAPABILITY")]
    min_capability: Option<ComputeCapability>,
    /// Leave out cards that fail the doctor's health checks, and say why on standard error
    #[arg(long)]
    healthy: bool,
    /// How many GPUs are needed. Flink passes this, and gets exactly that many
    amount: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Spark,
    Flink,
}

/// Spark's `ResourceInformation`.
#[derive(Serialize)]
struct Resource {
    name: &'static str,
    addresses: Vec<String>,
}

/// The scheduler parses standard output, so all else goes to standard error.
pub(crate) fn run(options: &Options) -> io::Result<u8> {
    let conditions = Conditions { minimum: options.min_capability, healthy: options.healthy };
    let needed = options.amount.map_or(1, NonZeroUsize::get);
    let Discovery { offer, shortfall } = gpufacts::discover(conditions, needed);
    for warning in &offer.warnings {
        unless_reader_left(writeln!(io::stderr(), "gpufacts: {warning}"))?;
    }
    let mut addresses: Vec<String> = offer.ordinals.iter().map(usize::to_string).collect();
    if let Some(why) = shortfall {
        let of = options.min_capability.map(|min| format!(" of capability {min} or higher"));
        let (of, count) = (of.unwrap_or_default(), addresses.len());
        let line = format!("too few GPUs{of}: {needed} needed, {count} found.");
        unless_reader_left(writeln!(io::stderr(), "gpufacts: {line}\n{why}"))?;
        return Ok(1);
    }
    if own_source() == Source::Simulation {
        unless_reader_left(writeln!(io::stderr(), "gpufacts: these GPUs are simulated"))?;
    }
    let line = match options.format {
        Format::Spark => serde_json::to_string(&Resource { name: "gpu", addresses })?,
        Format::Flink => {
            addresses.truncate(options.amount.map_or(usize::MAX, NonZeroUsize::get));
            addresses.join(",")
        }
    };
    unless_reader_left(writeln!(io::stdout(), "{line}")).map(|()| 0)
}
