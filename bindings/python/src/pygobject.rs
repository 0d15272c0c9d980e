//! Gets at what PyGObject's wrappers hold, through the layouts that its public header fixes.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::OnceLock;

use glib_sys::{GError, GType, gboolean, gpointer};
use gobject_sys::GObject;
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

/// The start of `PyGObject` and of `PyGBoxed`. Only the latter has `gtype`.
#[repr(C)]
struct Wrapper {
    head: ffi::PyObject,
    pointer: gpointer,
    gtype: GType,
}

/// The start of `_PyGObject_Functions`.
#[repr(C)]
struct Functions {
    others: [usize; 3],
    wrap: unsafe extern "C" fn(*mut GObject) -> *mut ffi::PyObject,
    between: [usize; 13],
    wrap_boxed: unsafe extern "C" fn(GType, gpointer, copy: gboolean, own: gboolean) -> *mut ffi::PyObject,
}

pub struct Bridge {
    object_type: Py<PyType>,
    boxed_type: Py<PyType>,
    data_type: Py<PyType>,
    make_error: Py<PyAny>,
    pub as_number: Py<PyAny>,
    pub exchange: Py<PyAny>,
    /// `sys.modules`.
    pub modules: Py<PyDict>,
    functions: &'static Functions,
}

static BRIDGE: OnceLock<Bridge> = OnceLock::new();

/// Called once by the override, with `GObject.Object`, `GObject.GBoxed`, `DataType`, `GLib.Error` and its two converters.
#[pyfunction]
pub fn initialize(
    py: Python,
    object_type: Py<PyType>,
    boxed_type: Py<PyType>,
    data_type: Py<PyType>,
    make_error: Py<PyAny>,
    as_number: Py<PyAny>,
    exchange: Py<PyAny>,
) -> PyResult<()> {
    let capsule = py.import("gi._gi")?.getattr("_PyGObject_API")?;
    // SAFETY: the capsule's name is checked by the call, and it holds PyGObject's static table.
    let functions = unsafe {
        ffi::PyCapsule_GetPointer(capsule.as_ptr(), c"gobject._PyGObject_API".as_ptr()).cast::<Functions>().as_ref()
    };
    let functions = functions.ok_or_else(|| PyErr::fetch(py))?;
    let modules = py.import("sys")?.getattr("modules")?.extract()?;
    BRIDGE.get_or_init(|| Bridge {
        object_type,
        boxed_type,
        data_type,
        make_error,
        as_number,
        exchange,
        modules,
        functions,
    });
    Ok(())
}

#[inline]
pub fn bridge() -> PyResult<&'static Bridge> {
    BRIDGE.get().ok_or_else(|| PyRuntimeError::new_err("import CudaGst from gi.repository first"))
}

#[cold]
fn wrong_type(name: &str, wanted: &str, value: &Bound<PyAny>) -> PyErr {
    let got = value.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("argument {name}: expected CudaGst.{wanted}, but got {got}"))
}

impl Bridge {
    #[inline(always)]
    fn wrapper(value: &Bound<PyAny>, kind: &Py<PyType>) -> Option<*const Wrapper> {
        // SAFETY: both are live objects. Unlike `isinstance`, this cannot be fooled by `__class__`.
        (unsafe { ffi::PyObject_TypeCheck(value.as_ptr(), kind.as_ptr().cast()) } != 0)
            .then(|| value.as_ptr().cast_const().cast())
    }

    #[inline(always)]
    pub fn as_object(&self, value: &Bound<PyAny>) -> Option<*mut GObject> {
        // SAFETY: it is a `PyGObject`.
        Self::wrapper(value, &self.object_type)
            .map(|wrapper| unsafe { (*wrapper).pointer.cast::<GObject>() })
            .filter(|object| !object.is_null())
    }

    #[inline(always)]
    pub fn as_boxed(&self, value: &Bound<PyAny>) -> Option<(GType, gpointer)> {
        // SAFETY: it is a `PyGBoxed`.
        Self::wrapper(value, &self.boxed_type)
            .map(|wrapper| unsafe { ((*wrapper).gtype, (*wrapper).pointer) })
            .filter(|(_, boxed)| !boxed.is_null())
    }

    /// Which class it is of is for the library to check.
    #[inline(always)]
    pub fn object(&self, value: &Bound<PyAny>, name: &str, class: &str) -> PyResult<*mut GObject> {
        self.as_object(value).ok_or_else(|| wrong_type(name, class, value))
    }

    #[inline(always)]
    pub fn config(&self, value: &Bound<PyAny>) -> PyResult<gpointer> {
        let config = self.as_boxed(value).filter(|(gtype, _)| *gtype == cudagst_sys::cuda_gst_launch_config_get_type());
        config.map(|(_, config)| config).ok_or_else(|| wrong_type("config", "LaunchConfig", value))
    }

    /// Any integer will do, as for PyGObject, except a member of another of its enums.
    #[inline(always)]
    pub fn data_type(&self, value: &Bound<PyAny>) -> PyResult<i32> {
        let py = value.py();
        let fits =
            value.is_exact_instance(self.data_type.bind(py)) || !value.hasattr(pyo3::intern!(py, "__gtype__"))?;
        value.extract().ok().filter(|_| fits).ok_or_else(|| wrong_type("dtype", "DataType", value))
    }

    /// Calls into the library without the GIL, since even a launch waits when its stream is full.
    #[inline(always)]
    pub fn call<T>(&self, py: Python, function: impl FnOnce(*mut *mut GError) -> T) -> PyResult<T> {
        let mut error = null_mut();
        // SAFETY: `py` proves that the GIL is held, and `function` is one C call, which does not unwind. Any callback
        // that it makes takes the GIL itself.
        let result = unsafe {
            let thread = ffi::PyEval_SaveThread();
            let result = function(&raw mut error);
            ffi::PyEval_RestoreThread(thread);
            result
        };
        if error.is_null() { Ok(result) } else { Err(self.exception(py, error)) }
    }

    /// Like `call`, and Ctrl-C ends its waits.
    #[inline(always)]
    pub fn call_interruptibly<T>(&self, py: Python, function: impl FnOnce(*mut *mut GError) -> T) -> PyResult<T> {
        crate::waiting::interruptibly(py, || self.call(py, function))
    }

    /// Like `call`, for what never waits.
    #[inline(always)]
    pub fn call_at_once<T>(&self, py: Python, function: impl FnOnce(*mut *mut GError) -> T) -> PyResult<T> {
        let mut error = null_mut();
        let result = function(&raw mut error);
        if error.is_null() { Ok(result) } else { Err(self.exception(py, error)) }
    }

    #[cold]
    fn exception(&self, py: Python, error: *mut GError) -> PyErr {
        let text = |text| {
            // SAFETY: a `GError`'s message and its domain's name are C strings.
            unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
        };
        // SAFETY: the library has just set the error, and we own it.
        let fields = unsafe {
            let fields =
                (text((*error).message), text(glib_sys::g_quark_to_string((*error).domain).cast_mut()), (*error).code);
            glib_sys::g_error_free(error);
            fields
        };
        self.make_error.bind(py).call1(fields).map_or_else(|failure| failure, PyErr::from_value)
    }

    /// # Safety
    /// The caller owns `boxed`, of the type `gtype`, which this takes.
    pub unsafe fn adopt_boxed<'py>(
        &self,
        py: Python<'py>,
        gtype: GType,
        boxed: gpointer,
    ) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: the wrapper frees the value, and is returned as a new reference or NULL.
        unsafe { Bound::from_owned_ptr_or_err(py, (self.functions.wrap_boxed)(gtype, boxed, 0, 1)) }
    }

    /// Hands a new object over to Python.
    ///
    /// # Safety
    /// The caller owns a reference to `object`, which this takes.
    pub unsafe fn adopt<'py>(&self, py: Python<'py>, object: *mut GObject) -> PyResult<Bound<'py, PyAny>> {
        // SAFETY: the wrapper takes a reference of its own, and is returned as a new reference or NULL.
        unsafe {
            let wrapper = (self.functions.wrap)(object);
            gobject_sys::g_object_unref(object);
            Bound::from_owned_ptr_or_err(py, wrapper)
        }
    }
}
