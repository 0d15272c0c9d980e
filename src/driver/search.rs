//! Finds NVRTC and CUDA's headers by looking at files, so that a cache hit need not load 100 MB of compiler.
//! The other libraries are looked for in the same places.

use std::env;
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::library::driver_version;
use crate::sync::Mutex;
use crate::types::{Result, ensure, error};

/// Where a library may be, below a prefix: a toolkit, conda, a distribution, or a folder of wheels.
const LIBRARY_FOLDERS: [&str; 7] =
    ["", "lib64", "lib", "lib/*-linux-gnu", "nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib", "targets/*/lib"];

/// Where the headers may be, from the library's folder.
const HEADER_FOLDERS: [&str; 5] = [
    "../include",
    "../targets/*/include",
    "../../cuda_runtime/include",
    "../../include",
    // Debian keeps the library in a folder below that of the architecture.
    "../../../../include",
];

/// Headers that CUDA's own include, from the folder of those.
const COMPANION_FOLDERS: [&str; 3] = ["cccl", "../../cuda_cccl/include", "../../cuda_nvcc/include"];

/// NVRTC 13 cannot compile for anything older.
const OLDEST_ARCH_OF_13: u32 = 75;

static ADDED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub(crate) struct Installation {
    pub(crate) library: PathBuf,
    pub(crate) include_folders: Vec<PathBuf>,
}

pub(crate) fn add_search_path(folder: &Path) {
    let mut added = ADDED.lock();
    if !added.iter().any(|known| known == folder) {
        added.push(folder.into());
    }
}

/// Whether NVIDIA's headers are what a folder holds.
pub(crate) fn is_cuda_include_folder(folder: &Path) -> bool {
    folder.join("cuda_runtime.h").is_file() || folder.join("cuda/std/version").is_file()
}

pub(super) fn matches(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(pattern);
    glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().collect()
}

pub(super) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn path_list(name: &str) -> Vec<PathBuf> {
    variable(name).map(|list| env::split_paths(&list).collect()).unwrap_or_default()
}

/// In order of preference. None is relative, so the working directory never supplies a library.
pub(super) fn prefixes() -> Vec<PathBuf> {
    let with_wheels = |prefix: PathBuf| [matches(&prefix, "lib/python3*/*-packages"), vec![prefix]].concat();
    let mut prefixes = ADDED.lock().clone();
    prefixes.extend(["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable).flat_map(with_wheels));
    prefixes.extend(["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(variable));
    prefixes.extend(["LD_LIBRARY_PATH", "PYTHONPATH"].into_iter().flat_map(path_list));
    prefixes.extend(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
    prefixes.extend(matches(Path::new("/usr/local"), "cuda-*").into_iter().rev());
    let beside_programs = path_list("PATH").into_iter().filter_map(|bin| Some(bin.parent()?.to_owned()));
    let user = variable("HOME").map(|home| home.join(".local"));
    prefixes.extend(beside_programs.chain(user).chain(["/usr/local".into(), "/usr".into()]).flat_map(with_wheels));
    prefixes.retain(|prefix| prefix.is_absolute());
    prefixes
}

/// A file of the toolkit that is needed only now and then.
pub(crate) struct Companion {
    pub(crate) title: &'static str,
    /// Its name with CUDA 13 and with CUDA 12.
    pub(crate) files: [&'static str; 2],
    /// The wheel of each.
    pub(crate) wheels: [&'static str; 2],
    /// Where the second wheel has it, below a prefix.
    pub(crate) folder: &'static str,
    /// The environment variable that can name it.
    pub(crate) variable: &'static str,
}

impl Companion {
    /// The one that goes with the NVRTC that is used, or else with the driver.
    pub(crate) fn find(&self) -> Result<PathBuf> {
        let Self { title, variable: name, .. } = self;
        if let Some(file) = variable(name) {
            ensure!(file.is_file(), NO_LIBRARY, "{name} is {file:?}, which is no file; correct or unset it");
            return Ok(file);
        }
        let nvrtc = Installation::find(None).ok().map(|nvrtc| nvrtc.library);
        let is_12 = match &nvrtc {
            Some(nvrtc) => nvrtc.to_string_lossy().contains("libnvrtc.so.12"),
            None => driver_version().is_ok_and(|version| version < 13000),
        };
        let (file, wheel) = (self.files[usize::from(is_12)], self.wheels[usize::from(is_12)]);
        let is_of_other = |folder: &&str| *folder == if is_12 { "nvidia/cu13/lib" } else { self.folder };
        let below = |prefix: PathBuf| {
            let folders = LIBRARY_FOLDERS.into_iter().chain([self.folder]).filter(|it| !is_of_other(it));
            folders.flat_map(|folder| matches(&prefix, folder)).collect::<Vec<_>>()
        };
        let beside = nvrtc.as_deref().and_then(Path::parent).map(Path::to_owned);
        let mut found = beside.into_iter().chain(prefixes().into_iter().flat_map(below)).map(|it| it.join(file));
        found.find(|file| file.is_file()).ok_or_else(|| {
            error!(NO_LIBRARY, "{title} was not found; run `pip install {wheel}`, install the CUDA toolkit, or set {name} to the path of {file}")
        })
    }
}

impl Installation {
    /// The first NVRTC that can compile for `arch`, and whose code the driver can load; or else the first.
    pub(crate) fn find(arch: Option<u32>) -> Result<Self> {
        if let Some(library) = variable("CUDAGST_NVRTC_LIBRARY") {
            ensure!(
                library.is_file(),
                NO_LIBRARY,
                "CUDAGST_NVRTC_LIBRARY is {library:?}, which is no file; correct or unset it"
            );
            return Ok(Self::at(&library));
        }
        let only_12 =
            arch.is_some_and(|arch| arch < OLDEST_ARCH_OF_13) || driver_version().is_ok_and(|version| version < 13000);
        let prefixes = prefixes();
        let first_of = |names: &[&str]| {
            let folders =
                prefixes.iter().flat_map(|prefix| LIBRARY_FOLDERS.iter().flat_map(|folder| matches(prefix, folder)));
            folders.flat_map(|folder| names.iter().map(move |name| folder.join(name))).find(|library| library.is_file())
        };
        let preferred = if only_12 { first_of(&["libnvrtc.so.12"]) } else { None };
        let library = preferred.or_else(|| first_of(&["libnvrtc.so.13", "libnvrtc.so.12"])).ok_or_else(|| {
            error!(
                NO_LIBRARY,
                "NVRTC, the CUDA compiler library, was not found; run `pip install nvidia-cuda-nvrtc` in an active \
                 virtual environment (make it with --system-site-packages to keep the system's Python packages), \
                 install a CUDA 12 or 13 toolkit, \
                 or set CUDAGST_NVRTC_LIBRARY to the path of libnvrtc.so"
            )
        })?;
        Ok(Self::at(&library))
    }

    fn at(library: &Path) -> Self {
        let resolved = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        let library = resolved(library);
        let folder = library.parent().unwrap_or(Path::new("/"));
        let nearby = HEADER_FOLDERS.iter().flat_map(|pattern| matches(folder, pattern));
        let toolkits = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(variable).chain(["/usr/local/cuda".into()]);
        let roots = nearby.chain(toolkits.map(|root| root.join("include")));
        let mut include_folders: Vec<PathBuf> = Vec::new();
        for root in roots.filter(|root| root.join("cuda_fp16.h").is_file()) {
            for folder in [root.clone()].into_iter().chain(COMPANION_FOLDERS.map(|companion| root.join(companion))) {
                if folder.is_dir() && !include_folders.contains(&resolved(&folder)) {
                    include_folders.push(resolved(&folder));
                }
            }
            // The runtime's wheel is often installed without this library, and then a toolkit's fills in.
            if include_folders.iter().any(|folder| folder.join("cuda/std/version").is_file()) {
                break;
            }
        }
        Self { library, include_folders }
    }
}
