//! Checks and reads compiled code: cubin, fatbin and PTX. The driver takes no length, and would read past a cut.

use std::collections::HashSet;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};

use super::source::{HEAD, SOURCE_LIMIT, decode};
use crate::driver::{Device, InputKind};
use crate::types::{Result, bail, ensure, error};

/// For a file of compiled code.
pub(in crate::kernel) const IMAGE_LIMIT: u64 = 1 << 30;

const FATBIN_MAGIC: [u8; 4] = 0xba55_ed50u32.to_le_bytes();
const LTO_MAGIC: [u8; 4] = 0x7f4e_43edu32.to_le_bytes();
/// The functions that the driver gives every module.
const OF_DRIVER: [&str; 5] = ["vprintf", "malloc", "free", "__assertfail", "cudaGraphSetConditional"];
const EM_CUDA: u16 = 190;
/// In a symbol's `st_other`: the function is a kernel.
const ENTRY: u8 = 0x10;
/// The type of a variable in relocatable code.
const CUDA_OBJECT: u8 = 13;

#[derive(Default)]
pub(in crate::kernel) struct Symbols {
    pub(in crate::kernel) kernels: Vec<String>,
    pub(in crate::kernel) variables: Vec<Variable>,
    /// The functions and variables that it uses and does not define.
    undefined: Vec<String>,
    /// Those that it defines for other code, and that no other may define.
    pub(super) exported: Vec<String>,
}

pub(in crate::kernel) struct Variable {
    pub(in crate::kernel) symbol: String,
    /// Whether it is `__constant__`.
    pub(in crate::kernel) is_constant: bool,
}

fn elf_header(image: &[u8]) -> Option<&FileHeader64<LE>> {
    FileHeader64::<LE>::parse(image).ok()
}

pub(in crate::kernel) fn kind(image: &[u8]) -> InputKind {
    match elf_header(image) {
        Some(header) if header.e_machine(LE) == EM_CUDA => InputKind::Cubin,
        Some(_) => InputKind::Object,
        None if image.starts_with(&FATBIN_MAGIC) => InputKind::Fatbin,
        None if image.starts_with(&LTO_MAGIC) => InputKind::LtoIr,
        None if image.starts_with(&object::archive::MAGIC) => InputKind::Library,
        None => InputKind::Ptx,
    }
}

pub(in crate::kernel) fn is_lto(image: &[u8]) -> bool {
    kind(image) == InputKind::LtoIr
}

pub(in crate::kernel) fn is_executable(image: &[u8]) -> bool {
    elf_header(image).is_some_and(|header| header.e_type(LE) != elf::ET_REL)
}

pub(in crate::kernel) fn needs_linking(image: &[u8]) -> bool {
    match kind(image) {
        InputKind::LtoIr | InputKind::Object | InputKind::Library => true,
        // The driver loads no relocatable cubin, even one that needs nothing else.
        InputKind::Cubin => !is_executable(image),
        _ => symbols(image).is_ok_and(|found| found.undefined.iter().any(|name| !OF_DRIVER.contains(&&**name))),
    }
}

/// Such as "sm_90", for a cubin or PTX.
pub(in crate::kernel) fn arch(image: &[u8]) -> Option<String> {
    match kind(image) {
        InputKind::Cubin => {
            let header = elf_header(image)?;
            let shift = if header.e_ident.abi_version >= 8 { 8 } else { 0 };
            Some(format!("sm_{}", header.e_flags(LE) >> shift & 0xff))
        }
        InputKind::Ptx => {
            let target = std::str::from_utf8(image).ok()?.lines().find_map(|line| line.strip_prefix(".target"))?;
            Some(target.split(',').next()?.trim().into())
        }
        _ => None,
    }
}

fn is_binary(image: &[u8]) -> bool {
    image.starts_with(&elf::ELFMAG) || kind(image) != InputKind::Ptx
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
    } else if is_binary(image) {
        bail!(INVALID_IMAGE, "LTO IR and libraries must be linked; see Program.new_from_bytes() and Program.link()")
    } else if !std::str::from_utf8(image).is_ok_and(is_ptx) {
        let text = decode(image).ok().filter(|text| is_ptx(text));
        let text = text.ok_or_else(|| {
            error!(INVALID_IMAGE, "these {size} bytes are not a cubin, a fatbin or PTX; source must be compiled")
        })?;
        return Ok(text.into_bytes().into());
    }
    Ok(image.into())
}

/// Like `checked`, for the linker, which takes more kinds.
pub(in crate::kernel) fn checked_for_linking(image: &[u8]) -> Result<std::borrow::Cow<'_, [u8]>> {
    let is_whole = match kind(image) {
        InputKind::Object => elf_header(image)
            .and_then(|header| header.sections(LE, image).ok())
            .is_some_and(|all| all.iter().all(|section| section.data(LE, image).is_ok())),
        InputKind::Library => object::read::archive::ArchiveFile::parse(image)
            .is_ok_and(|archive| archive.members().all(|member| member.is_ok_and(|it| it.data(image).is_ok()))),
        InputKind::LtoIr => true,
        _ => return checked(image),
    };
    ensure!(is_whole, INVALID_IMAGE, "the object file or library of {} bytes is truncated or damaged", image.len());
    Ok(image.into())
}

/// For a cubin, PTX, or a fatbin that has a cubin which is not compressed.
pub(in crate::kernel) fn symbols(image: &[u8]) -> Result<Symbols> {
    match kind(image) {
        InputKind::Fatbin => cubin_symbols(check_fatbin(image).flatten().unwrap_or_default()),
        _ if is_binary(image) => cubin_symbols(image),
        _ => Ok(ptx_symbols(&String::from_utf8_lossy(image))),
    }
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
    for symbol in table.iter() {
        let name = String::from_utf8_lossy(table.symbol_name(LE, symbol)?).into_owned();
        let is_global = symbol.st_bind() == elf::STB_GLOBAL;
        found.exported.extend((is_global && !symbol.is_undefined(LE)).then(|| name.clone()));
        match symbol.st_type() {
            _ if symbol.is_undefined(LE) => found.undefined.extend(is_global.then_some(name)),
            elf::STT_FUNC if symbol.st_other() & ENTRY != 0 => found.kernels.push(name),
            elf::STT_OBJECT | CUDA_OBJECT => {
                let section = sections.section(object::SectionIndex(symbol.st_shndx(LE).into()));
                let place = section.and_then(|section| sections.section_name(LE, section)).unwrap_or_default();
                if !place.starts_with(b".nv.shared") {
                    found.variables.push(Variable { symbol: name, is_constant: place.starts_with(b".nv.constant") });
                }
            }
            _ => {}
        }
    }
    Ok(found)
}

fn ptx_symbols(text: &str) -> Symbols {
    let mut found = Symbols::default();
    for line in text.lines().filter(|line| line.starts_with('.')) {
        let (head, rest) = line.split_once(['(', '[', '=', ';']).unwrap_or((line, ""));
        let words: Vec<_> = head.split_whitespace().collect();
        let has = |word| words.contains(&word);
        // A function's result comes before its name.
        let behind_result = || rest.split_once(')')?.1.split('(').next()?.split_whitespace().next();
        let name = if words.last() == Some(&".func") { behind_result() } else { words.last().copied() };
        let Some(symbol) = name.map(String::from) else { continue };
        found.exported.extend(has(".visible").then(|| symbol.clone()));
        if has(".extern") && !has(".shared") {
            found.undefined.push(symbol);
        } else if has(".entry") {
            found.kernels.push(symbol);
        } else if has(".global") || has(".const") {
            found.variables.push(Variable { symbol, is_constant: has(".const") });
        }
    }
    found
}

/// The kernels of an image that have `griddepcontrol.wait`, without which a dependent launch would read old values.
pub(in crate::kernel) enum Waiting<'a> {
    Kernels(HashSet<&'a [u8]>),
    /// The driver compiles it or unpacks it, so the program is taken at its word.
    Unknown,
}

impl<'a> Waiting<'a> {
    /// None counts on a GPU that has no dependent launch.
    pub(in crate::kernel) fn on(device: Device, image: &'a [u8]) -> Result<Self> {
        Ok(if device.has_dependent_launch()? { Self::of(image) } else { Self::Kernels(HashSet::new()) })
    }

    fn of(image: &'a [u8]) -> Self {
        let cubin = match kind(image) {
            InputKind::Fatbin => check_fatbin(image).flatten().unwrap_or_default(),
            InputKind::Ptx if !String::from_utf8_lossy(image).contains("griddepcontrol.wait") => {
                return Self::Kernels(HashSet::new());
            }
            _ => image,
        };
        let Some(sections) = elf_header(cubin).and_then(|header| header.sections(LE, cubin).ok()) else {
            return Self::Unknown;
        };
        // An instruction has 16 bytes. Its low 12 bits are the opcode, and this is that of ACQBULK.
        let waits = |code: &[u8]| code.chunks_exact(16).any(|it| u16::from_le_bytes([it[0], it[1]]) & 0xfff == 0x82e);
        let found = sections.iter().filter_map(|section| {
            let symbol = sections.section_name(LE, section).ok()?.strip_prefix(b".text.")?;
            waits(section.data(LE, cubin).ok()?).then_some(symbol)
        });
        Self::Kernels(found.collect())
    }

    pub(in crate::kernel) fn includes(&self, symbol: &str) -> bool {
        if let Self::Kernels(symbols) = self { symbols.contains(symbol.as_bytes()) } else { true }
    }
}

fn number<const N: usize>(bytes: &[u8], offset: usize) -> Option<usize> {
    let mut padded = [0; 8];
    padded[..N].copy_from_slice(bytes.get(offset..offset + N)?);
    usize::try_from(u64::from_le_bytes(padded)).ok()
}

/// A header with the size of what follows, then entries that each have a header and a payload. Returns a cubin, if it has one.
fn check_fatbin(image: &[u8]) -> Option<Option<&[u8]>> {
    let mut cubin = None;
    let header = number::<2>(image, 6).filter(|size| *size >= 16)?;
    let mut entries = image.get(header..)?.get(..number::<8>(image, 8)?).filter(|entries| !entries.is_empty())?;
    while !entries.is_empty() {
        let header = number::<4>(entries, 4).filter(|size| *size >= 48)?;
        let (payload, rest) = entries.get(header..)?.split_at_checked(number::<8>(entries, 8)?)?;
        (number::<4>(entries, 16)? <= payload.len()).then_some(())?;
        if payload.starts_with(&elf::ELFMAG) {
            cubin = Some(cubin_symbols(payload).map(|_| payload).ok()?);
        }
        entries = rest;
    }
    Some(cubin)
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
