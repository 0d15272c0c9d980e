use cudagst_sys::*;
use glib::translate::{FromGlibContainer, FromGlibPtrContainer, from_glib_full};

use super::call::{Argument, Returned, checked};
use super::{Buffer, DataType, Stream, StreamHandle, Tensor, adopt, attempt, closed, done, made};
use crate::ffi::{MemoryMap, hand_over};
use crate::types::Result;

fn numbers<T: 'static>(call: impl FnOnce(&mut usize) -> *mut T) -> Vec<T>
where
    Vec<T>: FromGlibContainer<T, *mut T>,
{
    let mut length = 0;
    let array = call(&mut length);
    // SAFETY: the library has returned this many, and they are ours.
    unsafe { FromGlibContainer::from_glib_full_num(array, length) }
}

impl Stream {
    /// Drops `thing` once the work that is queued so far is done.
    pub(crate) fn keep_until_done(&self, thing: impl Send + 'static) -> Result<()> {
        let (release, data) = hand_over(thing);
        // SAFETY: the buffer has no bytes, and the library calls `release` once.
        made::<Buffer>(|error| unsafe {
            cuda_gst_buffer_new_on_loan(self.raw(), 0, 0, 1, Some(release), data, error.raw()).owned()
        })
        .map(drop)
    }
}

impl Buffer {
    pub(crate) fn new(stream: &Stream, size: u64) -> Result<Self> {
        made(|error| checked!(cuda_gst_buffer_new(stream, size, error)))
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
            cuda_gst_buffer_new_on_loan(
                stream.raw(),
                address,
                size,
                (!writable).into(),
                Some(release),
                data,
                error.raw(),
            )
            .owned()
        })
    }

    /// The same bytes, for work on `stream` or behind it, as memory that `end_writes` works on.
    pub(crate) fn into_loan(self, stream: &Stream) -> Result<Self> {
        let (address, size, (release, data)) = (self.address(), self.size(), hand_over(self));
        // SAFETY: the buffer keeps the memory until the library calls `release`, once.
        made(|error| unsafe {
            cuda_gst_buffer_new_on_loan(stream.raw(), address, size, 0, Some(release), data, error.raw()).owned()
        })
    }

    pub(crate) fn end_writes(&self) -> Result<()> {
        done(|error| checked!(cuda_gst_buffer_end_writes(self, error)))
    }

    pub(crate) fn is_lent(&self) -> bool {
        checked!(cuda_gst_buffer_is_lent(self)) != 0
    }

    pub(crate) fn address(&self) -> u64 {
        checked!(cuda_gst_buffer_get_address(self))
    }

    pub(crate) fn size(&self) -> u64 {
        checked!(cuda_gst_buffer_get_size(self))
    }

    pub(crate) fn view_copy_on_export(&self) -> Result<Self> {
        made(|error| checked!(cuda_gst_buffer_view_copy_on_export(self, error)))
    }

    pub(crate) fn slice(&self, offset: u64, size: u64) -> Result<Self> {
        made(|error| checked!(cuda_gst_buffer_slice(self, offset, size, error)))
    }

    pub(crate) fn view_read_only(&self) -> Result<Self> {
        made(|error| checked!(cuda_gst_buffer_view_read_only(self, error)))
    }

    pub(crate) fn precede(&self, other: StreamHandle) -> Result<()> {
        // SAFETY: the handle is a live stream's.
        done(|error| unsafe { cuda_gst_buffer_precede_handle(self.raw(), other.0, error.raw()) })
    }

    pub(crate) fn copy_from(&self, stream: &Stream, source: &Self) -> Result<()> {
        done(|error| checked!(cuda_gst_buffer_copy_from(self, stream, source, error)))
    }

    pub(crate) fn upload(&self, stream: &Stream, offset: u64, from: &MemoryMap) -> Result<()> {
        // SAFETY: the map has this many bytes, and the library does not keep the `GBytes`.
        unsafe {
            let bytes: glib::Bytes =
                from_glib_full(glib_sys::g_bytes_new_static(from.host_pointer(false).cast(), from.size() as usize));
            done(|error| cuda_gst_buffer_write(self.raw(), stream.raw(), offset, bytes.as_ptr(), error.raw()))
        }
    }

    pub(crate) fn download(&self, stream: &Stream, offset: u64, to: &MemoryMap) -> Result<()> {
        let (pointer, size) = (to.host_pointer(true), to.size() as usize);
        // SAFETY: the map lets us write this many bytes.
        done(|error| unsafe {
            cuda_gst_buffer_read_into(self.raw(), stream.raw(), offset, pointer.cast(), size, error.raw())
        })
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
    pub(crate) fn new(stream: &Stream, dtype: DataType, shape: &[u64]) -> Result<Self> {
        // SAFETY: the array has this length.
        made(|error| unsafe {
            cuda_gst_tensor_new(stream.raw(), dtype.0, shape.as_ptr(), shape.len(), error.raw()).owned()
        })
    }

    pub(crate) fn upload(stream: &Stream, dtype: DataType, shape: &[u64], bytes: &[u8]) -> Result<Self> {
        let bytes = glib::Bytes::from(bytes);
        // SAFETY: the array has this length, and the bytes are alive.
        made(|error| unsafe {
            cuda_gst_tensor_new_from_bytes(
                stream.raw(),
                dtype.0,
                shape.as_ptr(),
                shape.len(),
                bytes.as_ptr(),
                error.raw(),
            )
            .owned()
        })
    }

    pub(crate) fn read(&self, stream: &Stream) -> Result<glib::Bytes> {
        // SAFETY: the library checks both objects, and with no error gives us the bytes.
        unsafe {
            attempt(|error| cuda_gst_tensor_read(self.raw(), stream.raw(), error.raw()))
                .map(|bytes| from_glib_full(bytes))
        }
    }

    pub(crate) fn astype(&self, stream: &Stream, dtype: DataType) -> Result<Self> {
        made(|error| checked!(cuda_gst_tensor_astype(self, stream, dtype.0, error)))
    }

    pub(crate) fn pack(&self, stream: &Stream) -> Result<Self> {
        made(|error| checked!(cuda_gst_tensor_pack(self, stream, error)))
    }

    pub(crate) fn top_k(&self, stream: &Stream, k: u64, axis: i32) -> Result<Vec<Self>> {
        // SAFETY: the library checks each argument, and gives us the list with its objects.
        let objects: Vec<glib::Object> = unsafe {
            FromGlibPtrContainer::from_glib_full(attempt(|error| {
                cuda_gst_tensor_top_k(self.raw(), stream.raw(), k, axis, error.raw())
            })?)
        };
        Ok(objects.into_iter().map(Some).filter_map(adopt).collect())
    }

    pub(crate) fn over(buffer: &Buffer, View { dtype, shape, strides, offset }: &View) -> Result<Self> {
        // SAFETY: each array has the length that goes with it.
        made(|error| unsafe {
            cuda_gst_tensor_new_from_buffer(
                buffer.raw(),
                dtype.0,
                shape.as_ptr(),
                shape.len(),
                strides.as_ptr(),
                strides.len(),
                *offset,
                error.raw(),
            )
            .owned()
        })
    }

    pub(crate) fn buffer(&self) -> Result<Buffer> {
        adopt(checked!(cuda_gst_tensor_get_buffer(self))).ok_or_else(|| closed(self.as_ref()))
    }

    pub(crate) fn parts(&self) -> Result<(Buffer, View)> {
        let view = View {
            dtype: DataType(checked!(cuda_gst_tensor_get_dtype(self))),
            shape: numbers(|length| checked!(cuda_gst_tensor_get_shape(self, length))),
            strides: numbers(|length| checked!(cuda_gst_tensor_get_strides(self, length))),
            offset: checked!(cuda_gst_tensor_get_offset(self)),
        };
        // Last, so that a tensor that another thread closed meanwhile is an error.
        Ok((self.buffer()?, view))
    }

    pub(crate) fn copy_from(&self, stream: &Stream, source: &Self) -> Result<()> {
        done(|error| checked!(cuda_gst_tensor_copy_from(self, stream, source, error)))
    }
}
