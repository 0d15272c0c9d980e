//! Compiled code on disk, one file for each key. Trouble with the cache only ever costs a compilation.
//!
//! A file is `MAGIC`, the format's version as 4 little-endian bytes, a SHA-256 of the key and the payload,
//! and the payload.

use std::fs::{self, DirBuilder, File};
use std::io::Read;
use std::os::unix::fs::{DirBuilderExt, FileExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::types::digest;

use super::image::IMAGE_LIMIT;
use super::source::read_file;
use crate::types::{Result, error};

const MAGIC: &[u8] = b"CUDAGSTK";
/// Rises with any change to the payload, or to what the compiler step puts in it.
const VERSION: u32 = 3;
const DEFAULT_LIMIT: u64 = 256 << 20;
const SUFFIX: &str = ".kernel";
/// Beside the folder. It has the bytes in the folder, as a decimal number, so that storing need not add them up.
const TOTAL: &str = "kernels.size";

/// `None` for a user with no home folder.
pub(in crate::kernel) fn folder() -> Option<PathBuf> {
    dirs::cache_dir().filter(|folder| folder.is_absolute()).map(|folder| folder.join("cudagst/kernels"))
}

pub(in crate::kernel) struct Entry {
    key: Vec<u8>,
    path: PathBuf,
    limit: u64,
}

impl Entry {
    /// `None` if the cache is switched off.
    pub(in crate::kernel) fn new(key: Vec<u8>) -> Result<Option<Self>> {
        let limit = match std::env::var_os("CUDAGST_CACHE_MAX_SIZE").filter(|text| !text.is_empty()) {
            None => DEFAULT_LIMIT,
            Some(text) => text.to_string_lossy().trim().parse().map_err(|_| {
                error!(
                    INVALID_VALUE,
                    "CUDAGST_CACHE_MAX_SIZE is {text:?}; set it to a number of bytes, or 0 for no cache"
                )
            })?,
        };
        let name: String = key.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(folder().filter(|_| limit > 0).map(|folder| Self { path: folder.join(name + SUFFIX), key, limit }))
    }

    fn header(&self, payload: &[u8]) -> Vec<u8> {
        [MAGIC, &VERSION.to_le_bytes(), &digest([&self.key, payload])].concat()
    }

    /// The payload, if the file is whole and of this version.
    pub(in crate::kernel) fn load(&self) -> Option<Vec<u8>> {
        let file = read_file(&self.path, |_| IMAGE_LIMIT).ok()?;
        let (header, payload) = file.split_at_checked(self.header(&[]).len())?;
        (header == self.header(payload)).then(|| {
            // Marks it as recently used.
            let _ = File::open(&self.path).and_then(|file| file.set_modified(SystemTime::now()));
            payload.into()
        })
    }

    pub(in crate::kernel) fn store(&self, payload: &[u8]) {
        let (Some(folder), file) = (self.path.parent(), [&self.header(payload), payload].concat()) else {
            return;
        };
        // Private, since whoever can write here chooses what runs on the GPU.
        if file.len() as u64 <= self.limit && DirBuilder::new().recursive(true).mode(0o700).create(folder).is_ok() {
            // Written beside its place and renamed, so that nobody sees half of it.
            let _ = glib::file_set_contents(&self.path, &file);
            if add_to_total(folder, file.len() as u64, self.limit).is_err() {
                evict(folder, self.limit);
            }
        }
    }
}

/// A total that is too high, as after files were deleted, only brings the next count forward.
fn add_to_total(folder: &Path, size: u64, limit: u64) -> std::io::Result<()> {
    let file =
        File::options().read(true).write(true).create(true).truncate(false).open(folder.with_file_name(TOTAL))?;
    // Whoever holds it may be stopped in a debugger.
    (0..100)
        .find(|_| file.try_lock().inspect_err(|_| std::thread::sleep(Duration::from_millis(1))).is_ok())
        .ok_or(std::io::ErrorKind::WouldBlock)?;
    let known = std::io::read_to_string((&file).take(32)).ok().and_then(|text| text.trim().parse::<u64>().ok());
    let total = known.map(|total| total.saturating_add(size)).filter(|total| *total <= limit);
    let written = file.write_all_at(format!("{:<31}\n", total.unwrap_or_else(|| evict(folder, limit))).as_bytes(), 0);
    // A forked child has the descriptor too, so closing it would not do.
    file.unlock().and(written)
}

/// If the files do not fit, keeps the most recently used, with room to spare so that this is seldom needed. What a killed
/// writer left behind ages out with the rest. Returns the size of what is left.
fn evict(folder: &Path, limit: u64) -> u64 {
    let ours = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|file| file.file_name().to_string_lossy().contains(SUFFIX));
    let details =
        |file: fs::DirEntry| file.metadata().and_then(|about| Ok((about.modified()?, about.len(), file.path()))).ok();
    let mut files: Vec<_> = ours.filter_map(details).collect();
    files.sort();
    let mut total: u64 = files.iter().map(|(_, size, _)| size).sum();
    let wanted = if total > limit { limit - limit / 8 } else { limit };
    for (left, (_, size, path)) in (0..files.len()).rev().zip(files) {
        if total > if left > 0 { wanted } else { limit } {
            total -= size;
            let _ = fs::remove_file(path);
        }
    }
    total
}
