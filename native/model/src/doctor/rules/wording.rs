//! The words in which a remedy differs between Linux and Windows, for the findings that both have.

use crate::OperatingSystem;
use crate::machine::Machine;

/// One system's words.
pub(super) struct Wording {
    /// The log in which the driver records a GPU's faults.
    pub(super) log: &'static str,
    /// Who may change a card's settings.
    pub(super) administrator: &'static str,
    /// How a card is reset, as a clause.
    pub(super) reset: &'static str,
    /// The service that fetches a virtual GPU's licence.
    pub(super) licence_service: &'static str,
    /// The variable by which other programs choose a toolkit.
    pub(super) toolkit_variable: &'static str,
}

const LINUX: Wording = Wording {
    log: "`dmesg`",
    administrator: "root",
    reset: "reset it with `nvidia-smi -r` as root, or reboot",
    licence_service: "nvidia-gridd",
    toolkit_variable: "CUDA_HOME",
};

const WINDOWS: Wording = Wording {
    log: "Event Viewer's System log (source nvlddmkm)",
    administrator: "an administrator",
    reset: "restart Windows",
    licence_service: "NVIDIA Display Container",
    toolkit_variable: "CUDA_PATH",
};

impl Wording {
    pub(super) fn of(machine: &Machine) -> &'static Self {
        match machine.operating_system() {
            OperatingSystem::Linux => &LINUX,
            OperatingSystem::Windows => &WINDOWS,
        }
    }
}
