//! Runs the stream guard in this process.

use std::path::Path;

use gpufacts_host::Deadline;
use gpufacts_host::cuda::{Driver, Gpus};
use gpufacts_model::CudaVersion;
use gpufacts_watch::{Rules, Watch};

use super::{Error, Report, locate};
use crate::doctor;

/// A running stream guard, which watches CUDA calls until it is dropped.
pub struct Guard {
    watch: Watch,
    pub(super) cupti: &'static Path,
    pub(super) driver: CudaVersion,
}

impl Guard {
    /// Initialises the driver, which creates no context, and proves that CUPTI reports its calls.
    pub fn start(rules: Rules) -> Result<Self, Error> {
        if !cfg!(target_os = "linux") {
            return Err(Error::NotOffered);
        }
        let deadline = Deadline::usual();
        // Initialising is also when a tool such as Nsight attaches, so a conflict over CUPTI shows
        // now and not later.
        let driver = Gpus::get(deadline).and_then(|_| Driver::get(deadline)?.level());
        let driver = driver.map_err(|error| Error::Cuda(doctor::explain(&error, deadline)))?;
        let cupti = locate::cupti(driver, deadline)?;
        let watch = Watch::start(cupti, rules);
        let watch = watch.map_err(|source| Error::Cupti { cupti: cupti.to_owned(), source })?;
        Ok(Self { watch, cupti, driver })
    }

    /// What the guard has seen so far. This fails if it has missed calls.
    pub fn report(&self) -> Result<Report, Error> {
        let report = Report::new([(std::process::id(), self.watch.findings())], self.driver);
        if report.failures.is_empty() {
            return Ok(report);
        }
        Err(Error::Interrupted(report.to_string()))
    }
}
