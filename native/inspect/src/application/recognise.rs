//! Tells what a file is and what it was built for, from its headers.

use std::io;
use std::rc::Rc;

use super::platform::{Built, Platform};
use crate::binary::dynamic::Dynamic;
use crate::binary::elf::{self, EM_AARCH64, EM_CUDA, EM_X86_64};
use crate::binary::names::{has_extension, is_mach_o, is_named_like_a_library};
use crate::binary::pe::{self, Linkage};
use crate::binary::span::fault;
use crate::binary::walk::Item;
use crate::projects;

/// What a file tells its system's loader.
#[derive(Clone)]
pub(crate) enum Links {
    Elf(Rc<Dynamic>),
    Dll(Rc<Linkage>),
    /// It has no such tables, or they were not read.
    Unread,
}

impl Links {
    pub(super) fn asking_for(names: &[String], platform: Platform) -> Self {
        if platform == Platform::WindowsX86_64 {
            Self::Dll(Rc::new(Linkage::importing(names.iter().map(String::as_str))))
        } else {
            Self::Elf(Rc::new(Dynamic { needed: names.to_vec(), ..Dynamic::default() }))
        }
    }

    /// About how much memory the tables take.
    pub(super) fn bytes(&self) -> u64 {
        match self {
            Self::Elf(dynamic) => dynamic.bytes,
            Self::Dll(linkage) => linkage.bytes,
            Self::Unread => 0,
        }
    }
}

pub(super) struct Recognised {
    pub(super) built: Built,
    pub(super) is_program: bool,
    pub(super) links: Links,
}

impl From<Built> for Recognised {
    fn from(built: Built) -> Self {
        Self { built, is_program: false, links: Links::Unread }
    }
}

/// Recognises a file for Linux, Windows or macOS. Its tables are read only if its platform
/// `is_wanted`, since inflating every platform's build would double the time for many jars.
pub(super) fn recognise(
    item: Item,
    is_wanted: &dyn Fn(Built) -> bool,
) -> io::Result<Option<Recognised>> {
    let head = item.content.head(64)?;
    if head.starts_with(elf::MAGIC) {
        return of_elf(item, is_wanted).map(Some);
    } else if is_mach_o(&head, item.path) {
        return Ok(Some(Built::MAC.into()));
    }
    let (windows, is_named_dll) =
        (Built::For(Platform::WindowsX86_64), has_extension(item.path, &["dll", "pyd"]));
    let header = match pe::Header::behind(&head, item.content)? {
        Some(header) if header.has_real_processor() => header,
        _ if !head.starts_with(b"MZ") || !is_named_dll => return Ok(None),
        _ if is_wanted(windows) => return Err(fault("corrupt: it has no valid PE header")),
        _ => return Ok(Some(windows.into())),
    };
    let (built, links) = match header.machine() {
        pe::X86_64 if is_wanted(windows) => {
            (windows, Links::Dll(Rc::new(Linkage::read(item.content, &header)?)))
        }
        pe::X86_64 => (windows, Links::Unread),
        _ => (Built::Elsewhere("Windows on another processor"), Links::Unread),
    };
    let is_program = !header.is_dll() && !is_named_dll;
    Ok(Some(Recognised { built, is_program, links }))
}

fn of_elf(item: Item, is_wanted: &dyn Fn(Built) -> bool) -> io::Result<Recognised> {
    let header = elf::Header::read(item.content)?;
    let not_a_library = |what: &str| match is_named_like_a_library(item.path) {
        true => Err(fault(format!("corrupt, or no shared library: {what}"))),
        false => Ok(Built::Anywhere.into()),
    };
    let built = match header.machine() {
        _ if !header.is_linked() => return not_a_library("its ELF header gives another type"),
        Some(EM_CUDA) => return not_a_library("its ELF header is that of a cubin"),
        _ if !header.has_real_processor() => {
            return not_a_library("its ELF header names no known processor");
        }
        Some(EM_X86_64) => Built::For(Platform::LinuxX86_64),
        Some(EM_AARCH64) => Built::For(Platform::LinuxAarch64),
        _ => Built::Elsewhere("another processor"),
    };
    // OpenBSD does not mark its files in the ELF header, and they need not name its C library, so
    // only the folder's name tells.
    if header.is_for_another_unix() || item.is_in_archive && is_in_bsd_folder(item.path) {
        return Ok(Built::Elsewhere("another operating system").into());
    } else if !is_wanted(built) || header.machine().is_none() {
        let is_program = !is_named_like_a_library(item.path);
        return Ok(Recognised { is_program, ..built.into() });
    }
    header.check_as_glibc_does()?;
    let Some(dynamic) = Dynamic::read(item.content, &header)? else {
        not_a_library("it has no dynamic section")?;
        return Ok(Recognised { is_program: true, ..built.into() });
    };
    let (built, is_program) = (built_for(&dynamic, built), dynamic.is_program);
    Ok(Recognised { built, is_program, links: Links::Elf(Rc::new(dynamic)) })
}

/// Tells the systems apart that do not mark their files in the ELF header, by what the files need.
fn built_for(dynamic: &Dynamic, by_header: Built) -> Built {
    let Built::For(platform) = by_header else { return by_header };
    let needs = |is: &dyn Fn(&str) -> bool| dynamic.needed.iter().any(|name| is(name));
    // The JDK's own libraries had Sun's versions on Linux too.
    let is_from_solaris = |(library, version): &(String, String)| {
        version.starts_with("SUNW") && !projects::is_the_jvms(library)
    };
    let has_glibc = needs(&|name| name == "libc.so.6");
    if has_glibc {
        Built::For(platform)
    } else if needs(&|name| name.starts_with("libc.musl")) {
        Built::ForMusl(platform)
    } else if needs(&|name| name.starts_with("libc.so") || name == "libm.so.2")
        || dynamic.wanted_versions.iter().any(is_from_solaris)
    {
        Built::Elsewhere("a system with another C library, such as Android or Solaris")
    } else {
        Built::For(platform)
    }
}

/// Whether an archive's entry is in a folder such as JNA's `openbsd-x86-64` or jffi's `x86_64-OpenBSD`.
fn is_in_bsd_folder(path: &str) -> bool {
    let entry = path.rsplit("!/").next().unwrap_or(path).to_ascii_lowercase();
    let systems = ["openbsd", "netbsd", "freebsd", "dragonflybsd"];
    entry.rsplit('/').skip(1).any(|folder| systems.iter().any(|it| folder.contains(it)))
}
