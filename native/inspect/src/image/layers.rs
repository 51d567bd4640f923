//! Reads an image's layers once, to list and verify them, and then any file from where it lies.

use std::cell::Cell;
use std::collections::HashMap;
use std::io;

use sha2::{Digest, Sha256};

use super::bundle::{Bundle, in_blob};
use super::index::{Extent, Index};
use super::manifest::verify;
use crate::binary::limits::ArchiveLimits;
use crate::binary::span::{Span, fault};
use crate::binary::store::{Progress, Visit};
use crate::binary::tar::Tar;

/// The checkpoints that the layers share by their sizes, which take 43 MiB.
const CHECKPOINTS: u64 = 1024;

pub(super) struct Layers {
    bundle: Bundle,
    /// Each layer, with the name of its blob.
    layers: Vec<(String, Tar)>,
    pub(super) index: Index,
    limits: ArchiveLimits,
    /// The layer that was read last. Only that one keeps its megabytes of recent output.
    awake: Cell<usize>,
}

impl Layers {
    /// `digests` are those of the uncompressed layers.
    pub(super) fn open(
        bundle: Bundle,
        blobs: Vec<String>,
        digests: &[String],
        progress: Progress,
    ) -> io::Result<Self> {
        if blobs.len() != digests.len() {
            return Err(fault("corrupt: its manifest and its configuration list different layers"));
        }
        let mut sizes = HashMap::new();
        for blob in &blobs {
            let size = bundle.read(blob, progress, |file| Ok(file.len)).map_err(in_blob(blob))?;
            sizes.insert(blob, size);
        }
        let distinct: HashMap<_, _> =
            digests.iter().zip(blobs.iter().map(|it| sizes[it])).collect();
        let limits = ArchiveLimits::for_image(bundle.size().unwrap_or(distinct.values().sum()));
        let total: u64 = blobs.iter().map(|blob| sizes[blob]).sum();

        let (mut layers, mut index) = (Vec::new(), Index::new());
        for ((blob, digest), layer) in blobs.iter().zip(digests).zip(0..) {
            let read = |file: Span| {
                let tar = Tar::new(file, 1 + (file.len / (total / CHECKPOINTS + 1)) as usize)?;
                let mut hash = Sha256::new();
                let mut passed = |part: Span| part.chunks(&mut |chunk| hash.update(chunk));
                // Some tools leave the end unmarked. The digest shows that nothing is missing.
                tar.each(file, &limits, &mut passed, &mut |entry| index.add(layer, entry))?;
                tar.rest();
                verify(hash, digest).map(|()| tar)
            };
            layers.push((blob.clone(), bundle.read(blob, progress, read).map_err(in_blob(blob))?));
        }
        Ok(Self { bundle, layers, index, limits, awake: Cell::new(0) })
    }

    pub(super) fn read(&self, extent: Extent, progress: Progress, visit: Visit) -> io::Result<()> {
        let Extent { layer, start, len } = extent;
        let last = self.awake.replace(layer);
        if last != layer {
            self.layers[last].1.rest();
        }
        let (blob, tar) = &self.layers[layer];
        self.bundle.read(blob, progress, |file| {
            tar.with_entry(file, (start, len), &self.limits.inflated_bytes, visit)
        })
    }

    pub(super) fn is_slow_to_seek(&self, layer: usize) -> bool {
        self.bundle.is_slow_to_seek() || self.layers[layer].1.is_slow_to_seek()
    }
}
