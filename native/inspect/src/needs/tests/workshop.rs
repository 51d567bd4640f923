//! Builds small libraries with the C compiler, in a folder that is removed afterwards.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::binary::names::file_name;
use crate::binary::samples;

pub(crate) struct Workshop(TempDir);

impl Workshop {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A path in the folder, whose parent exists.
    pub(crate) fn at(&self, name: &str) -> PathBuf {
        let path = self.0.path().canonicalize().unwrap().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.at(name), content).unwrap();
        self.at(name)
    }

    /// Runs the compiler in the folder. No argument may hold a space.
    pub(crate) fn cc(&self, output: &str, arguments: &str) -> PathBuf {
        let mut cc = Command::new("cc");
        cc.current_dir(self.0.path()).args(arguments.split_whitespace());
        let outcome = cc.arg("-o").arg(self.at(output)).output().unwrap();
        assert!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
        self.at(output)
    }

    pub(crate) fn link(&self, output: &str, arguments: &str) -> PathBuf {
        self.cc(output, &format!("-shared -nostdlib -Wl,--no-as-needed,-z,lazy {arguments}"))
    }

    /// A library without code, whose soname is its file's name, and that needs these names.
    pub(crate) fn library(&self, output: &str, needs: &str, flags: &str) -> PathBuf {
        if !self.at("nothing.o").exists() {
            self.cc("nothing.o", "-c -x assembler -Wa,--noexecstack /dev/null");
        }
        let mut arguments = format!("nothing.o {flags} -Wl,-soname,{}", file_name(output));
        for name in needs.split_whitespace() {
            self.link(&format!("stubs/{name}"), &format!("nothing.o -Wl,-soname,{name}"));
            arguments += &format!(" stubs/{name}");
        }
        self.link(output, &arguments)
    }

    /// A library that defines this symbol version, and a library that needs the version `wanted`.
    pub(crate) fn versioned(&self, giver: &str, defined: &str, asker: &str, wanted: &str) {
        self.write("give.c", "void f(void) {}");
        self.write("ask.c", "void f(void); void g(void) { f(); }");
        for (output, version) in [("stubs/giver.so", wanted), (giver, defined)] {
            self.write("map", format!("{version} {{ f; }};"));
            let soname = file_name(giver);
            self.link(output, &format!("-fPIC give.c -Wl,--version-script=map,-soname,{soname}"));
        }
        self.link(asker, "-fPIC ask.c stubs/giver.so");
    }

    /// A jar of these files, each under its own relative path.
    pub(crate) fn jar(&self, name: &str, files: &str) -> PathBuf {
        let contents: Vec<_> =
            files.split_whitespace().map(|file| (file, fs::read(self.at(file)).unwrap())).collect();
        let entries: Vec<_> = contents.iter().map(|(file, bytes)| (*file, &bytes[..])).collect();
        self.write(name, samples::jar(false, &entries))
    }
}

/// The same library, marked as one for RISC-V.
pub(crate) fn for_another_cpu(library: &Path) -> Vec<u8> {
    let mut bytes = fs::read(library).unwrap();
    bytes[18..20].copy_from_slice(&[243, 0]);
    bytes
}
