//! Reads each card's [`Condition`]. A call that a card refuses leaves its field unknown.

use std::time::Duration;

use gpufacts_model::machine::Condition;

use super::error::{GPU_IS_LOST, RESET_REQUIRED};
use super::{Error, Nvml, NvmlGpu, sys};

/// The clock events that are no sign of a fault, such as "idle" and "at the power cap".
const NORMAL_CLOCK_EVENTS: u64 = 0x117;
/// The pause before the clock events are read again. The bit for a hardware slowdown can flicker
/// while the clocks change, so it counts only if both samples have it.
const BETWEEN_SAMPLES: Duration = Duration::from_millis(50);

/// Every card that NVML counts, in its order.
pub(crate) fn conditions(nvml: &Nvml) -> Result<Vec<Condition>, Error> {
    let is_marked_ready = nvml.is_marked_ready().ok().flatten();
    let of_card = |index| Condition { is_marked_ready, ..condition(nvml.gpu_at(index)) };
    Ok((0..nvml.count()?).map(of_card).collect())
}

fn condition(gpu: Result<NvmlGpu, Error>) -> Condition {
    let mut codes = Vec::new();
    /// Gives a call's answer as an `Option`, and keeps its error code, since any call may be the
    /// one that shows the card to be lost.
    macro_rules! known {
        ($answer:expr) => {
            $answer.map_err(|error: Error| codes.push(error.code())).ok()
        };
    }
    let read = known!(gpu).map(|gpu| {
        let compute_mode = known!(gpu.compute_mode());
        let is_exclusive = compute_mode == Some(sys::NVML_COMPUTEMODE_EXCLUSIVE_PROCESS);
        let has_mig = known!(gpu.is_mig_enabled()) == Some(true);
        let fabric = known!(gpu.fabric());
        let remapping = known!(gpu.remapping());
        Condition {
            pci_address: known!(gpu.pci_address()),
            uuid: known!(gpu.uuid()),
            recovery_action: known!(gpu.recovery_action()),
            uncorrected_ecc_errors: known!(gpu.ecc_errors(sys::NVML_MEMORY_ERROR_TYPE_UNCORRECTED)),
            retirement: if remapping.is_none() { known!(gpu.retirement()) } else { None },
            lasting_clock_events: known!(lasting_clock_events(&gpu)),
            other_processes: if is_exclusive { known!(gpu.other_processes()) } else { None },
            mig_instances: if has_mig { known!(gpu.mig_instances()) } else { None },
            is_licensed: known!(gpu.is_licensed()).flatten(),
            fabric_state: fabric.map(|it| it.state),
            fabric_status: fabric.and_then(|it| it.status),
            fabric_health: fabric.and_then(|it| it.health),
            has_unrepairable_memory: known!(gpu.has_unrepairable_memory()),
            is_past_sram_threshold: known!(gpu.is_past_sram_threshold()),
            remapping,
            compute_mode,
            ..Condition::default()
        }
    });
    Condition {
        is_lost: codes.contains(&Some(GPU_IS_LOST)),
        is_awaiting_reset: codes.contains(&Some(RESET_REQUIRED)),
        ..read.unwrap_or_default()
    }
}

fn lasting_clock_events(gpu: &NvmlGpu) -> Result<u64, Error> {
    let first = gpu.throttle_bits()?;
    if first & !NORMAL_CLOCK_EVENTS == 0 {
        return Ok(first);
    }
    std::thread::sleep(BETWEEN_SAMPLES);
    Ok(first & gpu.throttle_bits()?)
}
