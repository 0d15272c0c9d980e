//! Tensors as this layer handles them, and the steps that many operations share.

use std::borrow::Cow;

use crate::driver::Fill;
use crate::ffi::Class;
use crate::memory::copy::{self, View};
use crate::memory::{Layout, Span, Tensor, TensorState, Use, queue_work};
use crate::runtime::StreamState;
use crate::types::{DataType, Result, ensure, error};

/// A tensor with no object around it.
#[derive(Clone)]
pub(super) struct Array<'a> {
    pub(super) span: Cow<'a, Span>,
    pub(super) layout: Cow<'a, Layout>,
}

/// An axis that may count from the end.
pub(super) fn axis_of(shape: &[u64], axis: i32) -> Result<usize> {
    let counted = if axis < 0 { i64::from(axis) + shape.len() as i64 } else { axis.into() };
    let found = usize::try_from(counted).ok().filter(|axis| *axis < shape.len());
    found.ok_or_else(|| error!(INVALID_VALUE, "the shape {shape:?} has no axis {axis}"))
}

/// Each once, and in the order given. None means all.
pub(super) fn axes_of(shape: &[u64], given: Option<&[i32]>) -> Result<Vec<usize>> {
    let Some(given) = given.filter(|given| !given.is_empty()) else { return Ok((0..shape.len()).collect()) };
    let mut axes = Vec::new();
    for axis in given {
        let axis = axis_of(shape, *axis)?;
        ensure!(!axes.contains(&axis), INVALID_VALUE, "the axes {given:?} name one twice");
        axes.push(axis);
    }
    Ok(axes)
}

impl Tensor {
    /// Runs `work` on the tensor, which is kept open meanwhile.
    #[inline]
    pub(super) fn with_array<T>(&self, work: impl FnOnce(&Array) -> Result<T>) -> Result<T> {
        work(&Array::of(&*self.state()?)?)
    }
}

impl<'a> From<View<'a>> for Array<'a> {
    #[inline]
    fn from(View(span, layout): View<'a>) -> Self {
        Self { span: Cow::Borrowed(span), layout: Cow::Borrowed(layout) }
    }
}

impl From<Array<'_>> for Tensor {
    fn from(array: Array) -> Self {
        Self::of(array.span.into_owned(), array.layout.into_owned())
    }
}

impl Array<'_> {
    #[inline]
    pub(super) fn of(tensor: &TensorState) -> Result<Array<'_>> {
        let advice = "make a tensor of one field with Tensor.new_from_buffer()";
        ensure!(tensor.record_type.is_none(), INVALID_VALUE, "records are no numbers to compute with; {advice}");
        Ok(tensor.view().into())
    }

    /// Packed, and not cleared.
    pub(super) fn new(stream: &StreamState, dtype: DataType, shape: &[u64]) -> Result<Array<'static>> {
        let layout = Layout::packed(dtype, shape)?;
        Ok(Array { span: Cow::Owned(Span::allocate_result(stream, layout.size)?), layout: Cow::Owned(layout) })
    }

    pub(super) fn zeros(stream: &StreamState, dtype: DataType, shape: &[u64]) -> Result<Array<'static>> {
        Self::new(stream, dtype, shape).and_then(|new| new.clear(stream).map(|()| new))
    }

    /// For one that is packed.
    pub(super) fn clear(&self, stream: &StreamState) -> Result<()> {
        if self.layout.size == 0 {
            return Ok(());
        }
        let all = self.span.destination(stream)?.part(self.layout.offset, self.layout.size)?;
        queue_work(stream, &[all], |current, stream| stream.fill(current, all.region, Fill::Bits8(0)))
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        View(&self.span, &self.layout)
    }

    #[inline]
    pub(super) fn borrow(&self) -> Array<'_> {
        self.view().into()
    }

    #[inline]
    pub(super) fn dtype(&self) -> DataType {
        self.layout.dtype
    }

    #[inline]
    pub(super) fn shape(&self) -> &[u64] {
        &self.layout.shape
    }

    #[inline]
    pub(super) fn count(&self) -> u64 {
        self.layout.size / self.dtype().size()
    }

    #[inline]
    pub(super) fn address(&self) -> u64 {
        self.span.region.address() + self.layout.offset
    }

    #[inline]
    pub(super) fn addresses(&self) -> std::ops::Range<u64> {
        self.layout.addresses_in(self.span.region)
    }

    #[inline]
    pub(super) fn overlaps(&self, other: &Array) -> bool {
        let (own, other) = (self.addresses(), other.addresses());
        own.start.max(other.start) < own.end.min(other.end)
    }

    /// Whether the GPU can read each element in one piece.
    #[inline]
    pub(super) fn is_aligned(&self) -> bool {
        let steps =
            self.shape().iter().zip(&self.layout.strides).filter(|(length, _)| !self.layout.packed && **length > 1);
        steps.fold(self.address(), |bits, (_, stride)| bits | *stride as u64) & (self.dtype().size() - 1) == 0
    }

    /// Checks that work on `stream` may use it.
    #[inline]
    pub(super) fn used_on(&self, stream: &StreamState, writes: bool) -> Result<Use<'_>> {
        let (used, addresses) = (self.span.use_on(stream, writes)?, self.addresses());
        Ok(used.touching(used.region.part(addresses.start - used.region.address(), addresses.end - addresses.start)?))
    }

    /// Other elements of the same memory. The offset is from the present first element.
    pub(super) fn relaid(&self, shape: &[u64], strides: &[i64], offset: i64) -> Result<Array<'_>> {
        let offset = self.layout.offset.wrapping_add_signed(if shape.contains(&0) { 0 } else { offset });
        let layout = Layout::within(self.span.region.size(), self.dtype(), shape, Some(strides), offset)?;
        Ok(Array { span: Cow::Borrowed(&self.span), layout: Cow::Owned(layout) })
    }

    /// The same with `axes` last, in that order.
    pub(super) fn with_last(&self, axes: &[usize]) -> Result<Array<'_>> {
        let order = (0..self.shape().len()).filter(|axis| !axes.contains(axis)).chain(axes.iter().copied());
        let (shape, strides): (Vec<_>, Vec<_>) =
            order.map(|axis| (self.shape()[axis], self.layout.strides[axis])).unzip();
        self.relaid(&shape, &strides, 0)
    }

    /// `length` indices along `axis`, from `start` on.
    pub(super) fn part(&self, axis: usize, start: u64, length: u64) -> Result<Array<'_>> {
        let (mut shape, strides) = (self.shape().to_vec(), &self.layout.strides);
        shape[axis] = length;
        self.relaid(&shape, strides, strides[axis].wrapping_mul(start as i64))
    }

    pub(super) fn copy_from(&self, stream: &StreamState, source: &Array) -> Result<()> {
        copy::elements(stream, self.view(), source.view())
    }

    pub(super) fn copied(&self, stream: &StreamState) -> Result<Array<'static>> {
        let (span, layout) = copy::pack(stream, self.view())?;
        Ok(Array { span: Cow::Owned(span), layout: Cow::Owned(layout) })
    }

    /// Itself if it is packed and aligned, and else a copy.
    pub(super) fn packed(&self, stream: &StreamState) -> Result<Array<'_>> {
        if self.layout.packed && self.is_aligned() { Ok(self.borrow()) } else { self.copied(stream) }
    }

    /// For the output of an `_into` call.
    pub(super) fn check_is(&self, dtype: DataType, shape: &[u64]) -> Result<()> {
        ensure!(
            self.dtype() == dtype && self.shape() == shape,
            INVALID_VALUE,
            "the result is {dtype} of shape {shape:?}, and the output {} of shape {:?}",
            self.dtype(),
            self.shape()
        );
        Ok(())
    }

    /// Has `work` fill it, or a temporary in its place unless it is packed, aligned and apart from `inputs`.
    pub(super) fn fill_packed(
        &self,
        stream: &StreamState,
        inputs: &[&Array],
        work: impl FnOnce(&Array) -> Result<()>,
    ) -> Result<()> {
        self.span.destination(stream)?;
        if self.layout.size == 0 {
            return Ok(());
        } else if self.layout.packed && self.is_aligned() && !inputs.iter().any(|input| self.overlaps(input)) {
            return work(self);
        }
        let temporary = Self::new(stream, self.dtype(), self.shape())?;
        work(&temporary).and_then(|()| self.copy_from(stream, &temporary))
    }
}

/// The output of a call that has a plain form and an `_into` form.
pub(super) enum Output<'a> {
    New,
    Given(&'a Tensor),
}

impl Output<'_> {
    /// Has `work` fill the output, which must have this type and shape, and returns it.
    pub(super) fn fill(
        self,
        stream: &StreamState,
        dtype: DataType,
        shape: &[u64],
        work: impl FnOnce(&Array) -> Result<()>,
    ) -> Result<Tensor> {
        match self {
            Self::New => Array::new(stream, dtype, shape).and_then(|new| work(&new).map(|()| new.into())),
            Self::Given(tensor) => {
                tensor.with_array(|out| out.check_is(dtype, shape).and_then(|()| work(out))).map(|()| tensor.clone())
            }
        }
    }
}
