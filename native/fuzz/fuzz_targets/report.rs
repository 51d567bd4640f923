//! Fuzzes the reader of saved reports: any bytes must give either an error or a `Machine` that
//! every rule can judge and that can be saved again.

#![no_main]

use gpufacts_model::machine::Api;
use gpufacts_model::report;
use gpufacts_model::{Conditions, Diagnosis, Listing, Offer, Survey};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(machine) = report::parse(bytes) else { return };
    assert!(!Diagnosis::of(&machine).to_string().contains(|c: char| c.is_control() && c != '\n'));
    Listing::of(&machine, &Api::ALL);
    Offer::of(&machine, Conditions { minimum: None, healthy: true });
    Survey::of(&machine, &["0".to_owned()]);
    if let Ok(redacted) = report::redact(&machine) {
        Diagnosis::of(&redacted);
    }
    report::parse(report::text(&machine).expect("it is saved").as_bytes()).expect("it opens again");
});
