//! The GPUs that `check` judges for: this machine's, saved machines', or named ones.

use std::io;
use std::path::PathBuf;

use gpufacts::cards::capability_named;
use gpufacts::fatbin::Gpu;
use gpufacts::system::{Source, Tree};
use gpufacts::waiting::Deadline;
use gpufacts::{ComputeCapability, CudaVersion, DriverRelease, questions, requirements};

use crate::advice::read_report;

#[derive(clap::Args)]
pub(super) struct Choice {
    /// A GPU to judge for, such as sm_90, 8.6 or T4; repeat it for several [default: this machine's]
    #[arg(long = "for", value_name = "GPU", value_delimiter = ',', value_parser = capability_named)]
    capabilities: Vec<ComputeCapability>,
    /// The driver's CUDA level, such as 12.4 [default: this machine's, or with --for one that is new enough]
    #[arg(long, value_name = "VERSION")]
    cuda: Option<CudaVersion>,
    /// The driver's release, such as 535.104.05, which stands for its CUDA level
    #[arg(long, value_name = "RELEASE", value_parser = known_driver, conflicts_with = "cuda")]
    driver: Option<DriverRelease>,
    /// Judge for the GPUs and driver in this file, which `gpufacts report` saved; repeat it for several
    #[arg(long, value_name = "FILE", conflicts_with = "capabilities")]
    from: Vec<PathBuf>,
}

fn known_driver(text: &str) -> Result<DriverRelease, String> {
    let release = text.parse::<DriverRelease>().map_err(|error| error.to_string())?;
    requirements::level_of(&release).map(|_| release).ok_or_else(|| {
        "that driver is older than CUDA 7; name a release such as 535.104.05".to_owned()
    })
}

/// A kind of GPU under a driver, and the saved machines that have it.
pub(super) struct Member {
    pub(super) gpu: Gpu,
    pub(super) machines: Vec<String>,
}

pub(super) struct Fleet {
    /// The distinct members, or the reason why there is no GPU to judge for.
    pub(super) members: Result<Vec<Member>, String>,
    pub(super) source: Source,
}

impl Choice {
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
    pub(super) fn fleet(&self) -> io::Result<Fleet> {
        let level = self.cuda.or(self.driver.as_ref().and_then(requirements::level_of));
        let mut source = Tree::own().source();
        let named = self.capabilities.iter().map(|&capability| Gpu::named(capability, level));
        let mut machines = vec![(None, Ok(named.collect()))];
        if self.is_this_machine() {
            machines.push((None, questions::gpus_here(level, Deadline::usual())));
        }
        for file in &self.from {
            let (machine, name) = (read_report(file)?, file.display());
            if machine.source == Source::Simulation {
                source = machine.source;
            }
            let gpus =
                questions::gpus_of(&machine, level).map_err(|why| format!("in {name}, {why}"));
            machines.push((Some(name.to_string()), gpus));
        }
        let mut members = merge(machines);
        if let Some(branch) = self.driver.as_ref().map(requirements::branch_of) {
            members.iter_mut().flatten().for_each(|it| it.gpu.driver_branch = Some(branch));
        }
        Ok(Fleet { members, source })
    }
}

type Machines = Vec<(Option<String>, Result<Vec<Gpu>, String>)>;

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
