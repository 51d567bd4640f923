//! Lets the testkit put a described or a saved machine in the place of this one.

mod stand_in;

use std::path::PathBuf;

use gpufacts_host::{read_report, scratch, start_simulation};
use gpufacts_model::machine::{Failure, FailureName, Machine};
pub use stand_in::StandIn;

fn read(file: &str) -> Result<(Machine, StandIn), Failure> {
    let bad = |message: String| Failure::new(FailureName::BadReport, None, message);
    let machine = read_report(file.as_ref()).map_err(|error| bad(error.to_string()))?;
    let no_driver =
        || bad(format!("{file} does not say what CUDA does, as a report of --root cannot"));
    let stand_in = StandIn::like(&machine).ok_or_else(no_driver)?;
    Ok((machine, stand_in))
}

/// Fails unless the file is a saved report that can be simulated.
pub fn check_replay(file: &str) -> Result<(), Failure> {
    read(file).map(drop)
}

/// Makes the saved machine this process's own, and describes its driver for the stand-in.
pub fn replay(file: &str) -> Result<StandIn, Failure> {
    let (machine, stand_in) = read(file)?;
    gpufacts_host::replay(machine);
    Ok(stand_in)
}

/// Takes the driver's libraries and files from under `root`. Call it before any question.
pub fn simulate(root: PathBuf) {
    // The folder serves until the process ends, and no other process may sweep it before that.
    std::mem::forget(scratch::hold(&root));
    start_simulation(root);
}
