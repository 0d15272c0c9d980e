//! Matrix products.

use std::sync::{Arc, OnceLock};

use super::array::{Array, Output};
use super::formula::{Kind, promote};
use super::map::{Own, own_formula};
use super::operands::{broadcast, stride_of};
use super::reduce::{Operation, Reduction};
use crate::driver::{Blas, Matrix, Product, ProductPlan};
use crate::ffi::Class;
use crate::kernel::when_streams_are_done;
use crate::memory::{Layout, Tensor, queue_work};
use crate::runtime::{Recent, Stream, StreamState};
use crate::types::{DataType, MatmulFlags, Result, ensure, error};

/// A context's.
struct Plans(OnceLock<Blas>, Recent<Product, Arc<ProductPlan>>);

impl Default for Plans {
    fn default() -> Self {
        Self(OnceLock::new(), Recent::new(256))
    }
}

/// Its rows are cuBLAS's columns. `None` unless cuBLAS can take it as it lies, once it is stretched to `batch`.
fn matrix(array: &Array, batch: &[u64]) -> Option<Matrix> {
    let ([.., height, width], [.., down, across]) = (array.shape(), &array.layout.strides[..]) else { return None };
    let size = array.dtype().size() as i64;
    // A step that is never taken can be anything.
    let leading = |(length, step): (u64, i64), (lines, line_step): (u64, i64)| {
        let leading = if lines == 1 { length as i64 } else { line_step / size };
        ((length == 1 || step == size) && leading >= length as i64).then_some(leading)
    };
    let (by_rows, by_columns) =
        (leading((*width, *across), (*height, *down)), leading((*height, *down), (*width, *across)));
    let mut steps = (0..batch.len())
        .rev()
        .filter(|axis| batch[*axis] > 1)
        .map(|axis| (batch[axis] as i64, stride_of(array, batch.len() + 2, axis)));
    let (length, step) = steps.next().unwrap_or((1, 0));
    steps.try_fold(length * step, |expected, (length, step)| (step == expected).then_some(length * step))?;
    let leading = by_rows.or(by_columns).filter(|_| step >= 0 && array.is_aligned())?;
    let alignment = 1 << (array.address() | ((leading * size) | step) as u64 | 256).trailing_zeros();
    Some(Matrix {
        rows: *width,
        columns: *height,
        is_transposed: by_rows.is_none(),
        leading,
        batch_step: step / size,
        alignment,
    })
}

/// The operand, or a copy that cuBLAS can take.
fn suitable<'a>(stream: &StreamState, array: &'a Array, batch: &[u64]) -> Result<(Array<'a>, Matrix)> {
    if let Some(matrix) = matrix(array, batch) {
        return Ok((array.borrow(), matrix));
    }
    let rank = batch.len() + 2;
    let is_alone = array.shape().iter().rev().skip(2).all(|length| *length == 1);
    let shape = [if is_alone { &[] } else { batch }, &array.shape()[array.shape().len() - 2..]].concat();
    let strides: Vec<_> = (rank - shape.len()..rank).map(|axis| stride_of(array, rank, axis)).collect();
    let copy = array.relaid(&shape, &strides, 0)?.copied(stream)?;
    matrix(&copy, batch)
        .map(|matrix| (copy, matrix))
        .ok_or_else(|| error!(INTERNAL, "a packed matrix does not suit cuBLASLt"))
}

/// `out` is packed and not empty. All have one type.
fn multiply(stream: &StreamState, [a, b, out]: [&Array; 3], batch: &[u64], flags: MatmulFlags) -> Result<()> {
    let ((a, of_a), (b, of_b), (out, of_out)) =
        (suitable(stream, a, batch)?, suitable(stream, b, batch)?, suitable(stream, out, batch)?);
    let count = i32::try_from(batch.iter().product::<u64>())
        .map_err(|_| error!(NOT_SUPPORTED, "the batch has 2^31 matrices or more"))?;
    // By columns, the product of the transposes in the other order is the same matrix.
    let may_use_tf32 = flags.0 & MatmulFlags::TF32.0 != 0;
    let product = Product { dtype: out.dtype(), may_use_tf32, batch: count, matrices: [of_b, of_a, of_out] };
    let plans = stream.context.extra::<Plans>();
    let blas = match plans.0.get() {
        Some(blas) => *blas,
        None => when_streams_are_done(&stream.context, |context| {
            let new = || Blas::new(&context.driver.enter()?).map(|new| *plans.0.get_or_init(|| new));
            plans.0.get().copied().map_or_else(new, Ok)
        })?,
    };
    let plan = plans.1.get_or_make(product, |product| {
        // cuBLASLt loads a kernel when it first needs it, which would hang behind a stream that is held.
        stream.context.tracker.without_holds(|| blas.plan(&stream.context.driver.enter()?, product).map(Arc::new))
    })?;
    let workspace = Array::new(stream, DataType::UINT8, &[plan.workspace])?;
    let uses = [
        a.used_on(stream, false)?,
        b.used_on(stream, false)?,
        out.used_on(stream, true)?,
        workspace.used_on(stream, true)?,
    ];
    queue_work(stream, &uses, |current, stream| {
        plan.run(current, stream, [&b, &a, &out].map(Array::address), workspace.span.region)
    })
}

/// For the types that cuBLAS lacks, and for sums of nothing.
fn multiply_slowly(stream: &StreamState, [a, b, out]: [&Array; 3]) -> Result<()> {
    static PRODUCT: Own = own_formula!("x * y", "x", "y");
    static OF_FLOATS: Own = own_formula!("float32(x) * float32(y)", "x", "y");
    let (a, b, rank) = (with_axis(a, a.shape().len())?, with_axis(b, b.shape().len() - 2)?, out.shape().len());
    let (body, arrays, _) =
        if Kind::of(out.dtype()) == Kind::Float { &OF_FLOATS } else { &PRODUCT }.bind(&[&a, &b], &[])?;
    let shape = broadcast([a.shape(), b.shape()].into_iter())?;
    Reduction { operation: Operation::Sum, shape: &shape, axes: &[rank - 1] }.run(stream, &body, &arrays, &[], out)
}

/// With one more axis, of length 1.
fn with_axis<'a>(array: &'a Array, axis: usize) -> Result<Array<'a>> {
    let (mut shape, mut strides) = (array.shape().to_vec(), array.layout.strides.clone());
    shape.insert(axis, 1);
    strides.insert(axis, 0);
    array.relaid(&shape, &strides, 0)
}

impl Tensor {
    fn multiply_to(&self, stream: &Stream, other: &Tensor, flags: MatmulFlags, out: Output) -> Result<Self> {
        let (stream, a, b) = (&*stream.state()?, self.state()?, other.state()?);
        let (a, b) = (Array::from(a.view()), Array::from(b.view()));
        let (dtype, of_a, of_b) = (promote(a.dtype(), b.dtype()), a.shape(), b.shape());
        let inner = of_b.iter().rev().take(2).next_back();
        ensure!(
            inner.is_some() && of_a.last() == inner,
            INVALID_VALUE,
            "the shapes {of_a:?} and {of_b:?} cannot be multiplied as matrices"
        );
        let batch = broadcast([of_a, of_b].into_iter().map(|shape| &shape[..shape.len().saturating_sub(2)]))?;
        // A vector counts as one row on the left, and as one column on the right.
        let (rows, columns) = (of_a.iter().rev().nth(1), of_b.last().filter(|_| of_b.len() > 1));
        let shape: Vec<_> = batch.iter().chain(rows).chain(columns).copied().collect();
        out.fill(stream, dtype, &shape, |out| {
            out.fill_packed(stream, &[&a, &b], |out| {
                let (a, b) = (a.converted(stream, dtype)?, b.converted(stream, dtype)?);
                let a = if rows.is_some() { a.borrow() } else { with_axis(&a, 0)? };
                let b = if columns.is_some() { b.borrow() } else { with_axis(&b, 1)? };
                let layout = Layout::packed(
                    dtype,
                    &[&batch[..], &[rows, columns].map(|length| *length.unwrap_or(&1))].concat(),
                )?;
                let all = [&a, &b, &out.relaid(&layout.shape, &layout.strides, 0)?];
                let is_for_blas = Kind::of(dtype) >= Kind::Float && dtype.size() > 1 && inner != Some(&0);
                if is_for_blas { multiply(stream, all, &batch, flags) } else { multiply_slowly(stream, all) }
            })
        })
    }

    /// Multiplies matrices, as NumPy's `matmul` does: the last two axes are the matrix, and the others broadcast.
    ///
    /// Transposed views need no copy. Halves are summed in float32, and float32 is never rounded to TF32.
    ///
    /// @stream: the stream that the work is queued on
    /// @other: the matrices on the right
    /// Returns: a new packed tensor
    /// Calls: cublasLtMatmul
    pub fn matmul(&self, stream: &Stream, other: &Tensor) -> Result<Self> {
        self.multiply_to(stream, other, MatmulFlags::NONE, Output::New)
    }

    /// Like `matmul()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @other: the matrices on the right
    /// @out: where the result goes
    /// Calls: cublasLtMatmul
    pub fn matmul_into(&self, stream: &Stream, other: &Tensor, out: &Tensor) -> Result<()> {
        self.multiply_to(stream, other, MatmulFlags::NONE, Output::Given(out)).map(drop)
    }

    /// Like `matmul()`, with flags that trade precision for speed.
    ///
    /// @stream: the stream that the work is queued on
    /// @other: the matrices on the right
    /// @flags: what it may do
    /// Returns: a new packed tensor
    /// Calls: cublasLtMatmul
    pub fn matmul_full(&self, stream: &Stream, other: &Tensor, flags: MatmulFlags) -> Result<Self> {
        self.multiply_to(stream, other, flags, Output::New)
    }

    /// Like `matmul_full()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @other: the matrices on the right
    /// @flags: what it may do
    /// @out: where the result goes
    /// Calls: cublasLtMatmul
    pub fn matmul_full_into(&self, stream: &Stream, other: &Tensor, flags: MatmulFlags, out: &Tensor) -> Result<()> {
        self.multiply_to(stream, other, flags, Output::Given(out)).map(drop)
    }
}
