//! Rules for a process that has the wrong libcuda: the toolkit's stub, a library of another release
//! than the kernel module, or a Linux driver inside WSL.

use super::remedy;
use crate::doctor::finding::{Code, Finding};
use crate::machine::{DriverFile, DriverKind, Machine};

const WSL_FOLDER: &str = "usr/lib/wsl/lib";

/// Another libcuda that, by its name and place, would suit the running kernel module.
pub(super) fn good_one(machine: &Machine) -> Option<&DriverFile> {
    let module = machine.module_release();
    machine.installed().iter().find(|other| {
        other.kind == DriverKind::Driver
            && machine.libcuda().is_none_or(|got| got.file != other.file)
            && other.release().zip(module).is_none_or(|(own, module)| own == *module)
    })
}

pub(super) fn both_releases(machine: &Machine) -> Vec<String> {
    let module = machine.module().into_iter();
    let module = module.map(|(release, source)| format!("kernel module {release}, from {source}"));
    module.chain(machine.libcuda().map(|file| format!("driver library {file}"))).collect()
}

fn with_evidence(finding: Finding, machine: &Machine) -> Finding {
    let better = good_one(machine).map(|file| format!("a likely better one: {file}"));
    finding.seen(both_releases(machine)).seen(better)
}

fn name(machine: &Machine) -> String {
    machine.libcuda().map_or("libcuda".to_owned(), |got| got.file.display().to_string())
}

/// The advice on how to keep the loader from choosing the current libcuda, as a sentence without
/// its full stop.
fn drop_it(machine: &Machine) -> String {
    let Some(got) = machine.libcuda() else { return "Take it off the loader's path".to_owned() };
    let folder = remedy::quoted(machine, &got.folder);
    match got.through.as_deref() {
        Some("LD_PRELOAD") => "Remove it from LD_PRELOAD".to_owned(),
        Some("LD_LIBRARY_PATH") => format!("Remove {folder} from LD_LIBRARY_PATH"),
        _ if got.folder.ends_with("stubs") || got.kind == DriverKind::Compat => {
            format!(
                "Take {folder} off the loader's path (see /etc/ld.so.conf.d) and run `ldconfig`"
            )
        }
        _ => format!("Delete libcuda.so.1 from {folder} and run `ldconfig`"),
    }
}

fn is_compat(machine: &Machine) -> bool {
    machine.libcuda().is_some_and(|got| got.kind == DriverKind::Compat)
}

pub(super) fn stub(machine: &Machine) -> Finding {
    let summary = format!("{} is the toolkit's link-time stub, not a driver.", name(machine));
    let remedy = format!("{}: stubs are only for linking.", drop_it(machine));
    with_evidence(Finding::error(Code::StubDriver, summary, remedy), machine)
}

pub(super) fn mismatch(machine: &Machine) -> Finding {
    let releases = match (machine.library_release(), machine.module_release()) {
        (Some(library), Some(module)) if library != *module => {
            format!("is release {library}, but the running kernel module is {module}")
        }
        _ => "is of another release than the running kernel module".to_owned(),
    };
    let remedy = if is_compat(machine) || good_one(machine).is_some() {
        format!("{}, so that the host's own library is used.", drop_it(machine))
    } else if machine.libraries.found().is_none() {
        "Check that the loader finds the library of the running driver, and reboot if the driver was just upgraded.".into()
    } else if machine.is_container() {
        "Remove the driver's packages from the image if it has them, since a container gets the \
         host's library. Reboot the host if its driver was just upgraded, and create the \
         container again."
            .into()
    } else if let Some(obstacle) = loss_by_reboot(machine) {
        format!("Do not reboot yet: {obstacle}. {}", remedy::install(machine, None))
    } else {
        "Reboot, so that the kernel loads the module that was installed with this library.".into()
    };
    let summary = format!("The driver library {} {releases}.", name(machine));
    with_evidence(Finding::error(Code::DriverMismatch, summary, remedy), machine)
}

/// Why a reboot would do harm, if the driver that is installed but not yet running has dropped one
/// of the GPUs.
fn loss_by_reboot(machine: &Machine) -> Option<String> {
    let installed = machine.library_release().filter(|_| !machine.is_jetson())?;
    remedy::would_remove(machine, Some(&installed))
}

pub(super) fn compat_unsupported(machine: &Machine) -> Finding {
    let summary = format!(
        "The driver library {} is newer than the kernel module, and this GPU does not allow such \
         forward compatibility.",
        name(machine)
    );
    let wanted = machine.library_release().map_or("its release".to_owned(), |own| own.to_string());
    let first = if is_compat(machine) {
        drop_it(machine)
    } else {
        "Reboot the host if its driver was just upgraded; otherwise remove the cuda-compat package"
            .to_owned()
    };
    let remedy = match remedy::upgrade(machine, machine.library_release().as_ref(), &wanted) {
        Ok(upgrade) => format!("{first}. If the program needs the newer driver: {upgrade}."),
        Err(obstacle) => format!("{first}: {obstacle}."),
    };
    with_evidence(Finding::error(Code::CompatUnsupported, summary, remedy), machine)
}

/// The finding where a Linux driver's libcuda hides the one that Windows gives to WSL. The file
/// name tells them apart, since only the Linux one has a release in it.
pub(super) fn wsl_shadowed(machine: &Machine) -> Option<Finding> {
    let got = machine.libcuda().filter(|_| machine.is_wsl())?;
    let release = got.release().filter(|_| !got.folder.ends_with(WSL_FOLDER))?;
    let summary = format!(
        "{} is a Linux driver, and it hides the one that Windows gives to WSL.",
        name(machine)
    );
    let remedy = match got.kind {
        DriverKind::Compat => format!("{}.", drop_it(machine)),
        _ if machine.is_container() => {
            format!("Remove the packages of Linux driver {release} from the image.")
        }
        _ => format!("Remove the packages of Linux driver {release} from inside WSL."),
    };
    Some(with_evidence(Finding::error(Code::WslDriverShadowed, summary, remedy), machine))
}

/// The faults that a library's name and place show without loading it.
pub(super) fn in_files(machine: &Machine) -> Option<Finding> {
    if machine.libcuda()?.kind == DriverKind::Stub {
        return Some(stub(machine));
    }
    wsl_shadowed(machine).or_else(|| {
        let (library, module) = (machine.library_release()?, machine.module_release()?);
        // A forward-compatibility library is meant to be newer than the module.
        let differs = if is_compat(machine) { library < *module } else { library != *module };
        differs.then(|| mismatch(machine))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::fixtures::machines::cause;
    use crate::fixtures::reports::{cu_init_returned, healthy_but};

    fn with_library(file: &str, kind: &str, code: i32) -> Machine {
        let folder = file.rsplit_once('/').unwrap().0;
        let library =
            json!({"file": file, "folder": folder, "through": "LD_LIBRARY_PATH", "kind": kind});
        healthy_but(&[("/cuda", cu_init_returned(code)), ("/driver/value/library", library)])
    }

    #[test]
    fn a_wrong_library_in_front_of_the_right_one_is_taken_off_the_path() {
        let stub = with_library("/cuda/stubs/libcuda.so", "stub", 34);
        assert!(cause(&stub, Code::StubDriver).remedy.starts_with("Remove /cuda/stubs from"));
        let compat = |code| with_library("/cuda/compat/libcuda.so.535.54.03", "compat", code);
        assert!(
            cause(&compat(803), Code::DriverMismatch).remedy.starts_with("Remove /cuda/compat")
        );
        assert!(
            cause(&compat(804), Code::CompatUnsupported).remedy.starts_with("Remove /cuda/compat")
        );
        assert!(in_files(&healthy_but(&[])).is_none());
    }

    #[test]
    fn a_reboot_is_advised_only_if_the_installed_driver_keeps_every_card() {
        let upgraded = |capability: &str| {
            let file = json!("/usr/lib/x86_64-linux-gnu/libcuda.so.590.44.01");
            healthy_but(&[
                ("/cuda", cu_init_returned(803)),
                ("/driver/value/library/file", file.clone()),
                ("/libraries/value/files/0/file", file),
                ("/nvml/value/cards/0/capability", json!(capability)),
            ])
        };
        assert!(cause(&upgraded("8.6"), Code::DriverMismatch).remedy.starts_with("Reboot"));
        let volta = cause(&upgraded("7.0"), Code::DriverMismatch).remedy;
        assert!(volta.starts_with("Do not reboot") && volta.contains("branch 580"), "{volta}");
    }
}
