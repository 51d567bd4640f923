//! Works out which container is the output of the device linker, which joins relocatable GPU code.
//! Nothing marks that container, and it can be anywhere in its section.

use std::collections::BTreeSet;

use super::image::{Image, Kind};

/// Picks the container that `inputs` were linked into. `candidates` are the containers without PTX,
/// each with whether it has code.
///
/// The output has no target that an input could not give, and usually has all those that the inputs
/// share.
pub(super) fn identify<'all>(
    candidates: impl Iterator<Item = &'all (Vec<Image>, bool)>,
    inputs: &[Vec<Image>],
) -> Option<&'all (Vec<Image>, bool)> {
    let shared = inputs.iter().map(|input| numbers(input)).reduce(|all, next| &all & &next)?;
    let could_give = |input: &Vec<Image>, output: &Image| {
        input.iter().any(|Image { target, .. }| match target.kind {
            Kind::Cubin => target.suits(output.target.capability()),
            Kind::Lto => target.number <= output.target.number,
            Kind::Ptx | Kind::Other => false,
        })
    };
    let all_give = |output: &Image| inputs.iter().all(|input| could_give(input, output));
    candidates
        .filter(|(images, _)| images.iter().all(all_give))
        .max_by_key(|(images, has_code)| (numbers(images) == shared, *has_code))
}

fn numbers(images: &[Image]) -> BTreeSet<u16> {
    let linkable =
        images.iter().filter(|image| matches!(image.target.kind, Kind::Cubin | Kind::Lto));
    linkable.map(|image| image.target.number).collect()
}
