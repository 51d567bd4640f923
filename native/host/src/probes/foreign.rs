//! The probes that run OpenCL, Vulkan and the CUDA runtime. That code may crash or hang, so each
//! runs in a child process.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use gpufacts_model::machine::{
    Absence, ApiDevices, Failure, FailureName, NoAnswer, Part, Runtime, Search, Stall, Step,
};

use crate::system::Tree;
use crate::toolkit::runtime;
use crate::waiting::child::Job;
use crate::waiting::{Deadline, Probe, Run, child, lock, step};
use crate::{opencl, vulkan};

/// For this long after a child has timed out, a caller whose deadline is no longer gets the same
/// timeout at once.
const REST: Duration = Duration::from_secs(60);

/// The probe of OpenCL or of Vulkan, with what it remembers.
pub(super) struct ForeignApi {
    job: Job,
    list: fn() -> Result<ApiDevices, Absence>,
    probe: Probe<Part<ApiDevices>>,
    /// Starting these APIs is slow and what they report is fixed, so an answer or a crash is kept.
    known: OnceLock<Part<ApiDevices>>,
    /// When a child last timed out, how long its deadline was, and the step at which it stalled.
    stalled: Mutex<Option<(Instant, Duration, Stall)>>,
}

pub(super) static OPENCL: ForeignApi =
    ForeignApi::new("gpufacts-opencl", Job::ListOpencl, opencl::devices);
pub(super) static VULKAN: ForeignApi =
    ForeignApi::new("gpufacts-vulkan", Job::ListVulkan, vulkan::devices);

impl ForeignApi {
    const fn new(name: &'static str, job: Job, list: fn() -> Result<ApiDevices, Absence>) -> Self {
        Self {
            job,
            list,
            probe: Probe::new(name),
            known: OnceLock::new(),
            stalled: Mutex::new(None),
        }
    }

    pub(super) fn start(&'static self, child_by: Deadline) -> Run<Part<ApiDevices>> {
        self.probe.start(move || self.known.get().cloned().unwrap_or_else(|| self.ask(child_by)))
    }

    fn ask(&self, deadline: Deadline) -> Part<ApiDevices> {
        if let Some((at, length, stall)) = lock(&self.stalled).clone()
            && at.elapsed() < REST
            && deadline.length() <= length
        {
            return Part::TimedOut(stall);
        }
        let part = match child::ask(&self.job, deadline, self.list) {
            Ok(listed) => Part::of(listed),
            Err(crash @ NoAnswer::Crashed(_)) => crash.into(),
            Err(NoAnswer::TimedOut(stall)) => {
                *lock(&self.stalled) = Some((Instant::now(), deadline.length(), stall.clone()));
                return Part::TimedOut(stall);
            }
            Err(passing) => return passing.into(),
        };
        self.known.get_or_init(|| part).clone()
    }
}

/// Finds the CUDA runtime's version. `search` starts or joins the search for toolkits, and is
/// called only if the loader has no runtime.
pub(super) fn runtime(
    tree: &Tree,
    search: impl FnOnce() -> Run<Part<Search>>,
    child_by: Deadline,
) -> Part<Runtime> {
    let mut unfinished = None;
    let search = || {
        // Reset the recorded step, or a timeout here would blame the last path that this thread
        // read.
        step::begin(|| Step::Start);
        let searched = search().wait(child_by).map_or_else(Part::from, |it| it.value);
        unfinished = searched.found().is_none().then(|| searched.and_then(|_| Part::default()));
        searched.into_result().unwrap_or_default()
    };
    let found = runtime::find_in(tree, search, child_by);
    unfinished.unwrap_or_else(|| Part::of(found))
}

impl<T> From<runtime::Error> for Part<T> {
    fn from(error: runtime::Error) -> Self {
        use runtime::Error::{NoAnswer, NotFound, Unanswered};
        match error {
            NoAnswer(fault) => fault.into(),
            NotFound { .. } => Self::Absent(Failure::new(FailureName::NoRuntime, None, error)),
            Unanswered { ref cause, .. } => {
                let code = if let runtime::Cause::Call(code) = *cause { Some(code) } else { None };
                Self::Failed(Failure::new(FailureName::RuntimeFailed, code, error))
            }
        }
    }
}

/// The main function of a child process. It does the one job that its parent gave it, and exits.
#[cfg(any(target_os = "linux", windows))]
pub fn serve_parent() -> ! {
    child::serve(|job| match job {
        Job::ListOpencl => serde_json::to_value(opencl::devices()),
        Job::ListVulkan => serde_json::to_value(vulkan::devices()),
        Job::AskRuntime(file) => serde_json::to_value(runtime::load_and_ask(file.as_ref())),
        Job::TryKernel(_) => serde_json::to_value(crate::cuda::run_trial_kernel()),
    })
}
