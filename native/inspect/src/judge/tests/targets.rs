//! A target's platform, files, driver and GPUs each count, and each may be unknown.

use super::*;
use crate::fatbin::Outcome;
use crate::fatbin::tests::samples::{dll, fatbin};
use crate::needs::tests::workshop::for_another_cpu;

#[test]
fn a_runtime_too_new_for_the_driver_or_the_gpu_fails_without_kernels_of_its_own() {
    let shop = Workshop::new();
    shop.write("lib/kernels", fatbin("compute_60@7.0"));
    shop.library("lib/libapp.so", "libcudart.so.13", "");
    for (gpu, why) in [("7.5/12.2", "the driver is for CUDA 12.2"), ("6.0/13.0", "6.0 is 12.9")] {
        let check = check(shop.at("lib"), &[machine(gpu, None)]);
        assert_eq!((check.verdict, kinds(&check)), (Outcome::Jit, vec![ProblemKind::Runtime]));
        assert!(check.problems[0].message.contains(why), "{check:#?}");
    }
    assert!(check(shop.at("lib"), &[machine("7.5/13.0", None)]).passes);
}

#[test]
fn loading_fails_only_where_the_systems_files_are_known() {
    let shop = Workshop::new();
    let (library, targets) =
        (shop.with_code("libx.so", "sm_90", "libabsent.so"), [machine("9.0/13.0", None)]);
    let unknown = check(&library, &targets);
    assert!(unknown.passes && unknown.conclusion().contains("Loading was not judged"));
    let judge = Judge::new(&plain(), &|_, _, _| ()).unwrap();
    let known = judge.check(&[library], &targets, Strictness::default(), &|_, _, _| ()).unwrap();
    assert_eq!((known.verdict, kinds(&known)), (Outcome::Runs, vec![ProblemKind::Loading]));
}

#[test]
fn another_platforms_build_neither_passes_nor_fails() {
    let shop = Workshop::new();
    shop.with_code("libx.so", "sm_90", "");
    shop.write("x.dll", dll("sm_61"));
    let jar = shop.jar("a.jar", "libx.so x.dll");
    for platform in [Platform::host(), None] {
        assert!(check(&jar, &[machine("9.0", platform)]).passes);
        assert!(!check(&jar, &[machine("6.1", platform)]).passes);
    }
}

#[test]
fn a_library_with_only_other_builds_fails_a_named_platform_and_is_judged_otherwise() {
    let shop = Workshop::new();
    let library = shop.write("other.so", for_another_cpu(&shop.with_code("libx.so", "sm_90", "")));
    assert!(check(&library, &[machine("9.0", None)]).passes);
    assert!(!check(&library, &[machine("8.0", None)]).passes);
    assert!(
        kinds(&check(&library, &[machine("9.0", Platform::host())]))
            .contains(&ProblemKind::Loading)
    );
}

#[test]
fn a_machine_without_cuda_fails_and_hides_no_other() {
    let shop = Workshop::new();
    let dead = Target {
        platform: None,
        gpus: Err(("No CUDA.".into(), "Mend it.")),
        machines: vec!["dead".into()],
    };
    let check = check(
        shop.write("code", fatbin("sm_90")),
        &[dead, machine("8.0", None), machine("9.0", None)],
    );
    assert_eq!(kinds(&check), [ProblemKind::Machine, ProblemKind::Code]);
    let verdicts: Vec<Outcome> = check.gpus.iter().map(|column| column.verdict).collect();
    assert_eq!(verdicts, [Outcome::Fails, Outcome::Runs]);
}

#[test]
fn on_musl_the_answer_is_no_or_that_it_cannot_be_told() {
    let shop = Workshop::new();
    shop.coded(
        &format!("alpine/lib/ld-musl-{}.so.1", std::env::consts::ARCH),
        "void puts() {}",
        "",
    );
    let alpine = Setting { root: Some(shop.at("alpine")), ..plain() };
    let on_alpine = |library: PathBuf| try_needs(&alpine, library).unwrap().libraries.remove(0);
    let modest = on_alpine(shop.coded("liba.so", "void f(char* s) { puts(s); }", "-lc"));
    assert!(modest.unknown && !modest.loads);
    let demanding = shop.coded("libb.so", "void f() { __register_atfork(0, 0, 0, 0); }", "-lc");
    for library in [
        demanding,
        shop.library("libc.so", "libcudart.so.12", ""),
        shop.with_code("libd.so", "sm_90", ""),
    ] {
        let answer = on_alpine(library);
        assert!(!answer.unknown && !answer.loads && answer.problem.unwrap().contains("musl"));
    }
}
