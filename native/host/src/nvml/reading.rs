//! Reads a GPU's live figures under a deadline. Each GPU has its own `Lane`, so that one hung card
//! does not hide the others.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use gpufacts_model::Uuid;
use gpufacts_model::machine::{Holder, Status};

use super::{Error, Nvml, NvmlGpu};
use crate::waiting::{Deadline, Lane, Ticket, lock};

/// How long a GPU's thread stays after a read. A monitor that polls once a second then reuses the
/// thread, whose start costs more than a read does.
const LINGER: Duration = Duration::from_millis(1500);

fn lane_of(uuid: &str) -> &'static Lane {
    static LANES: Mutex<BTreeMap<String, &'static Lane>> = Mutex::new(BTreeMap::new());
    let new = || &*Box::leak(Box::new(Lane::lingering("gpufacts-status", LINGER)));
    lock(&LANES).entry(uuid.to_owned()).or_insert_with(new)
}

/// A read of one GPU's status that has begun.
pub(crate) struct Reading {
    so_far: Arc<Mutex<Status>>,
    /// The job, or why there is none.
    job: Result<(&'static Lane, Ticket<()>), String>,
}

impl Reading {
    /// Starts to read the GPU whose UUID prints as `uuid`. This never initialises CUDA.
    pub(crate) fn start(uuid: &str, nvml_by: Deadline) -> Self {
        let so_far = Arc::<Mutex<Status>>::default();
        let start = |nvml| {
            let (lane, uuid, status) = (lane_of(uuid), uuid.to_owned(), Arc::clone(&so_far));
            (lane, lane.submit(move || super::status::read(nvml, &uuid, &status)))
        };
        let job = if Status::covers(uuid) {
            Nvml::get(nvml_by).map(start).map_err(|error| error.to_string())
        } else {
            Err("live status comes from NVML, which knows only NVIDIA's GPUs, by UUID".to_owned())
        };
        Self { so_far, job }
    }

    /// Waits for the read, and returns the fields that were read by the deadline. The others are
    /// absent, with the call that stalled as the reason.
    pub(crate) fn wait(self, deadline: Deadline) -> Status {
        let ended = self.job.and_then(|(lane, ticket)| {
            ticket.wait(lane.shorten(deadline)).map_err(|fault| fault.to_string())
        });
        let status = lock(&self.so_far).clone();
        match ended {
            Ok(()) => status,
            Err(reason) => status.or_absent_because(&reason),
        }
    }
}

/// The bytes of a GPU's memory that no process has allocated.
pub(crate) fn free_memory(uuid: Uuid, deadline: Deadline) -> Result<u64, Error> {
    ask_about(&uuid.to_string(), deadline, |gpu| gpu.memory().map(|memory| memory.free))
}

/// The processes that hold a GPU's memory, each once, as far as this one may see them.
pub(crate) fn holders(uuid: Uuid, deadline: Deadline) -> Result<Vec<Holder>, Error> {
    ask_about(&uuid.to_string(), deadline, |gpu| gpu.holders())
}

/// As [`holders`], with the memory that all processes hold together if that is known.
pub(crate) fn holders_and_total(
    uuid: &str,
    deadline: Deadline,
) -> (Result<Vec<Holder>, Error>, Option<u64>) {
    let both = ask_about(uuid, deadline, |gpu| {
        Ok((gpu.holders(), gpu.memory().ok().filter(|it| it.is_all_held).map(|it| it.used)))
    });
    both.unwrap_or_else(|error| (Err(error), None))
}

fn ask_about<T: Clone + Send + 'static>(
    uuid: &str,
    deadline: Deadline,
    question: fn(&NvmlGpu) -> Result<T, Error>,
) -> Result<T, Error> {
    let uuid = uuid.to_owned();
    let (nvml, lane) = (Nvml::get(deadline)?, lane_of(&uuid));
    lane.ask(lane.shorten(deadline), move || question(&nvml.gpu_named(&uuid)?))?
}
