//! `gpufacts devices`.

use std::io::{self, Write};

use gpufacts::machine::{Api, Cause, Device, DeviceKind, Status};
use gpufacts::{Entry, Inventory};
use serde::Serialize;

use crate::output::{Output, Report, printable};
use crate::subject::MachineChoice;
use crate::table::{self, Fit, or_dash};
use crate::{advice, terminal};

/// The most characters of a name in the table. The JSON has them all.
const LONGEST_NAME: usize = 64;

const IDENTITY_COLUMNS: [(&str, Fit); 7] = [
    ("DEVICE", Fit::Keep),
    ("NAME", Fit::Wrap(23)),
    ("CAPABILITY", Fit::Keep),
    ("ARCHITECTURE", Fit::Hide(3)),
    ("MEMORY", Fit::Hide(4)),
    ("DRIVER", Fit::Hide(2)),
    ("APIS", Fit::Hide(1)),
];

const STATUS_COLUMNS: [(&str, Fit); 9] = [
    ("DEVICE", Fit::Keep),
    ("USED", Fit::Hide(5)),
    ("FREE", Fit::Keep),
    ("BUSY", Fit::Keep),
    ("TEMP", Fit::Hide(4)),
    ("POWER", Fit::Hide(3)),
    ("CLOCK", Fit::Hide(2)),
    ("THROTTLE", Fit::Wrap(32)),
    ("UUID", Fit::Hide(1)),
];

#[derive(clap::Args, Default)]
pub(crate) struct Options {
    /// List only this API's devices, and load no other
    #[arg(long, ignore_case = true)]
    api: Option<Choice>,
    #[command(flatten)]
    machine: MachineChoice,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    Cuda,
    Opencl,
    Vulkan,
}

#[derive(Serialize)]
struct Listing {
    #[serde(flatten)]
    inventory: Inventory,
    #[serde(skip)]
    one_api: bool,
}

/// An empty list is an answer too, so the exit status is 0 whether or not there is a GPU.
pub(crate) fn run(options: &Options, output: Output) -> io::Result<u8> {
    let apis: &[Api] = match options.api {
        None => &Api::ALL,
        Some(Choice::Cuda) => &[Api::Cuda],
        Some(Choice::Opencl) => &[Api::Opencl],
        Some(Choice::Vulkan) => &[Api::Vulkan],
    };
    let inventory =
        gpufacts::inventory(&options.machine.subject(None), apis, options.machine.timeout());
    let inventory = inventory.map_err(advice::for_subject)?;
    output.print(inventory.source, &Listing { inventory, one_api: apis.len() == 1 }).map(|()| 0)
}

impl Report for Listing {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let members =
            |group| self.inventory.devices.iter().filter(|e| e.device.group == group).collect();
        let groups: Vec<Vec<&Entry>> =
            (0..).map(members).take_while(|group: &Vec<_>| !group.is_empty()).collect();
        let (width, mut hidden) = (terminal::width(), Vec::new());
        if !groups.is_empty() {
            let rows = groups.iter().map(|group| identity_row(group));
            hidden.extend(table::write(out, width, &IDENTITY_COLUMNS, rows)?);
        }
        let live: Vec<(&Device, &Status)> = (groups.iter())
            .filter_map(|group| {
                Some((&group[0].device, group.iter().find_map(|entry| entry.status.as_ref())?))
            })
            .collect();
        if !live.is_empty() {
            writeln!(out)?;
            let rows = live.iter().map(|(gpu, status)| status_row(gpu, status));
            hidden.extend(table::write(out, width, &STATUS_COLUMNS, rows)?);
        }
        let notes: Vec<String> = (live.iter().filter_map(|(gpu, status)| status_note(gpu, status)))
            .chain(groups.iter().filter_map(|group| holders_note(group)))
            .chain(self.absences())
            .chain(self.cards_without_cuda())
            .chain(self.inventory.warnings.iter().map(|warning| format!("Warning from {warning}")))
            .chain(table::note_on(&hidden))
            .collect();
        if !groups.is_empty() && !notes.is_empty() {
            writeln!(out)?;
        }
        notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))
    }
}

impl Listing {
    fn cards_without_cuda(&self) -> impl Iterator<Item = String> {
        let lacks_cuda = self.inventory.unavailable.iter().any(|absent| absent.api == Api::Cuda);
        self.inventory
            .cards
            .iter()
            .filter(move |_| lacks_cuda)
            .map(|card| format!("On the PCI bus: {card}"))
    }

    /// Says why each API has no device. Most machines lack OpenCL and Vulkan, so those two share
    /// one short line unless they are broken or the user asked for one of them.
    fn absences(&self) -> Vec<String> {
        let (full, brief): (Vec<_>, Vec<_>) =
            self.inventory.unavailable.iter().partition(|absent| {
                self.one_api
                    || absent.api == Api::Cuda
                    || matches!(
                        absent.cause,
                        Cause::BrokenDriver | Cause::TimedOut | Cause::NotAsked
                    )
            });
        let line = |api: Api, reason: &str| format!("No {api} devices: {reason}");
        let mut lines: Vec<String> =
            full.iter().map(|absent| line(absent.api, &absent.reason)).collect();
        if let Some(first) = brief.first().map(|absent| absent.api.to_string().to_lowercase()) {
            let brief: Vec<String> =
                brief.iter().map(|absent| line(absent.api, absent.cause.summary())).collect();
            lines.push(format!(
                "{}. Add `--api {first}` to `gpufacts devices` for details.",
                brief.join(". ")
            ));
        }
        lines
    }
}

/// A group is one physical device as each API sees it. The row has the figures of the group's first
/// entry, which is CUDA's if CUDA sees the device.
fn identity_row(group: &[&Entry]) -> Vec<String> {
    let first = &group[0].device;
    let mut name = table::shortened(first.name.clone(), LONGEST_NAME);
    if first.kind == DeviceKind::Software {
        name.push_str(" [software]");
    }
    let mut apis: Vec<String> = group.iter().map(|entry| api_and_version(&entry.device)).collect();
    apis.dedup();
    vec![
        label(first),
        name,
        or_dash(first.compute_version.as_ref().filter(|_| first.api == Api::Cuda)),
        or_dash(first.architecture.as_ref()),
        mebibytes(first.total_memory_bytes),
        or_dash(first.driver_version.as_ref()),
        apis.join(", "),
    ]
}

fn holders_note(group: &[&Entry]) -> Option<String> {
    let holders = group.iter().find_map(|entry| entry.processes.as_ref())?.summary()?;
    Some(format!("The memory of {} is held by {holders}.", label(&group[0].device)))
}

/// A label such as `cuda:1`. Each API and nvidia-smi number the same cards differently, so a reader
/// could take a bare number for the wrong card.
fn label(device: &Device) -> String {
    format!("{}:{}", device.api, device.index).to_lowercase()
}

/// The version of the API that programs can use on this device.
fn api_and_version(device: &Device) -> String {
    let version =
        if device.api == Api::Cuda { &device.api_version } else { &device.compute_version };
    version
        .as_ref()
        .map_or_else(|| device.api.to_string(), |version| format!("{} {version}", device.api))
}

fn status_row(gpu: &Device, status: &Status) -> Vec<String> {
    let with_unit = |value: Option<u32>, unit| or_dash(value.map(|value| format!("{value}{unit}")));
    let throttle = status.throttle_reasons.as_ref().map(|reasons| match reasons[..] {
        [] => "none".to_owned(),
        _ => reasons.join(","),
    });
    vec![
        label(gpu),
        mebibytes(status.used_memory_bytes),
        mebibytes(status.free_memory_bytes),
        with_unit(status.gpu_utilization_percent, "%"),
        with_unit(status.temperature_celsius, " C"),
        with_unit(status.power_milliwatts.map(|milliwatts| milliwatts / 1000), " W"),
        with_unit(status.sm_clock_megahertz, " MHz"),
        or_dash(throttle),
        or_dash(gpu.uuid.as_ref()),
    ]
}

/// A note for what the table cannot show: memory errors, or why the used memory is not known.
fn status_note(gpu: &Device, status: &Status) -> Option<String> {
    match status.uncorrected_ecc_errors {
        Some(count @ 1..) => Some(format!("Uncorrected ECC errors on {}: {count}", label(gpu))),
        _ => (status.absent.get("usedMemoryBytes"))
            .map(|reason| format!("Status of {} is incomplete: {reason}", label(gpu))),
    }
}

fn mebibytes(bytes: Option<u64>) -> String {
    or_dash(bytes.map(|bytes| format!("{} MiB", bytes >> 20)))
}
