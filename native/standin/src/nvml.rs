//! The stand-in's NVML. It lists every GPU in PCI order and ignores CUDA's variables.
//!
//! Live figures are constants that differ by a GPU's place in that order, so that a test can tell
//! which GPU's figures it got.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::folder::{machine, record};
use crate::machine::Unit;
use crate::out::Out;

const UNINITIALIZED: i32 = 1;
const INVALID_ARGUMENT: i32 = 2;
pub(crate) const NOT_SUPPORTED: i32 = 3;
pub(crate) const NOT_FOUND: i32 = 6;
pub(crate) const VERSION_MISMATCH: i32 = 25;

/// What the driver keeps for itself, which NVML counts in the total and CUDA does not.
const RESERVED_BYTES: u64 = 480 << 20;

/// `nvmlClocksEventReasonSwPowerCap`, which is no fault.
pub(crate) const POWER_CAP: u64 = 0x4;

static INITIALISED: AtomicBool = AtomicBool::new(false);

#[repr(C)]
struct MemoryV2 {
    version: c_uint,
    total_reserved_free_used: [u64; 4],
}

/// The GPUs and then their MIG instances. A handle is a place in this list + 1.
pub(crate) fn units() -> Result<impl Iterator<Item = Unit>, i32> {
    let gpus = &machine().gpus;
    let all = gpus.iter().map(Unit::whole).chain(gpus.iter().flat_map(Unit::instances));
    INITIALISED.load(Relaxed).then_some(all).ok_or(UNINITIALIZED)
}

pub(crate) fn unit(handle: usize, function: &str) -> Result<Unit, i32> {
    let unit = units()?.nth(handle.wrapping_sub(1)).ok_or(INVALID_ARGUMENT)?;
    unit.gpu.failures.check(function).map(|()| unit)
}

/// The card's place in PCI order. MIG instances have no sensors of their own.
fn card(handle: usize, function: &str) -> Result<c_uint, i32> {
    let unit = unit(handle, function)?;
    unit.instance.map_or(Ok(unit.gpu.index as c_uint), |_| Err(INVALID_ARGUMENT))
}

pub(crate) fn milliwatts(handle: usize, function: &str) -> Result<c_uint, i32> {
    Ok(70_500 + 1000 * card(handle, function)?)
}

/// A card after the first is at its power cap, unless its load is described.
pub(crate) fn clock_events(handle: usize, function: &str) -> Result<u64, i32> {
    let gpu = unit(handle, function)?.gpu;
    let usual = if card(handle, function)? == 0 || gpu.has_own_load() { 0 } else { POWER_CAP };
    Ok(usual | u64::from(gpu.figure("events")))
}

export! {
    fn nvmlInit_v2() {
        record(FUNCTION);
        INITIALISED.store(true, Relaxed);
        Ok(())
    }

    fn nvmlSystemGetDriverVersion(version: Out<c_char>, length: c_uint) {
        units().and_then(|_| version.set_text(&machine().release, length as usize))
    }

    fn nvmlDeviceGetCount_v2(count: Out<c_uint>) {
        units().and_then(|_| count.set(machine().gpus.len() as c_uint))
    }

    fn nvmlDeviceGetHandleByIndex_v2(index: c_uint, device: Out<usize>) {
        let handle = index as usize + 1;
        match unit(handle, FUNCTION)?.instance {
            None => device.set(handle),
            Some(_) => Err(INVALID_ARGUMENT),
        }
    }

    fn nvmlDeviceGetHandleByUUID(uuid: *const c_char, device: Out<usize>) {
        // SAFETY: the C API requires a C string.
        let uuid = unsafe { CStr::from_ptr(uuid) }.to_string_lossy();
        let handle = units()?.position(|unit| unit.uuid_text() == uuid).ok_or(NOT_FOUND)? + 1;
        unit(handle, FUNCTION).and_then(|_| device.set(handle))
    }

    fn nvmlDeviceGetUUID(device: usize, uuid: Out<c_char>, length: c_uint) {
        uuid.set_text(&unit(device, FUNCTION)?.uuid_text(), length as usize)
    }

    fn nvmlDeviceGetCudaComputeCapability(device: usize, major: Out<c_int>, minor: Out<c_int>) {
        let capability = unit(device, FUNCTION)?.gpu.capability;
        major.set(capability.0).and(minor.set(capability.1))
    }

    fn nvmlDeviceGetMigMode(device: usize, current: Out<c_uint>, pending: Out<c_uint>) {
        record(FUNCTION);
        let gpu = unit(device, FUNCTION)?.gpu;
        if gpu.capability.0 < 8 && gpu.mig_instances.is_none() {
            return Err(NOT_SUPPORTED);
        }
        let mode = gpu.mig_instances.is_some().into();
        current.set(mode).and(pending.set(mode))
    }

    fn nvmlDeviceGetMemoryInfo(device: usize, total_free_used: Out<[u64; 3]>) {
        let unit = unit(device, FUNCTION)?;
        let (total, free) = (unit.memory() + RESERVED_BYTES, unit.free_memory());
        total_free_used.set([total, free, total - free])
    }

    fn nvmlDeviceGetMemoryInfo_v2(device: usize, memory: Option<&mut MemoryV2>) {
        let unit = unit(device, FUNCTION)?;
        let (usable, free) = (unit.memory(), unit.free_memory());
        let memory = memory.ok_or(INVALID_ARGUMENT)?;
        if memory.version != 0x0200_0028 {
            return Err(VERSION_MISMATCH);
        }
        memory.total_reserved_free_used = [usable + RESERVED_BYTES, RESERVED_BYTES, free, usable - free];
        Ok(())
    }

    fn nvmlDeviceGetDeviceHandleFromMigDeviceHandle(instance: usize, device: Out<usize>) {
        let unit = unit(instance, FUNCTION)?;
        unit.instance.ok_or(INVALID_ARGUMENT).and_then(|_| device.set(unit.gpu.index + 1))
    }

    fn nvmlDeviceGetUtilizationRates(device: usize, gpu_and_memory: Out<[c_uint; 2]>) {
        if unit(device, FUNCTION)?.gpu.mig_instances.is_some() {
            return Err(NOT_SUPPORTED);
        }
        let place = card(device, FUNCTION)?;
        gpu_and_memory.set([unit(device, FUNCTION)?.gpu.load(), 10 + place])
    }

    fn nvmlDeviceGetTemperature(device: usize, sensor: c_uint, celsius: Out<c_uint>) {
        match sensor {
            0 => celsius.set(40 + card(device, FUNCTION)?),
            _ => Err(INVALID_ARGUMENT),
        }
    }

    fn nvmlDeviceGetPowerUsage(device: usize, power: Out<c_uint>) {
        power.set(milliwatts(device, FUNCTION)?)
    }

    fn nvmlDeviceGetEnforcedPowerLimit(device: usize, milliwatts: Out<c_uint>) {
        card(device, FUNCTION).and_then(|_| milliwatts.set(300_000))
    }

    fn nvmlDeviceGetClockInfo(device: usize, clock: c_uint, megahertz: Out<c_uint>) {
        let graphics_sm_memory_video = [1190, 1200, 1500, 1100];
        let rate = graphics_sm_memory_video.get(clock as usize).ok_or(INVALID_ARGUMENT)?;
        megahertz.set(rate + card(device, FUNCTION)?)
    }

    fn nvmlDeviceGetCurrentClocksThrottleReasons(device: usize, reasons: Out<u64>) {
        reasons.set(clock_events(device, FUNCTION)?)
    }

    fn nvmlDeviceGetTotalEccErrors(device: usize, kind: c_uint, counter: c_uint, count: Out<u64>) {
        let place = u64::from(card(device, FUNCTION)?);
        let since_load = match kind {
            0 => 3 * place,
            1 => unit(device, FUNCTION)?.gpu.figure("uncorrected").into(),
            _ => return Err(INVALID_ARGUMENT),
        };
        count.set(if counter == 0 { since_load } else { since_load + 100 })
    }
}
