//! Says whether someone else could have put a file where it is, before it is run as code.

#[cfg(unix)]
#[path = "unix.rs"]
mod system;
#[cfg(windows)]
#[path = "windows.rs"]
mod system;
mod writers;

use std::path::Path;

use writers::Writers;

/// If the file or folder at a real path cannot be trusted, the sentence that says why. One that the
/// user has named may belong to someone else, as a shared environment does.
pub fn who_could_replace(real: &Path, is_named: bool) -> Option<String> {
    real.ancestors().enumerate().find_map(|(steps_up, path)| {
        let shown = path.display();
        match system::writers(path, steps_up > 0) {
            Ok(Writers::Anyone) => {
                Some(format!("Anyone can write to {shown}. Take that permission away."))
            }
            Ok(Writers::AnotherUser) if !is_named => Some(format!(
                "Another user can write to {shown}. If you trust that user, name the folder."
            )),
            Ok(_) => None,
            Err(error) => Some(format!("The permissions of {shown} cannot be read: {error}.")),
        }
    })
}
