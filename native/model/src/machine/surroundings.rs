//! What runs a process and manages its machine, which decides how a setting is changed there.
//!
//! Only kinds are kept. A unit's name and a job's id could identify a person, and no rule needs them.

use serde::{Deserialize, Serialize};

use super::Machine;

/// The marks that were found. A mark that is not set was not seen, which proves nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Surroundings {
    /// Whether the process belongs to a service of systemd, and to no job that the service started.
    pub is_systemd_service: bool,
    /// The scheduler whose job the process is part of.
    pub scheduler: Option<Scheduler>,
    /// Whether the process has a `/dev` other than the kernel's. It is read only if a node is lacking.
    pub has_own_dev: bool,
    /// Whether the system is NixOS, which is changed only through its configuration.
    pub is_nixos: bool,
    /// Whether the firmware is that of a cloud's instance, whose user cannot reach the hardware.
    pub is_cloud_instance: bool,
}

/// A program that hands a cluster's GPUs to jobs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
pub enum Scheduler {
    Slurm,
    Pbs,
    Lsf,
    Condor,
    Yarn,
    /// Grid Engine, or a scheduler that only a later release knows.
    #[serde(other)]
    Other,
}

impl Machine {
    fn surroundings(&self) -> Option<&Surroundings> {
        self.kernel.found()?.surroundings.as_ref()
    }

    /// Whether a unit of systemd sets this process's limits and sandbox. A container's runtime may
    /// be a service too, but its unit is not where a container is changed.
    pub(crate) fn is_systemd_service(&self) -> bool {
        self.surroundings().is_some_and(|it| it.is_systemd_service) && !self.is_container()
    }

    pub(crate) fn scheduler(&self) -> Option<Scheduler> {
        self.surroundings()?.scheduler
    }

    pub(crate) fn is_scheduled_job(&self) -> bool {
        self.scheduler().is_some()
    }

    pub(crate) fn has_own_dev(&self) -> bool {
        self.surroundings().is_some_and(|it| it.has_own_dev)
    }

    pub(crate) fn is_nixos(&self) -> bool {
        self.surroundings().is_some_and(|it| it.is_nixos)
    }

    pub(crate) fn is_cloud_instance(&self) -> bool {
        self.surroundings().is_some_and(|it| it.is_cloud_instance)
    }
}
