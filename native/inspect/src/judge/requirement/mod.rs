//! What a build or a job needs of a machine, judged before any of its files is at hand.

mod parse;

#[cfg(test)]
mod tests;

use gpufacts_model::cards::Feature;
use gpufacts_model::machine::Identity;
use gpufacts_model::{ComputeCapability, CudaVersion, DriverRelease, printable};
pub use parse::BadRequirement;

use super::rank::Rank;
use super::runtime;
use super::selection::distinct;
use crate::fatbin::{Modules, Target, TargetGpu, Verdict};

const GIBIBYTE: f64 = (1u64 << 30) as f64;

/// A list of items that must all hold, on every visible GPU.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Requirement {
    cuda: Option<CudaVersion>,
    capability: Option<ComputeCapability>,
    memory_bytes: Option<u64>,
    driver: Option<DriverRelease>,
    gpus: usize,
    features: Vec<Feature>,
    /// Of these, one must suit.
    targets: Vec<Target>,
}

/// What a requirement is judged against.
#[derive(Debug, Default)]
pub struct Equipment {
    /// Each kind of visible GPU, under the driver.
    pub kinds: Vec<TargetGpu>,
    /// Each visible GPU, if a requirement [needs that](Requirement::needs_cards), and all answered.
    pub cards: Option<Vec<Identity>>,
    /// The driver's release, if a requirement [needs that](Requirement::needs_release).
    pub release: Option<DriverRelease>,
}

impl Requirement {
    /// Whether the capabilities of these GPUs do not settle it, so that CUDA must be started.
    pub fn needs_cards(&self, kinds: &[TargetGpu]) -> bool {
        let is_in_doubt = |it: &Feature| kinds.iter().any(|gpu| it.depends_on_card(gpu.capability));
        self.memory_bytes.is_some() || self.gpus > 1 || self.features.iter().any(is_in_doubt)
    }

    /// Whether it names a release of the driver.
    pub fn needs_release(&self) -> bool {
        self.driver.is_some()
    }

    /// A reason for each item that does not hold, or of which that cannot be told.
    pub fn unmet(&self, equipment: &Equipment) -> Vec<String> {
        let mut reasons: Vec<String> =
            equipment.kinds.iter().flat_map(|&gpu| self.unmet_on(gpu)).collect();
        match &equipment.cards {
            Some(cards) => reasons.extend(self.unmet_by_cards(cards)),
            None if self.needs_cards(&equipment.kinds) => {
                reasons
                    .push("A GPU does not describe itself. `gpufacts doctor` says why.".to_owned());
            }
            None => {}
        }
        match (&self.driver, &equipment.release) {
            (Some(least), Some(own)) if own < least => {
                reasons.push(format!(
                    "driver>={least}: The driver is release {own}. Install a newer one."
                ));
            }
            (Some(least), None) => {
                reasons.push(format!("driver>={least}: The driver's release is not known."))
            }
            _ => {}
        }
        distinct(reasons.iter())
    }

    fn unmet_on(&self, gpu: TargetGpu) -> Vec<String> {
        let (own, mut reasons) = (gpu.capability, Vec::new());
        let too_old = |item: &str, least| {
            format!("{item}: The GPU's compute capability is {own}. Use one of {least} or higher.")
        };
        if let Some(least) = self.capability.filter(|&least| own < least) {
            reasons.push(too_old(&format!("capability>={least}"), least));
        }
        let lacking = self.features.iter().filter(|feature| own < feature.minimum);
        reasons.extend(lacking.map(|feature| too_old(feature.name, feature.minimum)));
        if let Some((cuda, why)) =
            self.cuda.and_then(|it| Some((it, runtime::obstacle(it.major, gpu)?)))
        {
            reasons
                .push(format!("cuda={cuda}: This is a build for CUDA {}, and {why}", cuda.major));
        } else if let Some(Verdict { reason, remedy, .. }) =
            self.verdict(gpu).filter(|it| !it.passes())
        {
            let targets: Vec<String> = self.targets.iter().map(Target::to_string).collect();
            reasons.push(
                format!("{}: {reason} {}", targets.join(", "), remedy.unwrap_or_default())
                    .trim_end()
                    .to_owned(),
            );
        }
        reasons
    }

    fn unmet_by_cards(&self, cards: &[Identity]) -> Vec<String> {
        let mut reasons = Vec::new();
        if cards.len() < self.gpus {
            let (least, own) = (self.gpus, cards.len());
            reasons.push(format!(
                "gpus>={least}: CUDA shows only {own}. `gpufacts doctor` accounts for any others."
            ));
        }
        for card in cards {
            let (name, capability) = (printable(&card.name), card.compute_capability);
            if let Some(least) = self.memory_bytes.filter(|&least| card.total_memory_bytes < least)
            {
                let [least, own] =
                    [least, card.total_memory_bytes].map(|bytes| bytes as f64 / GIBIBYTE);
                reasons.push(format!("memory>={least:.2}GiB: CUDA can use {own:.2} GiB of the {name}. Use a larger GPU."));
            }
            let lacking = self
                .features
                .iter()
                .filter(|it| it.minimum <= capability && !it.is_on(&card.name, capability));
            reasons.extend(
                lacking.map(|it| {
                    format!("{}: The {name} is not known to have tensor cores.", it.name)
                }),
            );
        }
        reasons
    }

    fn verdict(&self, gpu: TargetGpu) -> Option<Verdict> {
        (!self.targets.is_empty()).then(|| Modules::declared(&self.targets, self.cuda).verdict(gpu))
    }

    /// The index of the build that runs best, of those whose requirements are met.
    pub fn best(builds: &[Self], equipment: &Equipment) -> Option<usize> {
        let rank = |(at, build): (usize, &Self)| {
            let verdicts: Vec<Verdict> =
                equipment.kinds.iter().filter_map(|&gpu| build.verdict(gpu)).collect();
            // The libraries of a CUDA that is older than the GPU have no cubins for it.
            let first_toolkits =
                equipment.kinds.iter().filter_map(|gpu| gpu.capability.first_toolkit());
            let predates_gpu = build.cuda.is_some() && build.cuda < first_toolkits.max();
            (Rank::of(&verdicts.iter().collect::<Vec<_>>()), predates_gpu, at)
        };
        let met = builds.iter().enumerate().filter(|(_, build)| build.unmet(equipment).is_empty());
        met.map(rank).min().map(|(.., at)| at)
    }
}
