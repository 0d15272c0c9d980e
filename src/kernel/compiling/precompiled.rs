//! Precompiled headers, so that a process reads CUB's or libcu++'s once.
//!
//! NVRTC can use one only in the process that made it. So each is a temporary file with no name, which goes with the process.

use std::collections::VecDeque;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use super::includes::after_include;
use crate::driver::{Compiled, Nvrtc, Unit};
use crate::sync::Mutex;
use crate::types::{Result, digest};

const FIRST_NVRTC: i32 = 12080;
/// CUB's takes about 180 MB, and a source can need two.
const MOST_BYTES: u64 = 768 << 20;
const MOST_FILES: usize = 8;

struct Header {
    key: Vec<u8>,
    file: File,
    size: u64,
}

/// The most recently used is first.
static HEADERS: Mutex<VecDeque<Arc<Header>>> = Mutex::new(VecDeque::new());

/// The directives that the source starts with, if they include something. They are what NVRTC precompiles.
fn prologue(source: &str) -> Option<Vec<&str>> {
    let (mut directives, mut rest) = (Vec::new(), source.trim_start());
    while let Some((opening, closing)) =
        [("#", "\n"), ("//", "\n"), ("/*", "*/")].into_iter().find(|(opening, _)| rest.starts_with(opening))
    {
        let ends = rest.match_indices(closing).map(|(index, _)| index);
        let end = ends.into_iter().find(|index| !rest[..*index].ends_with('\\'))?;
        directives.extend((opening == "#").then(|| rest[..end].trim_end()));
        rest = rest[end + closing.len()..].trim_start();
    }
    directives.iter().any(|line| after_include(line).is_some()).then_some(directives)
}

fn find(key: &[u8]) -> Option<Arc<Header>> {
    let mut headers = HEADERS.lock();
    let index = headers.iter().position(|header| header.key == key)?;
    headers.make_contiguous()[..=index].rotate_right(1);
    headers.front().cloned()
}

fn keep(header: Header) {
    let (mut headers, mut total) = (HEADERS.lock(), 0);
    headers.push_front(Arc::new(header));
    headers.truncate(MOST_FILES);
    headers.retain(|header| {
        total += header.size;
        total <= MOST_BYTES
    });
}

/// Like `Nvrtc::compile`. `stamps` stand for CUDA's headers, without which there is little to gain.
pub(super) fn compile(nvrtc: &Nvrtc, unit: &Unit, stamps: &[String]) -> Result<Compiled> {
    let is_wanted =
        nvrtc.version >= FIRST_NVRTC && !stamps.is_empty() && !unit.options.iter().any(|it| it.contains("-pch"));
    let Some(prologue) = is_wanted.then(|| prologue(unit.source)).flatten() else { return nvrtc.compile(unit) };
    // NVRTC itself compares only the options and the directives.
    let settings = format!("{:?}", (std::ptr::from_ref(nvrtc), unit.options, prologue, stamps));
    let texts = unit.headers.iter().flat_map(|(name, text)| [name, text]);
    let key = digest(texts.chain([&settings]).map(|text| text.as_bytes()));
    let with = |option: String| {
        let options = &[unit.options, &[option, "--pch-messages=false".into()]].concat();
        nvrtc.compile(&Unit { options, ..*unit })
    };
    let outcome = match (find(&key), || tempfile::Builder::new().prefix("cudagst-").tempdir()) {
        (Some(header), _) => with(format!("--use-pch=/proc/self/fd/{}", header.file.as_raw_fd())),
        (None, new_folder) => {
            let Ok(folder) = new_folder() else { return nvrtc.compile(unit) };
            let path = folder.path().join("headers.pch");
            let outcome = with(format!("--create-pch={}", path.display()));
            if let Ok((about, file)) = File::open(path).and_then(|file| Ok((file.metadata()?, file))) {
                keep(Header { key, file, size: about.len() });
            }
            outcome
        }
    };
    // A full disk, say, is no fault of the source's.
    let log = outcome.as_ref().map_or_else(ToString::to_string, |compiled| compiled.log.clone());
    if ["precompiled header", "PCH", ".pch"].iter().any(|sign| log.contains(sign)) {
        nvrtc.compile(unit)
    } else {
        outcome
    }
}
