//! Tests `needs` on archives, images and the running process, and its advice for each kind of
//! fault.

use super::workshop::{Workshop, for_another_cpu};
use super::{judge, need, plain, remedy};
use crate::explain;
use crate::needs::{Setting, Status};

/// An image has none of this machine's toolkits, so the advice is the same everywhere.
fn image(shop: &Workshop) -> Setting {
    shop.library("image/usr/lib64/libc.so.6", "", "");
    Setting { root: Some(shop.at("image")), ..plain() }
}

#[test]
fn missing_libraries_are_summed_up_by_product() {
    let shop = Workshop::new();
    let names = "libcublas.so.12 libcublasLt.so.12 libcudnn.so.9 libcufft.so.11 libcurand.so.10";
    let needs = judge(&image(&shop), shop.library("libx.so", names, ""));
    let products: Vec<_> =
        needs.install.iter().map(|it| (&*it.product, it.libraries.len())).collect();
    assert_eq!(products, [("CUDA 12", 4), ("cuDNN 9", 1)]);
    let pip = "`pip install nvidia-cublas-cu12 nvidia-cufft-cu12 nvidia-curand-cu12`";
    assert!(needs.install[0].remedy.contains(pip), "{needs}");
    assert!(remedy(&needs, "libcudnn.so.9").contains("apt install libcudnn9-cuda-12"));
}

#[test]
fn a_library_of_one_minor_release_decides_the_toolkit_for_all() {
    let shop = Workshop::new();
    let setting = image(&shop);
    shop.library("image/usr/lib64/libcudart.so.10.2", "", "");
    for (names, conda) in [
        ("libcublas.so.10 libcudart.so.10.1 libcurand.so.10", "cudatoolkit=10.1`"),
        ("libcudart.so.11.0 libnvrtc.so.11.1", "cudatoolkit=11.1 cuda-version=11`"),
    ] {
        let needs = judge(&setting, shop.library("libx.so", names, ""));
        let [install] = &needs.install[..] else { panic!("{needs}") };
        assert!(install.remedy.contains(&format!("-c conda-forge {conda}")), "{needs}");
        assert!(!install.remedy.contains("pip"), "{needs}");
        assert!(!install.remedy.contains("for CUDA 10, and the machine has CUDA 10"), "{needs}");
    }
}

#[test]
fn a_build_for_another_cuda_major_is_called_that() {
    let shop = Workshop::new();
    shop.library("image/usr/local/cuda-12.4/lib64/libcublas.so.12", "", "");
    let needs = judge(&image(&shop), shop.library("libx.so", "libcublas.so.11", ""));
    let start = "This is a build for CUDA 11, and the machine has CUDA 12.";
    assert!(remedy(&needs, "libcublas.so.11").starts_with(start), "{needs}");
}

#[test]
fn a_copy_out_of_the_loaders_reach_is_named_as_the_image_spells_it() {
    let shop = Workshop::new();
    let folder = "/opt/venv/lib/python3.12/site-packages/nvidia/nccl/lib";
    shop.library(&format!("image{folder}/libnccl.so.2"), "", "");
    let (setting, library) = (image(&shop), shop.library("libx.so", "libnccl.so.2", ""));
    let needs = judge(&setting, &library);
    assert!(remedy(&needs, "libnccl.so.2").contains(&format!("in {folder}, which")), "{needs}");
    assert!(judge(&Setting { library_path: Some(folder.into()), ..setting }, library).loads);
}

#[test]
fn an_image_needs_no_driver_and_no_link_leads_out_of_it() {
    let shop = Workshop::new();
    let setting = image(&shop);
    shop.library("image/app/libx.so", "libcuda.so.1 libc.so.6", "");
    let needs = judge(&setting, "/app/libx.so");
    assert!(needs.loads && need(&needs, "libcuda.so.1").status == Status::Missing);
    let outside = shop.library("libdep.so", "", "");
    std::os::unix::fs::symlink(outside, shop.at("image/usr/lib64/libdep.so")).unwrap();
    assert!(!judge(&setting, shop.library("liby.so", "libdep.so", "")).loads);
}

#[test]
fn a_library_that_loads_without_the_driver_is_told_of_it() {
    let shop = Workshop::new();
    let setting = Setting { with: vec![shop.library("a/libcudart.so.12", "", "")], ..plain() };
    let needs = judge(&setting, shop.library("libx.so", "libcudart.so.12", ""));
    let has_driver = judge(&plain(), shop.library("liby.so", "libcuda.so.1", "")).loads;
    assert!(needs.loads);
    assert_eq!(needs.to_string().contains("Only the driver is missing"), !has_driver);
}

#[test]
fn an_old_glibc_calls_for_a_newer_distribution() {
    let shop = Workshop::new();
    let setting = image(&shop);
    shop.versioned("image/usr/lib64/libc.so.6", "GLIBC_2.17", "libx.so", "GLIBC_2.34");
    let needs = judge(&setting, shop.at("libx.so"));
    assert_eq!(need(&needs, "libc.so.6").status, Status::TooOld);
    assert!(remedy(&needs, "libc.so.6").contains("up to GLIBC_2.17. This needs a newer distrib"));
}

#[test]
fn a_new_glibc_refuses_an_executable_stack() {
    let shop = Workshop::new();
    let (setting, library) = (image(&shop), shop.library("libx.so", "", "-Wl,-z,execstack"));
    assert!(judge(&setting, &library).loads);
    shop.versioned("image/usr/lib64/libc.so.6", "GLIBC_2.41", "liby.so", "GLIBC_2.41");
    assert!(judge(&setting, library).libraries[0].problem.is_some());
}

#[test]
fn a_jar_supplies_its_nearest_sibling_and_passes_over_other_platforms() {
    let shop = Workshop::new();
    let library = shop.library("new/libx.so", "libdep.so", "");
    shop.library("old/libdep.so", "", "");
    shop.library("new/libdep.so", "", "");
    shop.library("new/libtrt.so", "libabsent.so", "");
    shop.library("musl/libx.so", "libc.musl-x86_64.so.1", "");
    shop.write("riscv/libx.so", for_another_cpu(&library));
    shop.write("win/x.dll", "MZ and so on");
    let own = "old/libdep.so new/libx.so new/libdep.so new/libtrt.so";
    let jar = shop.jar("x.jar", &format!("{own} musl/libx.so riscv/libx.so win/x.dll"));
    assert!(!judge(&plain(), &jar).loads);
    let needs = judge(&Setting { ignore: vec!["*trt*".into()], ..plain() }, jar);
    assert_eq!((needs.loads, needs.libraries.len(), needs.passed_over.len()), (true, 3, 4));
    let sibling = need(&needs, "libdep.so");
    assert_eq!(sibling.status, Status::Bundled);
    assert!(sibling.path.as_ref().unwrap().ends_with("x.jar!/new/libdep.so"));
    assert!(!judge(&plain(), shop.jar("windows.jar", "win/x.dll")).loads);
}

#[test]
fn builds_for_solaris_and_openbsd_do_not_fail_a_jar() {
    let shop = Workshop::new();
    shop.library("dragonfly/libx.so", "", "");
    shop.library("SunOS/libx.so", "libm.so.2", "");
    shop.library("x86_64-OpenBSD/libx.so", "libpthread.so.26.1", "");
    let needs = judge(
        &plain(),
        shop.jar("x.jar", "dragonfly/libx.so SunOS/libx.so x86_64-OpenBSD/libx.so"),
    );
    assert_eq!((needs.loads, needs.libraries.len(), needs.passed_over.len()), (true, 1, 2));
}

#[test]
fn a_sibling_without_a_soname_is_reached_only_through_origin() {
    let shop = Workshop::new();
    shop.library("x/libplain.so", "libdep.so", "");
    shop.library("x/libwheel.so", "libdep.so", "-Wl,-rpath,$ORIGIN/../x.libs");
    shop.link("x.libs/libdep.so", "nothing.o");
    assert!(judge(&plain(), shop.jar("a.whl", "x/libwheel.so x.libs/libdep.so")).loads);
    let needs = judge(&plain(), shop.jar("a.jar", "x/libplain.so x.libs/libdep.so"));
    assert!(remedy(&needs, "libdep.so").contains("-soname"), "{needs}");
}

#[test]
fn a_neighbour_on_disk_counts_only_if_it_is_loaded_first() {
    let shop = Workshop::new();
    let library = shop.library("lib/libx.so", "libdep.so", "");
    shop.library("lib/libdep.so", "", "");
    assert!(remedy(&judge(&plain(), &library), "libdep.so").contains("/lib, which the loader"));
    for first in [shop.at("lib"), shop.jar("dep.jar", "lib/libdep.so")] {
        let needs = judge(&Setting { with: vec![first], ..plain() }, &library);
        assert_eq!((needs.loads, need(&needs, "libdep.so").status), (true, Status::Bundled));
    }
}

#[test]
fn what_this_process_has_loaded_counts_even_when_its_file_is_gone() {
    let shop = Workshop::new();
    let library = shop.library("libx.so", "libresident.so.7", "");
    let first = shop.library("elsewhere/libresident.so.7", "", "");
    let here = Setting { in_this_process: true, ..plain() };
    assert!(!judge(&here, &library).loads);
    let _loaded = gpufacts_host::open_library(&first).unwrap();
    std::fs::remove_file(first).unwrap();
    assert!(judge(&here, &library).loads && !judge(&plain(), &library).loads);
}

#[test]
fn leaving_out_libraries_does_not_make_a_foreign_jar_load() {
    let shop = Workshop::new();
    let foreign = for_another_cpu(&shop.library("own/libtrt.so", "", ""));
    shop.write("other/libx.so", &foreign);
    shop.write("other/libtrt.so", &foreign);
    let setting = Setting { ignore: vec!["*trt*".into()], ..plain() };
    assert!(!judge(&setting, shop.jar("a.jar", "other/libx.so other/libtrt.so")).loads);
    assert!(!judge(&setting, shop.jar("b.jar", "other/libx.so own/libtrt.so")).loads);
}

#[test]
fn a_driver_that_lacks_one_library_is_not_called_missing() {
    let shop = Workshop::new();
    let driver = shop.library("driver/libcuda.so.1", "", "");
    let library_path = Some(driver.parent().unwrap().display().to_string());
    let library = shop.library("libx.so", "libnvidia-opticalflow.so.1", "");
    let needs = judge(&Setting { library_path, ..plain() }, library);
    let text = needs.to_string();
    // This machine may have a whole driver of its own.
    assert_eq!(text.contains("NVIDIA_DRIVER_CAPABILITIES"), !needs.loads, "{text}");
    assert!(!text.contains("Only the driver"), "{text}");
}

#[test]
fn the_footnote_names_only_the_managers_that_have_a_command() {
    let shop = Workshop::new();
    let needs = judge(&image(&shop), shop.library("libx.so", "libnvinfer.so.8", ""));
    assert!(!remedy(&needs, "libnvinfer.so.8").contains("pip"), "{needs}");
}

#[test]
fn a_library_that_the_system_preloads_counts_as_loaded() {
    let shop = Workshop::new();
    shop.library("image/opt/hidden/libfirst.so.1", "", "");
    let (image, library) = (image(&shop), shop.library("libx.so", "libfirst.so.1", ""));
    shop.write("image/etc/ld.so.preload", "# /opt/hidden/libfirst.so.1\n");
    assert!(!judge(&image, &library).loads);
    shop.write("image/etc/ld.so.preload", "/gone.so\t/opt/hidden/libfirst.so.1 # ours\n");
    assert!(judge(&image, &library).loads);
}

#[test]
fn a_needed_name_cannot_pose_as_a_command() {
    let shop = Workshop::new();
    let library = shop.library("libx.so", "lib`forged`$(y).so", "");
    let needs = judge(&image(&shop), library);
    let gone =
        explain(&["/no/`forged`.so: lib`forged`.so: cannot open shared object file".into()], None);
    for text in
        [needs.to_string(), needs.install[0].remedy.clone(), needs.obstacle().unwrap(), gone]
    {
        assert!(text.contains("forged") && !text.contains("`forged"), "{text}");
    }
}

#[test]
fn a_folder_for_the_library_path_is_quoted() {
    let shop = Workshop::new();
    shop.library("image/usr/local/cuda-12.4/targets/$(y)/lib/libcublas.so.12", "", "");
    let needs = judge(&image(&shop), shop.library("libx.so", "libcublas.so.12", ""));
    assert!(remedy(&needs, "libcublas.so.12").contains("/$(y)/lib', which"), "{needs}");
}
