//! Fuzzes the reader of DLLs: any bytes must give either an error or a list of DLLs in which each
//! unmet need has a remedy.
#![no_main]

use gpufacts_inspect::Judge;
use gpufacts_inspect::needs::Status;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(needs) = Judge::on_bare_windows().unwrap().needs_of_bytes("k.dll", bytes) else {
        return;
    };
    for need in needs.libraries.iter().flat_map(|library| &library.needs) {
        let is_met = matches!(need.status, Status::Found | Status::Bundled);
        assert_eq!(is_met, need.remedy.is_none());
    }
    assert!(!needs.to_string().contains('\x1b'));
});
