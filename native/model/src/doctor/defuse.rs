//! Keeps a machine's texts from posing as our commands.
//!
//! A remedy marks a command with backticks, and quotes paths, variables and a driver's words in many
//! places. The rules are given a copy in which those have no backtick, so no rule has to take care.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::machine::{Machine, Part};

/// The value with each backtick in its texts escaped, as [`crate::inert`] escapes one.
pub(super) fn texts<T: Clone + Serialize + DeserializeOwned>(value: &T) -> Cow<'_, T> {
    // JSON has a backtick only inside a string. A type that a report stores always reads back.
    let json = serde_json::to_string(value).ok().filter(|json| json.contains('`'));
    let defused = json.and_then(|json| serde_json::from_str(&json.replace('`', r"\\u{60}")).ok());
    defused.map_or(Cow::Borrowed(value), Cow::Owned)
}

/// As [`texts`]. A report stores lines of configuration between backticks, and these get quotation
/// marks instead, since they are no commands.
pub(super) fn machine(machine: &Machine) -> Cow<'_, Machine> {
    let mut defused = texts(machine);
    if let Cow::Owned(Machine { kernel: Part::Found { value: kernel }, .. }) = &mut defused {
        for line in kernel.unloaded.iter_mut().flat_map(|unloaded| &mut unloaded.turned_off_by) {
            *line = line.replace(r"\u{60}", "\"");
        }
    }
    defused
}

#[cfg(test)]
mod tests {
    use crate::doctor::{Code, Diagnosis, why_not_started};
    use crate::fixtures::machines::{self, Change, said};
    use crate::machine::{DriverFile, Failure, FailureName, Machine, NodeFault, Part};

    fn without_link_in(folder: &str) -> Machine {
        let host = machines::host("T4");
        let folder = std::path::PathBuf::from(folder);
        let file = DriverFile {
            file: folder.join("libcuda.so.580.95.05"),
            folder,
            ..host.installed()[0].clone()
        };
        host.without_library().with_libraries(|it| it.unlinked.push(file))
    }

    #[test]
    fn a_path_in_a_command_is_quoted() {
        let advice = said(&without_link_in("/x/$(touch y)"), Code::BrokenDriverFile);
        assert!(advice.contains("`ldconfig '/x/$(touch y)'`"), "{advice}");
        let node = machines::host("T4")
            .failing(999)
            .with_bad_node("/a b/dev/nvidia-uvm", NodeFault::NotANode);
        assert!(said(&node, Code::DeviceNodes).contains("delete '/a b/dev/nvidia-uvm' and"));
    }

    #[test]
    fn no_text_of_the_machine_makes_a_command() {
        const FORGED: &str = "/x. Run `forged` now";
        let failure = Failure::new(FailureName::Other(FORGED.to_owned()), Some(1), FORGED);
        let machines = [
            without_link_in(FORGED),
            machines::host("T4").failing(805).with_variable("CUDA_MPS_PIPE_DIRECTORY", FORGED),
            machines::host("T4").with(|it| it.cuda = Part::Failed(failure)),
            machines::host("T4")
                .with_kernel(|it| it.module.as_mut().unwrap().read_from = FORGED.into()),
        ];
        for machine in machines {
            let text = format!(
                "{}{}",
                Diagnosis::of(&machine),
                why_not_started(&machine, &machine.started())
            );
            assert!(text.contains("forged") && !text.contains("`forged"), "{text}");
        }
    }
}
