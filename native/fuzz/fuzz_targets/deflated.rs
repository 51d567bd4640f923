//! Fuzzes the reader of deflated entries: a file in a jar must give the same result as the file
//! alone, although the two are read by different code.
#![no_main]

use std::io::{self, Write};

use gpufacts_inspect::fatbin::{Modules, scan_bytes};
use rawzip::{CompressionMethod, ZipArchiveWriter};

fn jar(content: &[u8]) -> Result<Vec<u8>, rawzip::Error> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    let (mut entry, config) =
        archive.new_file("k").compression_method(CompressionMethod::DEFLATE).start()?;
    let mut summed = config.wrap(io::sink());
    summed.write_all(content)?;
    entry.write_all(&miniz_oxide::deflate::compress_to_vec(content, 1))?;
    entry.finish(summed.finish()?.1)?;
    archive.finish()
}

/// The GPU code of each library in `bytes`. An error counts as no library, because a file of an
/// unknown kind is an error on its own and is skipped inside a jar.
fn modules(bytes: &[u8]) -> Vec<Modules> {
    scan_bytes("k", bytes).into_iter().flatten().map(|library| library.modules).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert_eq!(modules(&jar(bytes).expect("a jar in memory")), modules(bytes));
});
