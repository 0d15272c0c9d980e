//! DLPack's capsules. A consumer renames one, and so takes over the duty to call its deleter.

use std::ffi::{CStr, c_void};

use pyo3::exceptions::PyTypeError;
use pyo3::ffi;
use pyo3::prelude::*;

use crate::Any;
use crate::c_api::*;
use crate::pygobject::bridge;

struct Kind {
    name: &'static CStr,
    used: &'static CStr,
    /// Which word of the structure is the deleter.
    deleter: usize,
}

/// The legacy kind, and then the versioned one.
const KINDS: [Kind; 2] = [
    Kind { name: c"dltensor", used: c"used_dltensor", deleter: 7 },
    Kind { name: c"dltensor_versioned", used: c"used_dltensor_versioned", deleter: 2 },
];

/// # Safety
/// `managed` is a managed tensor of this kind, which is not used again.
pub unsafe fn delete(managed: *mut c_void, is_versioned: bool) {
    type Deleter = Option<unsafe extern "C" fn(*mut c_void)>;
    // SAFETY: the caller's promise.
    unsafe {
        (*managed.cast::<Deleter>().add(KINDS[usize::from(is_versioned)].deleter)).inspect(|deleter| deleter(managed))
    };
}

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
    // SAFETY: the interpreter calls this with the GIL. The deleter may run Python code, so an exception that is on its
    // way is set aside meanwhile.
    #[allow(deprecated, reason = "its successor needs Python 3.12")]
    unsafe {
        if let Some((managed, is_versioned)) = contents(capsule) {
            let [mut kind, mut value, mut trace] = [std::ptr::null_mut(); 3];
            ffi::PyErr_Fetch(&mut kind, &mut value, &mut trace);
            delete(managed, is_versioned);
            ffi::PyErr_Restore(kind, value, trace);
        }
    }
}

#[pyfunction]
pub fn to_capsule<'py>(tensor: Any<'_, 'py>, stream: i64, is_versioned: bool) -> PyResult<Bound<'py, PyAny>> {
    let (bridge, py) = (bridge()?, tensor.py());
    let tensor = bridge.object(tensor, "self", "Tensor")?;
    let export = if is_versioned { cuda_gst_tensor_to_dlpack } else { cuda_gst_tensor_to_dlpack_legacy };
    // SAFETY: the tensor is alive, the name is static, and the capsule takes the export over unless it is NULL.
    unsafe {
        let managed = bridge.call(py, |error| export(tensor, stream, error))? as *mut c_void;
        let capsule = ffi::PyCapsule_New(managed, KINDS[usize::from(is_versioned)].name.as_ptr(), Some(destroy));
        Bound::from_owned_ptr_or_err(py, capsule).inspect_err(|_| delete(managed, is_versioned))
    }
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

#[pyfunction]
pub fn dlpack_device(tensor: Any) -> PyResult<(i32, i32)> {
    let tensor = bridge()?.object(tensor, "self", "Tensor")?;
    // SAFETY: the tensor is alive.
    Ok(unsafe { (cuda_gst_tensor_get_dlpack_device_type(tensor), cuda_gst_tensor_get_dlpack_device_id(tensor)) })
}
