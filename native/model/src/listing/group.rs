//! Works out which entries of a listing are the same physical device, seen through different APIs
//! or drivers.

use crate::machine::{Device, DeviceKind};

/// Sets each entry's `group`. An entry joins the first group in which some member is known to be
/// the same device and no member is known to be another.
pub(super) fn assign(devices: &mut [Device]) {
    let mut groups = 0;
    for index in 0..devices.len() {
        let (earlier, device) = (&devices[..index], &devices[index]);
        let fits = |&group: &usize| {
            let members = earlier.iter().filter(|member| member.group == group);
            members.filter_map(|member| same(member, device)).reduce(|a, b| a && b) == Some(true)
        };
        let group = (0..groups).find(fits).unwrap_or(groups);
        devices[index].group = group;
        groups = groups.max(group + 1);
    }
}

/// Whether two entries are the same physical device, or `None` if that cannot be told.
fn same(a: &Device, b: &Device) -> Option<bool> {
    let uuids = bare_uuid(a).zip(bare_uuid(b)).map(|(a, b)| a == b);
    // AMD's OpenCL gives an address without its domain.
    let addresses = (a.pci_address.as_deref().zip(b.pci_address.as_deref()))
        .map(|(a, b)| a.ends_with(b) || b.ends_with(a));
    if a.kind == DeviceKind::Software || b.kind == DeviceKind::Software {
        // llvmpipe's UUID spells Mesa's version, and names no hardware.
        Some(false)
    } else if is_mig(a) || is_mig(b) {
        // MIG instances share their card's PCI address, so only the UUID tells them apart.
        uuids
    } else if (a.api, &a.driver_name) == (b.api, &b.driver_name) {
        // A driver lists a GPU twice only when the driver is registered twice, and then the address
        // and the UUID both agree.
        Some(addresses == Some(true) && uuids != Some(false))
    } else {
        // The address counts first, since two drivers can give one GPU different UUIDs, and one
        // driver can give two GPUs the same UUID.
        addresses.or(uuids)
    }
}

fn is_mig(device: &Device) -> bool {
    device.uuid.as_ref().is_some_and(|uuid| uuid.starts_with("MIG-"))
}

fn bare_uuid(device: &Device) -> Option<&str> {
    Some(device.uuid.as_ref()?.trim_start_matches("GPU-").trim_start_matches("MIG-"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::machine::Api;
    use crate::machine::Api::{Cuda, Opencl, Vulkan};

    /// Each entry is an API, a driver, a UUID and an address. An empty one is absent.
    fn groups(entries: &[(Api, &str, &str, &str)]) -> Vec<usize> {
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let device = |&(api, driver, uuid, address): &(Api, &str, &str, &str)| Device {
            api,
            kind: if driver == "llvmpipe" { DeviceKind::Software } else { DeviceKind::Gpu },
            driver_name: given(driver),
            uuid: given(uuid),
            pci_address: given(address),
            ..Device::default()
        };
        let mut devices: Vec<Device> = entries.iter().map(device).collect();
        assign(&mut devices);
        devices.iter().map(|device| device.group).collect()
    }

    #[test]
    fn cards_are_joined_by_uuid_or_address_and_never_by_position() {
        let entries = [
            (Cuda, "nv", "GPU-a", "0000:01:00.0"),
            (Cuda, "nv", "GPU-b", "0000:02:00.0"),
            (Opencl, "nv", "GPU-b", ""),
            (Opencl, "nv", "GPU-a", ""),
            (Vulkan, "nv", "", "0000:02:00.0"),
            (Vulkan, "nv", "", "0001:01:00.0"),
        ];
        assert_eq!(groups(&entries), [0, 1, 1, 0, 1, 2]);
    }

    #[test]
    fn one_gpu_under_two_drivers_or_registered_twice_is_one() {
        let entries = [
            (Opencl, "rocm", "", "03:00.0"),
            (Vulkan, "radv", "a", "0000:03:00.0"),
            (Vulkan, "amdvlk", "b", "0000:03:00.0"),
            (Vulkan, "radv", "a", "0000:03:00.0"),
        ];
        assert_eq!(groups(&entries), [0, 0, 0, 0]);
    }

    #[test]
    fn two_gpus_that_share_a_uuid_stay_two() {
        let located = [(Vulkan, "x", "a", "0000:01:00.0"), (Vulkan, "y", "a", "0000:02:00.0")];
        assert_eq!(groups(&located), [0, 1]);
        let unlocated = [(Opencl, "x", "a", ""), (Vulkan, "x", "a", ""), (Vulkan, "x", "a", "")];
        assert_eq!(groups(&unlocated), [0, 0, 1]);
    }

    #[test]
    fn mig_instances_are_not_merged_by_their_cards_address() {
        let entries = [
            (Cuda, "nv", "MIG-a", "0000:01:00.0"),
            (Cuda, "nv", "MIG-b", "0000:01:00.0"),
            (Opencl, "nv", "GPU-b", "0000:01:00.0"),
        ];
        assert_eq!(groups(&entries), [0, 1, 1]);
    }

    #[test]
    fn software_and_nameless_devices_stand_alone() {
        let software = [(Opencl, "llvmpipe", "a", ""), (Vulkan, "llvmpipe", "a", "")];
        assert_eq!(groups(&software), [0, 1]);
        assert_eq!(groups(&[(Opencl, "x", "", ""), (Vulkan, "y", "", "")]), [0, 1]);
    }
}
