//! Which undefined symbols are a fault, and what the JVM brings.

use super::*;

fn calling(shop: &Workshop, output: &str, symbol: &str, flags: &str) -> PathBuf {
    shop.coded(output, &format!("void {symbol}(); void caller() {{ {symbol}(); }}"), flags)
}

/// An image with a JVM that has loaded a libstdc++ of this version, or with no JVM.
fn image(shop: &Workshop, version: Option<&str>) -> Setting {
    shop.library("image/usr/lib64/libc.so.6", "", "");
    if let Some(version) = version {
        shop.versioned("image/usr/lib64/libstdc++.so.6", version, "unused.so", version);
        shop.library(
            "image/opt/java/21/bin/java",
            "",
            "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib",
        );
        shop.coded("image/opt/java/21/lib/libjawt.so", "void JAWT_GetAWT() {}", "");
        let jvm = "image/opt/java/21/lib/server/libjvm.so";
        shop.coded(jvm, "void JVM_Real() {}", "image/usr/lib64/libstdc++.so.6");
    }
    Setting { root: Some(shop.at("image")), ..plain() }
}

#[test]
fn a_symbol_that_nothing_defines_fails_even_if_it_is_bound_at_the_first_call() {
    let shop = Workshop::new();
    shop.coded("libdep.so", "void older() {}", "");
    for style in ["gnu", "sysv"] {
        let flags = format!("libdep.so -Wl,-rpath,$ORIGIN,--hash-style={style}");
        let answer = needs(calling(&shop, "libx.so", "newer", &flags));
        assert!(
            !answer.loads && answer.obstacle().unwrap().contains("the symbol newer"),
            "{answer}"
        );
        assert!(needs(calling(&shop, "libx.so", "older", &flags)).loads);
    }
}

#[test]
fn weak_symbols_an_interpreters_and_those_of_the_jvms_libm_are_no_fault() {
    let shop = Workshop::new();
    let weak = "__attribute__((weak)) void maybe(); void f() { maybe(); }";
    assert!(needs(shop.coded("libweak.so", weak, "")).loads);
    for symbol in ["PyLong_FromLong", "JNI_GetCreatedJavaVMs", "lgamma"] {
        assert!(needs(calling(&shop, "libx.so", symbol, "-fno-builtin")).loads, "{symbol}");
    }
}

#[test]
fn another_library_of_the_application_may_define_it_but_not_a_second_copy() {
    let shop = Workshop::new();
    shop.coded("libshared.so", "void Provider_GetHost() {}", "");
    let provider = calling(&shop, "libprovider.so", "Provider_GetHost", "");
    assert!(
        needs(shop.jar("a.jar", "libprovider.so libshared.so")).loads && !needs(provider).loads
    );

    shop.coded("lib/libdep.so", "void older() {}", "");
    shop.coded("lib/new/libdep.so", "void newer() {}", "");
    calling(&shop, "lib/libx.so", "newer", "lib/libdep.so -Wl,-rpath,$ORIGIN");
    assert!(!needs(shop.at("lib")).loads);
}

#[test]
fn an_image_gets_the_drivers_symbols_with_the_driver() {
    let shop = Workshop::new();
    shop.library("libcuda.so.1", "", "");
    let loads = |symbol| {
        try_needs(&image(&shop, None), calling(&shop, "libx.so", symbol, "libcuda.so.1"))
            .unwrap()
            .loads
    };
    assert!(loads("cuInit") && !loads("other"));
}

#[test]
fn the_images_jvm_has_its_own_symbols_and_libraries_and_its_libstdcxx_wins() {
    let shop = Workshop::new();
    shop.versioned("new/libstdc++.so.6", "GLIBCXX_3.4.30", "unused.so", "GLIBCXX_3.4.30");
    let modern = calling(&shop, "libx.so", "f", "new/libstdc++.so.6 -Wl,-rpath,$ORIGIN/new");
    let made_up = calling(&shop, "liby.so", "JVM_MadeUp", "");
    let loads = |setting: &Setting, library: &PathBuf| try_needs(setting, library).unwrap().loads;
    let bare = image(&shop, None);
    assert!(loads(&bare, &modern) && loads(&bare, &made_up));

    let with_jvm = image(&shop, Some("GLIBCXX_3.4.19"));
    assert!(!loads(&with_jvm, &modern) && !loads(&with_jvm, &made_up));
    assert!(loads(&with_jvm, &calling(&shop, "libz.so", "JVM_Real", "")));
    assert!(loads(
        &with_jvm,
        &calling(&shop, "libz.so", "JAWT_GetAWT", "image/opt/java/21/lib/libjawt.so")
    ));
}

#[test]
fn a_version_of_the_jdks_own_library_does_not_make_a_build_one_for_solaris() {
    let shop = Workshop::new();
    shop.write("map", "SUNWprivate_1.1 { JAWT_GetAWT; };");
    shop.coded("jdk8/libjawt.so", "void JAWT_GetAWT() {}", "-Wl,--version-script=map");
    let library = calling(&shop, "liblwjgl.so", "JAWT_GetAWT", "jdk8/libjawt.so");
    assert!(try_needs(&image(&shop, None), &library).unwrap().loads);
    // The loader ends the process if that JDK's library has no table of versions.
    let text = try_needs(&image(&shop, Some("V")), library).unwrap().to_string();
    assert!(text.contains("too old  libjawt.so") && text.contains("SUNWprivate_1.1"), "{text}");
}

#[test]
fn the_cache_gives_one_path_even_if_that_file_has_gone() {
    let shop = Workshop::new();
    let setting = image(&shop, None);
    let strings = b"libdep.so\0/a/libdep.so\0/b/libdep.so\0";
    let flags = if cfg!(target_arch = "aarch64") { 0xa03 } else { 0x303 };
    let words = [2, 0, 0, 0, 0, 0, 0, flags, 96, 106, 0, 0, 0, flags, 96, 119, 0, 0, 0u32];
    let table: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    shop.write("image/etc/ld.so.cache", [b"glibc-ld.so.cache1.1", &table[..], strings].concat());
    let library = shop.library("libx.so", "libdep.so", "");
    shop.library("image/b/libdep.so", "", "");
    assert!(!try_needs(&setting, &library).unwrap().loads);
    shop.library("image/a/libdep.so", "", "");
    assert!(try_needs(&setting, library).unwrap().loads);
}

#[test]
fn a_row_excuses_only_its_own_librarys_symbols() {
    let shop = Workshop::new();
    let source = "void cvFontQt(void); void f(void) { cvFontQt(); }";
    assert!(needs(shop.coded("libjniopencv_highgui.so", source, "")).loads);
    assert!(!needs(shop.coded("libother.so", source, "")).loads);
}
