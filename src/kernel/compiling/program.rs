use std::ffi::CStr;
use std::path::Path;
use std::sync::Arc;

use glib::Bytes;

use super::build::Build;
use super::request::{CompileRequest, Target};
use super::{image, linking, source};
use crate::ffi::{Class, class};
use crate::kernel::signature::listing;
use crate::types::{PrefixError, Result, error};

class! {
    /// Compiled code and its kernels' signatures. Making one needs NVRTC, but no GPU and no driver.
    pub struct Program(Arc<Build>);
}

/// What a source that is not a file is called in the compiler's messages.
pub(in crate::kernel) const UNNAMED: &str = "source.cu";

pub(in crate::kernel) fn build(
    text: &str,
    path: &Path,
    target: Target,
    options: Option<&[&str]>,
) -> Result<Arc<Build>> {
    CompileRequest::new(text, path, target, options.unwrap_or_default())?.build(Vec::new())
}

impl Program {
    /// Compiles CUDA C++ of at most 16 MiB, or takes the result from the cache.
    ///
    /// `arch` is such as "sm_90" for a cubin, or "compute_90" for PTX. `options` are NVRTC's.
    ///
    /// @source: CUDA C++
    /// @arch: what to compile for, such as `"sm_90"` for a cubin or `"compute_90"` for PTX
    /// @options: NVRTC's options, such as `"-DSIZE=4"`
    /// Returns: the compiled program
    /// Calls: nvrtcCreateProgram, nvrtcCompileProgram, nvrtcGetCUBIN, nvrtcGetPTX
    pub fn compile(source: &CStr, arch: &str, options: Option<&[&str]>) -> Result<Self> {
        build(&source::decode(source.to_bytes())?, Path::new(UNNAMED), Target::Named(arch.into()), options)
            .map(Self::from_state)
    }

    /// Like `compile()`, for a file. It may include others by their path from its own folder.
    ///
    /// @path: the file's path
    /// @arch: what to compile for, such as `"sm_90"` for a cubin or `"compute_90"` for PTX
    /// @options: NVRTC's options, such as `"-DSIZE=4"`
    /// Returns: the compiled program
    /// Calls: nvrtcCreateProgram, nvrtcCompileProgram, nvrtcGetCUBIN, nvrtcGetPTX
    pub fn compile_file(path: &Path, arch: &str, options: Option<&[&str]>) -> Result<Self> {
        build(&source::read_text(path)?, path, Target::Named(arch.into()), options).map(Self::from_state)
    }

    /// Takes code that is compiled already, for `link()`: PTX, a cubin, a fatbin, LTO IR, an object file or a static library.
    ///
    /// @bytes: the compiled code
    pub fn new_from_bytes(bytes: &[u8]) -> Result<Self> {
        Build::precompiled(bytes, "bytes").map(Self::from_state)
    }

    /// Like `new_from_bytes()`, for a file.
    ///
    /// @path: the file's path
    pub fn new_from_file(path: &Path) -> Result<Self> {
        let bytes = source::read_file(path, |_| image::IMAGE_LIMIT)?;
        Build::precompiled(&bytes, &path.to_string_lossy())
            .prefix_error(format_args!("reading {path:?}"))
            .map(Self::from_state)
    }

    /// Joins programs into one with nvJitLink, or takes the result from the cache. Their kernels keep their signatures.
    ///
    /// The result is for the newest architecture among them, unless an `-arch` names another.
    ///
    /// @programs: the parts; one that uses what another defines must be compiled with `-rdc=true` or `-dlto`
    /// @options: nvJitLink's options, such as `"-arch=sm_90"`
    /// Returns: the linked program
    /// Calls: nvJitLinkCreate, nvJitLinkAddData, nvJitLinkComplete
    pub fn link(programs: &[Program], options: Option<&[&str]>) -> Result<Self> {
        let parts = programs.iter().map(|program| Ok(program.state()?.clone())).collect::<Result<Vec<_>>>()?;
        linking::link(&parts, options.unwrap_or_default()).map(Self::from_state)
    }

    /// @names: each instance's name, with its template arguments
    /// Returns: a program that also has these instances of template kernels, such as `"scale<float>"`
    /// Calls: nvrtcAddNameExpression, nvrtcCompileProgram, nvrtcGetLoweredName
    pub fn instantiate(&self, names: &[&str]) -> Result<Self> {
        self.state()?.instantiate(names).map(Self::from_state)
    }

    /// The kernels' names, sorted. A template is listed only by the instances that the program has.
    ///
    /// Returns: the kernels' names, sorted
    pub fn list_kernels(&self) -> Vec<String> {
        self.peek(|build| build.kernels.iter().map(|kernel| kernel.name.clone()).collect())
    }

    /// The type of each of a kernel's parameters, such as "const float*". A template is instantiated if need be.
    ///
    /// @name: the kernel's name, as the source has it
    /// Returns: the type of each of a kernel's parameters, such as `"const float*"`
    pub fn get_signature(&self, name: &str) -> Result<Vec<String>> {
        let (build, index) = self.state()?.find(name)?;
        let parameters = build.kernels[index].parameters.as_deref();
        parameters.map(listing::type_names).ok_or_else(|| {
            error!(
                NOT_FOUND,
                "the types of {name:?} are unknown, since it was compiled elsewhere; use Kernel.set_signature()"
            )
        })
    }

    /// Returns: the cubin or the PTX, which `Module.new_from_bytes()` can load, or with `-dlto` the LTO IR
    pub fn get_image(&self) -> Option<Bytes> {
        self.peek(|build| Some(build.image.clone()))
    }

    /// Returns: the compiler's warnings
    /// Calls: nvrtcGetProgramLog
    pub fn get_log(&self) -> Option<String> {
        self.peek(|build| Some(build.log.clone()))
    }

    /// Returns: whether it came from the cache, with no compiling
    pub fn is_cached(&self) -> bool {
        self.peek(|build| build.cached)
    }
}
