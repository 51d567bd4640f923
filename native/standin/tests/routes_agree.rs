//! Tests that whenever NVML's shortcut gives a compute capability, the driver gives the same one.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used)]

mod common;

use std::cell::Cell;
use std::{env, fs};

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

const TEST: &str = "whenever_the_shortcut_answers_the_driver_agrees";
const IN_CHILD: &str = "ROUTES_AGREE_CHILD";
const KERNEL_RELEASE: &str = "580.178.04";

#[derive(Debug)]
struct Case {
    gpus: Vec<String>,
    library_release: &'static str,
    stub: bool,
    /// A failure of `cuInit` of which the shortcut can see no sign.
    unseen_failure: Option<i32>,
    visible: Option<String>,
    order: Option<&'static str>,
}

fn gpu() -> impl Strategy<Value = String> {
    let capability = prop_oneof![8 => Just("9.0"), 1 => Just("6.1"), 1 => Just("8.6")];
    let quirk = select(&[
        "mig 0",
        "mig 2",
        "speed 999",
        "fail nvmlDeviceGetHandleByIndex_v2 4",
        "fail nvmlDeviceGetCudaComputeCapability 15",
        "fail nvmlDeviceGetMigMode 999",
        "fail nvmlDeviceGetUUID 999",
    ]);
    (capability, weighted(0.15, quirk))
        .prop_map(|(capability, quirk)| format!("gpu {capability}\n{}\n", quirk.unwrap_or("")))
}

fn cases() -> impl Strategy<Value = Case> {
    let entry = prop_oneof![
        4 => "[0-3]",
        2 => "GPU-51a70[0-3]00(-5151-5151-5151-515151515151)?",
        1 => "|all|-1| 0|0a|00|\"0\"|GPU-|GPU-51a7|MIG-51a70001",
    ];
    let list = prop::collection::vec(entry, 1..4).prop_map(|entries| entries.join(","));
    (
        prop::collection::vec(gpu(), 0..4),
        prop_oneof![9 => Just(KERNEL_RELEASE), 1 => Just("580.95.05")],
        prop::bool::weighted(0.05),
        weighted(0.05, select(&[802, 999])),
        weighted(0.6, list),
        weighted(0.3, select(&["PCI_BUS_ID", "FASTEST_FIRST", "pci_bus_id", ""])),
    )
        .prop_map(|(gpus, library_release, stub, unseen_failure, visible, order)| Case {
            gpus,
            library_release,
            stub,
            unseen_failure,
            visible,
            order,
        })
}

/// Returns what the shortcut and then the driver said.
fn ask(case: &Case) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let this = env::current_exe().unwrap();
    let standin = this.with_file_name("libgpufacts_standin.so");
    let library = format!("libcuda.so.{}", case.library_release);
    fs::copy(&standin, file(&library)).unwrap();
    fs::copy(&standin, file("libnvidia-ml.so.1")).unwrap();
    std::os::unix::fs::symlink(library, file("libcuda.so.1")).unwrap();

    let failure = match (case.stub, case.library_release, case.unseen_failure) {
        (true, ..) => "fail cu* 34\n".to_owned(),
        (_, KERNEL_RELEASE, None) => String::new(),
        (_, KERNEL_RELEASE, Some(code)) => format!("fail cuInit {code}\n"),
        _ => "fail cuInit 803\n".to_owned(),
    };
    fs::write(file("machine.txt"), failure + &case.gpus.concat()).unwrap();

    let mut child = common::child(TEST);
    child.env(IN_CHILD, "1");
    child.env("LD_LIBRARY_PATH", folder.path()).env("GPUFACTS_SKIP_KERNEL_FILES", "1");
    child.envs(case.visible.iter().map(|list| ("CUDA_VISIBLE_DEVICES", list)));
    child.envs(case.order.map(|order| ("CUDA_DEVICE_ORDER", order)));
    common::answers_of(&mut child)
}

#[test]
fn whenever_the_shortcut_answers_the_driver_agrees() {
    if env::var_os(IN_CHILD).is_some() {
        return common::answer_as_child();
    }
    let answered = Cell::new(0);
    let outcome = common::seeded_runner(500).run(&cases(), |case| {
        let (shortcut, driver) = ask(&case);
        if shortcut != "doubt" {
            answered.set(answered.get() + 1);
            let expected = case.unseen_failure.map_or(shortcut, |code| format!("error {code}"));
            prop_assert_eq!(driver, expected);
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(answered.get() >= 50, "the shortcut answered only {} cases", answered.get());
}
