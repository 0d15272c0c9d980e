use std::ffi::CStr;
use std::path::Path;
use std::sync::Arc;

use super::code::Code;
use super::variables::Variables;
use crate::ffi::{Class, class};
use crate::kernel::compiling::build::Build;
use crate::kernel::compiling::program::{self, UNNAMED};
use crate::kernel::compiling::request::Target;
use crate::kernel::compiling::{image, source};
use crate::kernel::signature::listing;
use crate::kernel::{Kernel, Program};
use crate::memory::Buffer;
use crate::runtime::{Context, ContextRef, InContext, Resource, resource};
use crate::sync::Mutex;
use crate::types::{PrefixError, Result, bail, ensure, error};

class! {
    /// Code that is loaded into a context. Loading waits for the work on all of that context's streams.
    ///
    /// It fails with `ERROR_TIMEOUT` once a wait-value or a semaphore wait has held one of them for ten seconds.
    #[extends(Resource)]
    pub struct Module(ModuleState);
}

pub(crate) struct ModuleState {
    code: Arc<Code>,
    /// `None` for precompiled code.
    build: Option<Arc<Build>>,
    /// Further copies of the code, each with a template instance that was asked for later.
    instances: Mutex<Vec<Arc<Code>>>,
    context: ContextRef,
}

impl InContext for ModuleState {
    fn context(&self) -> &ContextRef {
        &self.context
    }
}

impl ModuleState {
    fn find(&self, name: &str) -> Result<(Arc<Code>, usize)> {
        for code in [&self.code].into_iter().chain(self.instances.lock().iter()) {
            if let Some(index) = listing::find(&code.kernels, name)? {
                return Ok((code.clone(), index));
            }
        }
        let source = self.build.as_ref().filter(|build| build.is_listed());
        let (build, _) = source.ok_or_else(|| listing::unknown(&self.code.kernels, name))?.find(name)?;
        let build = build.to_loadable(self.context.driver.device.capability()?)?;
        let (variables, texts) = (Variables::of(&build.image), build.texts());
        if let Some(variable) =
            [false, true].into_iter().find_map(|is_constant| variables.find_mutable(&texts, is_constant))
        {
            bail!(
                NOT_SUPPORTED,
                "{name} cannot be added to a module that is loaded, since it would get its own copy of the variable \
                 {variable}; name it in Program.instantiate(), and load that program"
            );
        }
        let code = Code::load(&self.context, &build.image, Some(&build))?;
        self.instances.lock().push(code.clone());
        let index = listing::find(&code.kernels, name)?.ok_or_else(|| listing::unknown(&code.kernels, name))?;
        Ok((code, index))
    }
}

impl Module {
    pub(in crate::kernel) fn load(context: &ContextRef, image: &[u8], build: Option<&Arc<Build>>) -> Result<Self> {
        let code = Code::load(context, image, build)?;
        Ok(resource(ModuleState { code, build: build.cloned(), instances: Mutex::default(), context: context.clone() }))
    }

    pub(in crate::kernel) fn build(
        context: &ContextRef,
        text: &str,
        path: &Path,
        options: Option<&[&str]>,
    ) -> Result<Arc<Build>> {
        context.driver.check_usable()?;
        program::build(text, path, Target::Device(context.driver.device.capability()?), options)
    }

    fn compile(context: &ContextRef, text: &str, path: &Path, options: Option<&[&str]>) -> Result<Self> {
        let build = Self::build(context, text, path, options)?;
        Self::load(context, &build.image, Some(&build))
    }

    /// Loads a compiled program. One that needs the linker, such as for a kernel that launches a kernel, is linked first.
    ///
    /// @context: the context that the new object belongs to
    /// @program: the compiled code
    /// Calls: cuModuleLoadDataEx
    pub fn new(context: &Context, program: &Program) -> Result<Self> {
        let build = program.state()?;
        Self::load(&*context.state()?, &build.image, Some(&build))
    }

    /// Compiles CUDA C++ for the context's device, as `Program.compile()` does, and loads it.
    ///
    /// @context: the context that the new object belongs to
    /// @source: CUDA C++
    /// @options: NVRTC's options, such as `"-DSIZE=4"`
    /// Calls: nvrtcCompileProgram, cuModuleLoadDataEx
    pub fn new_from_source(context: &Context, source: &CStr, options: Option<&[&str]>) -> Result<Self> {
        Self::compile(&*context.state()?, &source::decode(source.to_bytes())?, Path::new(UNNAMED), options)
    }

    /// Loads a file of CUDA C++, PTX, a cubin or a fatbin, told apart by content. `options` are for C++ alone.
    ///
    /// @context: the context that the new object belongs to
    /// @path: the file's path
    /// @options: NVRTC's options, such as `"-DSIZE=4"`
    /// Calls: nvrtcCompileProgram, cuModuleLoadDataEx
    pub fn new_from_file(context: &Context, path: &Path, options: Option<&[&str]>) -> Result<Self> {
        let context = context.state()?;
        let bytes = source::read_file(path, image::size_limit)?;
        if !image::is_compiled(&bytes) {
            return Self::compile(
                &context,
                &source::decode(&bytes).prefix_error(format_args!("reading {path:?}"))?,
                path,
                options,
            );
        }
        ensure!(
            options.unwrap_or_default().is_empty(),
            INVALID_VALUE,
            "{path:?} is compiled already, so it takes no options"
        );
        image::checked(&bytes)
            .and_then(|image| Self::load(&context, &image, None))
            .prefix_error(format_args!("loading {path:?}"))
    }

    /// Loads PTX, a cubin or a fatbin. Its `extern "C"` kernels have no types until `Kernel.set_signature()`.
    ///
    /// @context: the context that the new object belongs to
    /// @bytes: PTX, a cubin or a fatbin
    /// Calls: cuModuleLoadDataEx
    pub fn new_from_bytes(context: &Context, bytes: &[u8]) -> Result<Self> {
        Self::load(&*context.state()?, &image::checked(bytes)?, None)
    }

    /// Returns: the raw `CUmodule`
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.code.module.module.handle())
    }

    /// Returns: the names of the kernels that it was loaded with, sorted
    /// Calls: cuModuleEnumerateFunctions, cuFuncGetName
    pub fn list_kernels(&self) -> Vec<String> {
        self.peek(|state| state.code.kernels.iter().map(|kernel| kernel.name.clone()).collect())
    }

    /// The kernel with this name, such as "scale", "image::blur" or "sum<float, 256>".
    ///
    /// In a module made from source, a template is compiled and loaded when it is first asked for.
    ///
    /// @name: the kernel's name, as the source has it
    /// Returns: the kernel with this name, such as `"scale"`, `"image::blur"` or `"sum<float, 256>"`
    /// Calls: cuModuleGetFunction, cuFuncGetParamInfo
    pub fn get_kernel(&self, name: &str) -> Result<Kernel> {
        let state = self.state()?;
        state.context.driver.check_usable()?;
        let (code, index) = state.find(name)?;
        Ok(Kernel::of(&state.context, code, index, state.build.clone()))
    }

    /// The memory of a `__device__` or `__constant__` variable. Work on it is ordered against the module's launches.
    ///
    /// @name: the variable's name, as the source has it
    /// Returns: the memory of a `__device__` or `__constant__` variable
    /// Calls: cuModuleGetGlobal
    pub fn get_global(&self, name: &str) -> Result<Buffer> {
        let state = self.state()?;
        let (current, symbol) = (state.context.driver.enter()?, state.code.symbols.symbol(name)?);
        let region = state.code.module.module.global(&current, &symbol)?;
        let region =
            region.ok_or_else(|| error!(NOT_FOUND, "there is no __device__ or __constant__ variable {name:?}"))?;
        Ok(Buffer::view(state.code.variables.variable(region)))
    }
}
