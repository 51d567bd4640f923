//! What NVML says of each card's health and modes. A field is `None` where the card does not say.

use serde::{Deserialize, Serialize};

/// One physical GPU that NVML counts, whether or not CUDA shows it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Condition {
    /// Its address, as Linux writes it.
    pub pci_address: Option<String>,
    /// Its UUID, as `nvidia-smi` prints it.
    pub uuid: Option<String>,
    /// Whether a call said that the card has fallen off the bus.
    pub is_lost: bool,
    /// Whether a call was refused until the card is reset.
    pub is_awaiting_reset: bool,
    /// The `nvmlDeviceGpuRecoveryAction_t` that the driver asks for.
    pub recovery_action: Option<u32>,
    /// The memory errors that ECC could not correct since the driver was loaded.
    pub uncorrected_ecc_errors: Option<u64>,
    /// The rows of memory that spares have replaced, from Ampere on.
    pub remapping: Option<Remapping>,
    /// The pages of memory that are out of use, before Ampere.
    pub retirement: Option<Retirement>,
    /// The bits of `nvmlClocksEventReasons` that stayed set. Those that suggest a fault are sampled
    /// twice.
    pub lasting_clock_events: Option<u64>,
    /// The `nvmlComputeMode_t`.
    pub compute_mode: Option<u32>,
    /// In exclusive mode, how many other processes hold the card. NVML omits those of other containers.
    pub other_processes: Option<u32>,
    /// Where MIG is on, the number of instances that this process may see.
    pub mig_instances: Option<u32>,
    /// For a virtual GPU, whether it has the licence that it needs.
    pub is_licensed: Option<bool>,
    /// The `nvmlGpuFabricState_t`, from Hopper on.
    pub fabric_state: Option<u8>,
    /// The `nvmlReturn_t` with which the card's registration with the fabric ended, once it has.
    pub fabric_status: Option<i32>,
    /// The fields of `NVML_GPU_FABRIC_HEALTH_MASK`, once the registration has ended.
    pub fabric_health: Option<u32>,
    /// Whether it has bad memory that cannot be repaired. Drivers from 590 say, from Hopper on.
    pub has_unrepairable_memory: Option<bool>,
    /// Whether its on-chip memory has had more errors than NVIDIA's field diagnostic allows.
    pub is_past_sram_threshold: Option<bool>,
    /// Under confidential computing, whether the machine's GPUs have been marked ready for work.
    pub is_marked_ready: Option<bool>,
}

impl Condition {
    /// Whether a recovery action is a reset of the card or its bus, or a reboot.
    pub fn is_reset(recovery_action: u32) -> bool {
        matches!(recovery_action, 1 | 2 | 4 | 6 | 7)
    }

    /// Whether neither the card's address nor its UUID is known.
    pub fn is_nameless(&self) -> bool {
        self.pci_address.is_none() && self.uuid.is_none()
    }
}

/// The state of a card's row remapping.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Remapping {
    /// The rows that were replaced for errors that ECC corrected.
    pub corrected_rows: u32,
    /// The rows that were replaced for errors that ECC could not correct.
    pub uncorrected_rows: u32,
    /// Whether a row waits for the next reset to be replaced.
    pub is_pending: bool,
    /// Whether a row could not be replaced.
    pub has_failed: bool,
}

/// The state of a card's page retirement.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Retirement {
    /// The pages that were retired for repeated single-bit errors.
    pub single_bit_pages: u32,
    /// The pages that were retired for a double-bit error.
    pub double_bit_pages: u32,
    /// Whether a page waits for the next reset to be retired.
    pub is_pending: bool,
}

impl Retirement {
    /// The pages that were retired for either cause.
    pub fn pages(&self) -> u32 {
        self.single_bit_pages.saturating_add(self.double_bit_pages)
    }
}
