//! The *journal*, a file in which a watched process leaves its findings for the `streams` command.
//!
//! Each change is written as it happens, so a crash, a `kill -9` or an `_exit` loses nothing. The file
//! is a run of fields that each end in NUL, which no name from C or Java can hold. Counts have a fixed
//! width, and are overwritten in place.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::{Findings, JavaFrame, Site, Stream};

/// The extension that a journal takes after an error, since a full disk still allows a rename.
const ABANDONED: &str = "abandoned";

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
    /// Where each site's count is.
    counts: Vec<u64>,
}

fn counter(value: u64) -> String {
    format!("{value:020}")
}

impl Journal {
    pub(crate) fn create(folder: &Path) -> io::Result<Self> {
        // The name has the time too, since a process id is used again after an exec and in another
        // namespace.
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let path = folder.join(format!("{}-{now}.journal", std::process::id()));
        let mut journal = Self { file: File::create_new(&path)?, path, length: 0, counts: vec![] };
        journal.append(&[&counter(0)]).map(|()| journal)
    }

    pub(crate) fn set_dropped(&mut self, dropped: u64) -> io::Result<()> {
        self.write_at(0, &counter(dropped))
    }

    pub(crate) fn set_count(&mut self, site: usize, count: u64) -> io::Result<()> {
        self.write_at(self.counts[site], &counter(count))
    }

    pub(crate) fn add_site(&mut self, site: &Site) -> io::Result<()> {
        self.counts.push(self.length + "site\0".len() as u64);
        let (count, handle) = (counter(site.count), site.handle.to_string());
        let per_thread = (site.stream == Stream::PerThread).to_string();
        let symbol = site.symbol.as_deref().unwrap_or_default();
        self.append(&["site", &count, &site.function, &handle, &per_thread, symbol, &site.thread])?;
        site.stack.iter().try_for_each(|frame| {
            let file = frame.file.as_deref().unwrap_or_default();
            self.append(&["frame", &frame.class, &frame.method, file, &frame.line.to_string()])
        })
    }

    pub(crate) fn note_calls(&mut self) -> io::Result<()> {
        self.append(&["calls"])
    }

    pub(crate) fn note_exit(&mut self) -> io::Result<()> {
        self.append(&["exit"])
    }

    pub(crate) fn add_unwatched(&mut self, function: &str) -> io::Result<()> {
        self.append(&["unwatched", function])
    }

    pub(crate) fn add_failure(&mut self, reason: &str) -> io::Result<()> {
        self.append(&["failure", reason])
    }

    pub(crate) fn abandon(self, error: &io::Error) {
        _ = writeln!(io::stderr(), "gpufacts: cannot write {}: {error}", self.path.display());
        _ = fs::rename(&self.path, self.path.with_extension(ABANDONED));
    }

    fn append(&mut self, fields: &[&str]) -> io::Result<()> {
        let record = fields.join("\0") + "\0";
        self.write_at(self.length, &record)?;
        self.length += record.len() as u64;
        Ok(())
    }

    fn write_at(&mut self, offset: u64, text: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset))?;
        self.file.write_all(text.as_bytes())
    }
}

/// The id of the process that wrote a file, if that is a journal.
pub fn writer(path: &Path) -> Option<u32> {
    path.file_name()?.to_str()?.split_once('-')?.0.parse().ok()
}

/// Reads a journal. One that is cut short or abandoned gives what it holds, and a failure.
pub fn read(path: &Path) -> io::Result<Findings> {
    let mut findings = Findings { unconfirmed: true, ..Findings::default() };
    let whole = parse(&String::from_utf8_lossy(&fs::read(path)?), &mut findings).is_some();
    if !whole || path.extension().is_some_and(|extension| extension == ABANDONED) {
        findings.failure.get_or_insert_with(|| "its findings could not all be written".to_owned());
    }
    Ok(findings)
}

fn parse(text: &str, findings: &mut Findings) -> Option<()> {
    let mut fields = text.split_inclusive('\0').map(|field| field.strip_suffix('\0'));
    let optional = |field: &str| (!field.is_empty()).then(|| field.to_owned());
    findings.dropped = fields.next()??.parse().ok()?;
    while let Some(tag) = fields.next() {
        let mut next = || fields.next().flatten();
        match tag? {
            "calls" => findings.saw_calls = true,
            "exit" => findings.unconfirmed = false,
            "unwatched" => findings.unwatched.push(next()?.to_owned()),
            "failure" => findings.failure = Some(next()?.to_owned()),
            "site" => {
                let (count, function) = (next()?.parse().ok()?, next()?.to_owned());
                let handle = next()?.parse().ok()?;
                let stream = Stream::of(handle, next()?.parse().ok()?);
                let (symbol, thread, stack) = (optional(next()?), next()?.to_owned(), Vec::new());
                findings.sites.push(Site {
                    function,
                    handle,
                    stream,
                    symbol,
                    thread,
                    stack,
                    count,
                });
            }
            "frame" => {
                let (class, method) = (next()?.to_owned(), next()?.to_owned());
                let (file, line) = (optional(next()?), next()?.parse().ok()?);
                findings.sites.last_mut()?.stack.push(JavaFrame { class, method, file, line });
            }
            _ => return None,
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    prop_compose! {
        fn site()(
            names in prop::array::uniform4("[^\\x00]{1,9}"),
            handle in 0..5u64,
            per_thread: bool,
            count: u64,
            line: i32,
        ) -> Site {
            let [function, symbol, thread, class] = names;
            let frame = JavaFrame { class, method: "site".to_owned(), file: None, line };
            let stream = Stream::of(handle, per_thread);
            Site { function, handle, stream, symbol: Some(symbol), thread, stack: vec![frame], count }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_written_is_read(mut sites in prop::collection::vec(site(), 1..4), dropped: u64) {
            let folder = tempfile::tempdir().unwrap();
            let mut journal = Journal::create(folder.path()).unwrap();
            sites.iter().for_each(|site| journal.add_site(site).unwrap());
            journal.note_calls().unwrap();
            journal.note_exit().unwrap();
            journal.set_dropped(dropped).unwrap();
            sites[0].count = dropped / 2;
            journal.set_count(0, dropped / 2).unwrap();
            let expected = Findings { sites, dropped, saw_calls: true, ..Findings::default() };
            prop_assert_eq!(read(&journal.path).unwrap(), expected);
        }

        #[test]
        fn site_cut_short_is_never_a_clean_run(site in site(), cut: prop::sample::Index) {
            let folder = tempfile::tempdir().unwrap();
            let mut journal = Journal::create(folder.path()).unwrap();
            let start = journal.length + 1;
            journal.add_site(&site).unwrap();
            journal.file.set_len(start + cut.index((journal.length - start) as usize) as u64).unwrap();
            let findings = read(&journal.path).unwrap();
            prop_assert!(findings.failure.is_some() || findings.sites.len() == 1);
        }
    }

    #[test]
    fn abandoned_journal_is_a_failure() {
        let folder = tempfile::tempdir().unwrap();
        let journal = Journal::create(folder.path()).unwrap();
        let renamed = journal.path.with_extension(ABANDONED);
        journal.abandon(&io::ErrorKind::StorageFull.into());
        assert!(read(&renamed).unwrap().failure.is_some());
    }
}
