//! The one thread that looks at the GPUs for all open meters. It ends with the last of them.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use gpufacts_model::machine::Holder;
use gpufacts_model::usage::{Process, Tally};

use super::processes::identify;
use crate::nvml;
use crate::waiting::{Deadline, lock};

/// The driver keeps no history of the memory in use, so that is read often. It takes 0.1 ms.
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
/// A whole look takes up to 10 ms, and the driver's buffer lasts 14 s on an H100.
const BETWEEN_WHOLE_LOOKS: Duration = Duration::from_secs(5);

/// What one meter has gathered.
pub(super) struct Gathered {
    pub(super) start: Instant,
    pub(super) tallies: Mutex<Vec<Tally>>,
}

impl Gathered {
    pub(super) fn now(&self) -> u64 {
        self.start.elapsed().as_millis() as u64
    }
}

struct State {
    meters: Vec<Arc<Gathered>>,
    has_thread: bool,
    /// How many whole looks have been asked for, and how many of those have been taken.
    asked: u64,
    taken: u64,
    /// When the thread began the look that it is taking.
    looking_since: Option<Instant>,
}

static STATE: Mutex<State> = Mutex::new(State {
    meters: Vec::new(),
    has_thread: false,
    asked: 0,
    taken: 0,
    looking_since: None,
});
static CHANGED: Condvar = Condvar::new();

pub(super) fn add(meter: Arc<Gathered>) -> io::Result<()> {
    let mut state = lock(&STATE);
    if !state.has_thread {
        thread::Builder::new().name("gpufacts-usage".to_owned()).spawn(serve)?;
        state.has_thread = true;
    }
    state.meters.push(meter);
    Ok(())
}

pub(super) fn remove(meter: &Arc<Gathered>) {
    lock(&STATE).meters.retain(|other| !Arc::ptr_eq(other, meter));
    CHANGED.notify_all();
}

/// Has a whole look taken now, and says whether that came in time. Once NVML has hung for that
/// long, nobody waits for it again.
pub(super) fn refresh(deadline: Deadline) -> bool {
    let mut state = lock(&STATE);
    state.asked += 1;
    let own = state.asked;
    let hung_for = state.looking_since.map_or(Duration::ZERO, |it| it.elapsed());
    CHANGED.notify_all();
    let left = deadline.left().saturating_sub(hung_for);
    let waited = CHANGED.wait_timeout_while(state, left, |it| it.taken < own);
    waited.unwrap_or_else(PoisonError::into_inner).0.taken >= own
}

fn serve() {
    let (mut last_whole, mut known) = (Instant::now(), HashMap::new());
    loop {
        let is_idle = |state: &mut State| state.taken == state.asked && !state.meters.is_empty();
        let waited = CHANGED.wait_timeout_while(lock(&STATE), BETWEEN_LOOKS, is_idle);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if state.meters.is_empty() {
            state.has_thread = false;
            return;
        }
        let (meters, asked) = (state.meters.clone(), state.asked);
        let is_whole = asked > state.taken || last_whole.elapsed() >= BETWEEN_WHOLE_LOOKS;
        state.looking_since = Some(Instant::now());
        drop(state);

        known = look_for(&meters, is_whole, &known);
        if is_whole {
            last_whole = Instant::now();
        }
        let mut state = lock(&STATE);
        (state.taken, state.looking_since) = (asked, None);
        CHANGED.notify_all();
    }
}

/// Looks at each GPU once. A process is identified when it first shows, so this returns those seen.
fn look_for(
    meters: &[Arc<Gathered>],
    is_whole: bool,
    known: &HashMap<u32, Process>,
) -> HashMap<u32, Process> {
    let of_meter = |meter: &Arc<Gathered>| {
        lock(&meter.tallies).iter().map(|it| it.uuid().to_owned()).collect::<Vec<_>>()
    };
    let uuids: BTreeSet<String> = meters.iter().flat_map(of_meter).collect();
    let mut seen = HashMap::new();
    let mut name = |holders: Vec<Holder>| {
        let (old, new): (Vec<_>, Vec<_>) =
            holders.into_iter().partition(|it| known.contains_key(&it.pid));
        let mut all = identify(new, Deadline::usual().brief());
        all.extend(
            old.iter()
                .map(|it| Process { memory_bytes: it.memory_bytes, ..known[&it.pid].clone() }),
        );
        seen.extend(all.iter().map(|process| (process.pid, process.clone())));
        all
    };
    for uuid in uuids {
        let look = nvml::look(&uuid, is_whole, &mut name);
        for meter in meters {
            for tally in lock(&meter.tallies).iter_mut().filter(|it| it.uuid() == uuid) {
                tally.add(meter.now(), &look);
            }
        }
    }
    seen
}
