//! What a Spark executor has, given the addresses that Spark handed to it.

use serde::Serialize;

use crate::cuda::environment::{DEVICE_ORDER, VISIBLE_DEVICES};
use crate::cuda::{as_ordinal, ordinal_at};
use crate::machine::{Identity, Machine, Part};
use crate::{doctor, printable};

/// An executor's GPUs, and what its operator should know.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    /// The CUDA ordinals of the executor's GPUs, in the order of its addresses.
    pub ordinals: Vec<usize>,
    /// What each of its addresses stands for, in their order.
    pub addresses: Vec<Meaning>,
    /// Whether CUDA shows any GPU that answers, be it the executor's or not.
    pub cuda_shows_gpus: bool,
    /// What makes any of the executor's GPUs unfit for work.
    pub faults: Vec<GpuFault>,
    /// What is amiss, such as each address that names no usable GPU.
    pub warnings: Vec<String>,
    /// A warning that matters only if `nvidia-smi`'s numbers were given out as the addresses.
    pub unlike_order: Option<String>,
    /// The names of the parts that did not answer in time, of which a later survey may know more.
    pub overdue: Vec<&'static str>,
}

/// What one address stands for. Exactly one of the fields has a value.
#[derive(Debug, Serialize)]
pub struct Meaning {
    /// The CUDA ordinal of its GPU.
    pub ordinal: Option<usize>,
    /// Why it names no usable GPU.
    pub problem: Option<String>,
}

/// A fault that makes a GPU unfit for work.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GpuFault {
    /// The GPU's CUDA ordinal.
    pub ordinal: usize,
    /// The kind of fault, which stays the same while a count in the text grows.
    pub code: doctor::Code,
    /// The card, as the finding about this fault names it.
    pub gpu_uuid: Option<String>,
    /// The code, the cause and the remedy, on one line.
    pub text: String,
}

/// The faults of the GPUs with these ordinals.
pub(crate) fn faults(machine: &Machine, ordinals: &[usize]) -> Vec<GpuFault> {
    let of_gpu = |gpu: &Identity| {
        let ordinal = gpu.ordinal;
        doctor::errors_of(machine, gpu).into_iter().map(move |it| {
            let text = printable(&format!("{}: {} {}", it.code, it.summary, it.remedy));
            GpuFault { ordinal, code: it.code, gpu_uuid: it.gpu_uuid, text }
        })
    };
    let gpus = machine.visible().into_iter().filter(|gpu| ordinals.contains(&gpu.ordinal));
    gpus.flat_map(of_gpu).collect()
}

/// The faults of the GPUs at these addresses, or `None` if their health is not known.
///
/// An empty list would prove nothing when NVML is late, fails or is absent. A fault that was found is
/// still reported then, since a lost card can show on the bus while it hangs NVML.
pub fn known_faults(machine: &Machine, addresses: &[String]) -> Option<Vec<GpuFault>> {
    let faults = Survey::of(machine, addresses).faults;
    (!faults.is_empty() || machine.health.found().is_some()).then_some(faults)
}

impl Survey {
    /// With no addresses, every visible GPU is the executor's.
    pub fn of(machine: &Machine, addresses: &[String]) -> Self {
        let visible = machine.visible();
        let mut survey = Self { overdue: overdue(machine), ..Self::default() };
        survey.cuda_shows_gpus = !visible.is_empty();
        if matches!(machine.cuda, Part::TimedOut(_)) {
            let hung = "The driver did not answer in time, so no GPU is reported.";
            let unknown = |_| Meaning { ordinal: None, problem: Some(hung.to_owned()) };
            survey.addresses = addresses.iter().map(unknown).collect();
            survey.warnings.push(hung.to_owned());
            return survey;
        }
        if addresses.is_empty() {
            survey.ordinals = visible.iter().map(|gpu| gpu.ordinal).collect();
            let failures = machine.gpus().iter().filter_map(|gpu| gpu.identity.failure());
            survey
                .warnings
                .extend(failures.map(|it| printable(&format!("A GPU is left out: {it}"))));
        }
        for given in addresses {
            let found = usable_ordinal(machine, given).map_err(|reason| {
                printable(&format!(
                    "Spark gave out the GPU address \"{given}\", which this executor cannot use: {reason}"
                ))
            });
            let meaning = Meaning { ordinal: found.clone().ok(), problem: found.err() };
            survey.ordinals.extend(meaning.ordinal);
            survey.warnings.extend(meaning.problem.clone());
            survey.addresses.push(meaning);
        }
        survey.faults = faults(machine, &survey.ordinals);
        if !survey.ordinals.is_empty() && addresses.iter().any(|it| as_ordinal(it).is_some()) {
            survey.unlike_order = unlike_order(machine, &visible);
        }
        survey
    }
}

fn usable_ordinal(machine: &Machine, address: &str) -> Result<usize, String> {
    let (gpus, label) = (machine.gpus(), machine.source.label());
    if gpus.is_empty() {
        return Err(doctor::why_not_started(machine, &machine.started()));
    }
    let known: Vec<_> =
        gpus.iter().map(|it| (it.identity.found().map(|it| it.uuid), it.capability)).collect();
    let found = ordinal_at(address, &known, machine.variable(VISIBLE_DEVICES));
    let ordinal = found.map_err(|error| format!("{label}{error}"))?;
    gpus[ordinal].identity.failure().map_or(Ok(ordinal), |failure| Err(format!("{label}{failure}")))
}

fn overdue(machine: &Machine) -> Vec<&'static str> {
    let parts = [
        ("cuda", machine.started()),
        ("kernel", machine.kernel.outcome()),
        ("libraries", machine.libraries.outcome()),
        ("driver", machine.driver.outcome()),
        ("nvml", machine.nvml.outcome()),
        ("health", machine.health.outcome()),
        ("toolkits", machine.toolkits.outcome()),
        ("runtime", machine.runtime.outcome()),
    ];
    let late = parts.into_iter().filter(|(_, part)| matches!(part, Part::TimedOut(_)));
    late.map(|(name, _)| name).collect()
}

/// A warning if any GPU's CUDA ordinal is not its index in `nvidia-smi`.
fn unlike_order(machine: &Machine, visible: &[&Identity]) -> Option<String> {
    let describe = |gpu: &&Identity| {
        let index = machine.smi_index(gpu)?;
        (index != gpu.ordinal).then(|| format!("CUDA's {} is nvidia-smi's {index}", gpu.ordinal))
    };
    let renumbered: Vec<String> = visible.iter().filter_map(describe).collect();
    (!renumbered.is_empty()).then(|| {
        format!(
            "CUDA's order of GPUs differs from nvidia-smi's ({}). Addresses are read as CUDA ordinals. \
             Spark's getGpusResources.sh gives nvidia-smi's numbers, so with that script, set \
             {DEVICE_ORDER}=PCI_BUS_ID and leave {VISIBLE_DEVICES} unset. If the worker runs \
             GpuDiscoveryPlugin, the addresses are right: name that plugin in the application's \
             spark.resources.discoveryPlugin too, and this warning stops.",
            renumbered.join(", ")
        )
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::Change;
    use crate::fixtures::reports::{cu_init_returned, healthy_but, stalled};
    use crate::machine::{Failure, FailureName};

    fn survey(changes: &[(&str, Value)], addresses: &[&str]) -> Survey {
        Survey::of(
            &healthy_but(changes),
            &addresses.iter().map(|&it| it.to_owned()).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn addresses_choose_the_gpus_and_a_bad_one_is_named() {
        assert_eq!(survey(&[], &[]).ordinals, [0, 1]);
        let astray = survey(&[], &["7"]);
        assert!(astray.ordinals.is_empty() && astray.cuda_shows_gpus);
        let given = survey(&[], &["GPU-3f9c88e1", "7\n", "0"]);
        assert_eq!(given.ordinals, [1, 0]);
        let meanings: Vec<_> = given.addresses.iter().map(|it| it.ordinal).collect();
        assert_eq!(meanings, [Some(1), None, Some(0)]);
        let [warning] = &given.warnings[..] else { panic!("{given:?}") };
        assert!(
            warning.contains(r#"address "7\n""#) && warning.contains("0 = GPU-3f9c1b2a"),
            "{warning}"
        );
    }

    #[test]
    fn a_bad_card_costs_only_the_executor_that_was_given_it() {
        for fault in [cu_init_returned(999), stalled("call", "cuDeviceGetName")] {
            let first_is_bad = [("/cuda/value/0/identity", fault)];
            let spared = survey(&first_is_bad, &["1", "GPU-3f9c88e1"]);
            assert!(spared.ordinals == [1, 1] && spared.warnings.is_empty(), "{spared:?}");
            let struck = survey(&first_is_bad, &["0"]);
            assert!(struck.ordinals.is_empty() && !struck.warnings[0].contains("did not start"));
        }
    }

    #[test]
    fn an_optional_part_that_stalls_costs_no_gpu() {
        assert!(survey(&[], &["1"]).overdue.is_empty());
        for part in ["/kernel", "/libraries", "/nvml", "/toolkits", "/runtime"] {
            let early = survey(&[(part, stalled("path", "/mnt/dead"))], &["1"]);
            assert!(
                early.ordinals == [1] && early.warnings.is_empty() && early.overdue == [&part[1..]],
                "{part}"
            );
        }
    }

    #[test]
    fn health_that_fails_or_stalls_is_unknown_and_a_stall_is_asked_again() {
        let mut machine = machines::host("H100");
        assert!(known_faults(&machine, &[]).unwrap().is_empty());
        machine.health = Part::Failed(Failure::new(
            FailureName::Other("NVML_ERROR_UNKNOWN".to_owned()),
            Some(999),
            "It failed.",
        ));
        assert!(known_faults(&machine, &[]).is_none());
        machine.health =
            serde_json::from_value(stalled("call", "nvmlDeviceGetRemappedRows")).unwrap();
        assert!(
            known_faults(&machine, &[]).is_none()
                && Survey::of(&machine, &[]).overdue == ["health"]
        );
    }

    #[test]
    fn a_card_that_is_lost_on_the_bus_is_known_while_nvml_hangs() {
        let mut machine = machines::host("H100")
            .with_kernel(|it| machines::first_card(it).is_unresponsive = true);
        machine.nvml = serde_json::from_value(stalled("call", "nvmlInit_v2")).unwrap();
        machine.health = Part::default();
        assert_eq!(known_faults(&machine, &[]).unwrap()[0].code, doctor::Code::GpuLost);
    }

    #[test]
    fn a_driver_that_fails_or_hangs_gives_no_gpu_and_says_why() {
        let failed = survey(&[("/cuda", cu_init_returned(803))], &["0"]);
        assert!(failed.ordinals.is_empty() && failed.overdue.is_empty());
        assert!(!failed.cuda_shows_gpus);
        assert!(failed.warnings[0].contains("DRIVER_MISMATCH"), "{failed:?}");
        let hung = survey(&[("/cuda", stalled("call", "cuInit"))], &["0"]);
        assert!(
            hung.ordinals.is_empty()
                && hung.overdue == ["cuda"]
                && hung.warnings[0].contains("in time")
        );
    }

    #[test]
    fn another_order_than_nvidia_smis_matters_only_to_numbers() {
        let card = |uuid: &str| json!({"uuid": uuid, "capability": "8.6"});
        let hidden_first = json!([card("GPU-0"), card("GPU-3f9c1b2a-77d0-4e51-9a3c-0b5d6e7f8a90")]);
        let shifted = [("/nvml/value/cards", hidden_first)];
        assert!(
            survey(&shifted, &["0"]).unlike_order.unwrap().contains("(CUDA's 0 is nvidia-smi's 1)")
        );
        assert!(survey(&shifted, &["GPU-3f9c1b2a"]).unlike_order.is_none());
    }
}
