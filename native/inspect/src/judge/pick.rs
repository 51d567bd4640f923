//! Of several builds of one library, chooses the one that loads and runs best on this machine.

use std::fmt;
use std::path::PathBuf;
use std::slice;

use gpufacts_model::inert;
use serde::Serialize;

use super::Judge;
use super::answer::{Check, ProblemKind};
use super::check::{Strictness, Target};
use super::rank::Rank;
use crate::binary::walk::{Progress, ScanError};
use crate::fatbin::Verdict;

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

/// A build's rank and the reason in its favour, or else the reason why it is ruled out.
type Standing = Result<(Rank, String), String>;

/// Judges each of `builds` for the target, and picks the best.
pub fn pick(
    judge: &Judge,
    builds: &[PathBuf],
    target: &Target,
    progress: Progress,
) -> Result<Pick, ScanError> {
    let mut standings = Vec::new();
    for build in builds {
        let (build, target) = (slice::from_ref(build), slice::from_ref(target));
        standings.push(standing(&judge.check(build, target, Strictness::default(), progress)?));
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

fn standing(check: &Check) -> Standing {
    let has_code = check.problems.iter().all(|problem| problem.kind != ProblemKind::NoCode);
    // That a build has no GPU code of its own is the one doubt that does not rule it out.
    let calls_cuda = check.calls_cuda.filter(|_| !has_code);
    let mut problems = check.problems.iter();
    if let Some(problem) =
        problems.find(|it| it.kind != ProblemKind::NoCode || calls_cuda.is_none())
    {
        return Err(problem.message.clone());
    } else if let Some(major) = calls_cuda {
        let merit = format!("It has no GPU code of its own, and calls CUDA {major}'s libraries.");
        return Ok((Rank::of(&[]), merit));
    }
    let cells = check.libraries.iter().flat_map(|row| &row.gpus);
    let verdicts: Vec<&Verdict> = cells.map(|cell| &cell.verdict).collect();
    Ok((Rank::of(&verdicts), check.worst().reason))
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
    use crate::needs::Setting;
    use crate::needs::tests::plain;
    use crate::needs::tests::workshop::Workshop;

    fn choose(builds: &[PathBuf], setting: &Setting, gpus: &str) -> Pick {
        let gpus = Ok(gpus.split(' ').map(parse_gpu).collect());
        let target = Target { platform: None, gpus, machines: Vec::new() };
        pick(&Judge::new(setting, &|_, _, _| ()).unwrap(), builds, &target, &|_, _, _| ()).unwrap()
    }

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
        let setting = Setting { with: vec![shop.at("first")], ..plain() };
        let found = choose(&paths, &setting, gpus);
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
        shop.write("hopper/x.dll", dll("sm_90"));
        shop.write("pascal/x.dll", dll("sm_61"));
        shop.write("code", fatbin("sm_90"));
        let is_picked =
            |files| choose(&[shop.jar("a.jar", files)], &plain(), "9.0/13.0").picked.is_some();
        assert!(!is_picked("libx.so hopper/x.dll") && is_picked("libx.so code pascal/x.dll"));
    }
}
