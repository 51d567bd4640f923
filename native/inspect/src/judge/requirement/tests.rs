//! The rules of a requirement. The Java tests cover the items that need a described card.

use proptest::prelude::*;

use super::*;
use crate::fatbin::tests::parse_gpu;

fn on(gpus: &str) -> Equipment {
    Equipment { kinds: gpus.split(' ').map(parse_gpu).collect(), ..Equipment::default() }
}

fn unmet(text: &str, gpus: &str) -> String {
    text.parse::<Requirement>().unwrap().unmet(&on(gpus)).join("\n")
}

#[test]
fn a_build_is_judged_as_its_files_would_be() {
    for (text, gpus, reason) in [
        ("cuda=12.4, sm_80", "8.6/12.2", ""),
        ("cuda=12.4, compute_80", "9.0/12.4", ""),
        ("cuda=12.6, compute_80", "9.0/12.5", ""),
        ("cuda=12.4, compute_80", "9.0/12.2", "PTX 8.4"),
        ("cuda=13, sm_75", "7.5/12.2", "Install driver 580"),
        ("cuda=13.0", "6.0/13.0", "capability 6.0 is 12.9"),
        ("sm_90a", "10.0/13.0", "no code for 10.0"),
        ("capability>=7.5", "9.0/13.0 6.1/13.0", "capability is 6.1"),
        ("capability>=8", "7.5/13.0", "one of 8.0 or higher"),
        ("capability>=12", "10.0/13.0", "one of 12.0 or higher"),
        ("capability>=86", "8.0/13.0", "one of 8.6 or higher"),
        ("BF16, tensor cores", "8.0/13.0", ""),
        ("fp8", "8.6/13.0", "8.9 or higher"),
    ] {
        let found = unmet(text, gpus);
        assert!(found.contains(reason) && found.is_empty() == reason.is_empty(), "{text}: {found}");
    }
}

#[test]
fn what_is_not_known_is_not_met() {
    for text in ["memory>=1GiB", "gpus>=2", "driver>=535", "tensor_cores"] {
        assert!(!unmet(text, "7.5/13.0").is_empty(), "{text}");
    }
}

#[test]
fn the_best_build_has_the_closest_code() {
    let builds =
        ["cuda=12.4, sm_60, sm_80, compute_90", "cuda=12.8, sm_80, sm_120", "cuda=13.0, sm_86"];
    let builds = builds.map(|text| text.parse().unwrap());
    for (gpu, best) in [
        ("6.0/13.0", Some(0)),
        ("12.0/13.0", Some(1)),
        ("8.6/13.0", Some(2)),
        ("8.6/12.4", Some(0)),
        ("5.2/12.4", None),
    ] {
        assert_eq!(Requirement::best(&builds, &on(gpu)), best, "{gpu}");
    }
    let without_targets = ["cuda=12.4", "cuda=12.8"].map(|text| text.parse().unwrap());
    assert_eq!(Requirement::best(&without_targets, &on("12.0/13.0")), Some(1));
}

#[test]
fn an_unknown_item_is_refused_by_name() {
    for item in [
        "bf17",
        "memory>=16",
        "memory>=-1GiB",
        "capability=8",
        "cuda>=12",
        "cuda=535",
        "gpus>=0",
        "driver>=12.4",
        "cuda=11.8",
    ] {
        let error = format!("cuda=12.4, {item}").parse::<Requirement>().unwrap_err();
        assert!(error.to_string().contains(&format!("{item:?}")), "{error}");
    }
    assert!(" , ".parse::<Requirement>().is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn case_and_spaces_do_not_matter(changes in proptest::collection::vec(0..4, 64)) {
        let plain = "cuda=12.4,sm_90a,compute_80,memory>=1.5gib,driver>=535,bf16";
        let change = |(c, how): (char, i32)| match how {
            0 => c.to_ascii_uppercase().to_string(),
            1 => format!(" {c}\r\n"),
            _ => c.to_string(),
        };
        let changed: String = plain.chars().zip(changes).map(change).collect();
        prop_assert_eq!(changed.parse::<Requirement>().unwrap(), plain.parse().unwrap());
    }

    #[test]
    fn no_text_panics(text in "((cuda=|sm_|compute_|memory>=|gpus>=|driver>=)[0-9.]{0,6}(a|f|gib|é)?,?){1,3}") {
        if let Ok(requirement) = text.parse::<Requirement>() {
            prop_assert!(requirement.unmet(&on("9.0/13.0")).iter().all(|reason| reason.ends_with('.')));
        }
    }
}
