//! Finds the driver's library on Windows, by reading. No library is loaded here.

use gpufacts_model::OperatingSystem;
use gpufacts_model::machine::{DriverFile, DriverKind, Libraries};

use crate::system::Tree;

/// Only the driver's own installer puts `nvcuda.dll` in System32, and the toolkit has no stub of it.
pub(super) fn libraries(tree: &Tree) -> Libraries {
    let folder = tree.system_folder();
    let file = tree.driver_dll(OperatingSystem::Windows.driver_library()).ok();
    let describe = |file| DriverFile {
        file,
        folder: folder.clone(),
        through: Some("the system's folder".to_owned()),
        kind: DriverKind::Driver,
    };
    let files = file.and_then(|file| tree.find_in(&folder, file.file_name()?)).map(describe);
    let loader_path = folder.display().to_string();
    Libraries {
        files: files.into_iter().collect(),
        loader_path,
        notes: tree.notes(),
        ..Libraries::default()
    }
}
