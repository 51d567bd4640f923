//! One thing that is wrong, and its remedy.

use std::fmt;

use serde::Serialize;

use crate::Uuid;
use crate::machine::Identity;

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
    GpuWithoutAddresses,
    KernelModuleNotLoaded,
    KernelLacksSva,
    FabricNotReady,
    GpuNotAttested,
    MpsFailed,
    VgpuUnlicensed,
    MigWithoutInstance,
    DevicesHidden,
    DevicesRenumbered,
    BadDeviceOrder,
    DeviceNodes,
    InitFailed,
    TimedOut,
    PartTimedOut,
    OldAnswer,
    PartCrashed,
    RuntimeTooNew,
    GpuUnsupportedByToolkit,
    ComputeMode,
    JitVariables,
    GpuMissing,
    GpuLost,
    GpuNeedsReset,
    GpuMemoryFault,
    GpuFabricFault,
    GpuSlowed,
    GpuMemoryFull,
    NoPtxCompiler,
    ProcessLimit,
    SandboxRefusal,
    TrialFailed,
    MixedGpus,
    GpuWithoutUuid,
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
#[serde(rename_all = "camelCase")]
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
    /// The GPU that it is about, if that is a single one whose UUID is known. For a fault of a whole
    /// card this is the card's UUID, and not that of a MIG instance on it.
    pub gpu_uuid: Option<String>,
    /// The visible GPUs that it makes unusable.
    #[serde(skip)]
    pub(super) ruled_out: Vec<Uuid>,
}

impl Finding {
    pub(super) fn error(code: Code, summary: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            code,
            severity: Severity::Error,
            summary: summary.into(),
            evidence: Vec::new(),
            remedy: remedy.into(),
            gpu_uuid: None,
            ruled_out: Vec::new(),
        }
    }

    /// Names the one GPU that this finding is about.
    pub(super) fn about(self, uuid: impl ToString) -> Self {
        Self { gpu_uuid: Some(uuid.to_string()), ..self }
    }

    /// Names the GPU that this finding is about, if there is exactly one and its UUID is known.
    pub(super) fn about_sole(self, uuids: impl IntoIterator<Item = Option<String>>) -> Self {
        let mut uuids: Vec<Option<String>> = uuids.into_iter().collect();
        let gpu_uuid = if uuids.len() == 1 { uuids.remove(0) } else { None };
        Self { gpu_uuid, ..self }
    }

    /// Says that this GPU cannot be used. The rule then has no say in the severity: the finding is
    /// an error if no visible GPU is left when all rules have run, and a warning otherwise.
    pub(super) fn ruling_out(mut self, gpu: &Identity) -> Self {
        self.ruled_out.push(gpu.uuid);
        self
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
