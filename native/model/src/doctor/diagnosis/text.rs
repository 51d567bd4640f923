//! Prints a diagnosis for people. The command line and Java both use this text.

use std::collections::BTreeMap;
use std::fmt;

use super::Diagnosis;
use crate::doctor::rules::{Account, Standing};
use crate::machine::Source;
use crate::printable;

/// The text shows only this many lines of a finding's evidence, so that it is short enough to
/// paste. The JSON has every line.
const MOST_EVIDENCE_SHOWN: usize = 10;

impl Diagnosis {
    /// The text between the headline and the versions: what was tried, and then paragraphs that
    /// each start with an empty line.
    pub fn details(&self) -> impl fmt::Display {
        Details(self)
    }

    /// The five versions, each as its name, its number or a dash, and where it was read.
    pub fn versions(&self) -> [[String; 3]; 5] {
        fn row(name: &str, version: Option<impl ToString>, source: &str) -> [String; 3] {
            let version = version.map_or_else(|| "-".to_owned(), |it| it.to_string());
            [name.to_owned(), version, printable(source)]
        }
        let sources = &self.sources;
        [
            row("Kernel module", self.kernel_module.as_ref(), &sources.kernel_module),
            row("Driver library", self.driver_library.as_ref(), &sources.driver_library),
            row("Driver's newest CUDA", self.driver_level, &sources.driver_level),
            row("Runtime", self.runtime, &sources.runtime),
            row("Toolkit", self.toolkit, &sources.toolkit),
        ]
    }

    /// The versions as the text's last lines, in columns of fixed width.
    pub fn version_lines(&self) -> [String; 5] {
        self.versions().map(|[name, version, source]| format!("{name:<22}{version:<12}{source}"))
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}\n{}", self.headline(), self.details(), self.version_lines().join("\n"))
    }
}

struct Details<'diagnosis>(&'diagnosis Diagnosis);

impl fmt::Display for Details<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Diagnosis { findings, usable, cards, gpus, trial, source, .. } = self.0;
        if trial.is_none() && *usable && *source != Source::Files {
            let room = if self.0.is_room_unknown {
                "Whether the memory has room for one is not known. "
            } else {
                ""
            };
            writeln!(f, "No kernel was run. {room}`doctor --try` and `Cuda.tryKernel()` run one.")?;
        }
        for gpu in trial.iter().flatten() {
            writeln!(f, "{}", printable(&gpu.to_string()))?;
        }
        for (index, finding) in findings.iter().enumerate() {
            write!(f, "\n{} {}", finding.severity, finding.code)?;
            if index > 0 || *usable {
                write!(f, ": {}", printable(&finding.summary))?;
            }
            writeln!(f)?;
            for line in finding.evidence.iter().take(MOST_EVIDENCE_SHOWN) {
                writeln!(f, "  - {}", printable(line))?;
            }
            if let left @ 1.. = finding.evidence.len().saturating_sub(MOST_EVIDENCE_SHOWN) {
                writeln!(f, "  - and {left} more")?;
            }
            writeln!(f, "  Remedy: {}", printable(&finding.remedy))?;
        }
        if !gpus.is_empty() && cards.iter().any(|it| it.standing != Standing::Visible) {
            writeln!(f, "\nNVIDIA's cards on the bus: {}.", tally(cards))?;
        }
        // If CUDA named no GPU, list the cards on the PCI bus, except those that a finding has
        // already shown.
        let is_evidence = |card: &String| findings.iter().any(|it| it.evidence.contains(card));
        let cards = cards.iter().filter(|_| gpus.is_empty()).map(|it| it.card.to_string());
        let cards: Vec<String> = cards.filter(|card| !is_evidence(card)).collect();
        for (index, card) in cards.iter().take(MOST_EVIDENCE_SHOWN).enumerate() {
            writeln!(f, "{}{}", if index == 0 { "\n" } else { "" }, printable(card))?;
        }
        Ok(())
    }
}

/// How many cards have each standing, such as `1 visible, 7 hidden on purpose`.
fn tally(cards: &[Account]) -> String {
    let mut counts: BTreeMap<Standing, usize> = BTreeMap::new();
    for card in cards {
        *counts.entry(card.standing).or_default() += 1;
    }
    let each: Vec<String> =
        counts.iter().map(|(standing, count)| format!("{count} {standing}")).collect();
    each.join(", ")
}
