//! Lends the memory of a Python object to the library.

use std::mem::ManuallyDrop;

use glib_sys::{GBytes, gpointer};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyMemoryView;

use crate::pygobject::{Bridge, bridge};

/// A contiguous buffer, which its owner can neither free nor resize while this exists.
pub struct View<'py>(Box<ffi::Py_buffer>, Python<'py>);

impl<'py> View<'py> {
    fn new(object: &Bound<'py, PyAny>, flags: i32) -> PyResult<Self> {
        // A transfer follows the work on a `Buffer` by itself, so the host need not wait for that here.
        let unordered = match bridge()?.as_object(object) {
            Some(_) => {
                object.getattr_opt(pyo3::intern!(object.py(), "view_unordered"))?.map(|it| it.call0()).transpose()?
            }
            None => None,
        };
        let (object, mut view) = (unordered.as_ref().unwrap_or(object), Box::new(ffi::Py_buffer::new()));
        // SAFETY: the view has a stable address until it is released.
        if unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &mut *view, flags) } != 0 {
            return Err(PyErr::fetch(object.py()));
        }
        let view = Self(view, object.py());
        // Such an array holds references: reading them is meaningless, and writing them would crash Python.
        let holds_objects =
            |dtype: Bound<PyAny>| dtype.getattr(pyo3::intern!(view.1, "hasobject")).and_then(|it| it.is_truthy());
        if object
            .getattr_opt(pyo3::intern!(view.1, "dtype"))?
            .is_some_and(|dtype| holds_objects(dtype).unwrap_or(false))
        {
            return Err(PyTypeError::new_err("an array of Python objects has no bytes to copy"));
        }
        Ok(view)
    }

    pub fn writable(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        Self::new(object, ffi::PyBUF_WRITABLE).map_err(|cause| match cause.is_instance_of::<PyTypeError>(object.py()) {
            true => cause,
            false => PyValueError::new_err(format!("the destination must be writable and C-contiguous ({cause})")),
        })
    }

    /// A strided source is packed in row-major order first.
    pub fn readable(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        Self::new(object, ffi::PyBUF_SIMPLE).or_else(|cause| match cause.is_instance_of::<PyTypeError>(object.py()) {
            true => Err(cause),
            false => Self::new(&PyMemoryView::from(object)?.call_method0("tobytes")?, ffi::PyBUF_SIMPLE),
        })
    }

    pub fn contiguous(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        Self::new(object, ffi::PyBUF_SIMPLE).map_err(|cause| match cause.is_instance_of::<PyTypeError>(object.py()) {
            true => cause,
            false => PyValueError::new_err(format!("the memory must be C-contiguous ({cause})")),
        })
    }

    pub fn is_read_only(&self) -> bool {
        self.0.readonly != 0
    }

    /// Keeps the view beyond the call, until the pointer is given to `release_kept`.
    pub fn keep(self) -> gpointer {
        let mut view = ManuallyDrop::new(self);
        std::ptr::from_mut(&mut *view.0).cast()
    }

    pub fn parts(&self) -> (gpointer, usize) {
        (self.0.buf, self.0.len as usize)
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        // SAFETY: the view was filled by `PyObject_GetBuffer`, and the GIL is held.
        unsafe { ffi::PyBuffer_Release(&mut *self.0) }
    }
}

/// # Safety
/// `view` is from `View::keep`, and is not used again. Any thread may call this.
pub unsafe extern "C" fn release_kept(view: gpointer) {
    // PyO3 does not know that `Bridge::call` lets the GIL go, so it cannot be asked to take it again.
    // SAFETY: the caller's promise. Once the interpreter is ending, the view is left to go with the process.
    unsafe {
        if ffi::Py_IsInitialized() != 0 {
            let state = ffi::PyGILState_Ensure();
            ffi::PyBuffer_Release(&mut *Box::from_raw(view.cast()));
            ffi::PyGILState_Release(state);
        }
    }
}

/// A `GLib.Bytes` for a call that outlasts its caller. It keeps the object's own memory, unless the program could change
/// that unseen meanwhile. Then it has a copy.
#[pyfunction]
pub fn lend_bytes<'py>(object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let (bridge, view) = (bridge()?, View::readable(object)?);
    let (data, size) = view.parts();
    // SAFETY: the view keeps the memory until the bytes are freed, and they are a new reference.
    unsafe {
        let glance = Bytes { raw: glib_sys::g_bytes_new_static(data, size), _view: None };
        if !view.is_read_only() && cudagst_sys::cuda_gst_buffer_any_contains(glance.raw) == 0 {
            let copy = ffi::PyBytes_FromStringAndSize(data.cast(), size as isize);
            return lend_bytes(&Bound::from_owned_ptr_or_err(object.py(), copy)?);
        }
        let bytes = glib_sys::g_bytes_new_with_free_func(data, size, Some(release_kept), view.keep());
        bridge.adopt_boxed(object.py(), glib_sys::g_bytes_get_type(), bytes.cast())
    }
}

/// The address and the size of the data in a `GLib.Bytes`.
#[pyfunction]
pub fn locate_bytes(bytes: &Bound<PyAny>) -> PyResult<(usize, usize)> {
    // SAFETY: a boxed value of this type is a `GBytes`, and the call writes one size.
    unsafe {
        let boxed = bridge()?.as_boxed(bytes).filter(|(gtype, _)| *gtype == glib_sys::g_bytes_get_type());
        let (bytes, mut size) = (boxed.ok_or_else(|| PyTypeError::new_err("expected a GLib.Bytes"))?.1, 0);
        Ok((glib_sys::g_bytes_get_data(bytes.cast(), &mut size) as usize, size))
    }
}

/// A `GBytes` for the length of a call.
pub struct Bytes<'py> {
    pub raw: *mut GBytes,
    _view: Option<View<'py>>,
}

impl<'py> Bytes<'py> {
    /// Only for functions that do not keep it.
    pub fn new(bridge: &Bridge, object: &Bound<'py, PyAny>) -> PyResult<Self> {
        // SAFETY: a boxed value of this type is a `GBytes`; the view outlives the static one that points into it.
        unsafe {
            if let Some((_, bytes)) =
                bridge.as_boxed(object).filter(|(gtype, _)| *gtype == glib_sys::g_bytes_get_type())
            {
                return Ok(Self { raw: glib_sys::g_bytes_ref(bytes.cast()), _view: None });
            }
            let view = View::readable(object)?;
            let (data, size) = view.parts();
            Ok(Self { raw: glib_sys::g_bytes_new_static(data, size), _view: Some(view) })
        }
    }
}

impl Drop for Bytes<'_> {
    fn drop(&mut self) {
        // SAFETY: we own one reference.
        unsafe { glib_sys::g_bytes_unref(self.raw) }
    }
}
