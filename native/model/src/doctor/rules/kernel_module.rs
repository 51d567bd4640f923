//! Rules for a machine that has a card and a driver, but on which the driver's kernel module is not
//! loaded.

use super::{library, remedy};
use crate::DriverRelease;
use crate::cards::ModuleKind;
use crate::doctor::finding::{Code, Finding, Severity};
use crate::machine::{DriverKind, Machine, Source, Unloaded};

const SIGN: &str = "Install the distribution's signed module, or sign this one and enrol the key with \
                    `mokutil --import`.";
/// Enrolling a key takes a keyboard at boot, which a cloud's instance seldom has.
const SIGN_IN_CLOUD: &str =
    "Install the distribution's signed module, or turn Secure Boot off in the instance's settings.";

pub(super) fn not_loaded(machine: &Machine) -> Option<Finding> {
    let (kernel, gpus) = (machine.kernel.found()?, machine.pci()?);
    if gpus.is_empty() || machine.has_kernel_driver() {
        return None;
    }
    let unloaded = kernel.unloaded.clone().unwrap_or_default();
    let running = kernel.release.as_deref().unwrap_or("this kernel");
    let (reason, remedy, has_obstacle) = why(machine, &unloaded, running);
    let summary = format!("NVIDIA's kernel module is not loaded{reason}.");
    // When only files are judged, as with `--root`, it may be that nothing has tried to load the
    // module yet, and that the first CUDA program will.
    let is_error = has_obstacle || machine.source != Source::Files;
    let finding =
        Finding::error(Code::KernelModuleNotLoaded, summary, remedy::on_host(machine, &remedy))
            .with_severity(if is_error { Severity::Error } else { Severity::Warning })
            .seen(unloaded.turned_off_by)
            .seen(unloaded.file.map(|file| format!("module file {}", file.path)))
            .seen(
                unloaded
                    .built_only_for
                    .iter()
                    .map(|other| format!("kernel {other} has the module")),
            )
            .seen(unloaded.signature_required_by.map(|setting| format!("{setting} is on")));
    Some(finding.seen(gpus.iter().map(ToString::to_string)).seen(library::both_releases(machine)))
}

/// Whether the module is not loaded, and the files show what keeps it from loading.
pub(super) fn is_blocked(machine: &Machine) -> bool {
    let unloaded = machine.kernel.found().and_then(|kernel| kernel.unloaded.as_ref());
    not_loaded(machine).is_some() && unloaded.is_some_and(|unloaded| why(machine, unloaded, "").2)
}

/// Explains why the module is not loaded. Returns the end of the summary, the remedy, and whether
/// the files show an obstacle to loading.
fn why(machine: &Machine, unloaded: &Unloaded, running: &str) -> (String, String, bool) {
    let is_signed = unloaded.file.as_ref().and_then(|file| file.is_signed);
    if let Some(setting) = unloaded.turned_off_by.first() {
        let remedy = "Remove that setting, or run `prime-select on-demand` if that tool wrote it, and reboot.";
        return (format!(": {setting} turns it off"), remedy.to_owned(), true);
    }
    if let Some(other) = unloaded.built_only_for.last() {
        let reason =
            format!(", likely because it was built for kernel {other} and not for {running}");
        let remedy = if machine.is_nixos() {
            remedy::install(machine, None)
        } else {
            format!(
                "Install the headers of {running} and run `dkms autoinstall`, or install the \
             distribution's module for that kernel."
            )
        };
        return (reason, remedy, true);
    }
    let sign = if machine.is_cloud_instance() { SIGN_IN_CLOUD } else { SIGN };
    match (&unloaded.signature_required_by, is_signed) {
        (Some(setting), Some(false)) => {
            (format!(", likely because it is unsigned and {setting} is on"), sign.to_owned(), true)
        }
        (Some(setting), _) => (
            format!(
                ", possibly because {setting} is on and the kernel does not trust its signature"
            ),
            format!("{} If the kernel's log says that the key was rejected: {sign}", load(machine)),
            false,
        ),
        _ if may_be_open_on_an_old_card(machine) => (
            ", possibly because it is the open module, which cannot run a GPU from before Turing"
                .into(),
            format!(
                "{} If the kernel's log says that the GPU lacks GSP, install the closed module.",
                load(machine)
            ),
            false,
        ),
        _ => (
            String::new(),
            format!("{} If it does not load, the kernel's log (`dmesg`) says why.", load(machine)),
            false,
        ),
    }
}

/// The release and kind of the module that is loaded, or else of the one that would be.
pub(super) fn module_of(machine: &Machine) -> Option<(DriverRelease, Option<ModuleKind>)> {
    let kernel = machine.kernel.found()?;
    if let Some(release) = machine.module_release() {
        return Some((release.clone(), kernel.module.as_ref().and_then(|module| module.kind)));
    }
    let file = kernel.unloaded.as_ref().and_then(|unloaded| unloaded.file.as_ref());
    // libcuda's release stands in for the module's only on a host. A container's library says
    // nothing of its host's module, and nor does a forward-compatibility library.
    let library =
        machine.libcuda().filter(|it| it.kind == DriverKind::Driver && !machine.is_container());
    let release = file.and_then(|file| file.release.clone()).or_else(|| library?.release())?;
    Some((release, file.and_then(|file| file.kind)))
}

fn load(machine: &Machine) -> &'static str {
    match machine.place() {
        _ if machine.is_container() => "Load the module, and create the container again.",
        Some(_) => "Run `modprobe nvidia` as root.",
        None => "Run `modprobe nvidia` as root, outside any container.",
    }
}

fn may_be_open_on_an_old_card(machine: &Machine) -> bool {
    let mut products = machine.pci().into_iter().flatten().map(|card| card.product.as_ref());
    products.all(|it| it.is_some_and(|product| product.support.module == Some(ModuleKind::Closed)))
        && module_of(machine).is_some_and(|(release, kind)| {
            kind.is_none() && release.branch() >= remedy::OPEN_BY_DEFAULT
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, only};
    use crate::machine::ModuleFile;

    fn with(unloaded: Unloaded) -> Machine {
        machines::host("T4")
            .without_module()
            .failing(100)
            .with_kernel(|it| it.unloaded = Some(unloaded))
    }

    fn said(machine: &Machine) -> String {
        machines::said(machine, Code::KernelModuleNotLoaded)
    }

    #[test]
    fn secure_boot_is_only_as_likely_a_cause_as_the_signature_makes_it() {
        let under = |setting: Option<&str>, is_signed| {
            let file = Some(ModuleFile { is_signed, ..ModuleFile::default() });
            let signature_required_by = setting.map(str::to_owned);
            said(&with(Unloaded { file, signature_required_by, ..Unloaded::default() }))
        };
        assert!(under(Some("Secure Boot"), Some(false)).contains("likely because it is unsigned"));
        assert!(under(Some("Secure Boot"), None).contains("possibly because Secure Boot"));
        assert!(!under(None, Some(false)).contains("sign"));
    }

    #[test]
    fn a_setting_or_a_new_kernel_is_named() {
        let off = with(Unloaded {
            turned_off_by: vec!["`alias nvidia off`".into()],
            ..Unloaded::default()
        });
        assert!(said(&off).contains("\"alias nvidia off\" turns it off"));
        let stale = with(Unloaded { built_only_for: vec!["6.5.0".into()], ..Unloaded::default() });
        assert!(said(&stale).contains("built for kernel 6.5.0 and not for 6.8.0"));
        assert!(!said(&with(Unloaded::default())).contains("because"));
    }

    #[test]
    fn the_open_module_is_suspected_only_on_an_old_card() {
        let machine = machines::host("GTX 1080").without_module().failing(100);
        assert!(said(&machine).contains("possibly because it is the open module"));
        assert!(!said(&machine.of_release("550.54.14")).contains("open module"));
    }

    #[test]
    fn a_container_is_not_told_to_load_a_module() {
        assert!(said(&with(Unloaded::default())).contains("modprobe"));
        assert!(!said(&with(Unloaded::default()).in_container()).contains("modprobe"));
    }

    #[test]
    fn files_show_an_error_only_where_they_show_an_obstacle() {
        let finding = only(&with(Unloaded::default()).in_files(), Code::KernelModuleNotLoaded);
        assert_eq!(finding.severity, Severity::Warning);
        said(
            &with(Unloaded { built_only_for: vec!["6.5.0".into()], ..Unloaded::default() })
                .in_files(),
        );
    }
}
