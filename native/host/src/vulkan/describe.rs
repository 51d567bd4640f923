//! Converts a Vulkan device's properties to the `Device` type that all the APIs share.

use std::ffi::c_char;

use ash::vk;
use gpufacts_model::machine::{Api, Device, DeviceKind, VendorVersion, pci_address, uuid_text};

use super::driver_version;
use super::instance::Properties;
use crate::dylib;

pub(super) fn device(index: usize, loader_version: u32, device: &Properties) -> Device {
    let Properties { core, memory, id, subgroup, driver, pci, nvidia, amd } = device;
    let kind = match core.device_type {
        vk::PhysicalDeviceType::CPU => DeviceKind::Software,
        vk::PhysicalDeviceType::DISCRETE_GPU
        | vk::PhysicalDeviceType::INTEGRATED_GPU
        | vk::PhysicalDeviceType::VIRTUAL_GPU => DeviceKind::Gpu,
        _ => DeviceKind::Other,
    };
    let info = driver.and_then(|driver| text(&driver.driver_info));
    let driver_id = driver.map(|driver| driver.driver_id);
    // The largest heap is the device's memory. A small second heap is a window onto the first, so a
    // sum would count that part twice.
    let heaps = memory.memory_heaps.iter().take(memory.memory_heap_count as usize);
    let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
    let multiprocessors = (nvidia.map(|nvidia| nvidia.shader_sm_count))
        .or(amd.map(|amd| amd.active_compute_unit_count));
    Device {
        api: Api::Vulkan,
        index,
        name: text(&core.device_name).unwrap_or_default(),
        kind,
        vendor_id: Some(core.vendor_id),
        driver_name: driver.and_then(|driver| text(&driver.driver_name)),
        uuid: id.and_then(|id| uuid_text(id.device_uuid, Some(core.vendor_id), kind)),
        pci_address: pci.map(|pci| {
            pci_address(Some(pci.pci_domain), [pci.pci_bus, pci.pci_device, pci.pci_function])
        }),
        compute_version: api_version(core.api_version),
        compute_version_text: Some(core.api_version.to_string()),
        api_version: api_version(loader_version),
        api_version_text: Some(loader_version.to_string()),
        driver_version: (info.as_deref().and_then(driver_version::from_text))
            .or_else(|| driver_version::unpack(core.driver_version, core.vendor_id, driver_id)),
        driver_version_text: info.or_else(|| Some(core.driver_version.to_string())),
        total_memory_bytes: local.map(|heap| heap.size).max(),
        multiprocessor_count: multiprocessors.map(u64::from),
        warp_size: subgroup.map(|subgroup| subgroup.subgroup_size.into()).filter(|&size| size != 0),
        max_threads_per_block: Some(core.limits.max_compute_work_group_invocations.into()),
        max_block_dimensions: Some(core.limits.max_compute_work_group_size.map(u64::from).into()),
        max_shared_memory_per_block_bytes: Some(core.limits.max_compute_shared_memory_size.into()),
        ..Device::default()
    }
}

fn api_version(packed: u32) -> Option<VendorVersion> {
    let (major, minor) = (vk::api_version_major(packed), vk::api_version_minor(packed));
    VendorVersion::leading(&format!("{major}.{minor}.{}", vk::api_version_patch(packed)))
}

/// The text in a fixed-size field, which has no NUL if the text fills it.
fn text(field: &[c_char]) -> Option<String> {
    let bytes: Vec<u8> = field.iter().flat_map(|byte| byte.to_ne_bytes()).collect();
    Some(dylib::text(&bytes)).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nvidia() -> Properties {
        let mut card = Properties::default();
        card.core.vendor_id = 0x10de;
        card.core.device_type = vk::PhysicalDeviceType::DISCRETE_GPU;
        card.core.driver_version = 2_435_612_928;
        card
    }

    fn driver_of(card: &Properties) -> (String, String) {
        let device = device(0, vk::API_VERSION_1_3, card);
        (device.driver_version.unwrap().to_string(), device.driver_version_text.unwrap())
    }

    #[test]
    fn drivers_own_text_beats_the_packed_number() {
        let mut card = nvidia();
        assert_eq!(driver_of(&card), ("580.178.04".into(), "2435612928".into()));
        let driver = vk::PhysicalDeviceDriverProperties::default()
            .driver_id(vk::DriverId::NVIDIA_PROPRIETARY);
        card.driver = driver.driver_info(c"535.261.03").ok();
        assert_eq!(driver_of(&card), ("535.261.03".into(), "535.261.03".into()));
        card.driver = driver.driver_info(c"a build of Tuesday").ok();
        assert_eq!(driver_of(&card), ("580.178.04".into(), "a build of Tuesday".into()));
    }

    #[test]
    fn name_without_an_end_or_in_bad_utf8_is_kept() {
        let mut card = nvidia();
        card.core.device_name = [b'x' as c_char; 256];
        card.core.device_name[0] = c_char::from_ne_bytes([0xff]);
        assert_eq!(device(0, 0, &card).name, format!("\u{fffd}{}", "x".repeat(255)));
    }

    #[test]
    fn memory_is_the_largest_local_heap() {
        let mut card = nvidia();
        let (local, host) = (vk::MemoryHeapFlags::DEVICE_LOCAL, vk::MemoryHeapFlags::empty());
        let heaps = [(256, local), (9000, host), (8000, local)];
        card.memory =
            card.memory.memory_heaps(&heaps.map(|(size, flags)| vk::MemoryHeap { size, flags }));
        assert_eq!(device(0, 0, &card).total_memory_bytes, Some(8000));
    }

    #[test]
    fn device_of_vulkan_1_0_lacks_what_came_later() {
        let old = device(0, vk::API_VERSION_1_0, &nvidia());
        assert_eq!((old.uuid, old.pci_address, old.warp_size), (None, None, None));
        assert_eq!(old.api_version.unwrap().to_string(), "1.0.0");
    }
}
