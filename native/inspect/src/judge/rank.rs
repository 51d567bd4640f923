//! How well a build runs, by which the best of several that work is chosen.

use crate::fatbin::{Outcome, Verdict};

/// Less is better, and an earlier field weighs more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// It has no GPU code of its own, and only calls CUDA's libraries.
    is_wrapper: bool,
    /// The thousandths of its usable containers that the driver has to compile.
    compiled: u64,
    is_partial: bool,
    /// The thousandths of its usable containers that have no cubin for the GPU's own capability.
    borrowed: u64,
}

impl Rank {
    /// The rank of a build whose libraries get these verdicts, which all pass.
    pub(super) fn of(verdicts: &[&Verdict]) -> Self {
        let sum = |count: fn(&Verdict) -> u64| verdicts.iter().map(|it| count(it)).sum::<u64>();
        let usable = sum(|it| it.containers.cubin + it.containers.jit);
        let share = |count: u64| (1000 * count).div_ceil(usable.max(1));
        Self {
            is_wrapper: verdicts.is_empty(),
            compiled: share(sum(|it| it.containers.jit)),
            is_partial: verdicts.iter().any(|it| it.outcome == Outcome::Partial),
            borrowed: share(usable - sum(|it| it.own_cubins)),
        }
    }

    /// Why a build of this rank loses to the best one.
    pub(super) fn against(self, best: Self) -> &'static str {
        match () {
            () if self.is_wrapper != best.is_wrapper => "Another build is known to run here.",
            () if self.compiled != best.compiled => "Another build has less PTX to compile.",
            () if self.is_partial != best.is_partial => "Another build can use all its code.",
            () if self.borrowed != best.borrowed => {
                "Another build has more cubins for this GPU's own capability."
            }
            () => "An equally good build was named before it.",
        }
    }
}
