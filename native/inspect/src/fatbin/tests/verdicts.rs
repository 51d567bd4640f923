//! Tests the verdict on each kind of code, for each kind of GPU and driver.

use super::samples::*;
use super::verdict;
use crate::fatbin::image::PtxVersion;
use crate::fatbin::{Counts, Outcome, Verdict};

/// Each case is a GPU as `verdict` takes it, `=`, and the outcome.
#[track_caller]
fn assert_outcomes(file: &[u8], cases: &str) {
    for case in cases.split(' ') {
        let (gpu, expected) = case.split_once('=').unwrap();
        let found = verdict(file, gpu);
        assert_eq!(found.outcome.to_string(), expected, "{gpu}: {}", found.reason);
    }
}

fn words(file: &[u8], gpu: &str) -> String {
    let Verdict { reason, remedy, .. } = verdict(file, gpu);
    format!("{reason} {}", remedy.unwrap_or_default())
}

#[test]
fn a_cubin_runs_on_later_minors_of_its_major() {
    assert_outcomes(&fatbin("sm_86"), "8.6=runs 8.9=runs 8.0=fails 9.0=fails 7.5=fails");
}

#[test]
fn ptx_compiles_for_any_later_gpu() {
    assert_outcomes(&fatbin("compute_86@7.1"), "8.6=jit 9.0=jit 14.0=jit 8.0=fails");
    assert_outcomes(&fatbin("sm_80 compute_86@7.1"), "8.6=runs 9.0=jit");
}

#[test]
fn an_a_target_is_exact_and_an_f_target_keeps_to_its_family() {
    assert_outcomes(&fatbin("sm_100a"), "10.0=runs 10.3=fails");
    assert_outcomes(&fatbin("compute_90a@8.0"), "9.0=jit 10.0=fails");
    assert_outcomes(&fatbin("sm_103f"), "10.3=runs 10.7=runs 10.0=fails 11.0=fails");
    assert_outcomes(&fatbin("compute_100f@8.8"), "10.0=jit 10.7=jit 10.1=fails 12.0=fails");
}

#[test]
fn thor_is_one_gpu_under_two_numbers() {
    assert_outcomes(&fatbin("sm_101"), "10.1=runs 11.0=runs 10.3=fails");
    assert_outcomes(&fatbin("compute_101a@8.7"), "11.0=jit 12.0=fails");
    assert_outcomes(&fatbin("compute_101f@8.8"), "11.0=jit 10.3=fails");
    assert_outcomes(&fatbin("compute_101@8.7"), "10.3=jit 11.0=jit 10.0=fails");
}

#[test]
fn each_ptx_version_has_its_toolkit() {
    let table =
        "4.3=7.5 5.0=8.0 6.2=9.2 6.3=10.0 6.5=10.2 7.0=11.0 7.8=11.8 8.5=12.5 8.7=12.8 9.5=13.5";
    for (ptx, toolkit) in table.split(' ').filter_map(|row| row.split_once('=')) {
        let version = PtxVersion(ptx[..1].parse().unwrap(), ptx[2..].parse().unwrap());
        assert_eq!(version.toolkit().to_string(), toolkit);
    }
}

#[test]
fn ptx_newer_than_the_driver_fails_where_a_cubin_runs() {
    let file = fatbin("sm_80 compute_80@8.7");
    assert_outcomes(&file, "8.0/12.0=runs 9.0/12.6=fails 9.0/12.8=jit 9.0=jit");
}

#[test]
fn the_driver_tries_only_the_closest_ptx() {
    assert_outcomes(&fatbin("compute_75@8.0 compute_90@8.8"), "9.0/12.4=fails 8.0/12.4=jit");
    assert_outcomes(&fatbin("compute_90a@8.0 compute_90@8.8"), "9.0/12.4=jit");
    assert_outcomes(&fatbin("compute_90@8.8 compute_90@8.0"), "9.0/12.4=jit");
    assert_outcomes(&fatbin("compute_90@8.0 compute_90@8.8"), "9.0/12.4=fails");
}

#[test]
fn a_later_major_fails_wherever_the_file_shows_it() {
    let linked = elf(&[(".dynstr", b"\0libcudart.so.13\0"), (".nv_fatbin", &fatbin("sm_80"))]);
    for file in
        [fatbin("sm_80 compute_80@9.0"), fatbin("sm_80@1.8"), fatbin("sm_80 sm_110"), linked]
    {
        assert_outcomes(&file, "8.0/12.9=fails 8.0/13.0=runs");
    }
    assert_outcomes(&fatbin("sm_80 sm_100@1.8"), "8.0/12.0=runs 8.0/11.8=fails");
}

#[test]
fn newer_packing_needs_a_newer_driver() {
    assert_outcomes(&fatbin("sm_80+zstd"), "8.0/12.2=fails 8.0/12.4=runs");
    assert_outcomes(&grouped("sm_80 sm_90"), "9.0/13.0=fails 9.0/13.4=runs");
}

#[test]
fn the_link_stub_does_not_deny_the_ptx_beside_it() {
    assert_outcomes(&shared_library("sm_80+empty | sm_80 compute_80@8.0"), "8.0=runs 9.0=jit");
    assert_outcomes(&shared_library("sm_80 | sm_80 compute_80@8.0"), "8.0=runs 9.0=partial");
    assert_outcomes(&shared_library(" | compute_80@8.0"), "8.0=jit");
}

#[test]
fn separately_compiled_code_is_linked_again_from_all_its_inputs() {
    let both = "sm_80 compute_80@8.0 | sm_80 sm_90";
    assert_outcomes(&with_rdc("sm_80", both), "8.0=runs 9.0=jit 10.0=fails");
    assert_outcomes(&with_rdc("", "compute_100@8.7 | sm_90 sm_100"), "9.0=fails 10.0=jit");
}

#[test]
fn an_ordinary_object_is_not_taken_for_the_device_link_in_any_order() {
    for linked in ["sm_90 | ", " | sm_90"] {
        assert_outcomes(&with_rdc(linked, "compute_100@8.7"), "9.0=partial 10.0=partial");
    }
    for linked in ["sm_90 | sm_80", "sm_80 | sm_90"] {
        assert_outcomes(&with_rdc(linked, "sm_80 compute_80@8.0"), "8.0=partial 9.0=jit");
    }
}

#[test]
fn what_no_rule_covers_is_unknown() {
    assert_outcomes(&fatbin("lto_90"), "9.0=unknown");
    assert_outcomes(&fatbin("lto_90 | sm_90"), "9.0=runs 8.0=fails");
    assert_outcomes(&fatbin("sm_100 tile_100"), "10.0=runs 12.0=unknown");
}

#[test]
fn partial_gives_the_counts() {
    let file = fatbin("sm_90 | sm_90 | compute_80@8.0 | sm_80 | compute_90@8.8");
    assert_eq!(verdict(&file, "9.0/12.4").containers, Counts { cubin: 2, jit: 1, unusable: 2 });
    assert!(words(&file, "9.0/12.4").starts_with(
        "3 of 5 containers have code for 9.0 (1 only as PTX); for 1, the code is PTX 8.8, which \
         needs a driver for CUDA 12.9; for 1 there is none. That is a hole"
    ));
}

#[cfg(not(windows))]
#[test]
fn the_remedy_names_the_flag_or_the_driver() {
    let file = fatbin("sm_80 compute_80@8.7");
    assert_eq!(
        words(&file, "6.1/11.4"),
        "It has no code for 6.1, only sm_80, compute_80. \
         Build with -gencode arch=compute_61,code=sm_61 (CUDA 8.0 to 12.9)."
    );
    assert_eq!(
        words(&file, "9.0/12.4"),
        "Its code for 9.0 is PTX 8.7, which needs a driver for CUDA 12.8, and this one is for 12.4. \
         Install driver 570.26 or newer, or build with -gencode arch=compute_90,code=sm_90 \
         (CUDA 11.8 or newer)."
    );
    assert_eq!(
        words(&file, "8.0/11.8"),
        "It was built with CUDA 12, and the driver is for CUDA 11.8. \
         Install driver 525.60.13 or newer, or use a build for CUDA 11."
    );
    assert!(words(&file, "9.0/11.8").contains("Install driver 570.26"));
    assert!(words(&file, "9.0").contains("given a driver for CUDA 12.8 or newer"));
}

#[test]
fn the_worst_library_speaks_for_all() {
    let of = |code| verdict(&fatbin(code), "9.0");
    let all = Verdict::of_all(&[("a", of("sm_90")), ("b", of("sm_80")), ("c", of("sm_70"))]);
    assert_eq!(all.outcome, Outcome::Fails);
    assert_eq!(all.reason, "b: It has no code for 9.0, only sm_80.");
    assert_eq!(Verdict::of_all(&[]).outcome, Outcome::Unknown);
}
