//! What GPUs offer from a certain compute capability up. Java's `Feature` has the same list, since
//! it must work without the native library, and a test compares the two.

use super::tensor_cores::has_tensor_cores;
use crate::ComputeCapability;

const FEATURES: [(&str, u16, u16); 13] = [
    ("fp16", 5, 3),
    ("fp64_atomic_add", 6, 0),
    ("int8", 6, 1),
    ("tensor_cores", 7, 0),
    ("int8_tensor_cores", 7, 2),
    ("bf16", 8, 0),
    ("tf32", 8, 0),
    ("async_copy", 8, 0),
    ("fp8", 8, 9),
    ("thread_block_clusters", 9, 0),
    ("tensor_memory_accelerator", 9, 0),
    ("fp6", 10, 0),
    ("fp4", 10, 0),
];

/// Something that a GPU can do.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Feature {
    /// Its name, in lower case.
    pub name: &'static str,
    /// The lowest capability that has it.
    pub minimum: ComputeCapability,
}

impl Feature {
    /// The feature of this lower-case name, with or without the marks between its words.
    pub fn named(text: &str) -> Option<Self> {
        let bare = |name: &str| name.replace(['_', '-'], "");
        let &(name, major, minor) = FEATURES.iter().find(|(name, ..)| bare(name) == bare(text))?;
        Some(Self { name, minimum: ComputeCapability::new(major, minor) })
    }

    /// Whether only some of the cards of this capability have it.
    pub fn depends_on_card(self, capability: ComputeCapability) -> bool {
        self.name.ends_with("tensor_cores") && capability == ComputeCapability::new(7, 5)
    }

    /// Whether the card that the driver calls `card` is known to have it.
    pub fn is_on(self, card: &str, capability: ComputeCapability) -> bool {
        self.minimum <= capability
            && (!self.depends_on_card(capability) || has_tensor_cores(card, capability))
    }
}
