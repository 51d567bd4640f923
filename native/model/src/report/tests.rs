//! Tests the saving and reading of reports.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use super::*;
use crate::doctor::{Code, Diagnosis};
use crate::fixtures::reports::{BROKEN, HEALTHY, SICK};
use crate::machine::Api;
use crate::survey::Survey;

fn pointers(json: &Value, above: String, all: &mut Vec<String>) {
    match json {
        Value::Object(entries) => {
            entries.iter().for_each(|(key, it)| pointers(it, format!("{above}/{key}"), all))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, it)| pointers(it, format!("{above}/{at}"), all))
        }
        _ => {}
    }
    all.push(above);
}

fn every_pointer(json: &Value) -> Vec<String> {
    let mut all = Vec::new();
    pointers(json, String::new(), &mut all);
    all
}

fn codes(machine: &Machine) -> Vec<Code> {
    Diagnosis::of(machine).findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn every_checked_in_report_opens_whole() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/reports");
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(files.len() >= 2);
    for file in files {
        let stored: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        let again: Value =
            serde_json::from_str(&text(&parse(&fs::read(&file).unwrap()).unwrap()).unwrap())
                .unwrap();
        for pointer in every_pointer(&stored).iter().filter(|&it| it != "/writtenBy") {
            let value = stored.pointer(pointer).filter(|it| !it.is_object() && !it.is_array());
            assert!(value.is_none() || value == again.pointer(pointer), "{pointer} of {file:?}");
        }
    }
}

#[test]
fn the_checked_in_reports_keep_their_findings() {
    assert_eq!(codes(&parse(HEALTHY.as_bytes()).unwrap()), []);
    let broken = codes(&parse(BROKEN.as_bytes()).unwrap());
    let silent = Code::PartTimedOut;
    assert_eq!(broken, [Code::DriverMismatch, silent, silent, silent, Code::SearchNotes]);
    let sick = codes(&parse(SICK.as_bytes()).unwrap());
    let of_cards = [Code::GpuUnsupportedByDriver, Code::MigWithoutInstance, Code::GpuMemoryFault];
    let rest = [Code::GpuSlowed, Code::JitVariables, Code::GpuHeldByOtherDriver];
    assert_eq!(sick, [&[Code::DeviceNodes][..], &of_cards, &rest].concat());
}

#[test]
fn a_byte_order_mark_crlf_and_unknown_keys_change_nothing() {
    let clean = text(&parse(BROKEN.as_bytes()).unwrap()).unwrap();
    let changed =
        BROKEN.replace('\n', "\r\n").replace("\"outcome\"", "\"later\": [{}], \"outcome\"");
    let changed = format!("\u{feff}{}", changed.replacen('{', "{\"later\": 1,", 1));
    assert_eq!(text(&parse(changed.as_bytes()).unwrap()).unwrap(), clean);
}

#[test]
fn utf_16_is_read_in_either_order() {
    let saved = HEALTHY.replace("alice", "zoë😀");
    let expected = text(&parse(saved.as_bytes()).unwrap()).unwrap();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<u8> = format!("\u{feff}{saved}").encode_utf16().flat_map(order).collect();
        assert_eq!(text(&parse(&bytes).unwrap()).unwrap(), expected);
    }
}

#[test]
fn a_near_miss_is_refused_with_what_it_starts_with() {
    let fenced = format!("```json\n{HEALTHY}```\n");
    let latin_1: Vec<u8> = HEALTHY.replace("alice", "zoë").chars().map(|it| it as u8).collect();
    for (file, cause) in [
        (fenced.as_bytes(), r#"starts with "```json\n{"#),
        (b"\x1f\x8b\x08\x00", r#"starts with "\x1f\x8b\x08\x00""#),
        (b"2026-01-01 INFO {}", "starts with \"2026-01-01 INFO"),
        (&latin_1, "not UTF-8"),
    ] {
        let message = parse(file).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}, and not {cause}");
    }
}

#[test]
fn each_kind_of_bad_file_is_refused_for_its_own_cause() {
    let nested = format!("{{\"format\": {}", "[".repeat(100_000));
    for (file, cause) in [
        ("", "empty or cut off"),
        (&HEALTHY[..HEALTHY.len() / 2], "cut off"),
        ("CUDA is usable", "not JSON"),
        (&nested, "recursion limit"),
        ("[1, 2]", "not a report"),
        ("7", "not a report"),
        ("{\"schema\": 1, \"usable\": true}", "not a report"),
        (&HEALTHY.replace("\"version\": 1,", "\"version\": 2,"), "report of version 2"),
        (&HEALTHY.replace("\"version\": 1,", "\"version\": \"one\","), "no valid version"),
        (&HEALTHY.replace("\"kernel\"", "\"colonel\""), "missing field `kernel`"),
        (&HEALTHY.replace("\"8.6\"", "\"fast\""), "is no ComputeCapability"),
        (&HEALTHY.replace("\"ordinal\": 1", "\"ordinal\": 9"), "order of their ordinals"),
    ] {
        let message = parse(file.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}, and not {cause}");
    }
}

/// Runs every rule and view.
fn judge(machine: &Machine) {
    let diagnosis = Diagnosis::of(machine).to_string();
    assert!(!diagnosis.contains(|c: char| c.is_control() && c != '\n'), "{diagnosis:?}");
    crate::Listing::of(machine, &Api::ALL);
    crate::Offer::of(machine, crate::Conditions { minimum: None, healthy: true });
    Survey::of(machine, &["1".to_owned(), "GPU-3f9c88e1".to_owned()]);
    let clean = redact(machine).unwrap();
    parse(text(&clean).unwrap().as_bytes()).unwrap();
}

fn odd_value() -> impl Strategy<Value = Value> {
    let numbers =
        select(vec![json!(0), json!(-1), json!(100), json!(803), json!(i32::MIN), json!(u64::MAX)]);
    let words = select(vec![
        "files",
        "simulation",
        "0.0",
        "255.255",
        "99999.9",
        "",
        "/",
        "\u{1b}[2J\n",
        "é,é",
    ]);
    let others = select(vec![json!(null), json!([]), json!({}), json!(true)]);
    prop_oneof![numbers, words.prop_map(Value::from), ".{0,12}".prop_map(Value::from), others]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

    #[test]
    fn no_changed_value_panics_the_reader_or_a_rule(
        report in select(vec![HEALTHY, BROKEN, SICK]),
        changes in prop::collection::vec((any::<Index>(), odd_value()), 1..8),
    ) {
        let mut json: Value = serde_json::from_str(report).unwrap();
        let all = every_pointer(&json);
        let mut machine = parse(report.as_bytes()).unwrap();
        // Only changes that leave the report readable are kept, so that many reach the rules together.
        for (place, value) in changes {
            let mut changed = json.clone();
            if let Some(old) = changed.pointer_mut(place.get::<String>(&all)) { *old = value; }
            if let Ok(read) = parse(changed.to_string().as_bytes()) {
                (json, machine) = (changed, read);
            }
        }
        judge(&machine);
    }

    #[test]
    fn a_report_that_is_cut_off_anywhere_says_so(length in 0..BROKEN.trim_end().len()) {
        prop_assert!(matches!(parse(&BROKEN.as_bytes()[..length]), Err(BadReport::CutOff(_))));
    }
}
