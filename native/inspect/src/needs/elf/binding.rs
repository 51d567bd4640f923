//! Finds the symbols that a library or one of its needs uses, and that nothing defines.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::native::Native;
use super::search::Object;
use crate::binary::dynamic::Dynamic;
use crate::binary::names::file_name;
use crate::binary::symbols::Reference;
use crate::needs::report::Undefined;
use crate::projects;

/// The libraries that one load brings together.
pub(super) struct Scope<'call, 'all> {
    pub(super) objects: Vec<&'call Object<'all>>,
    /// The names under which they were found.
    pub(super) names: HashSet<&'call str>,
    /// The needs that are absent now and will be supplied, such as the driver in an image.
    pub(super) supplied_later: Vec<&'call str>,
}

/// Binds the symbols of the libraries that one kind of process loads.
pub(super) struct Binder<'all> {
    /// What the process has loaded already.
    ambient: Vec<Rc<Dynamic>>,
    /// It is a JVM whose own files are not at hand.
    lacks_jvm: bool,
    application: Vec<&'all Native>,
    /// The key of each symbol of the application, with its library's index, sorted. Few
    /// applications need it.
    definitions: OnceCell<Vec<(u64, usize)>>,
    /// For a library followed by its direct needs, the indexes of the references that those leave
    /// open. Many closures share a library, and this spares all but the first of them the work.
    left_open: HashMap<Vec<*const Dynamic>, Rc<[usize]>>,
}

impl<'all> Binder<'all> {
    pub(super) fn new(
        ambient: Vec<Rc<Dynamic>>,
        lacks_jvm: bool,
        application: Vec<&'all Native>,
    ) -> Self {
        let (definitions, left_open) = Default::default();
        Self { ambient, lacks_jvm, application, definitions, left_open }
    }

    /// The symbols of `asker` that nothing defines. `direct` are the libraries that it names itself.
    pub(super) fn undefined(
        &mut self,
        asker: &Object,
        direct: &[&Dynamic],
        scope: &Scope,
    ) -> Vec<Undefined> {
        let references = &asker.dynamic.symbols.references;
        let family = [&*asker.dynamic].into_iter().chain(direct.iter().copied());
        let open = self.left_open.entry(family.map(std::ptr::from_ref).collect());
        let is_open = |&at: &usize| !direct.iter().any(|it| it.symbols.serves(&references[at]));
        let open = open.or_insert_with(|| (0..references.len()).filter(is_open).collect()).clone();
        let open = open.iter().map(|&at| &references[at]);
        let describe = |reference: &Reference| Undefined {
            symbol: reference.name.clone(),
            version: reference.version.clone(),
            needed_by: asker.path.clone(),
        };
        open.filter(|it| !self.is_met(it, asker, scope)).map(describe).collect()
    }

    fn is_met(&self, reference: &Reference, asker: &Object, scope: &Scope) -> bool {
        let symbol = reference.name.as_str();
        let mut later = scope.supplied_later.iter().chain(self.lacks_jvm.then_some(&"libjvm.so"));
        self.ambient.iter().any(|library| library.symbols.serves(reference))
            || scope.objects.iter().any(|object| object.dynamic.symbols.serves(reference))
            || later.any(|library| projects::defines(library, symbol))
            || projects::is_an_interpreters(symbol)
            || projects::excuses(file_name(&asker.path), symbol)
            || self.is_the_applications(reference, scope)
    }

    /// Whether another library of the application defines the symbol. Another copy of a library that
    /// is loaded does not count, since a process has only one of each name.
    fn is_the_applications(&self, reference: &Reference, scope: &Scope) -> bool {
        let all = self.definitions.get_or_init(|| {
            let libraries = self.application.iter().enumerate();
            let keys =
                libraries.flat_map(|(at, it)| it.dynamic.symbols.keys().map(move |key| (key, at)));
            let mut keys: Vec<_> = keys.collect();
            keys.sort_unstable();
            keys
        });
        let rest = &all[all.partition_point(|(key, _)| *key < reference.key)..];
        let mut definers = rest.iter().take_while(|(key, _)| *key == reference.key);
        definers.any(|&(_, at)| {
            let Native { dynamic, path, .. } = self.application[at];
            let name = dynamic.soname.as_deref().unwrap_or(file_name(path));
            !scope.names.contains(name) && dynamic.symbols.serves(reference)
        })
    }
}
