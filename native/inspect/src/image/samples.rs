//! Makes small container images for tests.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::binary::samples::{Pack, tar};

/// The files of an OCI layout, or of what `docker save` writes.
#[derive(Clone, Default)]
pub(crate) struct Blobs(pub(crate) BTreeMap<String, Vec<u8>>);

pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("sha256:{:x}", Sha256::digest(bytes))
}

pub(crate) fn blob_name(bytes: &[u8]) -> String {
    format!("blobs/{}", digest(bytes).replace(':', "/"))
}

fn config(architecture: &str, layers: &[Vec<u8>]) -> Vec<u8> {
    let digests: Vec<_> = layers.iter().map(|layer| digest(layer)).collect();
    let settings = json!({"Env": ["LD_LIBRARY_PATH=/opt/cuda/lib:own"], "WorkingDir": "/app"});
    let rootfs = json!({"diff_ids": digests});
    let all =
        json!({"os": "linux", "architecture": architecture, "config": settings, "rootfs": rootfs});
    all.to_string().into()
}

impl Blobs {
    /// A layout with one image.
    pub(crate) fn layout(layers: &[Vec<u8>], pack: Pack) -> Self {
        let mut blobs = Self::default();
        let image = blobs.image("amd64", layers, pack);
        blobs.listing(&[image])
    }

    /// What Docker saved before release 25.
    pub(crate) fn old_form(layers: &[Vec<u8>], pack: Pack) -> Self {
        let names: Vec<_> = (0..layers.len()).map(|at| format!("{at}/layer.tar")).collect();
        let mut files =
            BTreeMap::from_iter(names.iter().cloned().zip(layers.iter().map(|it| pack(it))));
        files.insert("config.json".into(), config("amd64", layers));
        let list = json!([{"Config": "config.json", "RepoTags": null, "Layers": names}]);
        files.insert("manifest.json".into(), list.to_string().into());
        Self(files)
    }

    /// Adds a blob, and returns its descriptor.
    pub(crate) fn add(&mut self, kind: &str, bytes: impl Into<Vec<u8>>) -> Value {
        let bytes = bytes.into();
        let descriptor =
            json!({"mediaType": format!("application/vnd.{kind}"), "digest": digest(&bytes)});
        self.0.insert(blob_name(&bytes), bytes);
        descriptor
    }

    /// Adds an image, and returns the descriptor of its manifest.
    pub(crate) fn image(&mut self, architecture: &str, layers: &[Vec<u8>], pack: Pack) -> Value {
        let config = self.add("oci.image.config.v1+json", config(architecture, layers));
        let layers: Vec<_> =
            layers.iter().map(|it| self.add("oci.image.layer.v1.tar", pack(it))).collect();
        self.add(
            "oci.image.manifest.v1+json",
            json!({"config": config, "layers": layers}).to_string(),
        )
    }

    pub(crate) fn listing(mut self, manifests: &[Value]) -> Self {
        self.0.insert("index.json".into(), json!({"manifests": manifests}).to_string().into());
        self
    }

    pub(crate) fn tar(&self) -> Vec<u8> {
        tar(&self.0.iter().map(|(name, bytes)| (name, &bytes[..])).collect::<Vec<_>>())
    }

    pub(crate) fn write_to(&self, folder: &Path) {
        for (name, bytes) in &self.0 {
            fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            fs::write(folder.join(name), bytes).unwrap();
        }
    }
}
