//! Python values as `GValue`s, with nothing lost on the way. Whether they suit the kernel is the library's call.

use std::ffi::CString;

use cudagst_sys::*;
use glib_sys::{GType, gpointer};
use gobject_sys::{
    G_TYPE_BOOLEAN, G_TYPE_DOUBLE, G_TYPE_INT64, G_TYPE_OBJECT, G_TYPE_POINTER, G_TYPE_UINT64, GValue, GValue_data,
};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyDict, PyFloat, PyInt, PyList, PyMemoryView, PyTuple};
use pyo3::{ffi, intern};
use smallvec::SmallVec;

use crate::bulk::Bytes;
use crate::capsule::in_python;
use crate::exchange_api::{Foreign, Producers};
use crate::pygobject::Bridge;

/// The values borrow from the other fields, and so are never unset.
#[derive(Default)]
pub struct Arguments<'a, 'py> {
    pub values: SmallVec<[GValue; 16]>,
    /// Another thread may change the caller's list while the GIL is released.
    objects: SmallVec<[Bound<'py, PyAny>; 16]>,
    structs: Vec<Bytes<'py>>,
    aggregates: Vec<Aggregate>,
    depth: u32,
    is_for_formula: bool,
    /// Other libraries' arrays are taken only where there is a stream to order behind theirs.
    stream: Option<&'a Bound<'py, PyAny>>,
    producers: Producers,
}

struct Aggregate(gpointer);

impl Drop for Aggregate {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { cuda_gst_aggregate_free(self.0) }
    }
}

#[inline]
fn value(g_type: GType, data: GValue_data) -> GValue {
    GValue { g_type, data: [data, GValue_data { v_uint64: 0 }] }
}

#[inline]
fn pointer(g_type: GType, v_pointer: gpointer) -> GValue {
    value(g_type, GValue_data { v_pointer })
}

#[inline(always)]
fn double(v_double: f64) -> GValue {
    value(G_TYPE_DOUBLE, GValue_data { v_double })
}

#[inline(always)]
fn integer(item: &Bound<PyAny>) -> GValue {
    let mut overflow = 0;
    // SAFETY: `item` is an `int`, for which this sets no exception.
    let v_int64 = unsafe { ffi::PyLong_AsLongLongAndOverflow(item.as_ptr(), &mut overflow) };
    if overflow == 0 { value(G_TYPE_INT64, GValue_data { v_int64 }) } else { large_integer(item, overflow) }
}

#[cold]
fn large_integer(item: &Bound<PyAny>, sign: i32) -> GValue {
    Python::attach(|_| match item.extract() {
        Ok(v_uint64) => value(G_TYPE_UINT64, GValue_data { v_uint64 }),
        // A float parameter takes this, and an integer one refuses it as inexact.
        Err(_) => double(item.extract().unwrap_or(f64::INFINITY.copysign(sign.into()))),
    })
}

fn number(item: &Bound<PyAny>) -> Option<GValue> {
    if let Ok(truth) = item.cast_exact::<PyBool>() {
        return Some(value(G_TYPE_BOOLEAN, GValue_data { v_uint64: truth.is_true().into() }));
    }
    let float = || item.cast::<PyFloat>().ok().map(|float| double(float.value()));
    item.is_instance_of::<PyInt>().then(|| integer(item)).or_else(float)
}

/// An array of other numbers is not, since nothing could check that their type is that of a struct's fields.
fn is_bytes(item: &Bound<PyAny>) -> bool {
    let format = PyMemoryView::from(item).and_then(|view| view.getattr("format")?.extract::<String>());
    format.is_ok_and(|format| format.ends_with(['B', 'b', 'c']))
}

/// A value that the library will refuse, of a type whose name tells the user what was passed.
#[cold]
fn foreign(item: &Bound<PyAny>) -> PyResult<GValue> {
    let class = item.get_type().name()?.to_string().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let name = CString::new(format!("Python-{class}"))?;
    // SAFETY: the name is valid for a GType, and the GIL keeps two threads from registering it at once.
    let g_type = unsafe {
        match gobject_sys::g_type_from_name(name.as_ptr()) {
            0 => gobject_sys::g_pointer_type_register_static(name.as_ptr()),
            known => known,
        }
    };
    Ok(pointer(g_type, item.as_ptr().cast()))
}

impl<'a, 'py> Arguments<'a, 'py> {
    /// The library would take a list of two for a complex number.
    #[inline(always)]
    pub fn for_formula(stream: &'a Bound<'py, PyAny>) -> Self {
        let mut arguments = Self::for_stream(stream);
        arguments.is_for_formula = true;
        arguments
    }

    #[inline(always)]
    pub fn for_stream(stream: &'a Bound<'py, PyAny>) -> Self {
        Self {
            values: SmallVec::new(),
            objects: SmallVec::new(),
            structs: Vec::new(),
            aggregates: Vec::new(),
            depth: 0,
            is_for_formula: false,
            stream: Some(stream),
            producers: Producers::default(),
        }
    }

    #[inline(always)]
    pub fn has_taken_any(&self) -> bool {
        !self.producers.taken.is_empty()
    }

    #[inline(always)]
    pub fn extend(&mut self, bridge: &Bridge, items: &Bound<'py, PyAny>) -> PyResult<()> {
        if let Ok(list) = items.cast::<PyList>() {
            // PyO3's iterator asks for the length at each step, and is not inlined.
            for index in 0..list.len() {
                self.push(bridge, list.get_item(index)?)?;
            }
            Ok(())
        } else if let Ok(tuple) = items.cast::<PyTuple>() {
            for item in tuple {
                self.push(bridge, item)?;
            }
            Ok(())
        } else {
            Err(PyTypeError::new_err(format!(
                "argument args: expected a list or a tuple, but got {}",
                items.get_type().name()?
            )))
        }
    }

    #[inline(always)]
    pub fn push(&mut self, bridge: &Bridge, item: Bound<'py, PyAny>) -> PyResult<()> {
        if let Ok(float) = item.cast_exact::<PyFloat>() {
            self.values.push(double(float.value()));
        } else if item.is_exact_instance_of::<PyInt>() {
            self.values.push(integer(&item));
        } else {
            let value = match bridge.as_object(&item) {
                Some(object) => pointer(G_TYPE_OBJECT, object.cast()),
                None => self.uncommon(bridge, &item)?,
            };
            self.values.push(value);
            self.objects.push(item);
        }
        Ok(())
    }

    fn keep(&mut self, aggregate: gpointer) -> GValue {
        self.aggregates.push(Aggregate(aggregate));
        pointer(cuda_gst_aggregate_get_type(), aggregate)
    }

    fn list(&mut self, bridge: &Bridge, py: Python, values: &[GValue]) -> PyResult<GValue> {
        // SAFETY: what the values point to is kept by `self`, and the library copies them.
        let list = bridge
            .call_at_once(py, |error| unsafe { cuda_gst_aggregate_new_list(values.as_ptr(), values.len(), error) })?;
        Ok(self.keep(list))
    }

    /// For a dict, a list or a tuple.
    fn aggregate(&mut self, bridge: &Bridge, item: &Bound<'py, PyAny>) -> PyResult<GValue> {
        const DEEPEST: u32 = 64;
        if self.depth == DEEPEST {
            return Err(PyValueError::new_err(format!(
                "the argument is nested more than {DEEPEST} deep, or contains itself"
            )));
        }
        let (py, first, fields) = (item.py(), self.values.len(), item.cast::<PyDict>().ok());
        let names: Vec<CString> = fields.map_or(Ok(Vec::new()), |fields| fields.keys().extract())?;
        self.depth += 1;
        self.extend(bridge, &fields.map_or_else(|| item.clone(), |fields| fields.values().into_any()))?;
        self.depth -= 1;
        let values: Vec<_> = self.values.drain(first..).collect();
        if fields.is_none() {
            return self.list(bridge, py, &values);
        }
        // SAFETY: as in `list`, and the aggregate is kept before anything can fail.
        unsafe {
            let aggregate = cuda_gst_aggregate_new();
            let whole = self.keep(aggregate);
            for (name, value) in names.iter().zip(&values) {
                bridge.call_at_once(py, |error| cuda_gst_aggregate_set(aggregate, name.as_ptr(), value, error))?;
            }
            Ok(whole)
        }
    }

    #[inline(never)]
    fn uncommon(&mut self, bridge: &Bridge, item: &Bound<'py, PyAny>) -> PyResult<GValue> {
        if item.is_none() {
            return Ok(pointer(G_TYPE_POINTER, std::ptr::null_mut()));
        }
        match self.stream.map(|_| self.producers.take(bridge, item)).transpose()? {
            Some(Foreign::Taken(tensor)) => return Ok(pointer(cuda_gst_foreign_tensor_get_type(), tensor)),
            Some(Foreign::NotOnGpu) => return foreign(item),
            Some(Foreign::Unknown) | None => {}
        }
        if let Some(number) = number(item) {
            return Ok(number);
        }
        if let Some((g_type, boxed)) = bridge.as_boxed(item) {
            return Ok(pointer(g_type, boxed));
        }
        if item.is_instance_of::<PyDict>()
            || item.is_exact_instance_of::<PyList>()
            || item.is_exact_instance_of::<PyTuple>()
        {
            return if self.is_for_formula { foreign(item) } else { Python::attach(|_| self.aggregate(bridge, item)) };
        }
        if let Ok(complex) = item.cast::<PyComplex>() {
            return self.list(bridge, item.py(), &[double(complex.real()), double(complex.imag())]);
        }
        if let Some(number) = number(&bridge.as_number.bind(item.py()).call1((item,))?) {
            return Ok(number);
        }
        let parts = in_python(item.py(), intern!(item.py(), "as_parts"), (item, self.depth > 0))?;
        if self.is_for_formula && parts.is_instance_of::<PyList>() {
            return foreign(item);
        } else if !parts.is_none() {
            self.push(bridge, parts)?;
            return Ok(self.values.pop().unwrap_or(pointer(G_TYPE_POINTER, std::ptr::null_mut())));
        }
        // PyO3 must know of the GIL to drop an exception, and `method::enter` has not told it.
        let Some(bytes) = Python::attach(|_| is_bytes(item).then(|| Bytes::new(bridge, item).ok())?) else {
            let imported = self
                .stream
                .map(|stream| in_python(item.py(), intern!(item.py(), "as_argument"), (stream, item)))
                .transpose()?;
            let held =
                |tensor| bridge.as_boxed(tensor).or_else(|| Some((G_TYPE_OBJECT, bridge.as_object(tensor)?.cast())));
            let Some((g_type, tensor)) = imported.as_ref().and_then(held) else { return foreign(item) };
            self.objects.extend(imported);
            return Ok(pointer(g_type, tensor));
        };
        // SAFETY: takes nothing.
        let value = pointer(unsafe { glib_sys::g_bytes_get_type() }, bytes.raw.cast());
        self.structs.push(bytes);
        Ok(value)
    }
}
