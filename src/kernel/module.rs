use std::ffi::CStr;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::code::Code;
use super::compiler::{Build, Target};
use super::program::{self, UNNAMED};
use super::{Kernel, Program, image, listing, names, source};
use crate::ffi::{Class, class};
use crate::memory::{Buffer, Span};
use crate::runtime::{Context, Holding, Lease, Resource, resource};
use crate::types::{Doing, Locking, Result, bail, ensure, error};

class! {
    /// Code that is loaded into a context. Loading may wait for the work on all of that context's streams.
    #[extends(Resource)]
    pub struct Module(ModuleState);
}

pub(crate) struct ModuleState {
    code: Arc<Code>,
    /// `None` for precompiled code.
    build: Option<Arc<Build>>,
    /// Further copies of the code, each with a template instance that was asked for later.
    instances: Mutex<Vec<Arc<Code>>>,
    lease: Lease,
}

impl Holding for ModuleState {
    fn lease(&self) -> &Lease {
        &self.lease
    }
}

impl ModuleState {
    fn find(&self, name: &str) -> Result<(Arc<Code>, usize)> {
        for code in [&self.code].into_iter().chain(self.instances.locked().iter()) {
            if let Some(index) = listing::find(&code.kernels, name)? {
                return Ok((code.clone(), index));
            }
        }
        let (build, index) =
            self.build.as_ref().ok_or_else(|| listing::unknown(&self.code.kernels, name))?.find(name)?;
        if let Some(variable) = build.mutable_variable()? {
            bail!(
                NOT_SUPPORTED,
                "{name} cannot be added to a module that is loaded, since it would get its own copy of the variable \
                 {variable}; name it in Program.instantiate(), and load that program"
            );
        }
        let code = Code::load(&self.lease, &build.image, Some(&build.kernels))?;
        self.instances.locked().push(code.clone());
        Ok((code, index))
    }
}

impl Module {
    pub(super) fn load(lease: &Lease, image: &[u8], build: Option<&Arc<Build>>) -> Result<Self> {
        let code = Code::load(lease, image, build.map(|build| &build.kernels[..]))?;
        Ok(resource(ModuleState { code, build: build.cloned(), instances: Mutex::default(), lease: lease.clone() }))
    }

    pub(super) fn build(lease: &Lease, text: &str, path: &Path, options: Option<&[&str]>) -> Result<Arc<Build>> {
        lease.driver.check_usable()?;
        program::build(text, path, Target::Device(lease.driver.device.capability()?), options)
    }

    fn compile(lease: &Lease, text: &str, path: &Path, options: Option<&[&str]>) -> Result<Self> {
        let build = Self::build(lease, text, path, options)?;
        Self::load(lease, &build.image, Some(&build))
    }

    /// Loads a compiled program.
    pub fn new(context: &Context, program: &Program) -> Result<Self> {
        let build = program.state()?;
        Self::load(&*context.state()?, &build.image, Some(&build))
    }

    /// Compiles CUDA C++ for the context's device, as `Program.compile()` does, and loads it.
    pub fn new_from_source(context: &Context, source: &CStr, options: Option<&[&str]>) -> Result<Self> {
        Self::compile(&*context.state()?, &source::decode(source.to_bytes())?, Path::new(UNNAMED), options)
    }

    /// Loads a file of CUDA C++, PTX, a cubin or a fatbin, told apart by content. `options` are for C++ alone.
    pub fn new_from_file(context: &Context, path: &Path, options: Option<&[&str]>) -> Result<Self> {
        let lease = context.state()?;
        let bytes = source::read_file(path, image::size_limit)?;
        if !image::is_compiled(&bytes) {
            return Self::compile(
                &lease,
                &source::decode(&bytes).doing(format_args!("reading {path:?}"))?,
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
            .and_then(|image| Self::load(&lease, &image, None))
            .doing(format_args!("loading {path:?}"))
    }

    /// Loads PTX, a cubin or a fatbin. Its `extern "C"` kernels have no types until `Kernel.set_signature()`.
    pub fn new_from_bytes(context: &Context, bytes: &[u8]) -> Result<Self> {
        Self::load(&*context.state()?, &image::checked(bytes)?, None)
    }

    /// The raw `CUmodule`.
    pub fn get_handle(&self) -> u64 {
        self.peek(|state| state.code.module.handle())
    }

    /// The names of the kernels that it was loaded with, sorted.
    pub fn list_kernels(&self) -> Vec<String> {
        self.peek(|state| state.code.kernels.iter().map(|kernel| kernel.name.clone()).collect())
    }

    /// The kernel with this name, such as "scale", "image::blur" or "sum<float, 256>".
    ///
    /// In a module made from source, a template is compiled and loaded when it is first asked for.
    pub fn get_kernel(&self, name: &str) -> Result<Kernel> {
        let state = self.state()?;
        state.lease.driver.check_usable()?;
        let (code, index) = state.find(name)?;
        Ok(Kernel::of(&state.lease, code, index, state.build.clone()))
    }

    /// The memory of a `__device__` or `__constant__` variable.
    pub fn get_global(&self, name: &str) -> Result<Buffer> {
        let state = self.state()?;
        let (current, symbol) = (state.lease.driver.enter()?, names::variable_symbol(name));
        let region = state.code.module.global(&current, &symbol)?;
        let region =
            region.ok_or_else(|| error!(NOT_FOUND, "there is no __device__ or __constant__ variable {name:?}"))?;
        Ok(Buffer::view(Span::lent(&state.lease, region, state.code.clone())))
    }
}
