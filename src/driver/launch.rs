//! The launch call itself.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use cudarc::driver::sys::{CUlaunchAttribute, CUlaunchAttributeID, CUlaunchAttributeValue, CUlaunchConfig, CUstream};

use super::table::Outcome;
use super::{Current, Function, Stream};
use crate::types::{ErrorCode, Result};

/// A launch with no more arguments than this stays off the heap.
pub(crate) const INLINE_ARGUMENTS: usize = 64;

#[derive(Clone)]
pub(crate) enum Argument<B> {
    /// A number or an address. CUDA's hosts are little-endian, so a narrower parameter is the first bytes.
    Bits([u64; 2]),
    Bytes(B),
}

#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) cluster: Option<[u32; 3]>,
    pub(crate) shared_memory: u32,
    pub(crate) cooperative: bool,
    /// Whether it may start before the kernel ahead of it has ended. It must then wait for that itself.
    pub(crate) dependent: bool,
    pub(crate) priority: Option<i32>,
}

impl<B: AsRef<[u8]>> Argument<B> {
    #[inline(always)]
    pub(super) fn pointer(&self) -> *const c_void {
        match self {
            Self::Bits(bits) => bits.as_ptr().cast(),
            Self::Bytes(bytes) => bytes.as_ref().as_ptr().cast(),
        }
    }
}

impl Geometry {
    /// Along x alone.
    #[inline]
    pub(crate) fn new(blocks: u32, threads: u32) -> Self {
        let (grid, block) = ([blocks, 1, 1], [threads, 1, 1]);
        Self { grid, block, cluster: None, shared_memory: 0, cooperative: false, dependent: false, priority: None }
    }

    /// There are at most four.
    #[inline(always)]
    pub(super) fn each_attribute(&self, mut take: impl FnMut(CUlaunchAttribute)) {
        let mut add = |id, words: &[u32]| {
            let mut value = CUlaunchAttributeValue { pad: [0; _] };
            // SAFETY: each attribute is a few 32-bit words at the start of the 64-byte union.
            unsafe { (&raw mut value).cast::<u32>().copy_from_nonoverlapping(words.as_ptr(), words.len()) };
            take(CUlaunchAttribute { id, pad: [0; _], value });
        };
        if self.cooperative {
            add(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &[1]);
        }
        if let Some(cluster) = &self.cluster {
            add(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, cluster);
        }
        if self.dependent {
            add(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, &[1]);
        }
        if let Some(priority) = self.priority {
            add(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PRIORITY, &[priority as u32]);
        }
    }

    #[inline(always)]
    fn with_config<T>(&self, stream: CUstream, call: impl FnOnce(&CUlaunchConfig) -> T) -> T {
        let mut attributes = [MaybeUninit::<CUlaunchAttribute>::uninit(); 4];
        let mut count = 0;
        self.each_attribute(|attribute| {
            attributes[count].write(attribute);
            count += 1;
        });
        let Self { grid, block, .. } = self;
        call(&CUlaunchConfig {
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: block[0],
            blockDimY: block[1],
            blockDimZ: block[2],
            sharedMemBytes: self.shared_memory,
            hStream: stream,
            attrs: attributes.as_mut_ptr().cast(),
            numAttrs: count as u32,
        })
    }
}

impl Function {
    /// There must be one argument for each parameter, and none may be smaller than it.
    #[inline(always)]
    pub(crate) fn launch<'a, B: AsRef<[u8]> + 'a>(
        self,
        stream: &Stream,
        geometry: &Geometry,
        arguments: impl ExactSizeIterator<Item = &'a Argument<B>>,
    ) -> Result<()> {
        let (mut inline, mut spilled) = ([MaybeUninit::<*const c_void>::uninit(); INLINE_ARGUMENTS], Vec::new());
        let pointers = inline.get_mut(..arguments.len()).unwrap_or_else(|| {
            spilled.resize(arguments.len(), MaybeUninit::uninit());
            &mut spilled
        });
        for (pointer, argument) in pointers.iter_mut().zip(arguments) {
            pointer.write(argument.pointer());
        }

        let (cuda, pointers) = (stream.context.cuda, pointers.as_mut_ptr().cast());
        geometry.with_config(
            stream.raw(),
            #[inline(always)]
            |config| {
                // SAFETY: the arguments match the parameters, and the driver copies them before it returns.
                in_context_of(stream, || unsafe { cuda.cuLaunchKernelEx(config, self.raw(), pointers, null_mut()) })
            },
        )
    }

    pub(crate) fn max_active_clusters(self, current: &Current, geometry: &Geometry) -> Result<u32> {
        let mut clusters = 0;
        // SAFETY: the function is alive, and the call writes one integer.
        current.check(geometry.with_config(null_mut(), |config| unsafe {
            current.cuda.cuOccupancyMaxActiveClusters(&mut clusters, self.raw(), config)
        }))?;
        Ok(clusters as u32)
    }

    pub(crate) fn max_cluster_size(self, current: &Current, geometry: &Geometry) -> Result<u32> {
        let mut blocks = 0;
        // SAFETY: the function is alive, and the call writes one integer.
        current.check(geometry.with_config(null_mut(), |config| unsafe {
            current.cuda.cuOccupancyMaxPotentialClusterSize(&mut blocks, self.raw(), config)
        }))?;
        Ok(blocks as u32)
    }
}

/// Switching the context costs a thirtieth of a launch. On a thread that has none, driver 580 takes it from the
/// stream. Nothing promises that of every driver, so one that refuses gets the switch from then on.
#[inline(always)]
fn in_context_of(stream: &Stream, launch: impl Fn() -> Outcome) -> Result<()> {
    let (context, mut present) = (stream.context, null_mut());
    // SAFETY: writes one handle.
    unsafe { context.cuda.cuCtxGetCurrent(&mut present) }.ok()?;
    if present == context.raw()
        || present.is_null() && !stream.is_legacy() && !context.launch_needs_current.load(Relaxed)
    {
        let outcome = launch();
        if !(outcome.is(ErrorCode::INVALID_CONTEXT) || outcome.is(ErrorCode::INVALID_HANDLE)) {
            return context.check(outcome);
        }
        context.launch_needs_current.store(true, Relaxed);
    }
    context.enter()?.check(launch())
}
