//! Finds the one image to judge in a bundle, with its layers and settings.
//!
//! An OCI layout starts at `index.json`. Before release 25, `docker save` wrote only a
//! `manifest.json` of its own, and since then it writes both.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::{env, io};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::bundle::{Bundle, in_blob};
use crate::binary::limits;
use crate::binary::span::fault;

const OCI_INDEX: &str = "index.json";
const DOCKER_LIST: &str = "manifest.json";
const CONFIG_TYPES: [&str; 2] =
    ["application/vnd.oci.image.config.v1+json", "application/vnd.docker.container.image.v1+json"];
/// The annotations that name an image in a layout, the fuller first.
const NAMES: [&str; 2] = ["io.containerd.image.name", "org.opencontainers.image.ref.name"];

/// An image for one platform.
pub(super) struct Image {
    name: Option<String>,
    /// The names of its layers' blobs, the lowest first.
    pub(super) layers: Vec<String>,
    pub(super) config: Config,
}

#[derive(Deserialize)]
pub(super) struct Config {
    #[serde(flatten)]
    platform: Platform,
    #[serde(rename = "config")]
    pub(super) settings: Option<Settings>,
    pub(super) rootfs: Rootfs,
}

#[derive(Deserialize)]
struct Platform {
    os: Option<String>,
    architecture: Option<String>,
    variant: Option<String>,
}

/// How a container of the image starts.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Settings {
    env: Option<Vec<String>>,
    pub(crate) working_dir: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Rootfs {
    /// The digest of each layer, once it is uncompressed.
    pub(super) diff_ids: Option<Vec<String>>,
}

/// An index, which has `manifests`, or a manifest, which has the rest.
#[derive(Deserialize)]
struct Listing {
    manifests: Option<Vec<Descriptor>>,
    config: Option<Descriptor>,
    layers: Option<Vec<Descriptor>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    media_type: Option<String>,
    digest: String,
    platform: Option<Platform>,
    annotations: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct DockerImage {
    config: String,
    repo_tags: Option<Vec<String>>,
    layers: Option<Vec<String>>,
}

impl Settings {
    pub(crate) fn variable(&self, name: &str) -> Option<&str> {
        self.env.iter().flatten().rev().find_map(|it| it.strip_prefix(name)?.strip_prefix('='))
    }
}

impl Platform {
    /// The processor as Rust names it, if this is a platform that gpufacts can judge.
    fn cpu(&self) -> Option<&'static str> {
        match (self.os.as_deref()?, self.architecture.as_deref()?) {
            ("linux", "amd64" | "x86_64") => Some("x86_64"),
            ("linux", "arm64" | "aarch64") => Some("aarch64"),
            _ => None,
        }
    }

    fn name(&self) -> String {
        [&self.os, &self.architecture].map(|it| it.as_deref().unwrap_or("unknown")).join("/")
    }
}

impl Descriptor {
    fn blob(&self) -> io::Result<String> {
        match self.digest.strip_prefix("sha256:") {
            Some(hex) if hex.len() == 64 && hex.bytes().all(|it| it.is_ascii_hexdigit()) => {
                Ok(format!("blobs/sha256/{hex}"))
            }
            _ => Err(fault(format!("it lists {:?}, which is no SHA-256 digest", self.digest))),
        }
    }

    fn name(&self) -> Option<String> {
        NAMES.iter().find_map(|key| self.annotations.as_ref()?.get(*key).cloned())
    }
}

/// Whether a bundle holds blobs, and not the files of a system. Those may include a `manifest.json`.
pub(super) fn is_listed(bundle: &Bundle) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| bundle.has(name));
    has_any(&[OCI_INDEX, DOCKER_LIST]) && !has_any(&["etc", "usr", "lib", "lib64", "bin"])
}

/// The bundle's image. Of several platforms it takes `cpu`, or else this machine's.
pub(super) fn choose(bundle: &Bundle, cpu: Option<&str>) -> io::Result<Image> {
    let mut found = Found::default();
    if bundle.has(OCI_INDEX) {
        found.read_layout(bundle)?;
    }
    if found.images.is_empty() && bundle.has(DOCKER_LIST) {
        found.read_docker_list(bundle)?;
    }
    found.choose(cpu)
}

/// Fails unless a hash is that of the digest, which has the form `sha256:HEX`.
pub(super) fn verify(hash: Sha256, digest: &str) -> io::Result<()> {
    if !format!("sha256:{:x}", hash.finalize()).eq_ignore_ascii_case(digest) {
        return Err(fault("cut off or corrupt: it does not match its SHA-256 digest"));
    }
    Ok(())
}

fn json<T: DeserializeOwned>(bundle: &Bundle, name: &str) -> io::Result<T> {
    let parsed = bundle.read(name, &|_, _, _| (), |blob| {
        if blob.len > limits::MANIFEST_BYTES {
            return Err(limits::past("8 MiB for a manifest"));
        }
        let text = blob.head(blob.len as usize)?;
        // Each form names a blob after its digest, if it has one.
        let stem = name.rsplit(['/', ':']).next().unwrap_or(name).trim_end_matches(".json");
        if stem.len() == 64 {
            verify(Sha256::new_with_prefix(&text), &format!("sha256:{stem}"))?;
        }
        serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text))
            .map_err(|cause| fault(format!("not as an image has it: {cause}")))
    });
    parsed.map_err(in_blob(name))
}

#[derive(Default)]
struct Found {
    images: Vec<Image>,
    /// The blobs that have been read. An image with several tags is listed once for each.
    seen: HashSet<String>,
    /// The first manifest or configuration that is listed and absent.
    absent: Option<String>,
}

impl Found {
    fn is_new(&mut self, blob: &str) -> io::Result<bool> {
        if self.seen.len() == 2 * limits::MANIFESTS {
            return Err(limits::past("256 manifests in an image"));
        }
        Ok(self.seen.insert(blob.to_owned()))
    }

    fn read_layout(&mut self, bundle: &Bundle) -> io::Result<()> {
        let mut pending = vec![(OCI_INDEX.to_owned(), None)];
        while let Some((blob, name)) = pending.pop() {
            let listing: Listing = json(bundle, &blob)?;
            for listed in listing.manifests.iter().flatten() {
                let blob = listed.blob()?;
                // An attestation is listed as an image for the platform unknown/unknown.
                let os = listed.platform.as_ref().and_then(|it| it.os.as_deref());
                if os == Some("unknown") || !self.is_new(&blob)? {
                    continue;
                } else if bundle.has(&blob) {
                    pending.push((blob, name.clone().or_else(|| listed.name())));
                } else {
                    // An engine saves the index of all platforms, with only those that it has pulled.
                    self.absent.get_or_insert(blob);
                }
            }
            let is_an_images = |it: &Descriptor| {
                it.media_type.as_deref().is_none_or(|it| CONFIG_TYPES.contains(&it))
            };
            let layers = listing.layers.unwrap_or_default();
            // A signature has the configuration of an image, and other things for layers.
            let is_tar =
                |it: &Descriptor| it.media_type.as_ref().is_none_or(|it| it.contains("tar"));
            if let Some(config) = listing.config.filter(is_an_images)
                && layers.iter().all(is_tar)
            {
                let layers = layers.iter().map(Descriptor::blob).collect::<io::Result<_>>()?;
                match config.blob()? {
                    blob if bundle.has(&blob) => self.add(bundle, name, &blob, layers)?,
                    blob => _ = self.absent.get_or_insert(blob),
                }
            }
        }
        Ok(())
    }

    fn read_docker_list(&mut self, bundle: &Bundle) -> io::Result<()> {
        for image in json::<Vec<DockerImage>>(bundle, DOCKER_LIST)? {
            let name = image.repo_tags.into_iter().flatten().next();
            self.add(bundle, name, &image.config, image.layers.unwrap_or_default())?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        bundle: &Bundle,
        name: Option<String>,
        config: &str,
        layers: Vec<String>,
    ) -> io::Result<()> {
        if layers.len() > limits::LAYERS {
            return Err(limits::past("512 layers in an image"));
        }
        // Manifests with one configuration differ only in how their layers are compressed.
        if self.is_new(config)? {
            self.images.push(Image { name, layers, config: json(bundle, config)? });
        }
        Ok(())
    }

    fn choose(mut self, cpu: Option<&str>) -> io::Result<Image> {
        let list = |words: BTreeSet<String>| Vec::from_iter(words).join(", ");
        let names: BTreeSet<_> = self.images.iter().filter_map(|it| it.name.clone()).collect();
        let platforms: BTreeSet<_> =
            self.images.iter().map(|it| it.config.platform.name()).collect();
        let several = |which: String| {
            fault(format!("it holds several images{which}, so save only the one to judge"))
        };
        if names.len() > 1 {
            return Err(several(format!(" ({})", list(names))));
        } else if platforms.is_empty() {
            let absent = self.absent.map(|blob| format!(", since {blob} is missing"));
            return Err(fault(format!("it holds no image{}", absent.unwrap_or_default())));
        }
        let cpu_of = |image: &Image| image.config.platform.cpu();
        let has = |cpu: &&str| self.images.iter().any(|it| cpu_of(it) == Some(cpu));
        let chosen = match cpu {
            Some(cpu) if platforms.len() > 1 || self.absent.is_some() => Some(cpu),
            _ => [env::consts::ARCH, "x86_64", "aarch64"].into_iter().find(has),
        };
        self.images.retain(|it| cpu_of(it).is_some() && cpu_of(it) == chosen);
        // Of the builds for a processor's levels, such as v2 and v3, the lowest runs everywhere.
        self.images.sort_by(|a, b| b.config.platform.variant.cmp(&a.config.platform.variant));
        let Some(image) = self.images.pop() else {
            let (wanted, has) = (chosen.unwrap_or("x86_64 or aarch64"), list(platforms));
            return Err(fault(format!("it has no image for Linux on {wanted}, only for {has}")));
        };
        if self.images.iter().any(|it| it.config.platform.variant == image.config.platform.variant)
        {
            return Err(several(String::new()));
        }
        Ok(image)
    }
}
