//! The tree of files that an image's layers leave, by the rules of the OCI image specification's
//! "Image Layer Filesystem Changeset". Paths here start at the image's top, with no slash.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::links;
use crate::binary::limits::Allowance;
use crate::binary::span::fault;
use crate::binary::store::{Kind, not_regular};
use crate::binary::tar::{self, Body, Entry};

/// An entry with this before its name deletes that name from the lower layers.
const WHITEOUT: &str = ".wh.";
/// An entry of this name deletes all that the lower layers have in its folder.
const OPAQUE: &str = ".wh..wh..opq";
const TOP: usize = 0;

/// Where a file's content lies.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) layer: usize,
    /// The offset in the uncompressed layer.
    pub(super) start: u64,
    pub(super) len: u64,
}

#[derive(Clone)]
enum Content {
    /// The nodes in a folder, by name.
    Folder(BTreeMap<Box<str>, usize>),
    File(Extent),
    Link(Box<str>),
    Sparse,
    Other,
}

struct Node {
    content: Content,
    /// The last layer that wrote this node, or anything below it.
    layer: u16,
    /// Nothing below this folder is from a layer before this one.
    cleared: u16,
}

pub(super) struct Index {
    /// The nodes refer to each other by position, so that no depth of folders needs a recursion.
    nodes: Vec<Node>,
    memory: Allowance,
    steps: Allowance,
}

impl Index {
    pub(super) fn new() -> Self {
        let top = Node { content: Content::Folder(BTreeMap::new()), layer: 0, cleared: 0 };
        Self { nodes: vec![top], memory: Allowance::for_index(), steps: Allowance::for_links() }
    }

    /// Applies an entry. The layers must come in order.
    pub(super) fn add(&mut self, layer: u16, Entry { path, body }: Entry) -> io::Result<()> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        if name.is_empty() {
            return Ok(());
        }
        let at_entry = |error: io::Error| match error.kind() {
            ErrorKind::InvalidData => error,
            _ => fault(format!("corrupt: its entry {path} lies in no folder, or links to no file")),
        };
        let folder = self.make_folder(layer, folder);
        if let Some(hidden) = name.strip_prefix(WHITEOUT) {
            match folder {
                Ok(folder) if name == OPAQUE => self.clear(layer, folder),
                Ok(folder) => self.delete(layer, folder, hidden),
                // Some tools write a whiteout for each file of a folder that a file has replaced.
                Err(error) if error.kind() == ErrorKind::NotADirectory => {}
                Err(error) => return Err(at_entry(error)),
            }
            return Ok(());
        }
        let folder = folder.map_err(at_entry)?;
        let content = match body {
            Body::Folder => match self.child(folder, name) {
                Some(old) if self.names(old).is_some() => {
                    self.nodes[old].layer = layer;
                    return Ok(());
                }
                _ => Content::Folder(BTreeMap::new()),
            },
            Body::File(it) => {
                Content::File(Extent { layer: layer.into(), start: it.start, len: it.len })
            }
            Body::Link(target) => Content::Link(target.into()),
            Body::HardLink(target) => self.linked(&target).map_err(at_entry)?,
            Body::Sparse => Content::Sparse,
            Body::Other => Content::Other,
        };
        self.insert(layer, folder, name, content).map(|_| ())
    }

    fn insert(
        &mut self,
        layer: u16,
        folder: usize,
        name: &str,
        content: Content,
    ) -> io::Result<usize> {
        let more = match &content {
            Content::Folder(_) => 288,
            Content::Link(target) => target.len(),
            _ => 0,
        };
        self.memory.spend((128 + name.len() + more) as u64)?;
        let node = self.nodes.len();
        self.nodes.push(Node { content, layer, cleared: layer });
        if let Content::Folder(names) = &mut self.nodes[folder].content {
            names.insert(name.into(), node);
        }
        Ok(node)
    }

    /// Finds the folder for an entry, and makes it if the layer has no entry for it.
    fn make_folder(&mut self, layer: u16, path: &str) -> io::Result<usize> {
        let mut at = TOP;
        for name in path.split('/').filter(|name| !name.is_empty()) {
            at = match self.child(at, name) {
                None => self.insert(layer, at, name, Content::Folder(BTreeMap::new()))?,
                Some(node) if self.names(node).is_some() => node,
                // The real path has no links, so this recurs only once.
                Some(_) => return self.make_folder(layer, &self.real_folder(path)?),
            };
            self.nodes[at].layer = layer;
        }
        Ok(at)
    }

    /// Follows the links in the path of a folder that may not exist yet.
    fn real_folder(&self, path: &str) -> io::Result<String> {
        let look = |path: &Path| {
            self.steps.spend(1 + path.as_os_str().len() as u64 / 2)?;
            Ok(self.look(path).unwrap_or((Kind::Folder, PathBuf::new())))
        };
        let (real, kind) = links::follow("".as_ref(), "".as_ref(), path.as_ref(), &look)?;
        if kind != Kind::Folder {
            return Err(ErrorKind::NotADirectory.into());
        }
        Ok(real.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }

    /// What a hard link shares with its target. It keeps that if the target is deleted later.
    fn linked(&self, target: &str) -> io::Result<Content> {
        let (folder, name) = target.rsplit_once('/').unwrap_or(("", target));
        let node = match self.node(target.as_ref()) {
            Ok(node) => node,
            Err(_) => self.node(&Path::new(&self.real_folder(folder)?).join(name))?,
        };
        match &self.nodes[node].content {
            Content::Folder(_) => Err(ErrorKind::IsADirectory.into()),
            content => Ok(content.clone()),
        }
    }

    /// Deletes a name from the layers before `layer`. What that layer itself has written stays.
    fn delete(&mut self, layer: u16, folder: usize, name: &str) {
        let Some(node) = self.child(folder, name) else { return };
        if self.nodes[node].layer == layer {
            self.clear(layer, node);
        } else if let Content::Folder(names) = &mut self.nodes[folder].content {
            names.remove(name);
        }
    }

    /// As [`Self::delete`], for all that is below a folder.
    fn clear(&mut self, layer: u16, folder: usize) {
        let mut pending = vec![folder];
        while let Some(node) = pending.pop() {
            if self.nodes[node].cleared == layer {
                continue;
            }
            self.nodes[node].cleared = layer;
            if let Content::Folder(names) = &mut self.nodes[node].content {
                let mut names = std::mem::take(names);
                names.retain(|_, child| self.nodes[*child].layer == layer);
                pending.extend(names.values());
                self.nodes[node].content = Content::Folder(names);
            }
        }
    }

    fn names(&self, node: usize) -> Option<&BTreeMap<Box<str>, usize>> {
        match &self.nodes[node].content {
            Content::Folder(names) => Some(names),
            _ => None,
        }
    }

    fn child(&self, folder: usize, name: &str) -> Option<usize> {
        self.names(folder)?.get(name).copied()
    }

    /// The node at a path that has no links before its last name.
    fn node(&self, path: &Path) -> io::Result<usize> {
        let found = path.iter().try_fold(TOP, |at, name| self.child(at, &name.to_string_lossy()));
        found.ok_or_else(|| io::Error::new(ErrorKind::NotFound, "no such file in the image"))
    }

    fn kind(&self, node: usize) -> Kind {
        match self.nodes[node].content {
            Content::Folder(_) => Kind::Folder,
            Content::File(_) | Content::Sparse => Kind::File,
            Content::Link(_) => Kind::Link,
            Content::Other => Kind::Other,
        }
    }

    /// The [`links::Look`] for these files.
    pub(super) fn look(&self, path: &Path) -> io::Result<(Kind, PathBuf)> {
        let node = self.node(path)?;
        match &self.nodes[node].content {
            Content::Link(target) => Ok((Kind::Link, PathBuf::from(&**target))),
            _ => Ok((self.kind(node), PathBuf::new())),
        }
    }

    pub(super) fn children(&self, real: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let names = self.names(self.node(real)?).ok_or(ErrorKind::NotADirectory)?;
        Ok(names.iter().map(|(name, &node)| (OsString::from(&**name), self.kind(node))).collect())
    }

    pub(super) fn extent(&self, real: &Path) -> io::Result<Extent> {
        match self.nodes[self.node(real)?].content {
            Content::File(extent) => Ok(extent),
            Content::Sparse => Err(tar::sparse()),
            _ => Err(not_regular()),
        }
    }

    /// Up to `most` of the files of one layer that have a wanted name, in the layer's order.
    pub(super) fn files_of(
        &self,
        layer: usize,
        most: usize,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Vec<PathBuf> {
        let (mut found, mut path) = (Vec::new(), Vec::new());
        let mut open: Vec<_> = self.names(TOP).map(BTreeMap::iter).into_iter().collect();
        while found.len() < most
            && let Some(folder) = open.last_mut()
        {
            let Some((name, &node)) = folder.next() else {
                open.pop();
                path.pop();
                continue;
            };
            match &self.nodes[node].content {
                Content::Folder(names) => {
                    open.push(names.iter());
                    path.push(&**name);
                }
                Content::File(extent) if extent.layer == layer && is_wanted(name) => {
                    found.push((extent.start, path.iter().collect::<PathBuf>().join(&**name)));
                }
                _ => {}
            }
        }
        found.sort_unstable();
        found.into_iter().map(|(_, path)| path).collect()
    }
}
