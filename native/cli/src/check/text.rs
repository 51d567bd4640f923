//! The report of `check` as text for people.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use gpufacts::fatbin::{Kind, Listed, Outcome, Verdict};
use gpufacts::{Check, Column, Row, inert};

use crate::output::Report;
use crate::table::{self, Fit};
use crate::terminal;

fn word((outcome, hole): (Outcome, bool)) -> String {
    if hole { format!("{outcome} (hole)") } else { outcome.to_string() }
}

fn styled(severity: (Outcome, bool)) -> String {
    let colour = match severity {
        (Outcome::Runs, _) => AnsiColor::Green,
        (Outcome::Fails, _) | (_, true) => AnsiColor::Red,
        _ => AnsiColor::Yellow,
    };
    let style = colour.on_default().bold();
    format!("{style}{}{style:#}", word(severity))
}

impl Report for Check {
    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let first = self.gpus.first().map(|column| column.gpu);
        let are_alike =
            self.gpus.iter().all(|it| Some(it.cuda_version) == first.map(|it| it.level));
        let names: Vec<String> = self.gpus.iter().map(|column| title(column, are_alike)).collect();
        self.libraries.iter().try_for_each(|row| write_row(row, out, &names))?;
        if self.libraries.is_empty() {
            writeln!(out, "--ignore left out every file.")?;
        } else if names.len() > 1 {
            // No GPU's column may be hidden, since it could be the one that fails.
            let gpus = names.iter().map(|name| (name.as_str(), Fit::Keep));
            let columns: Vec<_> = [("LIBRARY", Fit::Wrap(32))].into_iter().chain(gpus).collect();
            table::write(out, terminal::width(), &columns, self.libraries.iter().map(cells))?;
            writeln!(out)?;
            for (column, name) in
                self.gpus.iter().zip(&names).filter(|it| !it.0.machines.is_empty())
            {
                let machines = inert(&column.machines.join(", "));
                writeln!(
                    out,
                    "On {name} in {machines}: {}",
                    styled((column.verdict, column.hole))
                )?;
            }
        }
        for problem in &self.load_problems {
            writeln!(out, "Warning: {problem} `gpufacts needs` says what to do.")?;
        }
        write!(out, "Verdict")?;
        if let Some(gpu) = first {
            write!(out, " for {}", names.join(", "))?;
            if let Some(level) = gpu.level.filter(|_| are_alike) {
                write!(out, " with a driver for CUDA {level}")?;
            }
        }
        writeln!(out, ": {}", styled((self.verdict, self.hole)))
    }
}

/// The column's title. Saved machines may have the same GPU under different drivers or
/// environment variables, and the title then tells them apart.
fn title(column: &Column, are_drivers_alike: bool) -> String {
    let level = column.cuda_version.filter(|_| !are_drivers_alike);
    let mut remarks: Vec<String> = level.iter().map(|level| format!("CUDA {level}")).collect();
    if !column.machines.is_empty() {
        remarks.extend(column.gpu.jit.names_of_those_on().into_iter().map(str::to_owned));
    }
    match &remarks[..] {
        [] => column.compute_capability.to_string(),
        _ => format!("{} ({})", column.compute_capability, remarks.join(", ")),
    }
}

fn write_row(row: &Row, out: &mut dyn Write, gpu_names: &[String]) -> io::Result<()> {
    let bold = Style::new().bold();
    writeln!(out, "{bold}{}{bold:#}", inert(&row.path))?;
    let kinds = [
        (Kind::Cubin, "cubins"),
        (Kind::Ptx, "PTX"),
        (Kind::Lto, "LTO IR"),
        (Kind::Other, "other"),
    ];
    for (kind, label) in kinds {
        let targets = row.targets.iter().filter(|target| target.kind == kind);
        let names: Vec<String> = targets.map(name).collect();
        if !names.is_empty() {
            writeln!(out, "  {label:8}{}", names.join(", "))?;
        }
    }
    if row.gpus.is_empty() {
        write_verdict(out, "", &row.worst)?;
    }
    for (cell, gpu) in row.gpus.iter().zip(gpu_names) {
        write_verdict(out, &format!("on {gpu}"), &cell.verdict)?;
    }
    writeln!(out)
}

fn cells(row: &Row) -> Vec<String> {
    let outcomes = row.gpus.iter().map(|cell| word(cell.verdict.severity()));
    [row.path.clone()].into_iter().chain(outcomes).collect()
}

fn name(target: &Listed) -> String {
    match &target.ptx_version {
        Some(version) => format!("{} (ISA {version})", target.name),
        None => target.name.clone(),
    }
}

fn write_verdict(out: &mut dyn Write, label: &str, verdict: &Verdict) -> io::Result<()> {
    writeln!(out, "  {label:7} {}: {}", styled(verdict.severity()), inert(&verdict.reason))?;
    verdict.remedy.iter().try_for_each(|remedy| writeln!(out, "{:10}{remedy}", ""))
}
