//! Reads what an installed `nvidia.ko` says of itself.

use std::io;
use std::path::Path;

use gpufacts_model::cards::ModuleKind;
use gpufacts_model::machine::ModuleFile;

use crate::binary::elf::Elf;
use crate::binary::span::Span;
use crate::binary::store::with_file;

const SIGNATURE: &[u8; 28] = b"~Module signature appended~\n";

/// The most bytes to read of `.modinfo`. The open module's also lists its parameters, and is about
/// 10 KiB.
const LARGEST_MODINFO: usize = 256 << 10;

/// Reads a module's release, kind and signature. A compressed module cannot be read.
pub fn read_kernel_module(file: &Path) -> Option<ModuleFile> {
    with_file(file, read_module).ok().flatten()
}

fn read_module(whole: Span) -> io::Result<Option<ModuleFile>> {
    let Some(elf) = Elf::open(whole)? else { return Ok(None) };
    let section = elf.sections(&[".modinfo"], &mut |_| {})?.pop();
    let lines =
        section.map(|(_, span)| span.head(LARGEST_MODINFO)).transpose()?.unwrap_or_default();
    let lines = String::from_utf8_lossy(&lines);
    let value = |key| lines.split('\0').find_map(|line| line.strip_prefix(key));
    let kind_of = |licence| if licence == "NVIDIA" { ModuleKind::Closed } else { ModuleKind::Open };
    let end = whole.array(whole.len.saturating_sub(SIGNATURE.len() as u64), "the module's end")?;
    Ok(Some(ModuleFile {
        release: value("version=").and_then(|text| text.parse().ok()),
        kind: value("license=").map(kind_of),
        is_signed: Some(end == *SIGNATURE),
        ..ModuleFile::default()
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An ELF file with a null section, the sections' names and `.modinfo`.
    fn module(modinfo: &str) -> Vec<u8> {
        let names = b"\0.modinfo\0";
        let mut bytes = vec![0; 4 * 64];
        let mut put = |at: usize, value: &[u8]| bytes[at..at + value.len()].copy_from_slice(value);
        put(0, b"\x7fELF\x02\x01\x01");
        put(40, &[64]);
        put(58, &[64, 0, 3, 0, 1]);
        for (header, name, start, size) in [(128, 0, 0, 10), (192, 1, 10, modinfo.len() as u8)] {
            put(header, &[name, 0, 0, 0, 1]);
            put(header + 24, &[start, 1]);
            put(header + 32, &[size]);
        }
        [&bytes, &names[..], modinfo.as_bytes()].concat()
    }

    #[test]
    fn a_plain_module_gives_its_release_kind_and_signature() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let described = |bytes: Vec<u8>| {
            std::fs::write(&path, bytes).unwrap();
            let file = read_kernel_module(&path).unwrap();
            (file.release.unwrap().to_string(), file.kind.unwrap(), file.is_signed.unwrap())
        };
        let closed = module("srcversion=1\0version=595.71.05\0license=NVIDIA\0");
        assert_eq!(described(closed), ("595.71.05".into(), ModuleKind::Closed, false));
        let open = [module("license=Dual MIT/GPL\0version=580.65.06\0"), SIGNATURE.into()].concat();
        assert_eq!(described(open), ("580.65.06".into(), ModuleKind::Open, true));
    }
}
