//! Follows everything that one library needs, directly or not, breadth first as the loader does.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::PathBuf;

use gpufacts_host::numbers;
use gpufacts_model::OperatingSystem;

use super::binding::{Binder, Scope};
use super::loader::Loader;
use super::native::Native;
use super::search::{Hit, Object, Origin};
use crate::binary::dynamic::Dynamic;
use crate::binary::limits::Allowance;
use crate::binary::names::{file_name, is_named_like_a_library, unversioned};
use crate::binary::symbols::Reference;
use crate::needs::products;
use crate::needs::report::{Library, Need, Status, Undefined, Unmet};
use crate::projects;

/// A closure of more libraries than this is deep. Real ones have fewer. The tests take a smaller
/// number, to be quick.
const DEEP: usize = if cfg!(test) { 16 } else { 256 };

/// The faults of each judged library whose closure is deep, by its identity. A later closure that
/// meets one takes these over and does not go through it again, which would take quadratic time and
/// space for a long chain of libraries.
pub(super) type DeepOnes = HashMap<PathBuf, (Vec<Need>, Vec<Undefined>)>;

struct Node<'all> {
    object: Object<'all>,
    /// Of the libraries that brought it in, the nearest with an `RPATH` that adds to its own.
    inherits: Option<usize>,
    /// Its own needs are not followed, since it is among the [`DeepOnes`].
    is_summed_up: bool,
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
    undefined: Vec<Undefined>,
}

impl<'all> Loader<'all> {
    pub(super) fn follow(
        &self,
        native: &'all Native,
        binder: &mut Binder,
        deep: &mut DeepOnes,
        memory: &Allowance,
    ) -> io::Result<Library> {
        let mut closure = Closure::default();
        closure.add(self.object(native, Origin::LoadedFirst), None, None);
        let mut asker = 0;
        while let Some(Node { object, .. }) = closure.nodes.get(asker) {
            let (dynamic, path_bytes) = (object.dynamic.clone(), object.path.len());
            if let Some(faults) = deep.get(&object.identity) {
                closure.sum_up(asker, faults);
                asker += 1;
                continue;
            }
            let later = projects::opened_later(dynamic.soname.as_deref().unwrap_or_default());
            let mut names: Vec<&str> = later.collect();
            names.splice(..0, dynamic.needed.iter().map(String::as_str));
            for name in names {
                if !closure.by_name.contains_key(name) {
                    // A need holds two paths, its name and a remedy.
                    memory.spend((512 + 2 * (path_bytes + name.len())) as u64)?;
                    self.meet(&mut closure, name, asker);
                }
            }
            asker += 1;
        }
        closure.check_versions();
        // A library that is missing would have defined symbols, so those would tell nothing new.
        if !closure.needs.iter().any(|need| need.blocks) {
            closure.check_symbols(binder, memory)?;
        }
        if closure.nodes.len() > DEEP || closure.nodes.iter().any(|node| node.is_summed_up) {
            let blocking = closure.needs.iter().filter(|need| need.blocks).take(8);
            let faults =
                (blocking.cloned().collect(), closure.undefined.iter().take(8).cloned().collect());
            deep.insert(closure.nodes[0].object.identity.clone(), faults);
        }
        let refusal = match native.dynamic.is_program {
            true => is_named_like_a_library(&native.path).then_some("a program"),
            false => self.refusal(&native.dynamic),
        };
        let problem = refusal.map(|why| format!("The library is {why}."));
        Ok(Library::new(native.path.clone(), closure.needs).with(problem, closure.undefined))
    }

    fn meet(&self, closure: &mut Closure<'all>, name: &str, asker: usize) {
        let lineage = std::iter::successors(Some(asker), |&at| closure.nodes[at].inherits);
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
    pub(super) fn has_or_gets_driver(&self) -> bool {
        let name = OperatingSystem::Linux.driver_library();
        self.system.files.is_image()
            || self.resident(name).is_some()
            || self.with.contains_key(name)
            || self.search(name, &[]).is_some()
    }

    fn absence(&self, name: &str) -> Unmet {
        if self.system.files.is_image() && products::is_the_drivers(name) {
            Unmet::SuppliedLater("That is right for an image: a container gets it as it starts.")
        } else if projects::is_the_jvms(name) && self.process.program.is_none() {
            Unmet::SuppliedLater("That does no harm in a JVM, which has its own.")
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
        let adds_to_it = |other: &Object| {
            let (own, inherited) = (&object.dynamic.rpath, &other.dynamic.rpath);
            inherited.is_some() && (inherited, &other.folder) != (own, &object.folder)
        };
        let inherits = parent.and_then(|at| match &self.nodes[at] {
            parent if adds_to_it(&parent.object) => Some(at),
            parent => parent.inherits,
        });
        self.nodes.push(Node { object, inherits, is_summed_up: false, need });
    }

    /// Takes over the first few faults of a deep library.
    fn sum_up(&mut self, at: usize, (needs, undefined): &(Vec<Need>, Vec<Undefined>)) {
        self.nodes[at].is_summed_up = true;
        let new = needs.iter().filter(|need| self.failed.insert(need.name.clone()));
        self.needs.extend(new.cloned());
        self.undefined.extend(undefined.iter().cloned());
    }

    /// The libraries that this load brings in and whose own needs were followed.
    fn askers(nodes: &[Node<'all>]) -> impl Iterator<Item = usize> {
        (0..nodes.len())
            .filter(|&at| nodes[at].object.origin != Origin::Resident && !nodes[at].is_summed_up)
    }

    fn check_symbols(&mut self, binder: &mut Binder, memory: &Allowance) -> io::Result<()> {
        let objects: Vec<&Object> = self.nodes.iter().map(|node| &node.object).collect();
        // Of a loaded library whose file has gone, nothing is known, so it may define any symbol.
        if objects.iter().any(|it| it.origin == Origin::Resident && it.dynamic.bytes == 0) {
            return Ok(());
        }
        let absent = self.needs.iter().filter(|need| need.status == Status::Missing);
        let names = self.by_name.keys().map(String::as_str).chain([file_name(&objects[0].path)]);
        let supplied_later = absent.map(|need| need.name.as_str()).collect();
        let scope = Scope { names: names.collect(), supplied_later, objects };
        for asker in Self::askers(&self.nodes).map(|at| &self.nodes[at].object) {
            let direct = asker.dynamic.needed.iter().filter_map(|name| self.by_name.get(name));
            let direct: Vec<&Dynamic> = direct.map(|&at| &*self.nodes[at].object.dynamic).collect();
            for each in binder.undefined(asker, &direct, &scope) {
                memory.spend((128 + each.symbol.len() + each.needed_by.len()) as u64)?;
                self.undefined.push(each);
            }
        }
        Ok(())
    }

    fn check_versions(&mut self) {
        let mut own_place = None;
        for asker in Self::askers(&self.nodes).map(|at| &self.nodes[at].object) {
            for (name, wanted) in &asker.dynamic.wanted_versions {
                let Some(giver) = self.by_name.get(name).map(|&at| &self.nodes[at]) else {
                    continue;
                };
                let defined = &giver.object.dynamic.defined_versions;
                // The loader lets a library pass that defines no version. But if its symbols have no
                // table of versions either, the first use of one ends the process.
                let symbols = &giver.object.dynamic.symbols;
                let is_used =
                    |it: &Reference| it.version.as_ref() == Some(wanted) && symbols.serves(it);
                let is_fatal = || {
                    !symbols.has_versions && asker.dynamic.symbols.references.iter().any(is_used)
                };
                if defined.is_empty() && !is_fatal() || defined.contains(wanted) {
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
