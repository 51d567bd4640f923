//! Follows everything that one library needs, directly or not, breadth first as the loader does.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::PathBuf;

use gpufacts_host::numbers;

use super::inputs::Native;
use super::loader::Loader;
use super::search::{Hit, Object, Origin};
use crate::binary::dynamic::Dynamic;
use crate::binary::limits::Allowance;
use crate::binary::names::unversioned;
use crate::needs::products;
use crate::needs::report::{Library, Need, Status, Unmet};

/// What every JVM has loaded before it loads an application's library.
const JVM_LIBRARIES: [&str; 2] = ["libjvm.so", "libjava.so"];

struct Node<'all> {
    object: Object<'all>,
    /// The library that brought it in, whose `RPATH` it inherits.
    parent: Option<usize>,
    /// The index of its entry in `Closure::needs`. The library that is being judged has none.
    need: Option<usize>,
}

#[derive(Default)]
struct Closure<'all> {
    nodes: Vec<Node<'all>>,
    /// The index of each node under its soname, and under each name by which it was found.
    by_name: HashMap<String, usize>,
    by_identity: HashMap<PathBuf, usize>,
    /// The names that could not be loaded. The real loader would stop at the first, but this goes
    /// on in order to report them all.
    failed: HashSet<String>,
    needs: Vec<Need>,
}

impl<'all> Loader<'all> {
    pub(in crate::needs) fn follow(
        &self,
        native: &'all Native,
        memory: &Allowance,
    ) -> io::Result<Library> {
        let mut closure = Closure::default();
        closure.add(self.object(native, Origin::LoadedFirst), None, None);
        let mut asker = 0;
        while let Some(node) = closure.nodes.get(asker) {
            let (dynamic, path_bytes) = (node.object.dynamic.clone(), node.object.path.len());
            for name in &dynamic.needed {
                if !closure.by_name.contains_key(name) {
                    // A need holds two paths, its name and a remedy.
                    memory.spend((512 + 2 * (path_bytes + name.len())) as u64)?;
                    self.meet(&mut closure, name, asker);
                }
            }
            asker += 1;
        }
        closure.check_versions();
        let problem = self.refusal(&native.dynamic).filter(|_| !native.dynamic.is_program);
        let loads = problem.is_none() && !closure.needs.iter().any(|need| need.blocks);
        let problem = problem.map(|why| format!("The library is {why}."));
        Ok(Library { path: native.path.clone(), loads, problem, needs: closure.needs })
    }

    fn meet(&self, closure: &mut Closure<'all>, name: &str, asker: usize) {
        let lineage = std::iter::successors(Some(asker), |&at| closure.nodes[at].parent);
        let chain: Vec<&Object> = lineage.map(|at| &closure.nodes[at].object).collect();
        let hit: Option<Hit> = if chain[0].origin == Origin::Resident {
            // The process already has this library, so its needs are met, although perhaps by a
            // library that has no soname and so cannot be found here.
            let Some(resident) = self.resident(name) else { return };
            Some(Ok(resident))
        } else {
            self.find(name, &chain, &closure.nodes[0].object)
        };
        let mut need = Need::met(name, &chain[0].path, Status::Found, None);
        match hit {
            Some(Ok(object)) => {
                if let Some(&same) = closure.by_identity.get(&object.identity) {
                    closure.by_name.insert(name.to_owned(), same);
                    return;
                }
                if object.archive.is_some() || object.origin == Origin::LoadedFirst {
                    need.status = Status::Bundled;
                }
                need.path = Some(object.path.clone());
                let is_new = object.origin != Origin::Resident;
                if let Some(why) = self.refusal(&object.dynamic).filter(|_| is_new) {
                    need.fail(Unmet::Unloadable(why.to_owned()));
                }
                closure.by_name.insert(name.to_owned(), closure.nodes.len());
                let parent = (object.origin == Origin::Searched).then_some(asker);
                closure.add(object, parent, Some(closure.needs.len()));
            }
            _ if !closure.failed.insert(name.to_owned()) => return,
            Some(Err((path, why))) => {
                need.path = Some(path);
                need.fail(Unmet::Unloadable(why));
            }
            None => need.fail(self.absence(name)),
        }
        closure.needs.push(need);
    }

    /// Whether the loader finds libcuda. An image counts as having it, since a container is given
    /// the driver when it starts.
    pub(in crate::needs) fn has_or_gets_driver(&self) -> bool {
        let name = "libcuda.so.1";
        self.system.files.is_image()
            || self.resident(name).is_some()
            || self.with.contains_key(name)
            || self.search(name, &[]).is_some()
    }

    fn absence(&self, name: &str) -> Unmet {
        if self.system.files.is_image() && products::is_the_drivers(name) {
            Unmet::SuppliedLater("That is right for an image: a container gets it as it starts.")
        } else if JVM_LIBRARIES.contains(&name) && self.system.program.is_none() {
            Unmet::SuppliedLater("That does no harm in a JVM, which has loaded it already.")
        } else {
            Unmet::Absent
        }
    }

    /// Why `dlopen` would refuse a library that is not damaged, if it would.
    fn refusal(&self, dynamic: &Dynamic) -> Option<&'static str> {
        if dynamic.refuses_dlopen {
            return Some("linked with -z nodlopen, so that no running program can load it");
        }
        (dynamic.needs_executable_stack && self.system.refuses_executable_stacks).then_some(
            "linked without -z noexecstack, and glibc from 2.41 refuses an executable stack",
        )
    }
}

impl<'all> Closure<'all> {
    fn add(&mut self, object: Object<'all>, parent: Option<usize>, need: Option<usize>) {
        if let Some(soname) = &object.dynamic.soname {
            self.by_name.entry(soname.clone()).or_insert(self.nodes.len());
        }
        self.by_identity.insert(object.identity.clone(), self.nodes.len());
        self.nodes.push(Node { object, parent, need });
    }

    fn check_versions(&mut self) {
        let mut own_place = None;
        let askers = self.nodes.iter().map(|node| &node.object);
        for asker in askers.filter(|asker| asker.origin != Origin::Resident) {
            for (name, wanted) in &asker.dynamic.wanted_versions {
                let Some(giver) = self.by_name.get(name).map(|&at| &self.nodes[at]) else {
                    continue;
                };
                let defined = &giver.object.dynamic.defined_versions;
                // The loader lets a library without any versions pass.
                if defined.is_empty() || defined.contains(wanted) {
                    continue;
                }
                // In a cycle, the library that is judged can itself be the one that is too old.
                let place = giver.need.unwrap_or_else(|| {
                    *own_place.get_or_insert_with(|| {
                        let path = Some(giver.object.path.clone());
                        self.needs.push(Need::met(name, &asker.path, Status::Found, path));
                        self.needs.len() - 1
                    })
                });
                let need = &mut self.needs[place];
                let is_worst = match &need.fault {
                    Some(Unmet::Lacks { wanted: other, .. }) => numbers(wanted) > numbers(other),
                    fault => fault.is_none(),
                };
                if is_worst {
                    let kin = defined.iter().filter(|it| unversioned(it) == unversioned(wanted));
                    let newest = kin.max_by_key(|it| numbers(it));
                    need.needed_by.clone_from(&asker.path);
                    need.fail(Unmet::Lacks {
                        wanted: wanted.clone(),
                        newest: newest.filter(|it| numbers(it) < numbers(wanted)).cloned(),
                        is_resident: giver.object.origin == Origin::Resident,
                    });
                }
            }
        }
    }
}
