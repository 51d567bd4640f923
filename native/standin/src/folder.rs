//! Reads `machine.txt` and writes `calls.log`, in the folder from which this library was loaded.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::machine::DescribedMachine;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| own_file().with_file_name(""));

#[cfg(unix)]
fn own_file() -> PathBuf {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::zeroed();
    // SAFETY: the address is in this library, so dladdr succeeds and names a file.
    let name = unsafe {
        libc::dladdr(own_file as *const _, info.as_mut_ptr());
        CStr::from_ptr(info.assume_init().dli_fname)
    };
    OsStr::from_bytes(name.to_bytes()).into()
}

#[cfg(windows)]
fn own_file() -> PathBuf {
    use std::ffi::OsString;
    use std::os::windows::ffi::OsStringExt;
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GetModuleFileNameW, GetModuleHandleExW,
    };

    let (mut module, mut name) = (std::ptr::null_mut(), vec![0; 1 << 15]);
    // SAFETY: the address is in this library, and the length is that of the buffer.
    let length = unsafe {
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, own_file as _, &mut module);
        GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32)
    };
    OsString::from_wide(&name[..length as usize]).into()
}

/// The described machine. A description that cannot be read makes every call fail with 999.
#[inline]
pub(crate) fn machine() -> &'static DescribedMachine {
    static MACHINE: LazyLock<DescribedMachine> = LazyLock::new(|| {
        let file = FOLDER.join("machine.txt");
        let text = fs::read_to_string(&file).map_err(|error| error.to_string());
        text.and_then(|text| text.parse()).unwrap_or_else(|error| {
            eprintln!("stand-in driver: {}: {error}", file.display());
            DescribedMachine::failing_with(999)
        })
    });
    &MACHINE
}

/// Notes a call that has a side effect or a cost.
pub(crate) fn record(call: &str) {
    if let Ok(mut log) = OpenOptions::new().append(true).open(FOLDER.join("calls.log")) {
        _ = log.write_all(format!("{call}\n").as_bytes());
    }
}
