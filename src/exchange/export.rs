//! Gives tensors to other libraries.

use smallvec::SmallVec;

use super::vocabulary::{CUDA, MANAGED, PINNED, device_kind, their_type};
use crate::driver;
use crate::ffi::Class;
use crate::ffi::dlpack::{self, DlDevice, DlTensor};
use crate::memory::{Span, Tensor, TensorState};
use crate::runtime::{InContext, Partner, Partnership, StreamState};
use crate::types::{Result, ensure, error};

/// The consumer sees to the order itself.
const NO_STREAM: i64 = -1;

/// What a managed tensor keeps until its deleter is called.
struct Lent {
    span: Span,
    is_unknown: bool,
    partnerships: [Option<Partnership>; 2],
    _kept_open: Option<StreamState>,
}

impl Drop for Lent {
    fn drop(&mut self) {
        if self.is_unknown && !driver::is_forked() {
            self.span.keep_for_every_stream();
        }
    }
}

impl TensorState {
    fn device(&self) -> DlDevice {
        let kind = match device_kind(self.span.region.memory_type()) {
            // There the host crashes if it touches managed memory while any kernel runs.
            MANAGED if self.span.region.host_address().is_none() => CUDA,
            kind => kind,
        };
        DlDevice { kind, ordinal: if kind == PINNED { 0 } else { self.context().driver.device.ordinal() } }
    }

    fn lend(&self, stream: i64) -> Result<Lent> {
        let (span, context) = (&self.span, self.context());
        context.check_primary()?;
        span.check_access(context, false)?;
        ensure!(stream >= NO_STREAM, INVALID_VALUE, "the stream is {stream}, which is neither a handle nor -1");
        let (usage, has_stream) = (span.usage(), stream != NO_STREAM);
        if let partner @ Some(_) = context.lend_if_idle(usage, stream as u64) {
            return Ok(Lent { span: span.clone(), is_unknown: false, partnerships: [partner, None], _kept_open: None });
        }
        let known = if has_stream { context.lend(usage, stream as u64)? } else { None };
        let partner = has_stream.then(|| usage.add_partner(StreamState::as_partner(known.as_ref()), false));
        let is_unknown = has_stream && known.is_none();
        Ok(Lent { span: span.clone(), is_unknown, partnerships: [partner, None], _kept_open: known })
    }

    fn export(&self, stream: i64, is_versioned: bool) -> Result<u64> {
        let (layout, read_only, size) = (&self.layout, self.span.is_read_only(), self.layout.dtype.size() as i64);
        ensure!(
            is_versioned || !read_only,
            NOT_SUPPORTED,
            "the tensor is read-only, which legacy DLPack cannot say; pack() a copy"
        );
        ensure!(
            !self.span.is_loaned(),
            NOT_SUPPORTED,
            "the memory is OpenGL's, and unmapping would take it from under the consumer; pack() a copy"
        );
        // Every size is a power of two, and a division would show in the cost of an export.
        let steps_by_elements = |(length, stride): (&u64, &i64)| *length <= 1 || stride & (size - 1) == 0;
        let address = self.address();
        ensure!(
            layout.size == 0
                || address & (size as u64 - 1) == 0 && layout.shape.iter().zip(&layout.strides).all(steps_by_elements),
            NOT_SUPPORTED,
            "with the strides {:?} at {address:#x}, the elements are not aligned; pack() a copy",
            layout.strides
        );
        // A stride that is never taken must not be a negative one, which some consumers cannot bear.
        let in_elements = |(length, stride): (&u64, &i64)| {
            if *length > 1 && layout.size > 0 {
                stride >> size.trailing_zeros()
            } else {
                (stride / size).saturating_abs()
            }
        };
        let mut lists = SmallVec::<[i64; 8]>::new();
        layout.shape.iter().for_each(|length| lists.push(*length as i64));
        layout.shape.iter().zip(&layout.strides).for_each(|axis| lists.push(in_elements(axis)));
        let ((shape, strides), device) = (lists.split_at(layout.shape.len()), self.device());
        let dtype = their_type(layout.dtype).ok_or_else(|| error!(INTERNAL, "DLPack has no {}", layout.dtype))?;
        let tensor = DlTensor { address, device, dtype, shape, strides: Some(strides), read_only };
        let mut lent = self.lend(stream)?;
        // A consumer on the host, such as NumPy, has no stream to name.
        if device.kind != CUDA && (0..=1).contains(&stream) {
            lent.partnerships[1] = Some(self.span.usage().add_partner(Partner::Host, false));
            self.context().legacy_stream()?.synchronize()?;
        }
        Ok(dlpack::export(tensor, is_versioned, lent))
    }
}

impl Tensor {
    /// The address of a new `DLManagedTensorVersioned`. It keeps the memory until its deleter is called, on any thread.
    ///
    /// `stream` is the consumer's `CUstream`. Until the deleter is called, that and our work on the tensor are ordered
    /// both ways, and the memory outlasts its work. 0 and 1 are the legacy default stream, 2 is this thread's own, and -1
    /// is none. If it is neither the legacy stream nor an open `Stream`, our calls on the tensor wait on the host.
    ///
    /// @stream: the consumer's `CUstream`, or -1 to order nothing
    /// Returns: the address of a new `DLManagedTensorVersioned`
    /// Calls: cuEventRecord, cuStreamWaitEvent
    pub fn to_dlpack(&self, stream: i64) -> Result<u64> {
        self.state()?.export(stream, true)
    }

    /// Like `to_dlpack()`, for a `DLManagedTensor`. That cannot be read-only.
    ///
    /// @stream: the consumer's `CUstream`, or -1 to order nothing
    /// Returns: the address of a new `DLManagedTensor`
    /// Calls: cuEventRecord, cuStreamWaitEvent
    pub fn to_dlpack_legacy(&self, stream: i64) -> Result<u64> {
        self.state()?.export(stream, false)
    }

    /// Does for a `CUstream` what `to_dlpack()` does, for a library that is given only the address.
    ///
    /// `handle` must be that of the legacy default stream, or of an open `Stream`. The order holds until that is closed.
    ///
    /// @handle: the other library's `CUstream`
    /// Calls: cuEventRecord, cuStreamWaitEvent
    pub fn share_with_handle(&self, handle: u64) -> Result<()> {
        let stream = i64::try_from(handle).map_err(|_| error!(INVALID_HANDLE, "{handle:#x} is no stream's handle"))?;
        let tensor = self.state()?;
        let advice = "the stream is another library's; wrap it with Stream.new_wrapped()";
        let known = tensor.context().known_stream(handle)?.ok_or_else(|| error!(INVALID_HANDLE, "{advice}"))?;
        tensor.lend(stream)?;
        tensor.span.usage().add_partner(StreamState::as_partner(Some(&known)), true);
        Ok(())
    }

    /// Makes the memory outlast the work of every stream in the context, for a library that names none. It orders nothing.
    pub fn keep_for_every_stream(&self) -> Result<()> {
        self.state().map(|tensor| tensor.span.note_unknown_consumer())
    }

    /// Whether a library that ignores the read-only flag should be given a copy. In Python, it is.
    ///
    /// Returns: whether a library that ignores the read-only flag should be given a copy
    pub fn is_copy_on_export(&self) -> bool {
        self.peek(|state| state.span.is_copy_on_export)
    }

    /// Returns: the `DLDeviceType` that it is exported with
    pub fn get_dlpack_device_type(&self) -> i32 {
        self.peek(|state| state.device().kind)
    }

    /// Returns: the device's number that it is exported with
    pub fn get_dlpack_device_id(&self) -> i32 {
        self.peek(|state| state.device().ordinal)
    }
}
