//! Lists the libraries that this process has loaded, by the names that the loader knows them by.

use std::path::PathBuf;

/// Each loaded library's soname and file.
///
/// The soname is read from memory, since a jar often deletes the file once it has loaded it.
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
pub fn libraries() -> Vec<(String, PathBuf)> {
    use std::ffi::{CStr, c_char};

    const DT_STRTAB: u64 = 5;
    const DT_SONAME: u64 = 14;

    /// # Safety
    /// The record must be one that `dl_iterate_phdr` is passing to its callback.
    unsafe fn soname(info: &libc::dl_phdr_info) -> Option<String> {
        // SAFETY: the loader's record points at this many segment headers.
        let segments =
            unsafe { std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
        let dynamic = segments.iter().find(|segment| segment.p_type == libc::PT_DYNAMIC)?;
        let start = info.dlpi_addr.wrapping_add(dynamic.p_vaddr) as *const [u64; 2];
        // SAFETY: the segment is mapped while the callback runs, and has this many entries.
        let entries = unsafe { std::slice::from_raw_parts(start, dynamic.p_memsz as usize / 16) };
        let used = || entries.iter().take_while(|entry| entry[0] != 0);
        let value = |tag| used().find(|entry| entry[0] == tag).map(|entry| entry[1]);
        let name = value(DT_STRTAB)?.wrapping_add(value(DT_SONAME)?);
        let is_mapped = |address: &u64| {
            let mut loaded = segments.iter().filter(|segment| segment.p_type == libc::PT_LOAD);
            let relative = address.wrapping_sub(info.dlpi_addr);
            loaded.any(|segment| relative.wrapping_sub(segment.p_vaddr) < segment.p_memsz)
        };
        // glibc adds the library's base to the table's address, unless the section is read-only.
        let name = [name, name.wrapping_add(info.dlpi_addr)].into_iter().find(is_mapped)?;
        // SAFETY: the address is in a mapped segment, and the loader reads the same string.
        Some(unsafe { CStr::from_ptr(name as *const c_char) }.to_string_lossy().into_owned())
    }

    let mut all = Vec::new();
    super::objects::each(&mut |file, info| {
        // SAFETY: the loader is passing this record to its callback.
        all.extend(unsafe { soname(info) }.map(|soname| (soname, file.into())));
    });
    all
}

/// Returns nothing, since this list is needed only where `needs` models Linux's loader.
#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
pub fn libraries() -> Vec<(String, PathBuf)> {
    Vec::new()
}
