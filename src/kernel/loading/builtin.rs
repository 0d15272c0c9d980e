//! The kernels that the library writes for itself. Each takes one struct, and has no signature to check.

use std::path::Path;
use std::sync::Arc;

use smallvec::SmallVec;

use super::code::when_streams_are_done;
use super::compile_async::{start, wait_until_idle};
use crate::driver::{self, Argument, Geometry, KernelCall};
use crate::ffi::Task;
use crate::kernel::compiling::build::Build;
use crate::kernel::compiling::image::Waiting;
use crate::kernel::compiling::request::{CompileRequest, Target};
use crate::memory::{Use, queue_launch};
use crate::runtime::{ContextRef, Deferred, Recent, StreamState};
use crate::types::{DeviceAttribute, FunctionAttribute, Result, digest, ensure};

/// A context's loaded modules, by the digests of their sources.
struct Loaded(Recent<Vec<u8>, Arc<Builtin>>);

impl Default for Loaded {
    fn default() -> Self {
        Self(Recent::new(512))
    }
}

/// Each kernel starts with `begin_kernel()`, so that it can be launched while the one ahead of it is ending.
const PRELUDE: &str = concat!(
    include_str!("../../../include/cudagst/dependent.h"),
    "__device__ __forceinline__ void begin_kernel() { cudagst::wait_for_previous(), cudagst::allow_next(); }\n"
);

/// A source, and the kernels that are wanted of it.
pub(crate) struct Source {
    pub(crate) text: String,
    pub(crate) kernels: &'static [&'static str],
}

pub(crate) struct Builtin {
    _module: Deferred<driver::Module>,
    functions: Vec<Function>,
}

struct Function {
    handle: driver::Function,
    /// The most blocks that the GPU runs at once.
    resident_blocks: u64,
    can_start_early: bool,
}

/// A kernel's struct, which is all 64-bit words.
#[derive(Clone, Default)]
pub(crate) struct Words(SmallVec<[[u8; 8]; 48]>);

impl Words {
    pub(crate) fn of<const N: usize>(words: [u64; N]) -> Self {
        Self(words.into_iter().map(u64::to_le_bytes).collect())
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, word: u64) {
        self.0.push(word.to_le_bytes());
    }
}

impl Source {
    fn compile(&self, context: &ContextRef) -> Result<Arc<Build>> {
        context.driver.check_usable()?;
        let capability = context.driver.device.capability()?;
        // NumPy rounds a product before it adds to it.
        let options = ["--fmad=false", "--device-int128", "-w"];
        let text = [PRELUDE, &self.text].concat();
        let request = CompileRequest::new(&text, Path::new("builtin.cu"), Target::Device(capability), &options)?;
        request.without_signatures().build(Vec::new())?.to_loadable(capability)
    }

    fn load(&self, context: &ContextRef, build: Arc<Build>) -> Result<Arc<Builtin>> {
        let kernels = self.kernels;
        when_streams_are_done(context, move |context| {
            let current = &context.driver.enter()?;
            let module = driver::Module::load(current, &build.image)?;
            let multiprocessors = context.driver.device.attribute(DeviceAttribute::MULTIPROCESSOR_COUNT)? as u64;
            let waiting = Waiting::on(context.driver.device, &build.image)?;
            let find = |name: &&str| {
                let function = module.function(current, name)?;
                let threads = function.attribute(current, FunctionAttribute::MAX_THREADS_PER_BLOCK)? as u32;
                Ok(Function {
                    handle: function,
                    resident_blocks: multiprocessors
                        * u64::from(function.max_active_blocks(current, threads, 0)?.max(1)),
                    can_start_early: waiting.includes(name),
                })
            };
            let functions = kernels.iter().map(find).collect::<Result<_>>()?;
            Ok(Arc::new(Builtin { _module: context.stalling(module, build.image.len() as u64), functions }))
        })
    }

    /// From the context, or else from the cache on disk, or else from NVRTC. Only the context should keep it.
    pub(crate) fn get(&self, context: &ContextRef) -> Result<Arc<Builtin>> {
        let loaded = &context.extra::<Loaded>().0;
        loaded.get_or_make(digest([self.text.as_bytes()]), |_| self.load(context, self.compile(context)?))
    }

    /// Has another thread do what `get` would.
    pub(crate) fn prepare(self, context: ContextRef, task: Task<()>) -> Result<()> {
        start(task, move |task| {
            let (loaded, key) = (&context.extra::<Loaded>().0, digest([self.text.as_bytes()]));
            if loaded.get(&key).is_none() {
                let build = self.compile(&context)?;
                wait_until_idle(&context, task)?;
                if task.is_awaited() {
                    loaded.get_or_make(key, |_| self.load(&context, build))?;
                }
            }
            Ok(Some(()))
        })
    }
}

impl Builtin {
    pub(crate) fn resident_blocks(&self, kernel: usize) -> u64 {
        self.functions[kernel].resident_blocks
    }

    /// Gives `add` what a graph's node needs for such a launch as `launch` makes.
    pub(crate) fn with_call<T>(
        &self,
        kernel: usize,
        geometry: Geometry,
        words: &Words,
        add: impl FnOnce(&KernelCall) -> T,
    ) -> T {
        let Function { handle: function, can_start_early: dependent, .. } = self.functions[kernel];
        let argument = Argument::Bytes(words.0.as_flattened().into());
        add(&KernelCall { function, geometry: &Geometry { dependent, ..geometry }, arguments: vec![&argument] })
    }

    /// `kernel` is a position in `Source::kernels`, and `words` are the whole of its struct.
    #[inline]
    pub(crate) fn launch(
        self: &Arc<Self>,
        stream: &StreamState,
        kernel: usize,
        geometry: Geometry,
        words: &Words,
        uses: &[Use],
    ) -> Result<()> {
        let bytes = words.0.as_flattened();
        ensure!(
            bytes.len() <= 4096,
            NOT_SUPPORTED,
            "there are too many tensors with too many axes for one kernel; pack() some of them"
        );
        let Function { handle: function, can_start_early: dependent, .. } = self.functions[kernel];
        let geometry = Geometry { dependent, ..geometry };
        queue_launch(
            stream,
            uses,
            || self.clone(),
            |stream| function.launch(stream, &geometry, [Argument::Bytes(bytes)].iter()),
        )
    }
}
