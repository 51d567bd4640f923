//! Decides whether it matters that a GPU cannot use some of a library's containers. A "hole" is a
//! gap in code that programs will ask for, as against kernels that are meant only for other GPUs.
//!
//! cuBLAS holds hundreds of containers that are each for a generation or two, and never asks for
//! one that does not suit. XGBoost compiles every source file for one list of targets, and fails on
//! a GPU that the list leaves out. The share of unusable containers does not tell these two cases
//! apart, but the containers' lists of targets do.

use std::collections::{BTreeMap, BTreeSet};

use super::gpu::TargetGpu;
use super::library::{Module, Modules};
use super::rules::Fit;

/// Containers that are alike, as far as this rule looks.
struct Group {
    /// The numbers of their targets, such as 86.
    targets: BTreeSet<u16>,
    generations: BTreeSet<u16>,
    times: u64,
    is_unusable: bool,
    /// They have code for the GPU, which the driver's age or a variable keeps from loading.
    is_blocked: bool,
}

impl Group {
    fn of(module: &Module, times: u64, gpu: TargetGpu, doubts_count: bool) -> Option<Self> {
        let images = module.images.iter().chain(module.inputs.iter().flatten());
        let targets: BTreeSet<u16> = images.map(|image| image.target.number).collect();
        let is_unusable = match module.fit(gpu)? {
            Fit::NeedsDriver(..) | Fit::Missing => true,
            Fit::Undecided => doubts_count,
            Fit::Native(_) | Fit::Compiled(_) => false,
        };
        let at_best = module.fit(gpu.with_any_driver().without_variables())?;
        Some(Self {
            generations: targets.iter().map(|number| number / 10).collect(),
            targets,
            times,
            is_unusable,
            is_blocked: is_unusable && at_best != Fit::Missing,
        })
    }
}

impl Modules {
    /// Whether a container that the GPU cannot use looks like one that a program will ask for.
    pub(super) fn has_hole(&self, gpu: TargetGpu) -> bool {
        self.find_hole(gpu, false)
    }

    /// Whether there would be a hole, should the containers that cannot be judged prove unusable.
    pub(super) fn may_have_hole(&self, gpu: TargetGpu) -> bool {
        self.find_hole(gpu, true)
    }

    fn find_hole(&self, gpu: TargetGpu, doubts_count: bool) -> bool {
        let counted = self.counted.iter();
        let groups: Vec<Group> =
            counted.filter_map(|(it, times)| Group::of(it, *times, gpu, doubts_count)).collect();
        let is_for_this_generation =
            |group: &Group| group.generations.contains(&gpu.capability.major);
        groups.iter().any(|group| group.is_blocked && is_for_this_generation(group))
            || general_code_is_unusable(&groups, gpu)
            || one_unusable_list_prevails(&groups)
    }
}

/// Whether the GPU cannot use the library's general code. A container counts as general if it is
/// built for at least three quarters as many generations as the widest one is.
fn general_code_is_unusable(groups: &[Group], gpu: TargetGpu) -> bool {
    let widest = groups.iter().map(|group| group.generations.len()).max().unwrap_or(0);
    let is_general = |group: &&Group| widest > 1 && 4 * group.generations.len() >= 3 * widest;
    let general = || groups.iter().filter(is_general);
    let unusable = || general().filter(|group| group.is_unusable);
    // A container whose targets are all above the GPU may hold kernels that need newer hardware, so
    // such containers are a hole only if they are most of the general code. One whose targets skip
    // the GPU, or stop short of it, is always a hole.
    let number = u32::from(gpu.capability.major) * 10 + u32::from(gpu.capability.minor);
    let starts_above = |group: &Group| group.targets.iter().all(|&it| u32::from(it) > number);
    !unusable().all(starts_above) || 2 * count(unusable()) > count(general())
}

/// Whether over three quarters of all containers have the same list of targets, and are unusable.
/// However short that list is, it is then the one for the library's ordinary code.
fn one_unusable_list_prevails(groups: &[Group]) -> bool {
    let mut lists = BTreeMap::<_, u64>::new();
    for group in groups.iter().filter(|group| group.is_unusable) {
        *lists.entry(&group.targets).or_default() += group.times;
    }
    lists.into_values().max().is_some_and(|most| 4 * most > 3 * count(groups.iter()))
}

fn count<'all>(groups: impl Iterator<Item = &'all Group>) -> u64 {
    groups.map(|group| group.times).sum()
}
