//! What the GPU's kind, its driver and the process's variables change.

use gpufacts_model::cuda::JitVariables;

use super::samples::*;
use super::{library, parse_gpu, verdict};
use crate::fatbin::{Outcome, TargetGpu, Verdict};

/// Judges for 9.0 in an environment such as `CUDA_DISABLE_JIT=1`.
fn under(environment: &str, code: &str) -> Verdict {
    file_under(environment, &fatbin(code))
}

fn file_under(environment: &str, file: &[u8]) -> Verdict {
    let value = |name: &str| {
        let mut settings = environment.split(' ').filter_map(|it| it.split_once('='));
        settings.find(|(found, _)| *found == name).map(|(_, value)| value.to_owned())
    };
    let gpu = TargetGpu { jit: JitVariables::read(value), ..parse_gpu("9.0/13.0") };
    library(file).modules.verdict(gpu)
}

#[test]
fn forcing_the_jit_leaves_only_ptx() {
    let forced = |code| under("CUDA_FORCE_PTX_JIT=1", code);
    assert_eq!(forced("sm_90 compute_90@8.0").outcome, Outcome::Jit);
    assert_eq!(forced("sm_90").outcome, Outcome::Fails);
    assert_eq!(forced("sm_90").remedy.unwrap(), "Unset CUDA_FORCE_PTX_JIT.");
    assert!(forced("sm_90 | sm_90 compute_90@8.0").hole);
    assert_eq!(under("CUDA_FORCE_PTX_JIT=0", "sm_90").outcome, Outcome::Runs);
}

#[test]
fn forcing_the_jit_spares_a_bare_cubin_and_a_linkers_input_without_ptx() {
    let forced = |file: &[u8]| file_under("CUDA_FORCE_PTX_JIT=1", file).outcome;
    let mut cubin = elf(&[]);
    // These are the ELF header's machine, which is CUDA, and its flags, which hold the target.
    put(&mut cubin, 18, 2, 190);
    put(&mut cubin, 48, 4, 90);
    assert_eq!(forced(&cubin), Outcome::Runs);
    assert_eq!(forced(&with_rdc("", "compute_80@8.0 | sm_90 compute_121@9.0")), Outcome::Jit);
    assert_eq!(forced(&with_rdc("sm_90", "sm_90")), Outcome::Fails);
}

#[test]
fn disabling_the_jit_leaves_only_cubins() {
    for name in ["CUDA_DISABLE_PTX_JIT", "CUDA_DISABLE_JIT"] {
        let disabled = |code| under(&format!("{name}=1"), code);
        assert_eq!(disabled("sm_90 compute_90@8.0").reason, "It has a cubin for 9.0.");
        assert_eq!(disabled("compute_80@8.0").outcome, Outcome::Fails);
        assert!(disabled("compute_80@8.0").reason.contains(name));
    }
    let both = under("CUDA_FORCE_PTX_JIT=1 CUDA_DISABLE_JIT=1", "sm_90 compute_90@8.0");
    assert_eq!(both.outcome, Outcome::Fails);
}

#[test]
fn a_ptx_variable_overrides_its_general_one() {
    let outcome = |variables, code| under(variables, code).outcome;
    assert_eq!(outcome("CUDA_FORCE_JIT=1", "sm_90"), Outcome::Fails);
    assert_eq!(outcome("CUDA_FORCE_JIT=1 CUDA_FORCE_PTX_JIT=0", "sm_90"), Outcome::Runs);
    assert_eq!(outcome("CUDA_FORCE_JIT=0 CUDA_FORCE_PTX_JIT=1", "sm_90"), Outcome::Fails);
    let allowed = "CUDA_DISABLE_JIT=1 CUDA_DISABLE_PTX_JIT=0";
    assert_eq!(outcome(allowed, "compute_80@8.0"), Outcome::Jit);
    let remedy = under("CUDA_FORCE_JIT=1 CUDA_FORCE_PTX_JIT=1", "sm_90").remedy.unwrap();
    assert_eq!(remedy, "Unset CUDA_FORCE_PTX_JIT and CUDA_FORCE_JIT.");
}

#[test]
fn a_variable_is_not_blamed_for_what_fails_without_it() {
    assert_eq!(under("CUDA_FORCE_PTX_JIT=1", "sm_80"), under("", "sm_80"));
}

#[test]
fn a_driver_older_than_the_gpu_fails() {
    let file = fatbin("compute_80@7.0");
    let old = verdict(&file, "12.0/12.4");
    assert_eq!(old.outcome, Outcome::Fails);
    assert!(old.reason.contains("came with 12.8"), "{}", old.reason);
    // Thor came with 12.8 under another number, and nothing is known of a GPU beyond the table.
    for gpu in ["12.0/12.8", "11.0/12.8", "14.0/12.8"] {
        assert_eq!(verdict(&file, gpu).outcome, Outcome::Jit, "{gpu}");
    }
}

#[test]
fn a_named_driver_that_has_dropped_the_gpu_fails() {
    let under = |branch| {
        let gpu = TargetGpu { driver_branch: Some(branch), ..parse_gpu("3.7/11.4") };
        library(&fatbin("sm_37")).modules.verdict(gpu).outcome
    };
    assert_eq!([under(470), under(535)], [Outcome::Runs, Outcome::Fails]);
}

#[test]
fn tegra_takes_only_its_own_cubin_and_no_other_gpu_takes_that() {
    for (code, gpu, expected) in [
        ("sm_80", "8.7", Outcome::Fails),
        ("sm_80", "8.7/12.6", Outcome::Fails),
        ("sm_80", "8.7/13.2", Outcome::Runs),
        ("sm_70", "7.2/11.4", Outcome::Fails),
        ("sm_87", "8.7/12.6", Outcome::Runs),
        ("sm_87", "8.9/13.2", Outcome::Fails),
        ("sm_72", "7.5", Outcome::Fails),
        ("sm_80 compute_80@7.0", "8.7/12.6", Outcome::Jit),
        ("compute_87@7.4", "8.9", Outcome::Jit),
    ] {
        assert_eq!(verdict(&fatbin(code), gpu).outcome, expected, "{code} on {gpu}");
    }
    assert!(verdict(&fatbin("sm_80"), "8.7").reason.contains("Tegra"));
}

/// These are the values that driver 580 was seen to take for on and for off.
#[test]
fn a_variable_is_read_as_the_driver_reads_it() {
    let is_on = |value: &str| JitVariables::read(|_| Some(value.to_owned())).forces_ptx();
    for value in ["1", " 1", "1 ", "1\r", "01", "+1", "1x", "1.0"] {
        assert!(is_on(value), "{value:?}");
    }
    for value in ["0", "2", "-1", "10", "true", "yes", "", "0x1", "\"1\""] {
        assert!(!is_on(value), "{value:?}");
    }
}

#[test]
fn a_named_cuda_version_drops_old_gpus_whether_or_not_the_table_lists_it() {
    let code = super::library(&fatbin("compute_35@6.0")).modules;
    let outcome = |gpu: &str, level: &str| {
        code.verdict(TargetGpu::named(gpu.parse().unwrap(), level.parse().ok())).outcome
    };
    for (gpu, level) in [("3.7", "12.4"), ("3.7", "12.7"), ("6.1", "13.2"), ("6.1", "99.0")] {
        assert_eq!(outcome(gpu, level), Outcome::Fails, "{gpu} under {level}");
    }
    assert_eq!([outcome("3.7", "11.4"), outcome("6.1", "12.7")], [Outcome::Jit; 2]);
}
