//! Converts what a `Machine` holds about CUDA's GPUs to the `Device` type that all the APIs share.

use crate::cuda::{attribute, code};
use crate::doctor;
use crate::machine::{
    Absence, Api, ApiDevices, Cause, Device, DeviceKind, Identity, Machine, NOT_ASKED, NVIDIA,
    Part, VendorVersion, VisibleGpu,
};

pub(super) fn devices(machine: &Machine) -> Result<ApiDevices, Absence> {
    let mut found = ApiDevices::default();
    for (ordinal, gpu) in machine.gpus().iter().enumerate() {
        match gpu.identity.clone().into_result() {
            Ok(identity) => found.devices.push(describe(machine, gpu, identity)),
            Err(error) => found.faults.push(format!("GPU {ordinal} is left out: {error}")),
        }
    }
    if found.devices.is_empty() { Err(absence(machine)) } else { Ok(found) }
}

fn absence(machine: &Machine) -> Absence {
    if let Some(failure) =
        machine.gpus().iter().find(|gpu| gpu.lacks_uuid()).and_then(|gpu| gpu.identity.failure())
    {
        return Cause::NoDevice.because(failure);
    }
    let start = machine.started();
    let cause = match (&start, start.failure().and_then(|failure| failure.code)) {
        (Part::NotAsked { fault: None }, _) => return Cause::NotAsked.because(NOT_ASKED),
        (Part::NotAsked { .. }, _) => Cause::NotAsked,
        (Part::TimedOut(_), _) => Cause::TimedOut,
        (Part::Absent(_), _) | (_, Some(code::STUB_LIBRARY)) => Cause::NoDriver,
        (_, Some(code::NO_DEVICE | code::INVALID_DEVICE)) => Cause::NoDevice,
        _ => Cause::BrokenDriver,
    };
    let reason = match start.failure().filter(|_| machine.cuda.found().is_some()) {
        // The driver started and a GPU failed, so the doctor's causes of a failed start do not
        // apply.
        Some(of_gpu) => format!("{}{of_gpu}", machine.source.label()),
        None => doctor::why_not_started(machine, &start),
    };
    Absence { cause, reason }
}

fn describe(machine: &Machine, gpu: &VisibleGpu, identity: Identity) -> Device {
    let (cuda, release) = (machine.driver_cuda(), machine.driver_release());
    let count = |value: i32| u64::try_from(value).ok();
    let optional = |id| gpu.attribute(id).and_then(count);
    let (capability, release) = (gpu.capability.to_string(), release.map(|it| it.to_string()));
    Device {
        api: Api::Cuda,
        index: identity.ordinal,
        group: 0,
        name: identity.name,
        kind: DeviceKind::Gpu,
        vendor_id: Some(NVIDIA),
        driver_name: Some("NVIDIA".to_owned()),
        uuid: Some(identity.uuid.to_string()),
        pci_address: Some(identity.pci_address),
        architecture: gpu.capability.architecture().map(str::to_owned),
        compute_version: VendorVersion::leading(&capability),
        compute_version_text: Some(capability),
        api_version: cuda.and_then(|cuda| VendorVersion::leading(&cuda.to_string())),
        api_version_text: cuda.map(|cuda| cuda.encode().to_string()),
        driver_version: release.as_deref().and_then(VendorVersion::leading),
        driver_version_text: release,
        total_memory_bytes: Some(identity.total_memory_bytes),
        free_memory_bytes: gpu.free_memory_bytes,
        global_cache_bytes: optional(attribute::L2_CACHE_SIZE),
        multiprocessor_count: count(identity.multiprocessor_count),
        max_clock_kilohertz: optional(attribute::CLOCK_RATE),
        warp_size: count(identity.warp_size),
        max_threads_per_block: count(identity.max_threads_per_block),
        max_block_dimensions: identity.max_block_dimensions.into_iter().map(count).collect(),
        max_shared_memory_per_block_bytes: count(identity.max_shared_memory_per_block_bytes),
        max_registers_per_block: count(identity.max_registers_per_block),
        image_pitch_alignment_pixels: None,
    }
}
