//! Compute capabilities, and what `data/capabilities.txt` says of them.

use std::fmt;
use std::str::FromStr;

use crate::{CudaVersion, ParseError};

/// The version of an NVIDIA GPU's hardware, such as 9.0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComputeCapability {
    /// The 8 of 8.6.
    pub major: u16,
    /// The 6 of 8.6.
    pub minor: u16,
}

impl ComputeCapability {
    /// The capability `major.minor`, whether or not the table has it.
    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor }
    }

    /// Takes the pair that a driver reported, unless no GPU could have it.
    pub fn reported(major: i32, minor: i32) -> Option<Self> {
        let capability = Self::new(major.try_into().ok()?, minor.try_into().ok()?);
        (major > 0).then_some(capability)
    }

    /// The architecture's name, such as `Hopper`; `None` for a GPU newer than the table.
    pub fn architecture(self) -> Option<&'static str> {
        self.row().map(|row| row.architecture)
    }

    /// The first toolkit that compiles for it; `None` for a GPU newer than the table.
    pub fn first_toolkit(self) -> Option<CudaVersion> {
        self.row().map(|row| row.first_toolkit)
    }

    /// The last toolkit that compiles for it; `None` while the newest still does.
    pub fn last_toolkit(self) -> Option<CudaVersion> {
        self.row()?.last_toolkit
    }

    /// The capabilities in the table that this toolkit compiles for, as that toolkit numbers them.
    pub fn targets_of(toolkit: CudaVersion) -> impl Iterator<Item = Self> {
        let toolkit = toolkit.without_patch();
        let in_range = move |row: &Row| {
            row.first_toolkit <= toolkit && row.last_toolkit.is_none_or(|last| toolkit <= last)
        };
        table().filter(in_range).map(|row| row.capability)
    }

    /// Whether only GPUs that are part of a processor, and share its memory, have this capability.
    pub fn is_integrated(self) -> bool {
        let tegra = [(3, 2), (5, 3), (6, 2), (7, 2), (8, 7), (10, 1), (11, 0)];
        let gb10 = (12, 1);
        tegra.iter().chain([&gb10]).any(|&pair| pair == (self.major, self.minor))
    }

    /// The other number of the same hardware: CUDA 13 renamed Thor from 10.1 to 11.0.
    pub fn alias(self) -> Option<Self> {
        match (self.major, self.minor) {
            (10, 1) => Some(Self::new(11, 0)),
            (11, 0) => Some(Self::new(10, 1)),
            _ => None,
        }
    }

    fn row(self) -> Option<Row> {
        table().find(|row| row.capability == self)
    }
}

struct Row {
    capability: ComputeCapability,
    architecture: &'static str,
    first_toolkit: CudaVersion,
    last_toolkit: Option<CudaVersion>,
}

fn table() -> impl Iterator<Item = Row> {
    include_str!("../data/capabilities.txt").lines().filter_map(|line| {
        let mut columns = line.split_whitespace();
        Some(Row {
            capability: columns.next()?.parse().ok()?,
            architecture: columns.next()?,
            first_toolkit: columns.next()?.parse().ok()?,
            last_toolkit: columns.next()?.parse().ok(),
        })
    })
}

/// One or two digits, with no sign and no leading zero.
fn small_number(digits: &str) -> Option<u16> {
    let number: u16 = digits.parse().ok()?;
    (number < 100 && number.to_string() == digits).then_some(number)
}

fn parse(text: &str) -> Option<ComputeCapability> {
    let text = text.trim().to_ascii_lowercase();
    let bare = ["sm_", "sm", "compute_"].iter().find_map(|prefix| text.strip_prefix(prefix));
    let bare = bare.unwrap_or(&text);
    // A suffix names a compile target. The hardware is the same.
    let digits = bare.strip_suffix(['a', 'f']).unwrap_or(bare);
    let (major, minor) = match digits.split_once('.') {
        Some(parts) => parts,
        // Whoever types 10 or 12 means Blackwell. Read as 1.0 or 1.2, it would be a minimum that
        // every card meets.
        None if digits.len() == 2 && digits.starts_with('1') => return None,
        None => digits.split_at_checked(digits.len().checked_sub(1)?)?,
    };
    ComputeCapability::reported(small_number(major)?.into(), small_number(minor)?.into())
}

impl FromStr for ComputeCapability {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse(text)
            .ok_or_else(|| ParseError::new(text, "a compute capability such as 8.6, 86 or sm_90a"))
    }
}

impl fmt::Display for ComputeCapability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

// A saved report is read more leniently than `parse` reads, since a driver may report a capability
// that would be refused from a person.
crate::stored_as_text!(ComputeCapability, |text| {
    let (major, minor) = text.split_once('.')?;
    Self::reported(major.parse().ok()?, minor.parse().ok()?)
});

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rows(file: &str) -> impl Iterator<Item = &str> {
        file.lines().filter(|line| !line.starts_with('#'))
    }

    #[test]
    fn parses_the_spellings_that_java_parses() {
        for line in rows(include_str!("../data/capability-spellings.txt")) {
            let (text, expected) = line.split_once('|').unwrap();
            let parsed = parse(text).map_or("refused".to_owned(), |found| found.to_string());
            assert_eq!(parsed, expected, "{text:?}");
        }
    }

    #[test]
    fn every_row_of_the_table_is_read() {
        assert_eq!(table().count(), rows(include_str!("../data/capabilities.txt")).count());
    }

    #[test]
    fn the_major_does_not_decide_the_name() {
        assert_eq!(ComputeCapability::new(8, 9).architecture(), Some("Ada"));
        assert_eq!(ComputeCapability::new(10, 7).architecture(), Some("Rubin"));
        assert_eq!(ComputeCapability::new(10, 9).architecture(), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_spelling_gives_the_same_hardware(
            major in 2..100u16,
            minor in 0..10u16,
            prefix in " ?(|sm_|SM_|compute_)",
            dot in "\\.?",
            suffix in "[afAF]? ?",
        ) {
            let parsed = parse(&format!("{prefix}{major}{dot}{minor}{suffix}"));
            prop_assert_eq!(parsed, Some(ComputeCapability::new(major, minor)));
        }

        #[test]
        fn a_refusal_quotes_the_text(text in "\\PC{0,6}") {
            if let Err(error) = text.parse::<ComputeCapability>() {
                let quoted = format!("{text:?}");
                prop_assert!(error.to_string().starts_with(&quoted));
            }
        }
    }
}
