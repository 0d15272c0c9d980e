//! Fourier transforms, by cuFFT.
#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use cudarc::cufft::sys::{self as cufft, *};

use super::library::load_once;
use super::table::{MISSING, Outcome, table};
use super::{Companion, Context, Current, Region, Stream};
use crate::sync::{Mutex, rank};
use crate::types::{DataType, Result, bail, ensure};

pub(crate) const FFT: Companion = Companion {
    title: "cuFFT, CUDA's library for Fourier transforms,",
    files: ["libcufft.so.12", "libcufft.so.11"],
    wheels: ["nvidia-cufft", "nvidia-cufft-cu12"],
    folder: "nvidia/cufft/lib",
    variable: "CUDAGST_CUFFT_LIBRARY",
};

table! { FftTable, cufft, cufftResult;
    cufftCreate(plan: *mut cufftHandle);
    cufftDestroy(plan: cufftHandle);
    cufftSetAutoAllocation(plan: cufftHandle, is_automatic: c_int);
    cufftMakePlanMany64(
        plan: cufftHandle, rank: c_int, lengths: *mut i64, in_embedding: *mut i64, in_stride: i64, in_distance: i64,
        out_embedding: *mut i64, out_stride: i64, out_distance: i64, kind: cufftType, batch: i64, workspace: *mut usize
    );
    cufftSetStream(plan: cufftHandle, stream: cudaStream_t);
    cufftSetWorkArea(plan: cufftHandle, workspace: *mut c_void);
    #[unchecked] cufftXtExec(plan: cufftHandle, input: *mut c_void, output: *mut c_void, direction: c_int);
}

fn check(Outcome { function, code }: Outcome) -> Result<()> {
    match code {
        0 => Ok(()),
        MISSING => bail!(NO_LIBRARY, "the library that was loaded as cuFFT lacks {function}"),
        code if code == cufftResult::CUFFT_ALLOC_FAILED as u32 => bail!(OUT_OF_MEMORY, "cuFFT ran out of memory"),
        code if code == cufftResult::CUFFT_INVALID_SIZE as u32 => {
            bail!(NOT_SUPPORTED, "cuFFT has no transform of this size")
        }
        code => bail!(UNKNOWN, "{function} failed with cuFFT's code {code}"),
    }
}

/// Of a packed batch. The complex side of a real transform has only the first half of its last axis, and one more.
#[derive(Clone, PartialEq)]
pub(crate) struct Transform {
    pub(crate) input: DataType,
    pub(crate) output: DataType,
    pub(crate) lengths: Vec<u64>,
    pub(crate) batch: u64,
}

/// Dropping it waits for every stream.
pub(crate) struct FftPlan {
    context: &'static Context,
    table: &'static FftTable,
    /// A run changes its stream and its workspace.
    handle: Mutex<cufftHandle, rank::Communicator>,
    pub(crate) workspace: u64,
}

impl FftPlan {
    /// It loads kernels, and so waits for every stream.
    pub(crate) fn new(current: &Current, transform: &Transform) -> Result<Self> {
        use DataType as D;
        static TABLE: OnceLock<FftTable> = OnceLock::new();
        let kind = match (transform.input, transform.output) {
            (D::FLOAT32, _) => cufftType::CUFFT_R2C,
            (D::FLOAT64, _) => cufftType::CUFFT_D2Z,
            (_, D::FLOAT32) => cufftType::CUFFT_C2R,
            (_, D::FLOAT64) => cufftType::CUFFT_Z2D,
            (_, D::COMPLEX64) => cufftType::CUFFT_C2C,
            _ => cufftType::CUFFT_Z2Z,
        };
        let mut lengths: Vec<_> = transform.lengths.iter().map(|length| *length as i64).collect();
        let (rank, lengths, batch) = (lengths.len() as c_int, lengths.as_mut_ptr(), transform.batch as i64);
        let (mut handle, mut workspace) = (0, 0);
        // SAFETY: the table is that library's, there are `rank` lengths, and the calls write one handle and one size.
        unsafe {
            let table = load_once(&TABLE, &FFT, FftTable::new)?;
            check(table.cufftCreate(&mut handle))?;
            let mut plan = Self { context: current.context, table, handle: Mutex::new(handle), workspace: 0 };
            check(table.cufftSetAutoAllocation(handle, 0))?;
            check(table.cufftMakePlanMany64(
                handle,
                rank,
                lengths,
                null_mut(),
                1,
                0,
                null_mut(),
                1,
                0,
                kind,
                batch,
                &mut workspace,
            ))?;
            plan.workspace = workspace as u64;
            Ok(plan)
        }
    }

    /// The regions must hold the plan's `Transform`. One with a real output overwrites its input.
    pub(crate) fn run(
        &self,
        _: &Current,
        stream: &Stream,
        [from, to, workspace]: [Region; 3],
        is_inverse: bool,
    ) -> Result<()> {
        ensure!(workspace.size >= self.workspace, INTERNAL, "the workspace is too small");
        let handle = self.handle.lock();
        // SAFETY: the plan is alive and no other thread has it, and the memory is what it was made for.
        unsafe {
            check(self.table.cufftSetStream(*handle, stream.raw().cast()))?;
            if self.workspace > 0 {
                check(self.table.cufftSetWorkArea(*handle, workspace.address as _))?;
            }
            check(self.table.cufftXtExec(*handle, from.address as _, to.address as _, if is_inverse { 1 } else { -1 }))
        }
    }
}

impl Drop for FftPlan {
    fn drop(&mut self) {
        let handle = *self.handle.get_mut();
        // SAFETY: the plan is ours. Its codes are not the driver's, so a failure is left out.
        self.context.release(|_| Outcome { code: 0, ..unsafe { self.table.cufftDestroy(handle) } });
    }
}
