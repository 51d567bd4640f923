//! Reads a gzip or Zstandard file at any offset, in bounded memory.
//!
//! It differs from a zip's entry in that its size is unknown, and in that it holds many files, each
//! of which a reader first reads at its end. So several *cursors* are kept. One runs ahead to each
//! file's end while another follows through its content, and neither has to start again. A longer
//! jump resumes from a checkpoint. Zstandard has those only between frames.

use std::cell::RefCell;
use std::io::{self, ErrorKind};

use super::decoder::Decoder;
use super::limits::{self, Allowance};
use super::span::{Source, Span};

/// A cursor can go back this many bytes without decoding anything again.
const HISTORY: usize = 2 << 20;
const CURSORS: usize = 4;
/// How far back deflate's own references reach.
const DICTIONARY: usize = 32 << 10;
/// What a step costs at the least, as bytes of output, so that empty frames are not free.
const STEP_COST: u64 = 256;

#[derive(Default)]
struct Cursor {
    decoder: Decoder,
    /// The latest output, which stops at `end`.
    window: Vec<u8>,
    end: u64,
}

impl Cursor {
    fn start(&self) -> u64 {
        self.end - self.window.len() as u64
    }

    fn checkpoint(&self) -> Option<Self> {
        let decoder = self.decoder.try_clone()?;
        let window = self.window[self.window.len().saturating_sub(DICTIONARY)..].to_vec();
        Some(Self { decoder, window, end: self.end })
    }
}

struct State {
    current: Cursor,
    /// The other cursors, with the one that was used last at the end.
    parked: Vec<Cursor>,
    checkpoints: Vec<Cursor>,
    most_checkpoints: usize,
    /// The output between checkpoints. It doubles whenever there are too many.
    spacing: u64,
    size: Option<u64>,
}

impl State {
    /// Takes up the cursor or checkpoint from which `offset` is reached soonest.
    fn approach(&mut self, offset: u64) {
        let distance = |it: &Cursor| match it.start() {
            start if start > offset => u64::MAX,
            _ => (offset + 1).saturating_sub(it.end),
        };
        let saved = self.checkpoints.partition_point(|it| it.end <= offset).checked_sub(1);
        let saved = saved.map(|at| &self.checkpoints[at]);
        let anew = saved.map_or(offset + 1, distance);
        let parked = self.parked.iter().map(distance).zip(0..).min();
        let next = match parked {
            Some((near, at)) if near < distance(&self.current) && near <= anew => {
                self.parked.remove(at)
            }
            _ if distance(&self.current) <= anew => return,
            _ => saved.and_then(Cursor::checkpoint).unwrap_or_default(),
        };
        if self.parked.len() == CURSORS - 1 {
            self.parked.remove(0);
        }
        self.parked.push(std::mem::replace(&mut self.current, next));
    }

    fn advance(&mut self, file: Span, work: &Allowance) -> io::Result<()> {
        let Cursor { decoder, window, end } = &mut self.current;
        if window.len() > HISTORY * 7 / 4 {
            window.drain(..window.len() - HISTORY);
        }
        let old_len = window.len();
        // A decoder that has failed is in no state to go on, and the caller may ask again.
        if let Err(error) = decoder.step(file, window) {
            self.current = Cursor::default();
            return Err(error);
        }
        let written = (window.len() - old_len) as u64;
        *end += written;
        if decoder.is_finished {
            self.size = Some(*end);
        }
        self.save_checkpoint();
        work.spend(written.max(STEP_COST))
    }

    fn save_checkpoint(&mut self) {
        if self.current.end < self.checkpoints.last().map_or(0, |last| last.end) + self.spacing {
            return;
        }
        self.checkpoints.extend(self.current.checkpoint());
        if self.checkpoints.len() > self.most_checkpoints {
            self.checkpoints = self.checkpoints.drain(..).skip(1).step_by(2).collect();
            self.spacing *= 2;
        }
    }
}

/// What is known of one compressed file. It does not hold the file, so it can outlive each use.
pub(super) struct Unpacker(RefCell<State>);

impl Unpacker {
    /// A checkpoint takes 43 KiB.
    pub(super) fn new(most_checkpoints: usize) -> Self {
        let (current, parked, checkpoints, size) = Default::default();
        let spacing = 1 << 20;
        Self(RefCell::new(State { current, parked, checkpoints, most_checkpoints, spacing, size }))
    }

    /// Frees all but the checkpoints.
    pub(super) fn rest(&self) {
        let state = &mut *self.0.borrow_mut();
        (state.current, state.parked) = Default::default();
    }
}

/// The content of a compressed file. A read past its end fails with [`ErrorKind::UnexpectedEof`].
pub(super) struct Unpacked<'source> {
    pub(super) unpacker: &'source Unpacker,
    pub(super) file: Span<'source>,
    pub(super) work: &'source Allowance,
}

impl Unpacked<'_> {
    /// The content, with a length that no real file reaches.
    pub(super) fn span(&self) -> Span<'_> {
        Span::new(self, u64::MAX / 2)
    }

    /// Decodes what no read has reached, which verifies the checksums, and returns the size. That
    /// must be at most a little past `expected`.
    pub(super) fn size(&self, expected: u64) -> io::Result<u64> {
        let state = &mut *self.unpacker.0.borrow_mut();
        state.approach(expected);
        loop {
            if let Some(size) = state.size {
                return Ok(size);
            } else if state.current.end > expected + limits::TAR_PADDING {
                return Err(limits::past("64 MiB of padding after a tar archive"));
            }
            state.advance(self.file, self.work)?;
        }
    }
}

impl Source for Unpacked<'_> {
    fn fill(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        let state = &mut *self.unpacker.0.borrow_mut();
        if !buffer.is_empty() && !(state.current.start()..state.current.end).contains(&offset) {
            state.approach(offset);
        }
        while !buffer.is_empty() {
            while offset >= state.current.end {
                if let Some(size) = state.size.filter(|&size| offset >= size) {
                    let message = format!("cut off: it unpacks to only {size} bytes");
                    return Err(io::Error::new(ErrorKind::UnexpectedEof, message));
                }
                state.advance(self.file, self.work)?;
            }
            let mut ready = &state.current.window[(offset - state.current.start()) as usize..];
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
