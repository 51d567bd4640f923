//! The live figures of a GPU.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A GPU's live figures. Under MIG the memory is the instance's, and the rest is the card's.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub struct Status {
    pub used_memory_bytes: Option<u64>,
    pub free_memory_bytes: Option<u64>,
    pub gpu_utilization_percent: Option<u32>,
    pub memory_utilization_percent: Option<u32>,
    pub temperature_celsius: Option<u32>,
    pub power_milliwatts: Option<u32>,
    pub power_limit_milliwatts: Option<u32>,
    pub sm_clock_megahertz: Option<u32>,
    pub memory_clock_megahertz: Option<u32>,
    pub throttle_reasons: Option<Vec<String>>,
    pub corrected_ecc_errors: Option<u64>,
    pub uncorrected_ecc_errors: Option<u64>,
    pub mig_enabled: Option<bool>,
    pub needs_reset: Option<bool>,
    pub remapped_rows: Option<u32>,
    pub row_remapping_failed: Option<bool>,
    pub retired_pages: Option<u32>,
    /// Why each absent field is absent, by its name in JSON.
    pub absent: BTreeMap<String, String>,
}

impl Status {
    /// Whether `uuid` is that of an NVIDIA GPU or MIG instance.
    pub fn covers(uuid: &str) -> bool {
        uuid.starts_with("GPU-") || uuid.starts_with("MIG-")
    }

    /// Gives this reason for each field that has neither a value nor a reason.
    pub fn or_absent_because(mut self, reason: &str) -> Self {
        let json = serde_json::to_value(&self).unwrap_or_default();
        for (field, _) in json.as_object().into_iter().flatten().filter(|(_, it)| it.is_null()) {
            self.absent.entry(field.clone()).or_insert_with(|| reason.to_owned());
        }
        self
    }
}
