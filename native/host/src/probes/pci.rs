//! Finds NVIDIA's devices on the PCI bus, which takes no driver.

use std::fs;
use std::path::Path;

use gpufacts_model::cards::Model;
use gpufacts_model::machine::PciDevice;

use crate::system::Tree;

const NVIDIA_VENDOR: &str = "0x10de";
/// Display and 3D controllers. NVIDIA's audio functions and switches have other classes.
const GPU_CLASS: &str = "0x03";
/// The class of "other bridges", which NVSwitch has.
const SWITCH_CLASS: &str = "0x0680";
/// The first bytes of a device's configuration, which hold its ids and class.
const CONFIG_HEADER: usize = 16;
/// Two of the kernel's flags for a region: `IORESOURCE_MEM_64` and `IORESOURCE_UNSET`.
const IS_64_BIT: u64 = 0x0010_0000;
const IS_UNSET: u64 = 0x2000_0000;

/// NVIDIA's GPUs on the bus, and whether it has an NVSwitch too.
pub(super) fn read(tree: &Tree) -> Option<(Vec<PciDevice>, bool)> {
    let bus = tree.find("/sys/bus/pci/devices")?;
    let mut has_nvswitch = false;
    let gpu = |name: &std::ffi::OsString| {
        let device = tree.find_in(&bus, name)?;
        let read = |file| tree.read_text(&tree.find_in(&device, file)?);
        if read("vendor")? != NVIDIA_VENDOR {
            return None;
        }
        let class = read("class")?;
        has_nvswitch |= class.starts_with(SWITCH_CLASS);
        class.starts_with(GPU_CLASS).then(|| {
            let driver = fs::read_link(device.join("driver")).ok();
            let id = read("device").and_then(|text| Some(text.strip_prefix("0x")?.to_owned()));
            let number = id.as_ref().and_then(|digits| u16::from_str_radix(digits, 16).ok());
            let gpu = PciDevice {
                address: name.display().to_string(),
                bound_to: driver.and_then(|link| Some(link.file_name()?.display().to_string())),
                product: number.and_then(Model::with_id).map(Into::into),
                id,
                is_unresponsive: false,
                is_virtual_function: fs::read_link(device.join("physfn")).is_ok(),
                is_reserved: is_reserved(tree, &device),
                lacks_addresses: lacks_addresses(tree, &device) == Some(true),
            };
            PciDevice {
                is_unresponsive: gpu.is_bound_to_nvidia() && is_silent(tree, &device),
                ..gpu
            }
        })
    };
    let mut gpus: Vec<_> = tree.list(&bus, &|_| true).iter().filter_map(gpu).collect();
    gpus.sort_by(|a, b| a.address.cmp(&b.address));
    Some((gpus, has_nvswitch))
}

fn is_reserved(tree: &Tree, device: &Path) -> bool {
    let quiet = tree.clone();
    let name = quiet.find_in(device, "driver_override").and_then(|file| quiet.read_text(&file));
    name.is_some_and(|name| !["", "(null)", "nvidia"].contains(&name.as_str()))
}

/// Whether a region that the driver needs has no address. The kernel lists each region as its start,
/// end and flags, and reading that list does not touch the card.
fn lacks_addresses(tree: &Tree, device: &Path) -> Option<bool> {
    let quiet = tree.clone();
    let list = quiet.read_text(&quiet.find_in(device, "resource")?)?;
    let region = |index| {
        let words = list.lines().nth(index)?.split_whitespace();
        let mut numbers = words.map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok());
        Some((numbers.next()??, numbers.nth(1)??))
    };
    let is_unplaced = |(start, flags): (u64, u64)| start == 0 || flags & IS_UNSET != 0;
    let (start, flags) = region(0)?;
    // A card with 32-bit registers has the window onto its memory next. Among those with 64-bit
    // registers, some that are joined to a CPU have no such window by design.
    Some(is_unplaced((start, flags)) || flags & IS_64_BIT == 0 && is_unplaced(region(1)?))
}

/// Whether a device has fallen off the bus, in which case its configuration reads as all ones. A
/// device that sleeps is not read, since that would wake it.
fn is_silent(tree: &Tree, device: &Path) -> bool {
    let quiet = tree.clone();
    let file = |name| quiet.find_in(device, name);
    let power = file("power/runtime_status").and_then(|status| quiet.read_text(&status));
    let header = || quiet.read_start(&file("config")?, CONFIG_HEADER as u64);
    power.as_deref() != Some("suspended") && header().is_some_and(|it| it == [0xff; CONFIG_HEADER])
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::system::testing::Files;

    const CARD: &str = "/sys/bus/pci/devices/0000:01:00.0";

    fn with_card(id: &str) -> Files {
        let files = Files::of(&[]);
        for (name, text) in [("vendor", "0x10de"), ("class", "0x030200"), ("device", id)] {
            files.write(&format!("{CARD}/{name}"), text);
        }
        files
    }

    fn card(files: &Files) -> PciDevice {
        read(&files.tree()).unwrap().0.remove(0)
    }

    #[test]
    fn a_card_is_named_without_a_driver_unless_the_table_lacks_it() {
        assert_eq!(card(&with_card("0x1eb8")).product.unwrap().name, "Tesla T4");
        let unknown = card(&with_card("0x3000"));
        assert_eq!((unknown.id.as_deref(), unknown.product.is_some()), (Some("3000"), false));
    }

    #[test]
    fn a_card_that_reads_as_all_ones_is_unresponsive_unless_it_sleeps() {
        let files = with_card("0x1eb8");
        files.link(&format!("{CARD}/driver"), "../nvidia");
        files.write(&format!("{CARD}/config"), [&[0xff; 4][..], &[0; 60]].concat());
        assert!(!card(&files).is_unresponsive, "a virtual function has all ones for its ids");
        files.write(&format!("{CARD}/config"), [0xff; 64]);
        assert!(card(&files).is_unresponsive);
        files.write(&format!("{CARD}/power/runtime_status"), "suspended");
        assert!(!card(&files).is_unresponsive);
    }

    #[test]
    fn a_virtual_function_and_a_reserved_card_are_marked() {
        let files = with_card("0x1eb8");
        files.write(&format!("{CARD}/driver_override"), "(null)\n");
        assert!(!card(&files).is_virtual_function && !card(&files).is_reserved);
        files.write(&format!("{CARD}/driver_override"), "vfio-pci\n");
        files.link(&format!("{CARD}/physfn"), "../0000:00:00.0");
        assert!(card(&files).is_virtual_function && card(&files).is_reserved);
    }

    #[test]
    fn an_nvswitch_is_noted_and_is_no_gpu() {
        let files = with_card("0x2330");
        assert!(!read(&files.tree()).unwrap().1);
        files.write("/sys/bus/pci/devices/0000:05:00.0/vendor", "0x10de");
        files.write("/sys/bus/pci/devices/0000:05:00.0/class", "0x068000");
        let (gpus, has_nvswitch) = read(&files.tree()).unwrap();
        assert_eq!((has_nvswitch, gpus.len()), (true, 1));
    }

    #[test]
    fn a_card_lacks_addresses_only_if_a_region_that_it_needs_has_none() {
        let (none, registers) = ("0x0 0x0 0x0", "0x80000000 0x80ffffff 0x40200");
        let wide = "0x380000000000 0x380fffffffff 0x14220c";
        let unset = "0x380000000000 0x380fffffffff 0x2014220c";
        let files = with_card("0x26b9");
        assert!(!card(&files).lacks_addresses, "a list that is not there shows nothing");
        for (regions, lacks) in [
            ([none, none], true),
            ([registers, none], true),
            ([registers, unset], true),
            ([registers, wide], false),
            ([wide, none], false),
            (["not", "numbers"], false),
        ] {
            files.write(&format!("{CARD}/resource"), regions.join("\n"));
            assert_eq!(card(&files).lacks_addresses, lacks, "{regions:?}");
        }
    }
}
