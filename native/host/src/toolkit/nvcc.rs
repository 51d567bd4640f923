//! Runs `nvcc --version` for a toolkit whose files do not give its version.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use gpufacts_model::CudaVersion;
use gpufacts_model::machine::Toolkit;

use super::version;
use crate::system::Tree;
use crate::waiting::child::Group;
use crate::waiting::step;

const DEADLINE_FOR_ONE: Duration = Duration::from_secs(2);
const DEADLINE_FOR_ALL: Duration = Duration::from_secs(5);
const LONGEST_OUTPUT: u64 = 4096;

pub(super) fn ask_for_missing_versions(tree: &Tree, toolkits: &mut [Toolkit]) {
    let start = Instant::now();
    for toolkit in toolkits.iter_mut().filter(|toolkit| toolkit.version.is_none()) {
        let Some(nvcc) = &toolkit.nvcc else { continue };
        let left = DEADLINE_FOR_ALL.saturating_sub(start.elapsed());
        if left.is_zero() {
            let why = format_args!("was not asked, since others had taken {DEADLINE_FOR_ALL:?}");
            tree.note(nvcc.display(), why);
            continue;
        }
        match ask(nvcc, left.min(DEADLINE_FOR_ONE)) {
            Ok(version) => {
                (toolkit.version, toolkit.version_source) = (Some(version), Some(nvcc.clone()));
            }
            Err(error) => tree.note(nvcc.display(), format_args!("gave no version ({error})")),
        }
    }
}

fn ask(nvcc: &Path, deadline: Duration) -> io::Result<CudaVersion> {
    step::path(nvcc);
    let (reader, writer) = io::pipe()?;
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .spawn(move || sender.send(io::read_to_string(reader.take(LONGEST_OUTPUT))))?;
    let child =
        Group::start(Command::new(nvcc).arg("--version").stdin(Stdio::null()).stdout(writer))?;
    let output = receiver.recv_timeout(deadline);
    // It may be a script that has started other programs.
    child.end();
    let output = output.map_err(|_| io::Error::other(format!("no answer in {deadline:.0?}")))??;
    // In "release 12.4, V12.4.131", the first number is the toolkit's version and the second is the
    // compiler's own build.
    let release = output.split_once("release ").and_then(|(_, rest)| version::leading(rest));
    release.ok_or_else(|| io::Error::other("its output names no release"))
}
