//! Collects the facts, a step at a time, so that those before a hang are kept.

use std::path::PathBuf;

use super::deadline::Progress;
use super::facts::{Card, DriverFile, Facts, Subject};
use super::host;
use crate::cuda::environment::{DEVICE_ORDER, VISIBLE_DEVICES, variable};
use crate::cuda::{self, Device, Driver, Gpus};
use crate::nvml::{self, Nvml};
use crate::simulation;
use crate::system::Tree;
use crate::toolkit::{self, runtime};

pub(super) fn this_process(progress: &Progress) {
    let (tree, subject) = own_tree();
    progress.step("reading the driver's files", |facts| read_host(facts, &tree, subject));
    // This machine's toolkits would make a simulation's findings differ from machine to machine.
    let has_toolkits = subject != Subject::Simulation;
    if has_toolkits {
        search_toolkits(&tree, progress);
    }
    progress.step("loading the driver", |facts| identify_driver(facts, &tree));
    progress.step("starting the driver", |facts| {
        let identities = |gpus: &Gpus| gpus.all().iter().map(Device::identity).collect();
        facts.start = Some(Gpus::get().and_then(identities));
    });
    progress.step("asking NVML", ask_nvml);
    if has_toolkits {
        find_runtime(&tree, progress);
    }
}

pub(super) fn files(tree: &Tree, progress: &Progress) {
    progress.step("reading the driver's files", |facts| {
        facts.subject = Subject::Files;
        facts.host = host::read(tree);
        facts.libcuda = facts.host.libraries.iter().find(|file| file.through.is_some()).cloned();
    });
    search_toolkits(tree, progress);
    find_runtime(tree, progress);
}

/// Just what names the cause of a failed start, since an exception is waiting.
pub(super) fn after_failure(error: &cuda::Error) -> Facts {
    let (tree, subject) = own_tree();
    let mut facts = Facts::default();
    read_host(&mut facts, &tree, subject);
    if !matches!(error, cuda::Error::NoDriver(_)) {
        identify_driver(&mut facts, &tree);
        ask_nvml(&mut facts);
    }
    facts
}

fn own_tree() -> (Tree, Subject) {
    (Tree::own(), if simulation::is_on() { Subject::Simulation } else { Subject::ThisProcess })
}

fn read_host(facts: &mut Facts, tree: &Tree, subject: Subject) {
    facts.subject = subject;
    facts.host = host::read(tree);
    facts.visible_devices = variable(VISIBLE_DEVICES);
    facts.device_order = variable(DEVICE_ORDER);
}

fn identify_driver(facts: &mut Facts, tree: &Tree) {
    let Ok(driver) = Driver::get() else { return };
    facts.level = driver.level().ok();
    facts.libcuda = driver.file().map(|file| loaded_file(facts, tree, file));
}

fn loaded_file(facts: &Facts, tree: &Tree, file: PathBuf) -> DriverFile {
    let known = facts.host.libraries.iter().find(|known| known.file == file);
    let is_preloaded = variable("LD_PRELOAD").is_some_and(|list| list.contains("libcuda.so"));
    match known {
        Some(known) if !is_preloaded => known.clone(),
        _ => {
            let folder = file.parent().unwrap_or(&file).to_owned();
            host::describe(tree, file, folder, is_preloaded.then_some("LD_PRELOAD"))
        }
    }
}

/// NVML adds detail, and its failure is never the cause.
fn ask_nvml(facts: &mut Facts) {
    let Ok(nvml) = Nvml::get() else { return };
    if facts.host.module.is_none() {
        facts.host.module = nvml.driver_release().ok().map(|release| (release, "NVML".to_owned()));
    }
    let card = |gpu: &nvml::Gpu| Ok(Card { uuid: gpu.uuid()?, capability: gpu.capability()? });
    facts.cards = nvml.gpus().and_then(|gpus| gpus.iter().map(card).collect()).ok();
}

fn search_toolkits(tree: &Tree, progress: &Progress) {
    progress.step("searching for toolkits", |facts| facts.search = Some(toolkit::search_in(tree)));
}

fn find_runtime(tree: &Tree, progress: &Progress) {
    progress.step("asking the CUDA runtime", |facts| {
        facts.runtime = Some(runtime::find_in(tree, &|| facts.search.clone().unwrap_or_default()));
    });
}
