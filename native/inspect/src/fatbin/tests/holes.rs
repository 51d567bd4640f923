//! Tests the rule that tells a hole in a library from its kernels for other GPUs.

use super::samples::*;
use super::{library, verdict};
use crate::fatbin::Outcome;

/// A library from rows such as `37: 52 60 p80`, which is 37 containers with two cubins and PTX.
fn census(rows: &[&str]) -> Vec<u8> {
    let image = |target: &str| match target.strip_prefix('p') {
        Some(number) => format!("compute_{number}@7.0 "),
        None => format!("sm_{target} "),
    };
    let row = |row: &&str| {
        let (times, targets) = row.split_once(": ").unwrap();
        fatbin(&targets.split(' ').map(image).collect::<String>()).repeat(times.parse().unwrap())
    };
    rows.iter().flat_map(row).collect()
}

#[track_caller]
fn is_hole(file: &[u8], gpu: &str) -> bool {
    let found = verdict(file, gpu);
    assert_eq!(found.outcome, Outcome::Partial, "{gpu}");
    assert_eq!(found.reason.contains("hole"), found.hole);
    assert_eq!(found.passes(), !found.hole);
    found.hole
}

/// The commonest lists of targets in cuBLASLt 13.1, with a thirtieth of their counts.
#[test]
fn cublas_lt_is_healthy_on_every_gpu_that_it_supports() {
    let file = census(&[
        "29: 90a 120f",
        "26: 100",
        "11: 100f",
        "9: 90a",
        "8: 80 89 90a 120f",
        "6: 100 120 p120",
        "3: 80 90 100 120",
        "2: 75 80 86 90 100 120 p120",
        "1: 75 80 86 90 100 120",
        "1: 75",
    ]);
    for gpu in ["7.5", "8.0", "8.9", "9.0", "10.0", "10.3", "12.0"] {
        assert!(!is_hole(&file, gpu), "{gpu}");
        assert_eq!(verdict(&file, gpu).remedy, None);
    }
}

#[test]
fn xgboost_1_6_has_a_hole_where_only_its_nccl_runs() {
    let file = census(&["37: 52 60 61 70 75 80 p80", "1: 35 50 60 61 70 80 p80"]);
    assert!(is_hole(&file, "3.7") && is_hole(&file, "5.0"));
    assert!(verdict(&file, "3.7").remedy.unwrap().contains("code=sm_37"));
}

#[test]
fn xgboost_3_4_has_a_hole_only_on_the_gpu_that_its_list_skips() {
    let file = census(&["28: 75 80 90 100 110 120 p120", "66: 75 80 90 100 120 p120", "10: 100f"]);
    assert!(!is_hole(&file, "9.0") && is_hole(&file, "11.0"));
    assert!(!verdict(&file, "11.0").remedy.unwrap().contains("sm_110"));
}

#[test]
fn one_source_file_whose_list_stops_short_is_a_hole() {
    assert!(is_hole(&census(&["50: 60 70 80 90", "1: 60 70 80"]), "9.0"));
    assert!(!is_hole(&census(&["50: 60 70 80 90", "1: 70 80 90"]), "6.1"));
}

#[test]
fn a_short_list_is_the_usual_one_if_nearly_all_have_it() {
    assert!(is_hole(&census(&["30: 80", "1: 60 70 80 90"]), "9.0"));
    assert!(!is_hole(&census(&["10: 70", "10: 80", "10: 100", "1: 90"]), "9.0"));
}

#[test]
fn a_target_is_counted_in_the_containers_that_the_verdict_counts() {
    let linked = fatbin("sm_80+empty | sm_80 | sm_80 compute_80@8.0");
    let file = elf(&[(".nv_fatbin", &linked), ("__nv_relfatbin", &fatbin("sm_80 | sm_80"))]);
    let listed = &library(&file).targets[0];
    assert_eq!((listed.containers, listed.images), (2, 5));
    assert_eq!(verdict(&file, "8.0").containers.cubin, 2);
}

#[test]
fn code_that_cannot_be_judged_passes_only_if_it_could_not_be_a_hole() {
    let outcome = |code| verdict(&fatbin(code), "9.0").outcome;
    assert_eq!(outcome("sm_90 | sm_70 sm_80 sm_100 tile_100 | sm_100"), Outcome::Unknown);
    assert_eq!(outcome("sm_70 sm_80 sm_90 sm_100 | sm_100 tile_100 | sm_100"), Outcome::Partial);
}
