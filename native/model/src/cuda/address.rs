//! Finds the GPU that a scheduler such as Spark means by an address.

use super::environment::VISIBLE_DEVICES;
use crate::{ComputeCapability, Uuid};

/// A scheduler's address fits no visible GPU, or more than one.
#[derive(Debug, Clone, thiserror::Error)]
#[error("the address {address:?} does not name exactly one of the visible GPUs: {visible}")]
pub struct BadAddress {
    address: String,
    /// What the process sees.
    visible: String,
}

/// Finds an address among the visible GPUs, which are in the order of their ordinals. A GPU that
/// gave no UUID can still be named by its ordinal, and does not keep the others from being found.
pub fn ordinal_at(
    address: &str,
    visible: &[(Option<Uuid>, ComputeCapability)],
    visible_devices: Option<&str>,
) -> Result<usize, BadAddress> {
    let uuids: Vec<Option<Uuid>> = visible.iter().map(|&(uuid, _)| uuid).collect();
    position(address, &uuids, visible_devices).ok_or_else(|| {
        let describe = |(ordinal, (uuid, gpu)): (usize, &(Option<Uuid>, _))| {
            let name =
                uuid.map_or("a GPU that does not answer".to_owned(), |uuid| uuid.to_string());
            format!("{ordinal} = {name} (capability {gpu})")
        };
        let visible: Vec<String> = visible.iter().enumerate().map(describe).collect();
        let list = visible_devices.map_or("unset".to_owned(), |list| format!("{list:?}"));
        BadAddress {
            address: address.to_owned(),
            visible: format!("{}; {VISIBLE_DEVICES} is {list}", visible.join(", ")),
        }
    })
}

/// The number, if the address is a CUDA ordinal.
pub fn as_ordinal(address: &str) -> Option<usize> {
    let address = address.trim();
    address.parse().ok().filter(|_| !address.starts_with('+'))
}

fn position(address: &str, uuids: &[Option<Uuid>], visible_devices: Option<&str>) -> Option<usize> {
    const SHORTEST_PREFIX: usize = "gpu-01234567".len();
    let address = address.trim();
    if let Some(ordinal) = as_ordinal(address) {
        return (ordinal < uuids.len()).then_some(ordinal);
    }
    // Before driver 470 a MIG id had the form MIG-GPU-<card>/<instance>/<compute instance>, which
    // holds no UUID of the instance. The driver numbers devices in the order of
    // CUDA_VISIBLE_DEVICES, so the id's place in that list is its ordinal.
    if address.starts_with("MIG-GPU-") {
        let ordinal = visible_devices?.split(',').position(|entry| entry.trim() == address)?;
        return uuids.get(ordinal)?.filter(|uuid| uuid.mig).map(|_| ordinal);
    }
    let address =
        Some(address.to_ascii_lowercase()).filter(|text| text.len() >= SHORTEST_PREFIX)?;
    let fits = |uuid: Uuid| {
        uuid.to_string().to_ascii_lowercase().starts_with(&address) || uuid.bare() == address
    };
    let mut matches = (0..uuids.len()).filter(|&ordinal| uuids[ordinal].is_some_and(fits));
    matches.next().filter(|_| matches.next().is_none())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const OLD_MIG_ID: &str = "MIG-GPU-dddddddd-dddd-dddd-dddd-dddddddddddd/1/0";

    fn uuids() -> [Uuid; 4] {
        let mut twin = [0xaa; 16];
        twin[15] = 0;
        let whole = |bytes| Uuid { bytes, mig: false };
        [whole([0xaa; 16]), whole(twin), whole([0xbb; 16]), Uuid { bytes: [0xcc; 16], mig: true }]
    }

    fn ordinal(address: &str) -> Option<usize> {
        position(address, &uuids().map(Some), None)
    }

    #[test]
    fn every_form_of_address_finds_its_gpu() {
        for (index, uuid) in uuids().into_iter().enumerate() {
            let text = uuid.to_string();
            for address in [format!(" {index}\r"), text.to_uppercase(), text, uuid.bare()] {
                assert_eq!(ordinal(&address), Some(index), "{address}");
            }
        }
        assert_eq!(ordinal("GPU-bbbbbbbb"), Some(2));
    }

    #[test]
    fn an_address_that_is_not_certain_finds_none() {
        for address in ["", "4", "-1", "+1", "0,1", "GPU-", "GPU-b", "GPU-aaaaaaaa", "GPU-cccccccc"]
        {
            assert_eq!(ordinal(address), None, "{address}");
        }
    }

    #[test]
    fn an_old_mig_id_is_found_by_its_place_in_the_visible_list() {
        let at = |list: String| position(OLD_MIG_ID, &uuids().map(Some), Some(&list));
        assert_eq!(at(format!("0,1,2,{OLD_MIG_ID}")), Some(3));
        assert_eq!(at(OLD_MIG_ID.to_owned()), None, "ordinal 0 is no instance");
        assert_eq!(ordinal(OLD_MIG_ID), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_text_gives_an_ordinal_out_of_range(address in "(MIG-)?(GPU-)?[0-9a-c -]{0,12}|.*") {
            let found = position(&address, &uuids().map(Some), Some(&format!(",,,,{address}")));
            prop_assert!(found.is_none_or(|ordinal| ordinal < 4));
        }
    }
}
