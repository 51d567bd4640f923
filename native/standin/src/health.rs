//! The stand-in's NVML calls about a card's health and modes. A card is healthy unless described.

use std::ffi::{c_int, c_uint};

use crate::folder::{machine, record};
use crate::machine::DescribedGpu;
use crate::nvml::{NOT_FOUND, NOT_SUPPORTED, VERSION_MISMATCH, unit, units};
use crate::out::Out;

const COMPUTE_MODE: i32 = 20;
const RECOVERY_ACTION: c_uint = 230;
const SRAM_V1: c_uint = 0x0100_0068;
const FABRIC_V2: c_uint = 0x0200_0024;
const VGPU: c_uint = 2;
/// Row remapping replaced page retirement with Ampere.
const AMPERE: i32 = 8;
/// The releases whose record of a process has a fourth word.
const WITH_LONG_RECORDS: [&str; 3] = ["535.43.", "535.54.", "535.86."];

#[repr(C)]
struct PciInfo {
    short: ShortPciInfo,
    address: [u8; 32],
}

#[repr(C)]
struct FieldValue {
    id: c_uint,
    unused: [c_uint; 6],
    code: c_int,
    value: u64,
}

/// The struct of the older call, which ends in reserved words.
#[repr(C)]
struct ShortPciInfo {
    address: [u8; 16],
    domain: c_uint,
    bus_device_and_ids: [c_uint; 4],
}

fn padded<const N: usize>(text: &str) -> [u8; N] {
    let mut bytes = [0; N];
    bytes.iter_mut().take(N - 1).zip(text.bytes()).for_each(|(place, byte)| *place = byte);
    bytes
}

fn short_pci_info(gpu: &DescribedGpu) -> ShortPciInfo {
    let text = gpu.pci_address();
    let domain = text.split(':').next().and_then(|it| c_uint::from_str_radix(it, 16).ok());
    let bus_device_and_ids = [0, 0, gpu.figure("id") << 16, 0];
    ShortPciInfo { address: padded(&text), domain: domain.unwrap_or(0), bus_device_and_ids }
}

export! {
    fn nvmlDeviceGetPciInfo_v2(device: usize, pci: Out<ShortPciInfo>) {
        pci.set(short_pci_info(unit(device, FUNCTION)?.gpu))
    }

    fn nvmlDeviceGetPciInfo_v3(device: usize, pci: Out<PciInfo>) {
        let gpu = unit(device, FUNCTION)?.gpu;
        pci.set(PciInfo { short: short_pci_info(gpu), address: padded(&format!("0000{}", gpu.pci_address())) })
    }

    fn nvmlDeviceGetFieldValues(device: usize, count: c_int, field: Option<&mut FieldValue>) {
        let gpu = unit(device, FUNCTION)?.gpu;
        let field = field.filter(|_| count == 1).ok_or(NOT_SUPPORTED)?;
        field.code = if field.id == RECOVERY_ACTION { 0 } else { NOT_SUPPORTED };
        field.value = gpu.figure("recovery").into();
        Ok(())
    }

    fn nvmlDeviceGetRemappedRows(device: usize, corrected: Out<c_uint>, uncorrected: Out<c_uint>, pending: Out<c_uint>, failed: Out<c_uint>) {
        record(FUNCTION);
        let gpu = unit(device, FUNCTION)?.gpu;
        if gpu.capability.0 < AMPERE || gpu.mig_instances.is_some() {
            return Err(NOT_SUPPORTED);
        }
        corrected.set(0).and(uncorrected.set(gpu.figure("rows"))).and(pending.set(0))?;
        failed.set(gpu.figure("rows-failed"))
    }

    fn nvmlDeviceGetRetiredPages(device: usize, cause: c_uint, count: Out<c_uint>, _addresses: *mut u64) {
        let gpu = unit(device, FUNCTION)?.gpu;
        if gpu.capability.0 >= AMPERE {
            return Err(NOT_SUPPORTED);
        }
        count.set(if cause == 0 { gpu.figure("pages") } else { 0 })
    }

    fn nvmlDeviceGetUnrepairableMemoryFlag_v1(device: usize, flag: Out<c_uint>) {
        flag.set(unit(device, FUNCTION)?.gpu.figure("unrepairable"))
    }

    fn nvmlDeviceGetSramEccErrorStatus(device: usize, status: Option<&mut [c_uint; 26]>) {
        let status = status.filter(|it| it[0] == SRAM_V1).ok_or(VERSION_MISMATCH)?;
        status[24] = unit(device, FUNCTION)?.gpu.figure("sram");
        Ok(())
    }

    fn nvmlDeviceGetGpuFabricInfoV(device: usize, fabric: Option<&mut [c_uint; 9]>) {
        let gpu = unit(device, FUNCTION)?.gpu;
        let fabric = fabric.filter(|it| it[0] == FABRIC_V2).ok_or(VERSION_MISMATCH)?;
        fabric[5] = gpu.figure("fabric-status");
        fabric[7] = gpu.figure("fabric-state");
        fabric[8] = gpu.figure("fabric-health");
        Ok(())
    }

    fn nvmlSystemGetConfComputeState(state: Out<[c_uint; 3]>) {
        state.set([0, unit(1, FUNCTION)?.gpu.figure("confidential").min(1), 0])
    }

    fn nvmlSystemGetConfComputeGpusReadyState(is_ready: Out<c_uint>) {
        is_ready.set((unit(1, FUNCTION)?.gpu.figure("confidential") == 2).into())
    }

    fn nvmlDeviceGetComputeMode(device: usize, mode: Out<c_int>) {
        mode.set(unit(device, FUNCTION)?.gpu.attribute(COMPUTE_MODE))
    }

    fn nvmlDeviceGetComputeRunningProcesses_v3(device: usize, count: Option<&mut c_uint>, records: Out<[u64; 3]>) {
        let processes = unit(device, FUNCTION)?.gpu.processes().into_iter();
        if WITH_LONG_RECORDS.iter().any(|start| machine().release.starts_with(start)) {
            return records.cast().set_all(processes.map(|(id, bytes)| [id, bytes, 0, 0]).collect(), count);
        }
        records.set_all(processes.map(|(id, bytes)| [id, bytes, 0]).collect(), count)
    }

    fn nvmlDeviceGetMaxMigDeviceCount(device: usize, count: Out<c_uint>) {
        count.set(unit(device, FUNCTION)?.gpu.mig_instances.map_or(0, |_| 7))
    }

    fn nvmlDeviceGetMigDeviceHandleByIndex(device: usize, index: c_uint, instance: Out<usize>) {
        let card = unit(device, FUNCTION)?.gpu.index;
        let place = units()?.position(|it| it.gpu.index == card && it.instance.map(c_uint::from) == Some(index));
        instance.set(place.ok_or(NOT_FOUND)? + 1)
    }

    fn nvmlDeviceGetVirtualizationMode(device: usize, mode: Out<c_uint>) {
        mode.set(if unit(device, FUNCTION)?.gpu.figure("licence") == 0 { 0 } else { VGPU })
    }

    fn nvmlDeviceGetGridLicensableFeatures_v4(device: usize, start: Out<[c_uint; 69]>) {
        // These are the flag of support, the count, and the first feature up to its flag of being on.
        let mut words = [0; 69];
        (words[0], words[1], words[68]) = (1, 1, 1);
        words[3] = unit(device, FUNCTION)?.gpu.figure("licence").saturating_sub(1);
        start.set(words)
    }
}
