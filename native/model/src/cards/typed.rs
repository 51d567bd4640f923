//! Reads a GPU as a person names it: by its capability, or by its card's name.

use std::collections::BTreeMap;

use super::{Model, TABLE, comparable, row};
use crate::ComputeCapability;

/// The capability that `sm_90`, `8.6`, `T4` or `NVIDIA GeForce RTX 4090` means, or why there is none.
pub fn capability_named(text: &str) -> Result<ComputeCapability, String> {
    // A card's name comes first, since a few, such as 940A, can also be read as a capability.
    let fault = match (Model::named(text), text.parse::<ComputeCapability>()) {
        (Some(Model { capability, .. }), _) => return Ok(capability),
        (None, Ok(capability)) if capability.major >= 20 && text.trim().parse::<u16>().is_ok() => {
            format!("{text:?} would be the capability {capability}, which no GPU has")
        }
        (None, Ok(capability)) => return Ok(capability),
        (None, Err(fault)) => fault.to_string(),
    };
    let wanted = comparable(text).unwrap_or_default();
    let mut kinds = BTreeMap::new();
    for (model, _) in TABLE.lines().filter_map(row).filter(|it| has_words(it.0.name, &wanted)) {
        kinds.entry(model.capability).or_insert(model.name);
    }
    if kinds.len() < 2 {
        return Err(format!("{fault}; nor is it the name of a known card, such as T4"));
    }
    let kinds: Vec<String> = kinds.iter().map(|(it, name)| format!("{it} ({name})")).collect();
    Err(format!("that name fits cards of {}; name the capability", kinds.join(" and ")))
}

/// Whether some consecutive words of a card's name, joined together, spell `wanted`.
fn has_words(name: &str, wanted: &str) -> bool {
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).collect();
    let mut runs = (1..=words.len()).flat_map(|len| words.windows(len));
    runs.any(|run| run.concat().eq_ignore_ascii_case(wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_or_a_capability_is_taken() {
        for (text, expected) in [("sm_90", "9.0"), ("t4", "7.5"), ("NVIDIA H100 80GB HBM3", "9.0")]
        {
            assert_eq!(capability_named(text).unwrap().to_string(), expected);
        }
        assert!(capability_named("ampere").unwrap_err().contains("known card"));
    }

    #[test]
    fn a_name_of_two_capabilities_is_refused_with_both() {
        for (text, both) in [("GeForce GTX 860M", ["3.0", "5.0"]), ("rtx 6000", ["7.5", "8.9"])] {
            let refusal = capability_named(text).unwrap_err();
            assert!(both.iter().all(|capability| refusal.contains(capability)), "{refusal}");
        }
    }

    #[test]
    fn a_cards_number_is_not_taken_for_a_capability() {
        assert_eq!(capability_named("940A").unwrap().to_string(), "5.0");
        assert_eq!(capability_named("120").unwrap().to_string(), "12.0");
        assert!(capability_named("980").is_err());
    }
}
