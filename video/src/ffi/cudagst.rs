//! The part of libcudagst's C API that this library calls.

use std::ffi::{CString, c_char, c_void};
use std::marker::PhantomData;

use glib::prelude::*;
use glib::translate::{FromGlibContainer, FromGlibPtrContainer, from_glib_full};
use glib::{StrV, Value};
use glib_sys::{GBytes, GType, gboolean, gpointer};
use gobject_sys::{GObject, GObjectClass};

use super::{MemoryMap, Release, hand_over};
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
    pub(crate) const UINT8: Self = Self(5);
    pub(crate) const UINT16: Self = Self(6);
    pub(crate) const UINT32: Self = Self(7);

    pub(crate) fn name(self) -> String {
        // SAFETY: it is a registered type.
        let class = glib::EnumClass::with_type(unsafe { glib::translate::from_glib(cuda_gst_data_type_get_type()) });
        class.and_then(|class| Some(class.value(self.0)?.nick().into())).unwrap_or_default()
    }
}

/// An object that a call borrows. One that it returns is an `Option<T>`, which is a pointer that we own.
#[repr(transparent)]
struct In<'a, T>(*mut GObject, PhantomData<&'a T>);

impl<'a, T: IsA<glib::Object>> From<&'a T> for In<'a, T> {
    fn from(object: &'a T) -> Self {
        Self(object.upcast_ref::<glib::Object>().as_ptr(), PhantomData)
    }
}

type Failure<'a> = &'a mut Option<glib::Error>;
type Strings = *const *const c_char;

// The library checks each object's type, so only the calls that take other pointers are unsafe.
#[allow(improper_ctypes, reason = "glib's objects and errors are transparent pointers")]
unsafe extern "C" {
    pub(super) safe fn cuda_gst_error_quark() -> u32;
    safe fn cuda_gst_data_type_get_type() -> GType;
    safe fn cuda_gst_resource_get_type() -> GType;
    fn cuda_gst_resource_open(
        this: In<Resource>,
        context: In<Context>,
        release: Release,
        data: gpointer,
        error: Failure,
    ) -> gboolean;
    safe fn cuda_gst_resource_close(this: In<Resource>);
    safe fn cuda_gst_resource_is_closed(this: In<Resource>) -> gboolean;
    safe fn cuda_gst_resource_get_context(this: In<Resource>) -> Option<Context>;

    fn cuda_gst_context_new_wrapped(handle: u64, release: Release, data: gpointer, error: Failure) -> Option<Context>;
    safe fn cuda_gst_context_get_handle(this: In<Context>) -> u64;
    safe fn cuda_gst_context_get_device(this: In<Context>) -> Option<glib::Object>;
    safe fn cuda_gst_device_get_ordinal(this: In<glib::Object>) -> i32;
    safe fn cuda_gst_device_get_attribute(this: In<glib::Object>, attribute: i32, error: Failure) -> i32;

    safe fn cuda_gst_stream_new(context: In<Context>, error: Failure) -> Option<Stream>;
    fn cuda_gst_stream_new_wrapped(
        context: In<Context>,
        handle: u64,
        release: Release,
        data: gpointer,
        error: Failure,
    ) -> Option<Stream>;
    safe fn cuda_gst_stream_get_handle(this: In<Stream>) -> u64;
    safe fn cuda_gst_stream_is_capturing(this: In<Stream>, error: Failure) -> gboolean;
    safe fn cuda_gst_stream_synchronize(this: In<Stream>, error: Failure) -> gboolean;
    fn cuda_gst_stream_wait_for_handle(this: In<Stream>, handle: u64, error: Failure) -> gboolean;

    safe fn cuda_gst_buffer_new(stream: In<Stream>, size: u64, error: Failure) -> Option<Buffer>;
    fn cuda_gst_buffer_new_on_loan(
        stream: In<Stream>,
        address: u64,
        size: u64,
        read_only: gboolean,
        release: Release,
        data: gpointer,
        error: Failure,
    ) -> Option<Buffer>;
    safe fn cuda_gst_buffer_get_address(this: In<Buffer>) -> u64;
    safe fn cuda_gst_buffer_get_size(this: In<Buffer>) -> u64;
    safe fn cuda_gst_buffer_get_memory_type(this: In<Buffer>) -> i32;
    safe fn cuda_gst_buffer_slice(this: In<Buffer>, offset: u64, size: u64, error: Failure) -> Option<Buffer>;
    safe fn cuda_gst_buffer_view_read_only(this: In<Buffer>, error: Failure) -> Option<Buffer>;
    safe fn cuda_gst_buffer_copy_from(
        this: In<Buffer>,
        stream: In<Stream>,
        source: In<Buffer>,
        error: Failure,
    ) -> gboolean;
    fn cuda_gst_buffer_precede_handle(this: In<Buffer>, handle: u64, error: Failure) -> gboolean;
    fn cuda_gst_buffer_write(
        this: In<Buffer>,
        stream: In<Stream>,
        offset: u64,
        bytes: *mut GBytes,
        error: Failure,
    ) -> gboolean;
    fn cuda_gst_buffer_read_into(
        this: In<Buffer>,
        stream: In<Stream>,
        offset: u64,
        to: *mut u8,
        size: usize,
        error: Failure,
    ) -> gboolean;

    fn cuda_gst_tensor_new_from_buffer(
        buffer: In<Buffer>,
        dtype: DataType,
        shape: *const u64,
        n_shape: usize,
        strides: *const i64,
        n_strides: usize,
        offset: u64,
        error: Failure,
    ) -> Option<Tensor>;
    safe fn cuda_gst_tensor_get_buffer(this: In<Tensor>) -> Option<Buffer>;
    safe fn cuda_gst_tensor_get_dtype(this: In<Tensor>) -> DataType;
    safe fn cuda_gst_tensor_get_offset(this: In<Tensor>) -> u64;
    safe fn cuda_gst_tensor_get_shape(this: In<Tensor>, length: &mut usize) -> *mut u64;
    safe fn cuda_gst_tensor_get_strides(this: In<Tensor>, length: &mut usize) -> *mut i64;
    safe fn cuda_gst_tensor_copy_from(
        this: In<Tensor>,
        stream: In<Stream>,
        source: In<Tensor>,
        error: Failure,
    ) -> gboolean;

    fn cuda_gst_module_new_from_source(
        context: In<Context>,
        source: *const c_char,
        options: Strings,
        error: Failure,
    ) -> Option<Module>;
    fn cuda_gst_module_new_from_file(
        context: In<Context>,
        path: *const c_char,
        options: Strings,
        error: Failure,
    ) -> Option<Module>;
    safe fn cuda_gst_module_list_kernels(this: In<Module>) -> *mut *mut c_char;
    fn cuda_gst_module_get_kernel(this: In<Module>, name: *const c_char, error: Failure) -> Option<Kernel>;
    fn cuda_gst_module_get_parameter_names(this: In<Module>, kernel: *const c_char, error: Failure)
    -> *mut *mut c_char;

    safe fn cuda_gst_kernel_get_signature(this: In<Kernel>) -> *mut *mut c_char;
    safe fn cuda_gst_kernel_get_max_block_size(this: In<Kernel>) -> u32;
    fn cuda_gst_kernel_bind(
        this: In<Kernel>,
        config: *mut c_void,
        args: *const Value,
        n_args: usize,
        error: Failure,
    ) -> Option<Resource>;
    fn cuda_gst_kernel_launch(
        this: In<Kernel>,
        stream: In<Stream>,
        config: *mut c_void,
        args: *const Value,
        n_args: usize,
        error: Failure,
    ) -> gboolean;
    fn cuda_gst_launch_config_new(
        grid: *const u32,
        n_grid: usize,
        block: *const u32,
        n_block: usize,
        error: Failure,
    ) -> *mut c_void;
    fn cuda_gst_launch_config_free(this: *mut c_void);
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

fn text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

fn strings(list: *mut *mut c_char) -> Vec<String> {
    // SAFETY: each list that the library returns ends in NULL, and is ours.
    unsafe { FromGlibPtrContainer::from_glib_full(list) }
}

fn numbers<T: 'static>(call: impl FnOnce(&mut usize) -> *mut T) -> Vec<T>
where
    Vec<T>: FromGlibContainer<T, *mut T>,
{
    let mut length = 0;
    let array = call(&mut length);
    // SAFETY: the library has returned this many, and they are ours.
    unsafe { FromGlibContainer::from_glib_full_num(array, length) }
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

impl Context {
    pub(super) fn wrapping(handle: u64, owner: super::gst_cuda::CudaContext) -> Result<Self> {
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

    /// What a texture's address and its pitch must be multiples of.
    pub(crate) fn texture_alignments(&self) -> Result<(u64, u64)> {
        const TEXTURE_ALIGNMENT: i32 = 14;
        const TEXTURE_PITCH_ALIGNMENT: i32 = 51;
        let device = &self.device()?;
        let ask = |name| attempt(|error| cuda_gst_device_get_attribute(device.into(), name, error).max(1) as u64);
        Ok((ask(TEXTURE_ALIGNMENT)?, ask(TEXTURE_PITCH_ALIGNMENT)?))
    }
}

impl Stream {
    pub(crate) fn new(context: &Context) -> Result<Self> {
        made(|error| cuda_gst_stream_new(context.into(), error))
    }

    pub(crate) fn wrapping(context: &Context, owner: &super::gst_cuda::CudaStream) -> Result<Self> {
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

    /// Makes `other` wait for this stream. Its own handle is not used, since the program may close it at any moment.
    pub(crate) fn precede(&self, other: StreamHandle) -> Result<()> {
        Buffer::new(self, 1)?.precede(other)
    }

    pub(crate) fn wait_for(&self, other: StreamHandle) -> Result<()> {
        // SAFETY: the handle is a live stream's.
        done(|error| unsafe { cuda_gst_stream_wait_for_handle(self.into(), other.0, error) })
    }
}

impl Buffer {
    pub(crate) fn new(stream: &Stream, size: u64) -> Result<Self> {
        made(|error| cuda_gst_buffer_new(stream.into(), size, error))
    }

    /// The memory and `keep` are dropped once the last view and the last work are gone.
    pub(crate) fn borrowing(
        stream: &Stream,
        map: &MemoryMap,
        writable: bool,
        keep: impl Send + 'static,
    ) -> Result<Self> {
        let (address, size, (release, data)) = (map.address(), map.size(), hand_over((map.memory.clone(), keep)));
        // SAFETY: CUDA memory stays at its address for as long as it lives, and the library calls `release` once.
        made(|error| unsafe {
            cuda_gst_buffer_new_on_loan(stream.into(), address, size, (!writable).into(), release, data, error)
        })
    }

    pub(crate) fn address(&self) -> u64 {
        cuda_gst_buffer_get_address(self.into())
    }

    pub(crate) fn size(&self) -> u64 {
        cuda_gst_buffer_get_size(self.into())
    }

    pub(crate) fn is_on_device(&self) -> bool {
        const CU_MEMORYTYPE_DEVICE: i32 = 2;
        cuda_gst_buffer_get_memory_type(self.into()) == CU_MEMORYTYPE_DEVICE
    }

    pub(crate) fn slice(&self, offset: u64, size: u64) -> Result<Self> {
        made(|error| cuda_gst_buffer_slice(self.into(), offset, size, error))
    }

    pub(crate) fn view_read_only(&self) -> Result<Self> {
        made(|error| cuda_gst_buffer_view_read_only(self.into(), error))
    }

    pub(crate) fn precede(&self, other: StreamHandle) -> Result<()> {
        // SAFETY: the handle is a live stream's.
        done(|error| unsafe { cuda_gst_buffer_precede_handle(self.into(), other.0, error) })
    }

    pub(crate) fn copy_from(&self, stream: &Stream, source: &Self) -> Result<()> {
        done(|error| cuda_gst_buffer_copy_from(self.into(), stream.into(), source.into(), error))
    }

    pub(crate) fn upload(&self, stream: &Stream, offset: u64, from: &MemoryMap) -> Result<()> {
        // SAFETY: the map has this many bytes, and the library does not keep the `GBytes`.
        unsafe {
            let bytes: glib::Bytes =
                from_glib_full(glib_sys::g_bytes_new_static(from.host_pointer(false).cast(), from.size() as usize));
            done(|error| cuda_gst_buffer_write(self.into(), stream.into(), offset, bytes.as_ptr(), error))
        }
    }

    pub(crate) fn download(&self, stream: &Stream, offset: u64, to: &MemoryMap) -> Result<()> {
        let (pointer, size) = (to.host_pointer(true), to.size() as usize);
        // SAFETY: the map lets us write this many bytes.
        done(|error| unsafe { cuda_gst_buffer_read_into(self.into(), stream.into(), offset, pointer, size, error) })
    }
}

/// Where a tensor's elements lie in its buffer.
#[derive(Clone)]
pub(crate) struct View {
    pub(crate) dtype: DataType,
    pub(crate) shape: Vec<u64>,
    pub(crate) strides: Vec<i64>,
    pub(crate) offset: u64,
}

impl Tensor {
    pub(crate) fn over(buffer: &Buffer, View { dtype, shape, strides, offset }: &View) -> Result<Self> {
        // SAFETY: each array has the length that goes with it.
        made(|error| unsafe {
            cuda_gst_tensor_new_from_buffer(
                buffer.into(),
                *dtype,
                shape.as_ptr(),
                shape.len(),
                strides.as_ptr(),
                strides.len(),
                *offset,
                error,
            )
        })
    }

    pub(crate) fn buffer(&self) -> Result<Buffer> {
        cuda_gst_tensor_get_buffer(self.into()).ok_or_else(|| closed(self.as_ref()))
    }

    pub(crate) fn parts(&self) -> Result<(Buffer, View)> {
        let view = View {
            dtype: cuda_gst_tensor_get_dtype(self.into()),
            shape: numbers(|length| cuda_gst_tensor_get_shape(self.into(), length)),
            strides: numbers(|length| cuda_gst_tensor_get_strides(self.into(), length)),
            offset: cuda_gst_tensor_get_offset(self.into()),
        };
        // Last, so that a tensor that another thread closed meanwhile is an error.
        Ok((self.buffer()?, view))
    }

    pub(crate) fn copy_from(&self, stream: &Stream, source: &Self) -> Result<()> {
        done(|error| cuda_gst_tensor_copy_from(self.into(), stream.into(), source.into(), error))
    }
}

impl Module {
    pub(crate) fn from_source(context: &Context, source: &str, options: &StrV) -> Result<Self> {
        let (source, options) = (text(source), options.as_ptr().cast());
        // SAFETY: the string and the list end in NUL.
        made(|error| unsafe { cuda_gst_module_new_from_source(context.into(), source.as_ptr(), options, error) })
    }

    pub(crate) fn from_file(context: &Context, path: &str, options: &StrV) -> Result<Self> {
        let (path, options) = (text(path), options.as_ptr().cast());
        // SAFETY: the string and the list end in NUL.
        made(|error| unsafe { cuda_gst_module_new_from_file(context.into(), path.as_ptr(), options, error) })
    }

    pub(crate) fn list_kernels(&self) -> Vec<String> {
        strings(cuda_gst_module_list_kernels(self.into()))
    }

    pub(crate) fn kernel(&self, name: &str) -> Result<Kernel> {
        // SAFETY: the string ends in NUL.
        made(|error| unsafe { cuda_gst_module_get_kernel(self.into(), text(name).as_ptr(), error) })
    }

    pub(crate) fn parameter_names(&self, kernel: &str) -> Result<Vec<String>> {
        // SAFETY: the string ends in NUL.
        attempt(|error| unsafe { cuda_gst_module_get_parameter_names(self.into(), text(kernel).as_ptr(), error) })
            .map(strings)
    }
}

fn with_config<T>(grid: [u32; 2], block: [u32; 2], call: impl FnOnce(*mut c_void) -> T) -> Result<T> {
    // SAFETY: each array has two members.
    let config = attempt(|error| unsafe { cuda_gst_launch_config_new(grid.as_ptr(), 2, block.as_ptr(), 2, error) })?;
    let result = call(config);
    // SAFETY: it is ours, and the library keeps only copies.
    unsafe { cuda_gst_launch_config_free(config) };
    Ok(result)
}

impl Kernel {
    pub(crate) fn signature(&self) -> Vec<String> {
        strings(cuda_gst_kernel_get_signature(self.into()))
    }

    pub(crate) fn max_block_size(&self) -> u32 {
        cuda_gst_kernel_get_max_block_size(self.into())
    }

    /// Whether a launch would take these arguments.
    pub(crate) fn check(&self, block: [u32; 2], args: &[Value]) -> Result<()> {
        let bind = |config| {
            // SAFETY: the configuration is alive, and a `Value` is a transparent `GValue`.
            made(|error| unsafe { cuda_gst_kernel_bind(self.into(), config, args.as_ptr(), args.len(), error) })
        };
        with_config([1, 1], block, bind)?.map(drop)
    }

    pub(crate) fn launch(&self, stream: &Stream, grid: [u32; 2], block: [u32; 2], args: &[Value]) -> Result<()> {
        with_config(grid, block, |config| {
            // SAFETY: the configuration is alive, and a `Value` is a transparent `GValue`.
            done(|error| unsafe {
                cuda_gst_kernel_launch(self.into(), stream.into(), config, args.as_ptr(), args.len(), error)
            })
        })?
    }
}
