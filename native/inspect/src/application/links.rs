//! The links in an application's tar files, which give its libraries more paths.

use std::collections::BTreeMap;
use std::io;

use super::Application;
use crate::binary::limits;
use crate::binary::names::is_named_like_a_library;

/// Each link's path, with that of its target.
pub(super) type ArchiveLinks = BTreeMap<String, String>;

impl Application {
    /// Gives each binary the paths that lead to it. A link that is named like a library and leads to
    /// none is set aside.
    pub(super) fn follow(&mut self, links: &ArchiveLinks) -> io::Result<()> {
        let paths = self.binaries.iter().enumerate().map(|(at, it)| (it.path.clone(), at));
        let mut known: BTreeMap<String, usize> = paths.collect();
        let ends = links.keys().map(|link| (link, end_of(link, links)));
        let (to_files, to_others): (Vec<_>, Vec<_>) =
            ends.partition(|(_, end)| known.contains_key(*end));
        for (link, end) in to_files {
            self.alias(known[end], link.clone())?;
            known.insert(link.clone(), known[end]);
        }
        for (link, end) in to_others {
            let folder = format!("{end}/");
            let inside = known.range(folder.clone()..);
            for (path, &at) in inside.take_while(|(path, _)| path.starts_with(&folder)) {
                self.alias(at, format!("{link}/{}", &path[folder.len()..]))?;
            }
            if is_named_like_a_library(link) {
                self.others.push((link.clone(), "It is a link to no library that was read."));
            }
        }
        Ok(())
    }

    fn alias(&mut self, at: usize, path: String) -> io::Result<()> {
        self.memory.spend((128 + 3 * path.len()) as u64)?;
        self.binaries[at].aliases.push(path);
        Ok(())
    }
}

fn end_of<'all>(link: &'all String, links: &'all ArchiveLinks) -> &'all String {
    std::iter::successors(Some(link), |path| links.get(*path))
        .take(limits::LINKS + 1)
        .last()
        .unwrap_or(link)
}
