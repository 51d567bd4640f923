//! Tests `explain`, and the judging of a class's jars.

use std::path::{Path, PathBuf};

use super::ClassOrigin;
use crate::needs::tests::workshop::Workshop;

const ABSENT: &str = "cannot open shared object file: No such file or directory";

fn explain(message: &str) -> String {
    super::explain(&[message.to_owned()], None)
}

fn origin(jar: &Path, class_path: &[PathBuf]) -> ClassOrigin {
    let url = |path: &Path| format!("file:{}", path.display());
    ClassOrigin { url: url(jar), class_path: class_path.iter().map(|it| url(it)).collect() }
}

/// A jar of classes, with its library in a sibling, which needs one of a third jar.
fn split_project(shop: &Workshop, needs: &str) -> ClassOrigin {
    shop.write("A.class", "");
    shop.library("libjni.so", &format!("libbase.so {needs}"), "");
    shop.library("libbase.so", "", "");
    shop.library("libunrelated.so", "libunwanted.so", "");
    let classes = shop.jar("vision-api-1.jar", "A.class");
    let natives = shop.jar("vision-1-linux.jar", "libjni.so");
    let base = shop.jar("base-1.jar", "libbase.so libunrelated.so");
    origin(&classes, &[classes.clone(), natives.clone(), natives, base, shop.at("vision-gone.jar")])
}

#[test]
fn a_link_error_is_explained_with_or_without_its_file() {
    let shop = Workshop::new();
    let library = shop.library("libx.so", "libfirst.so libsecond.so", "");
    let message = format!("{}: libfirst.so: {ABSENT}", library.display());
    assert!(explain(&message).contains("missing  libsecond.so"));
    std::fs::remove_file(library).unwrap();
    assert!(explain(&message).contains("which package holds libfirst.so"));
    assert!(explain("no x in java.library.path: /lib").contains("-Djava.library.path"));
    assert_eq!(
        explain("'int a.B.c()'\n"),
        "'int a.B.c()'\ngpufacts cannot tell the cause from this message."
    );
}

#[test]
fn a_deleted_file_is_not_given_as_the_cause_of_another_fault() {
    for (said, advice) in [
        ("/lib64/libc.so.6: version `GLIBC_2.34' not found", "a newer distribution"),
        ("/gone/libx.so: undefined symbol: _ZN1a1bEv", "_GLIBCXX_USE_CXX11_ABI"),
        ("/gone/libx.so: failed to map segment from shared object", "noexec"),
        ("/gone/libx.so: wrong ELF class: ELFCLASS32", "word size"),
        ("/lib/liby.so: cannot allocate memory in static TLS block", "LD_PRELOAD"),
    ] {
        let text = explain(&format!("/gone/libx.so: {said}"));
        assert!(text.contains(advice) && !text.contains("does not exist"), "{text}");
    }
    assert!(explain("Can't load library: /gone/libx.so").ends_with("does not exist."));
}

#[test]
fn the_message_outweighs_a_file_that_shows_another_fault() {
    let shop = Workshop::new();
    let path = shop.library("libx.so", "libunwanted.so", "").display().to_string();
    for said in ["failed to map segment from shared object", "undefined symbol: gone_symbol"] {
        let text = explain(&format!("{path}: {path}: {said}"));
        assert!(!text.contains("libunwanted.so"), "{text}");
    }
}

#[test]
fn a_class_stands_for_its_projects_jars_which_see_the_others() {
    let shop = Workshop::new();
    let needs = split_project(&shop, "").needs(None).unwrap();
    assert_eq!((needs.loads, needs.libraries.len()), (true, 1), "{needs}");
}

#[test]
fn a_class_in_a_fat_jar_finds_its_siblings_there() {
    let shop = Workshop::new();
    split_project(&shop, "libfirst.so");
    let names = "vision-api-1.jar vision-1-linux.jar base-1.jar";
    let fat = shop.jar("vision.jar", names).display().to_string();
    for start in [format!("jar:file:{fat}!/"), format!("jar:nested:{fat}/!")] {
        let mut class_path: Vec<_> =
            names.split(' ').map(|name| format!("{start}{name}!/")).collect();
        class_path.push(format!("file:{fat}"));
        let needs = ClassOrigin { url: class_path[0].clone(), class_path }.needs(None).unwrap();
        let missing: Vec<&str> = needs.install.iter().map(|it| it.product.as_str()).collect();
        assert_eq!((needs.libraries.len(), missing), (1, vec!["libfirst.so"]), "{needs}");
    }
}

#[test]
fn a_classs_jars_say_what_the_message_leaves_out() {
    let shop = Workshop::new();
    let class = split_project(&shop, "libfirst.so libsecond.so");
    for message in [format!("/gone/libjni.so: libfirst.so: {ABSENT}"), "It failed".to_owned()] {
        let text = super::explain(&[message], Some(&class));
        assert!(text.contains("missing  libsecond.so") && !text.contains("libunwanted"), "{text}");
    }
    let of_another = format!("/gone/libother.so: libthird.so: {ABSENT}");
    let text = super::explain(&[of_another], Some(&class));
    assert!(text.contains("holds libthird.so") && !text.contains("libsecond"), "{text}");
}

#[test]
fn a_class_without_a_readable_jar_leaves_the_messages_advice() {
    let class = ClassOrigin { url: "jrt:/java.sql".to_owned(), class_path: Vec::new() };
    let text = super::explain(&[format!("/gone/libx.so: libfirst.so: {ABSENT}")], Some(&class));
    assert!(text.contains("holds libfirst.so") && text.contains("not a local jar"), "{text}");
}
