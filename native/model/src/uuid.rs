//! The UUID, which names a GPU across APIs. Ordinals and indices do not, since each API numbers in
//! its own way.

use std::fmt;

/// The UUID of a GPU or of a MIG instance. Prints as `nvidia-smi -L` does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Uuid {
    /// The bytes as the driver gives them.
    pub bytes: [u8; 16],
    /// Whether this is a MIG instance, which prints as `MIG-…` and not `GPU-…`.
    pub mig: bool,
}

impl Uuid {
    /// Reads exactly the form that it prints.
    pub fn parse(text: &str) -> Option<Self> {
        let number = u128::from_str_radix(&text.get("GPU-".len()..)?.replace('-', ""), 16).ok()?;
        let uuid = Self { bytes: number.to_be_bytes(), mig: text.starts_with("MIG-") };
        (uuid.to_string() == text).then_some(uuid)
    }

    /// The usual five groups of digits, without NVIDIA's prefix.
    pub(crate) fn bare(self) -> String {
        let hex = format!("{:032x}", u128::from_be_bytes(self.bytes));
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }
}

impl fmt::Display for Uuid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", if self.mig { "MIG" } else { "GPU" }, self.bare())
    }
}

crate::stored_as_text!(Uuid, Uuid::parse);
