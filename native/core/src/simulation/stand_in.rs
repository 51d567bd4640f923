//! Describes a saved machine's driver to the testkit's stand-in, in the lines of its `machine.txt`.

use gpufacts_model::cuda::{attribute, code};
use gpufacts_model::machine::{FailureName, Machine, Part, VisibleGpu};
use gpufacts_model::{DriverRelease, printable};
use serde::Serialize;

/// A driver as the stand-in is told of it.
#[derive(Serialize)]
pub struct StandIn {
    release: Option<DriverRelease>,
    /// Empty where the machine has no driver that loads.
    lines: Vec<String>,
}

impl StandIn {
    /// `None` if CUDA was not asked on that machine.
    pub(crate) fn like(machine: &Machine) -> Option<Self> {
        let release = machine.driver_release();
        let mut lines = vec!["shows all".to_owned()];
        lines.extend(release.as_ref().map(|release| format!("release {release}")));
        lines.extend(machine.driver_cuda().map(|level| format!("level {}", level.encode())));
        // NVML is made to fail too if CUDA did. It could otherwise answer for the capability, and
        // hide the failure that the user wants to simulate.
        if machine.cuda.found().is_none() || machine.nvml.found().is_none() {
            lines.push("fail nvmlInit_v2 999".to_owned());
        }
        match &machine.cuda {
            Part::Found { value: gpus } => {
                // A driver that gave a capability knows the attribute ids up to the capability's,
                // even if the report saved no attribute.
                let ids = gpus.iter().flat_map(|gpu| &gpu.attributes).map(|&(id, _)| id);
                lines.push(format!(
                    "attributes {}",
                    ids.fold(attribute::COMPUTE_CAPABILITY_MINOR, i32::max)
                ));
                lines.extend(gpus.iter().flat_map(|gpu| describe(gpu, machine)));
            }
            Part::Absent(error) | Part::Failed(error) => match error.code {
                _ if error.name == FailureName::NoDriver => lines.clear(),
                Some(stub @ code::STUB_LIBRARY) => lines.push(format!("fail cu* {stub}")),
                other => lines.push(format!("fail cuInit {}", other.unwrap_or(code::UNKNOWN))),
            },
            Part::TimedOut(_) => lines.push("hang cuInit".to_owned()),
            Part::Crashed(_) | Part::NotAsked { .. } => return None,
        }
        Some(Self { release, lines })
    }
}

fn describe(gpu: &VisibleGpu, machine: &Machine) -> Vec<String> {
    let mut lines = vec![format!("gpu {}", gpu.capability)];
    lines.extend(gpu.attributes.iter().map(|(id, value)| format!("attribute {id} {value}")));
    if matches!(gpu.identity, Part::TimedOut(_)) {
        lines.push("hang cuDeviceGetName".to_owned());
    }
    match gpu.identity.clone().into_result() {
        Ok(identity) => {
            // A line break in a name must not start a line of the description.
            let texts = [("name", &identity.name), ("address", &identity.pci_address)];
            let texts = texts.into_iter().filter(|(_, text)| !text.trim().is_empty());
            lines.extend(texts.map(|(key, text)| format!("{key} {}", printable(text))));
            lines.push(format!("memory {}", identity.total_memory_bytes));
            lines.push(format!("uuid {:x}", u128::from_be_bytes(identity.uuid.bytes)));
            let status = machine.statuses.get(&identity.uuid.to_string());
            let free = gpu.free_memory_bytes.or_else(|| gpu.room.as_ref()?.free_bytes);
            let held = free.map(|free| identity.total_memory_bytes.saturating_sub(free) >> 20);
            lines.extend(held.map(|held| format!("figure held {held}")));
            lines.extend(
                status.and_then(|it| it.gpu_utilization_percent).map(|it| format!("load {it}")),
            );
            lines.extend(identity.uuid.mig.then(|| "mig 1".to_owned()));
        }
        Err(error) => {
            lines.push(format!("fail cuDeviceGetName {}", error.code.unwrap_or(code::UNKNOWN)))
        }
    }
    lines
}
