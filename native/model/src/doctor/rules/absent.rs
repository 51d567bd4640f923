//! Rules for a machine on which the driver's library cannot be loaded. The remedy depends on what
//! is missing: the GPU, the kernel module, the library or only a link to it.

use super::{cards, library, remedy};
use crate::OperatingSystem;
use crate::doctor::finding::{Code, Finding};
use crate::machine::{DriverFile, DriverKind, Libraries, Machine, PciDevice, Place};

const LIBRARY: &str = OperatingSystem::Linux.driver_library();
const CAPABILITIES: &str = "NVIDIA_DRIVER_CAPABILITIES";
pub(super) const WSL_WITHOUT_GPU: &str = "In Windows, run `wsl --update`, and check with `wsl -l -v` that this distribution runs under \
     WSL 2: WSL 1 has no GPU.";

pub(super) fn no_library(machine: &Machine) -> Finding {
    if let Some(finding) = unloadable(machine) {
        return finding;
    }
    if let Some(good) = library::good_one(machine) {
        let folder = good.folder.display();
        return Finding::error(
            Code::DriverNotOnPath,
            format!("The NVIDIA driver is in {folder}, where the loader does not look."),
            format!(
                "Add {} to LD_LIBRARY_PATH before the JVM starts.",
                remedy::quoted(machine, &good.folder)
            ),
        )
        .seen([good.to_string()]);
    }
    let (Some(libraries), Some(_)) = (machine.libraries.found(), machine.kernel.found()) else {
        return Finding::error(
            Code::NoDriver,
            format!(
                "The NVIDIA driver's library ({LIBRARY}) cannot be loaded, and the files that would say why could not be read."
            ),
            "Check that the driver is installed, and that the loader's path leads to it.",
        );
    };
    let unfit = machine.installed().iter().filter(|file| file.kind == DriverKind::Driver);
    let finding = without_link(machine, libraries)
        .or_else(|| has_only_utility(machine, libraries).then(|| without_compute(machine)))
        .unwrap_or_else(|| not_installed(machine));
    finding
        .seen([format!("no {LIBRARY} in {}", libraries.loader_path)])
        .seen(library::both_releases(machine))
        .seen(machine.pci().into_iter().flatten().map(ToString::to_string))
        .seen(unfit.map(|file| format!("of another release than the kernel module: {file}")))
}

/// The finding where the loader's path has a file of the right name that does not load. The loader
/// stops at the first such file, even if it is no library.
fn unloadable(machine: &Machine) -> Option<Finding> {
    let first = machine.installed().iter().find(|file| file.through.is_some())?;
    let finding = if first.kind == DriverKind::Empty {
        let remedy = if machine.place() == Some(Place::Host) {
            "Reinstall the driver's libraries."
        } else {
            "An image that was built or committed under NVIDIA's container runtime keeps such files. \
             Delete the empty libcuda and libnvidia files from the image, and build it without that \
             runtime. On a host, reinstall the driver."
        };
        let summary =
            format!("The NVIDIA driver's library, {}, is an empty file.", first.file.display());
        Finding::error(Code::BrokenDriverFile, summary, remedy)
    } else {
        let summary = format!("The NVIDIA driver's library, {first}, does not load.");
        let remedy = if machine.is_container() {
            "Remove that file from the image, since a container gets the host's library."
        } else {
            "Reinstall the driver, or remove that file if no driver installed it."
        };
        Finding::error(Code::NoDriver, summary, remedy)
    };
    Some(finding.seen([first.to_string()]))
}

/// The finding where the link `libcuda.so.1`, by which programs ask for the library, is absent or
/// leads nowhere.
fn without_link(machine: &Machine, libraries: &Libraries) -> Option<Finding> {
    let module = machine.module_release();
    let fits = |file: &&DriverFile| module.is_none_or(|it| file.release().as_ref() == Some(it));
    let unlinked = libraries.unlinked.iter().find(fits);
    let dangling = libraries
        .notes
        .iter()
        .find(|it| it.problem.is_broken_link() && it.subject.contains(LIBRARY));
    let summary = match (dangling, unlinked) {
        (Some(link), _) => format!(
            "The NVIDIA driver's library is a dangling link: {} {}.",
            link.subject, link.problem
        ),
        (None, Some(file)) => format!(
            "The NVIDIA driver's library, {}, has no link named {LIBRARY}.",
            file.file.display()
        ),
        (None, None) => return None,
    };
    let remedy = match unlinked {
        Some(file) => {
            format!(
                "Run `ldconfig {}` as root, which makes the link.",
                remedy::quoted(machine, &file.folder)
            )
        }
        None if machine.is_container() => {
            format!("Delete the link from the image. {}.", remedy::gpu_access(machine))
        }
        None if machine.is_wsl() => {
            "Delete the link, and reinstall NVIDIA's driver in Windows.".into()
        }
        None => "Reinstall the driver's libraries, and run `ldconfig`.".to_owned(),
    };
    let finding = Finding::error(Code::BrokenDriverFile, summary, remedy);
    Some(finding.seen(unlinked.map(ToString::to_string)))
}

/// Whether this looks like a container that was given a GPU with the `utility` capability alone.
/// NVIDIA's container runtime then mounts NVML and the control node, but not libcuda.
fn has_only_utility(machine: &Machine, libraries: &Libraries) -> bool {
    let mut bad_nodes = machine.kernel.found().into_iter().flat_map(|kernel| &kernel.bad_nodes);
    let has_control_node = bad_nodes.all(|node| node.path.ends_with("nvidia-uvm"));
    let may_be_container =
        machine.is_container() || machine.place().is_none() && leaves_out_compute(machine);
    let has_kernel_driver = machine.module().is_some() || machine.is_wsl();
    may_be_container && libraries.has_nvml && has_kernel_driver && has_control_node
}

/// Whether `NVIDIA_DRIVER_CAPABILITIES` is set and lacks `compute`. A value replaces the default,
/// which is `utility,compute`, and does not add to it.
pub(super) fn leaves_out_compute(machine: &Machine) -> bool {
    let value = machine.variable(CAPABILITIES).filter(|value| !value.is_empty());
    value.is_some_and(|value| {
        !value.split(',').any(|word| ["compute", "all"].contains(&word.trim()))
    })
}

pub(super) fn without_compute(machine: &Machine) -> Finding {
    let value = machine.variable(CAPABILITIES);
    let (summary, remedy) = if leaves_out_compute(machine) {
        (
            format!(
                "This container has the GPU but not CUDA, because {CAPABILITIES} leaves out `compute`."
            ),
            format!(
                "Start the container with {CAPABILITIES}=compute,utility, and any others that it needs."
            ),
        )
    } else {
        (
            format!(
                "This container has NVML but not {LIBRARY}, so its runtime likely granted the \
                 capability `utility` without `compute`."
            ),
            format!(
                "Ask for both with `--gpus 'all,\"capabilities=compute,utility\"'`, since some runtimes \
                 ignore {CAPABILITIES}. If that does not help, the host lacks the driver's compute libraries."
            ),
        )
    };
    let variable =
        value.map_or(format!("{CAPABILITIES} is unset"), |it| format!("{CAPABILITIES}={it:?}"));
    Finding::error(Code::ContainerWithoutCompute, summary, remedy).seen([variable])
}

fn not_installed(machine: &Machine) -> Finding {
    let access = remedy::gpu_access(machine);
    let has_gpu = machine.has_kernel_driver();
    let lacks_node = machine.kernel.found().is_some_and(|kernel| !kernel.bad_nodes.is_empty());
    let (summary, remedy): (String, String) = match machine.pci() {
        _ if has_gpu && machine.is_container() => (
            format!("This container has no {LIBRARY}, so it was likely started without GPU access."),
            format!("{access}."),
        ),
        _ if machine.is_jetson() => (
            format!("This is a Jetson, and JetPack's {LIBRARY} is missing."),
            match machine.place() {
                Some(_) => "Install the package nvidia-l4t-cuda.".into(),
                None => format!("{access}; on the board itself, install the package nvidia-l4t-cuda."),
            },
        ),
        _ if machine.is_wsl() => (
            format!("This is WSL, and Windows has not provided {LIBRARY}."),
            if lacks_node { WSL_WITHOUT_GPU } else { "If the computer has an NVIDIA GPU, install its driver in Windows, not inside WSL." }.into(),
        ),
        _ if has_gpu && (machine.place().is_some() || machine.is_nixos()) => (
            format!("The NVIDIA kernel module is loaded, but {LIBRARY} is not installed."),
            if machine.is_nixos() {
                remedy::on_nixos("set `hardware.graphics.enable = true`, which puts it in /run/opengl-driver/lib")
            } else {
                remedy::on_host(machine, "Install the driver's compute libraries, at the kernel module's release.")
            },
        ),
        _ if has_gpu => (
            format!(
                "The NVIDIA kernel module is loaded, but {LIBRARY} is missing, as in a container started without GPU access."
            ),
            "Start the container with `--gpus all`, or request nvidia.com/gpu in Kubernetes; on a host, install the driver's compute libraries.".into(),
        ),
        Some([]) => (
            "There is no NVIDIA GPU on this machine's PCI bus, and no driver.".into(),
            remedy::find_a_gpu(machine),
        ),
        Some(gpus) => {
            // A host that only hands its cards to virtual machines rightly has no driver.
            let is_for_guests = gpus.iter().all(PciDevice::is_passed_through);
            if let Some(held) = cards::none_usable(machine).filter(|_| is_for_guests) {
                return Finding { evidence: Vec::new(), ..held };
            }
            let holder = gpus.iter().filter(|it| !it.is_passed_through() && !it.is_bound_to_nvidia()).find_map(|it| it.bound_to.as_ref());
            let held = holder.map(|holder| format!(" The installer must blacklist {holder}, which has the card now."));
            let product = gpus.iter().find_map(|card| card.product.as_ref());
            let named = product.map(|it| format!(" for the {} ({})", it.name, it.compute_capability));
            (
                format!("There is an NVIDIA GPU, but no NVIDIA driver{}.", named.unwrap_or_default()),
                remedy::install(machine, None) + &held.unwrap_or_default(),
            )
        }
        None => (
            format!("There is no NVIDIA driver ({LIBRARY}), and no PCI bus to look for a GPU on."),
            "If there is an NVIDIA GPU, install its driver on the host; a container gets it with `--gpus all`.".into(),
        ),
    };
    Finding::error(Code::NoDriver, summary, remedy)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, alarms, cause};
    use crate::machine::{NodeFault, Note, Problem};

    #[test]
    fn a_card_without_a_driver_is_named_with_the_driver_that_runs_it() {
        let machine = machines::host("V100").without_module().without_library();
        let finding = cause(&machine, Code::NoDriver);
        assert!(finding.summary.contains("Tesla V100 SXM2 16GB (7.0)"), "{}", finding.summary);
        assert!(finding.remedy.contains("branch 580 with the closed kernel module"));
        let kept =
            machine.with_kernel(|it| machines::first_card(it).bound_to = Some("vfio-pci".into()));
        cause(&kept, Code::GpuHeldByOtherDriver);
    }

    #[test]
    fn each_kind_of_container_is_told_its_own_way_to_the_gpu() {
        let at = |machine: Machine, place| {
            let machine = machine.without_library().with_kernel(|it| it.place = Some(place));
            cause(&machine, Code::NoDriver).remedy
        };
        assert!(at(machines::host("T4"), Place::Container).contains("--gpus all"));
        assert!(at(machines::host("T4"), Place::Kubernetes).contains("pod's limits"));
        assert!(at(machines::host("T4"), Place::Apptainer).contains("--nv"));
        assert!(!at(machines::host("T4"), Place::Host).contains("container"));
        assert!(at(machines::wsl(), Place::Container).contains("--gpus all"));
        assert!(at(machines::wsl(), Place::Host).contains("in Windows"));
        assert_eq!(
            at(machines::jetson(), Place::Container),
            "Start the container with `--runtime nvidia`."
        );
    }

    #[test]
    fn the_capabilities_are_blamed_only_where_nvml_came_and_libcuda_did_not() {
        let healthy =
            machines::host("T4").in_container().with_variable(CAPABILITIES, "utility,video");
        assert_eq!(alarms(&healthy), []);
        cause(&healthy.clone().without_library(), Code::NoDriver);
        let utility = healthy.without_library().with_libraries(|it| it.has_nvml = true);
        assert!(cause(&utility, Code::ContainerWithoutCompute).summary.contains("because"));
        let ignored = utility.clone().with_variable(CAPABILITIES, "compute,utility");
        assert!(cause(&ignored, Code::ContainerWithoutCompute).summary.contains("likely"));
        cause(&utility.with_bad_node("/dev/nvidiactl", NodeFault::Missing), Code::NoDriver);
    }

    #[test]
    fn an_empty_library_is_named_in_a_process_and_in_files() {
        let files = machines::host("T4").in_container().in_files();
        assert_eq!(alarms(&files), []);
        let emptied = files.with_libraries(|it| it.files[0].kind = DriverKind::Empty);
        assert!(cause(&emptied, Code::BrokenDriverFile).summary.contains("580.95.05, is an empty"));
        let file = emptied.installed()[0].clone();
        let process =
            machines::host("T4").without_library().with_libraries(|it| it.files.push(file));
        cause(&process, Code::BrokenDriverFile);
    }

    #[test]
    fn a_link_that_dangles_or_is_absent_is_the_cause() {
        let (file, bare) =
            (machines::host("T4").installed()[0].clone(), machines::host("T4").without_library());
        let noted = |subject: &str| {
            let problem = Problem::DanglingLink("libcuda.so.550.54.14".to_owned());
            bare.clone()
                .with_libraries(|it| it.notes.push(Note { subject: subject.into(), problem }))
        };
        assert!(
            cause(&noted("/usr/lib/libcuda.so.1"), Code::BrokenDriverFile)
                .summary
                .contains("dangling")
        );
        cause(&noted("/usr/lib64"), Code::NoDriver);
        let unlinked = bare.clone().with_libraries(|it| it.unlinked.push(file));
        assert!(cause(&unlinked, Code::BrokenDriverFile).remedy.contains("ldconfig /usr/lib"));
    }
}
