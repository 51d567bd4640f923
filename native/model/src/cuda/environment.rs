//! The environment variables by which the driver chooses, orders and shares GPUs.
//!
//! The driver's own parser is odd (`0a` and `0,-1` work, `0,0` does not) and is not copied here.
//! This module recognises only the forms whose meaning is certain, and calls those plainly valid: a
//! list of different numbers, or of different UUIDs, each of which names one GPU.

/// Lists the GPUs that CUDA shows.
pub const VISIBLE_DEVICES: &str = "CUDA_VISIBLE_DEVICES";
/// Chooses how CUDA numbers them.
pub const DEVICE_ORDER: &str = "CUDA_DEVICE_ORDER";
/// The values of [`DEVICE_ORDER`] that the driver accepts. Case matters.
pub const DEVICE_ORDERS: [&str; 2] = ["FASTEST_FIRST", "PCI_BUS_ID"];
/// Names the folder in which the server of the Multi-Process Service (MPS) has its pipes.
pub const MPS_PIPES: &str = "CUDA_MPS_PIPE_DIRECTORY";
/// The folder that MPS uses without [`MPS_PIPES`].
pub const MPS_FOLDER: &str = "/tmp/nvidia-mps";

/// Why an entry of [`VISIBLE_DEVICES`] is not plainly valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum BadEntry {
    #[error("is empty")]
    Empty,
    #[error("is neither a number nor a GPU's UUID")]
    Malformed,
    #[error("matches no GPU")]
    NoSuchGpu,
    #[error("matches more than one GPU")]
    Ambiguous,
    #[error("repeats an earlier entry")]
    Repeated,
    #[error("mixes numbers and UUIDs")]
    Mixed,
}

/// The first entry of `list` that is not plainly valid, on a machine with GPUs of these UUIDs.
pub fn first_bad_entry<'list>(
    list: &'list str,
    uuids: &[String],
) -> Option<(&'list str, BadEntry)> {
    let by_uuid = list.starts_with("GPU-");
    let mut chosen = Vec::new();
    list.split(',').find_map(|entry| {
        let fault = match position(entry, uuids) {
            Err(fault) => fault,
            // Numbers count in CUDA's order, which NVML cannot tell, so a mixed list may hold a repeat.
            Ok(_) if entry.starts_with("GPU-") != by_uuid => BadEntry::Mixed,
            Ok(gpu) if chosen.contains(&gpu) => BadEntry::Repeated,
            Ok(gpu) => {
                chosen.push(gpu);
                return None;
            }
        };
        Some((entry, fault))
    })
}

fn position(entry: &str, uuids: &[String]) -> Result<usize, BadEntry> {
    // NVIDIA documents a UUID that is cut after its first group. What the driver makes of a shorter
    // one is not certain.
    const SHORTEST_PREFIX: usize = "GPU-01234567".len();
    if entry.is_empty() {
        return Err(BadEntry::Empty);
    }
    if entry.starts_with("GPU-") && entry.len() >= SHORTEST_PREFIX && !entry.ends_with('-') {
        let mut matches = (0..uuids.len()).filter(|&gpu| uuids[gpu].starts_with(entry));
        let first = matches.next().ok_or(BadEntry::NoSuchGpu)?;
        return matches.next().map_or(Ok(first), |_| Err(BadEntry::Ambiguous));
    }
    match entry.parse::<usize>() {
        Ok(index) if index.to_string() != entry => Err(BadEntry::Malformed),
        Ok(index) if index < uuids.len() => Ok(index),
        Ok(_) => Err(BadEntry::NoSuchGpu),
        Err(_) => Err(BadEntry::Malformed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(list: &str) -> Option<(&str, BadEntry)> {
        let uuids = ["GPU-aaaaaaaa-0001", "GPU-aaaaaaaa-0002", "GPU-bbbbbbbb-0003"];
        first_bad_entry(list, &uuids.map(String::from))
    }

    #[test]
    fn numbers_and_unique_prefixes_are_plain() {
        for list in ["0", "2,0,1", "GPU-bbbbbbbb", "GPU-aaaaaaaa-0002,GPU-bbbbbbbb-0003"] {
            assert_eq!(fault(list), None, "{list}");
        }
    }

    #[test]
    fn the_entry_at_fault_is_named() {
        assert_eq!(fault(""), Some(("", BadEntry::Empty)));
        assert_eq!(fault("0,3"), Some(("3", BadEntry::NoSuchGpu)));
        assert_eq!(fault("1,1"), Some(("1", BadEntry::Repeated)));
        assert_eq!(fault("\"0\""), Some(("\"0\"", BadEntry::Malformed)));
        assert_eq!(fault("+1"), Some(("+1", BadEntry::Malformed)));
        assert_eq!(fault("GPU-aaaaaaaa"), Some(("GPU-aaaaaaaa", BadEntry::Ambiguous)));
        assert_eq!(fault("0,GPU-bbbbbbbb"), Some(("GPU-bbbbbbbb", BadEntry::Mixed)));
    }
}
