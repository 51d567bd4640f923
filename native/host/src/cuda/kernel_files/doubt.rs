//! Why the kernel's files give no answer.

/// A reason why the files' answer would not be certain, so that NVML is asked instead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileDoubt {
    /// The loaded kernel module is not of libcuda's release.
    Release,
    /// The kernel's files about the GPUs are hidden or incomplete.
    Hidden,
    /// A device node is missing, stale or forbidden, or is not known to lead to a card.
    Nodes,
    /// The kernel module is told to exclude some GPUs.
    Excluded,
    /// A GPU's PCI id is not in the table of cards.
    UnknownCard,
    /// The loaded kernel module cannot run one of the GPUs.
    Unsupported,
    /// The GPUs that CUDA may show are not of exactly one capability.
    NotAlike,
    /// A GPU has MIG instances.
    Mig,
    /// `CUDA_VISIBLE_DEVICES` is not in a plainly valid form.
    Variable,
}
