//! Decodes gzip (RFC 1952) and Zstandard (RFC 8878) a step at a time. A file of either kind may be
//! several *frames* in a row, which gzip calls members.

use std::fmt::Display;
use std::io::{self, Read};

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress, inflate_flags};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::span::{Span, fault, number};

const FHCRC: u8 = 2;
const FEXTRA: u8 = 4;
const FNAME: u8 = 8;
const FCOMMENT: u8 = 16;
/// The most output of one step.
const STEP: usize = 128 << 10;

/// A kind of compression.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Packing {
    Gzip,
    Zstd,
}

impl Packing {
    pub(super) fn of(file: Span) -> io::Result<Option<Self>> {
        Ok(match file.head(4)?[..] {
            [0x1f, 0x8b, 8, _] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Self::Zstd),
            _ => None,
        })
    }
}

#[derive(Clone, Default)]
struct Member {
    inflater: DecompressorOxide,
    checksum: crc32fast::Hasher,
    size: u64,
}

#[derive(Default)]
enum Frame {
    #[default]
    Between,
    Gzip(Box<Member>),
    Zstd(Box<FrameDecoder>),
}

/// A place in a compressed file, with all that is needed to go on from it but the latest output.
#[derive(Default)]
pub(super) struct Decoder {
    frame: Frame,
    consumed: u64,
    pub(super) is_finished: bool,
}

impl Decoder {
    /// A copy to resume from. Inside a Zstandard frame there is none, as it would take megabytes.
    pub(super) fn try_clone(&self) -> Option<Self> {
        let frame = match &self.frame {
            Frame::Between => Frame::Between,
            Frame::Gzip(member) => Frame::Gzip(member.clone()),
            Frame::Zstd(_) => return None,
        };
        Some(Self { frame, ..*self })
    }

    /// Appends some output to `window`, which must end with the latest 32 KiB of it.
    pub(super) fn step(&mut self, file: Span, window: &mut Vec<u8>) -> io::Result<()> {
        let mut rest = file.after(self.consumed);
        let has_ended = match &mut self.frame {
            Frame::Between => self.begin_frame(&mut rest).map(|()| false)?,
            Frame::Gzip(member) => member.step(&mut rest, window)?,
            Frame::Zstd(frame) => zstd_step(frame, &mut rest, window)?,
        };
        self.consumed = rest.start - file.start;
        if has_ended {
            self.frame = Frame::Between;
        }
        Ok(())
    }

    fn begin_frame(&mut self, rest: &mut Span) -> io::Result<()> {
        match Packing::of(*rest)? {
            Some(Packing::Gzip) => {
                *rest = after_gzip_header(*rest)?;
                self.frame = Frame::Gzip(Box::default());
            }
            // A skippable frame, in which some tools keep a table of contents.
            Some(Packing::Zstd) if rest.head(1)? != [0x28] => {
                let len = 8 + number(&rest.array::<8>(0, "a Zstandard frame")?, 4, 4);
                *rest = rest.after(rest.part(0, len, "a Zstandard frame")?.len);
            }
            Some(Packing::Zstd) => {
                let mut frame = Box::new(FrameDecoder::new());
                frame.init(Input(rest)).map_err(bad_zstd)?;
                self.frame = Frame::Zstd(frame);
            }
            // A tar program that writes to a pipe may pad its output.
            None if rest.skip_zeros()?.is_none() => self.is_finished = true,
            None => return Err(fault("corrupt: other bytes follow its compressed data")),
        }
        Ok(())
    }
}

fn after_gzip_header(member: Span) -> io::Result<Span> {
    const WHAT: &str = "a gzip header";
    let (flags, mut len) = (member.array::<10>(0, WHAT)?[3], 10);
    if flags & FEXTRA != 0 {
        len += 2 + number(&member.array::<2>(len, WHAT)?, 0, 2);
    }
    for text in [FNAME, FCOMMENT] {
        if flags & text != 0 {
            len = member.find(&[0], len)?.unwrap_or(member.len) + 1;
        }
    }
    if flags & FHCRC != 0 {
        len += 2;
    }
    Ok(member.after(member.part(0, len, WHAT)?.len))
}

impl Member {
    /// Returns whether the member has ended.
    fn step(&mut self, rest: &mut Span, window: &mut Vec<u8>) -> io::Result<bool> {
        // A member may be tiny, or be dropped after its first bytes, so the steps start small.
        let step = self.size.clamp(1 << 10, STEP as u64) as usize;
        let (input, old_len) = (rest.head(step / 2)?, window.len());
        let mut flags = inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        if (input.len() as u64) < rest.len {
            flags |= inflate_flags::TINFL_FLAG_HAS_MORE_INPUT;
        }
        window.resize(old_len + step, 0);
        let (status, read, written) =
            decompress(&mut self.inflater, &input, window, old_len, flags);
        window.truncate(old_len + written);
        self.checksum.update(&window[old_len..]);
        self.size += written as u64;
        *rest = rest.after(read as u64);
        match status {
            TINFLStatus::HasMoreOutput | TINFLStatus::NeedsMoreInput => Ok(false),
            TINFLStatus::Done => {
                let trailer: [u8; 8] = rest.array(0, "the gzip checksum")?;
                let found = [self.checksum.clone().finalize(), self.size as u32];
                if trailer != found.map(u32::to_le_bytes).as_flattened() {
                    return Err(fault("corrupt: its CRC-32 is wrong"));
                }
                *rest = rest.after(8);
                Ok(true)
            }
            _ => Err(fault("cut off or corrupt: its gzip data breaks off")),
        }
    }
}

/// Returns whether the frame has ended.
fn zstd_step(frame: &mut FrameDecoder, rest: &mut Span, window: &mut Vec<u8>) -> io::Result<bool> {
    if frame.can_collect() == 0 && !frame.is_finished() {
        frame.decode_blocks(Input(rest), BlockDecodingStrategy::UptoBlocks(1)).map_err(bad_zstd)?;
    }
    let old_len = window.len();
    window.resize(old_len + frame.can_collect().min(STEP), 0);
    frame.read_exact(&mut window[old_len..])?;
    if frame.can_collect() > 0 || !frame.is_finished() {
        return Ok(false);
    }
    match frame.get_checksum_from_data() {
        Some(stated) if Some(stated) != frame.get_calculated_checksum() => {
            Err(fault("corrupt: its Zstandard checksum is wrong"))
        }
        _ => Ok(true),
    }
}

fn bad_zstd(cause: impl Display) -> io::Error {
    fault(format!("cut off or corrupt as Zstandard data: {cause}"))
}

/// Reads from the start of a span, and moves that start on.
struct Input<'call, 'source>(&'call mut Span<'source>);

impl Read for Input<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = rawzip::ReaderAt::read_at(self.0, buffer, 0)?;
        *self.0 = self.0.after(len as u64);
        Ok(len)
    }
}
