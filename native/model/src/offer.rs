//! Which GPUs to offer to a scheduler. The command and the Spark plugin both ask here.

use serde::Serialize;

use crate::machine::Machine;
use crate::{ComputeCapability, printable, survey};

/// What a GPU must be, besides answering, to be offered.
#[derive(Debug, Clone, Copy, Default)]
pub struct Conditions {
    /// The lowest compute capability.
    pub minimum: Option<ComputeCapability>,
    /// Whether to leave out a card that fails the doctor's rules of health.
    pub healthy: bool,
}

/// The GPUs that a scheduler may hand out.
#[derive(Debug, Default, Serialize)]
pub struct Offer {
    /// Their CUDA ordinals.
    pub ordinals: Vec<usize>,
    /// Which GPUs were left out for a fault and why, or that their health is not known.
    pub warnings: Vec<String>,
}

impl Offer {
    /// The GPUs that answer and meet the conditions. A card of unknown health is offered.
    pub fn of(machine: &Machine, Conditions { minimum, healthy }: Conditions) -> Self {
        let mut offer = Self::default();
        for (ordinal, gpu) in machine.gpus().iter().enumerate() {
            if minimum.is_some_and(|minimum| gpu.capability < minimum) {
                continue;
            }
            match gpu.identity.failure() {
                Some(why) => {
                    offer.warnings.push(printable(&format!("GPU {ordinal} is left out: {why}")))
                }
                None => offer.ordinals.push(ordinal),
            }
        }
        if !healthy {
            return offer;
        }
        if machine.health.found().is_none() && !offer.ordinals.is_empty() {
            let unread = "NVML did not give the cards' health, so a bad card may be among those offered. \
                      `gpufacts doctor` shows what NVML does say.";
            offer.warnings.push(unread.to_owned());
        }
        for fault in survey::faults(machine, &offer.ordinals) {
            offer.ordinals.retain(|&ordinal| ordinal != fault.ordinal);
            offer.warnings.push(format!("GPU {} is left out. {}", fault.ordinal, fault.text));
        }
        offer
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::Change;
    use crate::fixtures::reports::{healthy_but, stalled};

    const HEALTHY: Conditions = Conditions { minimum: None, healthy: true };

    fn ordinals(machine: &Machine, minimum: Option<ComputeCapability>) -> Vec<usize> {
        Offer::of(machine, Conditions { minimum, healthy: false }).ordinals
    }

    #[test]
    fn only_gpus_that_answer_and_reach_the_minimum_are_offered() {
        let lesser = healthy_but(&[("/cuda/value/0/capability", json!("6.1"))]);
        assert_eq!(ordinals(&lesser, None), [0, 1]);
        assert_eq!(ordinals(&lesser, Some(ComputeCapability::new(8, 6))), [1]);
        let hung = healthy_but(&[("/cuda/value/1/identity", stalled("call", "cuDeviceGetName"))]);
        let Offer { ordinals, warnings } = Offer::of(&hung, Conditions::default());
        assert_eq!(ordinals, [0]);
        assert_eq!(warnings, ["GPU 1 is left out: cuDeviceGetName did not return in 2s"]);
    }

    #[test]
    fn a_card_with_an_error_is_left_out_on_request_and_a_worn_one_stays() {
        let host = machines::host("H100");
        let sick = host.clone().with_condition(0, |it| it.uncorrected_ecc_errors = Some(2));
        assert_eq!(ordinals(&sick, None), [0]);
        let Offer { ordinals, warnings } = Offer::of(&sick, HEALTHY);
        assert!(ordinals.is_empty());
        assert!(warnings[0].starts_with("GPU 0 is left out. GPU_MEMORY_FAULT: The GPU at 0000:00"));

        let slowed = host.clone().with_condition(0, |it| it.lasting_clock_events = Some(0x80));
        let beside_a_lost_one =
            host.with_hidden_card("H100").with_condition(1, |it| it.is_lost = true);
        for machine in [slowed, beside_a_lost_one] {
            let offer = Offer::of(&machine, HEALTHY);
            assert!(offer.ordinals == [0] && offer.warnings.is_empty(), "{offer:?}");
        }
    }

    #[test]
    fn unknown_health_costs_no_card_and_is_said() {
        let mut machine = machines::host("H100");
        machine.health = crate::machine::Part::default();
        let offer = Offer::of(&machine, HEALTHY);
        assert!(offer.ordinals == [0] && offer.warnings[0].contains("did not give"), "{offer:?}");
    }
}
