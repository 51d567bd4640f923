//! The stand-in's libcuda. Only primary contexts exist, and a context's handle is its ordinal + 1.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_uint};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::cu_result::*;
use crate::folder::{machine, record};
use crate::machine::Unit;
use crate::out::Out;
use crate::visibility;

/// The memory that a context takes on an H100. The copy of this library that plays NVML does not
/// subtract it, so a test can tell which of the two answered.
const CONTEXT_BYTES: u64 = 527 << 20;
const SLOW_ATTRIBUTES: [i32; 2] = [13, 36];

pub(crate) struct VisibleDevice {
    unit: Unit,
    retained: AtomicU32,
}

static DEVICES: OnceLock<Vec<VisibleDevice>> = OnceLock::new();

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

#[inline]
fn devices() -> Result<&'static [VisibleDevice], i32> {
    DEVICES.get().map(Vec::as_slice).ok_or(NOT_INITIALIZED)
}

#[inline]
pub(crate) fn device(ordinal: c_int, function: &str) -> Result<&'static VisibleDevice, i32> {
    let device = devices()?.get(ordinal as usize).ok_or(INVALID_DEVICE)?;
    device.unit.gpu.failures.check(function).map(|()| device)
}

#[inline]
pub(crate) fn current() -> Result<c_int, i32> {
    devices()?;
    Ok(CURRENT.get().checked_sub(1).ok_or(INVALID_CONTEXT)? as c_int)
}

export! {
    fn cuInit(flags: c_uint) {
        record(FUNCTION);
        if flags != 0 {
            return Err(INVALID_VALUE);
        }
        let units = visibility::visible(machine())?.into_iter();
        DEVICES.get_or_init(|| units.map(|unit| VisibleDevice { unit, retained: 0.into() }).collect());
        Ok(())
    }

    fn cuDriverGetVersion(version: Out<c_int>) {
        version.set(machine().level)
    }

    fn cuGetErrorName(error: c_int, name: Out<*const c_char>) {
        name.set(match error {
            INVALID_VALUE => c"CUDA_ERROR_INVALID_VALUE",
            OUT_OF_MEMORY => c"CUDA_ERROR_OUT_OF_MEMORY",
            NOT_INITIALIZED => c"CUDA_ERROR_NOT_INITIALIZED",
            INVALID_CONTEXT => c"CUDA_ERROR_INVALID_CONTEXT",
            304 => c"CUDA_ERROR_OPERATING_SYSTEM",
            999 => c"CUDA_ERROR_UNKNOWN",
            _ => return Err(INVALID_VALUE),
        }.as_ptr())
    }

    fn cuDeviceGetCount(count: Out<c_int>) {
        count.set(devices()?.len() as c_int)
    }

    fn cuDeviceGet(handle: Out<c_int>, ordinal: c_int) {
        device(ordinal, FUNCTION).and_then(|_| handle.set(ordinal))
    }

    fn cuDeviceGetAttribute(value: Out<c_int>, id: c_int, ordinal: c_int) {
        let gpu = device(ordinal, FUNCTION)?.unit.gpu;
        if !(1..=machine().highest_attribute).contains(&id) {
            return Err(INVALID_VALUE);
        }
        if SLOW_ATTRIBUTES.contains(&id) {
            record(&format!("{FUNCTION} {id}"));
        }
        value.set(gpu.attribute(id))
    }

    fn cuDeviceGetName(name: Out<c_char>, length: c_int, ordinal: c_int) {
        name.set_text(&device(ordinal, FUNCTION)?.unit.gpu.name, length.max(0) as usize)
    }

    fn cuDeviceGetUuid(uuid: Out<[u8; 16]>, ordinal: c_int) {
        uuid.set(Unit::whole(device(ordinal, FUNCTION)?.unit.gpu).uuid())
    }

    fn cuDeviceGetUuid_v2(uuid: Out<[u8; 16]>, ordinal: c_int) {
        uuid.set(device(ordinal, FUNCTION)?.unit.uuid())
    }

    fn cuDeviceGetPCIBusId(address: Out<c_char>, length: c_int, ordinal: c_int) {
        let gpu = device(ordinal, FUNCTION)?.unit.gpu;
        address.set_text(&gpu.pci_address(), length.max(0) as usize)
    }

    fn cuDeviceTotalMem_v2(bytes: Out<usize>, ordinal: c_int) {
        bytes.set(device(ordinal, FUNCTION)?.unit.memory() as usize)
    }

    fn cuDevicePrimaryCtxGetState(ordinal: c_int, flags: Out<c_uint>, active: Out<c_int>) {
        let retained = device(ordinal, FUNCTION)?.retained.load(Relaxed);
        flags.set(0).and(active.set((retained > 0).into()))
    }

    fn cuDevicePrimaryCtxRetain(context: Out<usize>, ordinal: c_int) {
        record(FUNCTION);
        let device = device(ordinal, FUNCTION)?;
        if device.unit.free_memory() < CONTEXT_BYTES {
            return Err(OUT_OF_MEMORY);
        }
        device.retained.fetch_add(1, Relaxed);
        context.set(ordinal as usize + 1)
    }

    fn cuDevicePrimaryCtxRelease_v2(ordinal: c_int) {
        record(FUNCTION);
        let retained = &device(ordinal, FUNCTION)?.retained;
        retained.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)).or(Err(INVALID_CONTEXT))?;
        Ok(())
    }

    fn cuCtxSetCurrent(context: usize) {
        record(FUNCTION);
        devices().map(|_| CURRENT.set(context))
    }

    fn cuCtxGetCurrent(context: Out<usize>) {
        devices().and_then(|_| context.set(CURRENT.get()))
    }

    fn cuCtxGetDevice(handle: Out<c_int>) {
        handle.set(current()?)
    }

    fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) {
        let device = device(current()?, FUNCTION)?;
        if device.retained.load(Relaxed) == 0 {
            return Err(CONTEXT_IS_DESTROYED);
        }
        let memory = device.unit.memory();
        free.set(memory.saturating_sub(CONTEXT_BYTES) as usize).and(total.set(memory as usize))
    }
}
