//! DLPack's capsules. A consumer renames one, and so takes over the duty to call its deleter.

use std::ffi::{CStr, c_void};

use cudagst_sys::dlpack::{CPU, DlDevice, IS_COPIED, Versioned};
use cudagst_sys::*;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use pyo3::{ffi, intern};

use crate::Any;
use crate::dlpack::{delete, has_negative_stride, plain};
use crate::method::method;
use crate::pygobject::bridge;

const LEGACY_STREAM: i64 = 1;

struct Kind {
    name: &'static CStr,
    used: &'static CStr,
}

/// The legacy kind, and then the versioned one.
const KINDS: [Kind; 2] = [
    Kind { name: c"dltensor", used: c"used_dltensor" },
    Kind { name: c"dltensor_versioned", used: c"used_dltensor_versioned" },
];

/// What an unused capsule holds, and whether that is versioned.
///
/// # Safety
/// The GIL is held, and `object` is alive.
unsafe fn contents(object: *mut ffi::PyObject) -> Option<(*mut c_void, bool)> {
    // SAFETY: the caller's promise. Neither call sets an exception for a name that is valid.
    [true, false].into_iter().find_map(|is_versioned| unsafe {
        let name = KINDS[usize::from(is_versioned)].name.as_ptr();
        (ffi::PyCapsule_IsValid(object, name) != 0).then(|| (ffi::PyCapsule_GetPointer(object, name), is_versioned))
    })
}

unsafe extern "C" fn destroy(capsule: *mut ffi::PyObject) {
    // SAFETY: the interpreter calls this with the GIL. The deleter is ours, and takes that if it runs Python code, so
    // an exception that is on its way is set aside meanwhile.
    #[allow(deprecated, reason = "its successor needs Python 3.12")]
    unsafe {
        if let Some((managed, is_versioned)) = contents(capsule) {
            let [mut kind, mut value, mut trace] = [std::ptr::null_mut(); 3];
            ffi::PyErr_Fetch(&mut kind, &mut value, &mut trace);
            // The memory's owner may wait for the GPU as it frees it, and so for another thread.
            let thread = ffi::PyEval_SaveThread();
            delete(managed, is_versioned);
            ffi::PyEval_RestoreThread(thread);
            ffi::PyErr_Restore(kind, value, trace);
        }
    }
}

/// Calls a function of the module that has the protocols' less common cases.
pub fn in_python<'py>(
    py: Python<'py>,
    name: &Bound<'py, PyString>,
    args: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    // PyO3 must know of the GIL to drop anything, and `method::enter` has not told it.
    Python::attach(|_| bridge()?.exchange.bind(py).call_method1(name, args))
}

#[pyfunction]
#[inline(always)]
pub fn to_capsule<'py>(
    tensor: &Bound<'py, PyAny>,
    stream: i64,
    max_version: &Bound<PyAny>,
    is_copy: bool,
    is_for_cpu: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let (bridge, py) = (bridge()?, tensor.py());
    let major = |version: &Bound<PyAny>| match version.cast_exact::<PyTuple>() {
        Ok(tuple) => tuple.get_borrowed_item(0)?.extract::<i64>(),
        Err(_) => version.get_item(0)?.extract(),
    };
    let is_versioned = !max_version.is_none() && major(max_version)? >= 1;
    let object = bridge.object(tensor, "self", "Tensor")?;
    let export = if is_versioned { cuda_gst_tensor_to_dlpack } else { cuda_gst_tensor_to_dlpack_legacy };
    // SAFETY: the tensor is alive, the name is static, and the capsule takes the export over unless it is NULL.
    unsafe {
        let managed = match bridge.call_interruptibly(py, |error| export(object, stream, error)) {
            Ok(managed) => managed as *mut c_void,
            Err(failure) => return in_python(py, intern!(py, "raise_for_dlpack"), (failure.into_value(py),)),
        };
        let capsule = ffi::PyCapsule_New(managed, KINDS[usize::from(is_versioned)].name.as_ptr(), Some(destroy));
        let capsule = Bound::from_owned_ptr_or_err(py, capsule).inspect_err(|_| delete(managed, is_versioned))?;
        if is_copy && is_versioned {
            (*managed.cast::<Versioned>()).flags |= IS_COPIED;
        }
        let plain = plain(managed, is_versioned);
        if is_for_cpu {
            plain.device = DlDevice { kind: CPU, ordinal: 0 };
        }
        if has_negative_stride(plain) {
            in_python(py, intern!(py, "check_negative_stride"), ())?;
        }
        Ok(capsule)
    }
}

method!(DLPACK, __dlpack__(*, stream, max_version, dl_device, copy), "A capsule that shares the tensor's memory.");
method!(DLPACK_DEVICE, __dlpack_device__(), "DLPack's kind of memory, and the device's number.");

fn __dlpack__<'py>(
    py: Python<'py>,
    tensor: &Bound<'py, PyAny>,
    stream: &Bound<'py, PyAny>,
    max_version: &Bound<'py, PyAny>,
    dl_device: &Bound<'py, PyAny>,
    copy: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let handle = if stream.is_none() { LEGACY_STREAM } else { stream.extract()? };
    let object = bridge()?.object(tensor, "self", "Tensor")?;
    let is_copied = match copy.is_none() {
        // SAFETY: the tensor is alive.
        true => unsafe { cuda_gst_tensor_is_copy_on_export(object) != 0 },
        false => copy.is_truthy()?,
    };
    if handle <= LEGACY_STREAM && dl_device.is_none() && !is_copied {
        return to_capsule(tensor, handle, max_version, false, false);
    }
    in_python(py, intern!(py, "export"), (tensor, handle, max_version, dl_device, copy))
}

fn __dlpack_device__(py: Python, tensor: &Bound<PyAny>) -> PyResult<(i32, i32)> {
    let object = bridge()?.object(tensor, "self", "Tensor")?;
    // SAFETY: the tensor is alive.
    let device =
        unsafe { (cuda_gst_tensor_get_dlpack_device_type(object), cuda_gst_tensor_get_dlpack_device_id(object)) };
    if device.0 == 0 {
        // This raises the reason.
        to_capsule(tensor, -1, &py.None().into_bound(py), false, false)?;
    }
    Ok(device)
}

/// Uses the capsule up, and returns a `ForeignTensor`.
#[pyfunction]
pub fn from_capsule<'py>(capsule: Any<'_, 'py>) -> PyResult<Bound<'py, PyAny>> {
    let (bridge, py) = (bridge()?, capsule.py());
    // SAFETY: the name is static. The library takes the tensor over whatever happens, and returns a new boxed value.
    unsafe {
        let unusable =
            || PyTypeError::new_err("expected an array with __dlpack__, or a DLPack capsule that is not used yet");
        let (managed, is_versioned) = contents(capsule.as_ptr()).ok_or_else(unusable)?;
        ffi::PyCapsule_SetName(capsule.as_ptr(), KINDS[usize::from(is_versioned)].used.as_ptr());
        let take = if is_versioned { cuda_gst_foreign_tensor_new } else { cuda_gst_foreign_tensor_new_legacy };
        let tensor = bridge.call_at_once(py, |error| take(managed as u64, error))?;
        bridge.adopt_boxed(py, cuda_gst_foreign_tensor_get_type(), tensor)
    }
}
