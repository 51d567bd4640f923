//! Chooses the cause when CUDA did not start. One error code can have several causes, so the rest
//! of the `Machine` decides among them.

use super::{
    absent, cards, devices, health, kernel_module, library, limits, modes, nodes, not_ready,
    remedy, sandbox, unanswered,
};
use crate::OperatingSystem;
use crate::cuda::code;
use crate::cuda::environment::{MPS_FOLDER, MPS_PIPES};
use crate::doctor::finding::{Code, Finding};
use crate::machine::{Failure, FailureName, Machine, Part, PciDevice, Place};

/// The one cause of a failed start of CUDA, or `None` if it started.
pub(in crate::doctor) fn start_failure(machine: &Machine, start: &Part<()>) -> Option<Finding> {
    // A process that is short of descriptors or is refused /proc misreads much else, so these two
    // come first. Neither matters where there is no driver to start.
    let confined = || sandbox::refusal(machine).or_else(|| limits::exhausted(machine, start));
    if matches!(start, Part::Failed(_) | Part::NotAsked { .. })
        && let Some(cause) = confined()
    {
        return Some(cause.seen(start.failure().map(|failure| failure.message)));
    }
    match start {
        Part::Found { .. } => None,
        Part::Absent(error) | Part::Failed(error) => Some(match machine.operating_system() {
            OperatingSystem::Linux => cause_of(machine, error),
            OperatingSystem::Windows => super::windows::cause_of(machine, error),
        }),
        Part::TimedOut(stall) => Some(unanswered::cuda_timed_out(machine, stall)),
        Part::Crashed(_) | Part::NotAsked { .. } => limits::likely_cause(machine, start)
            .or_else(|| start.failure().map(unanswered::internal_error)),
    }
}

/// Tries the causes in order: first the error codes that have only one meaning, and then the
/// evidence in the files.
fn cause_of(machine: &Machine, error: &Failure) -> Finding {
    let is_no_device = error.code == Some(code::NO_DEVICE);
    let particular = match (&error.name, error.code) {
        (FailureName::NoDriver, _) => Some(absent::no_library(machine)),
        (_, Some(code::STUB_LIBRARY)) => Some(library::stub(machine)),
        _ => None,
    };
    // If WSL lacks its device node, no library could reach a GPU, so that cause comes before those
    // about libraries.
    let on_wsl = || nodes::cause(machine).filter(|_| machine.is_wsl());
    let in_kernel = || {
        // The kernel is not to blame if there is no error code, which means that the library is not
        // NVIDIA's, or if this process ran out of memory.
        error.code.filter(|&code| code != code::OUT_OF_MEMORY)?;
        let hidden = || modes::mig_cause(machine).or_else(|| devices::hidden(machine));
        cards::none_usable(machine)
            .or_else(|| kernel_module::not_loaded(machine))
            .or_else(|| hidden().filter(|_| is_no_device))
            .or_else(|| health::cause(machine))
            .or_else(|| nodes::cause(machine))
            .or_else(|| without_shared_addressing(machine, error))
    };
    let finding = particular
        .or_else(on_wsl)
        .or_else(|| library::wsl_shadowed(machine))
        .or_else(|| by_code(machine, error))
        .or_else(in_kernel)
        .or_else(|| limits::likely_cause(machine, &Part::Failed(error.clone())))
        .unwrap_or_else(|| init_failed(machine, error));
    finding.seen([error.to_string()])
}

/// The cause of an error whose code has only one meaning.
pub(super) fn by_code(machine: &Machine, error: &Failure) -> Option<Finding> {
    match error.code? {
        code::SYSTEM_DRIVER_MISMATCH => Some(library::mismatch(machine)),
        code::COMPAT_NOT_SUPPORTED_ON_DEVICE => Some(library::compat_unsupported(machine)),
        code::SYSTEM_NOT_READY => not_ready::cause(machine),
        code::INVALID_DEVICE => devices::bad_order(machine).or_else(|| devices::hidden(machine)),
        code::DEVICE_NOT_LICENSED => Some(modes::unlicensed(machine)),
        mps @ code::MPS_CONNECTION_FAILED..=code::MPS_MAX_CONNECTIONS_REACHED => {
            Some(mps_failed(machine, mps))
        }
        _ => None,
    }
}

fn shares_page_tables(machine: &Machine) -> bool {
    machine.pci().into_iter().flatten().any(PciDevice::shares_page_tables)
}

/// The module `nvidia_uvm` refuses such a GPU without a line in the kernel's log, and NVML still works.
fn without_shared_addressing(machine: &Machine, error: &Failure) -> Option<Finding> {
    if error.code != Some(code::NOT_INITIALIZED) || !machine.kernel.found()?.lacks_shared_addressing
    {
        return None;
    }
    let remedy =
        "Boot a kernel that has CONFIG_ARM_SMMU_V3_SVA=y, with NVIDIA's modules built for it.";
    Some(Finding::error(
        Code::KernelLacksSva,
        "The GPU uses the CPU's page tables, and this kernel was built without the shared virtual \
         addressing (SVA) that it needs for that.",
        remedy::on_host(machine, remedy),
    ))
}

fn mps_failed(machine: &Machine, error: i32) -> Finding {
    let folder = machine.variable(MPS_PIPES).unwrap_or(MPS_FOLDER);
    // The daemon starts a server as the client's user, and what stops that server shows only there.
    let look = format!(
        "gpufacts can't tell why: the reason is in control.log or server.log, in the daemon's log \
         folder, which is /var/log/nvidia-mps by default. Check that the daemon runs with the folder \
         {}, and that this user can enter that folder and those above it, also where the daemon \
         runs. To run without MPS, stop the daemon and point {MPS_PIPES} at an empty folder.",
        remedy::quoted(machine, folder)
    );
    let (fault, remedy) = match error {
        code::MPS_CONNECTION_FAILED => ("cannot be reached", look),
        code::MPS_RPC_FAILURE => ("failed a call", look),
        code::MPS_SERVER_NOT_READY => {
            ("is not ready", format!("Try again shortly. If it lasts, {look}"))
        }
        _ => (
            "has no room for another client",
            "Run fewer clients of the server at once.".to_owned(),
        ),
    };
    let summary = format!("The server of CUDA's Multi-Process Service (MPS) {fault}.");
    Finding::error(Code::MpsFailed, summary, remedy).seen([format!("its pipes are in {folder}")])
}

/// The finding of last resort, when no rule has found evidence of a cause.
fn init_failed(machine: &Machine, error: &Failure) -> Finding {
    let kernel = machine.kernel.found();
    let suspects_hmm = kernel.is_some_and(|it| it.has_hmm_with_kaslr) && !machine.cards().is_empty()
        // Such a GPU has no use for HMM.
        && !shares_page_tables(machine);
    let has_call_filter = machine.confinement.as_ref().is_some_and(|it| it.has_call_filter);
    let counts_none = machine.health.found().is_some_and(Vec::is_empty);
    let is_on_bus = machine.pci().is_some_and(|gpus| !gpus.is_empty());
    let on_host = |words| remedy::on_host(machine, words);
    let (cause, remedy): (&str, String) = match (&error.name, error.code) {
        (FailureName::MissingSymbol | FailureName::BadDriverAnswer, _) => (
            "the library does not behave as NVIDIA's driver does",
            "Check that this libcuda is the one that the driver installed, and reinstall the driver.".into(),
        ),
        (_, Some(code::OUT_OF_MEMORY)) if machine.confinement.is_some() => (
            "it could not reserve memory, although this process's address space has no limit",
            "Check that the system has memory to spare, and that no sanitizer has taken the addresses that the driver uses.".into(),
        ),
        (_, Some(code::OPERATING_SYSTEM)) if has_call_filter => (
            "the operating system refused it something, possibly through this process's seccomp \
             filter, and gpufacts can't tell what",
            sandbox::test_filter(machine),
        ),
        (_, Some(code::OPERATING_SYSTEM)) => (
            "the operating system refused it something, and gpufacts can't tell what",
            "Run the program under `strace -f -Z`, which lists the calls that fail, or outside its sandbox.".into(),
        ),
        (_, Some(code::OUT_OF_MEMORY)) => (
            "it could not reserve memory",
            "Lift any limit on address space (`ulimit -v`): the driver reserves many gigabytes.".into(),
        ),
        (_, Some(code::NOT_FOUND)) if machine.is_wsl() && machine.place() != Some(Place::Host) => (
            "the container likely lacks libnvdxgdmal.so.1, which Windows drivers from 555 need",
            "Update NVIDIA's container toolkit to 1.14.4 or Docker Desktop to 4.31, or later.".into(),
        ),
        _ if machine.is_wsl() => (
            "it could not reach a GPU through Windows",
            "Check that `nvidia-smi` works in Windows. Then run `wsl --update` and `wsl --shutdown` there.".into(),
        ),
        _ if machine.is_jetson() => (
            "it could not start the Jetson's GPU",
            "Check that the CUDA libraries belong to this board's release of JetPack, and look in the \
             board's `dmesg` for lines from nvgpu.".into(),
        ),
        (_, Some(code::NO_DEVICE)) if !machine.has_kernel_driver() && machine.pci().is_some_and(<[_]>::is_empty) => {
            ("its library is installed, but there is no NVIDIA GPU on the PCI bus", remedy::find_a_gpu(machine))
        }
        (_, Some(code::NO_DEVICE)) if counts_none && is_on_bus && !machine.is_container() => (
            "its kernel module is loaded, and has started none of the GPUs on the bus",
            "Look in `dmesg` for the lines from NVRM that say why, such as a failed RmInitAdapter.".into(),
        ),
        (_, Some(code::NO_DEVICE)) => (
            "it shows no GPU to this process",
            "Check that `nvidia-smi -L` lists a GPU here, that CUDA_VISIBLE_DEVICES allows it, and \
             under MIG that an instance exists.".into(),
        ),
        (_, Some(code::NOT_INITIALIZED)) if suspects_hmm => (
            "NVML works, so a likely cause is the driver's HMM, which fails on some kernels with KASLR",
            on_host("Give the module nvidia_uvm the option `uvm_disable_hmm=1`, and reboot. Booting with `nokaslr` also works."),
        ),
        (_, Some(code::UNKNOWN)) => (
            "it gave the error that is common after a suspend or a GPU fault",
            if machine.is_container() {
                "Create the container again. If that does not help, have the host reload its module \
                 nvidia_uvm, or reboot."
            } else {
                "Reload its memory module (`rmmod nvidia_uvm && modprobe nvidia_uvm`), or reboot."
            }.into(),
        ),
        _ => (
            "it returned an error",
            "Look in the kernel's log (`dmesg`) for lines from NVRM. Only if they show a GPU fault does the machine need a reboot.".into(),
        ),
    };
    let summary = format!("The NVIDIA driver did not start: {cause} ({}).", error.name);
    Finding::error(Code::InitFailed, summary, remedy).seen(library::both_releases(machine))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines;
    use crate::fixtures::machines::{Change, cause, said};

    #[test]
    fn hmm_is_suspected_only_with_its_code_and_its_settings() {
        let machine =
            |is_on| machines::host("H100").with_kernel(|it| it.has_hmm_with_kaslr = is_on);
        assert!(said(&machine(true).failing(3), Code::InitFailed).contains("uvm_disable_hmm=1"));
        assert!(!said(&machine(false).failing(3), Code::InitFailed).contains("HMM"));
        assert!(!said(&machine(true).failing(999), Code::InitFailed).contains("HMM"));
    }

    #[test]
    fn error_500_is_the_container_toolkits_only_on_wsl() {
        let said = |machine: Machine| said(&machine.in_container().failing(500), Code::InitFailed);
        assert!(said(machines::wsl()).contains("libnvdxgdmal"));
        assert!(!said(machines::host("T4")).contains("libnvdxgdmal"));
    }

    #[test]
    fn each_code_of_mps_is_told() {
        let machine = machines::host("H100").with_variable("CUDA_MPS_PIPE_DIRECTORY", "/run/mps");
        let words = ["/run/mps", "failed a call", "Try again", "fewer clients", "fewer clients"];
        for (code, words) in (805..).zip(words) {
            assert!(said(&machine.clone().failing(code), Code::MpsFailed).contains(words));
        }
        cause(&machine.failing(810), Code::InitFailed);
    }

    #[test]
    fn no_remedy_is_one_that_the_machine_cannot_follow() {
        for code in [2, 3, 100, 101, 102, 304, 500, 801, 802, 803, 804, 805, 999] {
            let remedy = |machine: Machine| {
                let finding = machines::findings(&machine.failing(code)).remove(0);
                format!("{} {}", finding.summary, finding.remedy)
            };
            assert!(
                !remedy(machines::container_with_one_of_eight()).contains("modprobe"),
                "{code}"
            );
            for machine in [machines::jetson(), machines::jetson().in_container(), machines::wsl()]
            {
                let said = remedy(machine);
                let unfit = ["modprobe", "--gpus", "no NVIDIA GPU"];
                assert!(!unfit.iter().any(|words| said.contains(words)), "{said}");
            }
        }
    }

    #[test]
    fn a_bound_card_shows_a_driver_even_if_its_files_are_hidden() {
        let mut machine =
            machines::host("T4").with_kernel(|kernel| kernel.module = None).failing(100);
        machine.nvml = crate::machine::Part::NotAsked { fault: None };
        let text = said(&machine, Code::InitFailed);
        assert!(!text.contains("no NVIDIA GPU"), "{text}");
    }

    #[test]
    fn an_mps_server_that_cannot_be_reached_gets_no_guessed_cause() {
        let said = said(&machines::host("T4").failing(805), Code::MpsFailed);
        assert!(said.contains("can't tell") && said.contains("control.log"), "{said}");
        assert!(!said.contains("Restart"), "{said}");
    }

    #[test]
    fn a_gpu_that_shares_page_tables_needs_sva_and_hmm_is_never_its_fault() {
        let spark = |lacks| {
            machines::host("GB10")
                .of_release("580.126.09")
                .with_module_kind(crate::cards::ModuleKind::Open)
                .with_kernel(|it| {
                    machines::first_card(it).id = Some("2e12".to_owned());
                    it.has_hmm_with_kaslr = true;
                    it.lacks_shared_addressing = lacks;
                })
        };
        let finding = cause(&spark(true).failing(3), Code::KernelLacksSva);
        assert!(finding.remedy.contains("CONFIG_ARM_SMMU_V3_SVA"));
        assert!(!said(&spark(false).failing(3), Code::InitFailed).contains("HMM"));
        cause(&spark(true).failing(999), Code::InitFailed);
        assert_eq!(machines::alarms(&spark(true)), []);
    }
}
