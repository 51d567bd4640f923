//! The report of `check` as text for people.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use gpufacts::fatbin::{Kind, Listed, Outcome, Verdict};
use gpufacts::{Check, Column, ProblemKind, Row, inert};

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
        let has_one_platform = self.gpus.iter().all(|it| it.platform == self.gpus[0].platform);
        let names: Vec<String> =
            self.gpus.iter().map(|it| title(it, are_alike, has_one_platform)).collect();
        self.libraries.iter().try_for_each(|row| write_row(row, out, &names))?;
        if self.libraries.is_empty() {
            writeln!(out, "--ignore left out every file.")?;
        } else if names.len() > 1 {
            // No GPU's column may be hidden, since it could be the one that fails.
            let gpus = names.iter().map(|name| (name.as_str(), Fit::Keep));
            let columns: Vec<_> = [("LIBRARY", Fit::Wrap(32))].into_iter().chain(gpus).collect();
            let rows = self.libraries.iter().map(|row| cells(row, names.len()));
            table::write(out, terminal::width(), &columns, rows)?;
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
        write_problems(self, out)?;
        write!(out, "Verdict")?;
        if let Some(gpu) = first {
            write!(out, " for {}", names.join(", "))?;
            if let Some(cuda) = gpu.level.filter(|_| are_alike) {
                write!(out, " with a driver for CUDA {cuda}")?;
            }
        }
        writeln!(out, ": {}", styled((self.verdict, self.hole)))?;
        writeln!(out, "{}", self.conclusion())
    }
}

/// Writes what the libraries' verdicts have not said already.
fn write_problems(check: &Check, out: &mut dyn Write) -> io::Result<()> {
    if let Some(needs) = &check.needs {
        let mut failing = needs.libraries.iter().filter(|library| !library.loads);
        failing.try_for_each(|library| writeln!(out, "{library}"))?;
        if !needs.install.is_empty() {
            writeln!(out, "What to do:")?;
            needs.install.iter().try_for_each(|install| writeln!(out, "{install}"))?;
            writeln!(out)?;
        }
    }
    check.remarks().iter().try_for_each(|remark| writeln!(out, "{remark}"))?;
    let is_in_a_row =
        |kind| kind == ProblemKind::Code || kind == ProblemKind::NoCode && check.gpus.len() == 1;
    let mut others = check.problems.iter().filter(|problem| !is_in_a_row(problem.kind));
    others.try_for_each(|problem| writeln!(out, "Problem: {}", problem.message))
}

/// The column's title. Saved machines may have the same GPU under different drivers or
/// environment variables, and the title then tells them apart.
fn title(column: &Column, are_drivers_alike: bool, has_one_platform: bool) -> String {
    let cuda = column.cuda_version.filter(|_| !are_drivers_alike);
    let mut remarks: Vec<String> = cuda.iter().map(|cuda| format!("CUDA {cuda}")).collect();
    remarks.extend(column.platform.filter(|_| !has_one_platform).map(|it| it.to_string()));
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
    for cell in &row.gpus {
        write_verdict(out, &format!("on {}", gpu_names[cell.column]), &cell.verdict)?;
    }
    writeln!(out)
}

/// A dash stands where another build of the library counts.
fn cells(row: &Row, columns: usize) -> Vec<String> {
    let mut outcomes = vec!["-".to_owned(); columns];
    row.gpus.iter().for_each(|cell| outcomes[cell.column] = word(cell.verdict.severity()));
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
