//! Matrix products, by cuBLASLt.
#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use cudarc::cublaslt::sys::{self as lt, *};

use super::library::load_once;
use super::table::{MISSING, Outcome, table};
use super::{Companion, Current, Region, Stream};
use crate::types::{DataType, Result, bail, ensure};

pub(crate) const BLAS: Companion = Companion {
    title: "cuBLASLt, CUDA's library for matrix products,",
    files: ["libcublasLt.so.13", "libcublasLt.so.12"],
    wheels: ["nvidia-cublas", "nvidia-cublas-cu12"],
    folder: "nvidia/cublas/lib",
    variable: "CUDAGST_CUBLASLT_LIBRARY",
};

/// What NVIDIA advises for Hopper. A plan takes only what it needs.
const MOST_WORKSPACE: u64 = 32 << 20;

table! { BlasTable, lt, cublasStatus_t;
    cublasLtCreate(handle: *mut cublasLtHandle_t);
    cublasLtMatmulDescCreate(desc: *mut cublasLtMatmulDesc_t, compute: cublasComputeType_t, scale: cudaDataType);
    cublasLtMatmulDescDestroy(desc: cublasLtMatmulDesc_t);
    cublasLtMatmulDescSetAttribute(desc: cublasLtMatmulDesc_t, attribute: cublasLtMatmulDescAttributes_t, value: *const c_void, size: usize);
    cublasLtMatrixLayoutCreate(layout: *mut cublasLtMatrixLayout_t, dtype: cudaDataType, rows: u64, columns: u64, leading: i64);
    cublasLtMatrixLayoutDestroy(layout: cublasLtMatrixLayout_t);
    cublasLtMatrixLayoutSetAttribute(
        layout: cublasLtMatrixLayout_t, attribute: cublasLtMatrixLayoutAttribute_t, value: *const c_void, size: usize
    );
    cublasLtMatmulPreferenceCreate(preference: *mut cublasLtMatmulPreference_t);
    cublasLtMatmulPreferenceDestroy(preference: cublasLtMatmulPreference_t);
    cublasLtMatmulPreferenceSetAttribute(
        preference: cublasLtMatmulPreference_t, attribute: cublasLtMatmulPreferenceAttributes_t, value: *const c_void, size: usize
    );
    cublasLtMatmulAlgoGetHeuristic(
        handle: cublasLtHandle_t, desc: cublasLtMatmulDesc_t, a: cublasLtMatrixLayout_t, b: cublasLtMatrixLayout_t,
        c: cublasLtMatrixLayout_t, d: cublasLtMatrixLayout_t, preference: cublasLtMatmulPreference_t, wanted: c_int,
        results: *mut cublasLtMatmulHeuristicResult_t, found: *mut c_int
    );
    cublasLtMatmul(
        handle: cublasLtHandle_t, desc: cublasLtMatmulDesc_t, alpha: *const c_void, a: *const c_void, of_a: cublasLtMatrixLayout_t,
        b: *const c_void, of_b: cublasLtMatrixLayout_t, beta: *const c_void, c: *const c_void, of_c: cublasLtMatrixLayout_t,
        d: *mut c_void, of_d: cublasLtMatrixLayout_t, algorithm: *const cublasLtMatmulAlgo_t, workspace: *mut c_void,
        workspace_size: usize, stream: cudaStream_t
    );
}

fn check(Outcome { function, code }: Outcome) -> Result<()> {
    match code {
        0 => Ok(()),
        MISSING => bail!(NO_LIBRARY, "the library that was loaded as cuBLASLt lacks {function}"),
        code if code == cublasStatus_t::CUBLAS_STATUS_ALLOC_FAILED as u32 => {
            bail!(OUT_OF_MEMORY, "cuBLASLt ran out of memory")
        }
        code if code == cublasStatus_t::CUBLAS_STATUS_NOT_SUPPORTED as u32 => {
            bail!(NOT_SUPPORTED, "cuBLASLt has no kernel for matrices of this type and size on this GPU")
        }
        code => bail!(UNKNOWN, "{function} failed with cuBLASLt's code {code}"),
    }
}

/// A batch of matrices, as cuBLAS sees them: by columns. Steps are in elements.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Matrix {
    pub(crate) rows: u64,
    pub(crate) columns: u64,
    pub(crate) is_transposed: bool,
    /// The step from column to column, or if it is transposed from row to row.
    pub(crate) leading: i64,
    pub(crate) batch_step: i64,
    /// In bytes.
    pub(crate) alignment: u32,
}

/// The last matrix becomes the product of the first two.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Product {
    pub(crate) dtype: DataType,
    pub(crate) may_use_tf32: bool,
    pub(crate) batch: i32,
    pub(crate) matrices: [Matrix; 3],
}

/// A context's handle. It is never destroyed, since that would wait for every stream.
#[derive(Clone, Copy)]
pub(crate) struct Blas(&'static BlasTable, usize);

/// It holds nothing on the GPU.
pub(crate) struct ProductPlan {
    blas: Blas,
    desc: usize,
    layouts: [usize; 3],
    algorithm: cublasLtMatmulAlgo_t,
    is_double: bool,
    pub(crate) workspace: u64,
}

impl Blas {
    pub(crate) fn new(_: &Current) -> Result<Self> {
        static TABLE: OnceLock<BlasTable> = OnceLock::new();
        // SAFETY: the table is that library's, and the call writes one handle.
        unsafe {
            let (table, mut handle) = (load_once(&TABLE, &BLAS, BlasTable::new)?, null_mut());
            check(table.cublasLtCreate(&mut handle)).map(|()| Self(table, handle as usize))
        }
    }

    pub(crate) fn plan(self, _: &Current, product: &Product) -> Result<ProductPlan> {
        use cublasComputeType_t::*;
        use cublasLtMatmulDescAttributes_t::{CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB};
        use cublasLtMatrixLayoutAttribute_t::*;
        use cudaDataType_t::*;
        let single = if product.may_use_tf32 { CUBLAS_COMPUTE_32F_FAST_TF32 } else { CUBLAS_COMPUTE_32F };
        let (dtype, compute, scale) = match product.dtype {
            DataType::FLOAT16 => (CUDA_R_16F, CUBLAS_COMPUTE_32F, CUDA_R_32F),
            DataType::BFLOAT16 => (CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUDA_R_32F),
            DataType::FLOAT32 => (CUDA_R_32F, single, CUDA_R_32F),
            DataType::FLOAT64 => (CUDA_R_64F, CUBLAS_COMPUTE_64F, CUDA_R_64F),
            DataType::COMPLEX64 => (CUDA_C_32F, single, CUDA_C_32F),
            DataType::COMPLEX128 => (CUDA_C_64F, CUBLAS_COMPUTE_64F, CUDA_C_64F),
            other => bail!(INTERNAL, "cuBLASLt does not multiply {other}"),
        };
        let (table, algorithm) = (self.0, cublasLtMatmulAlgo_t { data: [0; _] });
        let is_double = compute == CUBLAS_COMPUTE_64F;
        let mut plan = ProductPlan { blas: self, desc: 0, layouts: [0; 3], algorithm, is_double, workspace: 0 };
        // SAFETY: each call writes one handle, which the plan then owns, or reads a value of the size that it is given.
        unsafe {
            check(table.cublasLtMatmulDescCreate((&raw mut plan.desc).cast(), compute, scale))?;
            for (matrix, attribute) in
                product.matrices.iter().zip([CUBLASLT_MATMUL_DESC_TRANSA, CUBLASLT_MATMUL_DESC_TRANSB])
            {
                let operation = i32::from(matrix.is_transposed);
                check(table.cublasLtMatmulDescSetAttribute(
                    plan.desc as _,
                    attribute,
                    (&raw const operation).cast(),
                    4,
                ))?;
            }
            for (matrix, layout) in product.matrices.iter().zip(&mut plan.layouts) {
                let Matrix { rows, columns, leading, batch_step, .. } = *matrix;
                let (rows, columns) = if matrix.is_transposed { (columns, rows) } else { (rows, columns) };
                check(table.cublasLtMatrixLayoutCreate(
                    std::ptr::from_mut(layout).cast(),
                    dtype,
                    rows,
                    columns,
                    leading,
                ))?;
                let set = |attribute, value: *const c_void, size| {
                    check(table.cublasLtMatrixLayoutSetAttribute(*layout as _, attribute, value, size))
                };
                if product.batch > 1 {
                    set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, (&raw const product.batch).cast(), 4)?;
                    set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, (&raw const batch_step).cast(), 8)?;
                }
            }
        }
        plan.choose_algorithm(product.matrices.map(|matrix| matrix.alignment)).map(|()| plan)
    }
}

impl ProductPlan {
    fn choose_algorithm(&mut self, [a, b, c]: [u32; 3]) -> Result<()> {
        use cublasLtMatmulPreferenceAttributes_t::*;
        let (Blas(table, handle), [of_a, of_b, of_c]) = (self.blas, self.layouts.map(|layout| layout as _));
        // The other schemes would add up partial sums in the result's own type, which for halves loses digits.
        let in_compute_type = cublasLtReductionScheme_t::CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE as u64;
        let wishes = [
            (CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, MOST_WORKSPACE, 8),
            (CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, in_compute_type, 4),
            (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, a.into(), 4),
            (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, b.into(), 4),
            (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, c.into(), 4),
            (CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, c.into(), 4),
        ];
        // SAFETY: the handles are alive, each value has at least its size and is little-endian, there is room for the one
        // result, and zeros are valid in it.
        unsafe {
            let (mut preference, mut found) = (null_mut(), 0);
            let mut best: cublasLtMatmulHeuristicResult_t = std::mem::zeroed();
            check(table.cublasLtMatmulPreferenceCreate(&mut preference))?;
            let wished = wishes.iter().try_for_each(|(attribute, value, size)| {
                check(table.cublasLtMatmulPreferenceSetAttribute(
                    preference,
                    *attribute,
                    std::ptr::from_ref(value).cast(),
                    *size,
                ))
            });
            let (handle, desc) = (handle as _, self.desc as _);
            let asked = wished.and_then(|()| {
                check(table.cublasLtMatmulAlgoGetHeuristic(
                    handle, desc, of_a, of_b, of_c, of_c, preference, 1, &mut best, &mut found,
                ))
            });
            let _ = table.cublasLtMatmulPreferenceDestroy(preference);
            ensure!(
                asked.is_err() || found > 0,
                NOT_SUPPORTED,
                "cuBLASLt has no kernel for matrices of this type and size on this GPU"
            );
            (self.algorithm, self.workspace) = (best.algo, best.workspaceSize as u64);
            asked
        }
    }

    /// Each address must be that of matrices as the plan's `Product` describes them.
    pub(crate) fn run(&self, _: &Current, stream: &Stream, [a, b, c]: [u64; 3], workspace: Region) -> Result<()> {
        let (Blas(table, handle), [of_a, of_b, of_c]) = (self.blas, self.layouts.map(|layout| layout as _));
        ensure!(workspace.size >= self.workspace, INTERNAL, "the workspace is too small");
        // With room for an imaginary part, and aligned for one.
        let one = u128::from(if self.is_double { 1f64.to_bits() } else { 1f32.to_bits().into() });
        let (alpha, beta) = (std::ptr::from_ref(&one).cast(), std::ptr::from_ref(&0u128).cast());
        // SAFETY: the handles are alive, and the matrices and the workspace are what the plan was made for.
        check(unsafe {
            table.cublasLtMatmul(
                handle as _,
                self.desc as _,
                alpha,
                a as _,
                of_a,
                b as _,
                of_b,
                beta,
                c as _,
                of_c,
                c as _,
                of_c,
                &self.algorithm,
                workspace.address as _,
                self.workspace as usize,
                stream.raw().cast(),
            )
        })
    }
}

impl Drop for ProductPlan {
    fn drop(&mut self) {
        // SAFETY: each handle that was made is ours.
        unsafe {
            for layout in self.layouts.into_iter().filter(|layout| *layout != 0) {
                let _ = self.blas.0.cublasLtMatrixLayoutDestroy(layout as _);
            }
            let _ = (self.desc != 0).then(|| self.blas.0.cublasLtMatmulDescDestroy(self.desc as _));
        }
    }
}
