//! [`CudaVersion`], such as 12.4, and [`DriverRelease`], such as 580.178.04: two numberings that
//! must not be mixed up.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

/// Text that is not the kind of value that was asked for.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {expected}")]
pub struct ParseError {
    text: String,
    expected: &'static str,
}

impl ParseError {
    pub(crate) fn new(text: &str, expected: &'static str) -> Self {
        Self { text: text.to_owned(), expected }
    }
}

/// Splits `12.4.1` into at most `N` numbers and pads them with zeros.
fn dotted<const N: usize>(text: &str, most_digits: usize) -> Option<[u32; N]> {
    let mut numbers = [0; N];
    for (index, part) in text.split('.').enumerate() {
        if part.len() > most_digits || !part.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        *numbers.get_mut(index)? = part.parse().ok()?;
    }
    Some(numbers)
}

/// The version of a toolkit or runtime, or the newest version that a driver supports. 12.4 equals
/// 12.4.0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CudaVersion {
    /// The 12 of 12.4.1.
    pub major: u32,
    /// The 4 of 12.4.1.
    pub minor: u32,
    /// The 1 of 12.4.1; 0 where the source gives none.
    pub patch: u32,
}

impl CudaVersion {
    /// The version `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor, patch: 0 }
    }

    /// The version without its patch: 12.4 for 12.4.1. The tables of drivers and targets are keyed
    /// by this.
    pub const fn without_patch(self) -> Self {
        Self::new(self.major, self.minor)
    }

    /// Decodes CUDA's `1000 * major + 10 * minor`.
    pub const fn decode(encoded: u32) -> Self {
        Self::new(encoded / 1000, encoded % 1000 / 10)
    }

    /// Encodes as `1000 * major + 10 * minor`, which has no room for the patch.
    pub const fn encode(self) -> u32 {
        self.major * 1000 + self.minor * 10
    }
}

impl FromStr for CudaVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match dotted(text.trim(), 3) {
            // A major of 100 or more is a driver release in the wrong place.
            Some([major @ 1..100, minor @ 0..100, patch]) => Ok(Self { major, minor, patch }),
            _ => Err(ParseError::new(text, "a CUDA version such as 12.4 or 12.4.1")),
        }
    }
}

impl fmt::Display for CudaVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        if self.patch != 0 {
            write!(f, ".{}", self.patch)?;
        }
        Ok(())
    }
}

/// A release of NVIDIA's driver, such as 580.178.04. Compares as numbers and prints as spelt.
#[derive(Debug, Clone)]
pub struct DriverRelease {
    numbers: [u32; 4],
    spelling: String,
}

impl DriverRelease {
    /// The 580 of 580.178.04.
    pub fn branch(&self) -> u32 {
        self.numbers[0]
    }
}

impl FromStr for DriverRelease {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let spelling = text.trim();
        // A Jetson's module can have the board's release, such as 35.3.1. Any other first number
        // under 100 is a CUDA version, or the 1.1 of Jetson's libcuda.so.1.1.
        let lowest = if spelling.split('.').count() == 3 { 30 } else { 100 };
        match dotted::<4>(spelling, 6) {
            Some(numbers @ [first, ..]) if first >= lowest => {
                Ok(Self { numbers, spelling: spelling.to_owned() })
            }
            _ => Err(ParseError::new(text, "a driver release such as 580.178.04")),
        }
    }
}

impl PartialEq for DriverRelease {
    fn eq(&self, other: &Self) -> bool {
        self.numbers == other.numbers
    }
}

impl Eq for DriverRelease {}

impl PartialOrd for DriverRelease {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for DriverRelease {
    fn cmp(&self, other: &Self) -> Ordering {
        self.numbers.cmp(&other.numbers)
    }
}

impl fmt::Display for DriverRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelling)
    }
}

// A saved report is read more leniently than `parse` reads, since a driver may report a version
// that would be refused from a person. It must still fit an `int` once it is encoded.
crate::stored_as_text!(CudaVersion, |text| match dotted(text, 7)? {
    [major @ ..=2_147_483, minor @ ..100, patch] => Some(Self { major, minor, patch }),
    _ => None,
});
crate::stored_as_text!(DriverRelease, |text| text.parse().ok());

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        let version = |text: &str| text.parse::<CudaVersion>().unwrap();
        assert!(version("12.10") > version("12.9"));
        assert_eq!(version("12.4"), version("12.4.0"));
        assert_eq!(CudaVersion::decode(12_090), version("12.9"));
    }

    #[test]
    fn release_keeps_its_leading_zeros() {
        let release: DriverRelease = "580.178.04\n".parse().unwrap();
        assert_eq!(release.to_string(), "580.178.04");
        assert!(release > "580.95.05".parse().unwrap());
    }

    #[test]
    fn one_numbering_is_refused_as_the_other() {
        assert!("580.65".parse::<CudaVersion>().is_err());
        assert!("12.4".parse::<DriverRelease>().is_err());
        assert!("12.4.1".parse::<DriverRelease>().is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whatever_parses_survives_printing(text in "[0-9. +-]{0,9}|\\PC{0,9}") {
            if let Ok(version) = text.parse::<CudaVersion>() {
                prop_assert_eq!(version.to_string().parse(), Ok(version));
            }
            if let Ok(release) = text.parse::<DriverRelease>() {
                prop_assert_eq!(release.to_string(), text.trim());
            }
        }
    }
}
