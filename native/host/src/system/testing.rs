//! A folder of files that a test treats as a machine's root.

use std::fs;
use std::path::PathBuf;

use super::Tree;

pub(crate) struct Files(tempfile::TempDir);

impl Files {
    /// Each file has an absolute path and its text.
    pub(crate) fn of(files: &[(&str, &str)]) -> Self {
        let root = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| root.write(path, text));
        root
    }

    /// Where an absolute path of that machine lies here.
    pub(crate) fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(&path[1..])
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), content).unwrap();
    }

    #[cfg(unix)]
    pub(crate) fn link(&self, path: &str, target: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.at(path)).unwrap();
    }

    pub(crate) fn tree(&self) -> Tree {
        Tree::under(self.0.path()).unwrap()
    }
}
