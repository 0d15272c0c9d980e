//! `Expression`'s arguments. `map` and `map_into` are as quick as a launch.

use cudagst_sys::*;
use gobject_sys::GObject;
use pyo3::intern;
use pyo3::prelude::*;

use crate::Any;
use crate::arguments::Arguments;
use crate::capsule::in_python;
use crate::method::method;
use crate::pygobject::{Bridge, bridge};
use crate::{stream, waiting};

/// Makes a call that queues work, and makes it again if the collector finds memory for it.
#[inline(always)]
fn call<'py, T>(
    bridge: &Bridge,
    stream: Any<'_, 'py>,
    args: Any<'_, 'py>,
    function: impl Fn(*mut GObject, &[gobject_sys::GValue], *mut *mut glib_sys::GError) -> T,
) -> PyResult<T> {
    let (py, (object, wrapper)) = (stream.py(), stream::for_call(bridge, stream, true)?);
    let mut arguments = Arguments::for_formula(wrapper.as_ref().unwrap_or(stream));
    arguments.extend(bridge, args)?;
    let once = || bridge.call_interruptibly(py, |error| function(object, &arguments.values, error));
    once().or_else(|failure| Python::attach(|_| waiting::again_after_collecting(py, failure, once)))
}

method!(MAP, map(stream, args), "Computes the formula for each element, and returns a new tensor.");

#[inline(always)]
fn map<'py>(py: Python<'py>, this: Any, stream: Any<'_, 'py>, args: Any<'_, 'py>) -> PyResult<Bound<'py, PyAny>> {
    let bridge = bridge()?;
    let this = bridge.object(this, "self", "Expression")?;
    // SAFETY: each pointer belongs to an argument that outlives the call. The result is a new reference.
    unsafe {
        let map =
            |stream, values: &[_], error| cuda_gst_expression_map(this, stream, values.as_ptr(), values.len(), error);
        bridge.adopt(py, call(bridge, stream, args, map)?)
    }
}

method!(MAP_INTO, map_into(stream, args, out), "Like `map()`, into a tensor or another library's array.");

#[inline(always)]
fn map_into<'py>(
    py: Python<'py>,
    this: Any,
    stream: Any<'_, 'py>,
    args: Any<'_, 'py>,
    out: Any<'_, 'py>,
) -> PyResult<bool> {
    let bridge = bridge()?;
    let imported =
        bridge.as_object(out).is_none().then(|| in_python(py, intern!(py, "as_tensor"), (stream, out))).transpose()?;
    let (this, out) =
        (bridge.object(this, "self", "Expression")?, bridge.object(imported.as_ref().unwrap_or(out), "out", "Tensor")?);
    // SAFETY: each pointer belongs to an argument that outlives the call.
    call(bridge, stream, args, |stream, values, error| unsafe {
        cuda_gst_expression_map_into(this, stream, values.as_ptr(), values.len(), out, error) != 0
    })
}

/// Each argument as a `GObject.Value`, for a call that PyGObject makes. It would lose large integers and much else.
#[pyfunction]
pub fn as_values<'py>(stream: Any<'_, 'py>, args: Any<'_, 'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let (bridge, mut arguments) = (bridge()?, Arguments::for_formula(stream));
    arguments.extend(bridge, args)?;
    // SAFETY: each value is valid while `arguments` lives, and the wrapper takes its copy over.
    let copy = |value: &gobject_sys::GValue| unsafe {
        let g_type = gobject_sys::g_value_get_type();
        bridge.adopt_boxed(args.py(), g_type, gobject_sys::g_boxed_copy(g_type, std::ptr::from_ref(value).cast()))
    };
    arguments.values.iter().map(copy).collect()
}
