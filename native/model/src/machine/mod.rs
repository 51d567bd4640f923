//! [`Machine`], a picture of one machine as plain data. The probes fill it in, and the rules read
//! nothing else.
//!
//! A saved report holds these types as they are, so their JSON is a stored format. A field that is
//! added needs a `#[serde(default)]` that means "not known", and none may be renamed or removed.

mod api_devices;
mod condition;
mod confinement;
mod device;
mod failure;
mod gpus;
mod kernel;
mod libraries;
mod no_answer;
mod note;
mod old_answers;
mod part;
mod pci;
mod room;
mod source;
mod status;
mod surroundings;
mod toolkits;
mod trial;
mod vendor_version;

use std::collections::BTreeMap;

pub use api_devices::{Absence, ApiDevices, Cause};
pub use condition::{Condition, Remapping, Retirement};
pub use confinement::{Action, Allowance, Confinement, Refusal};
pub use device::{Api, Device, DeviceKind, NVIDIA, pci_address, uuid_text};
pub use failure::{Failure, FailureName};
pub use gpus::{Card, Driver, Identity, Management, VisibleGpu};
pub use kernel::{BadNode, CardAccess, Kernel, Module, ModuleFile, NodeFault, Place, Unloaded};
pub use libraries::{Compiler, DriverFile, DriverKind, Libraries};
pub use no_answer::{Crash, NoAnswer, Stall, Step};
pub use note::{Note, Problem};
pub use old_answers::{Age, OldAnswers};
pub(crate) use part::NOT_ASKED;
pub use part::{Part, found};
pub use pci::{PciDevice, Product};
pub use room::{Holder, Room};
use serde::{Deserialize, Serialize};
pub use source::Source;
pub use status::Status;
pub use surroundings::{Scheduler, Surroundings};
pub use toolkits::{Libdevice, Runtime, Search, Target, Toolkit};
pub use trial::{Spared, Trial, TrialStep};
pub use vendor_version::VendorVersion;

use crate::cuda::JitVariables;
use crate::cuda::environment::MPS_PIPES;
use crate::{CudaVersion, DriverRelease, OperatingSystem};

/// What a report from Spark holds in place of a redacted text. No rule may judge a variable by it.
pub(crate) const HIDDEN: &str = "*********(redacted)";

/// All that is known of a machine. Each part has an outcome of its own.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    /// Whether this is a real process, a simulation or a folder of files.
    pub source: Source,
    /// The operating system, as Rust names it.
    pub system: String,
    /// The CPU's architecture, as Rust names it.
    pub cpu: String,
    /// The name of the host, where the picture is of a real one.
    pub host_name: Option<String>,
    /// The environment variables that bear on CUDA, of those that are set.
    pub variables: BTreeMap<String, String>,
    /// What the kernel's files say.
    pub kernel: Part<Kernel>,
    /// The driver libraries that are installed.
    pub libraries: Part<Libraries>,
    /// The driver library that the process loaded.
    pub driver: Part<Driver>,
    /// The GPUs that CUDA shows, by ordinal. The list is never empty.
    pub cuda: Part<Vec<VisibleGpu>>,
    /// What NVML says.
    pub nvml: Part<Management>,
    /// The live figures of NVIDIA's GPUs, by UUID.
    pub statuses: BTreeMap<String, Status>,
    /// The CUDA toolkits.
    pub toolkits: Part<Search>,
    /// The CUDA runtime that the process has, or would get.
    pub runtime: Part<Runtime>,
    /// OpenCL's devices.
    pub opencl: Part<ApiDevices>,
    /// Vulkan's devices.
    pub vulkan: Part<ApiDevices>,
    /// The health and modes of each GPU that NVML counts.
    #[serde(default)]
    pub health: Part<Vec<Condition>>,
    /// The parts that were late, and hold an earlier answer.
    #[serde(default)]
    pub old_answers: OldAnswers,
    /// The limits and the sandbox of the process, where they were read.
    #[serde(default)]
    pub confinement: Option<Confinement>,
    /// The trial of a kernel on each visible GPU, if the user asked for one.
    #[serde(default)]
    pub trial: Option<Vec<Trial>>,
}

impl Machine {
    /// This machine without what may be different a moment later, such as a full GPU. A scheduler
    /// must not judge a machine by that.
    pub fn without_passing_states(mut self) -> Self {
        if let Part::Found { value: gpus } = &mut self.cuda {
            gpus.iter_mut().for_each(|gpu| gpu.room = None);
        }
        Self { trial: None, ..self }
    }

    /// The system whose remedies and driver releases apply, wherever this picture is read.
    pub fn operating_system(&self) -> OperatingSystem {
        if self.system == "windows" { OperatingSystem::Windows } else { OperatingSystem::Linux }
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str).filter(|value| !value.contains(HIDDEN))
    }

    /// The variables that steer the driver's compiler.
    pub fn jit_variables(&self) -> JitVariables {
        JitVariables::read(|name| self.variable(name).map(str::to_owned))
    }

    /// The running driver's release, and where it was read. It comes from the kernel's files, or
    /// else from NVML.
    pub(crate) fn module(&self) -> Option<(&DriverRelease, &str)> {
        let in_files = self.kernel.found().and_then(|kernel| kernel.module.as_ref());
        let from_nvml = || Some((self.nvml.found()?.release.as_ref()?, "NVML"));
        in_files.map(|module| (&module.release, module.read_from.as_str())).or_else(from_nvml)
    }

    pub(crate) fn module_release(&self) -> Option<&DriverRelease> {
        self.module().map(|(release, _)| release)
    }

    /// The release that `nvidia-smi` shows.
    pub fn driver_release(&self) -> Option<DriverRelease> {
        let from_nvml = self.nvml.found().and_then(|nvml| nvml.release.as_ref());
        // The name of a forward-compatibility library has a newer release than the driver's.
        let from_name = || self.libcuda().filter(|it| it.kind != DriverKind::Compat)?.release();
        from_nvml.or(self.module_release()).cloned().or_else(from_name)
    }

    /// NVIDIA's GPUs on the PCI bus, unless the bus is not known.
    pub fn pci(&self) -> Option<&[PciDevice]> {
        self.kernel.found()?.pci.as_deref()
    }

    /// Whether the kernel has a driver for NVIDIA's GPUs. A card that is bound to the module shows
    /// that, even where the module's own files are hidden.
    pub(crate) fn has_kernel_driver(&self) -> bool {
        let is_bound = self.pci().into_iter().flatten().any(PciDevice::is_bound_to_nvidia);
        self.module().is_some() || is_bound || self.is_wsl() || self.is_jetson()
    }

    pub(crate) fn is_wsl(&self) -> bool {
        self.kernel.found().is_some_and(|kernel| kernel.is_wsl)
    }

    pub(crate) fn is_jetson(&self) -> bool {
        self.kernel.found().is_some_and(|kernel| kernel.is_jetson)
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.kernel.found()?.place
    }

    pub(crate) fn is_container(&self) -> bool {
        self.place().is_some_and(|place| place != Place::Host)
    }

    /// Whether there is a sign of the Multi-Process Service. Its folder outlasts its server.
    pub(crate) fn may_use_mps(&self) -> bool {
        self.variable(MPS_PIPES).is_some()
            || self.kernel.found().is_some_and(|kernel| kernel.has_mps_folder)
    }

    /// The index under which `nvidia-smi` shows a GPU, where NVML lists it.
    pub(crate) fn smi_index(&self, gpu: &Identity) -> Option<usize> {
        self.cards().iter().position(|card| card.uuid == gpu.uuid.to_string())
    }

    /// Each card's health. The list is empty where NVML does not say.
    pub(crate) fn conditions(&self) -> &[Condition] {
        self.health.found().map_or(&[], Vec::as_slice)
    }

    /// The files named libcuda.so.1 that are known: first those on the loader's path, in its order.
    pub(crate) fn installed(&self) -> &[DriverFile] {
        self.libraries.found().map_or(&[], |libraries| &libraries.files)
    }

    /// The libcuda that the process loaded. When only files are judged, it is the one that the
    /// loader would pick.
    pub(crate) fn libcuda(&self) -> Option<&DriverFile> {
        if self.source == Source::Files {
            return self.installed().iter().find(|file| file.through.is_some());
        }
        let loaded = self.driver.found()?.library.as_ref()?;
        // The entry from the search is preferred, since only it says what led the loader to the
        // file. A preloaded file says that itself.
        let searched = self.installed().iter().find(|known| known.file == loaded.file);
        searched.filter(|_| loaded.through.is_none()).or(Some(loaded))
    }

    pub(crate) fn library_release(&self) -> Option<DriverRelease> {
        self.libcuda()?.release()
    }

    /// The newest CUDA version that the driver supports.
    pub fn driver_cuda(&self) -> Option<CudaVersion> {
        self.driver.found()?.level
    }

    /// Every GPU in PCI order, hidden or not. The list is empty where NVML does not say.
    pub(crate) fn cards(&self) -> &[Card] {
        self.nvml.found().and_then(|nvml| nvml.cards.as_deref()).unwrap_or_default()
    }

    /// The outcome of starting CUDA. It has not started if a GPU hangs, or if none answers.
    pub fn started(&self) -> Part<()> {
        self.cuda.and_then(|gpus| {
            let outcome = |gpu: &VisibleGpu| {
                if gpu.lacks_uuid() { found(()) } else { gpu.identity.outcome() }
            };
            let mut outcomes = gpus.iter().map(outcome);
            let hung = outcomes.clone().find(|outcome| matches!(outcome, Part::TimedOut(_)));
            let answered = outcomes.clone().find(|outcome| outcome.found().is_some());
            hung.or(answered).or_else(|| outcomes.next()).unwrap_or_default()
        })
    }

    /// The GPUs that CUDA shows, by ordinal. The list is empty if it did not start.
    pub fn gpus(&self) -> &[VisibleGpu] {
        self.cuda.found().map_or(&[], Vec::as_slice)
    }

    /// The visible GPUs that answered.
    pub(crate) fn visible(&self) -> Vec<&Identity> {
        self.gpus().iter().filter_map(|gpu| gpu.identity.found()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::machines::{self, Change};

    #[test]
    fn a_compat_librarys_release_is_not_taken_for_the_drivers() {
        let machine = machines::host("T4").with_kernel(|kernel| kernel.module = None).in_files();
        assert_eq!(machine.driver_release().unwrap().branch(), 580);
        let compat = machine.with_libraries(|it| it.files[0].kind = DriverKind::Compat);
        assert_eq!(compat.driver_release(), None);
    }
}
