//! Fuzzes the reader of ELF libraries: any bytes must give either an error or an answer in which
//! each need that blocks a library has a remedy.
#![no_main]

use gpufacts_inspect::Judge;
use gpufacts_inspect::needs::Setting;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The judge searches for the libraries that the input names. An empty image as the root keeps
    // that search away from this machine's files.
    let image = std::env::temp_dir().join("gpufacts-fuzz-image");
    std::fs::create_dir_all(image.join("usr")).unwrap();
    let setting = Setting { root: Some(image), ..Setting::default() };
    let judge = Judge::new(&setting, &|_, _, _| ()).unwrap();
    if let Ok(needs) = judge.needs_of_bytes("k.so", bytes) {
        assert!(!needs.to_string().contains('\x1b'));
        for need in needs.libraries.iter().flat_map(|library| &library.needs) {
            assert!(!need.blocks || !needs.loads && need.remedy.is_some());
        }
    }
});
