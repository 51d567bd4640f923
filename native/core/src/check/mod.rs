//! Says whether an application works on a fleet of machines.

mod fleet;

use std::io::ErrorKind;
use std::path::PathBuf;

pub(crate) use fleet::this_machine;
pub use fleet::{FleetChoice, driver_named};
use gpufacts_host::UnreadableReport;
use gpufacts_inspect::needs::Setting;
use gpufacts_inspect::{Check, Judge, Platform, ProblemKind, Progress, ScanError, Strictness};
use gpufacts_model::inert;
use gpufacts_model::machine::Source;

/// What to check, for which machines, and how strictly.
#[derive(Default)]
pub struct CheckRequest {
    /// Libraries, archives, folders and class paths.
    pub files: Vec<PathBuf>,
    /// The system's files, and how the application loads its libraries.
    pub setting: Setting,
    /// The GPUs to judge for.
    pub fleet: FleetChoice,
    /// The verdicts that fail the check although a program would run.
    pub strictness: Strictness,
}

/// An input of a check cannot be read.
#[derive(Debug)]
pub enum CheckError {
    /// It is a saved machine, and there is no other to judge for.
    Report(UnreadableReport),
    /// It is a file to check, or the image.
    Scan(ScanError),
}

/// Judges the application for each machine of the fleet. Also says whether any was simulated.
pub fn check(request: &CheckRequest, progress: Progress) -> Result<(Check, Source), CheckError> {
    let (mut fleet, setting) = (request.fleet.fleet(), &request.setting);
    if fleet.targets.is_empty() {
        return Err(CheckError::Report(fleet.unreadable.remove(0)));
    }
    let is_here = request.fleet.is_this_machine()
        && setting.platform.is_none_or(|it| Some(it) == Platform::host());
    let mut doubt = None;
    let judge = if is_here || setting.root.is_some() {
        match Judge::new(setting, progress) {
            // The GPU code can be judged even on a system whose loader is not known.
            Err(error)
                if error.cause.kind() == ErrorKind::Unsupported && setting.root.is_none() =>
            {
                doubt = Some(error.cause);
                Judge::without_system(setting, progress)
            }
            judge => judge,
        }
    } else {
        Judge::without_system(setting, progress)
    };
    let check =
        judge.and_then(|it| it.check(&request.files, &fleet.targets, request.strictness, progress));
    let mut check = check.map_err(CheckError::Scan)?;
    if let Some(doubt) = doubt {
        check.fail(ProblemKind::Unknown, format!("{doubt}. With --for, loading is not judged."));
    }
    for error in fleet.unreadable {
        check.fail(ProblemKind::Unreadable, inert(&format!("A report was not judged: {error}.")));
    }
    Ok((check, fleet.source))
}
