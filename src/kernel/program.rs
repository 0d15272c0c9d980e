use std::ffi::CStr;
use std::path::Path;
use std::sync::Arc;

use glib::Bytes;

use super::compiler::{Build, Recipe, Target};
use super::{listing, source};
use crate::ffi::{Class, class};
use crate::types::{Result, error};

class! {
    /// Compiled code and its kernels' signatures. Making one needs NVRTC, but no GPU and no driver.
    pub struct Program(Arc<Build>);
}

/// What a source that is not a file is called in the compiler's messages.
pub(super) const UNNAMED: &str = "source.cu";

pub(super) fn build(text: &str, path: &Path, target: Target, options: Option<&[&str]>) -> Result<Arc<Build>> {
    Recipe::new(text, path, target, options.unwrap_or_default())?.build(Vec::new())
}

impl Program {
    /// Compiles CUDA C++ of at most 16 MiB, or takes the result from the cache.
    ///
    /// `arch` is such as "sm_90" for a cubin, or "compute_90" for PTX. `options` are NVRTC's.
    pub fn compile(source: &CStr, arch: &str, options: Option<&[&str]>) -> Result<Self> {
        build(&source::decode(source.to_bytes())?, Path::new(UNNAMED), Target::Named(arch.into()), options)
            .map(Self::from_state)
    }

    /// Like `compile()`, for a file. It may include others by their path from its own folder.
    pub fn compile_file(path: &Path, arch: &str, options: Option<&[&str]>) -> Result<Self> {
        build(&source::read_text(path)?, path, Target::Named(arch.into()), options).map(Self::from_state)
    }

    /// A program that also has these instances of template kernels, such as "scale<float>".
    pub fn instantiate(&self, names: &[&str]) -> Result<Self> {
        self.state()?.instantiate(names).map(Self::from_state)
    }

    /// The kernels' names, sorted. A template is listed only by the instances that the program has.
    pub fn list_kernels(&self) -> Vec<String> {
        self.peek(|build| build.kernels.iter().map(|kernel| kernel.name.clone()).collect())
    }

    /// The type of each of a kernel's parameters, such as "const float*". A template is instantiated if need be.
    pub fn get_signature(&self, name: &str) -> Result<Vec<String>> {
        let (build, index) = self.state()?.find(name)?;
        let parameters = build.kernels[index].parameters.as_deref();
        parameters.map(listing::type_names).ok_or_else(|| {
            error!(
                NOT_FOUND,
                "the types of {name:?} are unknown, since a macro hides its namespace; use Kernel.set_signature()"
            )
        })
    }

    /// The cubin or the PTX, which `Module.new_from_bytes()` can load.
    pub fn get_image(&self) -> Option<Bytes> {
        self.peek(|build| Some(build.image.clone()))
    }

    /// The compiler's warnings.
    pub fn get_log(&self) -> Option<String> {
        self.peek(|build| Some(build.log.clone()))
    }

    /// Whether it came from the cache, with no compiling.
    pub fn is_cached(&self) -> bool {
        self.peek(|build| build.cached)
    }
}
