//! Bounds-checked access to bytes that may be on disk, in memory or still deflated.

use std::io;

use memchr::memmem::Finder;

/// Bytes that can be read at any offset.
pub(crate) trait Source {
    /// Fills the buffer. The caller has checked the range.
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()>;

    /// Whether a read far behind the last one is slow, as it is in a deflated stream.
    fn is_sequential(&self) -> bool {
        false
    }
}

impl Source for &[u8] {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        rawzip::ReaderAt::read_exact_at(self, buffer, offset)
    }
}

/// Makes a range a source of its own, whose offsets start at 0.
impl Source for Span<'_> {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.source.fill(self.start + offset, buffer)
    }

    fn is_sequential(&self) -> bool {
        self.source.is_sequential()
    }
}

/// Makes the error for a fault in a file's content.
pub(crate) fn fault(description: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, description.into())
}

/// The little-endian number in `bytes[at..at + width]`, where both are constants of a format.
pub(crate) fn number(bytes: &[u8], at: usize, width: usize) -> u64 {
    bytes[at..at + width].iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

const CHUNK: usize = 64 << 10;

/// A range of bytes in a source. Every read is checked to stay inside the range.
#[derive(Clone, Copy)]
pub(crate) struct Span<'source> {
    source: &'source dyn Source,
    /// Where the range starts in its source.
    pub(crate) start: u64,
    pub(crate) len: u64,
}

impl<'source> Span<'source> {
    pub(crate) fn new(source: &'source dyn Source, len: u64) -> Self {
        Self { source, start: 0, len }
    }

    pub(crate) fn is_sequential(self) -> bool {
        self.source.is_sequential()
    }

    /// A part of this range. If the part does not fit, the error calls it `what`.
    pub(crate) fn part(self, offset: u64, len: u64, what: &str) -> io::Result<Self> {
        if offset.checked_add(len).is_some_and(|end| end <= self.len) {
            return Ok(Self { start: self.start + offset, len, ..self });
        }
        let (at, end) = (self.start.saturating_add(offset), self.start + self.len);
        Err(fault(format!(
            "cut off or corrupt: {what} ({len} bytes at offset {at}) must end by offset {end}"
        )))
    }

    /// All that follows `offset`, which may be nothing.
    pub(crate) fn after(self, offset: u64) -> Self {
        let offset = offset.min(self.len);
        Self { start: self.start + offset, len: self.len - offset, ..self }
    }

    pub(crate) fn array<const N: usize>(self, offset: u64, what: &str) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.source.fill(self.part(offset, N as u64, what)?.start, &mut bytes)?;
        Ok(bytes)
    }

    /// The first bytes, `most` of them unless the range is shorter.
    pub(crate) fn head(self, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.len.min(most as u64) as usize];
        self.source.fill(self.start, &mut bytes)?;
        Ok(bytes)
    }

    /// Visits each whole record of `size` bytes.
    pub(crate) fn records(
        self,
        size: usize,
        visit: &mut dyn FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let step = CHUNK / size * size;
        for offset in (0..self.len).step_by(step) {
            self.after(offset).head(step)?.chunks_exact(size).try_for_each(&mut *visit)?;
        }
        Ok(())
    }

    /// Visits all the bytes, a part at a time.
    pub(crate) fn chunks(self, visit: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        for offset in (0..self.len).step_by(CHUNK) {
            visit(&self.after(offset).head(CHUNK)?);
        }
        Ok(())
    }

    /// The offset of the first `needle` at or after `from`.
    pub(crate) fn find(self, needle: &[u8], from: u64) -> io::Result<Option<u64>> {
        let finder = Finder::new(needle);
        self.search(from, needle.len() - 1, &|bytes| finder.find(bytes))
    }

    /// The offset of the first byte that is not zero.
    pub(crate) fn skip_zeros(self) -> io::Result<Option<u64>> {
        self.search(0, 0, &|bytes| bytes.iter().position(|&byte| byte != 0))
    }

    fn search(
        self,
        mut from: u64,
        overlap: usize,
        position: &dyn Fn(&[u8]) -> Option<usize>,
    ) -> io::Result<Option<u64>> {
        // What is sought is often near, so the reads start small.
        let mut step = 64;
        while from < self.len {
            if let Some(index) = position(&self.after(from).head(step + overlap)?) {
                return Ok(Some(from + index as u64));
            }
            from += step as u64;
            step = CHUNK.min(step * 4);
        }
        Ok(None)
    }
}

impl rawzip::ReaderAt for Span<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let rest = self.after(offset);
        let len = rest.len.min(buffer.len() as u64) as usize;
        self.source.fill(rest.start, &mut buffer[..len]).map(|()| len)
    }
}
