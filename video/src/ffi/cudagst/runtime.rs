use std::marker::PhantomData;

use cudagst_sys::*;

use super::call::{Argument, Returned, checked};
use super::{Context, Stream, StreamHandle, adopt, attempt, closed, done, made};
use crate::ffi::gst_cuda::{CudaContext, CudaStream};
use crate::ffi::hand_over;
use crate::types::Result;

impl Context {
    pub(in crate::ffi) fn wrapping(handle: u64, owner: CudaContext) -> Result<Self> {
        let (release, data) = hand_over(owner);
        // SAFETY: the owner keeps the handle until the library calls `release`, once.
        made(|error| unsafe { cuda_gst_context_new_wrapped(handle, Some(release), data, error.raw()).owned() })
    }

    pub(crate) fn handle(&self) -> u64 {
        checked!(cuda_gst_context_get_handle(self))
    }

    fn device(&self) -> Result<glib::Object> {
        adopt(checked!(cuda_gst_context_get_device(self))).ok_or_else(|| closed(self.as_ref()))
    }

    pub(crate) fn device_ordinal(&self) -> Result<i32> {
        Ok(checked!(cuda_gst_device_get_ordinal(&self.device()?)))
    }

    /// What a texture's address must be a multiple of.
    pub(crate) fn texture_alignment(&self) -> Result<u64> {
        let device = &self.device()?;
        attempt(|error| {
            checked!(cuda_gst_device_get_attribute(device, DeviceAttribute::TEXTURE_ALIGNMENT.0, error)).max(1) as u64
        })
    }
}

impl Stream {
    pub(crate) fn new(context: &Context) -> Result<Self> {
        made(|error| checked!(cuda_gst_stream_new(context, error)))
    }

    pub(crate) fn wrapping(context: &Context, owner: &CudaStream) -> Result<Self> {
        let (handle, (release, data)) = (owner.handle().0, hand_over(owner.clone()));
        // SAFETY: the owner keeps the handle until the library calls `release`, once.
        made(|error| unsafe {
            cuda_gst_stream_new_wrapped(context.raw(), handle, Some(release), data, error.raw()).owned()
        })
    }

    /// Only for a stream that the program cannot close.
    pub(crate) fn private_handle(&self) -> StreamHandle<'_> {
        StreamHandle(checked!(cuda_gst_stream_get_handle(self)), PhantomData)
    }

    pub(crate) fn is_capturing(&self) -> Result<bool> {
        attempt(|error| checked!(cuda_gst_stream_is_capturing(self, error)) != 0)
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        done(|error| checked!(cuda_gst_stream_synchronize(self, error)))
    }

    pub(crate) fn wait_for(&self, other: StreamHandle) -> Result<()> {
        // SAFETY: the handle is a live stream's.
        done(|error| unsafe { cuda_gst_stream_wait_handle(self.raw(), other.0, error.raw()) })
    }
}
