//! Which branches of NVIDIA's Linux driver, and which kind of kernel module, can run a card.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ComputeCapability, DriverRelease, OperatingSystem, drivers};

const TURING: ComputeCapability = ComputeCapability::new(7, 5);
const BLACKWELL: ComputeCapability = ComputeCapability::new(10, 0);
/// The Hopper GPUs that are joined to a Grace CPU, from the open module's `detect-self-hosted.h`.
pub(crate) const GRACE_HOPPER: std::ops::RangeInclusive<u16> = 0x2340..=0x237f;
/// The GRID K340, K1 and K2, which were dropped long before the other Kepler cards.
const EARLY_GRID: [u16; 3] = [0x0fef, 0x0ff2, 0x11bf];
const LAST_BRANCH_OF_EARLY_GRID: u32 = 367;

/// Each pair is a capability and the last driver branch for the GPUs below it.
fn last_branches() -> impl Iterator<Item = (ComputeCapability, u32)> {
    include_str!("../../data/last-branches.txt").lines().filter_map(|line| {
        let mut columns = line.split_whitespace();
        Some((columns.next()?.parse().ok()?, columns.next()?.parse().ok()?))
    })
}

/// NVIDIA ships each release of its kernel module in two kinds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ModuleKind {
    /// The open-source module, which needs the firmware processor that came with Turing.
    Open,
    /// The proprietary module, which was not extended to Blackwell or Grace Hopper.
    Closed,
}

impl fmt::Display for ModuleKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The drivers that can run a card.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Support {
    /// The first branch that knows the card's capability. A card that came out later may need a
    /// newer one still.
    pub first_branch: Option<u32>,
    /// The last branch that runs the card; `None` while the newest still does.
    pub last_branch: Option<u32>,
    /// The only kind of module that runs the card; `None` if both do.
    pub module: Option<ModuleKind>,
}

/// Why a kernel module cannot run a card.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// The module's branch came after this one, the card's last.
    Dropped(u32),
    /// The module's branch came before this one, the card's first.
    TooOld(u32),
    /// The card needs this kind of module.
    Needs(ModuleKind),
}

impl Support {
    /// The drivers that can run the cards of a capability, leaving aside exceptions for single
    /// cards.
    pub fn of(capability: ComputeCapability) -> Self {
        let first = capability
            .first_toolkit()
            .and_then(|it| drivers::driver_for(it, OperatingSystem::Linux));
        let last = last_branches().find(|(bound, _)| capability < *bound);
        let closed = (capability < TURING).then_some(ModuleKind::Closed);
        Self {
            first_branch: first.map(|release| release.branch()),
            last_branch: last.map(|(_, branch)| branch),
            module: closed.or((capability >= BLACKWELL).then_some(ModuleKind::Open)),
        }
    }

    /// What keeps a module of this release and kind from running the card.
    pub fn obstacle(&self, release: &DriverRelease, kind: Option<ModuleKind>) -> Option<Obstacle> {
        let dropped = self.last_branch.filter(|&last| release.branch() > last);
        let too_old = self.first_branch.filter(|&first| release.branch() < first);
        let needed = self.module.filter(|&needed| kind.is_some_and(|kind| kind != needed));
        let by_branch = dropped.map(Obstacle::Dropped).or(too_old.map(Obstacle::TooOld));
        by_branch.or(needed.map(Obstacle::Needs))
    }

    pub(super) fn of_card(id: u16, capability: ComputeCapability) -> Self {
        let usual = Self::of(capability);
        let grace = GRACE_HOPPER.contains(&id).then_some(ModuleKind::Open);
        let grid = EARLY_GRID.contains(&id).then_some(LAST_BRANCH_OF_EARLY_GRID);
        Self { module: grace.or(usual.module), last_branch: grid.or(usual.last_branch), ..usual }
    }
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.first_branch, self.last_branch) {
            (Some(first), Some(last)) => write!(f, "driver branches {first} to {last}"),
            (Some(first), None) => write!(f, "driver branches from {first}"),
            (None, Some(last)) => write!(f, "driver branches up to {last}"),
            (None, None) => write!(f, "a current driver branch"),
        }?;
        match self.module {
            Some(kind) => write!(f, ", with the {kind} kernel module"),
            None => write!(f, ", with either kind of kernel module"),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::cards::Model;

    #[test]
    fn each_generation_has_its_branches_and_module() {
        let expected = [
            ("GRID K1", "up to 367, with the closed"),
            ("GRID K2", "up to 367, with the closed"),
            ("GRID K340", "up to 367, with the closed"),
            ("GRID K520", "up to 470, with the closed"),
            ("K80", "up to 470, with the closed"),
            ("M60", "up to 580, with the closed"),
            ("V100", "384 to 580, with the closed"),
            ("T4", "from 410, with either"),
            ("H200", "from 520, with either"),
            ("GH200", "from 520, with the open"),
            ("RTX 5090", "from 570, with the open"),
        ];
        for (name, words) in expected {
            let said = Model::named(name).unwrap().support().to_string();
            assert!(said.contains(words), "{name}: {said}");
        }
    }
}
