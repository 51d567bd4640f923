//! Reads a deflated entry of an archive at any offset, using only a few megabytes of memory.
//!
//! ELF files and archives keep their tables at the end, so a reader has to go back. The latest
//! output is kept in a window, which serves a short step back. For a longer one, inflating resumes
//! from a checkpoint, which is a copy of the decoder that was saved on the way.

use std::cell::RefCell;
use std::io;

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress, inflate_flags};

use super::limits::Allowance;
use super::span::{Source, Span, fault};

/// A read can go back this many bytes without inflating anything again.
pub(crate) const HISTORY: usize = 512 << 10;
const WINDOW: usize = 4 * HISTORY;
/// How far back deflate's own references reach.
const DICTIONARY: usize = 32 << 10;
const CHECKPOINTS: u64 = 64;

/// A place in the stream, with all that is needed to go on from it.
#[derive(Clone, Default)]
struct Cursor {
    decoder: Box<DecompressorOxide>,
    consumed: u64,
    /// The latest output, which stops at `end`.
    window: Vec<u8>,
    end: u64,
    finished: bool,
}

impl Cursor {
    fn start(&self) -> u64 {
        self.end - self.window.len() as u64
    }

    fn checkpoint(&self) -> Self {
        let window = self.window[self.window.len().saturating_sub(DICTIONARY)..].to_vec();
        Self { decoder: self.decoder.clone(), window, ..*self }
    }
}

#[derive(Default)]
struct State {
    cursor: Cursor,
    /// Input that was read ahead, and how much of it the decoder has taken.
    input: Vec<u8>,
    taken: usize,
    checkpoints: Vec<Cursor>,
    /// The CRC-32 of the first `summed` bytes. Bytes that are inflated twice are added only once.
    checksum: crc32fast::Hasher,
    summed: u64,
}

pub(crate) struct Inflater<'source> {
    packed: Span<'source>,
    size: u64,
    allowance: &'source Allowance,
    state: RefCell<State>,
}

impl<'source> Inflater<'source> {
    /// `size` is the inflated size that the archive's directory states. A stream of any other size
    /// is corrupt.
    pub(crate) fn new(packed: Span<'source>, size: u64, allowance: &'source Allowance) -> Self {
        Self { packed, size, allowance, state: RefCell::default() }
    }

    /// Inflates what no read has reached, and returns the CRC-32 of the whole.
    pub(crate) fn checksum(&self) -> io::Result<u32> {
        let state = &mut *self.state.borrow_mut();
        Self::approach(state, self.size);
        while !state.cursor.finished {
            self.advance(state)?;
        }
        Ok(state.checksum.clone().finalize())
    }

    /// Moves the cursor to the last checkpoint before `offset`, unless going on from where it is
    /// would be quicker.
    fn approach(state: &mut State, offset: u64) {
        let nearest = state.checkpoints.iter().rfind(|checkpoint| checkpoint.start() <= offset);
        if offset < state.cursor.start() || nearest.is_some_and(|at| at.end > state.cursor.end) {
            state.cursor = nearest.cloned().unwrap_or_default();
            state.taken = state.input.len();
        }
    }

    fn advance(&self, state: &mut State) -> io::Result<()> {
        let State { cursor, input, taken, .. } = state;
        // Most entries are dropped after their first bytes, so the steps start small.
        let step = cursor.end.clamp(256, 128 << 10) as usize;
        if *taken == input.len() {
            (*input, *taken) = (self.packed.after(cursor.consumed).head(step)?, 0);
        }
        if cursor.window.len() + step > WINDOW {
            cursor.window.drain(..cursor.window.len() - HISTORY);
        }
        let (unread, old_len) = (&input[*taken..], cursor.window.len());
        let mut flags = inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        if cursor.consumed + (unread.len() as u64) < self.packed.len {
            flags |= inflate_flags::TINFL_FLAG_HAS_MORE_INPUT;
        }
        cursor.window.resize(old_len + step, 0);
        let (status, read, written) =
            decompress(&mut cursor.decoder, unread, &mut cursor.window, old_len, flags);
        cursor.window.truncate(old_len + written);
        *taken += read;
        cursor.consumed += read as u64;
        cursor.end += written as u64;
        self.record(state);
        self.allowance.spend(written as u64)?;

        let end = state.cursor.end;
        match status {
            TINFLStatus::Done if end == self.size => state.cursor.finished = true,
            TINFLStatus::HasMoreOutput | TINFLStatus::NeedsMoreInput if end <= self.size => {}
            TINFLStatus::Done | TINFLStatus::HasMoreOutput | TINFLStatus::NeedsMoreInput => {
                let size = self.size;
                return Err(fault(format!(
                    "corrupt: it does not inflate to the stated {size} bytes"
                )));
            }
            _ => return Err(fault(format!("corrupt: its deflated data breaks off at byte {end}"))),
        }
        Ok(())
    }

    /// Adds output that is seen for the first time to the checksum, and saves a checkpoint if one
    /// is due.
    fn record(&self, state: &mut State) {
        let cursor = &state.cursor;
        let Some(new @ 1..) = cursor.end.checked_sub(state.summed) else { return };
        state.checksum.update(&cursor.window[cursor.window.len() - new as usize..]);
        state.summed = cursor.end;
        let spacing = (self.size / CHECKPOINTS).max(HISTORY as u64);
        if cursor.end >= state.checkpoints.last().map_or(0, |last| last.end) + spacing {
            state.checkpoints.push(cursor.checkpoint());
        }
    }
}

impl Source for Inflater<'_> {
    fn fill(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        let state = &mut *self.state.borrow_mut();
        if !buffer.is_empty() && !(state.cursor.start()..state.cursor.end).contains(&offset) {
            Self::approach(state, offset);
        }
        while !buffer.is_empty() {
            while offset >= state.cursor.end {
                self.advance(state)?;
            }
            let mut ready = &state.cursor.window[(offset - state.cursor.start()) as usize..];
            let copied = io::Read::read(&mut ready, buffer)?;
            buffer = &mut buffer[copied..];
            offset += copied as u64;
        }
        Ok(())
    }

    fn is_sequential(&self) -> bool {
        true
    }
}
