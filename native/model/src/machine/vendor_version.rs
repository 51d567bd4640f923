//! Versions in whatever numbering a vendor chose.

use std::fmt;

/// Two to four dotted numbers, as the vendor spelt them. Each fits a Java `int`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VendorVersion(String);

impl VendorVersion {
    /// The version that `text` starts with. A version later in the text is not looked for, since it
    /// is more often that of a compiler or of the API than the one that is wanted.
    pub fn leading(text: &str) -> Option<Self> {
        let text = text.trim_start();
        let end = text.find(|c: char| c != '.' && !c.is_ascii_digit()).unwrap_or(text.len());
        let numbers: Vec<&str> =
            text[..end].split('.').take_while(|number| !number.is_empty()).take(4).collect();
        let fits = numbers.len() >= 2 && numbers.iter().all(|number| number.len() <= 9);
        fits.then(|| Self(numbers.join(".")))
    }
}

impl fmt::Display for VendorVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

crate::stored_as_text!(VendorVersion, Self::leading);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn vendors_text_gives_its_leading_numbers_or_nothing() {
        for (text, version) in [
            ("580.178.04", Some("580.178.04")),
            ("5.0+debian", Some("5.0")),
            (" 3581.0 (HSA1.1,LC)", Some("3581.0")),
            ("23.17.26241.33", Some("23.17.26241.33")),
            ("2023.16.7.0.21_160000", Some("2023.16.7.0")),
            ("1.13@5776728", Some("1.13")),
            ("1.2.", Some("1.2")),
            ("2023.Q3.1 (LLPC)", None),
            ("OpenCL 2.0 QUALCOMM build: Compiler E031.37.12.01", None),
            ("1.99999999999", None),
            ("1..2", None),
            ("\u{663}.\u{660}", None),
            ("", None),
        ] {
            assert_eq!(
                VendorVersion::leading(text).map(|found| found.0).as_deref(),
                version,
                "{text}"
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn version_is_a_prefix_made_of_ints(text in "[0-9. ]{0,24}\\PC{0,6}") {
            if let Some(VendorVersion(version)) = VendorVersion::leading(&text) {
                prop_assert!(text.trim_start().starts_with(&version));
                prop_assert!((2..=4).contains(&version.split('.').count()));
                prop_assert!(version.split('.').all(|number| number.parse::<i32>().is_ok()));
            }
        }
    }
}
