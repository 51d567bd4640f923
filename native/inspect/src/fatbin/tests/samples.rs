//! Small files of each format. The Java tests cover what NVIDIA's own tools make.

use std::io::Write;

pub(super) use crate::binary::samples::jar;
use crate::fatbin::container::SIGNATURE;

pub(super) fn put(bytes: &mut [u8], at: usize, width: usize, value: u64) {
    bytes[at..at + width].copy_from_slice(&value.to_le_bytes()[..width]);
}

/// An entry from a description such as `sm_90a`, `compute_80@8.4`, `sm_80+zstd` or `sm_80+empty`.
fn entry(description: &str) -> Vec<u8> {
    let (description, option) = description.split_once('+').unwrap_or((description, ""));
    let (name, version) = description.split_once('@').unwrap_or((description, "1.7"));
    let (kind, target) = name.split_once('_').unwrap();
    let (major, minor) = version.split_once('.').unwrap();
    let kinds = [("compute", 1), ("sm", 2), ("lto", 8), ("tile", 0x80)];
    let suffix =
        [('a', 0x10_0000), ('f', 0x20_0000)].into_iter().find(|(c, _)| target.ends_with(*c));

    let mut bytes = vec![0; 64];
    put(&mut bytes, 0, 2, kinds.into_iter().find(|(name, _)| *name == kind).unwrap().1);
    put(&mut bytes, 4, 4, 64);
    put(&mut bytes, 8, 8, 8);
    put(&mut bytes, 24, 2, minor.parse().unwrap());
    put(&mut bytes, 26, 2, major.parse().unwrap());
    put(&mut bytes, 28, 4, target.trim_end_matches(['a', 'f']).parse().unwrap());
    let compression = if option == "zstd" { 0x8000 } else { 0x2000 };
    put(&mut bytes, 40, 8, 0x11 | compression | suffix.map_or(0, |(_, flag)| flag));
    put(&mut bytes, 56, 8, if option == "empty" { 1400 } else { 3000 });
    bytes.extend(b"\x28\xb5\x2f\xfd....");
    bytes
}

fn container(entries: Vec<u8>) -> Vec<u8> {
    [&SIGNATURE[..], &(entries.len() as u64).to_le_bytes(), &entries].concat()
}

/// Containers, which `|` separates, of entries, which spaces separate.
pub(crate) fn fatbin(description: &str) -> Vec<u8> {
    let one = |entries: &str| container(entries.split_whitespace().flat_map(entry).collect());
    description.split('|').flat_map(one).collect()
}

/// A container with one group, as `--concat` makes it.
pub(super) fn grouped(members: &str) -> Vec<u8> {
    let mut group = vec![0; 72];
    for member in members.split(' ') {
        let mut header = entry(member)[..64].to_vec();
        put(&mut header, 8, 8, 3000);
        group.extend(header);
    }
    let size = group.len() as u64;
    put(&mut group, 0, 2, 0x100);
    put(&mut group, 4, 4, size);
    put(&mut group, 64, 4, (size - 72) / 64);
    container(group)
}

/// An ELF file with addresses of `word` bytes, and its section table last.
pub(super) fn elf_of_width(word: usize, sections: &[(&str, &[u8])]) -> Vec<u8> {
    let names: String = sections.iter().map(|(name, _)| format!("{name}\0")).collect();
    let names = format!("\0{names}");
    let (mut file, size) = (vec![0; 64], 16 + 6 * word);
    let (mut table, mut name_offset) = (vec![0; size], 1);
    for (name, content) in sections.iter().chain([&("", names.as_bytes())]) {
        let mut header = vec![0; size];
        put(&mut header, 0, 4, if name.is_empty() { 0 } else { name_offset });
        put(&mut header, 4, 4, 1);
        put(&mut header, 8 + 2 * word, word, file.len() as u64);
        put(&mut header, 8 + 3 * word, word, content.len() as u64);
        table.extend(header);
        file.extend(*content);
        name_offset += name.len() as u64 + 1;
    }
    let (table_offset, count) = (file.len() as u64, sections.len() as u64 + 2);
    file[..6].copy_from_slice(&[0x7f, b'E', b'L', b'F', word as u8 / 4, 1]);
    put(&mut file, 24 + 2 * word, word, table_offset);
    put(&mut file, 34 + 3 * word, 6, size as u64 | count << 16 | (count - 1) << 32);
    [file, table].concat()
}

pub(super) fn elf(sections: &[(&str, &[u8])]) -> Vec<u8> {
    elf_of_width(8, sections)
}

pub(super) fn shared_library(description: &str) -> Vec<u8> {
    elf(&[(".text", b"host code"), (".nv_fatbin", &fatbin(description))])
}

pub(super) fn with_rdc(linked: &str, inputs: &str) -> Vec<u8> {
    elf(&[(".nv_fatbin", &fatbin(linked)), ("__nv_relfatbin", &fatbin(inputs))])
}

pub(crate) fn dll(description: &str) -> Vec<u8> {
    let (mut file, code) = (vec![0; 128], fatbin(description));
    file[..2].copy_from_slice(b"MZ");
    put(&mut file, 60, 4, 64);
    file[64..72].copy_from_slice(b"PE\0\0\x64\x86\x01\0");
    file[88..96].copy_from_slice(b".nv_fatb");
    put(&mut file, 96, 4, code.len() as u64);
    put(&mut file, 104, 4, code.len() as u64 + 4);
    put(&mut file, 108, 4, 128);
    [&file[..], &code, b"junk"].concat()
}

pub(super) fn static_library(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = b"!<arch>\n".to_vec();
    for (name, content) in members {
        writeln!(file, "{name:48}{:<10}`", content.len()).unwrap();
        file.extend(*content);
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}

/// Bytes that deflate to a mix of literals and references.
pub(super) fn filler(len: usize) -> Vec<u8> {
    (0..len as u64)
        .map(|at| ((at / 3 % 20_011).wrapping_mul(at >> 15 | 0x9e37_79b9) >> 9) as u8)
        .collect()
}
