//! The part of libcudagst's C API that this library calls, made safe.

mod call;
mod kernel;
mod memory;
mod runtime;

use std::marker::PhantomData;

pub(crate) use cudagst_sys::DataType;
use cudagst_sys::*;
use glib::prelude::*;
use gobject_sys::{GObject, GObjectClass};

use self::call::{Argument, Returned, adopt, attempt, checked, done, made};
pub(crate) use self::kernel::list_of;
pub(crate) use self::memory::View;
use super::hand_over;
use crate::types::{Error, Result, error};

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

fn data_types() -> Option<glib::EnumClass> {
    // SAFETY: it is a registered type.
    glib::EnumClass::with_type(unsafe { glib::translate::from_glib(cuda_gst_data_type_get_type()) })
}

pub(crate) fn type_name(dtype: DataType) -> String {
    data_types().and_then(|class| Some(class.value(dtype.0)?.nick().into())).unwrap_or_default()
}

pub(crate) fn data_type_value(dtype: DataType) -> glib::Value {
    data_types().and_then(|class| class.to_value(dtype.0)).unwrap_or_else(|| dtype.0.to_value())
}

/// For a writable property.
pub(crate) fn data_type_spec(name: &std::ffi::CStr, usual: DataType) -> glib::ParamSpec {
    let (none, flags) = (std::ptr::null(), gobject_sys::G_PARAM_READWRITE);
    // SAFETY: the name ends in NUL, and the type is an enum that has this value.
    unsafe {
        glib::translate::from_glib_none(gobject_sys::g_param_spec_enum(
            name.as_ptr(),
            none,
            none,
            cuda_gst_data_type_get_type(),
            usual.0,
            flags,
        ))
    }
}

/// While this lasts, GStreamer's allocations and frees on this thread break no other library's capture.
pub(crate) struct RelaxedCaptureMode(u32, PhantomData<*const ()>);

impl RelaxedCaptureMode {
    pub(crate) fn new() -> Self {
        Self(checked!(cuda_gst_exchange_capture_mode(2_u32)), PhantomData)
    }
}

impl Drop for RelaxedCaptureMode {
    fn drop(&mut self) {
        // The driver may have been started since, and then the thread is as it was.
        if self.0 != 2 {
            checked!(cuda_gst_exchange_capture_mode(self.0));
        }
    }
}

pub(crate) fn check_interrupt() -> Result<()> {
    done(|error| checked!(cuda_gst_check_interrupt(error)))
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
        done(|error| unsafe {
            cuda_gst_resource_open(self.as_ref().raw(), context.raw(), Some(release), data, error.raw())
        })
    }

    fn close(&self) {
        checked!(cuda_gst_resource_close(self.as_ref()));
    }

    fn is_closed(&self) -> bool {
        checked!(cuda_gst_resource_is_closed(self.as_ref())) != 0
    }

    fn context(&self) -> Result<Context> {
        adopt(checked!(cuda_gst_resource_get_context(self.as_ref()))).ok_or_else(|| closed(self.as_ref()))
    }
}

impl<T: IsA<Resource>> Closing for T {}

fn closed(resource: &Resource) -> Error {
    error!(
        CLOSED,
        "the {} is closed",
        resource.type_().name().trim_start_matches("CudaGst").trim_start_matches("Video")
    )
}
