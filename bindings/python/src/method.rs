//! Methods that the interpreter calls directly. A wrapper in Python would add a tenth to the cost of a launch.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyTuple, PyType};

pub struct Method {
    pub name: &'static str,
    pub doc: &'static str,
    pub entry: ffi::PyCFunctionFastWithKeywords,
}

/// Defines a `Method` for `fn name(py, self, parameters...) -> PyResult<bool>`.
macro_rules! method {
    ($constant:ident, $name:ident($($parameter:ident),*), $doc:literal) => {
        pub(crate) const $constant: $crate::method::Method = {
            use pyo3::ffi::PyObject;
            unsafe extern "C" fn entry(this: *mut PyObject, values: *const *mut PyObject, count: isize, keywords: *mut PyObject) -> *mut PyObject {
                // SAFETY: the interpreter calls this by the convention that it is registered with.
                unsafe {
                    $crate::method::enter([$(stringify!($parameter)),*], this, values, count, keywords, |this, [$($parameter),*]| {
                        $name(this.py(), &this, $(&$parameter),*)
                    })
                }
            }
            $crate::method::Method {
                name: concat!(stringify!($name), "\0"),
                doc: concat!(stringify!($name), "($self", $(", ", stringify!($parameter),)* ")\n--\n\n", $doc, "\0"),
                entry,
            }
        };
    };
}
pub(crate) use method;

impl Method {
    pub fn add_to(&self, class: &Bound<PyType>) -> PyResult<()> {
        let (name, doc) =
            (CStr::from_bytes_with_nul(self.name.as_bytes()), CStr::from_bytes_with_nul(self.doc.as_bytes()));
        let (Ok(name), Ok(doc)) = (name, doc) else {
            return Err(PyRuntimeError::new_err("a method's name holds a NUL"));
        };
        let definition = Box::leak(Box::new(ffi::PyMethodDef {
            ml_name: name.as_ptr(),
            ml_meth: ffi::PyMethodDefPointer { PyCFunctionFastWithKeywords: self.entry },
            ml_flags: ffi::METH_FASTCALL | ffi::METH_KEYWORDS,
            ml_doc: doc.as_ptr(),
        }));
        // SAFETY: the definition lives for ever, and the result is a new reference or NULL.
        let descriptor = unsafe {
            Bound::from_owned_ptr_or_err(class.py(), ffi::PyDescr_NewMethod(class.as_type_ptr(), definition))
        }?;
        class.setattr(name.to_string_lossy(), descriptor)
    }
}

/// # Safety
/// The GIL is held, and the pointers are those of a `METH_FASTCALL | METH_KEYWORDS` call.
#[inline(always)]
pub unsafe fn enter<const N: usize>(
    names: [&str; N],
    this: *mut PyObject,
    values: *const *mut PyObject,
    count: isize,
    keywords: *mut PyObject,
    body: impl for<'py> FnOnce(Borrowed<'py, 'py, PyAny>, [Borrowed<'py, 'py, PyAny>; N]) -> PyResult<bool>,
) -> *mut PyObject {
    // SAFETY: the caller's promise. `values` holds `count` objects, and then one for each keyword.
    unsafe {
        let py = Python::assume_attached();
        let call = || {
            let mut order = std::array::from_fn(|index| index);
            if count as usize != N || !keywords.is_null() {
                order = match_keywords(names, count as usize, Borrowed::from_ptr_or_opt(py, keywords).as_deref())?;
            }
            body(Borrowed::from_ptr(py, this), order.map(|index| Borrowed::from_ptr(py, *values.add(index))))
        };
        match catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err(PyRuntimeError::new_err("a bug in CudaGst")))
        {
            Ok(result) => PyBool::new(py, result).to_owned().into_ptr(),
            Err(failure) => {
                Python::attach(|py| failure.restore(py));
                std::ptr::null_mut()
            }
        }
    }
}

/// For each parameter, the index of its value.
#[cold]
fn match_keywords<const N: usize>(
    names: [&str; N],
    count: usize,
    keywords: Option<&Bound<PyAny>>,
) -> PyResult<[usize; N]> {
    let keywords: Vec<String> = keywords.map_or(Ok(Vec::new()), |keywords| keywords.cast::<PyTuple>()?.extract())?;
    let index_of = |index: usize| match index < count {
        true => Some(index),
        false => keywords.iter().position(|keyword| keyword == names[index]).map(|position| count + position),
    };
    let order: Option<Vec<_>> = (0..N).map(index_of).collect();
    let order = order.filter(|_| count + keywords.len() == N).and_then(|order| order.try_into().ok());
    order.ok_or_else(|| PyTypeError::new_err(format!("expected exactly the arguments {}", names.join(", "))))
}
