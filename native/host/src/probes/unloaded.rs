//! Looks in the files for reasons why NVIDIA's kernel module is not loaded. The kernel's log would
//! say, but reading it needs root.

use std::path::{Path, PathBuf};

use gpufacts_model::cards::ModuleKind;
use gpufacts_model::machine::{ModuleFile, Unloaded};

use crate::system::{Tree, numbers};

const KERNELS: [&str; 3] =
    ["/lib/modules", "/usr/lib/modules", "/run/booted-system/kernel-modules/lib/modules"];
/// Where distributions, DKMS and NVIDIA's installer put the module, under a kernel's folder.
const FOLDERS: [&str; 10] = [
    "updates/dkms",
    "updates",
    "extra",
    "extra/nvidia*",
    "extramodules",
    "weak-updates/nvidia*",
    "misc",
    "video",
    "kernel/nvidia*",
    "kernel/drivers/video",
];
const CONFIGURATION: [&str; 4] =
    ["/etc/modprobe.d", "/run/modprobe.d", "/lib/modprobe.d", "/usr/lib/modprobe.d"];
const SECURE_BOOT: &str =
    "/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c";

/// Reads what a kernel module's file says of itself. That takes a reader of ELF files, which this
/// crate lacks, so the caller supplies it.
pub type ModuleReader = fn(&Path) -> Option<ModuleFile>;

pub(super) fn read(tree: &Tree, kernel_release: Option<&str>, reader: ModuleReader) -> Unloaded {
    let folders = |kernel: &str| KERNELS.map(|all| tree.find(format!("{all}/{kernel}")));
    let file_of =
        |kernel: &str| folders(kernel).iter().flatten().find_map(|it| module_in(tree, it));
    let file = kernel_release.and_then(file_of);
    // A container has no folder of modules at all, which does not show that its host lacks this
    // one.
    let lacks_it = file.is_none()
        && kernel_release.is_some_and(|kernel| folders(kernel).iter().any(Option::is_some));
    let kernels = KERNELS.iter().filter(|_| lacks_it).flat_map(|all| tree.names(all, &|_| true));
    let mut built_only_for: Vec<_> = kernels.filter(|kernel| file_of(kernel).is_some()).collect();
    built_only_for.sort_by_cached_key(|kernel| (numbers(kernel), kernel.clone()));
    built_only_for.dedup();
    Unloaded {
        file: file.map(|file| describe(&file, reader)),
        built_only_for,
        signature_required_by: signature_required_by(tree),
        turned_off_by: turned_off_by(tree),
    }
}

fn module_in(tree: &Tree, kernel: &Path) -> Option<PathBuf> {
    // Debian names the module for its package, as nvidia-current.ko or nvidia-tesla-470.ko.
    let is_module = |name: &str| {
        let stem = name.split_once(".ko").map_or("", |(stem, _)| stem);
        let is_packaged = ["nvidia-current", "nvidia-tesla", "nvidia-legacy", "nvidia-open"];
        let is_companion = ["-drm", "-modeset", "-peermem", "-uvm"];
        stem == "nvidia"
            || is_packaged.iter().any(|start| stem.starts_with(start))
                && !is_companion.iter().any(|end| stem.ends_with(end))
    };
    tree.folders_in(kernel, &FOLDERS).iter().find_map(|folder| {
        let names = tree.list(folder, &is_module);
        names.iter().find_map(|name| tree.find_in(folder, name).filter(|file| file.is_file()))
    })
}

fn describe(path: &Path, reader: ModuleReader) -> ModuleFile {
    let mut last_two = path.iter().rev().take(2).map(|name| name.to_string_lossy());
    let by_name = last_two.any(|name| name.contains("-open")).then_some(ModuleKind::Open);
    let read = reader(path).unwrap_or_default();
    ModuleFile { path: path.display().to_string(), kind: read.kind.or(by_name), ..read }
}

fn signature_required_by(tree: &Tree) -> Option<String> {
    // An EFI variable starts with four bytes of attributes.
    let variable = tree.find(SECURE_BOOT).and_then(|file| tree.read_start(&file, 5));
    let lockdown = tree.text("/sys/kernel/security/lockdown");
    let enforces = tree.text("/sys/module/module/parameters/sig_enforce");
    let settings = [
        ("Secure Boot", variable.is_some_and(|bytes| bytes.get(4) == Some(&1))),
        ("kernel lockdown", lockdown.is_some_and(|it| it.contains('[') && !it.contains("[none]"))),
        ("module.sig_enforce", enforces.as_deref() == Some("Y")),
    ];
    settings.into_iter().find(|&(_, is_on)| is_on).map(|(name, _)| name.to_owned())
}

fn turned_off_by(tree: &Tree) -> Vec<String> {
    let command_line = tree.text("/proc/cmdline").unwrap_or_default();
    // `modprobe.blacklist=` is left out, since it acts as the plain `blacklist` in `turns_off` does.
    let blacklists = |word: &&str| {
        let list = word.strip_prefix("module_blacklist=").unwrap_or_default();
        list.split(',').any(|name| name == "nvidia")
    };
    let words = command_line.split_whitespace().filter(blacklists);
    let mut found: Vec<String> = words.map(|word| format!("`{word}` in /proc/cmdline")).collect();
    // modprobe ignores a file if an earlier folder has one of the same name.
    let mut seen = Vec::new();
    for folder in CONFIGURATION {
        for name in tree.names(folder, &|name| name.ends_with(".conf")) {
            if !seen.contains(&name) {
                let text = tree.text(&format!("{folder}/{name}")).unwrap_or_default();
                let lines = text.lines().map(str::trim).filter(|line| turns_off(line));
                found.extend(lines.map(|line| format!("`{line}` in {folder}/{name}")));
                seen.push(name);
            }
        }
    }
    found
}

/// Whether a line of modprobe's configuration keeps the module from loading. A plain `blacklist
/// nvidia` does not: it stops only automatic loading, and CUDA loads the module by name.
fn turns_off(line: &str) -> bool {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["alias", "nvidia", "off"] => true,
        ["install", "nvidia", command] => command.ends_with("false") || command.ends_with("true"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::system::testing::Files;

    #[test]
    fn a_module_that_was_not_rebuilt_is_found_under_the_old_kernel() {
        let files = Files::of(&[
            ("/lib/modules/6.1/updates/dkms/nvidia-current-open.ko.xz", "compressed"),
            ("/lib/modules/6.2/updates/dkms/nvidia-current-uvm.ko.xz", "compressed"),
            ("/lib/modules/6.2/kernel/drivers/video/nvidiafb.ko", "another driver"),
        ]);
        assert_eq!(read(&files.tree(), Some("6.2"), |_| None).built_only_for, ["6.1"]);
        assert!(read(&files.tree(), Some("6.3"), |_| None).built_only_for.is_empty());
        let file = read(&files.tree(), Some("6.1"), |_| None).file.unwrap();
        assert_eq!((file.kind, file.is_signed), (Some(ModuleKind::Open), None));
    }

    #[test]
    fn only_a_setting_that_is_on_requires_a_signature() {
        let lockdown = "/sys/kernel/security/lockdown";
        let required = |file, text| signature_required_by(&Files::of(&[(file, text)]).tree());
        assert_eq!(required(SECURE_BOOT, "\x06\0\0\0\x01").unwrap(), "Secure Boot");
        assert_eq!(required(SECURE_BOOT, "\x06\0\0\0\0"), None);
        assert_eq!(required(lockdown, "none [integrity]").unwrap(), "kernel lockdown");
        assert_eq!(required(lockdown, "[none] integrity"), None);
    }

    #[test]
    fn only_a_line_that_stops_loading_by_name_turns_the_module_off() {
        let harmless = "blacklist nvidia\nalias nvidiafb off\n# alias nvidia off\n\
                        install nvidia modprobe -i nvidia-current";
        let files = Files::of(&[
            ("/proc/cmdline", "ro module_blacklist=nvidiafb modprobe.blacklist=nvidia"),
            ("/etc/modprobe.d/a.conf", harmless),
            ("/lib/modprobe.d/a.conf", "alias nvidia off"),
            ("/lib/modprobe.d/b.conf", "alias nvidia off"),
        ]);
        assert_eq!(turned_off_by(&files.tree()), ["`alias nvidia off` in /lib/modprobe.d/b.conf"]);
    }
}
