//! Methods that the interpreter calls directly. A wrapper in Python would add a tenth to the cost of a launch.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple, PyType};

pub struct Method {
    pub name: &'static str,
    pub doc: &'static str,
    pub entry: ffi::PyCFunctionFastWithKeywords,
}

/// Defines a `Method` for `fn name(py, self, parameters...) -> PyResult<T>`.
///
/// After `*,` the parameters are keywords, and `None` where they are left out.
macro_rules! method {
    ($constant:ident, $name:ident(*, $($parameter:ident),*), $doc:literal) => {
        $crate::method::method!(@ $constant, $name($($parameter),*), true, concat!(", *" $(, ", ", stringify!($parameter), "=None")*), $doc);
    };
    ($constant:ident, $name:ident($($parameter:ident),*), $doc:literal) => {
        $crate::method::method!(@ $constant, $name($($parameter),*), false, concat!($(", ", stringify!($parameter)),*), $doc);
    };
    (@ $constant:ident, $name:ident($($parameter:ident),*), $are_optional:literal, $signature:expr, $doc:literal) => {
        pub(crate) const $constant: $crate::method::Method = {
            use pyo3::ffi::PyObject;
            unsafe extern "C" fn entry(this: *mut PyObject, values: *const *mut PyObject, count: isize, keywords: *mut PyObject) -> *mut PyObject {
                // SAFETY: the interpreter calls this by the convention that it is registered with.
                unsafe {
                    $crate::method::enter([$(stringify!($parameter)),*], $are_optional, this, values, count, keywords, |this, [$($parameter),*]| {
                        pyo3::IntoPyObjectExt::into_bound_py_any($name(this.py(), &this, $(&$parameter),*)?, this.py())
                    })
                }
            }
            $crate::method::Method {
                name: concat!(stringify!($name), "\0"),
                doc: concat!(stringify!($name), "($self", $signature, ")\n--\n\n", $doc, "\0"),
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
    are_optional: bool,
    this: *mut PyObject,
    values: *const *mut PyObject,
    count: isize,
    keywords: *mut PyObject,
    body: impl for<'py> FnOnce(Borrowed<'py, 'py, PyAny>, [Borrowed<'py, 'py, PyAny>; N]) -> PyResult<Bound<'py, PyAny>>,
) -> *mut PyObject {
    // SAFETY: the caller's promise. `values` holds `count` objects, and then one for each keyword.
    unsafe {
        let py = Python::assume_attached();
        let call = || {
            let mut order = std::array::from_fn(Some);
            if are_optional || count as usize != N || !keywords.is_null() {
                let keywords = Borrowed::from_ptr_or_opt(py, keywords);
                let keywords = keywords.as_deref();
                order = match are_optional {
                    true => match_keywords(names, true, count as usize, keywords)?,
                    false => match_unusual_keywords(names, count as usize, keywords)?,
                };
            }
            let value = |index: Option<usize>| index.map_or_else(|| ffi::Py_None(), |index| *values.add(index));
            body(Borrowed::from_ptr(py, this), order.map(|index| Borrowed::from_ptr(py, value(index))))
        };
        match catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err(PyRuntimeError::new_err("a bug in CudaGst")))
        {
            Ok(result) => result.into_ptr(),
            Err(failure) => {
                Python::attach(|py| failure.restore(py));
                std::ptr::null_mut()
            }
        }
    }
}

#[inline(never)]
fn match_unusual_keywords<const N: usize>(
    names: [&str; N],
    count: usize,
    keywords: Option<&Bound<PyAny>>,
) -> PyResult<[Option<usize>; N]> {
    match_keywords(names, false, count, keywords)
}

/// For each parameter, the index of its value. Inlined, it compares the keywords with constants.
#[inline(always)]
fn match_keywords<const N: usize>(
    names: [&str; N],
    are_optional: bool,
    count: usize,
    keywords: Option<&Bound<PyAny>>,
) -> PyResult<[Option<usize>; N]> {
    let wrong = || {
        let which = if are_optional { "only the keywords" } else { "exactly the arguments" };
        PyTypeError::new_err(format!("expected {which} {}", names.join(", ")))
    };
    let mut order = std::array::from_fn(|index| (index < count).then_some(index));
    if let Some(keywords) = keywords {
        for (position, keyword) in keywords.cast::<PyTuple>()?.iter_borrowed().enumerate() {
            let keyword = keyword.cast::<PyString>()?;
            let keyword = keyword.to_str()?;
            let index =
                names.iter().position(|name| *name == keyword).filter(|index| *index >= count).ok_or_else(wrong)?;
            order[index] = Some(count + position);
        }
    }
    let is_complete = if are_optional { count == 0 } else { count <= N && !order.contains(&None) };
    is_complete.then_some(order).ok_or_else(wrong)
}
