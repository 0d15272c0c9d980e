//! The declarations.

use std::ffi::{c_char, c_void};
use std::marker::PhantomData;

use glib::Value;
use glib::prelude::*;
use glib_sys::{GBytes, GType, gboolean, gpointer};
use gobject_sys::GObject;

use super::{Buffer, Context, DataType, Kernel, Module, Resource, Stream, Tensor};
use crate::ffi::Release;

/// An object that a call borrows. One that it returns is an `Option<T>`, which is a pointer that we own.
#[repr(transparent)]
pub(super) struct In<'a, T>(*mut GObject, PhantomData<&'a T>);

impl<'a, T: IsA<glib::Object>> From<&'a T> for In<'a, T> {
    fn from(object: &'a T) -> Self {
        Self(object.upcast_ref::<glib::Object>().as_ptr(), PhantomData)
    }
}

pub(super) type Failure<'a> = &'a mut Option<glib::Error>;
type Strings = *const *const c_char;

// The library checks each object's type, so only the calls that take other pointers are unsafe.
#[allow(improper_ctypes, reason = "glib's objects and errors are transparent pointers")]
unsafe extern "C" {
    pub(crate) safe fn cuda_gst_error_quark() -> u32;
    pub(super) safe fn cuda_gst_exchange_capture_mode(mode: u32) -> u32;
    pub(super) safe fn cuda_gst_check_interrupt(error: Failure) -> gboolean;
    pub(super) safe fn cuda_gst_data_type_get_type() -> GType;
    pub(super) safe fn cuda_gst_resource_get_type() -> GType;
    pub(super) fn cuda_gst_resource_open(
        this: In<Resource>,
        context: In<Context>,
        release: Release,
        data: gpointer,
        error: Failure,
    ) -> gboolean;
    pub(super) safe fn cuda_gst_resource_close(this: In<Resource>);
    pub(super) safe fn cuda_gst_resource_is_closed(this: In<Resource>) -> gboolean;
    pub(super) safe fn cuda_gst_resource_get_context(this: In<Resource>) -> Option<Context>;

    pub(super) fn cuda_gst_context_new_wrapped(
        handle: u64,
        release: Release,
        data: gpointer,
        error: Failure,
    ) -> Option<Context>;
    pub(super) safe fn cuda_gst_context_get_handle(this: In<Context>) -> u64;
    pub(super) safe fn cuda_gst_context_get_device(this: In<Context>) -> Option<glib::Object>;
    pub(super) safe fn cuda_gst_device_get_ordinal(this: In<glib::Object>) -> i32;
    pub(super) safe fn cuda_gst_device_get_attribute(this: In<glib::Object>, attribute: i32, error: Failure) -> i32;

    pub(super) safe fn cuda_gst_stream_new(context: In<Context>, error: Failure) -> Option<Stream>;
    pub(super) fn cuda_gst_stream_new_wrapped(
        context: In<Context>,
        handle: u64,
        release: Release,
        data: gpointer,
        error: Failure,
    ) -> Option<Stream>;
    pub(super) safe fn cuda_gst_stream_get_handle(this: In<Stream>) -> u64;
    pub(super) safe fn cuda_gst_stream_is_capturing(this: In<Stream>, error: Failure) -> gboolean;
    pub(super) safe fn cuda_gst_stream_synchronize(this: In<Stream>, error: Failure) -> gboolean;
    pub(super) fn cuda_gst_stream_wait_handle(this: In<Stream>, handle: u64, error: Failure) -> gboolean;

    pub(super) safe fn cuda_gst_buffer_new(stream: In<Stream>, size: u64, error: Failure) -> Option<Buffer>;
    pub(super) fn cuda_gst_buffer_new_on_loan(
        stream: In<Stream>,
        address: u64,
        size: u64,
        read_only: gboolean,
        release: Release,
        data: gpointer,
        error: Failure,
    ) -> Option<Buffer>;
    pub(super) safe fn cuda_gst_buffer_get_address(this: In<Buffer>) -> u64;
    pub(super) safe fn cuda_gst_buffer_get_size(this: In<Buffer>) -> u64;
    pub(super) safe fn cuda_gst_buffer_end_writes(this: In<Buffer>, error: Failure) -> gboolean;
    pub(super) safe fn cuda_gst_buffer_view_copy_on_export(this: In<Buffer>, error: Failure) -> Option<Buffer>;
    pub(super) safe fn cuda_gst_buffer_slice(
        this: In<Buffer>,
        offset: u64,
        size: u64,
        error: Failure,
    ) -> Option<Buffer>;
    pub(super) safe fn cuda_gst_buffer_view_read_only(this: In<Buffer>, error: Failure) -> Option<Buffer>;
    pub(super) safe fn cuda_gst_buffer_copy_from(
        this: In<Buffer>,
        stream: In<Stream>,
        source: In<Buffer>,
        error: Failure,
    ) -> gboolean;
    pub(super) fn cuda_gst_buffer_precede_handle(this: In<Buffer>, handle: u64, error: Failure) -> gboolean;
    pub(super) fn cuda_gst_buffer_write(
        this: In<Buffer>,
        stream: In<Stream>,
        offset: u64,
        bytes: *mut GBytes,
        error: Failure,
    ) -> gboolean;
    pub(super) fn cuda_gst_buffer_read_into(
        this: In<Buffer>,
        stream: In<Stream>,
        offset: u64,
        to: *mut u8,
        size: usize,
        error: Failure,
    ) -> gboolean;

    pub(super) fn cuda_gst_tensor_new_from_buffer(
        buffer: In<Buffer>,
        dtype: DataType,
        shape: *const u64,
        n_shape: usize,
        strides: *const i64,
        n_strides: usize,
        offset: u64,
        error: Failure,
    ) -> Option<Tensor>;
    pub(super) safe fn cuda_gst_tensor_get_buffer(this: In<Tensor>) -> Option<Buffer>;
    pub(super) safe fn cuda_gst_tensor_get_dtype(this: In<Tensor>) -> DataType;
    pub(super) safe fn cuda_gst_tensor_get_offset(this: In<Tensor>) -> u64;
    pub(super) safe fn cuda_gst_tensor_get_shape(this: In<Tensor>, length: &mut usize) -> *mut u64;
    pub(super) safe fn cuda_gst_tensor_get_strides(this: In<Tensor>, length: &mut usize) -> *mut i64;
    pub(super) safe fn cuda_gst_tensor_copy_from(
        this: In<Tensor>,
        stream: In<Stream>,
        source: In<Tensor>,
        error: Failure,
    ) -> gboolean;

    pub(super) fn cuda_gst_module_new_from_source(
        context: In<Context>,
        source: *const c_char,
        options: Strings,
        error: Failure,
    ) -> Option<Module>;
    pub(super) fn cuda_gst_module_new_from_file(
        context: In<Context>,
        path: *const c_char,
        options: Strings,
        error: Failure,
    ) -> Option<Module>;
    pub(super) safe fn cuda_gst_module_list_kernels(this: In<Module>) -> *mut *mut c_char;
    pub(super) fn cuda_gst_module_get_kernel(this: In<Module>, name: *const c_char, error: Failure) -> Option<Kernel>;

    pub(super) safe fn cuda_gst_kernel_get_signature(this: In<Kernel>) -> *mut *mut c_char;
    pub(super) safe fn cuda_gst_kernel_get_parameter_names(this: In<Kernel>) -> *mut *mut c_char;
    pub(super) safe fn cuda_gst_kernel_get_max_block_size(this: In<Kernel>) -> u32;
    pub(super) fn cuda_gst_kernel_bind(
        this: In<Kernel>,
        config: *mut c_void,
        args: *const Value,
        n_args: usize,
        error: Failure,
    ) -> Option<Resource>;
    pub(super) fn cuda_gst_kernel_launch(
        this: In<Kernel>,
        stream: In<Stream>,
        config: *mut c_void,
        args: *const Value,
        n_args: usize,
        error: Failure,
    ) -> gboolean;
    pub(super) fn cuda_gst_launch_config_new(
        grid: *const u32,
        n_grid: usize,
        block: *const u32,
        n_block: usize,
        error: Failure,
    ) -> *mut c_void;
    pub(super) fn cuda_gst_launch_config_free(this: *mut c_void);
}
