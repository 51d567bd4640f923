//! Reads the members of a static library (an `ar` archive), in the GNU, BSD and Windows forms.

use std::io;

use crate::binary::span::{Span, fault};

pub(super) const MAGIC: &[u8; 8] = b"!<arch>\n";

fn decimal(field: &[u8]) -> Option<u64> {
    str::from_utf8(field).ok()?.trim_end().parse().ok()
}

/// Fails if the archive was cut off between two members. An archive does not state its size, so
/// only its symbol table shows such a cut. The table is a count and then the offset of each
/// symbol's member, big-endian and in the file's order.
fn check_last_member(file: Span, symbols: Span) -> io::Result<()> {
    let word = |at| symbols.array(at, "the symbol table").map(u32::from_be_bytes).map(u64::from);
    match word(0)? {
        0 => Ok(()),
        count => file.part(word(4 * count)?, 60, "the last member in the symbol table").map(drop),
    }
}

/// Visits the content of each member.
pub(super) fn each(file: Span, visit: &mut dyn FnMut(Span) -> io::Result<()>) -> io::Result<()> {
    let mut rest = file.after(MAGIC.len() as u64);
    while rest.len > 0 {
        let header: [u8; 60] = rest.array(0, "a member's header")?;
        let size =
            decimal(&header[48..58]).filter(|_| header.ends_with(b"`\n")).ok_or_else(|| {
                fault(format!("corrupt: there is no member's header at offset {}", rest.start))
            })?;
        let content = rest.part(60, size, "a member")?;
        match &header[..16] {
            // BSD puts a long name before the content.
            [b'#', b'1', b'/', length @ ..] => visit(content.after(decimal(length).unwrap_or(0)))?,
            // The symbol table comes first. Windows adds a second one of the same name, in another
            // form.
            [b'/', b' ', ..] if rest.start == file.start + MAGIC.len() as u64 => {
                check_last_member(file, content)?;
            }
            // Other tables of symbols and names. A slash and a number is a member with a long name.
            [b'/', next, ..] if !next.is_ascii_digit() => {}
            _ => visit(content)?,
        }
        rest = rest.after(60 + size.next_multiple_of(2));
    }
    Ok(())
}
