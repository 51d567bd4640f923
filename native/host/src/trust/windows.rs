//! Reads a path's owner and access list.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::ptr::null_mut;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSidToStringSidW, GetNamedSecurityInfoW, SE_FILE_OBJECT,
};
use windows_sys::Win32::Security::{
    ACCESS_ALLOWED_ACE, ACL, DACL_SECURITY_INFORMATION, GetAce, GetTokenInformation,
    INHERIT_ONLY_ACE, OWNER_SECURITY_INFORMATION, TOKEN_USER, TokenUser,
};

use super::writers::Writers;

/// Everyone, Authenticated Users, Interactive and Users.
const ANYONE: [&str; 4] = ["S-1-1-0", "S-1-5-11", "S-1-5-4", "S-1-5-32-545"];
/// The system, Administrators, Owner Rights and TrustedInstaller.
const TRUSTED: [&str; 4] = [
    "S-1-5-18",
    "S-1-5-32-544",
    "S-1-3-4",
    "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464",
];
/// `GENERIC_ALL`, `WRITE_OWNER`, `WRITE_DAC`, `DELETE` and `FILE_DELETE_CHILD`.
const SWAPS: u32 = 0x1000_0000 | 0x8_0000 | 0x4_0000 | 0x1_0000 | 0x40;
/// `GENERIC_WRITE`, and `FILE_WRITE_DATA`, which for a folder is the right to add a file.
const WRITES: u32 = 0x4000_0000 | 0x2;
/// What `GetCurrentProcessToken` gives, which is an inline function.
const OWN_TOKEN: isize = -4;
const ACCESS_ALLOWED: u8 = 0;

/// Of a folder `above` the path in question, it matters only who can swap what is in it.
pub(super) fn writers(path: &Path, is_above: bool) -> io::Result<Writers> {
    // A drive's top cannot be swapped, although its list often lets users add folders.
    if path.parent().is_none() && is_above {
        return Ok(Writers::Nobody);
    }
    let user = own_user()?;
    let classify = |sid: String| match () {
        () if ANYONE.contains(&&*sid) => Writers::Anyone,
        () if sid == user || TRUSTED.contains(&&*sid) => Writers::Nobody,
        () => Writers::AnotherUser,
    };
    let rights = if is_above { SWAPS } else { SWAPS | WRITES };
    Ok(holders_of(rights, path)?.into_iter().map(classify).max().unwrap_or(Writers::Nobody))
}

/// The owner, and everyone to whom the access list grants one of these rights.
fn holders_of(rights: u32, path: &Path) -> io::Result<Vec<String>> {
    let name: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let (mut owner, mut list, mut whole): (_, *mut ACL, _) = (null_mut(), null_mut(), null_mut());
    let wanted = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    // SAFETY: the name ends in a NUL, and the other pointers are to locals. The owner and the list
    // lie in the descriptor, which is freed last, and an entry of this type has a SID at its end.
    unsafe {
        let code = GetNamedSecurityInfoW(
            name.as_ptr(),
            SE_FILE_OBJECT,
            wanted,
            &mut owner,
            null_mut(),
            &mut list,
            null_mut(),
            &mut whole,
        );
        if code != 0 {
            return Err(io::Error::from_raw_os_error(code.cast_signed()));
        }
        let mut holders =
            vec![if list.is_null() { Ok(ANYONE[0].to_owned()) } else { text_of(owner) }];
        for index in 0..list.as_ref().map_or(0, |list| list.AceCount) {
            let mut entry = null_mut();
            if GetAce(list, index.into(), &mut entry) != 0 {
                let entry = entry.cast::<ACCESS_ALLOWED_ACE>();
                let header = (*entry).Header;
                let applies = u32::from(header.AceFlags) & INHERIT_ONLY_ACE == 0;
                if header.AceType == ACCESS_ALLOWED && applies && (*entry).Mask & rights != 0 {
                    holders.push(text_of((&raw mut (*entry).SidStart).cast()));
                }
            }
        }
        LocalFree(whole);
        holders.into_iter().collect()
    }
}

fn own_user() -> io::Result<String> {
    let (mut buffer, mut used) = ([0u64; 32], 0);
    // SAFETY: the size is the buffer's. After a success it starts with a TOKEN_USER, whose SID it holds.
    unsafe {
        match GetTokenInformation(
            OWN_TOKEN as _,
            TokenUser,
            buffer.as_mut_ptr().cast(),
            size_of_val(&buffer) as u32,
            &mut used,
        ) {
            0 => Err(io::Error::last_os_error()),
            _ => text_of((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid),
        }
    }
}

/// # Safety
/// `sid` must be null or point to a SID.
unsafe fn text_of(sid: *mut c_void) -> io::Result<String> {
    let mut text = null_mut();
    // SAFETY: after a success the text ends in a NUL, and is the caller's to free.
    unsafe {
        if ConvertSidToStringSidW(sid, &mut text) == 0 {
            return Err(io::Error::last_os_error());
        }
        let units: Vec<u16> = (0..).map(|at| *text.add(at)).take_while(|&unit| unit != 0).collect();
        LocalFree(text.cast());
        Ok(String::from_utf16_lossy(&units))
    }
}
