//! Of several builds of one library, chooses the one that loads and runs best on this machine.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use gpufacts_model::inert;
use serde::Serialize;

use crate::binary::walk::{Progress, ScanError};
use crate::fatbin::{Library, Outcome, TargetGpu, Verdict};
use crate::inspection::inspect;
use crate::needs::{Judge, Needs, Setting};

/// The choice, and what became of each build.
#[derive(Debug, Clone, Serialize)]
pub struct Pick {
    /// The path of the best build, unless none loads and runs.
    pub picked: Option<String>,
    /// That path as the system has it, which need not be text.
    #[serde(skip)]
    pub picked_file: Option<PathBuf>,
    /// Every build, in the order in which they were named.
    pub builds: Vec<Build>,
}

/// One of the candidates.
#[derive(Debug, Clone, Serialize)]
pub struct Build {
    /// The path as it was named.
    pub path: String,
    /// Why it was picked, or why not.
    pub reason: String,
}

/// How well a build that works runs. Less is better, and an earlier field weighs more.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// It has no GPU code of its own, and only calls CUDA's libraries.
    is_wrapper: bool,
    /// The thousandths of its usable containers that the driver has to compile.
    compiled: u64,
    is_partial: bool,
    /// The thousandths of its usable containers that have no cubin for the GPU's own capability.
    borrowed: u64,
}

/// A build's rank and the reason in its favour, or else the reason why it is ruled out.
type Standing = Result<(Rank, String), String>;

/// Judges each of `builds`, and picks the best. `gpus` holds each kind of GPU that the build must
/// run on, or the reason why there is none.
pub fn pick(
    builds: &[PathBuf],
    setting: &Setting,
    gpus: Result<&[TargetGpu], &str>,
    progress: Progress,
) -> Result<Pick, ScanError> {
    let judge = Judge::new(setting, progress)?;
    let mut standings = Vec::new();
    for build in builds {
        let found = inspect(build, &setting.ignore, Some(&judge), progress)?;
        let needs = found.needs.expect("a judge was given")?;
        // The GPU code in a jar's libraries for other platforms never runs here.
        let foreign = needs.passed_over.iter().filter(|it| it.is_foreign);
        let foreign: HashSet<&str> = foreign.map(|it| it.path.as_str()).collect();
        let mut code = found.code;
        code.retain(|library| !foreign.contains(library.path.as_str()));
        standings.push(standing(&code, &needs, gpus));
    }
    let ranks = standings.iter().enumerate().filter_map(|(at, it)| Some((it.as_ref().ok()?.0, at)));
    let best = ranks.min();
    let build = |(at, standing): (usize, Standing)| Build {
        path: builds[at].display().to_string(),
        reason: match (standing, best) {
            (Ok((rank, merit)), Some((top, winner))) if at != winner => {
                format!("{} {merit}", rank.against(top))
            }
            (Ok((_, merit)), _) => format!("It loads and runs best. {merit}"),
            (Err(fault), _) => fault,
        },
    };
    let picked_file = best.map(|(_, at)| builds[at].clone());
    let builds: Vec<Build> = standings.into_iter().enumerate().map(build).collect();
    Ok(Pick { picked: best.map(|(_, at)| builds[at].path.clone()), picked_file, builds })
}

fn standing(code: &[Library], needs: &Needs, gpus: Result<&[TargetGpu], &str>) -> Standing {
    needs.obstacle().map_or(Ok(()), Err)?;
    let gpus = gpus.map_err(|why| format!("There is no GPU to run it on: {why}."))?;
    let major = needs.cuda_major();
    let level = gpus.iter().filter_map(|gpu| gpu.level).min();
    if let Some((major, level)) = major.zip(level).filter(|(major, level)| *major > level.major) {
        return Err(format!("It is a build for CUDA {major}, and the driver is for CUDA {level}."));
    }
    if let (true, Some(major)) = (code.is_empty(), major) {
        let last = |gpu: &TargetGpu| Some((gpu.capability, gpu.capability.last_toolkit()?));
        // A capability that was only renamed is still served, under its other name.
        let mut ended = gpus.iter().filter(|gpu| gpu.capability.alias().is_none()).filter_map(last);
        if let Some((gpu, last)) = ended.find(|(_, last)| last.major < major) {
            return Err(format!(
                "It calls CUDA {major}'s libraries, and the last CUDA for a GPU of capability {gpu} is {last}."
            ));
        }
        let merit = format!("It has no GPU code of its own, and calls CUDA {major}'s libraries.");
        return Ok((Rank { is_wrapper: true, ..Rank::default() }, merit));
    }
    let pairs = gpus.iter().flat_map(|&gpu| code.iter().map(move |library| (library, gpu)));
    let verdicts: Vec<_> =
        pairs.map(|(it, gpu)| (it.path.as_str(), it.modules.verdict(gpu))).collect();
    let worst = Verdict::of_all(&verdicts);
    if !worst.passes() {
        return Err(worst.reason);
    }
    let sum = |count: fn(&Verdict) -> u64| verdicts.iter().map(|(_, it)| count(it)).sum::<u64>();
    let usable = sum(|it| it.containers.cubin + it.containers.jit);
    let share = |count: u64| (1000 * count).div_ceil(usable);
    let rank = Rank {
        is_wrapper: false,
        compiled: share(sum(|it| it.containers.jit)),
        is_partial: worst.outcome == Outcome::Partial,
        borrowed: share(usable - sum(|it| it.own_cubins)),
    };
    Ok((rank, worst.reason))
}

impl Rank {
    fn against(self, best: Self) -> &'static str {
        match () {
            () if self.is_wrapper != best.is_wrapper => "Another build is known to run here.",
            () if self.compiled != best.compiled => "Another build has less PTX to compile.",
            () if self.is_partial != best.is_partial => "Another build can use all its code.",
            () if self.borrowed != best.borrowed => {
                "Another build has more cubins for this GPU's own capability."
            }
            () => "An equally good build was named before it.",
        }
    }
}

/// A line for each build, with its reason.
impl fmt::Display for Pick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for build in &self.builds {
            writeln!(f, "{}: {}", inert(&build.path), inert(&build.reason))?;
        }
        match &self.picked {
            Some(path) => write!(f, "Picked: {}", inert(path)),
            None => write!(f, "No build loads and runs here."),
        }
    }
}

#[cfg(test)]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod tests {
    use super::*;
    use crate::fatbin::tests::parse_gpu;
    use crate::fatbin::tests::samples::{dll, fatbin};
    use crate::needs::tests::plain;
    use crate::needs::tests::workshop::Workshop;

    /// Each build is a folder with GPU code, and with a library if it needs any.
    fn among(builds: &[(&str, &str)], gpus: &str) -> (Option<usize>, Vec<String>) {
        let shop = Workshop::new();
        shop.library("first/libcublas.so.12", "", "");
        shop.library("first/libcublas.so.13", "", "");
        let mut paths = Vec::new();
        for (at, (code, needs)) in builds.iter().enumerate() {
            if !code.is_empty() {
                shop.write(&format!("{at}/code"), fatbin(code));
            }
            if !needs.is_empty() {
                shop.library(&format!("{at}/libx.so"), needs, "");
            }
            paths.push(shop.at(&at.to_string()));
        }
        let gpus: Vec<TargetGpu> = gpus.split(' ').map(parse_gpu).collect();
        let setting = Setting { with: vec![shop.at("first")], ..plain() };
        let found = pick(&paths, &setting, Ok(&gpus), &|_, _, _| ()).unwrap();
        let picked = found.builds.iter().position(|it| Some(&it.path) == found.picked.as_ref());
        (picked, found.builds.into_iter().map(|build| build.reason).collect())
    }

    #[test]
    fn an_own_cubin_beats_a_compatible_one_which_beats_ptx_and_order_settles_only_ties() {
        let builds = ["sm_90", "compute_80@7.0", "sm_80", "sm_86", "sm_86"].map(|code| (code, ""));
        let (picked, reasons) = among(&builds, "8.6/13.0");
        assert_eq!(picked, Some(3));
        for (reason, part) in reasons.iter().zip(["no code", "PTX", "own capa", "best", "before"]) {
            assert!(reason.contains(part), "{reason}");
        }
        assert_eq!(among(&builds[..3], "8.6/13.0").0, Some(2));
        assert_eq!(among(&builds, "8.6/13.0 9.0/13.0").0, Some(1));
    }

    #[test]
    fn a_build_that_calls_a_cuda_which_dropped_the_gpu_is_out() {
        let builds = [("", "libcublas.so.13"), ("", "libcublas.so.12")];
        let (picked, reasons) = among(&builds, "6.1/13.0");
        assert!(picked == Some(1) && reasons[0].contains("6.1 is 12.9"), "{reasons:?}");
        assert_eq!(among(&builds, "7.5/13.0").0, Some(0));
    }

    #[test]
    fn a_build_that_does_not_load_or_outruns_the_driver_is_out() {
        let builds = [("sm_90", "libabsent.so"), ("", "libcublas.so.13"), ("", "libcublas.so.12")];
        let (picked, reasons) = among(&builds, "9.0/12.4");
        assert_eq!(picked, Some(2));
        assert!(reasons[0].contains("libabsent.so") && reasons[1].contains("build for CUDA 13"));
        assert_eq!(
            among(&[("", "libcublas.so.12"), ("compute_80@7.0", "")], "9.0/12.4").0,
            Some(1)
        );
        assert_eq!(among(&[("", "libm.so.6")], "9.0/12.4").0, None);
    }

    #[test]
    fn gpu_code_for_another_platform_counts_neither_for_a_build_nor_against_it() {
        let shop = Workshop::new();
        shop.library("libx.so", "", "");
        shop.write("hopper.dll", dll("sm_90"));
        shop.write("pascal.dll", dll("sm_61"));
        shop.write("code", fatbin("sm_90"));
        let is_picked = |files| {
            let (builds, gpus) = ([shop.jar("a.jar", files)], [parse_gpu("9.0/13.0")]);
            pick(&builds, &plain(), Ok(&gpus), &|_, _, _| ()).unwrap().picked.is_some()
        };
        assert!(!is_picked("libx.so hopper.dll") && is_picked("libx.so code pascal.dll"));
    }
}
