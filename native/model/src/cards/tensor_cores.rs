//! Which cards have tensor cores. The driver has no attribute for that, and among the cards of
//! capability 7.5 only the product's name tells. Every system gives the name, unlike the PCI id.

use super::Model;
use crate::ComputeCapability;

const CHIPS_WITHOUT: [&str; 2] = ["TU116", "TU117"];

/// Whether the card that the driver calls `name` is known to have tensor cores.
pub fn has_tensor_cores(name: &str, capability: ComputeCapability) -> bool {
    if (capability.major, capability.minor) != (7, 5) {
        return capability.major >= 7;
    }
    let words = name.split(|c: char| !c.is_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !["NVIDIA", "GRID"].contains(word)).collect();
    // The brand means tensor cores, and covers products that are too rare for the table.
    if words.iter().any(|word| word.starts_with("RTX")) {
        return true;
    }
    // A vGPU's name is its card's, followed by a profile, as in "GRID T4-2Q".
    let card = (1..=words.len()).rev().find_map(|count| Model::named(&words[..count].concat()));
    card.is_some_and(|card| card.capability == capability && is_built_with_them(card))
}

/// A few GTX cards have the RTX chip TU106, with its tensor cores turned off.
fn is_built_with_them(card: Model) -> bool {
    !CHIPS_WITHOUT.contains(&card.chip) && !card.name.contains("GTX")
}

#[cfg(test)]
mod tests {
    use super::super::{TABLE, row};
    use super::*;

    fn has(name: &str, capability: &str) -> bool {
        has_tensor_cores(name, capability.parse().unwrap())
    }

    #[test]
    fn every_turing_card_in_the_table_is_told_by_its_name() {
        let cards = TABLE.lines().filter_map(row).map(|(card, _)| card);
        for card in cards.filter(|card| card.chip.starts_with("TU")) {
            assert_eq!(has(card.name, "7.5"), is_built_with_them(card), "{card:?}");
        }
    }

    #[test]
    fn reads_the_names_that_drivers_give() {
        for name in
            ["Tesla T4", "NVIDIA T4G", "NVIDIA GRID T4-2Q", "GRID RTX6000-8Q", "NVIDIA CMP 40HX"]
        {
            assert!(has(name, "7.5"), "{name}");
        }
        let without = [
            "NVIDIA GeForce GTX 1650",
            "NVIDIA GeForce GTX 1660 SUPER",
            "NVIDIA GeForce MX450",
            "NVIDIA T400 4GB",
            "Quadro T2000 with Max-Q Design",
            "NVIDIA CMP 30HX",
        ];
        for name in without {
            assert!(!has(name, "7.5"), "{name}");
        }
    }

    #[test]
    fn an_unknown_name_has_them_only_where_the_capability_tells() {
        for name in ["NVIDIA Graphics Device", "NVIDIA T4000", "A100", ""] {
            assert!(!has(name, "7.5") && !has(name, "6.1"), "{name}");
            assert!(has(name, "7.0") && has(name, "8.6") && has(name, "14.0"), "{name}");
        }
    }
}
