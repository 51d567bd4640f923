//! Puts the reason and the remedy of each verdict into words.

use std::collections::BTreeSet;

use gpufacts_model::CudaVersion;
use gpufacts_model::drivers::toolkit_range;

use super::gpu::{TargetGpu, is_tegra};
use super::image::{Image, Kind, Packing, Target};
use super::library::Modules;
use super::tally::Tally;

pub(super) const NO_CODE: &str =
    "No GPU code was found; code that is compiled or unpacked at run time cannot be seen.";

pub(super) const UNLISTED: &str =
    "It has GPU code that cannot be listed, since no section of the file says where that is.";
pub(super) const UNLISTED_REMEDY: &str =
    "Check the file as it was before its sections were stripped or renamed.";

/// A reason, and a remedy unless nothing needs doing.
pub(super) type Explanation = (String, Option<String>);

pub(super) fn runs(tally: &Tally, gpu: TargetGpu) -> Explanation {
    let subject = share(tally.counts.cubin, tally);
    (format!("{subject} a cubin for {}{}.", gpu.capability, proviso(tally, gpu)), None)
}

pub(super) fn jit(tally: &Tally, gpu: TargetGpu) -> Explanation {
    let reason = format!(
        "{} only PTX for {}, which is compiled at the first start{}.",
        share(tally.counts.jit, tally),
        gpu.capability,
        proviso(tally, gpu)
    );
    (reason, Some(format!("To start quickly, {}.", add_target(tally, gpu))))
}

pub(super) fn partial(tally: &Tally, gpu: TargetGpu, is_hole: bool) -> Explanation {
    let mut reason = format!("{} code for {}", share(tally.usable(), tally), gpu.capability);
    if tally.counts.jit > 0 {
        reason += &format!(" ({} only as PTX)", tally.counts.jit);
    }
    reason += &proviso(tally, gpu);
    let mut missing = tally.counts.unusable;
    let mut remedy = is_hole.then(|| add_target(tally, gpu));
    if let Some((count, image)) = tally.too_new {
        reason += &format!("; for {count}, the code is {}", too_new(image));
        remedy = Some(get_past(image, tally, gpu));
        missing -= count;
    }
    if missing > 0 {
        reason += &format!("; for {missing} there is none");
    }
    if is_hole {
        reason += ". That is a hole in the library's ordinary code, so expect kernels to fail.";
        return (reason, remedy.as_deref().map(sentence));
    }
    reason += ", which is normal: those hold only kernels for other generations of GPU.";
    (reason, remedy.map(|remedy| format!("If a kernel fails to load, {remedy}.")))
}

/// Explains a verdict that the JIT variables have changed. `besides` is the remedy that would still
/// be needed once they are unset.
pub(super) fn variables(tally: &Tally, gpu: TargetGpu, besides: Option<String>) -> Explanation {
    let names = gpu.jit.names_of_those_on().join(" and ");
    let (effect, usable) = match (gpu.jit.forces_ptx(), gpu.jit.compiles_ptx()) {
        (true, true) => ("passes over cubins", "PTX that it can compile"),
        (true, false) => ("takes neither cubins nor PTX", "other code"),
        (false, _) => ("compiles no PTX", "a cubin"),
    };
    let subject = match tally.usable() {
        0 => "no container has".to_owned(),
        count => share(count, tally).to_lowercase(),
    };
    let capability = gpu.capability;
    let reason =
        format!("With {names} set, the driver {effect}, and {subject} {usable} for {capability}.");
    let besides = besides.map(|remedy| format!(" {remedy}")).unwrap_or_default();
    (reason, Some(format!("Unset {names}.{besides}")))
}

/// Explains that the driver, which is for CUDA `level`, is older than the GPU. The GPU came with
/// CUDA `first`, and the code needs a driver for CUDA `needed`.
pub(super) fn unknown_gpu(
    gpu: TargetGpu,
    level: CudaVersion,
    first: CudaVersion,
    needed: CudaVersion,
) -> Explanation {
    (
        format!(
            "A driver for CUDA {level} is older than GPUs of {}, which came with {first}.",
            gpu.capability
        ),
        Some(format!("Install {}.", gpu.driver_to_install(first.max(needed)))),
    )
}

pub(super) fn dropped(gpu: TargetGpu, last_branch: u32) -> Explanation {
    (
        format!("No driver after branch {last_branch} runs GPUs of {}.", gpu.capability),
        Some(format!("Install a driver of branch {last_branch}.")),
    )
}

pub(super) fn fails(modules: &Modules, tally: &Tally, gpu: TargetGpu) -> Explanation {
    let capability = gpu.capability;
    if let (Some((_, image)), Some(level)) = (tally.too_new, gpu.level) {
        let reason = format!(
            "Its code for {capability} is {}, and this one is for {level}.",
            too_new(image)
        );
        return (reason, Some(sentence(&get_past(image, tally, gpu))));
    }
    // The inputs of a device link are not listed, since no driver can load one of them alone.
    let images = modules.counted.iter().flat_map(|(module, _)| &module.images);
    let targets: BTreeSet<Target> =
        images.map(|image| Target { ptx: None, ..image.target }).collect();
    let loadable = targets.iter().filter(|target| target.kind <= Kind::Ptx);
    let names: Vec<String> = loadable.map(Target::to_string).collect();
    let others =
        if names.is_empty() { String::new() } else { format!(", only {}", names.join(", ")) };
    let is_tegras_doing =
        is_tegra(capability) && targets.iter().any(|target| target.suits(capability));
    let why = if is_tegras_doing { "; a Tegra GPU takes no cubin but its own" } else { "" };
    let remedy = sentence(&add_target(tally, gpu));
    (format!("It has no code for {capability}{others}{why}."), Some(remedy))
}

/// Explains that the code was built with a newer major version of CUDA than the driver supports.
/// The code that suits the GPU would load on a driver for CUDA `needed`.
pub(super) fn old_driver(
    gpu: TargetGpu,
    toolkit: u32,
    level: CudaVersion,
    needed: CudaVersion,
) -> Explanation {
    let driver = gpu.driver_to_install(needed);
    (
        format!("It was built with CUDA {toolkit}, and the driver is for CUDA {level}."),
        Some(format!("Install {driver}, or use a build for CUDA {}.", level.major)),
    )
}

pub(super) fn only_lto() -> Explanation {
    (
        "It has only LTO IR, which must be linked before a driver can load it.".to_owned(),
        Some("Check the library that is linked from it.".to_owned()),
    )
}

pub(super) fn undecided(tally: &Tally, gpu: TargetGpu) -> Explanation {
    let subject = share(tally.undecided, tally);
    let form = "code in a form that gpufacts cannot judge";
    (format!("{subject} no cubin or PTX for {}, but {form}.", gpu.capability), None)
}

/// The start of a sentence about `count` containers, up to its verb.
fn share(count: u64, tally: &Tally) -> String {
    match tally.usable() + tally.counts.unusable + tally.undecided {
        1 => "It has".to_owned(),
        total if count == total => format!("All {total} containers have"),
        total if count == 1 => format!("1 of {total} containers has"),
        total => format!("{count} of {total} containers have"),
    }
}

/// If the user named no driver, the clause that says which driver the verdict assumes. It is empty
/// if any driver that knows the GPU would do.
fn proviso(tally: &Tally, gpu: TargetGpu) -> String {
    let drives_the_gpu = gpu.capability.first_toolkit().unwrap_or(CudaVersion::new(1, 0));
    if gpu.level.is_some() || tally.level <= drives_the_gpu {
        return String::new();
    }
    format!(", given a driver for CUDA {} or newer", tally.level)
}

/// Says in words what it is about an image that needs a newer driver.
fn too_new(image: Image) -> String {
    let form = match (image.target.ptx, image.packing) {
        (Some(version), _) if version.toolkit() == image.level() => format!("PTX {version}"),
        (_, Packing::Grouped) => "packed with --concat".to_owned(),
        _ => "compressed with Zstandard".to_owned(),
    };
    format!("{form}, which needs a driver for CUDA {}", image.level())
}

fn get_past(image: Image, tally: &Tally, gpu: TargetGpu) -> String {
    let rebuild = match (image.target.kind, image.packing) {
        (Kind::Cubin, Packing::Zstd) => "build with --compress-mode=speed".to_owned(),
        (Kind::Cubin, _) => "build without --concat".to_owned(),
        (_, Packing::Grouped) => format!("drop --concat and {}", add_target(tally, gpu)),
        _ => add_target(tally, gpu),
    };
    format!("install {}, or {rebuild}", gpu.driver_to_install(image.level()))
}

fn add_target(tally: &Tally, TargetGpu { capability: gpu, .. }: TargetGpu) -> String {
    if tally.has_own_target {
        return format!("use a build in which every part is compiled for {gpu}, and not only some");
    }
    let number = format!("{}{}", gpu.major, gpu.minor);
    let range = gpu.first_toolkit().map(|first| toolkit_range(first, gpu.last_toolkit()));
    let toolkits = range.map(|range| format!(" ({range})")).unwrap_or_default();
    format!("build with -gencode arch=compute_{number},code=sm_{number}{toolkits}")
}

fn sentence(clause: &str) -> String {
    format!("{}{}.", clause[..1].to_ascii_uppercase(), &clause[1..])
}
