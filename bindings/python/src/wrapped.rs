//! The constructors that borrow a handle, and call back when they no longer need it.
//!
//! That can be in a drop while an exception is being raised, which PyGObject's own callback would print and lose.

use std::ptr::null_mut;

use cudagst_sys::*;
use glib_sys::{GError, gpointer};
use gobject_sys::GObject;
use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;

use crate::Any;
use crate::pygobject::bridge;

// These run Python code. An interpreter that is exiting unwinds the thread from there, and the library stops that.
unsafe extern "C-unwind" {
    fn PyObject_CallNoArgs(callable: *mut PyObject) -> *mut PyObject;
    fn PyErr_WriteUnraisable(source: *mut PyObject);
    fn Py_DecRef(object: *mut PyObject);
}

pub fn as_release(function: unsafe extern "C-unwind" fn(gpointer)) -> ReleaseFunc {
    // SAFETY: the two conventions differ only in whether the call may unwind, and the library calls it as one that may.
    Some(unsafe {
        std::mem::transmute::<unsafe extern "C-unwind" fn(gpointer), unsafe extern "C" fn(gpointer)>(function)
    })
}

/// # Safety
/// `callable` is a reference that this takes. Any thread may call it.
unsafe extern "C-unwind" fn call_once(callable: gpointer) {
    // SAFETY: the caller's promise, and the GIL is held for each call after the first. `Py_DecRef` takes NULL.
    #[allow(deprecated, reason = "its successor needs Python 3.12")]
    unsafe {
        if ffi::Py_IsInitialized() == 0 {
            return;
        }
        let (state, [mut kind, mut value, mut trace]) = (ffi::PyGILState_Ensure(), [null_mut(); 3]);
        ffi::PyErr_Fetch(&mut kind, &mut value, &mut trace);
        let result = PyObject_CallNoArgs(callable.cast());
        if result.is_null() {
            PyErr_WriteUnraisable(callable.cast());
        }
        Py_DecRef(result);
        Py_DecRef(callable.cast());
        ffi::PyErr_Restore(kind, value, trace);
        ffi::PyGILState_Release(state);
    }
}

/// # Safety
/// `new` returns a new reference or sets the error, and either way has the callback called once.
unsafe fn wrap<'py>(
    release: Any<'_, 'py>,
    new: impl FnOnce(ReleaseFunc, gpointer, *mut *mut GError) -> *mut GObject,
) -> PyResult<Bound<'py, PyAny>> {
    let (bridge, py) = (bridge()?, release.py());
    let (function, callable) =
        if release.is_none() { (None, null_mut()) } else { (as_release(call_once), release.clone().into_ptr()) };
    // SAFETY: the caller's promise.
    unsafe { bridge.adopt(py, bridge.call(py, |error| new(function, callable.cast(), error))?) }
}

#[pyfunction]
pub fn wrap_context<'py>(handle: u64, release: Any<'_, 'py>) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: the constructor does as `wrap` asks.
    unsafe { wrap(release, |function, data, error| cuda_gst_context_new_wrapped(handle, function, data, error)) }
}

#[pyfunction]
pub fn wrap_stream<'py>(context: Any, handle: u64, release: Any<'_, 'py>) -> PyResult<Bound<'py, PyAny>> {
    let context = bridge()?.object(context, "context", "Context")?;
    // SAFETY: the context is alive, and the constructor does as `wrap` asks.
    unsafe {
        wrap(release, |function, data, error| cuda_gst_stream_new_wrapped(context, handle, function, data, error))
    }
}

#[pyfunction]
pub fn wrap_array<'py>(context: Any, handle: u64, release: Any<'_, 'py>) -> PyResult<Bound<'py, PyAny>> {
    let context = bridge()?.object(context, "context", "Context")?;
    // SAFETY: the context is alive, and the constructor does as `wrap` asks.
    unsafe { wrap(release, |function, data, error| cuda_gst_array_new_wrapped(context, handle, function, data, error)) }
}

#[pyfunction]
pub fn wrap_buffer<'py>(context: Any, address: u64, size: u64, release: Any<'_, 'py>) -> PyResult<Bound<'py, PyAny>> {
    let context = bridge()?.object(context, "context", "Context")?;
    // SAFETY: the context is alive, and the constructor does as `wrap` asks.
    unsafe {
        wrap(release, |function, data, error| {
            cuda_gst_buffer_new_wrapped(context, address, size, function, data, error)
        })
    }
}

#[pyfunction]
pub fn register_at<'py>(
    context: Any,
    address: u64,
    size: u64,
    read_only: bool,
    release: Any<'_, 'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let context = bridge()?.object(context, "context", "Context")?;
    // SAFETY: the context is alive, and the constructor does as `wrap` asks.
    unsafe {
        wrap(release, |function, data, error| {
            cuda_gst_buffer_new_registered_at(context, address, size, read_only.into(), function, data, error)
        })
    }
}
