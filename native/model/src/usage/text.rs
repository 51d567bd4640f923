//! Prints the use of GPUs for people. The command line and Java both use this text.

use std::fmt::{self, Formatter};

use super::totals::{GpuUsage, Usage};
use crate::printable;

/// The chart's marks, from idle to always busy. They are ASCII, so that every log and console has them.
const MARKS: [char; 5] = ['_', '.', '-', '=', '#'];
/// The driver's latest sample is always a little old, which is no gap worth a word.
const USUAL_LAG_MILLIS: u64 = 1000;

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for gpu in &self.gpus {
            writeln!(f, "{}, over {}", printable(&gpu.uuid), seconds(self.span_millis))?;
            gpu.write(f, self.span_millis)?;
        }
        f.write_str(
            "The figures cover all the work on a card, whichever process did it. The chart goes from\n\
             _ for idle to # for always busy, and has ? where the driver gave no sample.",
        )
    }
}

fn seconds(millis: u64) -> String {
    format!("{:.1} s", millis as f64 / 1e3)
}

impl GpuUsage {
    fn write(&self, f: &mut Formatter<'_>, span_millis: u64) -> fmt::Result {
        let mut line = |label: &str, key: &str, figure: Option<String>| {
            let absence =
                || self.absent.get(key).map(|why| format!("unknown, since {}", printable(why)));
            figure.or_else(absence).map_or(Ok(()), |text| writeln!(f, "  {label:17}{text}"))
        };
        let gap = span_millis.saturating_sub(self.sampled_millis);
        let gap = if gap > USUAL_LAG_MILLIS {
            format!(", apart from {} without samples", seconds(gap))
        } else {
            String::new()
        };
        line(
            "busy",
            "busyPercent",
            self.busy_percent.map(|percent| format!("{percent:.0}%{gap}")),
        )?;
        let mark = |percent: &Option<f64>| {
            percent
                .map_or('?', |it| MARKS[((it / 25.0).round() as usize).max(usize::from(it >= 1.0))])
        };
        line(
            "chart",
            "",
            self.chart.iter().any(Option::is_some).then(|| self.chart.iter().map(mark).collect()),
        )?;
        line(
            "peak memory",
            "peakMemoryBytes",
            self.peak_memory_bytes.map(|bytes| format!("{} MiB", bytes >> 20)),
        )?;
        line("energy", "energyJoules", self.energy_joules.map(|joules| format!("{joules:.0} J")))?;
        line("slowed by power", "powerThrottledMillis", self.power_throttled_millis.map(seconds))?;
        line("slowed by heat", "heatThrottledMillis", self.heat_throttled_millis.map(seconds))?;
        line("held by", "processes", None)?;
        self.processes.iter().try_for_each(|process| line("held by", "", Some(process.to_string())))
    }
}
