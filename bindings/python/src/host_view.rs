//! The buffer protocol, for a `Buffer` that the host can see.

use std::ffi::c_int;
use std::ptr::null_mut;

use cudagst_sys::*;
use glib_sys::gpointer;
use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;

use crate::pygobject::bridge;

/// A base class with nothing but the protocol. Before Python 3.12, a class can get that only by inheriting it.
#[pyfunction]
pub fn host_view_type(py: Python) -> PyResult<Bound<PyAny>> {
    let get_buffer = ffi::PyType_Slot { slot: ffi::Py_bf_getbuffer, pfunc: get_buffer as *mut _ };
    let mut slots = [get_buffer, ffi::PyType_Slot { slot: 0, pfunc: null_mut() }];
    let mut spec = ffi::PyType_Spec {
        name: c"gi.overrides._cudagst.HostView".as_ptr(),
        basicsize: 0,
        itemsize: 0,
        flags: (ffi::Py_TPFLAGS_DEFAULT | ffi::Py_TPFLAGS_BASETYPE) as _,
        slots: slots.as_mut_ptr(),
    };
    // SAFETY: the name is static, the slots are copied, and the result is a new reference or NULL.
    unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyType_FromSpec(&mut spec)) }
}

/// # Safety
/// That of `bf_getbuffer`.
unsafe extern "C" fn get_buffer(this: *mut ffi::PyObject, view: *mut ffi::Py_buffer, flags: c_int) -> c_int {
    // SAFETY: the GIL is held, `this` is alive, and `view` is to be filled. The memory lasts as long as `this` does.
    Python::attach(|py| unsafe {
        match host_memory(&Bound::from_borrowed_ptr(py, this)) {
            Ok((address, size, read_only)) => ffi::PyBuffer_FillInfo(view, this, address, size, read_only, flags),
            Err(failure) => {
                (*view).obj = null_mut();
                failure.restore(py);
                -1
            }
        }
    })
}

/// The address, the size, and whether it is read-only, once the work that is queued on the memory is done.
///
/// From now on the object itself keeps the memory, even once it is closed. Ending that with the view would not do:
/// NumPy lets a view go at once, and keeps only a reference to the object.
fn host_memory(this: &Bound<PyAny>) -> PyResult<(gpointer, isize, c_int)> {
    unsafe extern "C" fn unref(object: gpointer) {
        // SAFETY: it is the reference that was stored below.
        unsafe { gobject_sys::g_object_unref(object.cast()) }
    }
    let bridge = bridge()?;
    let buffer = bridge.object(this, "self", "Buffer")?;
    // SAFETY: `buffer` is alive. `whole` is a new reference, which nobody else can close.
    unsafe {
        let whole = bridge
            .call(this.py(), |error| cuda_gst_buffer_slice(buffer, 0, cuda_gst_buffer_get_size(buffer), error))?;
        let (address, size) = (cuda_gst_buffer_get_host_address(whole), cuda_gst_buffer_get_size(whole));
        if address == 0 && size > 0 {
            gobject_sys::g_object_unref(whole);
            return Err(PyTypeError::new_err(
                "the host cannot see this Buffer's memory; download it with read(), or use Buffer.new_pinned()",
            ));
        }
        let read_only = cuda_gst_buffer_is_read_only(whole);
        gobject_sys::g_object_set_data_full(buffer, c"cudagst-host-view".as_ptr(), whole.cast(), Some(unref));
        // NumPy drops the errors of this protocol.
        this.call_method0(pyo3::intern!(this.py(), "synchronize_keeping_error"))?;
        Ok((if size == 0 { std::ptr::dangling_mut() } else { address as gpointer }, size as isize, read_only))
    }
}
