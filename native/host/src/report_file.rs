//! Reads a saved report from a file or from standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use gpufacts_model::machine::Machine;
use gpufacts_model::report::{BadReport, LARGEST, parse};

use crate::user_file::STANDARD_STREAM;

/// A file that cannot be read as a report.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {name}: {fault}")]
pub struct UnreadableReport {
    name: String,
    fault: BadReport,
}

impl From<UnreadableReport> for io::Error {
    fn from(error: UnreadableReport) -> Self {
        match &error.fault {
            BadReport::Io(cause) => Self::new(cause.kind(), error),
            _ => Self::other(error),
        }
    }
}

/// What to call the report that [`read_report`] reads from `file`.
pub fn report_name(file: &Path) -> String {
    if file.as_os_str() == STANDARD_STREAM {
        "standard input".to_owned()
    } else {
        file.display().to_string()
    }
}

/// Reads a saved report. The name `-` stands for standard input.
pub fn read_report(file: &Path) -> Result<Machine, UnreadableReport> {
    let read = || {
        if file.as_os_str() == STANDARD_STREAM {
            return read_from(io::stdin());
        }
        let opened = File::open(file)?;
        if opened.metadata()?.len() > LARGEST {
            return Err(BadReport::TooLarge);
        }
        read_from(opened)
    };
    read().map_err(|fault| UnreadableReport { name: report_name(file), fault })
}

fn read_from(source: impl Read) -> Result<Machine, BadReport> {
    let mut bytes = Vec::new();
    // A pipe has no length to look at first.
    if source.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 > LARGEST {
        return Err(BadReport::TooLarge);
    }
    parse(&bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_the_limit_is_refused_by_name() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(LARGEST + 1).unwrap();
        let message = read_report(file.path()).unwrap_err().to_string();
        assert!(
            message.contains(&*file.path().to_string_lossy()) && message.contains("64 MiB"),
            "{message}"
        );
    }
}
