//! A Vulkan driver's version. The specification leaves both its text and its packing to the vendor.

use ash::vk::DriverId;
use gpufacts_model::machine::{NVIDIA, VendorVersion};

const AMD: u32 = 0x1002;
const ARM: u32 = 0x13b5;
const INTEL: u32 = 0x8086;
const MESA: u32 = 0x1_0005;
const QUALCOMM: u32 = 0x5143;

/// Reads the version from `driverInfo`. It is preferred to the packed number, which some of
/// NVIDIA's releases overflow.
pub(super) fn from_text(info: &str) -> Option<VendorVersion> {
    VendorVersion::leading(info.strip_prefix("Mesa ").unwrap_or(info))
}

/// Unpacks `driverVersion`. `None` for a vendor whose layout is not known.
pub(super) fn unpack(packed: u32, vendor: u32, driver: Option<DriverId>) -> Option<VendorVersion> {
    // The layout is the driver's, not the card's: Mesa also drives NVIDIA's and Intel's GPUs.
    let driver = driver.or(match vendor {
        NVIDIA => Some(DriverId::NVIDIA_PROPRIETARY),
        INTEL if cfg!(windows) => Some(DriverId::INTEL_PROPRIETARY_WINDOWS),
        _ => None,
    });
    let bits = |shift: u32, width: u32| packed >> shift & ((1 << width) - 1);
    let text = match (driver, vendor) {
        (Some(DriverId::NVIDIA_PROPRIETARY), _) => {
            let release = format!("{}.{:02}", bits(22, 10), bits(14, 8));
            match (bits(6, 8), bits(0, 6)) {
                (0, 0) => release,
                (patch, 0) => format!("{release}.{patch:02}"),
                (patch, build) => format!("{release}.{patch:02}.{build}"),
            }
        }
        (Some(DriverId::INTEL_PROPRIETARY_WINDOWS), _) => {
            format!("{}.{}", bits(14, 18), bits(0, 14))
        }
        // MoltenVK drives several vendors' GPUs, and has changed its packing.
        (Some(DriverId::MOLTENVK), _) => return None,
        (_, AMD | ARM | INTEL | MESA | NVIDIA | QUALCOMM) => {
            format!("{}.{}.{}", bits(22, 10), bits(12, 10), bits(0, 12))
        }
        _ => return None,
    };
    VendorVersion::leading(&text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_vendors_layout_is_unpacked() {
        let plain = |major: u32, minor: u32, patch: u32| major << 22 | minor << 12 | patch;
        for (packed, vendor, driver, version) in [
            (2_435_612_928, NVIDIA, Some(DriverId::NVIDIA_PROPRIETARY), Some("580.178.04")),
            (1_493_811_200, NVIDIA, None, Some("356.39")),
            (plain(450, 408, 256), NVIDIA, None, Some("450.102.04")),
            (plain(24, 1, 2), NVIDIA, Some(DriverId::MESA_NVK), Some("24.1.2")),
            (1_659_286, INTEL, Some(DriverId::INTEL_PROPRIETARY_WINDOWS), Some("101.4502")),
            (plain(22, 3, 6), INTEL, Some(DriverId::INTEL_OPEN_SOURCE_MESA), Some("22.3.6")),
            (plain(2, 0, 279), AMD, Some(DriverId::AMD_OPEN_SOURCE), Some("2.0.279")),
            (plain(512, 676, 0), QUALCOMM, None, Some("512.676.0")),
            (plain(32, 1, 0), ARM, None, Some("32.1.0")),
            (10_205, AMD, Some(DriverId::MOLTENVK), None),
            (5_776_728, 0x1010, Some(DriverId::IMAGINATION_PROPRIETARY), None),
        ] {
            let found = unpack(packed, vendor, driver).map(|found| found.to_string());
            assert_eq!(found.as_deref(), version, "{packed}");
        }
    }

    #[test]
    fn text_gives_the_drivers_version_and_not_its_compilers() {
        for (info, version) in [
            ("Mesa 22.3.6 (LLVM 15.0.6)", Some("22.3.6")),
            ("Mesa 24.0.0-devel (git-1a2b3c)", Some("24.0.0")),
            ("23.10.2 (AMD proprietary shader compiler)", Some("23.10.2")),
            ("Driver Build: 1a2b\nCompiler VendorVersion: 31.41.03", None),
            ("v1.r32p1-01eac0", None),
        ] {
            assert_eq!(from_text(info).map(|found| found.to_string()).as_deref(), version);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn nvidias_layout_loses_no_bit(packed: u32) {
            let text = unpack(packed, NVIDIA, None).unwrap().to_string();
            let fields = text.split('.').zip([22, 14, 6, 0]);
            let again: u32 = fields.map(|(field, shift)| field.parse::<u32>().unwrap() << shift).sum();
            prop_assert_eq!(again, packed);
        }
    }
}
