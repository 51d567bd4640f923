//! One thing that is wrong, and its remedy.

use std::fmt;

use serde::Serialize;

/// The stable name of a kind of finding. docs/findings.md has a heading for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[allow(missing_docs)]
pub enum Code {
    NoDriver,
    DriverNotOnPath,
    BrokenDriverFile,
    ContainerWithoutCompute,
    StubDriver,
    DriverMismatch,
    CompatUnsupported,
    WslDriverShadowed,
    GpuHeldByOtherDriver,
    GpuUnsupportedByDriver,
    WrongKernelModule,
    KernelModuleNotLoaded,
    FabricNotReady,
    MpsFailed,
    VgpuUnlicensed,
    MigWithoutInstance,
    DevicesHidden,
    BadDeviceOrder,
    DeviceNodes,
    InitFailed,
    TimedOut,
    PartTimedOut,
    PartCrashed,
    RuntimeTooNew,
    GpuUnsupportedByToolkit,
    ComputeMode,
    JitVariables,
    GpuLost,
    GpuNeedsReset,
    GpuMemoryFault,
    GpuSlowed,
    MixedGpus,
    SearchNotes,
    InternalError,
}

/// How much a finding matters, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// CUDA is not usable.
    Error,
    /// Some programs will fail, or behave unexpectedly.
    Warning,
    /// It is no fault for this process, but is worth knowing.
    Info,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One thing that is wrong.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    /// Its kind.
    pub code: Code,
    /// How much it matters.
    pub severity: Severity,
    /// The cause, in a sentence that stands alone.
    pub summary: String,
    /// The paths, versions and variables that show it.
    pub evidence: Vec<String>,
    /// What to do.
    pub remedy: String,
}

impl Finding {
    pub(super) fn error(code: Code, summary: impl Into<String>, remedy: impl Into<String>) -> Self {
        let (summary, remedy) = (summary.into(), remedy.into());
        Self { code, severity: Severity::Error, summary, evidence: Vec::new(), remedy }
    }

    pub(super) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Whether this finding already holds the evidence of another of its kind.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.code == other.code && other.evidence.iter().all(|line| self.evidence.contains(line))
    }

    pub(super) fn seen(mut self, evidence: impl IntoIterator<Item = String>) -> Self {
        self.evidence.extend(evidence);
        self
    }
}
