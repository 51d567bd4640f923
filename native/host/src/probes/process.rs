//! The facts that a process can read about itself at once: its system, its host's name and its
//! environment.

use std::env::consts;

use gpufacts_model::OperatingSystem;
use gpufacts_model::cuda::JitVariables;
use gpufacts_model::cuda::environment::{DEVICE_ORDER, MPS_PIPES, VISIBLE_DEVICES};
use gpufacts_model::machine::{Machine, Source};

use crate::environment::variable;

/// The only variables that a report holds, since any other may be a secret. docs/commands.md lists them.
const VARIABLES: [&str; 18] = [
    VISIBLE_DEVICES,
    DEVICE_ORDER,
    JitVariables::NAMES[0],
    JitVariables::NAMES[1],
    JitVariables::NAMES[2],
    JitVariables::NAMES[3],
    "CUDA_INJECTION64_PATH",
    "CUDA_MODULE_LOADING",
    MPS_PIPES,
    "CUDA_HOME",
    "CUDA_PATH",
    "CUDA_ROOT",
    "NVHPC_CUDA_HOME",
    "CONDA_PREFIX",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "NVIDIA_DRIVER_CAPABILITIES",
    "NVIDIA_VISIBLE_DEVICES",
];

/// A machine on which no probe has run yet.
pub(super) fn blank(source: Source) -> Machine {
    // This process's variables say nothing of a program that will run under another root.
    let names = VARIABLES.iter().filter(|_| source != Source::Files);
    Machine {
        source,
        system: if source == Source::Files { "linux" } else { consts::OS }.to_owned(),
        cpu: consts::ARCH.to_owned(),
        host_name: (source == Source::Process).then(host_name).flatten(),
        variables: names.filter_map(|&name| Some((name.to_owned(), variable(name)?))).collect(),
        ..Machine::default()
    }
}

fn host_name() -> Option<String> {
    if OperatingSystem::HOST == OperatingSystem::Windows {
        return variable("COMPUTERNAME");
    }
    std::fs::read_to_string("/proc/sys/kernel/hostname").ok().map(|name| name.trim().to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_variable() {
        let manual = include_str!("../../../../docs/commands.md");
        for name in super::VARIABLES {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
