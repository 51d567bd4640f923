//! Damages one file of a passing application at a time, and holds the gate to `dlopen`.

use std::fs;
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::TestRunner;

use super::*;

/// Exits with 1 if the loader refuses the file.
const OPENER: &str =
    "#include <dlfcn.h>\nint main(int count, char** paths) { return !dlopen(paths[1], RTLD_NOW); }";
const ELF_HEADER_BITS: usize = 64 * 8;

fn passes(shop: &Workshop) -> bool {
    let judge = Judge::new(&plain(), &|_, _, _| ()).unwrap();
    let (paths, targets) = ([shop.at("app")], [machine("9.0/13.0", None)]);
    judge.check(&paths, &targets, Strictness::default(), &|_, _, _| ()).is_ok_and(|it| it.passes)
}

/// The ways to damage a whole file: it is cut, emptied or replaced.
fn ruins(whole: &[u8], cut: usize) -> [Vec<u8>; 4] {
    [whole[..cut].to_vec(), Vec::new(), b"<html>404</html>".to_vec(), vec![0; whole.len()]]
}

/// Set `GPUFACTS_TEST_FLIPS` to flip more than a sample of the later bits of each header.
#[test]
fn the_gate_never_passes_where_dlopen_refuses() {
    let shop = Workshop::new();
    shop.write("open.c", OPENER);
    let opener = shop.cc("open", "open.c -ldl");
    let needed = shop.coded("app/libdep.so", "void dep() {}", "");
    shop.coded("app/libtop.so", "void top() { dep(); }", "app/libdep.so -Wl,-rpath,$ORIGIN");
    let lone = shop.coded("app/liblone.so", "void lone() {}", "");
    let kernels = shop.with_code("app/libkernels.so", "sm_90", "");
    shop.jar("app/more.jar", "app/liblone.so");
    assert!(passes(&shop));

    let mut random = TestRunner::new(crate::seeded()).new_rng();
    let (has_all, mut refused) = (std::env::var_os("GPUFACTS_TEST_FLIPS").is_some(), 0);
    for file in [lone, needed, kernels] {
        let whole = fs::read(&file).unwrap();
        let flip = |bit: usize| {
            let mut bytes = whole.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        };
        let ruined = ruins(&whole, random.next_u32() as usize % 4096);
        let bits = (0..ELF_HEADER_BITS).filter(|_| has_all || random.next_u32().is_multiple_of(6));
        for (at, damaged) in ruined.into_iter().chain(bits.map(flip)).enumerate() {
            fs::write(&file, &damaged).unwrap();
            if !Command::new(&opener).arg(&file).output().unwrap().status.success() {
                assert!(
                    !passes(&shop),
                    "damage {at} of {file:?}: {:x?}",
                    &damaged[..damaged.len().min(64)]
                );
                refused += 1;
            }
        }
        fs::write(&file, whole).unwrap();
    }
    println!("dlopen refused {refused} damaged files");
    assert!(refused > 50 && passes(&shop));

    let whole = fs::read(shop.at("app/more.jar")).unwrap();
    for damaged in ruins(&whole, random.next_u32() as usize % whole.len()) {
        shop.write("app/more.jar", damaged);
        assert!(!passes(&shop));
    }
}
