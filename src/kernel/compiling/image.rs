//! Checks and reads compiled code: cubin, fatbin and PTX. The driver takes no length, and would read past a cut.

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};

use super::source::{HEAD, SOURCE_LIMIT, decode};
use crate::types::{Result, ensure, error};

/// For a file of compiled code.
pub(in crate::kernel) const IMAGE_LIMIT: u64 = 1 << 30;

const FATBIN_MAGIC: [u8; 4] = 0xba55_ed50u32.to_le_bytes();
const EM_CUDA: u16 = 190;
/// In a symbol's `st_other`: the function is a kernel.
const ENTRY: u8 = 0x10;

#[derive(Default)]
pub(in crate::kernel) struct Symbols {
    pub(in crate::kernel) kernels: Vec<String>,
    pub(in crate::kernel) variables: Vec<String>,
}

fn is_binary(image: &[u8]) -> bool {
    image.starts_with(&elf::ELFMAG) || image.starts_with(&FATBIN_MAGIC)
}

/// Whether this is compiled code, or the start of some, rather than C++.
pub(in crate::kernel) fn is_compiled(bytes: &[u8]) -> bool {
    is_binary(bytes) || decode(&bytes[..bytes.len().min(HEAD)]).is_ok_and(|text| is_ptx(&text))
}

pub(in crate::kernel) fn size_limit(head: &[u8]) -> u64 {
    if is_compiled(head) { IMAGE_LIMIT } else { SOURCE_LIMIT }
}

/// Whether the first thing after any comments is PTX's `.version`.
fn is_ptx(mut text: &str) -> bool {
    loop {
        text = text.trim_start();
        let comment = [("//", "\n"), ("/*", "*/")].into_iter().find(|(opening, _)| text.starts_with(opening));
        match comment.and_then(|(_, closing)| text.split_once(closing)) {
            Some((_, rest)) => text = rest,
            None => return text.starts_with(".version"),
        }
    }
}

/// The image in a form that is safe to give to the driver.
pub(in crate::kernel) fn checked(image: &[u8]) -> Result<std::borrow::Cow<'_, [u8]>> {
    let size = image.len();
    if image.starts_with(&elf::ELFMAG) {
        cubin_symbols(image)?;
    } else if image.starts_with(&FATBIN_MAGIC) {
        check_fatbin(image)
            .ok_or_else(|| error!(INVALID_IMAGE, "the fatbin of {size} bytes is truncated or damaged"))?;
    } else if !std::str::from_utf8(image).is_ok_and(is_ptx) {
        let text = decode(image).ok().filter(|text| is_ptx(text));
        let text = text.ok_or_else(|| {
            error!(INVALID_IMAGE, "these {size} bytes are not a cubin, a fatbin or PTX; source must be compiled")
        })?;
        return Ok(text.into_bytes().into());
    }
    Ok(image.into())
}

/// For what NVRTC made: a cubin or PTX.
pub(in crate::kernel) fn symbols(image: &[u8]) -> Result<Symbols> {
    if is_binary(image) { cubin_symbols(image) } else { Ok(ptx_symbols(&String::from_utf8_lossy(image))) }
}

fn cubin_symbols(image: &[u8]) -> Result<Symbols> {
    let damaged = |why: object::Error| {
        error!(INVALID_IMAGE, "the cubin of {} bytes is truncated or damaged ({why})", image.len())
    };
    let header = FileHeader64::<LE>::parse(image).map_err(damaged)?;
    ensure!(header.e_machine(LE) == EM_CUDA, INVALID_IMAGE, "this ELF file is a program for the host, not a cubin");
    let segments = header.program_headers(LE, image).map_err(damaged)?;
    let whole = header.e_shnum(LE) > 0 && segments.iter().all(|segment| segment.data(LE, image).is_ok());
    ensure!(whole, INVALID_IMAGE, "the cubin of {} bytes is truncated or damaged", image.len());
    read_cubin(header, image).map_err(damaged)
}

fn read_cubin(header: &FileHeader64<LE>, image: &[u8]) -> object::Result<Symbols> {
    let sections = header.sections(LE, image)?;
    for section in sections.iter() {
        sections.section_name(LE, section)?;
        // NVIDIA's own section types include some that, like NOBITS, have a size but no bytes.
        if section.sh_type(LE) < elf::SHT_LOPROC || section.sh_flags(LE) & u64::from(elf::SHF_WRITE) == 0 {
            section.data(LE, image)?;
        }
    }
    let (table, mut found) = (sections.symbols(LE, image, elf::SHT_SYMTAB)?, Symbols::default());
    for symbol in table.iter().filter(|symbol| !symbol.is_undefined(LE)) {
        let name = String::from_utf8_lossy(table.symbol_name(LE, symbol)?).into_owned();
        match symbol.st_type() {
            elf::STT_FUNC if symbol.st_other() & ENTRY != 0 => found.kernels.push(name),
            elf::STT_OBJECT => found.variables.push(name),
            _ => {}
        }
    }
    Ok(found)
}

fn ptx_symbols(text: &str) -> Symbols {
    let mut found = Symbols::default();
    for line in text.lines().filter(|line| line.starts_with('.')) {
        let words: Vec<_> = line.split(['(', '[', '=', ';']).next().unwrap_or_default().split_whitespace().collect();
        let name = words.last().map(|name| name.to_string());
        if words.contains(&".entry") {
            found.kernels.extend(name);
        } else if words.contains(&".global") || words.contains(&".const") {
            found.variables.extend(name);
        }
    }
    found
}

fn number<const N: usize>(bytes: &[u8], offset: usize) -> Option<usize> {
    let mut padded = [0; 8];
    padded[..N].copy_from_slice(bytes.get(offset..offset + N)?);
    usize::try_from(u64::from_le_bytes(padded)).ok()
}

/// A header with the size of what follows, then entries that each have a header and a payload.
fn check_fatbin(image: &[u8]) -> Option<()> {
    let header = number::<2>(image, 6).filter(|size| *size >= 16)?;
    let mut entries = image.get(header..)?.get(..number::<8>(image, 8)?).filter(|entries| !entries.is_empty())?;
    while !entries.is_empty() {
        let header = number::<4>(entries, 4).filter(|size| *size >= 48)?;
        let (payload, rest) = entries.get(header..)?.split_at_checked(number::<8>(entries, 8)?)?;
        (number::<4>(entries, 16)? <= payload.len()).then_some(())?;
        if payload.starts_with(&elf::ELFMAG) {
            cubin_symbols(payload).ok()?;
        }
        entries = rest;
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn noise_behind_a_magic_number_is_refused(fatbin in any::<bool>(), noise in proptest::collection::vec(any::<u8>(), 0..200)) {
            let magic = if fatbin { FATBIN_MAGIC } else { elf::ELFMAG };
            prop_assert!(checked(&[&magic[..], &noise].concat()).is_err());
        }
    }
}
