use serde_json::json;

use super::*;
use crate::doctor::{Code, Diagnosis};
use crate::fixtures::reports::{BROKEN, HEALTHY, SICK, cu_init_returned, healthy_but, stalled};
use crate::report::{parse, text};

fn codes(machine: &Machine) -> Vec<Code> {
    Diagnosis::of(machine).findings.iter().map(|finding| finding.code).collect()
}

fn variable_after(system: &str, name: &str, value: &str) -> String {
    let machine =
        healthy_but(&[("/system", json!(system)), (&format!("/variables/{name}"), json!(value))]);
    without_numbers(redact(&machine).unwrap().variable(name).unwrap())
}

fn message_after(message: &str) -> String {
    let clean = redact(&healthy_but(&[("/vulkan/message", json!(message))])).unwrap();
    without_numbers(&clean.vulkan.failure().unwrap().message)
}

/// The text with a question mark for each placeholder.
fn without_numbers(text: &str) -> String {
    let pieces = text.split("name").enumerate();
    let bare =
        pieces.map(|(at, it)| if at == 0 { it } else { it.trim_start_matches(char::is_numeric) });
    bare.collect::<Vec<_>>().join("?")
}

#[test]
fn only_names_that_are_the_systems_or_nvidias_stay_in_a_path() {
    for (path, expected) in [
        ("/scratch/jdoe/moonshot", "/?/?/?"),
        ("/scratch/jdoe/cuda-12.4/lib64:moonshot:.", "/?/?/cuda-12.4/lib64:?:."),
        ("/home/123456/x123456/12.4/10.1.2.3/cuda-moonshot", "/home/?/?/12.4/?/?"),
        (r"/home/CORP\erin/Jane Doe/é", r"/home/?\?/?/?"),
        ("\"/opt/acme/cuda/\" ", "\"/opt/?/cuda/\" "),
    ] {
        assert_eq!(variable_after("linux", "LD_LIBRARY_PATH", path), expected);
    }
    let preloaded =
        variable_after("linux", "LD_PRELOAD", "libacme.so /x/libcuda.so.1 libcuda.so.acme");
    assert_eq!(preloaded, "? /?/libcuda.so.1 ?");
    let toolkit = r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.4";
    assert_eq!(variable_after("windows", "CUDA_PATH", toolkit), toolkit);
    let own = variable_after("windows", "CUDA_PATH", r"D:\Users\Jane Doe\cuda;\\files\moonshot");
    assert_eq!(own, r"D:\Users\?\cuda;\\?\?");
}

#[test]
fn paths_in_a_message_are_found_and_its_other_words_stay() {
    for (message, expected) in [
        ("no loader in /home/alice.", "no loader in /home/?."),
        (
            "no loader (/a/my project/libvulkan.so.1: too short)",
            "no loader (/?/?/libvulkan.so.1: too short)",
        ),
        ("moonshot/libcuda.so.1: Input/output error", "?/libcuda.so.1: Input/output error"),
        ("libacme.so.2: cannot open it", "?: cannot open it"),
        ("is a link to moon shot, which does not exist", "is a link to ?, which does not exist"),
        ("is \"moonshot:/a, b\", which cannot be found", "is \"?:/?\", which cannot be found"),
        (r#"is "\\Users\\Jane\\"; the slash"#, r#"is "\\Users\\?\\"; the slash"#),
        (
            "`install nvidia /bin/false` in /etc/modprobe.d/acme.conf",
            "`install nvidia /bin/false` in /etc/modprobe.d/?",
        ),
        ("reading /mnt/moon shot did not return", "reading /mnt/? did not return"),
    ] {
        assert_eq!(message_after(message), expected);
    }
}

#[test]
fn marks_in_a_name_do_not_end_a_path_that_only_a_message_has() {
    for name in [
        "Doe, Jane",
        "x: moon v2",
        "a; b",
        "cuda, Jane",
        "12.4 moon",
        "lib and moon",
        "a \"b\" c",
        "a`b c",
    ] {
        for sentence in [
            "names /opt/{}, which holds no toolkit",
            "is a link to /opt/{}/libcuda.so.5, which does not exist",
            "is a link to {}, which does not exist",
            "reading /mnt/{} did not return",
            "/opt/{}/libcuda.so.1: file too short",
            "/opt/{} has no .icd file",
            "no platform from /opt/{}/libcuda.so.1, /opt/{}",
            "in the chosen toolkit, /opt/{}. Install one, or set CUDA_HOME",
        ] {
            let expected = without_numbers(&sentence.replace("{}", "name1"));
            assert_eq!(message_after(&sentence.replace("{}", name)), expected);
        }
    }
}

#[test]
fn no_name_and_no_uuid_is_left_anywhere() {
    let note = json!([{"subject": "CUDA_HOME", "problem": "names /gpfs/Doe, Jane, which holds no toolkit"}]);
    let machine = healthy_but(&[
        ("/variables/CUDA_ROOT", json!("/gpfs/Doe, Jane")),
        ("/variables/CUDA_VISIBLE_DEVICES", json!("GPU-3f9c88e1,GPU-3f9c1b2a-77d0")),
        ("/toolkits/value/notes", note),
        ("/runtime", stalled("path", "/net/node-7/moonshot")),
    ]);
    let clean = redact(&machine).unwrap();
    let saved = text(&clean).unwrap();
    for secret in "alice Doe Jane gpfs moonshot node-7 cluster 3f9c 77d0 5a6b7c8d9e0f".split(' ') {
        assert!(!saved.contains(secret), "{secret} in {saved}");
    }
    let first = clean.visible()[0].uuid.to_string();
    assert!(clean.statuses.contains_key(&first) && clean.cards()[0].uuid == first);
    let prefixes: Vec<&str> = clean.variable("CUDA_VISIBLE_DEVICES").unwrap().split(',').collect();
    assert!(first.starts_with(prefixes[1]) && !first.starts_with(prefixes[0]));
    let root = &clean.toolkits.found().unwrap().toolkits[0].root;
    assert_eq!(root.to_str(), clean.variable("CUDA_HOME"), "equal paths stay equal");
}

#[test]
fn a_real_machines_ordinary_paths_and_names_stay() {
    let saved = include_str!("../../../../../tests/reports/v1-h100.json");
    let machine = parse(saved.replace("H100 80GB", "H100/80GB").as_bytes()).unwrap();
    let clean = text(&redact(&machine).unwrap()).unwrap();
    assert_eq!(clean.replace("/opt/name1/", "/opt/torch/"), text(&machine).unwrap());
}

#[test]
fn a_folder_named_as_a_word_of_the_format_changes_no_finding() {
    let hidden = healthy_but(&[
        ("/cuda", cu_init_returned(100)),
        ("/variables/CUDA_VISIBLE_DEVICES", json!("GPU-3f9c0000")),
    ]);
    for report in [BROKEN, HEALTHY, SICK, &text(&hidden).unwrap()] {
        for word in ["found", "driver", "compat", "link", "a link", "so", "550", "process", "é"] {
            let machine = parse(report.replace("alice", word).as_bytes()).unwrap();
            let clean = redact(&machine).unwrap();
            assert_eq!(codes(&clean), codes(&machine), "{word}");
            assert_eq!(clean.library_release(), machine.library_release(), "{word}");
        }
    }
}
