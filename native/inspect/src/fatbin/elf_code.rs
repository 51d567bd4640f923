//! Finds the GPU code in an ELF library, program or object file.

use std::io;

use super::container::{Container, Reader, SIGNATURE};
use super::cubin;
use super::library::{Collector, LINKAGES, Linkage, SECTION_NAMES};
use crate::binary::elf::{EM_CUDA, Elf};
use crate::binary::span::Span;

/// The section that points to each container which the file hands to CUDA as it loads.
const REGISTERED: &str = ".nvFatBinSegment";

/// Collects the GPU code of an ELF file, which may itself be a cubin.
pub(super) fn read(file: Span, code: &mut Collector) -> io::Result<()> {
    let Some(elf) = Elf::open(file)? else { return Ok(()) };
    if elf.machine() == EM_CUDA {
        let cubin = cubin::read(file)?;
        return code.add(Linkage::Linked, Container::single(cubin.target()?, cubin.toolkit));
    }
    if elf.section_table_offset() == 0 {
        code.has_unlisted_code |= file.find(SIGNATURE, 0)?.is_some();
        return Ok(());
    }
    // A cut-off file is refused before any of it is inflated.
    file.part(elf.section_table_offset(), 0, "the ELF section table")?;
    let mut reader = Reader::reading_ahead(file)?;
    let [linked, relocatable] = SECTION_NAMES;
    let found = elf.sections(&[linked, relocatable, ".dynstr", REGISTERED], &mut |_| ())?;
    let [strings, registered] = [2, 3];
    if !found.iter().any(|&(name, _)| name < LINKAGES.len()) {
        code.has_unlisted_code |= found.iter().any(|&(name, _)| name == registered);
        return Ok(());
    }
    for (name, content) in found {
        match LINKAGES.get(name) {
            Some(&linkage) => reader.each(content, &mut |found| code.add(linkage, found))?,
            None if name == strings => code.needs_toolkit(runtime_major(content)?),
            None => {}
        }
    }
    Ok(())
}

/// The major of the shared CUDA runtime among a file's dynamic strings, or 0.
fn runtime_major(strings: Span) -> io::Result<u32> {
    const NAME: &[u8] = b"\0libcudart.so.";
    let Some(offset) = strings.find(NAME, 0)? else { return Ok(0) };
    let version = strings.after(offset + NAME.len() as u64).head(2)?;
    let digits = version.iter().map_while(|&byte| char::from(byte).to_digit(10));
    Ok(digits.fold(0, |major, digit| major * 10 + digit))
}
