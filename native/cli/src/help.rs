//! The examples and exit statuses that end each command's `--help`.

pub(crate) const PROGRAM: &str = "\
Examples:
  # Which GPU is this?
  gpufacts
  # Why doesn't CUDA work?
  gpufacts doctor
  # Will this jar run on a T4, and will it load on this machine?
  gpufacts check app.jar --for T4
  gpufacts needs app.jar
  # What else can a command do?
  gpufacts check --help

Exit status:
  0  The command succeeded, or its answer is yes.
  1  The answer is no.
  2  The usage is wrong, or the input cannot be read.

Environment:
  COLUMNS   Tables fit this width, in place of the terminal's.
  NO_COLOR  Any value that is not empty turns off colour and bold text.";

pub(crate) const DEVICES: &str = "\
Examples:
  # List the devices of CUDA, OpenCL and Vulkan.
  gpufacts devices
  # Give a script all that is known of the CUDA devices.
  gpufacts devices --api cuda --json

Exit status:
  0  The list was printed, even if it is empty.
  2  The usage is wrong, or the saved report cannot be read.";

pub(crate) const DOCTOR: &str = "\
Examples:
  # Diagnose this machine.
  gpufacts doctor
  # Prove it by running a kernel on each GPU.
  gpufacts doctor --try
  # Diagnose a machine from the report that someone sent you.
  gpufacts doctor --from machine.json

Exit status:
  0  No finding is an error, though there may be warnings.
  1  CUDA is not usable, and the findings say why.
  2  The usage is wrong, or the saved report or the folder cannot be read.";

pub(crate) const REPORT: &str = "\
Examples:
  # Save a report to attach to a ticket, without private names.
  gpufacts report --redact -o machine.json

Exit status:
  0  The report was written, however broken the machine is.
  2  The usage is wrong, the folder cannot be read, or the report cannot be
     written.";

pub(crate) const TOOLKITS: &str = "\
Examples:
  # List the toolkits on this machine.
  gpufacts toolkits
  # List the toolkits in a container image that is unpacked in ./image.
  gpufacts toolkits --root image

Exit status:
  0  The list was printed, even if it is empty.
  2  The usage is wrong, the saved report or the folder cannot be read, or the
     search did not end in time.";

pub(crate) const DISCOVER: &str = "\
Examples:
  # Offer Spark every GPU of compute capability 7.0 or higher.
  gpufacts discover --min-capability 7.0
  # Leave out a card that is lost, needs a reset or has bad memory.
  gpufacts discover --healthy
  # Give Flink exactly two GPUs.
  gpufacts discover --format flink 2

Exit status:
  0  The addresses were printed.
  1  Too few GPUs qualify, and standard error says why.
  2  The usage is wrong.";

pub(crate) const CHECK: &str = "\
Examples:
  # Does the jar load on this machine, and run on its GPUs?
  gpufacts check app.jar
  # Does it run on a T4 and on an H100, under an older driver?
  gpufacts check app.jar --for T4 --for H100 --driver 535.104.05
  # Does a folder of jars work in a saved image, on two saved machines?
  gpufacts check lib --root image.tar --from t4.json --from h100.json

Verdicts:
  runs            All the code has been compiled for the GPU.
  jit             The driver must compile some code, so the first start is slow.
  partial         Some kernels are only for other GPUs, which is often normal.
  partial (hole)  Some of the library's ordinary code is missing for the GPU.
  unknown         There is no GPU code that can be judged, or no GPU.
  fails           The driver can load none of the code.

Exit status:
  0  The verdict is runs, jit or partial, and nothing else is wrong.
  1  The verdict is another, or is one that --fail-on or --strict refuses. Or a
     library will not load, its CUDA is too new, or CUDA does not start.
  2  The usage is wrong, or a file cannot be read.";

pub(crate) const NEEDS: &str = "\
Examples:
  # Will the jar's native libraries load on this machine?
  gpufacts needs app.jar
  # Will those of a folder of jars load in an image that `docker save` wrote?
  gpufacts needs lib --root image.tar
  # Under which LD_LIBRARY_PATH would it find CUDA's libraries?
  gpufacts needs app.jar --library-path

Exit status:
  0  Every library that counts will load.
  1  A library will not load, gpufacts cannot tell, or none was judged.
  2  The usage is wrong, a file cannot be read, or gpufacts cannot judge this
     kind of system.";

pub(crate) const PICK: &str = "\
Examples:
  # Print the path of the better build. The reasons go to standard error.
  gpufacts pick lib/cuda12 lib/cuda13

Exit status:
  0  A build was picked.
  1  No build both loads and runs on this machine.
  2  The usage is wrong, a file cannot be read, or gpufacts cannot judge this
     kind of system.";

pub(crate) const REQUIRE: &str = "\
Examples:
  # Stop a script unless there are two GPUs with bfloat16.
  gpufacts require 'gpus>=2,bf16'
  # Would this build run on a saved machine?
  gpufacts require cuda=12.4,sm_80,compute_90 --from t4.json

Items:
  cuda=12.4          The build was made with this CUDA.
  sm_80, compute_90  These are the build's targets, of which one must suit.
  capability>=7.5    Every visible GPU has this compute capability or more.
  memory>=16GiB      CUDA can use this much of every visible GPU.
  driver>=535        The driver has this release or a newer one.
  gpus>=2            At least this many GPUs are visible.
  bf16               Every visible GPU has this feature. Java's Feature lists
                     them all.

Exit status:
  0  Every item holds.
  1  An item does not hold, gpufacts cannot tell, or no GPU is usable.
  2  The usage is wrong, an item is unknown, or a report cannot be read.";

pub(crate) const USAGE: &str = "\
Examples:
  # How busy are the GPUs over the next half minute?
  gpufacts usage --seconds 30
  # Did this job use them? The answer goes to standard error, as time's does.
  gpufacts usage -- java -jar job.jar

Exit status:
  0  The program succeeded, or without one, every GPU's load was measured.
  1  Without a program: no GPU is usable, or a GPU does not give its load.
  N  The program failed with status N, or signal N - 128 ended it.
  2  The usage is wrong, or the program could not be started.";

pub(crate) const STREAMS: &str = "\
Examples:
  # Report the work that a program puts on the default stream.
  gpufacts streams -- java -jar app.jar
  # Fail a build if its tests use that stream for anything but copies.
  gpufacts streams --fail --allow 'cuMemcpy*' -- mvn test

Exit status:
  The first of these that applies is the status.
  1  With --fail, the program used a forbidden stream.
  N  The program failed with status N, or signal N - 128 ended it.
  2  The usage is wrong, the program could not be started or watched, some
     calls were missed, or with --fail no call was seen.
  0  The program succeeded.";

pub(crate) const COMPLETIONS: &str = "\
Examples:
  # Bash: save the script, and add `source ~/.gpufacts.bash` to ~/.bashrc.
  gpufacts completions bash > ~/.gpufacts.bash
  # Zsh: save the script in a folder that is on $fpath before compinit runs.
  gpufacts completions zsh > ~/.zfunc/_gpufacts
  # Fish: save the script where fish looks for it.
  gpufacts completions fish > ~/.config/fish/completions/gpufacts.fish
  # PowerShell: add this line to $PROFILE.
  gpufacts completions powershell | Out-String | Invoke-Expression

The script completes a command named gpufacts. To use it with the jar, put a
script of that name on PATH that runs `java -jar gpufacts.jar`.

Exit status:
  0  The script was printed.
  2  The usage is wrong.";

#[cfg(test)]
mod tests {
    use clap::{Command, CommandFactory, Parser};

    use crate::Arguments;

    fn every_command() -> Vec<Command> {
        let program = Arguments::command();
        program.get_subcommands().cloned().chain([program.clone()]).collect()
    }

    fn ending(command: &Command) -> String {
        command.get_after_help().map(ToString::to_string).unwrap_or_default()
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        for command in every_command() {
            let (name, text) = (command.get_name(), ending(&command));
            let examples: Vec<&str> =
                text.lines().filter(|line| line.starts_with("  gpufacts")).collect();
            assert!(!examples.is_empty(), "{name} has no example");
            for example in examples {
                let words = example.split_whitespace().take_while(|it| !matches!(*it, ">" | "|"));
                let words: Vec<&str> = words.map(|word| word.trim_matches('\'')).collect();
                assert!(words[..2.min(words.len())].contains(&name), "{example} is not of {name}");
                if let Err(error) = Arguments::try_parse_from(words) {
                    assert!(!error.use_stderr(), "{example}: {error}");
                }
            }
        }
    }

    #[test]
    fn every_command_states_its_exit_statuses() {
        for command in every_command() {
            let text = ending(&command);
            let statuses = text.split_once("\nExit status:").map_or("", |(_, rest)| rest);
            assert!(statuses.contains("\n  0  ") && statuses.contains("\n  2  "), "{text}");
        }
    }

    /// A wrapped example could not be pasted into a shell.
    #[test]
    fn help_fits_80_columns_with_its_examples_unbroken() {
        for command in every_command() {
            let help = command.clone().term_width(80).render_long_help().to_string();
            assert!(help.lines().all(|line| line.len() <= 80), "{help}");
            assert!(help.contains(&ending(&command)), "{help}");
        }
    }
}
