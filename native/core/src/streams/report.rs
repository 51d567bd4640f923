//! What a guard found, for programs and for people.

use std::collections::BTreeSet;
use std::{fmt, thread};

use gpufacts_model::{CudaVersion, printable};
use gpufacts_watch::{Findings, MOST_SITES, Site, Stream};
use serde::Serialize;

/// The findings of one guard, in one process or several.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The number of processes that the guard was in.
    pub processes: usize,
    /// Whether it checked any call. If not, the lack of violations says nothing.
    pub saw_calls: bool,
    /// The violations, ordered by process and then by their first calls.
    pub violations: Vec<Violation>,
    /// The number of violating calls that are not listed, because the limit on call sites had been
    /// reached.
    pub dropped: u64,
    /// What the guard cannot see with this driver, or cannot vouch for.
    pub gaps: Vec<String>,
    /// Why the guard missed calls that it should have seen.
    pub failures: Vec<String>,
}

/// Forbidden calls with the same function, stream, kernel, thread and Java stack.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Violation {
    function: String,
    stream: u64,
    stream_kind: Kind,
    kernel: Option<String>,
    process: u32,
    thread: String,
    count: u64,
    java_stack: Vec<Frame>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Legacy,
    PerThread,
    Explicit,
}

#[derive(Debug, Clone, Serialize)]
struct Frame {
    class: String,
    method: String,
    file: Option<String>,
    line: Option<i32>,
    native: bool,
}

impl Report {
    pub(super) fn new(all: impl IntoIterator<Item = (u32, Findings)>, driver: CudaVersion) -> Self {
        let (mut report, mut unwatched) = (Self::default(), BTreeSet::new());
        for (process, findings) in all {
            report.processes += 1;
            report.saw_calls |= findings.saw_calls;
            let sites = findings.sites.into_iter();
            report.violations.extend(sites.map(|site| Violation::new(process, site)));
            report.dropped += findings.dropped;
            unwatched.extend(findings.unwatched);
            if findings.unconfirmed && findings.failure.is_none() {
                report.gaps.push(format!(
                    "process {process} ended abruptly or is still running, so the guard could not \
                     confirm that it watched to the end"
                ));
            }
            report.failures.extend(findings.failure.map(|why| format!("process {process}: {why}")));
        }
        if !unwatched.is_empty() {
            let names = Vec::from_iter(unwatched).join(", ");
            report.gaps.push(format!("CUPTI is older than the driver, and cannot report {names}"));
        }
        let known = CudaVersion::decode(gpufacts_watch::newest_cuda());
        if driver > known {
            report.gaps.push(format!(
                "the driver supports CUDA {driver}, and functions added after {known} are not watched"
            ));
        }
        report
    }

    fn write_verdict(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let calls = self.violations.iter().map(|site| site.count).sum::<u64>() + self.dropped;
        f.write_str("Stream guard: ")?;
        if calls > 0 {
            write!(f, "{} on a forbidden stream", counted(calls, "call"))
        } else if !self.failures.is_empty() {
            f.write_str("no verdict, since it was not watching throughout")
        } else if self.processes == 0 {
            f.write_str(
                "nothing was checked. No process started CUDA, or the one that did had lost the \
                 guard's environment variables or files, as under sudo or in a container",
            )
        } else if self.saw_calls && !self.gaps.is_empty() {
            f.write_str("no violations seen, but it cannot vouch for all of the run")
        } else if self.saw_calls {
            f.write_str("no violations")
        } else {
            f.write_str("nothing was checked, since no work was submitted to any stream")
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_verdict(f)?;
        for failure in &self.failures {
            write!(f, "\nNot watched: {}", printable(failure))?;
        }
        for gap in &self.gaps {
            write!(f, "\nGap: {gap}")?;
        }
        for violation in &self.violations {
            f.write_str("\n\n")?;
            violation.write(f, self.processes > 1)?;
        }
        if self.dropped > 0 {
            let calls = counted(self.dropped, "call");
            write!(f, "\n\nDropped: {calls} from sites beyond the first {MOST_SITES}")?;
        }
        Ok(())
    }
}

impl Violation {
    fn new(process: u32, site: Site) -> Self {
        let stream_kind = match site.stream {
            Stream::Legacy => Kind::Legacy,
            Stream::PerThread => Kind::PerThread,
            Stream::Explicit(_) => Kind::Explicit,
        };
        let frames = site.stack.into_iter().map(|frame| Frame {
            class: frame.class,
            method: frame.method,
            file: frame.file,
            line: Some(frame.line).filter(|&line| line >= 0),
            native: frame.line == -2,
        });
        Self {
            function: site.function,
            stream: site.handle,
            stream_kind,
            kernel: site.symbol.map(|symbol| demangle(&symbol).unwrap_or(symbol)),
            process,
            thread: site.thread,
            count: site.count,
            java_stack: frames.collect(),
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, with_process: bool) -> fmt::Result {
        write!(f, "{} on ", self.function)?;
        match self.stream_kind {
            Kind::Legacy => f.write_str("the legacy default stream"),
            Kind::PerThread => f.write_str("the per-thread default stream"),
            Kind::Explicit => write!(f, "stream {:#x}", self.stream),
        }?;
        write!(f, ", {}, thread \"{}\"", counted(self.count, "time"), printable(&self.thread))?;
        if with_process {
            write!(f, " of process {}", self.process)?;
        }
        if let Some(kernel) = &self.kernel {
            write!(f, "\n    kernel {}", printable(kernel))?;
        }
        // The frames are printed as in Java's own stack traces, which an IDE turns into links.
        self.java_stack.iter().try_for_each(|frame| {
            let place = match (&frame.file, frame.line) {
                _ if frame.native => "Native Method".to_owned(),
                (Some(file), Some(line)) => format!("{file}:{line}"),
                (Some(file), None) => file.clone(),
                (None, _) => "Unknown Source".to_owned(),
            };
            write!(
                f,
                "\n    at {}.{}({})",
                printable(&frame.class),
                printable(&frame.method),
                printable(&place)
            )
        })
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, false)
    }
}

fn demangle(symbol: &str) -> Option<String> {
    // The demangler also takes bare types, and would turn an `extern "C"` kernel `f` into `float`.
    if !symbol.starts_with("_Z") {
        return None;
    }
    // The demangler recurses, and within its own limits can overflow a JVM thread's small stack.
    let work = || cpp_demangle::Symbol::new(symbol.as_bytes()).ok()?.demangle().ok();
    let roomy = thread::Builder::new().stack_size(16 << 20);
    thread::scope(|scope| roomy.spawn_scoped(scope, work).ok()?.join().ok()?)
}

fn counted(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(findings: Option<Findings>) -> String {
        Report::new(findings.map(|findings| (7, findings)), CudaVersion::new(13, 0)).to_string()
    }

    #[test]
    fn only_a_guard_that_saw_calls_throughout_says_clean() {
        let seen = Findings { saw_calls: true, ..Findings::default() };
        let failed = Findings { failure: Some("why".to_owned()), ..seen.clone() };
        assert_eq!(text(Some(seen)), "Stream guard: no violations");
        assert!(text(Some(failed)).ends_with("throughout\nNot watched: process 7: why"));
        assert!(text(Some(Findings::default())).contains("nothing was checked"));
        assert!(text(None).contains("No process started CUDA"));
    }

    #[test]
    fn only_mangled_names_are_demangled() {
        assert_eq!(demangle("_ZN4demo4fillIiEEvPT_").unwrap(), "void demo::fill<int>(int*)");
        assert_eq!(demangle("f"), None);
    }

    #[test]
    fn a_deeply_nested_name_is_given_up_within_a_small_stack() {
        for level in ["P", "1aI", "PFv", "A1_", "DTng", "N1aI", "Z1aI"] {
            let symbol = format!("_Z1f{}i", level.repeat(16_000));
            let thread = thread::Builder::new().stack_size(64 << 10);
            assert_eq!(thread.spawn(move || demangle(&symbol)).unwrap().join().unwrap(), None);
        }
    }
}
