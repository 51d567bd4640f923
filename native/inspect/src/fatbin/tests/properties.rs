//! Seeded property tests of the scan and the verdicts.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::samples::*;
use super::{library, names, verdict};
use crate::binary::inflate::Inflater;
use crate::binary::limits::ArchiveLimits;
use crate::binary::span::Span;
use crate::fatbin::{Library, Outcome, scan_bytes};

/// A description of containers, as `fatbin` takes it.
fn code() -> impl Strategy<Value = String> {
    let image =
        "sm_(75|80|86|90a?|10[013][af]?|120f?)(\\+zstd)?|compute_(75|86|90a?|100f?)@[789]\\.[0-5]";
    let container = vec(image, 1..5).prop_map(|images| images.join(" "));
    vec(container, 1..5).prop_map(|containers| containers.join(" | "))
}

fn file() -> impl Strategy<Value = Vec<u8>> {
    (code(), 0..4).prop_map(|(code, format)| match format {
        0 => fatbin(&code),
        1 => shared_library(&code),
        2 => dll(&code),
        _ => static_library(&[("a.o/", &shared_library(&code))]),
    })
}

fn damaged(mut bytes: Vec<u8>, changes: &[(Index, u8)]) -> Vec<u8> {
    changes.iter().for_each(|(at, flip)| *at.get_mut(&mut bytes) ^= flip);
    bytes
}

fn without_paths(libraries: Vec<Library>) -> Vec<Library> {
    libraries.into_iter().map(|library| Library { path: String::new(), ..library }).collect()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_targets_are_those_that_were_packed(code in code()) {
        let images = code.split(' ').filter(|&word| word != "|");
        let packed: BTreeSet<_> = images.filter_map(|image| image.split(['@', '+']).next()).collect();
        let found = library(&shared_library(&code));
        prop_assert_eq!(BTreeSet::from_iter(names(&found)), packed);
    }

    #[test]
    fn a_jar_changes_no_result_of_a_sound_or_damaged_file(
        file in file(),
        changes in vec(any::<(Index, u8)>(), 0..4),
        deflated: bool,
    ) {
        let file = damaged(file, &changes);
        let inside = scan_bytes("a.jar", &jar(deflated, &[("k", &file)]));
        match scan_bytes("k", &file) {
            Ok(found) => prop_assert_eq!(without_paths(inside.unwrap()), without_paths(found)),
            Err(_) => prop_assert!(inside.is_err() || inside.unwrap().is_empty()),
        }
    }

    #[test]
    fn damage_to_a_jar_is_an_error_or_changes_nothing(
        files in (file(), file()),
        change: (Index, u8),
        deflated: bool,
    ) {
        let archive = jar(deflated, &[("a.so", &files.0), ("b.so", &files.1)]);
        if let Ok(found) = scan_bytes("a.jar", &damaged(archive.clone(), &[change])) {
            let sound = scan_bytes("a.jar", &archive).unwrap();
            prop_assert_eq!(without_paths(found), without_paths(sound));
        }
    }

    #[test]
    fn a_new_enough_driver_loads_all_that_an_older_one_does(
        code in code(),
        gpu in "7\\.5|8\\.[069]|9\\.0|10\\.[013]|11\\.0|12\\.1",
        level in "1[123]\\.[0-9]",
    ) {
        let file = fatbin(&code);
        let (old, new) = (verdict(&file, &format!("{gpu}/{level}")), verdict(&file, &gpu));
        prop_assert!(new.containers.unusable <= old.containers.unusable);
        prop_assert!(new.outcome <= old.outcome);
        prop_assert!(old.remedy.is_some() || old.passes() && old.outcome != Outcome::Jit);
        let own = format!("sm_{}", gpu.replace('.', ""));
        let advises_own = old.remedy.is_some_and(|remedy| remedy.contains(&format!("code={own}")));
        prop_assert!(!advises_own || !names(&library(&file)).contains(&&*own));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, ..crate::seeded() })]

    #[test]
    fn a_deflated_entry_reads_the_same_in_any_order(
        len in 2usize << 20..4 << 20,
        reads in vec((any::<Index>(), 0..200_000usize), 20),
    ) {
        let (plain, limits) = (filler(len), ArchiveLimits::new());
        let packed = &miniz_oxide::deflate::compress_to_vec(&plain, 1)[..];
        let packed = Span::new(&packed, packed.len() as u64);
        let inflater = Inflater::new(packed, len as u64, &limits.inflated_bytes);
        for (at, most) in reads {
            let at = at.index(len);
            let read = Span::new(&inflater, len as u64).after(at as u64).head(most).unwrap();
            prop_assert!(read == plain[at..len.min(at + most)]);
        }
        prop_assert_eq!(inflater.checksum().unwrap(), crc32fast::hash(&plain));
    }
}
