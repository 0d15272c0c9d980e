//! A tensor's own reductions, and its conversion to another type.

use super::array::{Output, axes_of, axis_of};
use super::code::{Body, Input};
use super::map::IDENTITY;
use super::reduce::{Operation, Reduction};
use crate::ffi::Class;
use crate::memory::Tensor;
use crate::runtime::Stream;
use crate::types::{DataType, ReduceOp, Result};

impl Tensor {
    fn reduce_to(&self, stream: &Stream, op: ReduceOp, axes: Option<&[i32]>, out: Output) -> Result<Self> {
        let stream = &*stream.state()?;
        self.with_array(|array| {
            let reduction =
                Reduction { operation: op.into(), shape: array.shape(), axes: &axes_of(array.shape(), axes)? };
            let ((body, arrays, _), (_, dtype)) =
                (IDENTITY.bind(&[array], &[])?, reduction.operation.types(array.dtype()));
            out.fill(stream, dtype, &reduction.result_shape()?, |out| reduction.run(stream, &body, &arrays, &[], out))
        })
    }

    fn find_extreme(&self, stream: &Stream, operation: Operation, axis: i32, out: Output) -> Result<Self> {
        let stream = &*stream.state()?;
        self.with_array(|array| {
            let (axis, dtype) = (axis_of(array.shape(), axis)?, array.dtype());
            let body = Body::handwritten(("extreme", [dtype.0, axis as i32]), |body| {
                (body.code, body.result) = (format!("return {};", body.read(Input::Elements(0, dtype))), dtype);
                body.read(Input::Index(Some(axis as i32)));
            })?;
            let (reduction, arrays) =
                (Reduction { operation, shape: array.shape(), axes: &[axis] }, [Some(array.borrow())]);
            out.fill(stream, DataType::INT64, &reduction.result_shape()?, |out| {
                reduction.run(stream, &body, &arrays, &[], out)
            })
        })
    }

    /// Converts the elements as NumPy's `astype` does: a float loses its fraction, and an integer wraps around.
    ///
    /// @stream: the stream that the work is queued on
    /// @dtype: the type of the result
    /// Returns: a new packed tensor
    /// Calls: cuLaunchKernelEx
    pub fn astype(&self, stream: &Stream, dtype: DataType) -> Result<Self> {
        let stream = &*stream.state()?;
        self.with_array(|array| Output::New.fill(stream, dtype, array.shape(), |out| out.convert_from(stream, array)))
    }

    /// Like `astype()`, into a tensor of the caller's, which has the same shape and any type.
    ///
    /// @stream: the stream that the work is queued on
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn astype_into(&self, stream: &Stream, out: &Tensor) -> Result<()> {
        let (stream, dtype) = (&*stream.state()?, out.get_dtype());
        self.with_array(|array| {
            Output::Given(out).fill(stream, dtype, array.shape(), |out| out.convert_from(stream, array))
        })
        .map(drop)
    }

    /// Combines the elements along some axes. The type is NumPy's, and the result is the same on every run.
    ///
    /// @stream: the stream that the work is queued on
    /// @op: how the elements are combined
    /// @axes: the axes to combine along, which the result lacks, or none for all
    /// Returns: a new packed tensor
    /// Calls: cuLaunchKernelEx
    pub fn reduce(&self, stream: &Stream, op: ReduceOp, axes: Option<&[i32]>) -> Result<Self> {
        self.reduce_to(stream, op, axes, Output::New)
    }

    /// Like `reduce()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @op: how the elements are combined
    /// @axes: the axes to combine along, which the result lacks, or none for all
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn reduce_into(&self, stream: &Stream, op: ReduceOp, axes: Option<&[i32]>, out: &Tensor) -> Result<()> {
        self.reduce_to(stream, op, axes, Output::Given(out)).map(drop)
    }

    /// Finds the index of the greatest element along an axis: the first of equals, or the first NaN.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// Returns: a new tensor of int64, which lacks that axis
    /// Calls: cuLaunchKernelEx
    pub fn argmax(&self, stream: &Stream, axis: i32) -> Result<Self> {
        self.find_extreme(stream, Operation::Argmax, axis, Output::New)
    }

    /// Like `argmax()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn argmax_into(&self, stream: &Stream, axis: i32, out: &Tensor) -> Result<()> {
        self.find_extreme(stream, Operation::Argmax, axis, Output::Given(out)).map(drop)
    }

    /// Like `argmax()`, for the least element.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// Returns: a new tensor of int64, which lacks that axis
    /// Calls: cuLaunchKernelEx
    pub fn argmin(&self, stream: &Stream, axis: i32) -> Result<Self> {
        self.find_extreme(stream, Operation::Argmin, axis, Output::New)
    }

    /// Like `argmin()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn argmin_into(&self, stream: &Stream, axis: i32, out: &Tensor) -> Result<()> {
        self.find_extreme(stream, Operation::Argmin, axis, Output::Given(out)).map(drop)
    }
}
