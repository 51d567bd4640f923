//! Follows a DLL's imports as Windows' loader would.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::Path;
use std::rc::Rc;

use super::Dll;
use super::places::{Content, Places};
use crate::binary::limits::Allowance;
use crate::binary::names::file_name;
use crate::binary::pe::{Import, Linkage};
use crate::needs::nearest;
use crate::needs::report::{Library, Need, Status, Unmet};
use crate::projects;

/// Code that is built with this release of Visual C++ or later sets up a mutex itself, where older
/// code calls the runtime.
const NEW_MUTEX: (u16, u16) = (14, 40);
/// The DLLs that `jvm.dll`, or a library that it always loads, imports.
const LOADED_BY_THE_JVM: [&str; 3] = ["vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"];

/// A model of Windows' loader, in a JVM that has the application's own DLLs at hand.
pub(super) struct Loader<'all> {
    pub(super) places: &'all Places,
    /// The DLLs that are judged.
    pub(super) own: &'all [Dll],
    /// Those of them that lie in a jar, by name and then by path. The application is assumed to load
    /// these in an order that works.
    pub(super) in_jars: HashMap<&'all str, Vec<&'all Dll>>,
    /// The DLLs that the application loads first.
    pub(super) with: &'all [Dll],
}

/// The DLL that an imported name resolves to.
struct Bound {
    status: Status,
    path: Option<String>,
    /// This is `None` if there is no file to read: the DLL is missing, is an API set, or is loaded
    /// and its file has been deleted.
    content: Option<Content>,
    /// Whether its own imports need no check, as when it is already loaded.
    is_settled: bool,
}

impl Loader<'_> {
    pub(super) fn follow(&self, dll: &Dll, memory: &Allowance) -> io::Result<Library> {
        let mut needs: Vec<Need> = Vec::new();
        let mut known: HashMap<String, (usize, Option<Rc<Linkage>>)> = HashMap::new();
        let imports_of = |path: &str, linkage: &Rc<Linkage>| {
            let mut each = VecDeque::new();
            for linkage in [linkage.clone(), opened_later(path)] {
                each.extend(
                    (0..linkage.imports.len()).map(|at| (path.to_owned(), linkage.clone(), at)),
                );
            }
            each
        };
        // The imports that load with the DLL are followed before the delay-loaded ones, so that a
        // DLL which is needed both ways counts as needed at once.
        let (mut now, mut later) = (imports_of(&dll.path, &dll.linkage), VecDeque::new());
        let mut is_later = false;
        loop {
            let Some((importer, linkage, at)) = now.pop_front() else {
                if later.is_empty() {
                    break;
                }
                (now, is_later) = (std::mem::take(&mut later), true);
                continue;
            };
            let import = &linkage.imports[at];
            let name = import.dll.to_lowercase();
            memory.spend((256 + 2 * importer.len() + name.len()) as u64)?;
            // Windows' own DLLs delay-load hundreds of optional parts of Windows.
            if import.is_delayed && Path::new(&importer).parent() == Some(&self.places.system) {
                continue;
            }
            if import.is_delayed && !is_later {
                later.push_back((importer, linkage, at));
                continue;
            }
            if name == dll.name {
                continue;
            }
            let (index, found) = known.entry(name).or_insert_with_key(|name| {
                let (need, found, is_settled) = self.need(name, import, &importer, dll);
                if let (Some(path), Some(found), false) = (&need.path, &found, is_settled) {
                    now.extend(imports_of(path, found));
                }
                needs.push(Need { blocks: need.blocks && !is_later, ..need });
                (needs.len() - 1, found)
            });
            let need = &mut needs[*index];
            if let Some(lack) = found.as_ref().and_then(|found| lack(import, found))
                && need.fault.is_none()
            {
                need.fail(lack);
                (need.needed_by, need.blocks) = (importer, !is_later);
            }
        }
        Ok(Library::new(dll.path.clone(), needs))
    }

    fn need(
        &self,
        name: &str,
        import: &Import,
        importer: &str,
        top: &Dll,
    ) -> (Need, Option<Rc<Linkage>>, bool) {
        let Bound { status, path, content, is_settled } = self.bind(name, top);
        let mut need = Need::met(&import.dll, importer, status, path);
        match content {
            Some(Content::Dll(found)) => return (need, Some(found), is_settled),
            Some(Content::Unloadable(why)) => need.fail(Unmet::Unloadable(why)),
            Some(Content::ForAnotherProcessor) => {
                need.fail(Unmet::Unloadable("for another processor, such as a 32-bit one".into()))
            }
            None if status == Status::Missing => need.fail(Unmet::Absent),
            None => {}
        }
        (need, None, true)
    }

    fn bind(&self, name: &str, top: &Dll) -> Bound {
        let nothing = |status| Bound { status, path: None, content: None, is_settled: true };
        let on_disk = |file: &Path, content, is_settled| Bound {
            status: Status::Found,
            path: Some(file.display().to_string()),
            content,
            is_settled,
        };
        if self.places.is_api_set(name) {
            return nothing(Status::Found);
        }
        if let Some(file) = self.places.loaded(name) {
            let content = Some(self.places.open(&file)).filter(|it| matches!(it, Content::Dll(_)));
            return on_disk(&file, content, true);
        }
        let searched = self.places.search(name);
        // The JVM itself loads the Visual C++ runtime, before an application can bring another.
        let is_the_jvms = LOADED_BY_THE_JVM.contains(&name)
            && searched
                .as_ref()
                .is_some_and(|(file, _)| file.parent() == self.places.program.as_deref());
        if let Some(dll) = self.brought(name, top).filter(|_| !is_the_jvms) {
            let content = Some(Content::Dll(dll.linkage.clone()));
            let path = Some(dll.path.clone());
            return Bound { status: Status::Bundled, path, content, is_settled: false };
        }
        let Some((file, content)) = searched else { return nothing(Status::Missing) };
        on_disk(&file, Some(content), false)
    }

    /// A DLL of this name that the application brings: one that it loads first, or else for a DLL in
    /// a jar the nearest one in any of its jars.
    fn brought(&self, name: &str, top: &Dll) -> Option<&Dll> {
        self.with.iter().find(|dll| dll.name == name).or_else(|| {
            let original = || self.in_jars.get(projects::original_of(name)?);
            let copies = self.in_jars.get(name).or_else(original).filter(|_| top.is_in_jar)?;
            nearest(copies, |dll| &dll.path, &top.path)
        })
    }
}

/// The DLLs that one opens at its first calls, as if it imported them.
fn opened_later(path: &str) -> Rc<Linkage> {
    Rc::new(Linkage::importing(projects::opened_later(&file_name(path).to_lowercase())))
}

/// Why a DLL that was found cannot serve an import.
fn lack(import: &Import, found: &Linkage) -> Option<Unmet> {
    // A manifest usually redirects this name to a newer file than the one in System32.
    if import.dll.eq_ignore_ascii_case("comctl32.dll") {
        return None;
    }
    let lacks = |wanted: String, newest| Some(Unmet::Lacks { wanted, newest, is_resident: false });
    let version = found.version.map(|(major, minor)| format!("{major}.{minor}"));
    if let Some(function) = import.functions.iter().find(|function| !found.exports(function)) {
        return lacks(format!("the function {function}"), version);
    }
    // Code that imports `_Mtx_lock` and not `_Mtx_init` was built for the new layout of mutexes. An
    // older runtime has every function that such code imports, so it loads, and then crashes on the
    // first lock.
    let calls = |start: &str| import.functions.iter().any(|function| function.starts_with(start));
    let has_new_mutex = calls("_Mtx_lock") && !calls("_Mtx_init");
    let is_old =
        found.version.is_some_and(|version| version.0 == NEW_MUTEX.0 && version < NEW_MUTEX);
    if import.dll.eq_ignore_ascii_case("msvcp140.dll") && has_new_mutex && is_old {
        return lacks(format!("the mutexes of release {}.{}", NEW_MUTEX.0, NEW_MUTEX.1), version);
    }
    None
}
