//! Other views of a tensor's elements.

use std::sync::Arc;

use super::layout::Layout;
use super::record::RecordType;
use super::tensor::Tensor;
use crate::ffi::Class;
use crate::memory::copies::copy;
use crate::memory::storage::span::Order;
use crate::runtime::Stream;
use crate::types::{Result, ensure, error};

/// A view's shape, strides and offset.
type Parts = (Vec<u64>, Vec<i64>, u64);

impl Layout {
    fn length(&self, axis: u32) -> Result<u64> {
        let length = self.shape.get(axis as usize).copied();
        length.ok_or_else(|| error!(INVALID_VALUE, "the shape {:?} has no axis {axis}", self.shape))
    }

    fn slice(&self, axis: u32, start: i64, stop: i64, step: i64) -> Result<Parts> {
        let (length, axis) = (self.length(axis)? as i64, axis as usize);
        ensure!(step != 0, INVALID_VALUE, "the step is 0");
        let bounds = if step > 0 { 0..=length } else { -1..=length - 1 };
        ensure!(
            bounds.contains(&start) && bounds.contains(&stop),
            INVALID_VALUE,
            "{start} to {stop} in steps of {step} does not lie within axis {axis}, which has {length}"
        );
        let (mut shape, mut strides) = (self.shape.clone(), self.strides.clone());
        shape[axis] = (((stop - start) * step.signum()).max(0) as u64).div_ceil(step.unsigned_abs());
        let moved = if shape.contains(&0) { 0 } else { start * strides[axis] };
        if shape[axis] > 1 {
            // Only an empty tensor's strides can be large enough to wrap.
            strides[axis] = strides[axis].wrapping_mul(step);
        }
        Ok((shape, strides, self.offset.wrapping_add_signed(moved)))
    }

    fn reshape(&self, shape: &[u64]) -> Result<Parts> {
        let mut strides = Self::packed(self.dtype, shape).and_then(|packed| {
            ensure!(packed.size == self.size, INVALID_VALUE, "{shape:?} has not as many elements as {:?}", self.shape);
            Ok(packed.strides)
        })?;
        if self.packed {
            return Ok((shape.into(), strides, self.offset));
        }
        // The runs of elements that have one step, the outermost first.
        let mut runs: Vec<(u64, i64)> = Vec::new();
        for (&length, &stride) in self.shape.iter().zip(&self.strides).filter(|(length, _)| **length > 1) {
            match runs.last_mut() {
                Some(outer) if stride.checked_mul(length as i64) == Some(outer.1) => {
                    *outer = (outer.0 * length, stride)
                }
                _ => runs.push((length, stride)),
            }
        }
        for (&length, stride) in shape.iter().zip(&mut strides).rev().filter(|(length, _)| **length > 1) {
            let Some((left, step)) = runs.pop().filter(|(left, _)| left % length == 0) else {
                return Err(error!(
                    INVALID_VALUE,
                    "no view of the strides {:?} has the shape {shape:?}; pack() it first", self.strides
                ));
            };
            *stride = step;
            runs.extend((left > length).then(|| (left / length, step * length as i64)));
        }
        Ok((shape.into(), strides, self.offset))
    }
}

impl Tensor {
    fn derive(&self, parts: impl FnOnce(&Layout) -> Result<Parts>) -> Result<Self> {
        let state = self.state()?;
        let (shape, strides, offset) = parts(&state.layout)?;
        let layout = Layout::within(state.span.region.size(), state.layout.dtype, &shape, Some(&strides), offset)?;
        Ok(Self::of_records(state.span.clone(), layout, state.record_type.clone()))
    }

    /// A view of the indices from `start` up to but not including `stop` along `axis`, in steps of `step`.
    ///
    /// Indices do not count from the end. With a negative step, a `stop` of -1 takes the first element too.
    ///
    /// @axis: which axis, counted from 0
    /// @start: the first index
    /// @stop: the index to end before
    /// @step: the distance between indices, which is negative to go backwards
    /// Returns: a view of the indices from `start` up to but not including `stop` along `axis`, in steps of `step`
    pub fn slice(&self, axis: u32, start: i64, stop: i64, step: i64) -> Result<Self> {
        self.derive(|layout| layout.slice(axis, start, stop, step))
    }

    /// @axis: which axis, counted from 0
    /// @index: the position along it
    /// Returns: a view of one index along `axis`, without that axis
    pub fn select(&self, axis: u32, index: u64) -> Result<Self> {
        self.derive(|layout| {
            let length = layout.length(axis)?;
            ensure!(index < length, INVALID_VALUE, "the index is {index}, and axis {axis} has {length}");
            let (mut shape, mut strides, offset) = layout.slice(axis, index as i64, index as i64 + 1, 1)?;
            shape.remove(axis as usize);
            strides.remove(axis as usize);
            Ok((shape, strides, offset))
        })
    }

    /// A view of the same elements, in the same order, in another shape. It is refused where that would take a copy.
    ///
    /// @shape: the length of each axis, the outermost first
    /// Returns: a view of the same elements, in the same order, in another shape
    pub fn reshape(&self, shape: &[u64]) -> Result<Self> {
        self.derive(|layout| layout.reshape(shape))
    }

    /// A view whose axis i is this one's `axes[i]`. With no `axes`, they are reversed.
    ///
    /// @axes: the old axis for each new one, or none to reverse them
    /// Returns: a view whose axis i is this one's `axes[i]`
    pub fn transpose(&self, axes: Option<&[u32]>) -> Result<Self> {
        self.derive(|layout| {
            let reversed: Vec<_> = (0..layout.shape.len() as u32).rev().collect();
            let axes = axes.filter(|axes| !axes.is_empty()).unwrap_or(&reversed);
            ensure!(
                axes.len() == reversed.len() && reversed.iter().all(|axis| axes.contains(axis)),
                INVALID_VALUE,
                "{axes:?} does not name each axis of the shape {:?} once",
                layout.shape
            );
            let (shape, strides) =
                axes.iter().map(|axis| (layout.shape[*axis as usize], layout.strides[*axis as usize])).unzip();
            Ok((shape, strides, layout.offset))
        })
    }

    /// Returns: a view that cannot be written to, and that a kernel can take only as a pointer to `const`
    pub fn view_read_only(&self) -> Result<Self> {
        let state = self.state()?;
        Ok(Self::of_records(state.span.as_read_only(), state.layout.clone(), state.record_type.clone()))
    }

    /// Returns: a view whose work is not ordered against other streams' work on the memory, as
    ///   `Buffer.view_unordered()` gives
    pub fn view_unordered(&self) -> Result<Self> {
        let state = self.state()?;
        let span = state.span.clone().ordered_as(Order::Unordered);
        Ok(Self::of_records(span, state.layout.clone(), state.record_type.clone()))
    }

    /// Returns: whether writing through this view is refused
    pub fn is_read_only(&self) -> bool {
        self.peek(|state| state.span.is_read_only())
    }

    /// @stream: the stream that the work is queued on
    /// Returns: a new packed tensor on the GPU with these elements, copied in `stream`'s order even if they are packed
    ///   already
    /// Calls: cuMemAllocFromPoolAsync, cuMemcpy3DAsync, cuLaunchKernelEx
    pub fn pack(&self, stream: &Stream) -> Result<Self> {
        let state = self.state()?;
        let (span, layout) = copy::pack(&*stream.state()?, state.view())?;
        Ok(Self::of_records(span, layout, state.record_type.clone()))
    }
}

impl Tensor {
    /// A view whose rows are records. Of a kernel's pointers to structs, it goes only to one with the same fields.
    ///
    /// The tensor must be of `UINT8`, with a last axis that is the bytes of one record. The view keeps that axis.
    ///
    /// @record_type: the fields of each record
    /// Returns: a view whose rows are records
    pub fn view_records(&self, record_type: &RecordType) -> Result<Self> {
        let state = self.state()?;
        let Layout { dtype, shape, .. } = &state.layout;
        ensure!(
            record_type.fills_rows_of(&state.layout),
            INVALID_VALUE,
            "the tensor is {dtype} of shape {shape:?}, and records need uint8 with a last axis of {} adjacent bytes",
            record_type.get_size()
        );
        Ok(Self::of_records(state.span.clone(), state.layout.clone(), Some(Arc::new(record_type.clone()))))
    }

    /// Returns: the fields of its records, if it has any
    pub fn get_record_type(&self) -> Option<RecordType> {
        self.peek(|state| state.record_type.as_deref().cloned())
    }
}
