//! The part of libcudagst's C API that this library calls.

mod kernel;
mod memory;
mod runtime;
mod sys;

use std::marker::PhantomData;

use glib::prelude::*;
use glib_sys::{GType, gboolean};
use gobject_sys::{GObject, GObjectClass};

pub(crate) use self::memory::View;
pub(super) use self::sys::cuda_gst_error_quark;
use self::sys::*;
use super::hand_over;
use crate::error::{Error, Result, error};

glib::wrapper! {
    pub struct Resource(Object<GObject, GObjectClass>);
    match fn { type_ => || cuda_gst_resource_get_type(), }
}

// SAFETY: the class has no virtual methods, and its structures are GObject's.
unsafe impl<T: glib::subclass::prelude::ObjectImpl> glib::subclass::prelude::IsSubclassable<T> for Resource {}

macro_rules! resources {
    ($($name:ident $get_type:ident),*) => {$(
        glib::wrapper! {
            pub struct $name(Object<GObject, GObjectClass>) @extends Resource;
            match fn { type_ => || $get_type(), }
        }

        // SAFETY: any thread may use any of CudaGst's objects.
        unsafe impl Send for $name {}
        // SAFETY: the same.
        unsafe impl Sync for $name {}

        unsafe extern "C" {
            safe fn $get_type() -> GType;
        }
    )*};
}

resources!(
    Context cuda_gst_context_get_type,
    Stream cuda_gst_stream_get_type,
    Buffer cuda_gst_buffer_get_type,
    Tensor cuda_gst_tensor_get_type,
    Module cuda_gst_module_get_type,
    Kernel cuda_gst_kernel_get_type
);

// SAFETY: as for its subclasses.
unsafe impl Send for Resource {}
// SAFETY: the same.
unsafe impl Sync for Resource {}

/// A member of `CudaGstDataType`.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct DataType(i32);

impl DataType {
    pub(crate) const UINT8: Self = Self(6);
    pub(crate) const UINT16: Self = Self(7);
    pub(crate) const UINT32: Self = Self(8);

    pub(crate) fn name(self) -> String {
        // SAFETY: it is a registered type.
        let class = glib::EnumClass::with_type(unsafe { glib::translate::from_glib(cuda_gst_data_type_get_type()) });
        class.and_then(|class| Some(class.value(self.0)?.nick().into())).unwrap_or_default()
    }
}

fn attempt<T>(call: impl FnOnce(Failure) -> T) -> Result<T> {
    let mut failure = None;
    let result = call(&mut failure);
    let Some(failure) = failure else { return Ok(result) };
    // It starts with the name of a function that the program did not call.
    let message = failure.message().split_once(": ").map_or(failure.message(), |(_, cause)| cause);
    Err(Error { code: failure.code(), message: message.into() })
}

fn done(call: impl FnOnce(Failure) -> gboolean) -> Result<()> {
    attempt(call).map(drop)
}

fn made<T>(call: impl FnOnce(Failure) -> Option<T>) -> Result<T> {
    attempt(call)?.ok_or_else(|| error!(INTERNAL, "the library gave neither a result nor an error"))
}

/// While this lasts, GStreamer's allocations and frees on this thread break no other library's capture.
pub(crate) struct RelaxedCaptureMode(u32, PhantomData<*const ()>);

impl RelaxedCaptureMode {
    pub(crate) fn new() -> Self {
        Self(cuda_gst_exchange_capture_mode(2), PhantomData)
    }
}

impl Drop for RelaxedCaptureMode {
    fn drop(&mut self) {
        // The driver may have been started since, and then the thread is as it was.
        if self.0 != 2 {
            cuda_gst_exchange_capture_mode(self.0);
        }
    }
}

pub(crate) fn check_interrupt() -> Result<()> {
    done(|error| cuda_gst_check_interrupt(error))
}

/// A stream's handle, which lasts while this is borrowed.
#[derive(Clone, Copy)]
pub(crate) struct StreamHandle<'a>(pub(super) u64, pub(super) PhantomData<&'a ()>);

impl StreamHandle<'_> {
    pub(crate) const LEGACY: Self = Self(0, PhantomData);
}

pub(crate) trait Closing: IsA<Resource> {
    /// `on_close` is dropped when the object is closed or dropped.
    fn open(&self, context: &Context, on_close: impl Send + 'static) -> Result<()> {
        let (release, data) = hand_over(on_close);
        // SAFETY: the library calls `release` once.
        done(|error| unsafe { cuda_gst_resource_open(self.as_ref().into(), context.into(), release, data, error) })
    }

    fn close(&self) {
        cuda_gst_resource_close(self.as_ref().into());
    }

    fn is_closed(&self) -> bool {
        cuda_gst_resource_is_closed(self.as_ref().into()) != 0
    }

    fn context(&self) -> Result<Context> {
        cuda_gst_resource_get_context(self.as_ref().into()).ok_or_else(|| closed(self.as_ref()))
    }
}

impl<T: IsA<Resource>> Closing for T {}

fn closed(resource: &Resource) -> Error {
    error!(CLOSED, "the {} is closed", resource.type_().name().trim_start_matches("CudaGst"))
}
