//! What a Spark executor asks about its machine.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gpufacts_host::{Deadline, Limits, Wanted};
use gpufacts_model::{Diagnosis, GpuFault, Survey, known_faults, report};

use crate::subject::gather;

/// Three views of one picture of an executor's machine.
pub struct ExecutorView {
    /// Its GPUs, and what its operator should know.
    pub survey: Survey,
    /// Whether CUDA works there.
    pub diagnosis: Diagnosis,
    /// The machine as `gpufacts report` saves one.
    pub report: String,
    /// The report's environment variables, which Spark's redaction judges by their names too.
    pub variables: BTreeMap<String, String>,
    /// Each different text in the report.
    pub texts: BTreeSet<String>,
}

/// Surveys the executor that has these addresses. Its start waits only briefly for what is optional.
pub fn survey_executor(addresses: &[String]) -> serde_json::Result<ExecutorView> {
    let machine = gather(Wanted::diagnosis(), Limits::mostly_for_cuda(Deadline::usual()))
        .without_passing_states();
    Ok(ExecutorView {
        survey: Survey::of(&machine, addresses),
        diagnosis: Diagnosis::of(&machine),
        report: report::text(&machine)?,
        texts: report::texts_of(&machine)?,
        variables: machine.variables,
    })
}

/// The report of an [`ExecutorView`], with the texts replaced that Spark's settings hide.
pub fn executor_report_with(
    report: &str,
    replacements: &HashMap<String, String>,
) -> serde_json::Result<String> {
    let machine = serde_json::from_str(report)?;
    report::text(&report::with_texts_replaced(&machine, replacements)?)
}

/// The faults of an executor's GPUs, or `None` if NVML did not give their health. Unlike a survey,
/// this searches for no library or toolkit.
pub fn executor_faults(addresses: &[String]) -> Option<Vec<GpuFault>> {
    known_faults(&gather(Wanted::health(), Limits::mostly_for_cuda(Deadline::usual())), addresses)
}
