//! Measures how this process's GPUs are used.

use gpufacts_host::cuda::{Error, Gpus};
use gpufacts_host::{Deadline, Meter};
use gpufacts_model::machine::{Failure, FailureName};

use crate::doctor::explain;

/// Starts a meter for the GPUs with these UUIDs, or for every visible GPU if there are none.
pub fn start_meter(mut uuids: Vec<String>) -> Result<Meter, Failure> {
    let deadline = Deadline::usual();
    if uuids.is_empty() {
        uuids = visible(deadline).map_err(|error| explain(&error, deadline))?;
    }
    let no_thread = |error| format!("No thread could be started for the meter: {error}.");
    Meter::start(uuids)
        .map_err(|error| Failure::new(FailureName::InternalError, None, no_thread(error)))
}

fn visible(deadline: Deadline) -> Result<Vec<String>, Error> {
    Gpus::get(deadline)?.all().iter().map(|gpu| Ok(gpu.uuid(deadline)?.to_string())).collect()
}
