//! Healthy machines of each kind for the rules' tests, and the changes that give one a fault.

use crate::Uuid;
use crate::cards::{Model, ModuleKind};
use crate::cuda::Identity;
use crate::doctor::{Code, Diagnosis, Finding, Severity};
use crate::machine::*;
use crate::nvml::Condition;
use crate::system::Source;

const RELEASE: &str = "580.95.05";

fn inside<T>(part: &mut Part<T>) -> &mut T {
    let Part::Found { value } = part else { panic!("the machine lacks this part") };
    value
}

/// The card at `place` has the address `0000:0N:00.0`, and N in every byte of its UUID.
fn on_bus(name: &str, place: usize, bound_to: Option<&str>) -> PciDevice {
    let model = Model::named(name).unwrap();
    PciDevice {
        address: format!("0000:{place:02x}:00.0"),
        bound_to: bound_to.map(str::to_owned),
        id: Some(format!("{:04x}", model.id)),
        product: Some(model.into()),
        is_unresponsive: false,
    }
}

fn uuid(place: usize) -> Uuid {
    Uuid { bytes: [place as u8; 16], mig: false }
}

fn library(name: &str) -> DriverFile {
    let (folder, through) = (std::path::PathBuf::from("/usr/lib"), Some("/etc/ld.so.cache".into()));
    DriverFile { file: folder.join(name), folder, through, kind: DriverKind::Driver }
}

/// A Linux host with one card, which works.
pub(crate) fn host(card: &str) -> Machine {
    let model = Model::named(card).unwrap();
    let identity = Identity {
        ordinal: 0,
        name: model.name.to_owned(),
        uuid: uuid(0),
        pci_address: "0000:00:00.0".to_owned(),
        compute_capability: model.capability,
        total_memory_bytes: 16 << 30,
        multiprocessor_count: 40,
        integrated: false,
        warp_size: 32,
        max_threads_per_block: 1024,
        max_block_dimensions: [1024, 1024, 64],
        max_grid_dimensions: [i32::MAX, 65_535, 65_535],
        max_shared_memory_per_block_bytes: 49_152,
        max_registers_per_block: 65_536,
    };
    let gpu = Gpu {
        capability: model.capability,
        identity: found(identity),
        attributes: Vec::new(),
        free_memory_bytes: None,
        is_in_own_use: false,
    };
    let kind = model.support().module.or(Some(ModuleKind::Open));
    let module = Module { release: RELEASE.parse().unwrap(), read_from: "/sys".into(), kind };
    let kernel = Kernel {
        module: Some(module),
        pci: Some(Vec::new()),
        release: Some("6.8.0".to_owned()),
        place: Some(Place::Host),
        ..Kernel::default()
    };
    let bare = Machine {
        kernel: found(kernel),
        libraries: found(Libraries::default()),
        driver: found(Driver { level: "13.0".parse().ok(), library: None }),
        cuda: found(vec![gpu]),
        nvml: found(Management { release: None, cards: Some(Vec::new()) }),
        health: found(Vec::new()),
        ..Machine::default()
    };
    bare.with_hidden_card(card).of_release(RELEASE)
}

/// A container that was given one GPU of its host's eight. The bus shows all of them, and the
/// driver's libraries only the last.
pub(crate) fn container_with_one_of_eight() -> Machine {
    let machine = (1..8).fold(host("H100"), |host, _| host.with_idle_card("H100", Some("nvidia")));
    let machine = machine.with_kernel(|kernel| kernel.pci.as_mut().unwrap().reverse());
    machine.in_container().with_variable("NVIDIA_VISIBLE_DEVICES", "void")
}

/// The basis of WSL and a Jetson, which have no card on the bus, no module of the usual kind, and
/// no release in libcuda's name.
fn off_the_bus(card: &str) -> Machine {
    let mut machine = host(card).with_kernel(|it| (it.module, it.pci) = (None, Some(Vec::new())));
    inside(&mut machine.driver).library = Some(library("libcuda.so.1.1"));
    machine.with_libraries(|it| it.files = vec![library("libcuda.so.1.1")])
}

pub(crate) fn wsl() -> Machine {
    off_the_bus("RTX 4090").with_kernel(|kernel| kernel.is_wsl = true)
}

pub(crate) fn jetson() -> Machine {
    let machine = off_the_bus("Jetson AGX Thor").with_kernel(|kernel| kernel.is_jetson = true);
    let absent = Failure::new("NO_NVML", None, "there is no NVML");
    Machine { nvml: Part::Absent(absent), health: Part::default(), ..machine }
}

pub(crate) fn first_card(kernel: &mut Kernel) -> &mut PciDevice {
    &mut kernel.pci.as_mut().unwrap()[0]
}

/// Each method gives the machine with one thing changed.
pub(crate) trait Change: Into<Machine> {
    fn with(self, change: impl FnOnce(&mut Machine)) -> Machine {
        let mut machine = self.into();
        change(&mut machine);
        machine
    }

    fn with_kernel(self, change: impl FnOnce(&mut Kernel)) -> Machine {
        self.with(|machine| change(inside(&mut machine.kernel)))
    }

    fn with_libraries(self, change: impl FnOnce(&mut Libraries)) -> Machine {
        self.with(|machine| change(inside(&mut machine.libraries)))
    }

    fn with_gpu(self, change: impl FnOnce(&mut Gpu)) -> Machine {
        self.with(|machine| change(&mut inside(&mut machine.cuda)[0]))
    }

    fn with_condition(self, place: usize, change: impl FnOnce(&mut Condition)) -> Machine {
        self.with(|machine| change(&mut inside(&mut machine.health)[place]))
    }

    fn with_variable(self, name: &str, value: &str) -> Machine {
        self.with(|machine| _ = machine.variables.insert(name.to_owned(), value.to_owned()))
    }

    /// Adds a card that only the bus shows.
    fn with_idle_card(self, name: &str, bound_to: Option<&str>) -> Machine {
        self.with_kernel(|kernel| {
            let cards = kernel.pci.as_mut().unwrap();
            cards.push(on_bus(name, cards.len(), bound_to));
        })
    }

    /// Adds a card that the bus and NVML show.
    fn with_hidden_card(self, name: &str) -> Machine {
        self.with_idle_card(name, Some("nvidia")).with(|machine| {
            let place = machine.pci().unwrap().len() - 1;
            let (uuid, capability) =
                (uuid(place).to_string(), Model::named(name).unwrap().capability);
            let pci_address = Some(machine.pci().unwrap()[place].address.clone());
            let condition =
                Condition { pci_address, uuid: Some(uuid.clone()), ..Condition::default() };
            inside(&mut machine.health).push(condition);
            inside(&mut machine.nvml).cards.as_mut().unwrap().push(Card { uuid, capability });
        })
    }

    fn with_bad_node(self, path: &str, fault: NodeFault) -> Machine {
        let mode = (fault != NodeFault::Missing).then_some(0o660);
        self.with_kernel(|it| {
            it.bad_nodes.push(BadNode { path: path.into(), mode, fault: Some(fault) })
        })
    }

    /// Gives the module a kind. NVML lists no card that the module cannot run.
    fn with_module_kind(self, kind: ModuleKind) -> Machine {
        self.with_kernel(|kernel| kernel.module.as_mut().unwrap().kind = Some(kind))
            .with(forget_unrunnable)
    }

    fn of_release(self, release: &str) -> Machine {
        let file = library(&format!("libcuda.so.{release}"));
        let is_change = release != RELEASE;
        self.with_libraries(|libraries| libraries.files = vec![file.clone()])
            .with_kernel(|it| {
                it.module.iter_mut().for_each(|it| it.release = release.parse().unwrap())
            })
            .with(|machine| inside(&mut machine.driver).library = Some(file))
            .with(|machine| _ = is_change.then(|| forget_unrunnable(machine)))
    }

    fn without_module(self) -> Machine {
        let machine = self.with_kernel(|kernel| {
            (kernel.module, kernel.unloaded) = (None, Some(Unloaded::default()));
            kernel.pci.iter_mut().flatten().for_each(|card| card.bound_to = None);
        });
        let failure = Failure::new("NVML_FAILED", Some(9), "the driver is not loaded");
        Machine { nvml: Part::Failed(failure), health: Part::default(), ..machine }
    }

    fn without_library(self) -> Machine {
        let absent =
            Failure::new("NO_DRIVER", None, "libcuda.so.1: cannot open shared object file");
        let machine = self.with_libraries(|libraries| libraries.files.clear());
        Machine { driver: Part::Absent(absent.clone()), cuda: Part::Absent(absent), ..machine }
    }

    /// Makes `cuInit` return this code.
    fn failing(self, code: i32) -> Machine {
        let failure = Failure::new("CUDA_ERROR", Some(code), format!("cuInit returned {code}"));
        self.with(|machine| machine.cuda = Part::Failed(failure))
    }

    fn in_container(self) -> Machine {
        self.with_kernel(|kernel| kernel.place = Some(Place::Container))
    }

    /// What `--root` would see of it.
    fn in_files(self) -> Machine {
        let Machine { kernel, libraries, .. } = self.into();
        Machine { source: Source::Files, kernel, libraries, ..Machine::default() }
    }
}

impl Change for Machine {}

fn forget_unrunnable(machine: &mut Machine) {
    let kernel = machine.kernel.found().unwrap();
    let Some(module) = &kernel.module else { return };
    let support = kernel.pci.as_ref().unwrap()[0].product.as_ref().unwrap().support;
    if support.obstacle(&module.release, module.kind).is_some() {
        inside(&mut machine.health).clear();
        inside(&mut machine.nvml).cards = Some(Vec::new());
    }
}

/// The machine's findings after it has been saved as a report and read back, so that every test
/// also shows that a report keeps the fields which the rule needs.
pub(crate) fn findings(machine: &Machine) -> Vec<Finding> {
    let saved = crate::report::text(machine).unwrap();
    Diagnosis::of(&crate::report::parse(saved.as_bytes()).unwrap()).findings
}

/// The codes of the errors and warnings.
pub(crate) fn alarms(machine: &Machine) -> Vec<Code> {
    let alarming = findings(machine).into_iter().filter(|it| it.severity != Severity::Info);
    alarming.map(|finding| finding.code).collect()
}

/// The first finding, which must be an error with this code and some evidence.
#[track_caller]
pub(crate) fn cause(machine: &Machine, code: Code) -> Finding {
    let first = findings(machine).into_iter().next().expect("there is no finding");
    assert_eq!((first.code, first.severity), (code, Severity::Error), "{first:#?}");
    assert!(!first.evidence.is_empty());
    first
}

/// The machine's one finding, which must have this code.
#[track_caller]
pub(crate) fn only(machine: &Machine, code: Code) -> Finding {
    let mut all = findings(machine);
    assert_eq!(all.iter().map(|finding| finding.code).collect::<Vec<_>>(), [code], "{all:#?}");
    all.remove(0)
}

#[test]
fn a_healthy_machine_of_each_kind_has_no_warning() {
    let instance =
        |gpu: &mut Gpu| inside(&mut gpu.identity).uuid = Uuid { bytes: [9; 16], mig: true };
    let mig = host("A100").with_gpu(instance).with_condition(0, |it| it.mig_instances = Some(7));
    // The other GPU of a laptop is Intel's or AMD's, which the probe leaves out.
    let laptop =
        host("RTX 3050 Laptop GPU").with_condition(0, |it| it.lasting_clock_events = Some(0x25));
    let secure =
        Unloaded { signature_required_by: Some("Secure Boot".into()), ..Unloaded::default() };
    let signed = host("T4").with_kernel(|kernel| kernel.unloaded = Some(secure));
    let kinds = [host("V100"), laptop, container_with_one_of_eight(), wsl(), jetson(), signed, mig];
    for machine in kinds {
        assert_eq!(alarms(&machine), [], "{machine:#?}");
        assert_eq!(alarms(&machine.in_files()), []);
    }
}

/// The summary and the remedy of the cause, which must have this code.
#[track_caller]
pub(crate) fn said(machine: &Machine, code: Code) -> String {
    let finding = cause(machine, code);
    format!("{} {}", finding.summary, finding.remedy)
}
