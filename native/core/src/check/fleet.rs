//! The targets that `check` judges for: this machine, saved machines, or named GPUs.

use std::path::{Path, PathBuf};

use gpufacts_host::{Deadline, UnreadableReport, read_report, report_name};
use gpufacts_inspect::fatbin::TargetGpu;
use gpufacts_inspect::{Platform, Target};
use gpufacts_model::machine::Source;
use gpufacts_model::{ComputeCapability, CudaVersion, DriverRelease, drivers};

use crate::subject::own_source;
use crate::target_gpus::{gpus_here, gpus_of};

/// What the user said of the GPUs to judge for. With nothing said, they are this machine's.
#[derive(Default)]
pub struct FleetChoice {
    /// GPUs of other machines, by their capabilities.
    pub capabilities: Vec<ComputeCapability>,
    /// The newest CUDA version that their driver supports.
    pub cuda: Option<CudaVersion>,
    /// The release of their driver, which implies its CUDA version.
    pub driver: Option<DriverRelease>,
    /// Saved machines.
    pub from: Vec<PathBuf>,
    /// Of this machine's GPUs, only those with these capabilities count, unless there are none.
    pub own: Vec<ComputeCapability>,
}

pub(super) struct Fleet {
    pub(super) targets: Vec<Target>,
    /// The saved machines that cannot be read.
    pub(super) unreadable: Vec<UnreadableReport>,
    pub(super) source: Source,
}

/// The release that a user typed, unless it is none or is too old to stand for a CUDA version.
pub fn driver_named(text: &str) -> Result<DriverRelease, String> {
    let release = text.parse::<DriverRelease>().map_err(|error| error.to_string())?;
    drivers::newest_cuda_of(&release).map(|_| release).ok_or_else(|| {
        "that driver is older than CUDA 7; name a release such as 535.104.05".to_owned()
    })
}

/// This machine, as a target. `cuda`, if given, replaces its driver's CUDA version.
pub(crate) fn this_machine(
    cuda: Option<CudaVersion>,
    own: &[ComputeCapability],
    remedy: &'static str,
) -> Target {
    let gpus = gpus_here(cuda, own, Deadline::usual());
    let gpus = gpus.map_err(|why| (format!("There is no GPU to run it on: {why}."), remedy));
    Target { platform: None, gpus, machines: Vec::new() }
}

impl FleetChoice {
    /// Whether no other machine is named.
    pub fn is_this_machine(&self) -> bool {
        self.capabilities.is_empty() && self.from.is_empty()
    }

    /// Gathers the targets. A GPU that `--for` names is on another machine, so this machine's driver
    /// and environment variables do not apply to it.
    pub(super) fn fleet(&self) -> Fleet {
        // The table's last CUDA version is not that of a driver which is newer than the table.
        let known_driver = self.driver.as_ref().filter(|it| !drivers::is_newer_than_table(it));
        let cuda = self.cuda.or(known_driver.and_then(drivers::newest_cuda_of));
        let mut fleet = Fleet { targets: Vec::new(), unreadable: Vec::new(), source: own_source() };
        for &capability in &self.capabilities {
            let gpus = Ok(vec![TargetGpu::new(capability, cuda)]);
            fleet.add(Target { platform: None, gpus, machines: Vec::new() });
        }
        if self.is_this_machine() {
            let remedy = "`gpufacts doctor` says why. To judge for another machine, name its GPU, \
                          as in --for sm_90.";
            fleet.add(this_machine(cuda, &self.own, remedy));
        }
        self.from.iter().for_each(|file| fleet.add_saved(file, cuda));
        // A driver that the user names replaces each machine's own, and may have dropped its GPUs.
        let named_branch = self.driver.as_ref().map(drivers::branch_of);
        if let Some(branch) = named_branch.or(cuda.and_then(drivers::first_branch_for)) {
            for gpu in fleet.targets.iter_mut().flat_map(|it| it.gpus.iter_mut().flatten()) {
                (gpu.level, gpu.driver_branch) = (cuda, Some(branch));
            }
        }
        fleet
    }
}

impl Fleet {
    fn add_saved(&mut self, file: &Path, cuda: Option<CudaVersion>) {
        let machine = match read_report(file) {
            Ok(machine) => machine,
            Err(error) => return self.unreadable.push(error),
        };
        if machine.source == Source::Simulation {
            self.source = machine.source;
        }
        let remedy = "`gpufacts doctor --from` on that report says why.";
        let gpus = gpus_of(&machine, cuda, &[])
            .map_err(|why| (format!("CUDA does not start: {why}."), remedy));
        let platform = Platform::of(&machine.system, &machine.cpu);
        self.add(Target { platform, gpus, machines: vec![report_name(file)] });
    }

    /// Machines that are alike are judged once.
    fn add(&mut self, target: Target) {
        let is_alike =
            |it: &&mut Target| (it.platform, &it.gpus) == (target.platform, &target.gpus);
        match self.targets.iter_mut().find(is_alike) {
            Some(known) => known.machines.extend(target.machines),
            None => self.targets.push(target),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_cuda_implies_its_branch_for_a_saved_machine_as_for_a_named_gpu() {
        let saved = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/reports/v1-h100.json");
        let branches = |cuda| {
            let (capabilities, from) = (vec![ComputeCapability::new(7, 0)], vec![saved.clone()]);
            let fleet = FleetChoice { capabilities, from, cuda, ..FleetChoice::default() }.fleet();
            let gpus = fleet.targets.into_iter().flat_map(|target| target.gpus.unwrap());
            gpus.map(|gpu| gpu.driver_branch).collect::<Vec<_>>()
        };
        assert_eq!(branches(Some(CudaVersion::new(13, 1))), [Some(590); 2]);
        assert_eq!(branches(None), [None; 2]);
    }
}
