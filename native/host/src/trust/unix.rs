//! Reads a path's owner and mode.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::writers::Writers;

const STICKY: u32 = 0o1000;

/// Of a folder `above` the path in question, it matters only who can swap what is in it.
pub(super) fn writers(path: &Path, is_above: bool) -> io::Result<Writers> {
    let facts = path.metadata()?;
    // SAFETY: the calls take no argument, and cannot fail.
    let (user, group) = unsafe { (libc::geteuid(), libc::getegid()) };
    let mode = if is_above && facts.mode() & STICKY != 0 { 0 } else { facts.mode() };
    // Many systems give each user a group of the same number, and make files writable for it.
    let is_own_group = facts.gid() == 0 || facts.gid() == group && group == user;
    Ok(if mode & 0o002 != 0 {
        Writers::Anyone
    } else if ![0, user].contains(&facts.uid()) || mode & 0o020 != 0 && !is_own_group {
        Writers::AnotherUser
    } else {
        Writers::Nobody
    })
}
