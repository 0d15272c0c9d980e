use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::vocabulary::{CPU, CUDA, MANAGED, PINNED, our_type};
use crate::ffi::dlpack::{DlTensor, DlType, Managed};
use crate::ffi::{Class, boxed};
use crate::memory::{Layout, Span, Tensor};
use crate::runtime::{ContextRef, KeepAlive, Partner, Stream, StreamState};
use crate::types::{DataType, ErrorCode, Result, bail, ensure, error};

boxed! {
    /// Another library's tensor, taken over from DLPack and not yet looked into.
    ///
    /// `Kernel.launch()` takes it as it takes a `Tensor`, for less than making one would cost.
    #[derive(Clone)]
    pub struct ForeignTensor {
        managed: Arc<Managed>,
        read_only: bool,
        producer: Option<u64>,
        is_stream_ordered: bool,
    }
}

/// The elements of a tensor in a device's own memory.
pub(crate) struct Plain {
    pub(crate) is_packed: bool,
    pub(crate) address: u64,
    pub(crate) dtype: DataType,
    pub(crate) read_only: bool,
    pub(crate) producer: u64,
}

impl ForeignTensor {
    fn take(managed: u64, is_versioned: bool) -> Result<Self> {
        let managed = Managed::take(managed, is_versioned)?;
        Ok(Self {
            read_only: managed.tensor().read_only,
            managed: Arc::new(managed),
            producer: None,
            is_stream_ordered: false,
        })
    }

    /// `None` for anything that takes a closer look, which `import` gives it.
    #[inline]
    pub(crate) fn as_plain_on(&self, stream: &StreamState) -> Option<Plain> {
        let DlTensor { address, device, dtype, shape, strides, .. } = *self.managed.tensor();
        let (mut count, mut is_packed) = (1i64, true);
        for (axis, length) in shape.iter().enumerate().rev() {
            is_packed &= *length == 1 || strides.is_none_or(|strides| strides[axis] == count);
            count = count.checked_mul(*length).filter(|count| *count > 0)?;
        }
        let is_here = device.kind == CUDA
            && device.ordinal == stream.context.driver.device.ordinal()
            && stream.context.is_primary();
        let dtype = our_type(dtype).filter(|_| is_here && address != 0)?;
        Some(Plain { is_packed, address, dtype, read_only: self.read_only || self.is_copy(), producer: self.producer? })
    }

    /// The shape, and the strides in bytes, of a tensor that is plain.
    #[inline]
    pub(crate) fn axes(&self, dtype: DataType) -> (SmallVec<[u64; 9]>, SmallVec<[i64; 9]>) {
        let (DlTensor { shape, strides, .. }, mut count) = (*self.managed.tensor(), 1i64);
        let mut in_bytes = SmallVec::from_slice(shape);
        for (axis, stride) in in_bytes.iter_mut().enumerate().rev() {
            *stride = strides.map_or(count, |strides| strides[axis]).wrapping_mul(dtype.size() as i64);
            count = count.wrapping_mul(shape[axis]);
        }
        (shape.iter().map(|length| *length as u64).collect(), in_bytes)
    }

    /// Whether a tensor that is plain lies in memory of ours that another process may use.
    #[inline]
    pub(crate) fn is_shared_with_process(&self, context: &ContextRef) -> bool {
        context.aliases.is_shared_range(|| self.addresses())
    }

    #[inline(never)]
    fn addresses(&self) -> Range<u64> {
        self.layout().map_or(0..0, |layout| {
            let start = self.managed.tensor().address.wrapping_sub(layout.offset);
            start..start.saturating_add(layout.end())
        })
    }

    /// What a launch must keep until its work is done.
    #[inline]
    pub(crate) fn keep_alive(&self) -> Option<KeepAlive> {
        (!self.is_stream_ordered).then(|| self.managed.clone() as _)
    }

    fn layout(&self) -> Result<Layout> {
        let DlTensor { dtype: DlType { code, bits, lanes }, shape, strides, .. } = *self.managed.tensor();
        let dtype = our_type(self.managed.tensor().dtype).ok_or_else(|| {
            error!(NOT_SUPPORTED, "no DataType is DLPack's type {code} with {bits} bits and {lanes} lanes")
        })?;
        let lengths: Option<Vec<_>> = shape.iter().map(|length| u64::try_from(*length).ok()).collect();
        let lengths = lengths.ok_or_else(|| error!(INVALID_VALUE, "the shape {shape:?} has a negative length"))?;
        // CuPy divides a negative stride as if it were unsigned, which wrapping undoes.
        let in_bytes =
            |strides: &[i64]| strides.iter().map(|stride| stride.wrapping_mul(dtype.size() as i64)).collect::<Vec<_>>();
        Layout::around_first(dtype, &lengths, strides.map(in_bytes).as_deref())
    }

    pub(crate) fn import(&self, stream: &StreamState) -> Result<Tensor> {
        let (DlTensor { address, device, .. }, layout) = (*self.managed.tensor(), self.layout()?);
        let upload = "upload it with Tensor.from_numpy() or Tensor.new_from_bytes()";
        ensure!(
            [CPU, CUDA, PINNED, MANAGED].contains(&device.kind),
            NOT_SUPPORTED,
            "the array is on DLPack's device type {}, which CUDA cannot use; {upload}",
            device.kind
        );
        let (start, ordinal) = (address.wrapping_sub(layout.offset), stream.context.driver.device.ordinal());
        ensure!(
            device.kind != CUDA || device.ordinal == ordinal,
            INVALID_DEVICE,
            "the array is on device {}, and the stream on device {ordinal}",
            device.ordinal
        );
        let known = self.producer.map(|handle| stream.context.known_stream(handle)).transpose()?.flatten();
        let keep_alive = Arc::new((self.managed.clone(), known.clone()));
        // PyTorch's pinned memory counts as the CPU's.
        let span = match Span::borrowed(&stream.context, start, layout.end(), self.read_only, keep_alive) {
            Err(failure) if device.kind == CPU && failure.code() == ErrorCode::INVALID_VALUE => {
                bail!(INVALID_VALUE, "the array is in the host's ordinary memory; {upload}")
            }
            span => span?,
        };
        self.producer.map_or(Ok(()), |producer| stream.follow(producer))?;
        span.begin_on(stream);
        // Nobody else has a copy.
        if self.producer.is_some() && !self.is_copy() {
            span.usage().add_partner(StreamState::as_partner(known.as_ref()), true);
            if [CPU, PINNED].contains(&device.kind) {
                span.usage().add_partner(Partner::Host, true);
            }
        }
        Ok(Tensor::of(span, layout))
    }

    /// Takes over the `DLManagedTensorVersioned` at this address.
    ///
    /// Its deleter is called, on any thread, once nothing needs the memory. That is at once if this fails.
    ///
    /// @managed: the structure's address; the call takes it over, even if it fails
    pub fn new(managed: u64) -> Result<Self> {
        Self::take(managed, true)
    }

    /// Like `new()`, for a `DLManagedTensor`.
    ///
    /// @managed: the structure's address; the call takes it over, even if it fails
    pub fn new_legacy(managed: u64) -> Result<Self> {
        Self::take(managed, false)
    }

    /// Names the `CUstream` that the producer works on. That and our work on the tensor are ordered both ways.
    ///
    /// If it is neither the legacy stream nor an open `Stream`, calls on a `Tensor` of it wait on the host instead.
    ///
    /// @handle: the other library's `CUstream`
    pub fn set_producer_stream(&mut self, handle: u64) {
        self.producer = Some(handle);
    }

    /// Says that the producer reuses freed memory only in its stream's order, so a launch need not keep the tensor.
    pub fn make_stream_ordered(&mut self) {
        self.is_stream_ordered = true;
    }

    /// Whether the producer made a copy for this export. A launch refuses to write to one, since that would be lost.
    ///
    /// Returns: whether the producer made a copy for this export
    #[inline]
    pub fn is_copy(&self) -> bool {
        self.managed.is_copy
    }

    /// Has writes to it refused, whatever DLPack's flags said.
    pub fn make_read_only(&mut self) {
        self.read_only = true;
    }

    /// A view of the same memory, for work on `stream` or behind it. The driver is asked whether the memory is there.
    ///
    /// @stream: the stream that will use the elements
    /// Returns: a view of the same memory, for work on `stream` or behind it
    /// Calls: cuPointerGetAttributes
    pub fn to_tensor(&self, stream: &Stream) -> Result<Tensor> {
        self.import(&*stream.state()?)
    }
}

impl Tensor {
    /// Takes over the `DLManagedTensorVersioned` at this address, whose producer has made `stream` wait for it.
    ///
    /// Its deleter is called, on any thread, once nothing needs the memory. See `ForeignTensor` for other cases.
    ///
    /// @stream: the stream that will use the elements
    /// @managed: the structure's address; the call takes it over, even if it fails
    /// Calls: cuPointerGetAttributes
    pub fn new_from_dlpack(stream: &Stream, managed: u64) -> Result<Self> {
        ForeignTensor::new(managed)?.to_tensor(stream)
    }
}
