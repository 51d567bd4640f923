//! Tests the rules for DLLs on files that the tests write byte by byte, so that they run on any
//! system.

use std::path::PathBuf;
use std::{fs, io};

use proptest::prelude::*;
use tempfile::TempDir;

use super::*;
use crate::Judge;
use crate::binary::pe::{Header, Import};
use crate::binary::span::Span;
use crate::needs::{Needs, Setting, Status, System};

/// The address of the one section, which follows 512 bytes of headers.
const BASE: usize = 0x1000;

/// An import is written `a.dll f g`, with `?` in front if it is delay-loaded.
#[derive(Default, Clone, Copy)]
struct Spec<'all> {
    imports: &'all [&'all str],
    exports: &'all [&'all str],
    minor: Option<u8>,
}

fn importing<'all>(imports: &'all [&'all str]) -> Spec<'all> {
    Spec { imports, ..Spec::default() }
}

fn words(values: &[usize]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u32).to_le_bytes()).collect()
}

impl Spec<'_> {
    fn bytes(self) -> Vec<u8> {
        let mut section = Vec::new();
        let mut add = |bytes: &[u8]| {
            section.extend([bytes, &[0; 32]].concat());
            BASE + section.len() - bytes.len() - 32
        };
        let (mut records, mut delayed) = (Vec::new(), Vec::new());
        for import in self.imports {
            let mut names = import.trim_start_matches('?').split(' ');
            let dll = add(names.next().unwrap().as_bytes());
            let list: Vec<_> =
                names.flat_map(|it| [add(format!("\0\0{it}").as_bytes()), 0]).collect();
            let list = add(&words(&list));
            match import.starts_with('?') {
                true => delayed.extend([1, dll, 0, 0, list, 0, 0, 0]),
                false => records.extend([list, 0, 0, dll, list]),
            }
        }
        let names: Vec<_> = self.exports.iter().map(|name| add(name.as_bytes())).collect();
        let names = [0, 0, 0, 0, 0, 0, names.len(), 0, add(&words(&names))];
        let version = |minor| add(&[0xbd, 4, 0xef, 0xfe, 0, 0, 1, 0, minor, 0, 14, 0]);
        let resources = self.minor.map_or(0, version);
        let tables = [add(&words(&names)), 0, add(&words(&records)), 0, resources];
        let delayed = add(&words(&delayed));

        let mut file = vec![0; 512];
        let mut set = |at: usize, bytes: &[u8]| file[at..at + bytes.len()].copy_from_slice(bytes);
        set(0, b"MZ");
        set(60, b"\x40\0\0\0PE\0\0\x64\x86\x01");
        set(84, b"\xf0\0\x22\x20\x0b\x02");
        set(196, &words(&[16]));
        set(200, &words(&tables));
        set(200 + 13 * 8, &words(&[delayed]));
        set(336, &words(&[section.len(), BASE, section.len(), 512]));
        [file, section].concat()
    }
}

/// A machine with the folders `jdk`, `system` and `path`, searched in that order.
struct Windows(TempDir);

impl Windows {
    fn with(files: &[(&str, Spec)]) -> Self {
        let windows = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, spec)| windows.write(name, &spec.bytes()));
        windows
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), bytes).unwrap();
    }

    /// Judges `app/top.dll`.
    fn judge(&self, imports: &[&str], with: &[&str]) -> Needs {
        self.write("app/top.dll", &importing(imports).bytes());
        let mut places = Places::default();
        (places.program, places.system) = (Some(self.at("jdk")), self.at("system"));
        places.rest = vec![self.at("path")];
        places.schema = Some("api-ms-win-crt-heap-l1-1-0".bytes().flat_map(|it| [it, 0]).collect());
        let with: Vec<_> = with.iter().map(|name| self.at(name)).collect();
        let (system, setting) =
            (System::Windows(Box::new(places)), Setting { with, ..Setting::default() });
        let judge = Judge::on(Some(system), &setting, &|_, _, _| ()).unwrap();
        judge.needs(&[self.at("app/top.dll")], &|_, _, _| ()).unwrap()
    }
}

fn statuses(needs: &Needs) -> Vec<(&str, Status)> {
    needs.libraries[0].needs.iter().map(|need| (need.name.as_str(), need.status)).collect()
}

#[test]
fn the_closure_ignores_case_and_ends_at_a_cycle() {
    let windows = Windows::with(&[
        ("system/A.DLL", importing(&["b.dll", "TOP.dll"])),
        ("path/b.dll", importing(&["a.dll", "gone.dll"])),
    ]);
    let needs = windows.judge(&["a.dll"], &[]);
    let expected =
        [("a.dll", Status::Found), ("b.dll", Status::Found), ("gone.dll", Status::Missing)];
    assert_eq!((statuses(&needs), needs.loads), (expected.to_vec(), false));
}

#[test]
fn only_the_api_sets_of_this_windows_are_found() {
    let needs = Windows::with(&[])
        .judge(&["API-MS-Win-crt-heap-l1-1-3.dll free", "api-ms-win-new-l1-1-0.dll"], &[]);
    assert!(matches!(statuses(&needs)[..], [(_, Status::Found), (_, Status::Missing)]));
}

#[test]
fn a_delay_loaded_dll_blocks_only_if_something_also_needs_it_at_once() {
    let windows = Windows::with(&[("path/a.dll", importing(&["zlibwapi.dll"]))]);
    let needs = windows.judge(&["?a.dll"], &[]);
    assert!(needs.loads && needs.install.is_empty());
    assert!(needs.to_string().contains("cuDNN 8 needs this build of zlib"), "{needs}");
    assert!(!windows.judge(&["?zlibwapi.dll", "a.dll"], &[]).loads);
}

#[test]
fn a_dll_beside_its_importer_counts_only_if_it_is_loaded_first() {
    let windows = Windows::with(&[("app/a.dll", Spec::default())]);
    assert!(windows.judge(&["a.dll"], &[]).install[0].remedy.contains("does not look beside"));
    assert_eq!(statuses(&windows.judge(&["a.dll"], &["app/a.dll"])), [("a.dll", Status::Bundled)]);
}

#[test]
fn the_jdks_old_runtime_wins_and_is_too_old_only_for_the_new_mutex() {
    let runtime = |minor| Spec {
        exports: &["_Mtx_lock", "_Mtx_init_in_situ"],
        minor: Some(minor),
        imports: &[],
    };
    let mut files = vec![("system/msvcp140.dll", runtime(44)), ("app/msvcp140.dll", runtime(44))];
    assert!(Windows::with(&files).judge(&["MSVCP140.dll _Mtx_lock"], &[]).loads);
    files.push(("jdk/msvcp140.dll", runtime(29)));
    let windows = Windows::with(&files);
    assert!(windows.judge(&["MSVCP140.dll _Mtx_lock _Mtx_init_in_situ"], &[]).loads);
    for import in ["MSVCP140.dll _Mtx_lock", "MSVCP140.dll newer"] {
        let needs = windows.judge(&[import], &["app/msvcp140.dll"]);
        assert_eq!(statuses(&needs), [("MSVCP140.dll", Status::TooOld)]);
        assert!(needs.install[0].remedy.contains("the JDK's own copy"), "{needs}");
    }
}

#[test]
fn a_damaged_dll_ends_the_search_and_a_32_bit_one_does_not() {
    let windows = Windows::with(&[("path/a.dll", Spec::default())]);
    let mut bytes = Spec::default().bytes();
    windows.write("system/a.dll", &bytes[..600]);
    assert_eq!(statuses(&windows.judge(&["a.dll"], &[])), [("a.dll", Status::Broken)]);
    bytes[68..70].copy_from_slice(b"\x4c\x01");
    windows.write("system/a.dll", &bytes);
    assert!(windows.judge(&["a.dll"], &[]).loads);
}

#[test]
fn missing_dlls_are_summed_up_by_product_for_the_builds_cuda() {
    let imports = [
        "cublasLt64_11.dll",
        "curand64_10.dll",
        "cudnn64_8.dll",
        "VCRUNTIME140_1.dll",
        "MSVCP140.dll",
    ];
    let needs = Windows::with(&[]).judge(&imports, &[]);
    let products: Vec<_> = needs.install.iter().map(|it| it.product.as_str()).collect();
    assert_eq!(products, ["CUDA 11", "cuDNN 8", "the Visual C++ runtime"]);
    assert!(needs.install[0].remedy.contains("pip install nvidia-cublas-cu11 nvidia-curand-cu11`"));
}

fn read(bytes: &[u8]) -> io::Result<Option<Linkage>> {
    let file = Span::new(&bytes, bytes.len() as u64);
    Header::read(file)?.map(|header| Linkage::read(file, &header)).transpose()
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_was_written_is_read_back(line in "\\??[a-z]{1,9}\\.dll( [a-z]{1,9}){0,4}", export in "[A-Z]{1,9}", minor: u8) {
        let spec = Spec { imports: &[&line], exports: &[&export], minor: Some(minor) };
        let linkage = read(&spec.bytes()).unwrap().unwrap();
        let mut names = line.trim_start_matches('?').split(' ').map(str::to_owned);
        let (dll, is_delayed) = (names.next().unwrap(), line.starts_with('?'));
        prop_assert_eq!(&linkage.imports, &[Import { dll, is_delayed, functions: names.collect() }]);
        prop_assert!(linkage.exports(&export) && !linkage.exports("other"));
        prop_assert_eq!(linkage.version, Some((14, minor.into())));
    }

    #[test]
    fn a_cut_file_is_refused_and_a_changed_one_takes_no_more_memory_than_its_size_allows(
        cut in 88..900usize,
        changes in prop::collection::vec((60..900usize, any::<u8>()), 1..8),
    ) {
        let mut bytes = Spec { imports: &["a.dll f g", "?b.dll h"], exports: &["e"], minor: Some(1) }.bytes();
        prop_assert!(read(&bytes[..cut]).is_err());
        changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        if let Ok(Some(linkage)) = read(&bytes) {
            prop_assert!(linkage.bytes < (bytes.len() * bytes.len()) as u64);
        }
    }
}

#[test]
fn an_old_driver_is_not_called_missing_and_a_delayed_name_stays_text() {
    let windows = Windows::with(&[("system/nvcuda.dll", Spec::default())]);
    let text = windows.judge(&["nvcuda.dll cuNew", "?a\x1b[2J.dll"], &[]).to_string();
    assert!(text.contains("newer NVIDIA driver") && !text.contains("Only the driver"), "{text}");
    assert!(!text.contains('\x1b'), "{text}");
}
