//! One piece of GPU code: what it was compiled for, and how it is stored.

use std::cmp::Reverse;
use std::fmt;

use gpufacts_model::{ComputeCapability, CudaVersion};
use serde::{Deserialize, Serialize};

/// The form of GPU code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Machine code.
    Cubin,
    /// Text that the driver compiles.
    Ptx,
    /// Input for link-time optimisation, which no driver loads.
    Lto,
    /// A form that gpufacts does not judge, such as Tile IR.
    Other,
}

/// A target's suffix, which says which GPUs besides its own can use the code. The order matters: of
/// two PTX images, the driver prefers the one with the greater suffix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Suffix {
    /// No suffix: later GPUs can use it too.
    #[serde(rename = "")]
    None,
    /// `f`: only later GPUs of the same family can.
    #[serde(rename = "f")]
    Family,
    /// `a`: no other GPU can.
    #[serde(rename = "a")]
    Exact,
}

impl Suffix {
    /// The suffix that ends a name such as `sm_90a`.
    pub(crate) fn of(name: &str) -> Self {
        match name.chars().last() {
            Some('a') => Self::Exact,
            Some('f') => Self::Family,
            _ => Self::None,
        }
    }
}

/// A version of the PTX instruction set, such as 8.4.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PtxVersion(pub(super) u16, pub(super) u16);

impl PtxVersion {
    /// The version that a toolkit writes, which is the newest that it knows.
    pub(super) fn of(toolkit: CudaVersion) -> Self {
        let all = (4..100).flat_map(|major| (0..10).map(move |minor| Self(major, minor)));
        all.filter(|it| it.toolkit() <= toolkit)
            .max_by_key(|it| (it.toolkit(), Reverse(*it)))
            .unwrap_or(Self(4, 0))
    }

    /// The CUDA version that brought it, and so the lowest of a driver that compiles it.
    pub(super) fn toolkit(self) -> CudaVersion {
        let (major, minor) = match (u32::from(self.0), u32::from(self.1)) {
            (4, 2) => (7, 0),
            (4, 3..) => (7, 5),
            (..5, _) => (1, 0),
            (5, _) => (8, 0),
            (6, minor @ ..3) => (9, minor),
            (6, minor) => (10, minor - 3),
            // CUDA 12.6 brought no new PTX.
            (8, minor @ 6..) => (12, minor + 1),
            (major, minor) => (major + 4, minor),
        };
        CudaVersion::new(major, minor)
    }
}

impl fmt::Display for PtxVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}

/// What an image was compiled for. It prints as nvcc spells it: `sm_90a`, `compute_80`, `lto_90`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Target {
    /// The form of the code.
    pub(crate) kind: Kind,
    /// The 90 of `sm_90a`.
    pub(crate) number: u16,
    /// The `a` of `sm_90a`.
    pub(crate) suffix: Suffix,
    /// For PTX, its version.
    pub(crate) ptx: Option<PtxVersion>,
}

impl Target {
    /// The numbers that a GPU can have: capabilities 1.0 to 99.9.
    pub(super) const NUMBERS: std::ops::Range<u64> = 10..1000;

    /// The hardware that the number stands for.
    pub(super) fn capability(self) -> ComputeCapability {
        ComputeCapability::new(self.number / 10, self.number % 10)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.kind {
            Kind::Cubin => "sm",
            Kind::Ptx => "compute",
            Kind::Lto => "lto",
            Kind::Other => "other",
        };
        let suffix = match self.suffix {
            Suffix::None => "",
            Suffix::Family => "f",
            Suffix::Exact => "a",
        };
        write!(f, "{prefix}_{}{suffix}", self.number)
    }
}

/// How an image is stored, where that matters to a driver.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Packing {
    /// In a file of its own, and in no container.
    Bare,
    /// As it is, or with the compression that every driver knows.
    Plain,
    /// With Zstandard, as by `--compress-mode=size`.
    Zstd,
    /// In a group that `--concat` made.
    Grouped,
}

impl Packing {
    /// The lowest CUDA version of a driver that can unpack it.
    pub(super) fn level(self) -> CudaVersion {
        match self {
            Self::Bare | Self::Plain => CudaVersion::new(1, 0),
            Self::Zstd => CudaVersion::new(12, 4),
            // This is the toolkit that introduced the option. A 13.0 driver skips such groups.
            Self::Grouped => CudaVersion::new(13, 4),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Image {
    pub(super) target: Target,
    pub(super) packing: Packing,
}

impl Image {
    /// The lowest CUDA version of a driver that can use it.
    pub(super) fn level(self) -> CudaVersion {
        let unpacking = self.packing.level();
        self.target.ptx.map_or(unpacking, |ptx| ptx.toolkit().max(unpacking))
    }
}
