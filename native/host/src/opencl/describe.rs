//! Queries an OpenCL device, and converts the answers to the `Device` type that all the APIs share.

use cl3::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use cl3::{device as cl, ext};
use gpufacts_model::ComputeCapability;
use gpufacts_model::machine::{Api, Device, DeviceKind, VendorVersion, pci_address, uuid_text};

use super::loader::{self, Error};
use crate::dylib;

const NVIDIA_QUERIES: &str = "cl_nv_device_attribute_query";
const AMD_QUERIES: &str = "cl_amd_device_attribute_query";

/// What the devices of a platform share.
pub(super) struct Platform {
    pub(super) name: Option<String>,
    version: Option<String>,
}

impl Platform {
    pub(super) fn read(platform: &loader::Platform) -> Self {
        let read = |name| text(platform.info(name));
        Self { name: read(CL_PLATFORM_NAME), version: read(CL_PLATFORM_VERSION) }
    }
}

/// Describes a device. This fails only if the device gives no name; any other query that the driver
/// refuses leaves its field absent.
pub(super) fn device(
    index: usize,
    platform: &Platform,
    device: &loader::Device,
) -> Result<Device, Error> {
    let name = dylib::text(&device.info(cl::CL_DEVICE_NAME)?).trim().to_owned();
    let extensions = text(device.info(cl::CL_DEVICE_EXTENSIONS)).unwrap_or_default();
    let query = Query { device, extensions };
    let kind = match query.number(cl::CL_DEVICE_TYPE).unwrap_or(0) {
        bits if bits & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Software,
        bits if bits & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        _ => DeviceKind::Other,
    };
    let vendor_id = query.number(cl::CL_DEVICE_VENDOR_ID).and_then(|id| id.try_into().ok());
    let version = text(device.info(cl::CL_DEVICE_VERSION));
    let driver = text(device.info(cl::CL_DRIVER_VERSION));
    let uuid = query.extension("cl_khr_device_uuid", ext::CL_DEVICE_UUID_KHR);
    // Drivers give 0 for a clock that they do not know, and for an alignment without images.
    let known = |name| query.number(name).filter(|&value| value != 0);
    Ok(Device {
        api: Api::Opencl,
        index,
        group: 0,
        name,
        kind,
        vendor_id,
        driver_name: platform.name.clone(),
        uuid: uuid.and_then(|bytes| uuid_text(bytes.try_into().ok()?, vendor_id, kind)),
        pci_address: query.pci_address(),
        architecture: query
            .capability()
            .and_then(|capability| capability.architecture())
            .map(str::to_owned),
        compute_version: version.as_deref().and_then(opencl_version),
        compute_version_text: version,
        api_version: platform.version.as_deref().and_then(opencl_version),
        api_version_text: platform.version.clone(),
        driver_version: driver.as_deref().and_then(VendorVersion::leading),
        driver_version_text: driver,
        total_memory_bytes: query.number(cl::CL_DEVICE_GLOBAL_MEM_SIZE),
        free_memory_bytes: None,
        global_cache_bytes: query.number(cl::CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
        multiprocessor_count: query.number(cl::CL_DEVICE_MAX_COMPUTE_UNITS),
        max_clock_kilohertz: known(cl::CL_DEVICE_MAX_CLOCK_FREQUENCY)
            .and_then(|megahertz| fitting(megahertz.checked_mul(1000)?)),
        warp_size: query.warp_size(kind),
        max_threads_per_block: query.number(cl::CL_DEVICE_MAX_WORK_GROUP_SIZE),
        max_block_dimensions: device.info(cl::CL_DEVICE_MAX_WORK_ITEM_SIZES).ok().and_then(sizes),
        max_shared_memory_per_block_bytes: query.number(cl::CL_DEVICE_LOCAL_MEM_SIZE),
        max_registers_per_block: query
            .vendors(NVIDIA_QUERIES, ext::CL_DEVICE_REGISTERS_PER_BLOCK_NV),
        image_pitch_alignment_pixels: known(ext::CL_DEVICE_IMAGE_PITCH_ALIGNMENT_KHR),
    })
}

struct Query<'device> {
    device: &'device loader::Device,
    extensions: String,
}

impl Query<'_> {
    fn number(&self, name: u32) -> Option<u64> {
        number(&self.device.info(name).ok()?)
    }

    /// Makes a query that belongs to an extension, if the device lists the extension. Otherwise the
    /// query's number means nothing to the driver.
    fn extension(&self, extension: &str, name: u32) -> Option<Vec<u8>> {
        self.extensions.split_whitespace().find(|listed| *listed == extension)?;
        self.device.info(name).ok()
    }

    fn vendors(&self, extension: &str, name: u32) -> Option<u64> {
        number(&self.extension(extension, name)?)
    }

    fn capability(&self) -> Option<ComputeCapability> {
        let read = |name| self.vendors(NVIDIA_QUERIES, name)?.try_into().ok();
        ComputeCapability::reported(
            read(ext::CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)?,
            read(ext::CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)?,
        )
    }

    /// The warp size, from a vendor's extension. Core OpenCL gives a subgroup size only for a
    /// compiled kernel.
    fn warp_size(&self, kind: DeviceKind) -> Option<u64> {
        let intel = || {
            let extension = "cl_intel_required_subgroup_size";
            sizes(self.extension(extension, ext::CL_DEVICE_SUB_GROUP_SIZES_INTEL)?)?
                .into_iter()
                .max()
        };
        self.vendors(NVIDIA_QUERIES, ext::CL_DEVICE_WARP_SIZE_NV)
            .or_else(|| self.vendors(AMD_QUERIES, ext::CL_DEVICE_WAVEFRONT_WIDTH_AMD))
            // PoCL lists every size that it can emulate, up to 512, and the largest means nothing.
            .or_else(|| intel().filter(|_| kind == DeviceKind::Gpu))
    }

    fn pci_address(&self) -> Option<String> {
        if let Some(info) = self.extension("cl_khr_pci_bus_info", ext::CL_DEVICE_PCI_BUS_INFO_KHR) {
            let &[domain, bus, device, function] = info.as_chunks().0 else { return None };
            let place = [bus, device, function].map(u32::from_ne_bytes);
            return Some(pci_address(Some(u32::from_ne_bytes(domain)), place));
        }
        // cl_device_topology_amd: a type, of which 1 is PCIe, 17 unused bytes, and then the place.
        let topology = self.extension(AMD_QUERIES, ext::CL_DEVICE_TOPOLOGY_AMD)?;
        let place: [u8; 3] = topology.get(21..)?.try_into().ok()?;
        (number(&topology[..4]) == Some(1)).then(|| pci_address(None, place.map(u32::from)))
    }
}

fn text(answer: Result<Vec<u8>, Error>) -> Option<String> {
    Some(dylib::text(&answer.ok()?)).filter(|text| !text.is_empty())
}

/// A `cl_uint`, `cl_ulong` or `size_t`.
fn number(bytes: &[u8]) -> Option<u64> {
    match bytes.try_into() {
        Ok(word) => Some(u32::from_ne_bytes(word).into()),
        Err(_) => fitting(u64::from_ne_bytes(bytes.try_into().ok()?)),
    }
}

/// Drops a value that Java would read as negative. No real limit is that large.
fn fitting(value: u64) -> Option<u64> {
    i64::try_from(value).is_ok().then_some(value)
}

fn sizes(bytes: Vec<u8>) -> Option<Vec<u64>> {
    let sizes: Option<Vec<u64>> = bytes.chunks(size_of::<usize>()).map(number).collect();
    sizes.filter(|sizes| !sizes.is_empty())
}

/// The 3.0 of `OpenCL 3.0 CUDA 13.0.100`, a form that the specification requires.
fn opencl_version(text: &str) -> Option<VendorVersion> {
    VendorVersion::leading(text.trim_start().strip_prefix("OpenCL")?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_is_opencls_and_not_the_vendors() {
        for (text, version) in [
            ("OpenCL 3.0 CUDA 13.0.100", Some("3.0")),
            ("OpenCL 2.1 AMD-APP (3581.0)", Some("2.1")),
            ("OpenCL 1.2 ", Some("1.2")),
            ("OpenCL 10.12", Some("10.12")),
            ("OpenCL C 1.2", None),
            ("CUDA 13.0", None),
            ("OpenCL", None),
        ] {
            assert_eq!(opencl_version(text).map(|found| found.to_string()).as_deref(), version);
        }
    }

    #[test]
    fn answer_of_the_wrong_size_is_no_number() {
        assert_eq!(number(&7u32.to_ne_bytes()), Some(7));
        assert_eq!(number(&(1u64 << 40).to_ne_bytes()), Some(1 << 40));
        assert_eq!([number(&[]), number(&[1; 3]), number(&[0xff; 8])], [None; 3]);
        assert_eq!([sizes(Vec::new()), sizes(vec![1; 11])], [None, None]);
    }
}
