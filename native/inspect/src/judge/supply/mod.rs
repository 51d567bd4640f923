//! Searches the installations for the libraries that the loader would miss, and chooses one set of
//! them under which the application loads. Nothing is loaded here.
//!
//! A set is tried by counting it as loaded first, so the loader's model has the last word on it.

mod copies;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::slice;

use copies::{Copies, Found, Trail};

use super::loading::Loading;
use super::selection::Layout;
use crate::application::{Application, Binary, Built};
use crate::binary::walk::ScanError;
use crate::fatbin::TargetGpu;
use crate::needs::{
    Installation, Need, Refused, Status, Supplied, System, is_the_drivers, only_cuda,
};
use crate::projects;

/// The outcome of a search. If no set will do, this has the one that leaves the least missing.
#[derive(Default)]
pub(super) struct Supply {
    /// All that is loaded before the application, with what the user named.
    pub(super) with: Vec<Binary>,
    pub(super) supplied: Vec<Supplied>,
    pub(super) refused: Vec<Refused>,
}

/// An application, with its files sorted for the system's platform.
type Subject<'call> = (&'call Application, &'call Layout);

/// A set of copies, and how the application fares with it.
struct Attempt {
    chosen: Vec<Rc<Found>>,
    loads: bool,
    /// The needs of the libraries that count.
    needs: Vec<Need>,
}

impl Attempt {
    fn missing(&self) -> impl Iterator<Item = &Need> {
        self.needs.iter().filter(|need| need.blocks && need.status == Status::Missing)
    }

    fn copy_at(&self, path: &str) -> Option<&Rc<Found>> {
        self.chosen.iter().find(|copy| copy.binary.path == path)
    }

    /// The CUDA major that the needs show, or else that of the first copy which shows one.
    fn cuda(&self) -> Option<u32> {
        let names = self.needs.iter().map(|need| need.name.as_str());
        only_cuda(names).or_else(|| self.chosen.iter().find_map(|copy| copy.cuda))
    }
}

struct Searcher<'all> {
    system: &'all System,
    with: &'all [Binary],
    copies: Copies<'all>,
}

impl Supply {
    pub(super) fn search(
        system: &System,
        with: &[Binary],
        named: &[PathBuf],
        gpus: &[TargetGpu],
        subject: Subject,
    ) -> Result<Self, ScanError> {
        let mut searcher = Searcher { system, with, copies: Copies::new(system, gpus) };
        let mut best = searcher.judge(subject, Vec::new())?;
        if best.missing().next().is_some() {
            best = searcher.choose(subject, best, &system.installations(named))?;
        }
        let describe = |copy: Rc<Found>| Supplied {
            name: copy.binary.soname(),
            path: copy.binary.path.clone(),
            folder: system.files().as_the_system_says(&copy.folder),
            found_through: copy.trail.origin,
        };
        let supplied = needs_first(&best.chosen).into_iter().map(describe).collect();
        Ok(Self {
            with: searcher.loaded_first(&best.chosen),
            supplied,
            refused: searcher.copies.refused,
        })
    }
}

impl Searcher<'_> {
    /// Tries each installation alone, and then each with the others behind it.
    fn choose(
        &mut self,
        subject: Subject,
        bare: Attempt,
        all: &[Installation],
    ) -> Result<Attempt, ScanError> {
        let wanted: HashSet<String> = bare.missing().map(|need| need.name.clone()).collect();
        let files = self.system.files();
        let has = |folder: &PathBuf| {
            wanted.iter().any(|name| files.find_optional(&folder.join(name)).is_some())
        };
        let useful = || all.iter().filter(|it| it.folders().iter().any(has));
        let alone = useful().map(|it| vec![it]);
        let mut best = bare;
        for order in alone.chain(useful().map(|first| [first].into_iter().chain(all).collect())) {
            let attempt = self.grow(subject, &[], None, &order)?;
            if attempt.loads {
                return self
                    .add_optional(attempt, &[order[0]].into_iter().chain(all).collect::<Vec<_>>());
            } else if attempt.missing().next().is_none() && order.len() == 1 {
                let reason =
                    "The application does not load with its libraries, which may lack a symbol.";
                self.copies.note(&order[0].top, reason.to_owned());
            }
            if attempt.missing().count() < best.missing().count() {
                best = attempt;
            }
        }
        Ok(best)
    }

    /// Adds copies to `base` until the subject loads, or nothing more can be found.
    fn grow(
        &mut self,
        subject: Subject,
        base: &[Rc<Found>],
        opener: Option<&Rc<Found>>,
        order: &[&Installation],
    ) -> Result<Attempt, ScanError> {
        let mut chosen = base.to_vec();
        loop {
            let mut attempt = self.judge(subject, chosen.clone())?;
            let mut fault = self.adopt_brought(&attempt, &mut chosen)?;
            for need in
                attempt.missing().filter(|it| !is_the_drivers(&it.name) && !it.name.contains('/'))
            {
                let asker = attempt.copy_at(&need.needed_by).or(opener);
                add_new(&mut chosen, self.find(&need.name, asker, order));
            }
            if fault.is_none() && chosen.len() == attempt.chosen.len() {
                // A copy may have been taken for a build that does not count in the end.
                let used: HashSet<&str> =
                    attempt.needs.iter().filter_map(|it| it.path.as_deref()).collect();
                chosen.retain(|it| {
                    used.contains(&*it.binary.path) || base.iter().any(|own| Rc::ptr_eq(own, it))
                });
                attempt.chosen.clone_from(&chosen);
                fault = of_another_cuda(&attempt);
                if fault.is_none() {
                    return Ok(attempt);
                }
            }
            match fault {
                Some((copy, _)) if base.iter().any(|own| Rc::ptr_eq(own, &copy)) => {
                    return Ok(Attempt { loads: false, ..attempt });
                }
                Some((copy, reason)) => {
                    self.copies.ban(&copy, reason);
                    chosen = base.to_vec();
                }
                None => {}
            }
        }
    }

    fn judge(
        &self,
        (application, layout): Subject,
        chosen: Vec<Rc<Found>>,
    ) -> Result<Attempt, ScanError> {
        let with = self.loaded_first(&chosen);
        let loading = Loading::new(self.system, application, &with)?;
        let selection = loading.select(layout);
        let libraries = loading.into_counted(&selection);
        let loads = libraries.iter().all(|library| library.loads);
        Ok(Attempt {
            chosen,
            loads,
            needs: libraries.into_iter().flat_map(|it| it.needs).collect(),
        })
    }

    fn loaded_first(&self, chosen: &[Rc<Found>]) -> Vec<Binary> {
        self.with.iter().chain(chosen.iter().map(|copy| &copy.binary)).cloned().collect()
    }

    /// A library's own folder comes first, so that its parts are of its own release.
    fn find(
        &mut self,
        name: &str,
        asker: Option<&Rc<Found>>,
        order: &[&Installation],
    ) -> Option<Rc<Found>> {
        let beside = asker.and_then(|asker| self.copies.get(&asker.folder, name, asker.trail));
        beside.or_else(|| {
            order.iter().find_map(|it| {
                let trail = Trail { origin: it.origin, is_named: it.is_named };
                it.folders().iter().find_map(|folder| self.copies.get(folder, name, trail))
            })
        })
    }

    /// A copy's `RUNPATH` brings in files that the loader alone would not find, and those must pass
    /// the same tests. Returns a copy that brings in one which does not.
    fn adopt_brought(
        &mut self,
        attempt: &Attempt,
        chosen: &mut Vec<Rc<Found>>,
    ) -> Result<Option<(Rc<Found>, String)>, ScanError> {
        let is_brought = |need: &&Need| {
            need.status == Status::Found && attempt.copy_at(&need.needed_by).is_some()
        };
        let brought: Vec<&Need> = attempt.needs.iter().filter(is_brought).collect();
        if brought.is_empty() {
            return Ok(None);
        }
        let alone =
            self.judge_names(&brought.iter().map(|need| need.name.clone()).collect::<Vec<_>>())?;
        let usual: HashSet<&String> =
            alone.needs.iter().filter_map(|need| need.path.as_ref()).collect();
        let real = |path: &String| self.system.files().find_optional(path.as_ref());
        for need in brought {
            let (Some(asker), Some(path)) = (attempt.copy_at(&need.needed_by), &need.path) else {
                continue;
            };
            let mut own = alone
                .needs
                .iter()
                .filter(|it| it.name == need.name)
                .filter_map(|it| it.path.as_ref());
            if usual.contains(path) || own.any(|it| real(it) == real(path)) {
                continue;
            }
            let folder =
                Path::new(path).parent().and_then(|it| self.system.files().find_optional(it));
            match folder.and_then(|folder| self.copies.get(&folder, &need.name, asker.trail)) {
                Some(copy) => add_new(chosen, Some(copy)),
                None => {
                    return Ok(Some((
                        asker.clone(),
                        format!("It would bring in {path}, which is refused."),
                    )));
                }
            }
        }
        Ok(None)
    }

    fn judge_names(&self, names: &[String]) -> Result<Attempt, ScanError> {
        let (application, layout) = self.asking_for(names);
        self.judge((&application, &layout), Vec::new())
    }

    fn asking_for(&self, names: &[String]) -> (Application, Layout) {
        let platform = self.system.platform();
        let application = Application::asking_for(names, platform);
        let layout =
            Layout::new(&application.binaries, platform, false, &|it| it == Built::For(platform));
        (application, layout)
    }

    /// Adds what the chosen libraries open later if it is there, such as NVRTC for cuDNN.
    fn add_optional(
        &mut self,
        mut attempt: Attempt,
        order: &[&Installation],
    ) -> Result<Attempt, ScanError> {
        let cuda = attempt.cuda().map_or("none".to_owned(), |major| major.to_string());
        let mut next = 0;
        while let Some(opener) = attempt.chosen.get(next).cloned() {
            let names_of = |pattern: &str| {
                self.system.files().names_in(&opener.folder, &pattern.replace("{cuda}", &cuda))
            };
            let names: Vec<_> =
                projects::may_open(&opener.binary.soname()).flat_map(names_of).collect();
            for name in names.into_iter().filter_map(|name| name.into_string().ok()) {
                if attempt.chosen.iter().all(|copy| copy.binary.soname() != name) {
                    let (application, layout) = self.asking_for(slice::from_ref(&name));
                    let more =
                        self.grow((&application, &layout), &attempt.chosen, Some(&opener), order)?;
                    if more.loads {
                        attempt.chosen = more.chosen;
                    }
                }
            }
            next += 1;
        }
        Ok(attempt)
    }
}

fn add_new(chosen: &mut Vec<Rc<Found>>, copy: Option<Rc<Found>>) {
    let is_new =
        |copy: &Rc<Found>| chosen.iter().all(|it| it.binary.soname() != copy.binary.soname());
    chosen.extend(copy.filter(is_new));
}

/// A copy that was built for another CUDA than the rest, as cuDNN can be under one name.
fn of_another_cuda(attempt: &Attempt) -> Option<(Rc<Found>, String)> {
    let wanted = attempt.cuda()?;
    attempt.chosen.iter().find_map(|copy| {
        let (name, own) = (copy.binary.soname(), copy.cuda.filter(|&own| own != wanted)?);
        // A name that only one CUDA has is what the application asked for, whatever built its code.
        let is_judged = only_cuda([name.as_str()]).is_none() && !projects::is_part(&name);
        is_judged.then(|| {
            (
                copy.clone(),
                format!("It is a build for CUDA {own}, and the rest is for CUDA {wanted}."),
            )
        })
    })
}

/// The copies, each after those of them that it needs.
fn needs_first(chosen: &[Rc<Found>]) -> Vec<Rc<Found>> {
    let (mut ordered, mut pending) = (Vec::new(), chosen.to_vec());
    while !pending.is_empty() {
        let is_pending = |name: &String| pending.iter().any(|it| it.binary.soname() == *name);
        // In a cycle any may come first, and its own `RUNPATH` then finds the others.
        let ready = pending.iter().position(|it| !it.binary.needed().iter().any(is_pending));
        ordered.push(pending.remove(ready.unwrap_or(0)));
    }
    ordered
}
