//! What the loader knows before it is asked for a library: its CPU, folders and cache.

use std::cell::RefCell;
use std::collections::HashMap;
use std::env;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gpufacts_host::cached_libraries;

use crate::application::Platform;
use crate::binary::dynamic::Dynamic;
use crate::binary::elf::{self, EM_AARCH64, EM_X86_64, Header};
use crate::binary::span::{Span, fault};
use crate::image::is_loop;
use crate::needs::Setting;
use crate::needs::files::Files;

pub(super) const LIBC: &str = "libc.so.6";

/// A processor on which CUDA runs.
#[derive(Clone, Copy)]
pub(super) struct Cpu {
    pub(super) name: &'static str,
    pub(super) platform: Platform,
    machine: u64,
    /// What marks its libraries in `ld.so.cache`, as in glibc's `ldconfig.h`.
    cache_flags: usize,
    /// The loader's own file.
    pub(super) loader: &'static str,
}

const CPUS: [Cpu; 2] = [
    Cpu {
        name: "x86_64",
        platform: Platform::LinuxX86_64,
        cache_flags: 0x303,
        machine: EM_X86_64,
        loader: "/lib64/ld-linux-x86-64.so.2",
    },
    Cpu {
        name: "aarch64",
        platform: Platform::LinuxAarch64,
        cache_flags: 0xa03,
        machine: EM_AARCH64,
        loader: "/lib/ld-linux-aarch64.so.1",
    },
];

impl Cpu {
    /// musl's loader, which is also its C library.
    pub(super) fn musl(self) -> String {
        format!("/lib/ld-musl-{}.so.1", self.name)
    }
}

/// What the loader makes of a path.
#[derive(Clone)]
pub(super) enum Candidate {
    /// The loader goes on to the next folder.
    Absent,
    /// The path has a loop of links. The loader gives up on this list of folders, and goes on to
    /// the next list.
    Loops,
    /// The loader ends the whole search with an error. The clause says what the file is.
    Unloadable(String),
    /// The loader takes this file. The path has its links resolved.
    Library(PathBuf, Rc<Dynamic>),
}

/// A Linux system, which has glibc unless `has_musl` is set.
pub(super) struct GlibcSystem {
    pub(super) files: Files,
    pub(super) cpu: Cpu,
    /// What `$LIB` stands for.
    pub(super) lib: String,
    pub(super) default_folders: Vec<PathBuf>,
    /// The subfolders for newer processors that are tried before each folder, best first.
    pub(super) variants: Vec<&'static str>,
    pub(super) library_path: String,
    /// The paths that `ld.so.cache` has for each name, as the system spells them.
    cache: HashMap<String, Vec<String>>,
    /// This process is the one that loads, so what it has loaded already counts.
    pub(super) is_this_process: bool,
    /// The installations have been searched for what is missing, so no remedy may point to one.
    pub(super) was_searched: bool,
    pub(super) has_musl: bool,
    pub(super) refuses_executable_stacks: bool,
    opened: RefCell<HashMap<PathBuf, Candidate>>,
}

impl GlibcSystem {
    pub(super) fn new(files: Files, setting: &Setting) -> io::Result<Self> {
        let cpu = cpu_of(&files)?;
        let Layout { lib, default_folders, has_musl } = layout(&files, cpu)?;
        let mut cache: HashMap<String, Vec<String>> = HashMap::new();
        for entry in cached_libraries(&files.loader_cache()) {
            if entry.flags == cpu.cache_flags {
                cache.entry(entry.name.to_owned()).or_default().push(entry.path.to_owned());
            }
        }
        let library_path =
            setting.library_path.clone().or_else(|| files.variable("LD_LIBRARY_PATH"));
        let mut system = Self {
            cpu,
            lib,
            default_folders: default_folders.iter().map(|it| files.on_system(it)).collect(),
            variants: Vec::new(),
            library_path: library_path.unwrap_or_default().replace(';', ":"),
            cache,
            is_this_process: setting.in_this_process && !files.is_image(),
            was_searched: setting.search.is_some(),
            has_musl,
            refuses_executable_stacks: false,
            opened: RefCell::default(),
            files,
        };
        system.learn_from_glibc();
        Ok(system)
    }

    /// Sets the rules that depend on glibc's release. glibc defines a symbol version for most
    /// releases, which tells how new it is.
    fn learn_from_glibc(&mut self) {
        let mut copies = self.default_folders.iter().map(|folder| folder.join(LIBC));
        let Some((_, libc)) = copies.find_map(|path| self.library(&path)) else { return };
        let has = |version| libc.defined_versions.iter().any(|defined| defined == version);
        // An image may run on any processor, so only its baseline libraries count.
        if has("GLIBC_2.33") && !self.files.is_image() {
            self.variants = variants();
        }
        let is_allowed =
            self.files.variable("GLIBC_TUNABLES").is_some_and(|it| it.contains("execstack=2"));
        self.refuses_executable_stacks = has("GLIBC_2.41") && !is_allowed;
    }

    /// The one file that the cache gives for a name: that for the best variant of this processor, or
    /// else the first. The loader tries no other if that one has gone.
    pub(super) fn cached(&self, name: &str) -> Option<PathBuf> {
        let rank = |path: &str| {
            let (folder, _) = path.rsplit_once('/')?;
            let variant = self.variants.iter().position(|variant| folder.ends_with(variant));
            variant.or((!folder.contains("/glibc-hwcaps/")).then_some(usize::MAX))
        };
        let ranked = self.cache.get(name)?.iter().filter_map(|path| Some((rank(path)?, path)));
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, path)| self.files.on_system(path))
    }

    pub(super) fn library(&self, path: &Path) -> Option<(PathBuf, Rc<Dynamic>)> {
        match self.open(path) {
            Candidate::Library(real, dynamic) => Some((real, dynamic)),
            _ => None,
        }
    }

    /// Reads each file once, however many libraries need it.
    pub(super) fn open(&self, path: &Path) -> Candidate {
        let real = match self.files.resolve(path) {
            Ok(real) => real,
            Err(error) if is_loop(&error) => return Candidate::Loops,
            Err(_) => return Candidate::Absent,
        };
        let mut opened = self.opened.borrow_mut();
        let read = |real: &PathBuf| match self.read(real) {
            Ok(Some(dynamic)) => Candidate::Library(real.clone(), Rc::new(dynamic)),
            Ok(None) => Candidate::Absent,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Candidate::Absent,
            Err(error) => Candidate::Unloadable(error.to_string()),
        };
        if !opened.contains_key(&real) {
            for other in self.files.read_together(&real) {
                opened.entry(other).or_insert_with_key(read);
            }
        }
        opened.entry(real).or_insert_with_key(read).clone()
    }

    /// Reads a library. Returns `None` for one that is for another processor, which the loader
    /// skips.
    fn read(&self, real: &Path) -> io::Result<Option<Dynamic>> {
        let cpu = self.cpu;
        self.files.with_file(real, move |content| Self::read_content(cpu, content))
    }

    fn read_content(cpu: Cpu, content: Span) -> io::Result<Option<Dynamic>> {
        if content.head(4)? != elf::MAGIC {
            return Err(fault(if content.len == 0 { "empty" } else { "not an ELF file" }));
        }
        let header = Header::read(content)?;
        match header.machine() {
            machine if machine != Some(cpu.machine) => Ok(None),
            _ if header.is_for_another_unix() => Err(fault("for another operating system")),
            _ => {
                header.check_as_glibc_does()?;
                let dynamic = Dynamic::read(content, &header)?.filter(|_| header.is_linked());
                dynamic.map(Some).ok_or_else(|| fault("not a shared library"))
            }
        }
    }
}

/// The processor of the system that is judged. For an image, that is the one whose loader it has.
fn cpu_of(files: &Files) -> io::Result<Cpu> {
    let own = CPUS.into_iter().find(|cpu| cpu.name == env::consts::ARCH);
    let found = if files.is_image() {
        own.into_iter()
            .chain(CPUS)
            .find(|cpu| files.exists(cpu.loader) || files.exists(&cpu.musl()))
            .or(own)
    } else {
        own.filter(|_| cfg!(target_os = "linux"))
    };
    found.ok_or_else(|| unsupported("it is not Linux on x86-64 or aarch64"))
}

fn unsupported(why: &str) -> io::Error {
    let message = format!("gpufacts cannot tell what loads on this system, since {why}");
    io::Error::new(ErrorKind::Unsupported, message)
}

struct Layout {
    lib: String,
    default_folders: Vec<String>,
    has_musl: bool,
}

/// The value of `$LIB` and the default folders are compiled into the loader, so they are inferred
/// from where glibc lies.
fn layout(files: &Files, cpu: Cpu) -> io::Result<Layout> {
    let folders = |libs: &[&str]| {
        libs.iter().flat_map(|lib| [format!("/{lib}"), format!("/usr/{lib}")]).collect::<Vec<_>>()
    };
    let has_glibc = |lib| folders(&[lib]).iter().any(|it| files.exists(&format!("{it}/{LIBC}")));
    let debian = format!("lib/{}-linux-gnu", cpu.name);
    let libs: &[&str] = match () {
        () if has_glibc(&debian) => &[&debian, "lib"],
        () if has_glibc("lib64") => &["lib64"],
        // Alpine's gcompat puts a libc.so.6 beside musl.
        () if files.exists(&cpu.musl()) => {
            return Ok(Layout { lib: "lib".into(), default_folders: Vec::new(), has_musl: true });
        }
        () if has_glibc("lib") => &["lib"],
        () if !files.is_image() => return Err(unsupported("its glibc is in no usual folder")),
        // An image may have no C library, but a folder with none of these is some other folder.
        () if !["/etc", "/usr", "/lib", "/lib64", "/bin"].iter().any(|it| files.exists(it)) => {
            let message = "not the top of an unpacked image: it has no etc, usr, lib or bin";
            return Err(io::Error::new(ErrorKind::NotADirectory, message));
        }
        () => &[&debian, "lib64", "lib"],
    };
    Ok(Layout { lib: libs[0].to_owned(), default_folders: folders(libs), has_musl: false })
}

/// The `glibc-hwcaps` folders that this processor can use, best first. Each level of the x86-64
/// psABI is recognised by a few of its features.
#[cfg(target_arch = "x86_64")]
fn variants() -> Vec<&'static str> {
    use std::arch::is_x86_feature_detected as has;
    let v2 = has!("sse4.2") && has!("popcnt");
    let v3 = v2 && has!("avx2") && has!("bmi2") && has!("fma");
    let v4 = v3 && has!("avx512bw") && has!("avx512dq") && has!("avx512vl");
    let names = ["glibc-hwcaps/x86-64-v4", "glibc-hwcaps/x86-64-v3", "glibc-hwcaps/x86-64-v2"];
    names.into_iter().zip([v4, v3, v2]).filter_map(|(name, is)| is.then_some(name)).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn variants() -> Vec<&'static str> {
    Vec::new()
}
