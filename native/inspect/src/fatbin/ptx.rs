//! Reads the target and version of a PTX file, such as JCuda programs ship as a resource.

use std::io;

use super::container::Container;
use super::image::{Kind, PtxVersion, Suffix, Target};
use crate::binary::span::{Span, fault};

/// `.version` and `.target` are the first directives, so only comments precede them.
const HEAD_BYTES: usize = 64 << 10;

pub(super) fn read(file: Span) -> io::Result<Container> {
    let head = file.head(HEAD_BYTES)?;
    let (target, version) = parse(&String::from_utf8_lossy(&head))
        .ok_or_else(|| fault("not PTX: it does not begin with .version and .target"))?;
    // A PTX file does not state its size, so a cut shows only if it leaves a block open.
    let tail = file.after(file.len.saturating_sub(HEAD_BYTES as u64)).head(HEAD_BYTES)?;
    if tail.iter().rfind(|byte| b"{}".contains(byte)) == Some(&b'{') {
        return Err(fault("cut off: the PTX ends inside a block"));
    }
    Ok(Container::single(target, version.toolkit().major))
}

fn parse(text: &str) -> Option<(Target, PtxVersion)> {
    let mut rest = text.trim_start_matches('\u{feff}');
    if word(&mut rest)? != ".version" {
        return None;
    }
    let (major, minor) = word(&mut rest)?.split_once('.')?;
    let version = PtxVersion(major.parse().ok()?, minor.parse().ok()?);
    if word(&mut rest)? != ".target" {
        return None;
    }
    let name = word(&mut rest)?;
    let name = name.strip_prefix("sm_").or(name.strip_prefix("compute_"))?;
    let (digits, suffix) = (name.strip_suffix(['a', 'f']).unwrap_or(name), Suffix::of(name));
    let number =
        digits.parse().ok().filter(|&number| Target::NUMBERS.contains(&u64::from(number)))?;
    Some((Target { kind: Kind::Ptx, number, suffix, ptx: Some(version) }, version))
}

/// Takes the next word that is not in a comment. A word at the very end is refused, since it may be
/// cut off.
fn word<'text>(rest: &mut &'text str) -> Option<&'text str> {
    loop {
        *rest = rest.trim_start();
        if let Some(comment) = rest.strip_prefix("//") {
            *rest = comment.split_once('\n')?.1;
        } else if let Some(comment) = rest.strip_prefix("/*") {
            *rest = comment.split_once("*/")?.1;
        } else {
            let word;
            (word, *rest) = rest.split_at(rest.find([' ', '\t', '\r', '\n', ',', '/'])?);
            return Some(word);
        }
    }
}
