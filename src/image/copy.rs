//! Copies to and from arrays. Ordinary host memory, and strides that are not rows, pass through a packed buffer.

use std::mem::MaybeUninit;

use glib::Bytes;

use super::Array;
use super::array::ArrayState;
use crate::driver::Texels;
use crate::ffi::{Class, filled_bytes};
use crate::memory::copy::{self, View};
use crate::memory::{Buffer, Layout, Span, Tensor, Use, queue_work, transfer};
use crate::runtime::{Stream, StreamState};
use crate::types::{Result, ensure};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    IntoArray,
    OutOfArray,
}
use Direction::*;

impl ArrayState {
    /// For a copy that has a first step to take.
    fn check(&self, stream: &StreamState, direction: Direction) -> Result<()> {
        stream.context.driver.check_usable()?;
        stream.check_not_in_body("a copy of an Array")?;
        self.span.check_access(&stream.context, direction == IntoArray)
    }

    /// `other` lies in the memory that is `used`.
    fn exchange(&self, stream: &StreamState, direction: Direction, other: Texels, used: Use) -> Result<()> {
        let (own, uses) = (Texels::InArray(self.array), [self.span.use_on(stream, direction == IntoArray)?, used]);
        let (to, from) = if direction == IntoArray { (own, other) } else { (other, own) };
        queue_work(stream, &uses, |current, stream| stream.copy_texels(current, to, from, &self.array.shape))
    }

    fn with_packed(&self, stream: &StreamState, direction: Direction, packed: &Span) -> Result<()> {
        let ([width, height, _], used) = (self.array.shape.rows(), packed.use_on(stream, direction == OutOfArray)?);
        self.exchange(stream, direction, Texels::InRows(packed.region, width, height), used)
    }

    fn with_elements(&self, stream: &StreamState, direction: Direction, view: View) -> Result<()> {
        let View(span, layout) = view;
        self.check(stream, direction)?;
        if let Some((pitch, rows)) = layout.pitches(self.array.shape.rows()) {
            let used = span.use_on(stream, direction == OutOfArray)?.touching(layout.extent_in(span.region)?);
            let region = span.region.part(layout.offset, span.region.size() - layout.offset)?;
            return self.exchange(stream, direction, Texels::InRows(region, pitch, rows), used);
        }
        if direction == IntoArray {
            return self.with_packed(stream, direction, &copy::pack(stream, view)?.0);
        }
        copy::elements(stream, view, View(&self.unload(stream)?, &Layout::packed(layout.dtype, &layout.shape)?))
    }

    fn with_tensor(&self, stream: &StreamState, direction: Direction, tensor: &Tensor) -> Result<()> {
        let (tensor, texel, shape) = (tensor.state()?, self.array.shape.texel, self.tensor_shape());
        let Layout { dtype, shape: given, .. } = &tensor.layout;
        ensure!(
            *dtype == texel.dtype && (*given == shape || *given == [self.axes(), vec![texel.elements]].concat()),
            INVALID_VALUE,
            "the tensor is {dtype} of shape {given:?}, and the array {} of shape {shape:?}",
            texel.dtype
        );
        self.with_elements(stream, direction, tensor.view())
    }

    fn with_buffer(&self, stream: &StreamState, direction: Direction, buffer: &Buffer, pitch: u64) -> Result<()> {
        let (span, [width, height, depth]) = (buffer.span()?, self.array.shape.rows());
        let pitch = if pitch == 0 { width } else { pitch };
        let layout =
            Layout::of_rows(span.region.size(), &[depth, height, width], &[pitch.saturating_mul(height), pitch])?;
        self.with_elements(stream, direction, View(&span, &layout))
    }

    /// A packed copy on the device.
    fn unload(&self, stream: &StreamState) -> Result<Span> {
        self.check(stream, OutOfArray)?;
        let packed = Span::allocate(stream, self.array.shape.size())?;
        self.with_packed(stream, OutOfArray, &packed).map(|()| packed)
    }

    fn check_size(&self, size: usize) -> Result<()> {
        let (shape, [width, height, depth]) = (&self.array.shape, self.array.shape.extent);
        ensure!(
            size as u64 == shape.size(),
            INVALID_VALUE,
            "{width} × {height} × {depth} texels of {} have {} bytes, not {size}",
            shape.texel,
            shape.size()
        );
        Ok(())
    }

    fn read_into(&self, stream: &StreamState, space: &mut [MaybeUninit<u8>]) -> Result<()> {
        self.check_size(space.len())?;
        transfer::download(stream, &self.unload(stream)?, 0, space)
    }
}

impl Array {
    /// Sets the texels from packed `bytes`, which must be exactly their size, as `Buffer.write()` would.
    ///
    /// @stream: the stream that the work is queued on
    /// @bytes: what to upload
    /// Calls: cuMemcpy3DAsync
    pub fn write(&self, stream: &Stream, bytes: &[u8]) -> Result<()> {
        let (array, stream) = (self.state()?, stream.state()?);
        array.check_size(bytes.len())?;
        array.check(&stream, IntoArray)?;
        let packed = Span::allocate(&stream, bytes.len() as u64)?;
        transfer::upload(&stream, &packed, 0, bytes)?;
        array.with_packed(&stream, IntoArray, &packed)
    }

    /// Waits for `stream`, and returns the texels, packed.
    ///
    /// @stream: the stream to wait for
    /// Returns: the bytes, packed
    /// Calls: cuMemcpy3DAsync
    pub fn read(&self, stream: &Stream) -> Result<Bytes> {
        let (array, stream) = (self.state()?, stream.state()?);
        filled_bytes(array.array.shape.size(), |space| array.read_into(&stream, space))
    }

    /// Waits for `stream`, and packs the texels into `destination`, which must be exactly their size.
    ///
    /// @stream: the stream to wait for
    /// @destination: the caller's memory to fill
    /// Calls: cuMemcpy3DAsync
    pub fn read_into(&self, stream: &Stream, destination: &mut [MaybeUninit<u8>]) -> Result<()> {
        self.state()?.read_into(&*stream.state()?, destination)
    }

    /// Copies all of `source` here, in `stream`'s order. The two have the same format and extent, and do not overlap.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what to copy
    /// Calls: cuMemcpy3DAsync
    pub fn copy_from(&self, stream: &Stream, source: &Array) -> Result<()> {
        let (to, from, stream) = (self.state()?, source.state()?, stream.state()?);
        let (own, other) = (to.array.shape, from.array.shape);
        ensure!(
            own.texel == other.texel
                && own.extent.map(|length| length.max(1)) == other.extent.map(|length| length.max(1)),
            INVALID_VALUE,
            "the source is {:?} texels of {}, and the destination {:?} of {}",
            other.extent,
            other.texel,
            own.extent,
            own.texel
        );
        ensure!(!to.array.overlaps(&from.array), INVALID_VALUE, "the source and the destination overlap");
        to.check(&stream, IntoArray)?;
        if to.span.shares_allocation_with(&from.span) || to.array.handle() == from.array.handle() {
            // Driver 580 reports success for a copy between two layers of one array, and does not make it.
            return to.with_packed(&stream, IntoArray, &from.unload(&stream)?);
        }
        to.exchange(&stream, IntoArray, Texels::InArray(from.array), from.span.source(&stream)?)
    }

    /// Sets the texels from the start of `source`, in `stream`'s order.
    ///
    /// `pitch` is the step from one row to the next, in bytes, or 0 if they are packed. Slices follow with no gap.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what to copy
    /// @pitch: the bytes from one of the buffer's rows to the next, or 0 if they are packed
    /// Calls: cuMemcpy3DAsync
    pub fn copy_from_buffer(&self, stream: &Stream, source: &Buffer, pitch: u64) -> Result<()> {
        self.state()?.with_buffer(&*stream.state()?, IntoArray, source, pitch)
    }

    /// The reverse of `copy_from_buffer()`.
    ///
    /// @stream: the stream that the work is queued on
    /// @destination: where the result goes
    /// @pitch: the bytes from one of the buffer's rows to the next, or 0 if they are packed
    /// Calls: cuMemcpy3DAsync
    pub fn copy_to_buffer(&self, stream: &Stream, destination: &Buffer, pitch: u64) -> Result<()> {
        self.state()?.with_buffer(&*stream.state()?, OutOfArray, destination, pitch)
    }

    /// Sets the texels from a tensor of `get_dtype()` and `get_shape()`, with any strides, in `stream`'s order.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what to copy
    /// Calls: cuMemcpy3DAsync
    pub fn copy_from_tensor(&self, stream: &Stream, source: &Tensor) -> Result<()> {
        self.state()?.with_tensor(&*stream.state()?, IntoArray, source)
    }

    /// The reverse of `copy_from_tensor()`.
    ///
    /// @stream: the stream that the work is queued on
    /// @destination: where the result goes
    /// Calls: cuMemcpy3DAsync
    pub fn copy_to_tensor(&self, stream: &Stream, destination: &Tensor) -> Result<()> {
        self.state()?.with_tensor(&*stream.state()?, OutOfArray, destination)
    }
}
