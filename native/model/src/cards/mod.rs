//! NVIDIA's cards by PCI device id and by name, from `data/cards.txt`.
//!
//! Ids do not rise with capability, so an id that the table lacks is unknown, whatever its
//! neighbours are.

mod features;
mod support;
mod tensor_cores;
mod typed;

pub use features::Feature;
pub(crate) use support::GRACE_HOPPER;
pub use support::{ModuleKind, Obstacle, Support};
pub use tensor_cores::has_tensor_cores;
pub use typed::capability_named;

use crate::ComputeCapability;

const TABLE: &str = include_str!("../../data/cards.txt");

/// One row of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Model {
    /// The PCI device id, under NVIDIA's vendor id.
    pub id: u16,
    /// The chip, such as `TU104`.
    pub chip: &'static str,
    /// The chip's compute capability.
    pub capability: ComputeCapability,
    /// The product, such as `Tesla T4`. Products that share an id are joined by a slash.
    pub name: &'static str,
}

impl Model {
    /// The card with exactly this id. Only the matching row is parsed, because a process's first
    /// question about the compute capability waits for this.
    pub fn with_id(id: u16) -> Option<Self> {
        let start = memchr::memmem::find(TABLE.as_bytes(), format!("\n{id:04x}|").as_bytes())?;
        TABLE[start + 1..].lines().next().and_then(row).map(|(model, _)| model)
    }

    /// The card that a person means by `T4` or `NVIDIA GeForce RTX 4090`. The name must match as a
    /// whole. A name that cards of different capabilities share matches nothing.
    pub fn named(name: &str) -> Option<Self> {
        let wanted = comparable(name)?;
        let mut rows = TABLE.lines().filter(|line| line.contains(&wanted)).filter_map(row);
        rows.find(|(_, names)| names.split(' ').any(|it| it == wanted)).map(|(model, _)| model)
    }

    /// The drivers that can run this card.
    pub fn support(&self) -> Support {
        Support::of_card(self.id, self.capability)
    }
}

/// Parses a row of the table into its card and the names by which people type it, separated by
/// spaces.
fn row(line: &'static str) -> Option<(Model, &'static str)> {
    let mut columns = line.split('|');
    let model = Model {
        id: u16::from_str_radix(columns.next()?, 16).ok()?,
        chip: columns.next()?,
        capability: columns.next()?.parse().ok()?,
        name: columns.next()?,
    };
    Some((model, columns.next()?))
}

/// The form in which the table holds names: capitals and digits, without the brand.
fn comparable(name: &str) -> Option<String> {
    let squeezed: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
    let capitals = squeezed.to_ascii_uppercase();
    let brands = ["NVIDIA", "GEFORCE", "TESLA"];
    let bare = brands.iter().fold(&*capitals, |rest, it| rest.strip_prefix(it).unwrap_or(rest));
    (!bare.is_empty()).then(|| bare.to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lines(file: &'static str) -> impl Iterator<Item = &'static str> {
        file.lines().filter(|line| !line.starts_with('#'))
    }

    #[test]
    fn every_row_is_found_by_its_id_and_has_a_known_architecture() {
        for line in lines(TABLE) {
            let (model, _) = row(line).expect(line);
            assert_eq!(Model::with_id(model.id), Some(model));
            assert!(model.capability.architecture().is_some(), "{line}");
        }
    }

    #[test]
    fn no_typed_name_belongs_to_two_rows() {
        let rows = lines(TABLE).filter_map(row);
        let mut names: Vec<_> = rows.flat_map(|(_, names)| names.split_whitespace()).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }

    #[test]
    fn ids_that_sit_among_other_chips_have_their_own_capability() {
        let known = [(0x102d, "3.7"), (0x102e, "3.5"), (0x2335, "9.0"), (0x2414, "8.6")];
        for (id, capability) in known.into_iter().chain([(0x2e12, "12.1"), (0x2f04, "12.0")]) {
            assert_eq!(Model::with_id(id).unwrap().capability.to_string(), capability);
        }
    }

    #[test]
    fn an_id_outside_the_table_is_not_guessed() {
        // These are a gap between two H100s, a Fermi card, an NVSwitch, an audio function, a test
        // part, and three chips whose capability is not published.
        for id in [0x2332, 0x1080, 0x22a3, 0x228b, 0x13ad, 0x29bc, 0x2e03, 0x3000] {
            assert_eq!(Model::with_id(id), None, "{id:04x}");
        }
    }

    #[test]
    fn reads_the_names_that_the_testkit_reads() {
        for line in lines(include_str!("../../data/card-spellings.txt")) {
            let (name, expected) = line.split_once('|').unwrap();
            let found = Model::named(name).map(|model| format!("{:04x}", model.id));
            assert_eq!(found.as_deref().unwrap_or("refused"), expected, "{name:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn brand_case_and_spacing_change_nothing(
            brand in "(NVIDIA |nvidia-)?(GeForce |Tesla )?",
            model in "[Rr][Tt][Xx][ _-]?4090 ?",
        ) {
            prop_assert_eq!(Model::named(&(brand + &model)), Model::with_id(0x2684));
        }

        #[test]
        fn a_name_with_more_after_it_is_refused(rest in "[QZé]\\PC{0,5}") {
            prop_assert_eq!(Model::named(&format!("A100 {rest}")), None);
        }
    }
}
