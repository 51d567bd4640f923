//! The GPUs that `check` judges for: this machine's, saved machines', or named ones.

use std::path::PathBuf;

use gpufacts_host::{Deadline, UnreadableReport, read_report, report_name};
use gpufacts_inspect::fatbin::TargetGpu;
use gpufacts_model::machine::Source;
use gpufacts_model::{ComputeCapability, CudaVersion, DriverRelease, drivers};

use crate::subject::own_source;
use crate::target_gpus::{gpus_here, gpus_of};

/// What the user said of the GPUs to judge for. With nothing said, they are this machine's.
pub struct FleetChoice {
    /// GPUs by their capabilities.
    pub capabilities: Vec<ComputeCapability>,
    /// The CUDA level of their driver.
    pub cuda: Option<CudaVersion>,
    /// The release of their driver, which stands for its level.
    pub driver: Option<DriverRelease>,
    /// Saved machines.
    pub from: Vec<PathBuf>,
}

/// A kind of GPU under a driver, and the saved machines that have it.
pub(super) struct Member {
    pub(super) gpu: TargetGpu,
    pub(super) machines: Vec<String>,
}

pub(super) struct Fleet {
    /// The distinct members, or the reason why there is no GPU to judge for.
    pub(super) members: Result<Vec<Member>, String>,
    pub(super) source: Source,
}

impl FleetChoice {
    pub(super) fn is_this_machine(&self) -> bool {
        self.capabilities.is_empty() && self.from.is_empty()
    }

    /// What to do when there is no GPU to judge for.
    pub(super) fn remedy_without_gpu(&self) -> &'static str {
        if self.from.is_empty() {
            "Name one, as in --for sm_90."
        } else {
            "Leave out that report, or name its GPU with --for in place of --from."
        }
    }

    /// Gathers the GPUs to judge for. A GPU that `--for` names is on another machine, so this
    /// machine's driver and environment variables do not apply to it.
    pub(super) fn fleet(&self) -> Result<Fleet, UnreadableReport> {
        let level = self.cuda.or(self.driver.as_ref().and_then(drivers::level_of));
        let mut source = own_source();
        let named = self.capabilities.iter().map(|&capability| TargetGpu::named(capability, level));
        let mut machines = vec![(None, Ok(named.collect()))];
        if self.is_this_machine() {
            machines.push((None, gpus_here(level, Deadline::usual())));
        }
        for file in &self.from {
            let (machine, name) = (read_report(file)?, report_name(file));
            if machine.source == Source::Simulation {
                source = machine.source;
            }
            let gpus = gpus_of(&machine, level).map_err(|why| format!("in {name}, {why}"));
            machines.push((Some(name), gpus));
        }
        let mut members = merge(machines);
        if let Some(branch) = self.driver.as_ref().map(drivers::branch_of) {
            members.iter_mut().flatten().for_each(|it| it.gpu.driver_branch = Some(branch));
        }
        Ok(Fleet { members, source })
    }
}

type Machines = Vec<(Option<String>, Result<Vec<TargetGpu>, String>)>;

fn merge(machines: Machines) -> Result<Vec<Member>, String> {
    let mut members: Vec<Member> = Vec::new();
    for (name, gpus) in machines {
        for gpu in gpus? {
            let at = members.iter().position(|member| member.gpu == gpu).unwrap_or_else(|| {
                members.push(Member { gpu, machines: Vec::new() });
                members.len() - 1
            });
            if members[at].machines.last() != name.as_ref() {
                members[at].machines.extend(name.clone());
            }
        }
    }
    Ok(members)
}
