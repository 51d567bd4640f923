//! Finds every toolkit, and merges those that are one installation under several names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gpufacts_model::machine::{Search, Target, Toolkit};
use gpufacts_model::{ComputeCapability, CudaVersion, OperatingSystem, drivers};

use super::{assemble, nvcc, places};
use crate::system::Tree;

/// Finds every toolkit in `tree`. A dead mount makes this hang, so call it on a probe's thread.
pub(crate) fn search_in(tree: &Tree) -> Search {
    let roots = places::roots(tree).into_iter();
    let mut toolkits = merge_aliases(
        roots.flat_map(|(root, found_by)| assemble::toolkits_at(tree, &root, found_by)),
    );
    if tree.is_host() {
        nvcc::ask_for_missing_versions(tree, &mut toolkits);
    }
    for toolkit in &mut toolkits {
        toolkit.targets = toolkit.version.map(targets).unwrap_or_default();
        if toolkit.root.to_str().is_none() {
            tree.note(toolkit.root.display(), "is not UTF-8, so it is not shown exactly");
        }
    }
    Search { toolkits, notes: tree.notes() }
}

/// Merges the toolkits that consist of the same files, since a folder of links to a toolkit is not
/// a second toolkit.
fn merge_aliases(found: impl Iterator<Item = Toolkit>) -> Vec<Toolkit> {
    let mut toolkits: Vec<Toolkit> = Vec::new();
    // Aliases share a file, so only toolkits that share one are compared. Otherwise thousands of
    // environments would each be compared with every other.
    let mut holders: HashMap<PathBuf, Vec<usize>> = HashMap::new();
    for found in found {
        let sharing = found.parts().filter_map(|part| holders.get(part)).flatten().copied();
        let same =
            |&at: &usize| is_within(&found, &toolkits[at]) || is_within(&toolkits[at], &found);
        let at = match sharing.filter(same).min() {
            Some(at) if is_better_home_than(&found, &toolkits[at]) => {
                toolkits[at] = Toolkit { found_by: toolkits[at].found_by.clone(), ..found };
                at
            }
            Some(_) => continue,
            None => {
                toolkits.push(found);
                toolkits.len() - 1
            }
        };
        toolkits[at].parts().for_each(|part| holders.entry(part.to_owned()).or_default().push(at));
    }
    toolkits
}

fn is_within(one: &Toolkit, other: &Toolkit) -> bool {
    let shared = |part: &Path| other.parts().any(|own| own.as_os_str() == part.as_os_str());
    one.parts().next().is_some() && one.parts().all(shared)
}

/// Of two toolkits with the same files, whether the first one's root is the better one to report.
/// That is the nearest folder that really contains the files.
fn is_better_home_than(one: &Toolkit, other: &Toolkit) -> bool {
    let rank = |toolkit: &Toolkit| {
        let own = toolkit.parts().filter(|part| part.starts_with(&toolkit.root)).count();
        (toolkit.parts().count(), own, toolkit.root.as_os_str().len())
    };
    rank(one) > rank(other)
}

fn targets(version: CudaVersion) -> Vec<Target> {
    // A major version that the tables lack has no known targets, since a new major drops old GPUs
    // and the tables cannot know which.
    if drivers::minimum_driver(version, OperatingSystem::HOST).is_none() {
        return Vec::new();
    }
    let mut targets = Vec::new();
    for own in ComputeCapability::targets_of(version) {
        for capability in [Some(own), own.alias()].into_iter().flatten() {
            targets.push(Target { capability, name: format!("sm_{}{}", own.major, own.minor) });
        }
    }
    targets
}
