//! Which libraries need which others in their own folder.

use std::collections::{HashMap, HashSet};

use crate::application::Binary;

pub(super) struct Neighbours<'all> {
    pub(super) binaries: &'all [Binary],
    /// Each library's index, by its folder and its soname.
    places: HashMap<(&'all str, String), usize>,
}

impl<'all> Neighbours<'all> {
    pub(super) fn among(binaries: &'all [Binary], own: &[usize]) -> Self {
        let place = |&at: &usize| ((binaries[at].folder_and_name().0, binaries[at].soname()), at);
        Self { binaries, places: own.iter().map(place).collect() }
    }

    /// These libraries, and all that they need beside them, directly or not.
    pub(super) fn with_needs(&self, start: impl IntoIterator<Item = usize>) -> HashSet<usize> {
        let (mut pending, mut reached) = (Vec::from_iter(start), HashSet::new());
        while let Some(at) = pending.pop() {
            if reached.insert(at) {
                let (binary, places) = (&self.binaries[at], &self.places);
                let folder = binary.folder_and_name().0;
                pending
                    .extend(binary.needed().into_iter().filter_map(|it| places.get(&(folder, it))));
            }
        }
        reached
    }
}
