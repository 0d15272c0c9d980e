//! Reads source text, however an editor saved it. NVRTC itself stumbles over even a byte order mark.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::types::{Doing, Result, ensure, error};

/// For each file.
pub(super) const SOURCE_LIMIT: u64 = 16 << 20;

/// How much of a file is enough to tell what it is.
pub(super) const HEAD: usize = 64 << 10;

/// The file's bytes, unless it has more than `limit_for` allows a file that starts as this one does.
pub(super) fn read_file(path: &Path, limit_for: impl FnOnce(&[u8]) -> u64) -> Result<Vec<u8>> {
    let failed = |failure: std::io::Error| match failure.kind() {
        ErrorKind::NotFound => error!(FILE_NOT_FOUND, "{path:?} does not exist"),
        _ => error!(OPERATING_SYSTEM, "{path:?} cannot be read: {failure}"),
    };
    let (mut file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    file.by_ref().take(HEAD as u64).read_to_end(&mut bytes).map_err(failed)?;
    let limit = limit_for(&bytes);
    let check = |size: u64| {
        ensure!(size <= limit, INVALID_VALUE, "{path:?} is over the limit of {} MiB", limit >> 20);
        Ok(())
    };
    check(file.metadata().map_err(failed)?.len())?;
    // A pipe or a device has no length to go by.
    file.take(limit).read_to_end(&mut bytes).map_err(failed)?;
    check(bytes.len() as u64)?;
    Ok(bytes)
}

pub(super) fn read_text(path: &Path) -> Result<String> {
    decode(&read_file(path, |_| SOURCE_LIMIT)?).doing(format_args!("reading {path:?}"))
}

/// UTF-8 with `\n` line ends, from UTF-8, UTF-16, UTF-32 or Latin-1.
pub(super) fn decode(bytes: &[u8]) -> Result<String> {
    ensure!(
        bytes.len() as u64 <= SOURCE_LIMIT,
        INVALID_VALUE,
        "the source is over the limit of {} MiB",
        SOURCE_LIMIT >> 20
    );
    // Without a byte order mark, the zeros around a first ASCII character give the encoding away.
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=0x7f, 0, 0, 0, ..] => utf32(bytes, u32::from_le_bytes),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=0x7f, ..] => utf32(bytes, u32::from_be_bytes),
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => {
            let pieces = bytes.utf8_chunks();
            Some(
                pieces
                    .flat_map(|piece| piece.valid().chars().chain(piece.invalid().iter().map(|byte| char::from(*byte))))
                    .collect(),
            )
        }
    };
    let text = text
        .ok_or_else(|| error!(INVALID_SOURCE, "the source looks like UTF-16 or UTF-32, but is cut short or damaged"))?;
    // Old DOS editors end a file with Ctrl-Z, and a C string's terminator is easily passed along.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    ensure!(!text.contains('\0'), INVALID_SOURCE, "the source is not text: it holds a NUL character");
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(units.iter().copied().map(unit)).map(|character| character.ok()).collect()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Option<String> {
    let (units, []) = bytes.as_chunks() else { return None };
    units.iter().copied().map(unit).map(char::from_u32).collect()
}
