//! Lists a machine's devices.

use std::time::Duration;

use gpufacts_host::{GRACE, Limits, Wanted, read_processes};
use gpufacts_model::machine::{Api, Device, PciDevice, Source, Status};
use gpufacts_model::usage::Processes;
use gpufacts_model::{Listing, Unavailable};
use serde::Serialize;

use crate::subject::{Subject, UnreadableSubject, gather};

/// This machine's devices under these APIs.
pub fn list_devices(apis: &[Api]) -> Listing {
    Listing::of(&gather(Wanted::listing(apis), Limits::for_listing()), apis)
}

/// A listing with each device's live figures, and with the cards that no API may show.
#[derive(Serialize)]
pub struct Inventory {
    /// One entry for each device under each API.
    pub devices: Vec<Entry>,
    /// The APIs that gave no device.
    pub unavailable: Vec<Unavailable>,
    /// What went wrong under an API that still gave devices.
    pub warnings: Vec<String>,
    /// NVIDIA's GPUs on the PCI bus, which are known with or without a driver.
    pub cards: Vec<PciDevice>,
    /// Whose machine this is.
    #[serde(skip)]
    pub source: Source,
}

/// A device of an [`Inventory`].
#[derive(Serialize)]
pub struct Entry {
    /// The device.
    #[serde(flatten)]
    pub device: Device,
    /// Its live figures, which only NVIDIA's GPUs have.
    pub status: Option<Status>,
    /// Who holds its memory, which only a live machine tells.
    pub processes: Option<Processes>,
}

/// Takes stock of a machine under these APIs. `timeout` replaces the default deadline.
pub fn inventory(
    subject: &Subject,
    apis: &[Api],
    timeout: Option<Duration>,
) -> Result<Inventory, UnreadableSubject> {
    let limits = timeout.map_or_else(Limits::for_listing, Limits::of);
    let machine = subject.machine(Wanted::listing(apis).with_every_status(), limits)?;
    let Listing { devices, unavailable, warnings } = Listing::of(&machine, apis);
    let mut entries: Vec<Entry> = Vec::new();
    for device in devices {
        let read = || machine.statuses.get(device.uuid.as_ref()?).cloned();
        let twin = entries.iter().find(|entry| entry.device.group == device.group);
        let status = twin.and_then(|twin| twin.status.clone()).or_else(read);
        let live = device.uuid.as_ref().filter(|_| matches!(subject, Subject::Here));
        // A GPU whose memory NVML did not give would only cost a second wait.
        let live =
            live.filter(|_| status.as_ref().is_some_and(|it| it.used_memory_bytes.is_some()));
        let read = || live.map(|uuid| read_processes(uuid, limits.deadline.at_least(GRACE)));
        let processes = twin.and_then(|twin| twin.processes.clone()).or_else(read);
        entries.push(Entry { device, status, processes });
    }
    let cards = machine.pci().filter(|_| apis.contains(&Api::Cuda)).unwrap_or_default().to_vec();
    Ok(Inventory { devices: entries, unavailable, warnings, cards, source: machine.source })
}
