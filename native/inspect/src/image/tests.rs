//! Tests which files an image has, in each of its forms, and that a damaged one is refused.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::{fs, io};

use ::tar::EntryType;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use super::Root;
use super::samples::{Blobs, blob_name};
use crate::binary::samples::*;
use crate::binary::store::{Kind, Store, read_from};

/// A layer in which `a=text` is a file. See [`tar`] for the rest.
fn layer(entries: &[&str]) -> Vec<u8> {
    let entries = entries.iter().map(|entry| match entry.split_once('=') {
        Some((name, text)) if !entry.contains(" => ") => (name, text.as_bytes()),
        _ => (*entry, &[][..]),
    });
    tar(&entries.collect::<Vec<_>>())
}

fn open(path: &Path, cpu: Option<&str>) -> io::Result<Root> {
    Root::open(path, cpu, &|_, _, _| ())
}

fn text(root: &Root, path: &Path) -> io::Result<String> {
    let bytes = read_from(root, &root.resolve(path)?.0, &|_, _, _| (), |file| file.head(99))?;
    Ok(String::from_utf8(bytes).unwrap())
}

/// Each file of an image as `path=text`, also where a link leads to it.
fn files(image: &Path, cpu: Option<&str>) -> Result<Vec<String>, String> {
    let root = open(image, cpu).map_err(|error| error.to_string())?;
    let (mut found, mut pending) = (Vec::new(), vec![root.top().to_owned()]);
    while let Some(folder) = pending.pop() {
        for (name, kind) in root.children(&folder).unwrap() {
            let path = folder.join(name);
            if kind == Kind::Folder {
                pending.push(path);
            } else if let Ok(text) = text(&root, &path) {
                found.push(format!("{}={text}", path.strip_prefix(root.top()).unwrap().display()));
            }
        }
    }
    found.sort();
    Ok(found)
}

fn files_of_tar(bytes: &[u8], cpu: Option<&str>) -> Result<Vec<String>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    files(file.path(), cpu)
}

fn left_by(layers: &[&[&str]]) -> Vec<String> {
    let layers: Vec<_> = layers.iter().map(|entries| layer(entries)).collect();
    files_of_tar(&Blobs::layout(&layers, plain).tar(), None).unwrap()
}

#[track_caller]
fn assert_refused(blobs: &Blobs, expected: &str) {
    let error = files_of_tar(&blobs.tar(), None).unwrap_err();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn every_form_gives_the_same_files() {
    let layers = [layer(&["etc/a=1", "etc/b=1"]), layer(&[]), layer(&["./etc/b=2", "c -> etc/a"])];
    let expected = ["c=1", "etc/a=1", "etc/b=2"];
    for pack in PACKINGS {
        for blobs in [Blobs::layout(&layers, pack), Blobs::old_form(&layers, pack)] {
            let folder = tempfile::tempdir().unwrap();
            blobs.write_to(folder.path());
            assert_eq!(files(folder.path(), None).unwrap(), expected);
            for outer in PACKINGS {
                assert_eq!(files_of_tar(&outer(&blobs.tar()), None).unwrap(), expected);
            }
        }
        let export = pack(&layer(&["etc/a=1", "etc/b=2", "c => etc/a"]));
        assert_eq!(files_of_tar(&export, None).unwrap(), expected);
    }
    let web_server = layer(&["etc/", "manifest.json={}"]);
    assert_eq!(files_of_tar(&web_server, None).unwrap(), ["manifest.json={}"]);
}

#[test]
fn a_whiteout_hides_only_what_lower_layers_wrote() {
    let base = &["a/x=1", "a/b/y=1", "z=1"][..];
    assert_eq!(left_by(&[base, &["a/.wh.x", ".wh.z"]]), ["a/b/y=1"]);
    assert_eq!(left_by(&[base, &[".wh.a"], &["a/new=3"]]), ["a/new=3", "z=1"]);
    for upper in
        [["a/.wh..wh..opq", "a/b/n=2"], ["a/b/n=2", "a/.wh..wh..opq"], ["a/b/n=2", ".wh.a"]]
    {
        assert_eq!(left_by(&[base, &upper]), ["a/b/n=2", "z=1"]);
    }
    assert_eq!(left_by(&[base, &["a=2", "a/.wh.x", "z/", "z/n=2"]]), ["a=2", "z/n=2"]);
}

#[test]
fn a_hard_link_keeps_its_content_and_a_symbolic_link_follows_its_target() {
    let base = &["d/x=1", "hard => d/x", "soft -> /d/x", "l -> d"][..];
    let left = left_by(&[base, &["late => l/x", "d/x=2", "l/y=2"]]);
    assert_eq!(left, ["d/x=2", "d/y=2", "hard=1", "late=1", "soft=2"]);
    // A folder replaces a link, and what the link led to stays.
    assert_eq!(left_by(&[&["d/x=1", "l -> d"], &["l/", "l/.wh..wh..opq"]]), ["d/x=1"]);
    assert_refused(&Blobs::layout(&[layer(&["x => gone"])], plain), "its entry x ");
    assert_refused(&Blobs::layout(&[layer(&["l -> l", "l/x=1"])], plain), "its entry l/x ");
}

#[test]
fn nothing_leads_out_of_an_image() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("secret"), "outside").unwrap();
    let links = [("up", "../secret".into()), ("whole", at("secret")), ("top", "/".into())];
    fs::create_dir_all(at("plain/etc")).unwrap();
    fs::write(at("plain/secret"), "inside").unwrap();
    links.iter().for_each(|(name, target)| symlink(target, at("plain").join(name)).unwrap());
    let whole = format!("whole -> {}", at("secret").display());
    let entries = layer(&["etc/", "../secret=inside", "up -> ../secret", &whole, "top -> /"]);
    fs::write(at("saved.tar"), Blobs::layout(&[entries], gzip).tar()).unwrap();

    for name in ["plain", "saved.tar"] {
        let alias = format!("{name}-alias");
        symlink(name, at(&alias)).unwrap();
        for (given, spelled) in [(name, name), (name, &alias), (&alias, name)] {
            let root = open(&at(given), None).unwrap();
            for inner in ["up", "../secret", "etc/../../../secret", "top/../secret"] {
                assert_eq!(text(&root, &at(spelled).join(inner)).unwrap(), "inside", "{inner}");
            }
            assert!(text(&root, &at(spelled).join("whole")).is_err());
            assert_eq!(text(&root, &at("secret")).unwrap(), "outside");
        }
    }
}

#[test]
fn no_blob_is_taken_from_outside() {
    let (folder, only) = (tempfile::tempdir().unwrap(), layer(&["etc/a=1"]));
    let (image, outside) = (folder.path().join("image"), folder.path().join("layer.tar"));
    fs::write(&outside, &only).unwrap();
    Blobs::old_form(&[only], plain).write_to(&image);
    symlink(&outside, image.join("link")).unwrap();
    symlink("0/layer.tar", image.join("twice")).unwrap();
    for name in ["../layer.tar", outside.to_str().unwrap(), "link", "twice"] {
        let list = json!([{"Config": "config.json", "Layers": [name]}]);
        fs::write(image.join("manifest.json"), list.to_string()).unwrap();
        assert_eq!(files(&image, None).is_ok(), name == "twice", "{name}");
    }
    assert_refused(&Blobs::default().listing(&[json!({"digest": "sha256:../../x"})]), "no SHA-256");
}

#[test]
fn an_index_gives_the_platform_that_is_asked_for() {
    let mut blobs = Blobs::default();
    let mut listed = Vec::from(
        ["amd64", "arm64", "s390x"]
            .map(|it| blobs.image(it, &[layer(&[&format!("cpu={it}")])], gzip)),
    );
    let mut attestation = blobs.add("oci.image.manifest.v1+json", "never read");
    attestation["platform"] = json!({"os": "unknown", "architecture": "unknown"});
    listed.extend([attestation, Blobs::default().add("oci.image.manifest.v1+json", "not pulled")]);
    let with = |listed: &[_]| {
        let mut blobs = blobs.clone();
        let index = blobs.add("oci.image.index.v1+json", json!({"manifests": listed}).to_string());
        blobs.listing(&[index]).tar()
    };
    assert_eq!(files_of_tar(&with(&listed), Some("x86_64")).unwrap(), ["cpu=amd64"]);
    assert_eq!(files_of_tar(&with(&listed), Some("aarch64")).unwrap(), ["cpu=arm64"]);
    assert_eq!(files_of_tar(&with(&listed[1..]), None).unwrap(), ["cpu=arm64"]);
    let refusal = files_of_tar(&with(&listed[1..]), Some("x86_64")).unwrap_err();
    assert!(refusal.ends_with("on x86_64, only for linux/arm64, linux/s390x"), "{refusal}");
}

#[test]
fn several_images_are_refused_and_several_tags_are_not() {
    let mut blobs = Blobs::default();
    let [one, two] = ["a=1", "a=2"].map(|it| blobs.image("amd64", &[layer(&[it])], plain));
    let tagged = |image: &serde_json::Value, tag| json!({"digest": image["digest"], "annotations": {"org.opencontainers.image.ref.name": tag}});
    let same = blobs.clone().listing(&[tagged(&one, "1"), tagged(&one, "latest")]);
    assert_eq!(files_of_tar(&same.tar(), None).unwrap(), ["a=1"]);
    assert_refused(
        &blobs.clone().listing(&[tagged(&one, "1"), tagged(&two, "2")]),
        "images (1, 2)",
    );
    assert_refused(&blobs.listing(&[one, two]), "several images");
}

#[test]
fn a_layer_that_is_missing_cut_off_or_replaced_is_refused_by_name() {
    let whole = layer(&["etc/a=1", "etc/b=1"]);
    for pack in PACKINGS {
        let (mut blobs, name) =
            (Blobs::layout(std::slice::from_ref(&whole), pack), blob_name(&pack(&whole)));
        let half = pack(&whole)[..pack(&whole).len() / 2].to_vec();
        for bytes in [Vec::new(), half, pack(&whole[..2048]), pack(&layer(&["etc/a=2", "etc/b=1"]))]
        {
            blobs.0.insert(name.clone(), bytes);
            assert_refused(&blobs, &format!("{name}: cut off"));
        }
        blobs.0.remove(&name);
        assert_refused(&blobs, &name);
        // A layer that was made without its end is whole.
        let unmarked = Blobs::layout(&[whole[..1537].to_vec()], pack);
        assert_eq!(files_of_tar(&unmarked.tar(), None).unwrap(), ["etc/a=1"]);
    }
    assert!(files_of_tar(&whole[..2048], None).unwrap_err().contains("cut off"));
}

#[test]
fn a_bomb_is_refused_before_it_is_unpacked() {
    let bomb = header(EntryType::Regular, "zeros", 1 << 40).as_bytes().to_vec();
    assert_refused(&Blobs::layout(&[bomb], gzip), "100 times its size");
    assert_refused(&Blobs::layout(&vec![Vec::new(); 513], plain), "512 layers");
}

/// What layers leave, by the specification's plain words: first a layer's whiteouts, then its files.
fn left_in_a_model(layers: &[Vec<String>]) -> Vec<String> {
    let mut left = BTreeMap::new();
    for (number, entries) in layers.iter().enumerate() {
        for (folder, name) in entries.iter().filter_map(|it| it.split_once(".wh.")) {
            let hidden = format!("{folder}{}", name.trim_start_matches(".wh..opq"));
            left.retain(|path: &String, _| !path.starts_with(&hidden));
        }
        left.extend(
            entries.iter().filter(|it| !it.contains(".wh.")).map(|it| (it.clone(), number)),
        );
    }
    left.iter().map(|(path, number)| format!("{path}={number}")).collect()
}

fn any_entry() -> impl Strategy<Value = String> {
    let names = select(&["x", "y", "x", "y", ".wh.x", ".wh.a", ".wh..wh..opq"][..]);
    (vec(select(&["a/", "b/"][..]), 0..3), names)
        .prop_map(|(folders, name)| folders.concat() + name)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, ..crate::seeded() })]

    #[test]
    fn the_order_within_a_layer_does_not_matter_to_whiteouts(layers in vec(vec(any_entry(), 0..8), 1..4)) {
        let written = layers.iter().enumerate().map(|(number, entries)| {
            let text = number.to_string();
            tar(&entries.iter().map(|name| (name, text.as_bytes())).collect::<Vec<_>>())
        });
        let image = Blobs::layout(&written.collect::<Vec<_>>(), plain).tar();
        prop_assert_eq!(files_of_tar(&image, None).unwrap(), left_in_a_model(&layers));
    }

    #[test]
    fn a_flipped_bit_in_any_blob_changes_no_file(pack in select(&PACKINGS[..]), blob: Index, at: Index, bit in 0..8) {
        let mut blobs = Blobs::layout(&[layer(&["a=1", "b=1"]), layer(&[".wh.a"])], pack);
        let blob = blob.index(blobs.0.len());
        *at.get_mut(blobs.0.values_mut().nth(blob).unwrap()) ^= 1u8 << bit;
        if let Ok(found) = files_of_tar(&blobs.tar(), None) {
            prop_assert_eq!(found, ["b=1"]);
        }
    }
}
