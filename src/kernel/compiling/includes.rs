//! Gathers the files that a source includes.
//!
//! NVRTC does not say which files it read. So we read the user's ourselves, and hand them over from memory
//! under their absolute names: the cache key then covers the very text that was compiled. Conditionals are
//! not evaluated, which can only gather too much.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::source::{SOURCE_LIMIT, read_text};
use super::standard;
use crate::driver::is_cuda_include_folder;
use crate::types::{Result, ensure};

/// For a source and its headers together.
const TOTAL_LIMIT: usize = 4 * SOURCE_LIMIT as usize;

/// How the names of CUDA's own headers start. Their folder may be shared, as conda's and Debian's are.
const NVIDIAS: [&str; 12] = [
    "cooperative_groups",
    "crt/",
    "cub/",
    "cuComplex",
    "cuda",
    "curand",
    "device_",
    "math_",
    "mma.h",
    "nv/",
    "thrust/",
    "vector_",
];

/// How the names of headers start, and the package that has them.
const PACKAGES: [(&str, &str); 6] = [
    ("crt/", "nvidia-cuda-crt"),
    ("cub/", "nvidia-cuda-cccl"),
    ("cuda/", "nvidia-cuda-cccl"),
    ("curand", "nvidia-curand"),
    ("nv/", "nvidia-cuda-cccl"),
    ("thrust/", "nvidia-cuda-cccl"),
];
const FOR_THE_HOST: [&str; 10] =
    ["chrono", "fstream", "iomanip", "iostream", "map", "sstream", "string", "time.h", "unistd.h", "vector"];

const OWN: [(&str, &str); 2] = [
    ("cudagst/view.h", include_str!("../../../include/cudagst/view.h")),
    ("cudagst/dependent.h", include_str!("../../../include/cudagst/dependent.h")),
];
/// What NVRTC says of code that is for the host.
const SIGNS_OF_HOST_CODE: [&str; 5] =
    ["\"cudaMalloc", "\"cudaMemcpy", "\"cudaDeviceSynchronize", "host functions", "std::cout"];
const USE_NVCC: &str =
    "NVRTC compiles no host code: run `nvcc -fatbin -arch=native` on the file, and load what that makes";

/// What to do about the failure in NVRTC's log, if it is one that people often meet.
pub(super) fn advice_for(log: &str, has_cudas_headers: bool) -> Option<String> {
    if SIGNS_OF_HOST_CODE.iter().any(|sign| log.contains(sign)) {
        return Some(USE_NVCC.into());
    } else if log.contains("cudagst::") && log.contains("must be a class or namespace name") {
        return Some("views need #include <cudagst/view.h>".into());
    } else if log.contains("Unresolved extern") {
        return Some("if another source defines that, compile this one with -rdc=true, and use Program.link()".into());
    }
    let name = log.split_once("open source file \"")?.1.split('"').next()?;
    if FOR_THE_HOST.contains(&name) {
        Some(USE_NVCC.into())
    } else if !has_cudas_headers {
        Some("CUDA's headers were not found: `pip install nvidia-cuda-runtime nvidia-cuda-cccl`".into())
    } else {
        let (_, package) = PACKAGES.iter().find(|(start, _)| name.starts_with(start))?;
        Some(format!("{name} is in the CUDA toolkit, or `pip install {package}`; for CUDA 12, add -cu12 to that name"))
    }
}

#[derive(Clone, Default)]
pub(in crate::kernel) struct Gathered {
    pub(in crate::kernel) source: String,
    /// The absolute name and the text of each of the user's headers, and then the standard ones.
    pub(in crate::kernel) headers: Vec<(String, String)>,
    /// Stands for the files that NVRTC reads itself: CUDA's headers, which are many and do not change.
    pub(in crate::kernel) stamps: Vec<String>,
    /// Whether something is included in a way that we cannot follow, such as by a macro.
    pub(in crate::kernel) incomplete: bool,
}

/// Changes whenever the file does.
pub(in crate::kernel) fn stamp(path: &Path) -> String {
    let details = fs::metadata(path).map(|file| (file.len(), file.mtime(), file.mtime_nsec()));
    format!("{path:?} {:?}", details.ok())
}

struct Gatherer<'a> {
    folders: &'a [PathBuf],
    gathered: Gathered,
    /// Each header's name, and its path as it was found, which is where its own includes start from.
    found: Vec<(String, PathBuf)>,
    /// The names and texts of the built-in headers that are included.
    standard: BTreeMap<String, String>,
}

pub(in crate::kernel) fn gather(source: &str, path: &Path, folders: &[PathBuf]) -> Result<Gathered> {
    let mut gatherer =
        Gatherer { folders, gathered: Gathered::default(), found: Vec::new(), standard: BTreeMap::new() };
    gatherer.gathered.source = gatherer.rewrite(source, path);
    let mut total = source.len();
    while let Some((name, path)) = gatherer.found.get(gatherer.gathered.headers.len()).cloned() {
        let text = gatherer.rewrite(&read_text(&path)?, &path);
        total += text.len();
        ensure!(
            total <= TOTAL_LIMIT,
            INVALID_VALUE,
            "the source and its headers are over the limit of {} MiB",
            TOTAL_LIMIT >> 20
        );
        gatherer.gathered.headers.push((name, text));
    }
    if gatherer.standard.values().any(|text| text.contains("<cuda/std/")) {
        // A new libcu++ must not find what the old one made in the cache.
        let version = folders.iter().map(|folder| folder.join("cuda/std/version")).find(|path| path.is_file());
        gatherer.gathered.stamps.extend(version.as_deref().map(stamp));
    }
    gatherer.gathered.headers.extend(gatherer.standard);
    Ok(gatherer.gathered)
}

/// Where what follows `#include` starts, if the line is such a directive.
pub(in crate::kernel) fn after_include(line: &str) -> Option<usize> {
    let mut candidates = [line].into_iter().chain(line.match_indices("*/").map(|(index, _)| &line[index + 2..]));
    let rest = candidates.find_map(|text| text.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include"))?;
    Some(line.len() - rest.len())
}

/// Whether the line starts a directive whose name a comment, a line break or a digraph disguises.
pub(in crate::kernel) fn may_hide_include(line: &str) -> bool {
    let line = line.trim();
    let rest = line.strip_prefix('#').map(str::trim_start);
    let is_split = |rest: &str| rest.strip_suffix('\\').is_some_and(|start| "include".starts_with(start));
    line.starts_with("%:") || rest.is_some_and(|rest| rest.starts_with("/*") || is_split(rest))
}

/// The `"name"` or `<name>` that comes next from `start`.
pub(in crate::kernel) fn header_name(line: &str, start: usize) -> Option<Range<usize>> {
    let rest = line[start..].trim_start_matches([' ', '\t', '(']);
    let closing = [('"', '"'), ('<', '>')].into_iter().find(|(opening, _)| rest.starts_with(*opening))?.1;
    let start = line.len() - rest.len();
    Some(start..start + rest[1..].find(closing)? + 2)
}

impl Gatherer<'_> {
    fn rewrite(&mut self, text: &str, path: &Path) -> String {
        let mut rewritten = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            let directive = after_include(line);
            self.gathered.incomplete |= directive.is_some_and(|start| header_name(line, start).is_none());
            self.gathered.incomplete |= may_hide_include(line);
            let tests = line.match_indices("__has_include").map(|(index, word)| index + word.len());
            let mut copied = 0;
            for name in directive.into_iter().chain(tests).filter_map(|start| header_name(line, start)) {
                if name.start >= copied
                    && let Some(absolute) = self.resolve(&line[name.clone()], path)
                {
                    rewritten += &format!("{}\"{absolute}\"", &line[copied..name.start]);
                    copied = name.end;
                }
            }
            rewritten += &line[copied..];
        }
        rewritten
    }

    /// The absolute name of a header of the user's, or our name for a standard one. Any other is left for NVRTC to find or to miss.
    fn resolve(&mut self, delimited: &str, from: &Path) -> Option<String> {
        let name = Path::new(&delimited[1..delimited.len() - 1]);
        // The library fills a view's fields, so no other copy will do.
        if let Some((own, text)) = OWN.into_iter().find(|(own, _)| name == Path::new(own)) {
            self.standard.entry(own.into()).or_insert_with(|| text.into());
            return Some(own.into());
        }
        let is_quoted = delimited.starts_with('"') || name.is_absolute();
        // NVRTC knows a header by its real name, so it would look beside a link's target too.
        let real = is_quoted.then(|| from.canonicalize().ok()).flatten();
        let beside = [Some(from), real.as_deref()].into_iter().flatten().filter_map(Path::parent).filter(|_| is_quoted);
        let mut folders = beside.chain(self.folders.iter().map(PathBuf::as_path));
        // CUDA's headers may share a folder with the host's C library.
        let is_hosts =
            |folder: &Path| name.to_str().and_then(standard::header).is_some() && is_cuda_include_folder(folder);
        let Some(folder) = folders.find(|folder| folder.join(name).is_file() && !is_hosts(folder)) else {
            return self.resolve_standard(name.to_str()?);
        };
        let path = folder.join(name);
        if NVIDIAS.iter().any(|start| delimited[1..].starts_with(start)) && is_cuda_include_folder(folder) {
            self.gathered.stamps.push(stamp(&path));
            // Unlike the rest of CUDA's, it does not expect NVRTC.
            for needed in ["stdint.h", "stdlib.h"].into_iter().filter(|_| name == Path::new("cuda.h")) {
                let own_name = self.resolve_standard(needed)?;
                self.standard.insert(needed.into(), format!("#include \"{own_name}\"\n"));
            }
            return None;
        }
        let absolute = path.canonicalize().ok()?.to_string_lossy().replace(['"', '\\', '\n'], "_");
        if !self.found.iter().any(|(known, _)| *known == absolute) {
            self.found.push((absolute.clone(), path));
        }
        Some(absolute)
    }

    /// It gets a name of its own, so that CUDA's headers find no more than they do without it.
    fn resolve_standard(&mut self, name: &str) -> Option<String> {
        let own_name = format!("cudagst/std/{name}");
        if !self.standard.contains_key(&own_name) {
            self.standard.insert(own_name.clone(), standard::header(name)?);
        }
        Some(own_name)
    }
}
