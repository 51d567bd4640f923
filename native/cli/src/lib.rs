//! The gpufacts command line. The binary and `java -jar` both call [`run`].

mod advice;
mod check;
mod completions;
mod devices;
mod discover;
mod doctor;
mod exit_status;
mod help;
mod needs;
mod output;
mod pick;
mod progress;
mod report;
mod require;
mod streams;
mod subject;
mod table;
mod terminal;
mod toolkits;
mod usage;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use output::{Output, unless_reader_left};
pub use streams::Injection;

/// Which GPU this is, what it can run, and why CUDA doesn't work when it doesn't.
#[derive(Parser)]
#[command(name = "gpufacts", version, after_help = help::PROGRAM)]
struct Arguments {
    /// Print the answer as JSON (report, discover and completions have only their own formats)
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List the GPUs, or say why there are none (the default)
    #[command(after_help = help::DEVICES)]
    Devices(devices::Options),
    /// Say whether CUDA works here, and if not, why and what to do
    #[command(after_help = help::DOCTOR)]
    Doctor(doctor::Options),
    /// Save all that is known of this machine, for a ticket or for --from
    #[command(after_help = help::REPORT)]
    Report(report::Options),
    /// List the CUDA toolkits, starting with the one that gpufacts would use
    #[command(after_help = help::TOOLKITS)]
    Toolkits(toolkits::Options),
    /// Print the GPUs' addresses, as a discovery script for Spark or Flink
    #[command(after_help = help::DISCOVER)]
    Discover(discover::Options),
    /// Say whether an application loads, and whether its GPU code runs
    #[command(after_help = help::CHECK)]
    Check(check::Options),
    /// Say whether the native libraries in a file or jar will load, and what to install if not
    #[command(after_help = help::NEEDS)]
    Needs(needs::Options),
    /// Print which of several builds loads and runs best here
    #[command(after_help = help::PICK)]
    Pick(pick::Options),
    /// Say whether this machine's GPUs and driver meet a requirement
    #[command(after_help = help::REQUIRE)]
    Require(require::Options),
    /// Measure how the GPUs are used, for some seconds or while a program runs
    #[command(after_help = help::USAGE)]
    Usage(usage::Options),
    /// Run a program, and report its work on the default CUDA stream
    #[command(after_help = help::STREAMS)]
    Streams(streams::Options),
    /// Print the script that lets a shell complete these commands
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Options),
}

/// The exit status for bad usage and unreadable input. 0 is "fine", and 1 is the answer "no".
const BAD_USAGE: u8 = 2;

/// Runs a command line, given without the program's name, and returns its exit status.
///
/// This function never ends the process, because the process may be a JVM.
pub fn run(arguments: impl IntoIterator<Item = OsString>, injection: Injection) -> u8 {
    let line = std::iter::once("gpufacts".into()).chain(arguments);
    // To clap, a width of 0 means that the help is not wrapped. The examples are written for 80
    // columns, and could not be pasted if they were wrapped again.
    let parser =
        Arguments::command().term_width(terminal::width().map_or(0, |width| width.max(80)));
    let matches = parser.try_get_matches_from(line);
    let outcome = match matches.and_then(|matches| Arguments::from_arg_matches(&matches)) {
        Ok(arguments) => execute(arguments, injection),
        Err(usage) => unless_reader_left(usage.print())
            .map(|()| if usage.use_stderr() { BAD_USAGE } else { 0 }),
    };
    match outcome.and_then(|status| unless_reader_left(io::stdout().flush()).map(|()| status)) {
        Ok(status) => status,
        Err(error) => {
            // If standard error is full or closed, the exit status alone reports the failure.
            _ = writeln!(io::stderr(), "{}", advice::message(&error));
            BAD_USAGE
        }
    }
}

fn execute(arguments: Arguments, injection: Injection) -> io::Result<u8> {
    let output = Output { json: arguments.json };
    match arguments.command.unwrap_or(Command::Devices(devices::Options::default())) {
        Command::Devices(options) => devices::run(&options, output),
        Command::Doctor(options) => doctor::run(&options, output),
        Command::Report(options) => report::run(&options),
        Command::Toolkits(options) => toolkits::run(&options, output),
        Command::Discover(options) => discover::run(&options),
        Command::Check(options) => check::run(options, output),
        Command::Needs(options) => needs::run(&options, output),
        Command::Pick(options) => pick::run(&options, output),
        Command::Require(options) => require::run(&options, output),
        Command::Usage(options) => usage::run(&options, output),
        Command::Streams(options) => streams::run(&options, injection, output),
        Command::Completions(options) => completions::run(&options, Arguments::command()),
    }
}
