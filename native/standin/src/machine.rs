//! The description of a machine: one setting a line, a key and then its value.
//!
//! | Line | Meaning | Default |
//! |---|---|---|
//! | `release 550.90.07` | What NVML reports | 580.178.04 |
//! | `level 12040` | The driver's CUDA version, as `cuDriverGetVersion` reports it | 13000 |
//! | `attributes 119` | The highest attribute id that the driver knows | 147 |
//! | `fail FUNCTION CODE` | Every call returns the code. `cu*` stands for all with that prefix | |
//! | `hang FUNCTION` | Every call blocks for ever | |
//! | `delay FUNCTION MILLISECONDS` | Every call first waits this long | |
//! | `shows all` | CUDA shows every GPU and instance as listed, whatever the variables say | |
//! | `gpu 9.0` | Adds a GPU. List them in PCI order | |
//!
//! The lines after a `gpu` describe that GPU:
//!
//! | Line | Meaning | Default |
//! |---|---|---|
//! | `name TEXT` | Its name | `Simulated GPU sm_90` |
//! | `memory BYTES` | What CUDA can use | 16 GiB |
//! | `uuid HEX` | Its UUID, or under MIG that of its first instance | by its place |
//! | `address TEXT` | Its PCI address | by its place |
//! | `speed N` | CUDA puts the highest first | by capability |
//! | `mig N` | MIG is on, with this many instances | off |
//! | `figure NAME N` | One of NVML's figures of health: `uncorrected`, `events`, `recovery`, `rows`, `rows-failed`, `pages`, `unrepairable`, `sram`, `fabric-state`, `fabric-status`, `fabric-health`, `confidential` (on the first GPU: 1 before the GPUs are marked ready, 2 after), `id` (the PCI device id), `holder` (a process id), `held` (the MiB that it holds) or `licence` (1 for a vGPU without, 2 with) | 0 |
//! | `load PERCENT` | How busy it is | 20, and 1 more for each GPU before it |
//! | `process ID MIB` | A process that holds this much memory. `held` is then the least that is in use | |
//! | `figures-after FILE` | The figures are 0 until this file exists, so that a card can turn bad | |
//! | `attribute ID VALUE` | One `CUdevice_attribute` | common limits, else 0 |
//! | `fail FUNCTION CODE` | Calls about this GPU return the code | |

use std::path::PathBuf;
use std::str::FromStr;

/// A described machine.
pub(crate) struct DescribedMachine {
    pub(crate) release: String,
    pub(crate) level: i32,
    pub(crate) highest_attribute: i32,
    pub(crate) gpus: Vec<DescribedGpu>,
    failures: Failures,
    pub(crate) shows_all: bool,
    delays: Vec<(String, u64)>,
}

pub(crate) struct DescribedGpu {
    /// The place in PCI order.
    pub(crate) index: usize,
    pub(crate) capability: (i32, i32),
    pub(crate) name: String,
    memory: u64,
    address: Option<String>,
    uuid: Option<u128>,
    pub(crate) speed: i32,
    pub(crate) mig_instances: Option<u8>,
    pub(crate) failures: Failures,
    attributes: Vec<(i32, i32)>,
    figures: Vec<(String, u32)>,
    figures_after: Option<PathBuf>,
    load: Option<u32>,
    processes: Vec<(u64, u64)>,
}

#[derive(Default)]
pub(crate) struct Failures(Vec<(String, i32)>);

impl Failures {
    #[inline(always)]
    pub(crate) fn check(&self, function: &str) -> Result<(), i32> {
        if self.0.is_empty() { Ok(()) } else { self.find(function) }
    }

    #[cold]
    fn find(&self, function: &str) -> Result<(), i32> {
        let covers = |pattern: &str| match pattern.strip_suffix('*') {
            Some(prefix) => function.starts_with(prefix),
            None => function == pattern,
        };
        self.0.iter().find(|(pattern, _)| covers(pattern)).map_or(Ok(()), |&(_, code)| Err(code))
    }
}

impl DescribedMachine {
    fn empty() -> Self {
        Self {
            release: "580.178.04".to_owned(),
            level: 13_000,
            highest_attribute: 147,
            gpus: Vec::new(),
            failures: Failures::default(),
            shows_all: false,
            delays: Vec::new(),
        }
    }

    pub(crate) fn failing_with(code: i32) -> Self {
        Self { failures: Failures(vec![("*".to_owned(), code)]), ..Self::empty() }
    }

    /// What every function does first. A benchmark times it, so a healthy machine makes no call here.
    #[inline(always)]
    pub(crate) fn enter(&self, function: &str) -> Result<(), i32> {
        if !self.delays.is_empty() {
            self.wait_if_told(function);
        }
        self.failures.check(function)
    }

    #[cold]
    fn wait_if_told(&self, function: &str) {
        for &(_, millis) in self.delays.iter().filter(|(name, _)| name == function) {
            std::thread::sleep(std::time::Duration::from_millis(millis));
        }
    }

    fn apply(&mut self, key: &str, value: &str) -> Option<()> {
        match (key, self.gpus.last_mut()) {
            ("release", _) => value.clone_into(&mut self.release),
            ("level", _) => self.level = value.parse().ok()?,
            ("attributes", _) => self.highest_attribute = value.parse().ok()?,
            ("hang", _) => self.delays.push((value.to_owned(), u64::MAX)),
            ("delay", _) => self.delays.push(pair(value, ' ')?),
            ("shows", _) => self.shows_all = value == "all",
            ("gpu", _) => self.gpus.push(DescribedGpu::new(self.gpus.len(), pair(value, '.')?)),
            ("fail", None) => self.failures.0.push(pair(value, ' ')?),
            ("fail", Some(gpu)) => gpu.failures.0.push(pair(value, ' ')?),
            ("name", Some(gpu)) => value.clone_into(&mut gpu.name),
            ("memory", Some(gpu)) => gpu.memory = value.parse().ok()?,
            ("uuid", Some(gpu)) => gpu.uuid = Some(u128::from_str_radix(value, 16).ok()?),
            ("address", Some(gpu)) => gpu.address = Some(value.to_owned()),
            ("speed", Some(gpu)) => gpu.speed = value.parse().ok()?,
            ("mig", Some(gpu)) => gpu.mig_instances = Some(value.parse().ok()?),
            ("figure", Some(gpu)) => gpu.figures.push(pair(value, ' ')?),
            ("load", Some(gpu)) => gpu.load = Some(value.parse().ok()?),
            ("process", Some(gpu)) => gpu.processes.push(pair(value, ' ')?),
            ("figures-after", Some(gpu)) => gpu.figures_after = Some(value.into()),
            ("attribute", Some(gpu)) => gpu.attributes.push(pair(value, ' ')?),
            _ => return None,
        }
        Some(())
    }
}

fn pair<A: FromStr, B: FromStr>(text: &str, separator: char) -> Option<(A, B)> {
    let (first, second) = text.split_once(separator)?;
    Some((first.parse().ok()?, second.parse().ok()?))
}

impl FromStr for DescribedMachine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut machine = Self::empty();
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let applied = line.split_once(' ').and_then(|(key, value)| machine.apply(key, value));
            applied.ok_or_else(|| format!("cannot read the line {line:?}"))?;
        }
        Ok(machine)
    }
}

impl DescribedGpu {
    fn new(index: usize, (major, minor): (i32, i32)) -> Self {
        Self {
            index,
            capability: (major, minor),
            name: format!("Simulated GPU sm_{major}{minor}"),
            memory: 16 << 30,
            address: None,
            uuid: None,
            speed: major * 10 + minor,
            mig_instances: None,
            failures: Failures::default(),
            attributes: Vec::new(),
            figures: Vec::new(),
            figures_after: None,
            load: None,
            processes: Vec::new(),
        }
    }

    fn pci_bus(&self) -> i32 {
        0x1a + self.index as i32
    }

    /// The address as CUDA writes it.
    pub(crate) fn pci_address(&self) -> String {
        self.address.clone().unwrap_or_else(|| format!("0000:{:02X}:00.0", self.pci_bus()))
    }

    fn is_before_its_figures(&self) -> bool {
        self.figures_after.as_ref().is_some_and(|file| !file.exists())
    }

    pub(crate) fn has_own_load(&self) -> bool {
        self.load.is_some()
    }

    pub(crate) fn load(&self) -> u32 {
        let described = |load| if self.is_before_its_figures() { 0 } else { load };
        self.load.map_or(20 + self.index as u32, described)
    }

    /// The id of each process, and the bytes that it holds.
    pub(crate) fn processes(&self) -> Vec<(u64, u64)> {
        let holder = [self.figure("holder"), self.figure("held")].map(u64::from).into();
        let listed = self.processes.iter().copied().filter(|_| !self.is_before_its_figures());
        listed.chain([holder]).filter(|&(id, _)| id != 0).map(|(id, mib)| (id, mib << 20)).collect()
    }

    pub(crate) fn figure(&self, name: &str) -> u32 {
        if self.is_before_its_figures() {
            return 0;
        }
        self.figures.iter().find(|(set, _)| set == name).map_or(0, |&(_, value)| value)
    }

    pub(crate) fn attribute(&self, id: i32) -> i32 {
        if let Some(&(_, value)) = self.attributes.iter().find(|(set, _)| *set == id) {
            return value;
        }
        match id {
            1..=3 => 1024,
            4 => 64,
            5 => i32::MAX,
            6 | 7 => 65_535,
            8 => 49_152,
            9 | 12 => 65_536,
            10 => 32,
            13 | 36 => 1_500_000,
            16 => 64,
            33 => self.pci_bus(),
            38 => 4 << 20,
            39 => 2048,
            75 => self.capability.0,
            76 => self.capability.1,
            _ => 0,
        }
    }
}

/// A whole GPU, or one of its MIG instances.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    pub(crate) gpu: &'static DescribedGpu,
    pub(crate) instance: Option<u8>,
}

impl Unit {
    pub(crate) fn whole(gpu: &'static DescribedGpu) -> Self {
        Self { gpu, instance: None }
    }

    pub(crate) fn instances(gpu: &'static DescribedGpu) -> impl Iterator<Item = Self> {
        (0..gpu.mig_instances.unwrap_or(0))
            .map(move |instance| Self { gpu, instance: Some(instance) })
    }

    /// The second GPU is `GPU-51a70100-5151-…`, and its first instance `MIG-51a70101-5151-…`.
    pub(crate) fn uuid(self) -> [u8; 16] {
        let is_first = self.instance == self.gpu.mig_instances.map(|_| 0);
        if let Some(given) = self.gpu.uuid.filter(|_| is_first) {
            return given.to_be_bytes();
        }
        let mut bytes = [0x51; 16];
        bytes[1..4].copy_from_slice(&[
            0xa7,
            self.gpu.index as u8,
            self.instance.map_or(0, |n| n + 1),
        ]);
        bytes
    }

    pub(crate) fn uuid_text(self) -> String {
        let hex = format!("{:032x}", u128::from_be_bytes(self.uuid()));
        let kind = if self.instance.is_some() { "MIG" } else { "GPU" };
        [kind, &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }

    pub(crate) fn free_memory(self) -> u64 {
        let listed: u64 = self.gpu.processes().iter().map(|(_, bytes)| bytes).sum();
        self.memory().saturating_sub(listed.max(u64::from(self.gpu.figure("held")) << 20))
    }

    pub(crate) fn memory(self) -> u64 {
        self.gpu.memory / u64::from(self.instance.and(self.gpu.mig_instances).unwrap_or(1))
    }
}
