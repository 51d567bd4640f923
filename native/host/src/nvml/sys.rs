//! The part of `nvml.h` that gpufacts uses.
#![allow(unsafe_code, non_camel_case_types)]

use std::ffi::{c_char, c_int, c_uint, c_void};

pub(super) const LIBRARY: &str = if cfg!(windows) { "nvml.dll" } else { "libnvidia-ml.so.1" };

/// `NVML_DEVICE_UUID_V2_BUFFER_SIZE`, the largest of the text buffers used here.
pub(super) const TEXT_SIZE: usize = 96;
pub(super) const NVML_DEVICE_MIG_DISABLE: c_uint = 0;
pub(super) const NVML_TEMPERATURE_GPU: c_uint = 0;
pub(super) const NVML_CLOCK_SM: c_uint = 1;
pub(super) const NVML_CLOCK_MEM: c_uint = 2;
pub(super) const NVML_MEMORY_ERROR_TYPE_CORRECTED: c_uint = 0;
pub(super) const NVML_MEMORY_ERROR_TYPE_UNCORRECTED: c_uint = 1;
pub(super) const NVML_GPU_UTILIZATION_SAMPLES: c_uint = 1;
pub(super) const NVML_VALUE_TYPE_UNSIGNED_INT: c_uint = 1;
pub(super) const NVML_PERF_POLICY_POWER: c_uint = 0;
pub(super) const NVML_PERF_POLICY_THERMAL: c_uint = 1;
pub(super) const NVML_VOLATILE_ECC: c_uint = 0;
pub(super) const NVML_COMPUTEMODE_EXCLUSIVE_PROCESS: c_uint = 3;
pub(super) const NVML_GPU_VIRTUALIZATION_MODE_VGPU: c_uint = 2;
pub(super) const NVML_FI_DEV_GET_GPU_RECOVERY_ACTION: c_uint = 230;
pub(super) const NVML_GPU_FABRIC_STATE_COMPLETED: u8 = 3;
/// The two values of `nvmlPageRetirementCause_t`.
pub(super) const RETIRED_FOR_SINGLE_BITS: c_uint = 0;
pub(super) const RETIRED_FOR_DOUBLE_BIT: c_uint = 1;

pub(super) type nvmlDevice_t = *mut c_void;

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlMemory_t {
    pub total: u64,
    pub free: u64,
    pub used: u64,
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlMemory_v2_t {
    pub version: c_uint,
    pub total: u64,
    pub reserved: u64,
    pub free: u64,
    pub used: u64,
}

/// `NVML_STRUCT_VERSION(Memory, 2)`.
pub(super) const MEMORY_V2: c_uint = size_of::<nvmlMemory_v2_t>() as c_uint | 2 << 24;

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlUtilization_t {
    pub gpu: c_uint,
    pub memory: c_uint,
}

#[repr(C)]
#[derive(Default, Clone, Copy)]
pub(super) struct nvmlSample_t {
    /// Microseconds since 1970.
    pub time_stamp: u64,
    /// A union, of which an unsigned int is the first half.
    pub value: [c_uint; 2],
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlViolationTime_t {
    pub reference_time: u64,
    pub violation_nanos: u64,
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlPciInfo_t {
    pub bus_id_legacy: [u8; 16],
    pub domain: c_uint,
    pub bus_and_device: [c_uint; 2],
    /// The device's id, above the vendor's 16 bits.
    pub device_and_vendor_id: c_uint,
    pub subsystem_id: c_uint,
    pub bus_id: [u8; 32],
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlFieldValue_t {
    pub field_id: c_uint,
    pub scope_id: c_uint,
    pub timestamp: i64,
    pub latency_usec: i64,
    pub value_type: c_uint,
    pub nvml_return: c_int,
    pub value: u64,
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlGridLicensableFeature_t {
    pub code: c_uint,
    pub state: c_uint,
    /// The two texts of 128 bytes each.
    pub texts: [[u8; 32]; 8],
    pub is_enabled: c_uint,
    pub expiry: [c_uint; 4],
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlGridLicensableFeatures_t {
    pub is_supported: c_int,
    pub count: c_uint,
    pub features: [nvmlGridLicensableFeature_t; 3],
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlEccSramErrorStatus_v1_t {
    pub version: c_uint,
    pub counts: [u64; 11],
    pub is_past_threshold: c_uint,
}

/// `NVML_STRUCT_VERSION(EccSramErrorStatus, 1)`.
pub(super) const SRAM_V1: c_uint = size_of::<nvmlEccSramErrorStatus_v1_t>() as c_uint | 1 << 24;

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlGpuFabricInfo_t {
    pub cluster_uuid: [u8; 16],
    pub status: c_int,
    pub clique_id: c_uint,
    pub state: u8,
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlGpuFabricInfo_v2_t {
    pub version: c_uint,
    pub info: nvmlGpuFabricInfo_t,
    pub health_mask: c_uint,
}

/// `NVML_STRUCT_VERSION(GpuFabricInfo, 2)`.
pub(super) const FABRIC_V2: c_uint = size_of::<nvmlGpuFabricInfo_v2_t>() as c_uint | 2 << 24;

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlConfComputeSystemState_t {
    pub environment: c_uint,
    pub cc_feature: c_uint,
    pub dev_tools_mode: c_uint,
}

#[repr(C)]
#[derive(Default)]
pub(super) struct nvmlSystemConfComputeSettings_v1_t {
    pub version: c_uint,
    pub state: nvmlConfComputeSystemState_t,
    pub multi_gpu_mode: c_uint,
}

/// `NVML_STRUCT_VERSION(SystemConfComputeSettings, 1)`.
pub(super) const CONF_COMPUTE_SETTINGS_V1: c_uint =
    size_of::<nvmlSystemConfComputeSettings_v1_t>() as c_uint | 1 << 24;

// These are the sizes that a C compiler gives the structs of nvml.h 13.5.
const _: () = assert!(
    size_of::<nvmlPciInfo_t>() == 68
        && size_of::<nvmlFieldValue_t>() == 40
        && size_of::<nvmlGridLicensableFeatures_t>() == 860
        && size_of::<nvmlEccSramErrorStatus_v1_t>() == 104
        && size_of::<nvmlSystemConfComputeSettings_v1_t>() == 20
        && size_of::<nvmlGpuFabricInfo_v2_t>() == 36
);

crate::dylib::functions!(Functions {
    fn nvmlInit_v2();
    fn nvmlSystemGetDriverVersion(version: *mut c_char, length: c_uint);
    fn nvmlSystemGetConfComputeState(state: *mut nvmlConfComputeSystemState_t);
    fn nvmlSystemGetConfComputeSettings(settings: *mut nvmlSystemConfComputeSettings_v1_t);
    fn nvmlSystemGetConfComputeGpusReadyState(is_ready: *mut c_uint);
    fn nvmlDeviceGetCount_v2(count: *mut c_uint);
    fn nvmlDeviceGetHandleByIndex_v2(index: c_uint, device: *mut nvmlDevice_t);
    fn nvmlDeviceGetHandleByUUID(uuid: *const c_char, device: *mut nvmlDevice_t);
    fn nvmlDeviceGetUUID(device: nvmlDevice_t, uuid: *mut c_char, length: c_uint);
    fn nvmlDeviceGetCudaComputeCapability(device: nvmlDevice_t, major: *mut c_int, minor: *mut c_int);
    fn nvmlDeviceGetMigMode(device: nvmlDevice_t, current: *mut c_uint, pending: *mut c_uint);
    fn nvmlDeviceGetMemoryInfo(device: nvmlDevice_t, memory: *mut nvmlMemory_t);
    fn nvmlDeviceGetMemoryInfo_v2(device: nvmlDevice_t, memory: *mut nvmlMemory_v2_t);
    fn nvmlDeviceGetDeviceHandleFromMigDeviceHandle(instance: nvmlDevice_t, device: *mut nvmlDevice_t);
    fn nvmlDeviceGetUtilizationRates(device: nvmlDevice_t, rates: *mut nvmlUtilization_t);
    fn nvmlDeviceGetSamples(device: nvmlDevice_t, kind: c_uint, after: u64, value_type: *mut c_uint, count: *mut c_uint, samples: *mut nvmlSample_t);
    fn nvmlDeviceGetTotalEnergyConsumption(device: nvmlDevice_t, millijoules: *mut u64);
    fn nvmlDeviceGetPowerUsage(device: nvmlDevice_t, milliwatts: *mut c_uint);
    fn nvmlDeviceGetEnforcedPowerLimit(device: nvmlDevice_t, milliwatts: *mut c_uint);
    fn nvmlDeviceGetClockInfo(device: nvmlDevice_t, clock: c_uint, megahertz: *mut c_uint);
    fn nvmlDeviceGetTotalEccErrors(device: nvmlDevice_t, kind: c_uint, counter: c_uint, count: *mut u64);
    // The older form fills a shorter struct, which lacks `bus_id`.
    fn nvmlDeviceGetPciInfo_v2(device: nvmlDevice_t, pci: *mut nvmlPciInfo_t);
    fn nvmlDeviceGetPciInfo_v3(device: nvmlDevice_t, pci: *mut nvmlPciInfo_t);
    fn nvmlDeviceGetFieldValues(device: nvmlDevice_t, count: c_int, values: *mut nvmlFieldValue_t);
    fn nvmlDeviceGetRemappedRows(device: nvmlDevice_t, corrected: *mut c_uint, uncorrected: *mut c_uint, pending: *mut c_uint, failed: *mut c_uint);
    fn nvmlDeviceGetRetiredPages(device: nvmlDevice_t, cause: c_uint, count: *mut c_uint, addresses: *mut u64);
    fn nvmlDeviceGetRetiredPagesPendingStatus(device: nvmlDevice_t, pending: *mut c_uint);
    fn nvmlDeviceGetComputeMode(device: nvmlDevice_t, mode: *mut c_uint);
    fn nvmlDeviceGetComputeRunningProcesses(device: nvmlDevice_t, count: *mut c_uint, records: *mut u64);
    fn nvmlDeviceGetComputeRunningProcesses_v2(device: nvmlDevice_t, count: *mut c_uint, records: *mut u64);
    fn nvmlDeviceGetComputeRunningProcesses_v3(device: nvmlDevice_t, count: *mut c_uint, records: *mut u64);
    fn nvmlDeviceGetGraphicsRunningProcesses(device: nvmlDevice_t, count: *mut c_uint, records: *mut u64);
    fn nvmlDeviceGetGraphicsRunningProcesses_v2(device: nvmlDevice_t, count: *mut c_uint, records: *mut u64);
    fn nvmlDeviceGetGraphicsRunningProcesses_v3(device: nvmlDevice_t, count: *mut c_uint, records: *mut u64);
    fn nvmlDeviceGetMaxMigDeviceCount(device: nvmlDevice_t, count: *mut c_uint);
    fn nvmlDeviceGetMigDeviceHandleByIndex(device: nvmlDevice_t, index: c_uint, instance: *mut nvmlDevice_t);
    fn nvmlDeviceGetVirtualizationMode(device: nvmlDevice_t, mode: *mut c_uint);
    fn nvmlDeviceGetGridLicensableFeatures_v4(device: nvmlDevice_t, features: *mut nvmlGridLicensableFeatures_t);
    fn nvmlDeviceGetGpuFabricInfoV(device: nvmlDevice_t, fabric: *mut nvmlGpuFabricInfo_v2_t);
    fn nvmlDeviceGetSramEccErrorStatus(device: nvmlDevice_t, status: *mut nvmlEccSramErrorStatus_v1_t);
    // This function's struct holds only the flag.
    fn nvmlDeviceGetUnrepairableMemoryFlag_v1(device: nvmlDevice_t, flag: *mut c_uint);
    // CUDA 13 deprecates these four, but older drivers lack their successors.
    fn nvmlDeviceGetViolationStatus(device: nvmlDevice_t, policy: c_uint, time: *mut nvmlViolationTime_t);
    fn nvmlDeviceGetGpuFabricInfo(device: nvmlDevice_t, fabric: *mut nvmlGpuFabricInfo_t);
    fn nvmlDeviceGetTemperature(device: nvmlDevice_t, sensor: c_uint, celsius: *mut c_uint);
    fn nvmlDeviceGetCurrentClocksThrottleReasons(device: nvmlDevice_t, reasons: *mut u64);
});
