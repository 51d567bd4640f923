//! Counts how many of a library's containers one GPU would load from a cubin, compile from PTX, or
//! not load at all.

use gpufacts_model::CudaVersion;
use serde::Serialize;

use super::gpu::TargetGpu;
use super::image::Image;
use super::library::Modules;
use super::rules::Fit;

/// How many containers the driver loads in each way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// From a cubin.
    pub cubin: u64,
    /// By compiling PTX.
    pub jit: u64,
    /// Not at all.
    pub unusable: u64,
}

/// The counts for one library on one GPU, with the details that an explanation needs.
pub(super) struct Tally {
    pub(super) counts: Counts,
    pub(super) undecided: u64,
    /// Of those that load from a cubin, how many have one for the GPU's own capability.
    pub(super) own: u64,
    /// Whether any module has such a cubin, so that advice to add that target would be wrong.
    pub(super) has_own_target: bool,
    /// The lowest CUDA version of a driver that loads all that was counted as usable.
    pub(super) level: CudaVersion,
    /// How many of the unusable modules a newer driver would load, and the image among them that
    /// needs the newest driver.
    pub(super) too_new: Option<(u64, Image)>,
}

impl Tally {
    pub(super) fn usable(&self) -> u64 {
        self.counts.cubin + self.counts.jit
    }
}

impl Modules {
    pub(super) fn tally(&self, gpu: TargetGpu) -> Tally {
        let level = CudaVersion::new(self.toolkit, 0);
        let (counts, too_new) = Default::default();
        let mut tally =
            Tally { counts, undecided: 0, own: 0, has_own_target: false, level, too_new };
        for (module, times) in &self.counted {
            let Some(fit) = module.fit(gpu) else { continue };
            let has_own = module.images.iter().any(|it| it.target.is_own_cubin(gpu.capability));
            tally.has_own_target |= has_own;
            tally.own += if has_own && matches!(fit, Fit::Native(_)) { *times } else { 0 };
            *match fit {
                Fit::Native(_) => &mut tally.counts.cubin,
                Fit::Compiled(_) => &mut tally.counts.jit,
                Fit::Undecided => &mut tally.undecided,
                Fit::NeedsDriver(..) | Fit::Missing => &mut tally.counts.unusable,
            } += times;
            match fit {
                Fit::Native(level) | Fit::Compiled(level) => tally.level = tally.level.max(level),
                Fit::NeedsDriver(level, image) => {
                    let (count, worst) = tally.too_new.unwrap_or((0, image));
                    let worst = if level > worst.level() { image } else { worst };
                    tally.too_new = Some((count + times, worst));
                }
                Fit::Undecided | Fit::Missing => {}
            }
        }
        tally
    }
}
