//! Gathers a [`Machine`]. A *probe* reads one field of it, from files, from a library or through a
//! child process.
//!
//! Each probe has a thread of its own, so that one which hangs holds up no other, and the caller
//! only waits until its deadline. Only this module and `Tree::own` decide whether the machine is
//! real, simulated or saved.

mod compiler;
mod confinement;
mod driver;
mod foreign;
mod health;
mod kernel;
mod kernel_config;
mod libraries;
mod live;
mod nodes;
mod pci;
mod process;
mod room;
mod surroundings;
mod trial;
mod unloaded;
mod waiter;
mod wanted;
mod windows;

use std::io;
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

pub use confinement::read as read_confinement;
#[cfg(any(target_os = "linux", windows))]
pub use foreign::serve_parent;
use gpufacts_model::OperatingSystem;
use gpufacts_model::machine::{
    Cause, Condition, Driver, Kernel, Libraries, Machine, Management, Part, Runtime, Search,
    Source, Status, Step, found,
};
pub use trial::try_kernels;
pub use unloaded::ModuleReader;
use waiter::Waiter;
pub use wanted::Wanted;

use crate::nvml::Reading;
use crate::system::{Tree, descriptors};
use crate::toolkit;
use crate::waiting::{Deadline, Lane, Limits, Probe, Run};

/// The time that quick work still gets when it could begin only at the deadline.
pub const GRACE: Duration = Duration::from_millis(250);

static KERNEL: Probe<Part<Kernel>> = Probe::new("gpufacts-kernel");
static LIBRARIES: Probe<Part<Libraries>> = Probe::new("gpufacts-libs");
static DRIVER: Probe<Part<Driver>> = Probe::new("gpufacts-driver");
static NVML: Probe<Part<Management>> = Probe::new("gpufacts-cards");
static HEALTH: Probe<Part<Vec<Condition>>> = Probe::new("gpufacts-health");
static TOOLKITS: Probe<Part<Search>> = Probe::new("gpufacts-search");
static RUNTIME: Probe<Part<Runtime>> = Probe::new("gpufacts-cudart");

static REPLAYED: OnceLock<Machine> = OnceLock::new();

/// Makes a saved machine the one that [`gather`] gives for the rest of the process.
pub fn replay(machine: Machine) {
    REPLAYED.get_or_init(|| Machine { source: Source::Simulation, ..machine });
}

/// The machine that this process runs on, or the one that the testkit puts in its place.
pub fn gather(wanted: Wanted, limits: Limits, reader: ModuleReader) -> Machine {
    REPLAYED.get().cloned().unwrap_or_else(|| picture(&Tree::own(), wanted, limits, reader))
}

/// The live figures of the GPU whose UUID prints as `uuid`, or those that were saved if the machine
/// is a replayed one. This never initialises CUDA.
pub fn read_status(uuid: &str, deadline: Deadline) -> Status {
    let saved = REPLAYED.get().and_then(|machine| machine.statuses.get(uuid));
    saved.cloned().unwrap_or_else(|| Reading::start(uuid, deadline).wait(deadline.brief()))
}

/// The machine whose files are under `root`. Nothing is loaded or run.
pub fn gather_under(
    root: &Path,
    wanted: Wanted,
    limits: Limits,
    reader: ModuleReader,
) -> io::Result<Machine> {
    static LANE: Lane = Lane::new("gpufacts-root");
    let root = root.to_owned();
    let open = move || Tree::under(&root).map_err(|error| error.to_string());
    let tree =
        LANE.ask(limits.deadline, open).map_err(io::Error::other)?.map_err(io::Error::other)?;
    let Wanted { kernel, libraries, toolkits, runtime, .. } = wanted;
    Ok(picture(
        &tree,
        Wanted { kernel, libraries, toolkits, runtime, ..Wanted::default() },
        limits,
        reader,
    ))
}

fn picture(tree: &Tree, wanted: Wanted, limits: Limits, reader: ModuleReader) -> Machine {
    let mut machine = process::blank(tree.source());
    let is_simulated = machine.source == Source::Simulation;
    // This host's toolkits would make a simulation's findings differ from host to host. They are
    // still searched for a caller who asks nothing about the driver.
    let has_toolkits = !is_simulated || !wanted.driver;
    let toolkits_tree = if is_simulated { &Tree::host() } else { tree };
    let child_by = limits.for_child();

    let (has_kernel_files, read_libraries): (_, fn(&Tree) -> _) = match tree.system() {
        OperatingSystem::Linux => (true, libraries::read),
        OperatingSystem::Windows => (false, windows::libraries),
    };

    let start_libraries = || start(&LIBRARIES, tree, move |tree| found(read_libraries(tree)));
    let start_search = |tree: &Tree| start(&TOOLKITS, tree, |tree| found(toolkit::search_in(tree)));
    let start_kernel = || {
        has_kernel_files
            .then(|| start(&KERNEL, tree, move |tree| found(kernel::read(tree, reader))))
    };
    let mut kernel = wanted.kernel.then(start_kernel).flatten();
    let mut libraries = wanted.libraries.then(start_libraries);
    let driver = wanted.driver.then(|| start(&DRIVER, tree, driver::identify));
    let nvml = wanted.nvml.then(|| NVML.start(driver::management));
    let health = nvml.clone().filter(|_| wanted.health);
    let health = health.map(|nvml| start(&HEALTH, tree, move |tree| health::read(tree, &nvml)));
    let toolkits = (wanted.toolkits && has_toolkits).then(|| start_search(toolkits_tree));
    let start_runtime = || {
        let (search, unread) = (toolkits.clone(), toolkits_tree.clone());
        let search = move || search.unwrap_or_else(|| start_search(&unread));
        start(&RUNTIME, toolkits_tree, move |tree| foreign::runtime(tree, search, child_by))
    };
    let runtime = (wanted.runtime && has_toolkits).then(start_runtime);
    let opencl = (wanted.opencl && !is_simulated).then(|| foreign::OPENCL.start(child_by));
    let vulkan = (wanted.vulkan && !is_simulated).then(|| foreign::VULKAN.start(child_by));

    if wanted.cuda.is_some() {
        machine.cuda = driver::gpus(limits.deadline);
        if wanted.kernel && matches!(machine.started(), Part::Absent(_) | Part::Failed(_)) {
            libraries.get_or_insert_with(start_libraries);
            // `cuInit` may have loaded the module and made its nodes since the files were read.
            kernel = start_kernel();
        }
    }
    let rest_by = limits.deadline.within(limits.patience);
    let mut waiter = Waiter::until(rest_by);
    machine.kernel = waiter.wait("kernel", kernel);
    machine.libraries = waiter.wait("libraries", libraries);
    machine.driver = waiter.wait("driver", driver);
    machine.nvml = waiter.wait("nvml", nvml);
    machine.health = waiter.wait("health", health.filter(|_| machine.nvml.found().is_some()));
    machine.toolkits = waiter.wait("toolkits", toolkits.clone());
    let runtime = waiter.wait_for_child("runtime", runtime, start_runtime);
    machine.runtime = match (runtime, &machine.toolkits) {
        // The runtime's probe is waiting for the search, so the search's path is to blame.
        (Part::TimedOut(own), Part::TimedOut(search)) if own.during == Step::Start => {
            Part::TimedOut(search.clone())
        }
        (runtime, _) => runtime,
    };
    let apis = [("opencl", opencl, &foreign::OPENCL), ("vulkan", vulkan, &foreign::VULKAN)];
    [machine.opencl, machine.vulkan] = apis.map(|(key, run, api)| match run {
        None if is_simulated => Cause::NoLoader.because("only CUDA is simulated").into(),
        run => waiter.wait_for_child(key, run, || api.start(child_by)),
    });
    machine.old_answers = waiter.old_answers;
    live::add(&mut machine, wanted, rest_by);
    if wanted.room {
        room::add(&mut machine, rest_by);
    }
    // This comes last, when the other probes have given back their descriptors.
    if wanted.confinement && machine.source == Source::Process {
        machine.confinement = confinement::read(&machine.started());
    }
    machine
}

/// Starts a probe with its own clone of the tree, so that each collects its own notes.
fn start<T: Clone + Send + 'static>(
    probe: &'static Probe<Part<T>>,
    tree: &Tree,
    read: impl FnOnce(&Tree) -> Part<T> + Send + 'static,
) -> Run<Part<T>> {
    let (is_apart, tree) = (tree.source() == Source::Files, tree.clone());
    // What was read during a shortage lacks the files that could not be opened.
    let checked = move || {
        descriptors::require_spare()?;
        let part = read(&tree);
        descriptors::require_spare().map(|()| part)
    };
    let work = || checked().unwrap_or_else(Part::from);
    if is_apart { probe.start_apart(work) } else { probe.start(work) }
}
