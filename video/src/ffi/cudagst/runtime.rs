use std::marker::PhantomData;

use super::sys::*;
use super::{Context, Stream, StreamHandle, attempt, closed, done, made};
use crate::error::Result;
use crate::ffi::gst_cuda::{CudaContext, CudaStream};
use crate::ffi::hand_over;

impl Context {
    pub(in crate::ffi) fn wrapping(handle: u64, owner: CudaContext) -> Result<Self> {
        let (release, data) = hand_over(owner);
        // SAFETY: the owner keeps the handle until the library calls `release`, once.
        made(|error| unsafe { cuda_gst_context_new_wrapped(handle, release, data, error) })
    }

    pub(crate) fn handle(&self) -> u64 {
        cuda_gst_context_get_handle(self.into())
    }

    fn device(&self) -> Result<glib::Object> {
        cuda_gst_context_get_device(self.into()).ok_or_else(|| closed(self.as_ref()))
    }

    pub(crate) fn device_ordinal(&self) -> Result<i32> {
        Ok(cuda_gst_device_get_ordinal((&self.device()?).into()))
    }

    /// What a texture's address must be a multiple of.
    pub(crate) fn texture_alignment(&self) -> Result<u64> {
        const TEXTURE_ALIGNMENT: i32 = 14;
        let device = &self.device()?;
        attempt(|error| cuda_gst_device_get_attribute(device.into(), TEXTURE_ALIGNMENT, error).max(1) as u64)
    }
}

impl Stream {
    pub(crate) fn new(context: &Context) -> Result<Self> {
        made(|error| cuda_gst_stream_new(context.into(), error))
    }

    pub(crate) fn wrapping(context: &Context, owner: &CudaStream) -> Result<Self> {
        let (handle, (release, data)) = (owner.handle().0, hand_over(owner.clone()));
        // SAFETY: the owner keeps the handle until the library calls `release`, once.
        made(|error| unsafe { cuda_gst_stream_new_wrapped(context.into(), handle, release, data, error) })
    }

    /// Only for a stream that the program cannot close.
    pub(crate) fn private_handle(&self) -> StreamHandle<'_> {
        StreamHandle(cuda_gst_stream_get_handle(self.into()), PhantomData)
    }

    pub(crate) fn is_capturing(&self) -> Result<bool> {
        attempt(|error| cuda_gst_stream_is_capturing(self.into(), error) != 0)
    }

    pub(crate) fn synchronize(&self) -> Result<()> {
        done(|error| cuda_gst_stream_synchronize(self.into(), error))
    }

    pub(crate) fn wait_for(&self, other: StreamHandle) -> Result<()> {
        // SAFETY: the handle is a live stream's.
        done(|error| unsafe { cuda_gst_stream_wait_handle(self.into(), other.0, error) })
    }
}
