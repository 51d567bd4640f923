//! The operating systems that NVIDIA's driver runs on, and what each calls things.

/// The kind of operating system that a machine has. Rules take it from the `Machine` and never from
/// the build, because a report that was saved on one system can be read on the other.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OperatingSystem {
    /// Linux. Every other Unix is read in the same way.
    #[default]
    Linux,
    /// Windows 10 or later.
    Windows,
}

impl OperatingSystem {
    /// The system that this build runs on.
    pub const HOST: Self = if cfg!(windows) { Self::Windows } else { Self::Linux };

    /// The file name of CUDA's driver library.
    pub const fn driver_library(self) -> &'static str {
        match self {
            Self::Linux => "libcuda.so.1",
            Self::Windows => "nvcuda.dll",
        }
    }
}
