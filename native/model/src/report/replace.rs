//! Replaces a report's texts as someone else's rules decide, such as Spark's redaction settings, and
//! keeps the report readable whatever they decide.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::Uuid;
use crate::machine::Machine;

/// Each different text that the machine's report holds, apart from its keys.
pub fn texts_of(machine: &Machine) -> serde_json::Result<BTreeSet<String>> {
    Ok(places(&serde_json::to_value(machine)?).into_iter().map(|(_, text)| text).collect())
}

/// The machine with each text that is a key of `replacements` replaced by its value.
///
/// A UUID gets a made-up one instead, the same wherever it occurs, so that the parts still join.
/// Any other text stays where the format allows nothing else, as for a version or an outcome.
pub fn with_texts_replaced(
    machine: &Machine,
    replacements: &HashMap<String, String>,
) -> serde_json::Result<Machine> {
    let mut json = serde_json::to_value(machine)?;
    let mut made_up = HashMap::new();
    for (pointer, text) in places(&json) {
        let Some(replacement) = replacements.get(&text).filter(|it| **it != text) else { continue };
        let replacement = match Uuid::deserialize(&json!(text)) {
            Ok(uuid) => {
                let next = Uuid { bytes: (made_up.len() as u128).to_be_bytes(), ..uuid };
                made_up.entry(uuid).or_insert(next).to_string()
            }
            Err(_) => replacement.clone(),
        };
        put(&mut json, &pointer, replacement);
        if Machine::deserialize(&json).is_err() {
            put(&mut json, &pointer, text);
        }
    }
    serde_json::from_value(json)
}

fn put(json: &mut Value, pointer: &str, text: String) {
    if let Some(place) = json.pointer_mut(pointer) {
        *place = Value::String(text);
    }
}

/// Every string in the JSON, after its pointer.
fn places(json: &Value) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let mut pending = vec![(String::new(), json)];
    while let Some((pointer, value)) = pending.pop() {
        match value {
            Value::String(text) => found.push((pointer, text.clone())),
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    pending.push((format!("{pointer}/{index}"), item));
                }
            }
            Value::Object(entries) => {
                for (key, item) in entries {
                    let key = key.replace('~', "~0").replace('/', "~1");
                    pending.push((format!("{pointer}/{key}"), item));
                }
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Diagnosis;
    use crate::fixtures::reports::{BROKEN, HEALTHY, SICK, healthy_but};
    use crate::machine::HIDDEN;
    use crate::report::{parse, text};

    fn hiding(machine: &Machine, is_hidden: impl Fn(&str) -> bool) -> Machine {
        let hidden = texts_of(machine).unwrap().into_iter().filter(|text| is_hidden(text));
        let replacements = hidden.map(|text| (text, HIDDEN.to_owned())).collect();
        let report = text(&with_texts_replaced(machine, &replacements).unwrap()).unwrap();
        parse(report.as_bytes()).unwrap()
    }

    #[test]
    fn a_report_opens_and_names_nothing_when_every_text_is_hidden() {
        for saved in [HEALTHY, BROKEN, SICK] {
            let machine = parse(saved.as_bytes()).unwrap();
            let hidden = hiding(&machine, |_| true);
            assert_eq!(hidden.driver_cuda(), machine.driver_cuda());
            let (before, after) = (texts_of(&machine).unwrap(), texts_of(&hidden).unwrap());
            for kept in before.intersection(&after) {
                assert!(kept.chars().all(|c| c.is_alphanumeric() || c == '.'), "{kept}");
            }
        }
    }

    #[test]
    fn hidden_variables_and_uuids_raise_no_finding() {
        let machine = healthy_but(&[
            ("/variables/CUDA_DEVICE_ORDER", json!("PCI_BUS_ID")),
            ("/variables/CUDA_DISABLE_JIT", json!("0")),
        ]);
        let hidden =
            hiding(&machine, |it| ["PCI_BUS_ID", "0"].contains(&it) || it.starts_with("GPU-"));
        let codes = |it| Diagnosis::of(it).findings.iter().map(|it| it.code).collect::<Vec<_>>();
        assert_eq!(codes(&hidden), codes(&machine));
        let uuids: Vec<_> = hidden.visible().iter().map(|gpu| gpu.uuid.to_string()).collect();
        assert_ne!(uuids[0], uuids[1]);
        assert!(hidden.cards().iter().all(|card| uuids.contains(&card.uuid)));
    }
}
