//! An application is judged as it is run: its jars together, and one of each library's builds.

use super::*;

#[test]
fn the_jars_of_a_folder_see_each_other_and_javacpps_alias() {
    let shop = Workshop::new();
    shop.library("libopenblas.so.0", "", "");
    shop.library("libopencv_core.so", "libopenblas.so.0 libopenblas_nolapack.so.0", "");
    let opencv = shop.jar("lib/opencv.jar", "libopencv_core.so");
    shop.jar("lib/openblas.jar", "libopenblas.so.0");
    assert!(needs(shop.at("lib")).loads && !needs(opencv).loads);
}

#[test]
fn an_old_copy_in_another_jar_does_not_hide_the_systems() {
    let shop = Workshop::new();
    shop.versioned("old/libdep.so", "V1", "libx.so", "V2");
    shop.versioned("system/libdep.so", "V2", "libx.so", "V2");
    shop.jar("lib/old.jar", "old/libdep.so");
    shop.jar("lib/x.jar", "libx.so");
    let library_path = Some(shop.at("system").display().to_string());
    assert!(try_needs(&Setting { library_path, ..plain() }, shop.at("lib")).unwrap().loads);
    assert!(!needs(shop.at("lib")).loads);
}

fn three_builds(shop: &Workshop) -> PathBuf {
    shop.library("cpu/libapp.so", "", "");
    shop.library("one/libapp.so", "libhelper.so", "");
    shop.library("one/libhelper.so", "libcudart.so.11.0", "");
    shop.library("two/libapp.so", "libcudart.so.12", "");
    shop.jar("a.jar", "cpu/libapp.so one/libapp.so one/libhelper.so two/libapp.so")
}

/// An image has none of this machine's toolkits.
fn image_with(shop: &Workshop, libraries: &str) -> Setting {
    for name in libraries.split_whitespace().chain(["libc.so.6"]) {
        shop.library(&format!("image/usr/lib64/{name}"), "", "");
    }
    Setting { root: Some(shop.at("image")), ..plain() }
}

#[test]
fn one_build_for_cuda_will_do_and_is_named() {
    for (runtime, folder) in [("libcudart.so.11.0", "one"), ("libcudart.so.12", "two")] {
        let shop = Workshop::new();
        let needs = try_needs(&image_with(&shop, runtime), three_builds(&shop)).unwrap();
        assert!(needs.loads && needs.install.is_empty(), "{needs}");
        assert!(needs.notes[0].ends_with(&format!("a.jar!/{folder}/libapp.so.")), "{needs}");
    }
}

#[test]
fn the_build_for_the_cpu_alone_is_a_no_until_the_advice_is_followed() {
    let shop = Workshop::new();
    let (setting, jar) = (image_with(&shop, ""), three_builds(&shop));
    let refused = try_needs(&setting, &jar).unwrap();
    assert!(!refused.loads && refused.problems[0].contains("only the build for the CPU loads"));
    let options = refused.problems[0].trim_end_matches('.').split("--ignore ").skip(1);
    let ignore = options.map(|option| option.trim().trim_matches('\'').to_owned()).collect();
    let accepted = try_needs(&Setting { ignore, ..setting }, jar).unwrap();
    assert!(accepted.loads, "{accepted}");
}

#[test]
fn a_build_that_holds_its_runtime_is_known_for_cuda_by_its_gpu_code() {
    let shop = Workshop::new();
    shop.library("a/libapp.so", "", "");
    shop.with_code("b/libapp.so", "sm_80", "libabsent.so");
    assert!(!needs(shop.jar("a.jar", "a/libapp.so b/libapp.so")).loads);
}

#[test]
fn half_of_one_build_and_half_of_another_are_no_whole() {
    let shop = Workshop::new();
    for (name, need) in
        [("a/libx.so", ""), ("a/liby.so", "libno.so"), ("b/libx.so", "libno.so"), ("b/liby.so", "")]
    {
        shop.library(name, need, "");
    }
    assert!(!needs(shop.jar("a.jar", "a/libx.so a/liby.so b/libx.so b/liby.so")).loads);
    assert!(needs(shop.jar("b.jar", "a/libx.so b/libx.so")).loads);
    assert!(!needs(shop.jar("b.whl", "a/libx.so b/libx.so")).loads, "a wheel has no alternatives");
}

#[test]
fn each_machine_of_a_fleet_takes_the_build_that_suits_it() {
    let shop = Workshop::new();
    shop.with_code("12/libapp.so", "sm_60", "libcudart.so.12");
    shop.with_code("13/libapp.so", "sm_90", "libcudart.so.13");
    let jar = shop.jar("a.jar", "12/libapp.so 13/libapp.so");
    let both = check(&jar, &[machine("6.0/12.4", None), machine("9.0/13.0", None)]);
    assert!(both.passes && both.libraries.iter().all(|row| row.gpus.len() == 1), "{both:#?}");
    assert!(!check(&jar, &[machine("9.0/12.4", None)]).passes);
}

#[test]
fn an_optional_library_counts_only_if_it_is_named() {
    let shop = Workshop::new();
    shop.library("libonnxruntime.so", "", "");
    let provider = shop.library("libonnxruntime_providers_tensorrt.so", "libnvinfer.so.99", "");
    let whole = needs(shop.jar("a.jar", "libonnxruntime.so libonnxruntime_providers_tensorrt.so"));
    assert!(whole.loads && whole.notes[0].contains("is optional"), "{whole}");
    assert!(!needs(provider).libraries[0].loads);
}

#[test]
fn cudnn_needs_the_parts_that_it_opens_later() {
    let shop = Workshop::new();
    let library = shop.library("libx.so", "libcudnn.so.8", "");
    let parts = "libcudnn.so.8 libcudnn_ops_infer.so.8 libcudnn_adv_infer.so.8";
    let text = try_needs(&image_with(&shop, parts), &library).unwrap().to_string();
    assert!(text.contains("missing  libcudnn_cnn_infer.so.8, for libcudnn.so.8"), "{text}");
    assert!(try_needs(&image_with(&shop, "libcudnn_cnn_infer.so.8"), library).unwrap().loads);
}
