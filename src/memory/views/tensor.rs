use std::mem::MaybeUninit;
use std::sync::Arc;

use glib::Bytes;

use super::layout::Layout;
use super::record::RecordType;
use crate::ffi::{Class, class, filled_bytes};
use crate::memory::copies::copy::{self, View};
use crate::memory::copies::transfer;
use crate::memory::{Buffer, Span};
use crate::runtime::{ContextRef, InContext, Resource, Stream, StreamState, resource};
use crate::sync::{Mutex, rank};
use crate::types::{DataType, DeviceAttribute, Result, ensure};

class! {
    /// A typed, strided view of a buffer. A kernel takes it only as a pointer to its element type.
    #[extends(Resource)]
    pub struct Tensor(TensorState);
}

pub(crate) struct TensorState {
    pub(crate) span: Span,
    pub(crate) layout: Layout,
    pub(crate) record_type: Option<Arc<RecordType>>,
    /// Made when it is asked for, and again if that one has been closed.
    buffer: Mutex<Option<Buffer>, rank::Contents>,
}

impl InContext for TensorState {
    fn context(&self) -> &ContextRef {
        self.span.context()
    }
}

impl Layout {
    fn check_size(&self, size: usize) -> Result<()> {
        let Self { dtype, shape, size: wanted, .. } = self;
        ensure!(
            size as u64 == *wanted,
            INVALID_VALUE,
            "a {dtype} tensor of shape {shape:?} has {wanted} bytes, not {size}"
        );
        Ok(())
    }
}

impl TensorState {
    fn allocate(stream: &StreamState, layout: Layout) -> Result<Self> {
        Ok(Self { span: Span::allocate(stream, layout.size)?, layout, record_type: None, buffer: Mutex::default() })
    }

    #[inline]
    pub(crate) fn address(&self) -> u64 {
        self.span.region.address() + self.layout.offset
    }

    /// The part of the span from the first element to the last.
    pub(crate) fn used_span(&self) -> Result<Span> {
        let used = self.layout.extent_in(self.span.region)?;
        self.span.clone().part(used.address() - self.span.region.address(), used.size())
    }

    fn read_into(&self, stream: &StreamState, space: &mut [MaybeUninit<u8>]) -> Result<()> {
        self.layout.check_size(space.len())?;
        if self.layout.packed {
            return transfer::download(stream, &self.span, self.layout.offset, space);
        }
        transfer::download(stream, &copy::pack(stream, self.view())?.0, 0, space)
    }

    pub(crate) fn view(&self) -> View<'_> {
        View(&self.span, &self.layout)
    }
}

impl Tensor {
    pub(crate) fn of(span: Span, layout: Layout) -> Self {
        resource(TensorState { span, layout, record_type: None, buffer: Mutex::default() })
    }

    /// The records are dropped from a view that cuts into them.
    pub(crate) fn of_records(span: Span, layout: Layout, record_type: Option<Arc<RecordType>>) -> Self {
        let record_type = record_type.filter(|record_type| record_type.fills_rows_of(&layout));
        resource(TensorState { span, layout, record_type, buffer: Mutex::default() })
    }

    /// Allocates a packed tensor, not cleared, in `stream`'s order. An empty shape is one element.
    ///
    /// @stream: the stream that the work is queued on
    /// @dtype: the type of the elements
    /// @shape: the length of each axis, the outermost first
    /// Calls: cuMemAllocFromPoolAsync
    pub fn new(stream: &Stream, dtype: DataType, shape: &[u64]) -> Result<Self> {
        Ok(resource(TensorState::allocate(&*stream.state()?, Layout::packed(dtype, shape)?)?))
    }

    /// Allocates a packed tensor and uploads `bytes`, which must be exactly its size, as `Buffer.write()` would.
    ///
    /// @stream: the stream that the work is queued on
    /// @dtype: the type of the elements
    /// @shape: the length of each axis, the outermost first
    /// @bytes: what to upload
    /// Calls: cuMemAllocFromPoolAsync, cuMemcpyAsync
    pub fn new_from_bytes(stream: &Stream, dtype: DataType, shape: &[u64], bytes: &[u8]) -> Result<Self> {
        let (stream, layout) = (stream.state()?, Layout::packed(dtype, shape)?);
        layout.check_size(bytes.len())?;
        let tensor = TensorState::allocate(&stream, layout)?;
        transfer::upload(&stream, &tensor.span, 0, bytes)?;
        Ok(resource(tensor))
    }

    /// Allocates a tensor, not cleared, in `stream`'s order, whose rows are padded to start on aligned addresses.
    ///
    /// `axis` is the one that counts rows: 0 for an image of shape [height, width, channels], and 1 for a volume of
    /// shape [depth, height, width]. Its stride is the pitch, which suits textures and coalesced access.
    ///
    /// @stream: the stream that the work is queued on
    /// @dtype: the type of the elements
    /// @shape: the length of each axis, the outermost first
    /// @axis: the axis that counts rows
    /// Calls: cuMemAllocFromPoolAsync
    pub fn new_pitched(stream: &Stream, dtype: DataType, shape: &[u64], axis: u32) -> Result<Self> {
        let stream = stream.state()?;
        let alignment = stream.context.driver.device.attribute(DeviceAttribute::TEXTURE_ALIGNMENT)?.max(1) as u64;
        let (layout, size) = Layout::pitched(dtype, shape, axis as usize, alignment)?;
        // A pool promises less alignment than that.
        let span = Span::allocate(&stream, size + alignment)?;
        let padding = span.region.address().next_multiple_of(alignment) - span.region.address();
        Ok(Self::of(span.part(padding, size)?, layout))
    }

    /// A view of `buffer`, whose first element is `offset` bytes in. Without `strides` it is packed.
    ///
    /// Strides are in bytes and may be negative. Every element must lie inside the buffer.
    ///
    /// @buffer: the memory to view
    /// @dtype: the type of the elements
    /// @shape: the length of each axis, the outermost first
    /// @strides: the step along each axis in bytes, or none for a packed tensor
    /// @offset: how far into `buffer` the first element is, in bytes
    pub fn new_from_buffer(
        buffer: &Buffer,
        dtype: DataType,
        shape: &[u64],
        strides: Option<&[i64]>,
        offset: u64,
    ) -> Result<Self> {
        let span = buffer.span()?;
        let strides = strides.filter(|strides| !strides.is_empty());
        let layout = Layout::within(span.region.size(), dtype, shape, strides, offset)?;
        Ok(resource(TensorState { span, layout, record_type: None, buffer: Mutex::new(Some(buffer.clone())) }))
    }

    /// The buffer that this is a view of. Closing one of the two leaves the other working.
    ///
    /// Returns: the buffer that this is a view of
    pub fn get_buffer(&self) -> Option<Buffer> {
        self.peek(|state| {
            let mut buffer = state.buffer.lock();
            buffer.take_if(|buffer| !buffer.slot().is_open());
            Some(buffer.get_or_insert_with(|| Buffer::view(state.span.clone())).clone())
        })
    }

    /// Returns: the type of the elements
    pub fn get_dtype(&self) -> DataType {
        self.peek(|state| Some(state.layout.dtype)).unwrap_or(DataType::BOOL)
    }

    /// Returns: the length of each dimension
    pub fn get_shape(&self) -> Vec<u64> {
        self.peek(|state| state.layout.shape.clone())
    }

    /// Returns: the step along each dimension, in bytes
    pub fn get_strides(&self) -> Vec<i64> {
        self.peek(|state| state.layout.strides.clone())
    }

    /// Returns: how far into the buffer the first element is, in bytes
    pub fn get_offset(&self) -> u64 {
        self.peek(|state| state.layout.offset)
    }

    /// Returns: the device address of the first element
    pub fn get_address(&self) -> u64 {
        self.peek(TensorState::address)
    }

    /// Returns: the size of all the elements together, in bytes
    pub fn get_size(&self) -> u64 {
        self.peek(|state| state.layout.size)
    }

    /// Returns: whether the elements follow one another in row-major order, with no gaps
    pub fn is_packed(&self) -> bool {
        self.peek(|state| state.layout.packed)
    }

    /// Sets the elements from packed `bytes`, which must be exactly their size, as `Buffer.write()` would.
    ///
    /// @stream: the stream that the work is queued on
    /// @bytes: what to upload
    /// Calls: cuMemcpyAsync
    pub fn write(&self, stream: &Stream, bytes: &[u8]) -> Result<()> {
        let (tensor, stream) = (self.state()?, stream.state()?);
        let layout = &tensor.layout;
        layout.check_size(bytes.len())?;
        if layout.packed {
            return transfer::upload(&stream, &tensor.span, layout.offset, bytes);
        }
        let layout = Layout::packed(layout.dtype, &layout.shape)?;
        let packed = Span::allocate_result(&stream, layout.size)?;
        transfer::upload(&stream, &packed, 0, bytes)?;
        copy::elements(&stream, tensor.view(), View(&packed, &layout))
    }

    /// Copies the elements of `source`, which has the same type and shape and any strides, in `stream`'s order.
    ///
    /// The two may overlap.
    ///
    /// @stream: the stream that the work is queued on
    /// @source: what to copy
    /// Calls: cuMemcpyAsync, cuMemcpy3DAsync, cuLaunchKernelEx
    pub fn copy_from(&self, stream: &Stream, source: &Tensor) -> Result<()> {
        let (to, from) = (self.state()?, source.state()?);
        let (Layout { dtype, shape, .. }, Layout { dtype: source_dtype, shape: source_shape, .. }) =
            (&to.layout, &from.layout);
        ensure!(
            dtype == source_dtype && shape == source_shape,
            INVALID_VALUE,
            "the source is {source_dtype} of shape {source_shape:?}, and the destination {dtype} of shape {shape:?}"
        );
        copy::elements(&*stream.state()?, to.view(), from.view())
    }

    /// Makes a stream to download the elements on, for a caller who was given none, such as a conversion to a number.
    ///
    /// It fails if this thread has written the tensor in a capture that is under way, since the values would be the old ones.
    ///
    /// Returns: a new stream in the tensor's context
    /// Calls: cuStreamCreateWithPriority
    pub fn create_reading_stream(&self) -> Result<Stream> {
        let span = self.state()?.used_span()?;
        ensure!(
            !span.access(false).is_written_in_capture(),
            STREAM_CAPTURE_UNSUPPORTED,
            "a capture writes the tensor, and gives it no values until its graph is launched; read it after that, \
             or decide on it with begin_if() or begin_while(); if a kernel only reads it, declare the parameter const"
        );
        Stream::new(&span.context().object())
    }

    /// Waits for `stream`, and returns the elements, packed.
    ///
    /// @stream: the stream to wait for
    /// Returns: the bytes, packed
    /// Calls: cuMemcpyAsync
    pub fn read(&self, stream: &Stream) -> Result<Bytes> {
        let (tensor, stream) = (self.state()?, stream.state()?);
        filled_bytes(tensor.layout.size, |space| tensor.read_into(&stream, space))
    }

    /// Waits for `stream`, and packs the elements into `destination`, which must be exactly their size.
    ///
    /// @stream: the stream to wait for
    /// @destination: the caller's memory to fill
    /// Calls: cuMemcpyAsync
    pub fn read_into(&self, stream: &Stream, destination: &mut [MaybeUninit<u8>]) -> Result<()> {
        self.state()?.read_into(&*stream.state()?, destination)
    }
}
