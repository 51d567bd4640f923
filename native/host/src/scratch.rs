//! Removes the temporary folders that killed processes left behind.
//!
//! A scratch folder is known by its name. A process that needs one for more than a moment holds a
//! lock on it, which the kernel releases however the process ends. Unlike a process id, a lock also
//! means something to another container that shares the folder.
//!
//! On a network's file system, a folder's lock is known only to the kernel that took it. There the
//! holder also writes down which kernel that is, and no other kernel's sweep touches the folder.
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

/// How each scratch folder's name starts. Java's `PrivateFolder` uses the same text.
pub const PREFIX: &str = "gpufacts-scratch-";

/// Younger folders are never removed, because a JVM cannot lock its folder until it has loaded this
/// library from there.
const MINIMUM_AGE: Duration = Duration::from_secs(10 * 60);

/// The file, in a held folder on a network's file system, that names the holder's kernel.
const HOLDER: &str = "held-on";

/// Keeps a folder from being swept until this value is dropped or the process ends.
#[must_use]
pub struct Hold {
    _lock: Option<File>,
}

/// Marks a folder as in use. A failure to lock is ignored: where the file system has no locks, a
/// sweep cannot take one either, and so leaves the folder.
pub fn hold(folder: &Path) -> Hold {
    let lock = lock_own(folder).ok();
    if lock.as_ref().is_some_and(|opened| !is_local(opened)) {
        _ = fs::write(folder.join(HOLDER), this_kernel().unwrap_or_default());
    }
    Hold { _lock: lock }
}

/// Removes this user's abandoned scratch folders directly in `place`, on a thread of its own,
/// because a temporary folder can take long to list. What it misses is left for the next sweep.
pub fn sweep_in_background(place: &Path) {
    let place = place.to_owned();
    let thread = std::thread::Builder::new().name("gpufacts-sweep".to_owned());
    drop(thread.spawn(move || sweep(&place)));
}

fn sweep(place: &Path) {
    for entry in fs::read_dir(place).into_iter().flatten().map_while(Result::ok) {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            // A folder that is in use, or is not ours, is the usual reason for a failure.
            drop(remove_if_abandoned(&entry.path()));
        }
    }
}

fn remove_if_abandoned(folder: &Path) -> io::Result<()> {
    // The age comes first, so that a sweep never takes the lock that a new owner is about to ask for.
    if fs::symlink_metadata(folder)?.modified()?.elapsed().is_ok_and(|age| age >= MINIMUM_AGE) {
        let lock = lock_own(folder)?;
        if !would_see_holder(folder, &lock)? {
            return Ok(());
        }
        // On Windows the lock would block the removal too, so it is dropped first. A loaded library
        // cannot be deleted there anyway.
        let _lock = Some(lock).filter(|_| cfg!(unix));
        // This removes a link itself, and never what the link leads to.
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}

/// Whether getting the folder's lock shows that nobody holds it.
fn would_see_holder(folder: &Path, opened: &File) -> io::Result<bool> {
    match fs::read(folder.join(HOLDER)) {
        // The file is heeded on a local disk too, since this host may be the one that exports it.
        Ok(holder) => Ok(holder == this_kernel()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(is_local(opened)),
        Err(error) => Err(error),
    }
}

/// An id that all the containers of a host share until it boots again.
fn this_kernel() -> io::Result<Vec<u8>> {
    fs::read("/proc/sys/kernel/random/boot_id")
}

/// Whether the folder is on a file system that is known to be this host's own.
#[cfg(unix)]
fn is_local(folder: &File) -> bool {
    use std::os::fd::AsRawFd;

    // SAFETY: all zeros are a valid value of this struct of numbers.
    let mut system: libc::statfs = unsafe { std::mem::zeroed() };
    // SAFETY: the descriptor is open, and the pointer is to a local.
    let is_known = unsafe { libc::fstatfs(folder.as_raw_fd(), &mut system) } == 0;
    // These are ext2 to ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let is_own = matches!(
        system.f_type as u32,
        0xef53 | 0x5846_5342 | 0x9123_683e | 0x2fc1_2fc1 | 0xf2f5_2010 | 0x0102_1994 | 0x794c_7630
    );
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    let is_own = system.f_flags & libc::MNT_LOCAL.cast_unsigned() != 0;
    is_known && is_own
}

/// On Windows the server of a share enforces the lock, so a share is as good as a disk.
#[cfg(windows)]
fn is_local(_: &File) -> bool {
    true
}

/// Opens and locks a folder. Fails for a link, for anything but a folder of this user's, and for a
/// folder that is already locked.
#[cfg(unix)]
fn lock_own(folder: &Path) -> io::Result<File> {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt};

    let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
    let opened = File::options().read(true).custom_flags(flags).open(folder)?;
    // SAFETY: the function takes nothing and cannot fail.
    if opened.metadata()?.uid() != unsafe { libc::geteuid() } {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    // SAFETY: the descriptor stays open for the whole call.
    match unsafe { libc::flock(opened.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) } {
        0 => Ok(opened),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Windows has no locks on folders. A handle that asks for the right to delete, and does not share
/// that right, serves instead, since Windows refuses a second such handle. Another user's folder
/// refuses it by its access list.
#[cfg(windows)]
fn lock_own(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;

    use windows_sys::Win32::Storage::FileSystem as win;

    let opened = File::options()
        .access_mode(win::DELETE | win::FILE_READ_ATTRIBUTES)
        .share_mode(win::FILE_SHARE_READ | win::FILE_SHARE_WRITE)
        .custom_flags(win::FILE_FLAG_BACKUP_SEMANTICS | win::FILE_FLAG_OPEN_REPARSE_POINT)
        .open(folder)?;
    if opened.metadata()?.is_dir() { Ok(opened) } else { Err(io::ErrorKind::NotADirectory.into()) }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::{chown, symlink};
    use std::path::PathBuf;
    use std::time::SystemTime;

    use super::*;

    fn folder(place: &Path, name: &str) -> PathBuf {
        let folder = place.join(name);
        fs::create_dir_all(folder.join("lib")).unwrap();
        fs::write(folder.join("lib/file"), "").unwrap();
        folder
    }

    fn aged(folder: PathBuf) -> PathBuf {
        File::open(&folder).unwrap().set_modified(SystemTime::now() - MINIMUM_AGE * 2).unwrap();
        folder
    }

    #[test]
    fn only_old_scratch_folders_that_nobody_holds_are_removed() {
        let place = tempfile::tempdir().unwrap();
        let abandoned = aged(folder(place.path(), "gpufacts-scratch-1"));
        let held = aged(folder(place.path(), "gpufacts-scratch-2"));
        let young = folder(place.path(), "gpufacts-scratch-3");
        let checkout = aged(folder(place.path(), "gpufacts-1a2b3c4"));
        let _hold = hold(&held);
        sweep(place.path());
        assert!(!abandoned.exists());
        assert!([held, young, checkout].iter().all(|kept| kept.join("lib/file").exists()));
    }

    #[test]
    fn a_folder_that_another_host_holds_is_left() {
        let place = tempfile::tempdir().unwrap();
        let exported = folder(place.path(), "gpufacts-scratch-1");
        fs::write(exported.join(HOLDER), "the id of another kernel").unwrap();
        let exported = aged(exported);
        sweep(place.path());
        assert!(exported.join("lib/file").exists());
    }

    #[test]
    fn links_are_never_followed() {
        let place = tempfile::tempdir().unwrap();
        let target = aged(folder(place.path(), "precious"));
        let link = place.path().join("gpufacts-scratch-1");
        symlink(&target, &link).unwrap();
        let abandoned = folder(place.path(), "gpufacts-scratch-2");
        symlink(&target, abandoned.join("link")).unwrap();
        let abandoned = aged(abandoned);
        sweep(place.path());
        assert!(!abandoned.exists() && target.join("lib/file").exists());
        assert!(lock_own(&link).is_err());
    }

    #[test]
    fn another_users_folder_is_not_taken() {
        let place = tempfile::tempdir().unwrap();
        let given_away = folder(place.path(), "gpufacts-scratch-1");
        // Only root can give a folder away, and to every other user the top folder is foreign.
        let foreign = chown(&given_away, Some(4321), None).map_or("/".into(), |()| given_away);
        assert_eq!(lock_own(&foreign).unwrap_err().kind(), io::ErrorKind::PermissionDenied);
    }
}
