//! Loaded code and its functions.

use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};

use cudarc::driver::sys::{CUfunction, CUjit_option, CUmodule};

use super::table::MISSING;
use super::{Context, Current, Region};
use crate::types::{ErrorCode, FunctionAttribute, Result, error};

/// Dropping it waits for every stream.
pub(crate) struct Module {
    context: &'static Context,
    handle: usize,
}

/// Valid for as long as its module is.
#[derive(Clone, Copy)]
pub(crate) struct Function(usize);

pub(super) fn c_string(text: impl Into<Vec<u8>>) -> Result<CString> {
    CString::new(text).map_err(|_| error!(INVALID_VALUE, "a name, an option or the source holds a NUL character"))
}

impl Module {
    /// The driver takes no length, so `image` must have been checked to be whole.
    pub(crate) fn load(current: &Current, image: &[u8]) -> Result<Self> {
        // A copy is aligned, and ends PTX with the NUL that it needs.
        let image = [image, &[0]].concat();
        let mut log = [0u8; 8192];
        let mut options = [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), (log.len() - 1) as *mut c_void];
        let mut handle = null_mut();
        // SAFETY: the image is whole, and the log has the size that the options give.
        let outcome = unsafe {
            current.cuda.cuModuleLoadDataEx(
                &mut handle,
                image.as_ptr().cast(),
                2,
                options.as_mut_ptr(),
                values.as_mut_ptr(),
            )
        };
        current.check(outcome).map_err(|failure| match CStr::from_bytes_until_nul(&log) {
            Ok(log) if !log.is_empty() => failure.advise(format_args!("the driver says:\n{}", log.to_string_lossy())),
            _ => failure,
        })?;
        Ok(Self { context: current.context, handle: handle as usize })
    }

    pub(crate) fn handle(&self) -> u64 {
        self.handle as u64
    }

    fn raw(&self) -> CUmodule {
        self.handle as CUmodule
    }

    /// Also loads the function, which the driver would otherwise put off until its first launch.
    pub(crate) fn function(&self, current: &Current, symbol: &str) -> Result<Function> {
        let (symbol, mut function) = (c_string(symbol)?, null_mut());
        // SAFETY: the module is alive, and the call writes one handle.
        current.check(unsafe { current.cuda.cuModuleGetFunction(&mut function, self.raw(), symbol.as_ptr()) })?;
        Ok(Function(function as usize))
    }

    pub(crate) fn symbols(&self, current: &Current) -> Result<Vec<String>> {
        let mut count = 0;
        // SAFETY: the module is alive, and the call writes one integer.
        current.check(unsafe { current.cuda.cuModuleGetFunctionCount(&mut count, self.raw()) })?;
        let mut functions = vec![null_mut(); count as usize];
        if count > 0 {
            // SAFETY: there is room for `count` handles.
            let listed = unsafe { current.cuda.cuModuleEnumerateFunctions(functions.as_mut_ptr(), count, self.raw()) };
            current.check(listed)?;
        }
        let symbol = |function| {
            let mut name = null();
            // SAFETY: on success `name` is a string that lives as long as the module.
            unsafe {
                current.check(current.cuda.cuFuncGetName(&mut name, function))?;
                Ok(CStr::from_ptr(name).to_string_lossy().into_owned())
            }
        };
        functions.into_iter().map(symbol).collect()
    }

    pub(crate) fn global(&self, current: &Current, symbol: &str) -> Result<Option<Region>> {
        let (symbol, mut address, mut size) = (c_string(symbol)?, 0, 0);
        // SAFETY: the module is alive, and the call writes an address and a size.
        let outcome =
            unsafe { current.cuda.cuModuleGetGlobal_v2(&mut address, &mut size, self.raw(), symbol.as_ptr()) };
        if outcome.is(ErrorCode::NOT_FOUND) {
            return Ok(None);
        }
        current.check(outcome).map(|()| Some(Region::on_device(address, size as u64)))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is ours.
        self.context.release(|cuda| unsafe { cuda.cuModuleUnload(self.raw()) });
    }
}

impl Function {
    pub(crate) fn handle(self) -> u64 {
        self.0 as u64
    }

    #[inline]
    pub(super) fn raw(self) -> CUfunction {
        self.0 as CUfunction
    }

    /// `None` from a driver older than CUDA 12.4, which cannot tell.
    pub(crate) fn parameter_sizes(self, current: &Current, at_most: usize) -> Result<Option<Vec<usize>>> {
        let mut sizes = Vec::new();
        while sizes.len() < at_most {
            let (mut offset, mut size) = (0, 0);
            // SAFETY: the function is alive, and the call writes two sizes.
            let outcome = unsafe { current.cuda.cuFuncGetParamInfo(self.raw(), sizes.len(), &mut offset, &mut size) };
            // An invalid index is the only sign of the last parameter.
            if outcome.code == MISSING || outcome.is(ErrorCode::INVALID_VALUE) {
                return Ok((outcome.code != MISSING).then_some(sizes));
            }
            current.check(outcome)?;
            sizes.push(size);
        }
        Ok(Some(sizes))
    }

    pub(crate) fn attribute(self, current: &Current, attribute: FunctionAttribute) -> Result<i32> {
        let mut value = 0;
        // SAFETY: the function is alive, and the call writes one integer.
        current.check(unsafe { current.cuda.cuFuncGetAttribute(&mut value, attribute.0, self.raw()) })?;
        Ok(value)
    }

    pub(crate) fn set_attribute(self, current: &Current, attribute: FunctionAttribute, value: i32) -> Result<()> {
        // SAFETY: the function is alive.
        current.check(unsafe { current.cuda.cuFuncSetAttribute(self.raw(), attribute.0, value) })
    }

    pub(crate) fn max_active_blocks(self, current: &Current, threads: u32, shared: u32) -> Result<u32> {
        let (mut blocks, threads, shared) = (0, threads as i32, shared as usize);
        // SAFETY: the function is alive, and the call writes one integer.
        current.check(unsafe {
            current.cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, self.raw(), threads, shared)
        })?;
        Ok(blocks as u32)
    }

    pub(crate) fn best_block_size(self, current: &Current, shared: u32) -> Result<u32> {
        let (mut grid, mut threads, shared) = (0, 0, shared as usize);
        // SAFETY: the function is alive, and the call writes two integers.
        current.check(unsafe {
            current.cuda.cuOccupancyMaxPotentialBlockSize(&mut grid, &mut threads, self.raw(), None, shared, 0)
        })?;
        Ok(threads as u32)
    }
}
