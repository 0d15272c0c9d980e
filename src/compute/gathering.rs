//! Tensors made of other tensors' elements: by index, or end to end.

use super::array::{Array, Output, axis_of};
use super::code::{Body, Check, Input};
use super::formula::{Kind, Number, Target, promote};
use super::map;
use crate::ffi::Class;
use crate::memory::{Layout, Tensor};
use crate::runtime::{Stream, StreamState};
use crate::types::{DataType, PrefixError, Result, ensure, error};

const BAD_INDEX: Check = Check {
    number: 1,
    explain: |index, length| {
        error!(
            OUT_OF_BOUNDS,
            "Tensor.take got the index {index:?} for an axis of the length {length:?}, and gave 0 for it"
        )
    },
};

/// `source` is aligned and apart from `out`.
fn take(stream: &StreamState, source: &Array, indices: &Array, axis: usize, out: &Array) -> Result<()> {
    let (dtype, of_index, Layout { shape, strides, .. }) = (source.dtype(), indices.dtype(), &*source.layout);
    let body = Body::handwritten(("take", [dtype.0, of_index.0]), |body| {
        let (first, index) = (body.read(Input::Address(0)), body.read(Input::Elements(1, of_index)));
        body.code = format!(
            "int64 length = scalars.slots[0].low, given = {index}, index = given + (is_signed<{of_index}> && given < 0 ? length : 0);
             if (!require(uint64(index) < length, given, length, scalars)) return {{}};
             return element<{dtype}>({first} + index * int64(scalars.slots[1].low));"
        );
        (body.slots, body.check, body.result) = (vec![(0, Target::Wide), (1, Target::Wide)], Some(BAD_INDEX), dtype);
    })?;
    // Both stretch to the result's shape: the source's first element along the axis, and the indices.
    let (added, after) = (indices.shape().len(), shape.len() - axis - 1);
    let mut first = source.borrow();
    let layout = first.layout.to_mut();
    layout.shape = [&shape[..axis], &vec![1; added], &shape[axis + 1..]].concat();
    layout.strides = [&strides[..axis], &vec![0; added], &strides[axis + 1..]].concat();
    (layout.size, layout.packed) = (0, true);
    let stretched = indices.relaid(
        &[indices.shape(), &vec![1; after]].concat(),
        &[&indices.layout.strides[..], &vec![0; after]].concat(),
        0,
    )?;
    let numbers = [shape[axis].into(), strides[axis].into()].map(|number| Some(Number::Integer(number)));
    // The third is there to be ordered.
    map::run(stream, &body, &[first, stretched, source.borrow()].map(Some), &numbers, out)
}

impl Tensor {
    fn take_to(&self, stream: &Stream, indices: &Tensor, axis: i32, out: Output) -> Result<Self> {
        let (stream, source, indices) = (&*stream.state()?, self.state()?, indices.state()?);
        let (source, indices) = (Array::from(source.view()), Array::from(indices.view()));
        let (axis, shape, of_index) = (axis_of(source.shape(), axis)?, source.shape(), indices.dtype());
        ensure!(Kind::of(of_index) == Kind::Integer, INVALID_VALUE, "the indices are {of_index}, and must be integers");
        out.fill(stream, source.dtype(), &[&shape[..axis], indices.shape(), &shape[axis + 1..]].concat(), |out| {
            let is_usable = source.is_aligned() && !source.overlaps(out);
            take(stream, &if is_usable { source.borrow() } else { source.copied(stream)? }, &indices, axis, out)
        })
    }

    fn concatenate_to(stream: &Stream, tensors: &[Tensor], axis: i32, out: Output) -> Result<Self> {
        let (stream, states) = (&*stream.state()?, tensors.iter().map(Tensor::state).collect::<Result<Vec<_>>>()?);
        let parts = states.iter().map(|state| Array::of(state)).collect::<Result<Vec<_>>>()?;
        let first = parts.first().ok_or_else(|| error!(INVALID_VALUE, "there are no tensors to concatenate"))?;
        let (axis, mut shape) = (axis_of(first.shape(), axis)?, first.shape().to_vec());
        // From the highest kind, since int8 and uint8 each fit in float16, and their own common type does not.
        let highest = parts.iter().map(Array::dtype).max_by_key(|dtype| Kind::of(*dtype)).unwrap_or(DataType::BOOL);
        let dtype = parts.iter().map(Array::dtype).fold(highest, promote);
        for (index, part) in parts.iter().enumerate().skip(1) {
            let (own, wanted) = (part.shape(), first.shape());
            let fits =
                own.len() == wanted.len() && own[..axis] == wanted[..axis] && own[axis + 1..] == wanted[axis + 1..];
            ensure!(
                fits,
                INVALID_VALUE,
                "the shape {own:?} at index {index} differs from {wanted:?} in more than axis {axis}"
            );
            part.used_on(stream, false).prefix_error(format_args!("the tensor at index {index}"))?;
            shape[axis] = shape[axis].saturating_add(own[axis]);
        }
        let join = |out: &Array| {
            let place = |start: u64, part: &Array| {
                out.part(axis, start, part.shape()[axis])?
                    .convert_from(stream, part)
                    .map(|()| start + part.shape()[axis])
            };
            parts.iter().try_fold(0, place).map(drop)
        };
        out.fill(stream, dtype, &shape, |out| match parts.iter().find(|part| part.overlaps(out)) {
            Some(part) => out.fill_packed(stream, &[part], join),
            None => join(out),
        })
    }

    /// Picks elements along an axis, as NumPy's `take` does. A negative index counts from the end.
    ///
    /// An index that is outside the axis makes the next wait fail with `ERROR_OUT_OF_BOUNDS`.
    ///
    /// @stream: the stream that the work is queued on
    /// @indices: integers of any shape, which takes the place of that axis
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// Returns: a new packed tensor
    /// Calls: cuLaunchKernelEx
    pub fn take(&self, stream: &Stream, indices: &Tensor, axis: i32) -> Result<Self> {
        self.take_to(stream, indices, axis, Output::New)
    }

    /// Like `take()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @indices: integers of any shape, which takes the place of that axis
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// @out: where the result goes
    /// Calls: cuLaunchKernelEx
    pub fn take_into(&self, stream: &Stream, indices: &Tensor, axis: i32, out: &Tensor) -> Result<()> {
        self.take_to(stream, indices, axis, Output::Given(out)).map(drop)
    }

    /// Joins tensors end to end along an axis. Their other axes must agree, and the type is NumPy's.
    ///
    /// @stream: the stream that the work is queued on
    /// @tensors: the parts, in their order
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// Returns: a new packed tensor
    /// Calls: cuMemcpyAsync, cuLaunchKernelEx
    pub fn concatenate(stream: &Stream, tensors: &[Tensor], axis: i32) -> Result<Self> {
        Self::concatenate_to(stream, tensors, axis, Output::New)
    }

    /// Like `concatenate()`, into a tensor of the caller's, which has the result's type and shape.
    ///
    /// @stream: the stream that the work is queued on
    /// @tensors: the parts, in their order
    /// @axis: which axis, counted from 0, or from -1 for the last
    /// @out: where the result goes
    /// Calls: cuMemcpyAsync, cuLaunchKernelEx
    pub fn concatenate_into(stream: &Stream, tensors: &[Tensor], axis: i32, out: &Tensor) -> Result<()> {
        Self::concatenate_to(stream, tensors, axis, Output::Given(out)).map(drop)
    }
}
