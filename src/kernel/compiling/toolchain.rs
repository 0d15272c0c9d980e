//! Which compiler, headers and cache are used.

use std::path::{Path, PathBuf};

use super::cache;
use crate::driver::{self, Installation, Nvrtc};
use crate::types::Result;

/// Has NVRTC looked for below `folder` before the usual places. It may be a toolkit, a prefix, or a folder
/// that NVIDIA's wheels are installed in. Python's own search path is added automatically.
///
/// @folder: a toolkit, a prefix, or a folder of wheels
pub fn add_nvrtc_search_path(folder: &Path) {
    if let Ok(folder) = std::path::absolute(folder) {
        driver::add_search_path(&folder);
    }
}

/// Returns: the NVRTC library that compiles kernels
pub fn get_nvrtc_path() -> Result<PathBuf> {
    Ok(Installation::find(None)?.library)
}

/// NVRTC's version, as 1000 × major + 10 × minor: 13000 for 13.0.
///
/// Returns: the version, as one number
/// Calls: nvrtcVersion
pub fn get_nvrtc_version() -> Result<i32> {
    Ok(Nvrtc::load(&get_nvrtc_path()?)?.version)
}

/// The folders of CUDA's headers, which every compilation searches. There are none if they are not installed.
///
/// Returns: the folders of CUDA's headers, which every compilation searches
pub fn get_include_paths() -> Result<Vec<String>> {
    Ok(Installation::find(None)?.include_folders.iter().map(|folder| folder.to_string_lossy().into_owned()).collect())
}

/// The folder where compiled code is cached. It may be deleted at any time.
///
/// Returns: the folder, which is empty text for a user with no home folder and so no cache
pub fn get_cache_path() -> PathBuf {
    cache::folder().unwrap_or_default()
}
