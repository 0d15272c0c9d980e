//! The launch call itself.

use std::ffi::c_void;
use std::ptr::null_mut;

use cudarc::driver::sys::{CUlaunchAttribute, CUlaunchAttributeID, CUlaunchAttributeValue, CUlaunchConfig};
use smallvec::SmallVec;

use super::{Current, Function, Stream};
use crate::types::Result;

/// A launch with no more arguments than this stays off the heap.
pub(crate) const INLINE_ARGUMENTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument<'a> {
    /// A number or an address. CUDA's hosts are little-endian, so a narrower parameter is the first bytes.
    Bits(u128),
    Bytes(&'a [u8]),
}

#[derive(Clone, Copy)]
pub(crate) struct Geometry {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) cluster: Option<[u32; 3]>,
    pub(crate) shared_memory: u32,
    pub(crate) cooperative: bool,
}

impl Function {
    /// There must be one argument for each parameter, and none may be smaller than it.
    #[inline(always)]
    pub(crate) fn launch(
        self,
        current: &Current,
        stream: &Stream,
        geometry: &Geometry,
        arguments: &[Argument],
    ) -> Result<()> {
        let mut pointers = SmallVec::<[*const c_void; INLINE_ARGUMENTS]>::new();
        for argument in arguments {
            pointers.push(match argument {
                Argument::Bits(bits) => std::ptr::from_ref(bits).cast(),
                Argument::Bytes(bytes) => bytes.as_ptr().cast(),
            });
        }

        let mut attributes = SmallVec::<[CUlaunchAttribute; 2]>::new();
        let mut add = |id, words: &[u32]| {
            let mut value = CUlaunchAttributeValue { pad: [0; _] };
            // SAFETY: both attributes are a few 32-bit words at the start of the 64-byte union.
            unsafe { (&raw mut value).cast::<u32>().copy_from_nonoverlapping(words.as_ptr(), words.len()) };
            attributes.push(CUlaunchAttribute { id, pad: [0; _], value });
        };
        if geometry.cooperative {
            add(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &[1]);
        }
        if let Some(cluster) = &geometry.cluster {
            add(CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, cluster);
        }

        let Geometry { grid, block, .. } = geometry;
        let config = CUlaunchConfig {
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: block[0],
            blockDimY: block[1],
            blockDimZ: block[2],
            sharedMemBytes: geometry.shared_memory,
            hStream: stream.raw(),
            attrs: attributes.as_mut_ptr(),
            numAttrs: attributes.len() as u32,
        };
        // SAFETY: the arguments match the parameters, and the driver copies them before it returns.
        current.check(unsafe {
            current.cuda.cuLaunchKernelEx(&config, self.raw(), pointers.as_mut_ptr().cast(), null_mut())
        })
    }
}
