//! How the driver chooses an image for a GPU.

use gpufacts_model::{ComputeCapability, CudaVersion};

use super::gpu::{TargetGpu, is_tegra};
use super::image::{Image, Kind, Packing, Suffix, Target};
use super::library::Module;

/// 11.0 for the GPU that CUDA 12 calls 10.1, which belongs to no family with 10.0 and 10.3.
fn current_name(capability: ComputeCapability) -> ComputeCapability {
    capability.alias().map_or(capability, |alias| alias.max(capability))
}

impl Target {
    /// Whether the code suits this hardware, whatever the driver.
    pub(super) fn suits(self, gpu: ComputeCapability) -> bool {
        let (built_for, hardware) = (current_name(self.capability()), current_name(gpu));
        match (self.kind, self.suffix) {
            (Kind::Lto | Kind::Other, _) => false,
            _ if built_for == hardware => true,
            (_, Suffix::Exact) => false,
            (Kind::Ptx, Suffix::None) => self.capability() <= gpu,
            (Kind::Cubin, _) if is_tegra(built_for) => false,
            _ => built_for.major == hardware.major && built_for.minor <= hardware.minor,
        }
    }

    /// Whether it is a cubin for this very capability.
    pub(super) fn is_own_cubin(self, gpu: ComputeCapability) -> bool {
        self.kind == Kind::Cubin && current_name(self.capability()) == current_name(gpu)
    }
}

impl Image {
    /// Whether the driver considers it, given the kind of GPU and the process's variables.
    fn is_considered(self, gpu: TargetGpu) -> bool {
        match self.target.kind {
            // `CUDA_FORCE_PTX_JIT` only steers the choice among a container's images.
            Kind::Cubin if gpu.jit.forces_ptx() && self.packing != Packing::Bare => false,
            Kind::Cubin => gpu.takes_earlier_cubins() || self.target.is_own_cubin(gpu.capability),
            _ => gpu.jit.compiles_ptx(),
        }
    }
}

/// What becomes of one module, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// It loads as it is, on a driver for at least this CUDA version.
    Native(CudaVersion),
    /// The driver has to compile or link, and must be for at least this CUDA version.
    Compiled(CudaVersion),
    /// It has only code in a form that these rules do not cover.
    Undecided,
    /// The image that suits the GPU needs a driver for this CUDA version.
    NeedsDriver(CudaVersion, Image),
    /// No image suits the GPU.
    Missing,
}

/// Any cubin beats PTX. Of PTX the driver takes the closest, the last of equals, and tries no
/// other when that one turns out to be too new for it.
fn choose(images: &[Image], gpu: TargetGpu) -> Option<Image> {
    let suitable = |kind| {
        images.iter().copied().filter(move |image| {
            image.target.kind == kind
                && image.target.suits(gpu.capability)
                && image.is_considered(gpu)
                && gpu.supports(image.packing.level())
        })
    };
    let closest = |image: &Image| (image.target.number, image.target.suffix);
    suitable(Kind::Cubin)
        .min_by_key(|image| image.packing)
        .or_else(|| suitable(Kind::Ptx).max_by_key(closest))
}

fn fit(images: &[Image], gpu: TargetGpu) -> Fit {
    match (choose(images, gpu), choose(images, gpu.with_any_driver())) {
        (Some(image), _) if image.target.kind == Kind::Cubin => Fit::Native(image.level()),
        (Some(image), _) if gpu.supports(image.level()) => Fit::Compiled(image.level()),
        (Some(image), _) | (None, Some(image)) => Fit::NeedsDriver(image.level(), image),
        _ if images.iter().any(|image| image.target.kind == Kind::Other) => Fit::Undecided,
        _ => Fit::Missing,
    }
}

/// Where an input of the device linker has no suitable PTX, the driver links its cubin even under
/// `CUDA_FORCE_PTX_JIT`. NVIDIA's device runtime is such an input on all but the newest GPUs.
fn fit_as_input(images: &[Image], gpu: TargetGpu) -> Fit {
    let unforced = TargetGpu { jit: gpu.jit.unforced(), ..gpu };
    match fit(images, gpu) {
        Fit::Missing => fit(images, unforced),
        found => found,
    }
}

impl Module {
    /// `None` for LTO IR alone, which is a linker's input and never reaches the driver.
    pub(super) fn fit(&self, gpu: TargetGpu) -> Option<Fit> {
        let mut all = self.images.iter().chain(self.inputs.iter().flatten());
        if all.all(|image| image.target.kind == Kind::Lto) {
            return None;
        }
        // To link again, the driver needs every input.
        let relinked = match self.inputs.iter().map(|input| fit_as_input(input, gpu)).max() {
            Some(Fit::Native(level)) if self.images.is_empty() => Fit::Compiled(level),
            // Had it been linked from these, the module would have their cubin too.
            Some(Fit::Native(_)) | None => Fit::Missing,
            Some(worst) => worst,
        };
        Some(fit(&self.images, gpu).min(relinked))
    }
}
