//! Reads source text, however an editor saved it. NVRTC itself stumbles over even a byte order mark.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use regex_lite::Regex;

use crate::types::{PrefixError, Result, bail, ensure, error};

/// For each file.
pub(in crate::kernel) const SOURCE_LIMIT: u64 = 16 << 20;

/// How much of a file is enough to tell what it is.
pub(in crate::kernel) const HEAD: usize = 64 << 10;

/// The file's bytes, unless it has more than `limit_for` allows a file that starts as this one does.
pub(in crate::kernel) fn read_file(path: &Path, limit_for: impl FnOnce(&[u8]) -> u64) -> Result<Vec<u8>> {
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

pub(in crate::kernel) fn read_text(path: &Path) -> Result<String> {
    decode(&read_file(path, |_| SOURCE_LIMIT)?).prefix_error(format_args!("reading {path:?}"))
}

/// The line of the first replacement character that is not in a comment, where it does no harm.
fn undecoded_line(text: &str) -> Option<usize> {
    let pieces = Regex::new(
        r#"//(\\\n|.)*|R"[^(\s]*\((?s:.*?)(\)\w*"|$)|/\*(?s:.*?)(\*/|$)|"(\\.|[^"\\\n])*"?|'(\\.|[^'\\\n])'|\u{fffd}"#,
    )
    .ok()?;
    let found = pieces.find_iter(text).find(|it| !it.as_str().starts_with('/') && it.as_str().contains('\u{fffd}'))?;
    Some(text[..found.end()].lines().count())
}

/// UTF-8 with `\n` line ends, from UTF-8 or from UTF-16 with a byte order mark. A comment may hold any bytes.
pub(in crate::kernel) fn decode(bytes: &[u8]) -> Result<String> {
    ensure!(
        bytes.len() as u64 <= SOURCE_LIMIT,
        INVALID_VALUE,
        "the source is over the limit of {} MiB",
        SOURCE_LIMIT >> 20
    );
    let (text, encoding, is_damaged) = UTF_8.decode(bytes);
    ensure!(!is_damaged || encoding == UTF_8, INVALID_SOURCE, "the source is UTF-16, but is cut short or damaged");
    // Old DOS editors end a file with Ctrl-Z, and a C string's terminator is easily passed along.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}']);
    ensure!(
        !text.contains('\0'),
        INVALID_SOURCE,
        "the source is not text, or is UTF-32, or UTF-16 with no byte order mark: it holds a NUL character; save it as UTF-8"
    );
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match is_damaged.then(|| undecoded_line(&text)).flatten() {
        Some(line) => {
            bail!(INVALID_SOURCE, "line {line} of the source is not UTF-8, outside a comment; save it as UTF-8")
        }
        None => Ok(text),
    }
}
