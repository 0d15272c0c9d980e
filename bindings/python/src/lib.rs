//! The native half of the PyGObject override: the calls whose values need converting, made through the C API.
//!
//! Every pointer that is passed to the library belongs to a Python argument, or to a local that outlives the call.

mod arguments;
mod bulk;
mod capsule;
mod dlpack;
mod exchange_api;
mod expression;
mod graph;
mod host_view;
mod method;
mod pygobject;
mod stream;
mod waiting;
mod wrapped;

use cudagst_sys::*;
use glib_sys::{GBytes, GError, gboolean, gpointer};
use gobject_sys::GObject;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use arguments::Arguments;
use bulk::{Bytes, View, release_kept};
use method::method;
use pygobject::bridge;

type Any<'a, 'py> = &'a Bound<'py, PyAny>;
/// What tensors and arrays both have.
type WriteAll = unsafe extern "C" fn(*mut GObject, *mut GObject, *mut GBytes, *mut *mut GError) -> gboolean;
type ReadAll = unsafe extern "C" fn(*mut GObject, *mut GObject, gpointer, usize, *mut *mut GError) -> gboolean;

method!(
    LAUNCH,
    launch(stream, config, args),
    "Queues the kernel. Each argument is converted to its declared type, or refused."
);

#[inline(always)]
fn launch<'py>(py: Python, kernel: Any, stream: Any<'_, 'py>, config: Any, args: Any<'_, 'py>) -> PyResult<bool> {
    let bridge = bridge()?;
    let (kernel, config) = (bridge.object(kernel, "self", "Kernel")?, bridge.config(config)?);
    let (object, wrapper) = stream::resolve(bridge, stream)?;
    let mut arguments = Arguments::for_stream(wrapper.as_ref().unwrap_or(stream));
    arguments.extend(bridge, args)?;
    // An array that is taken by its table brings its library's current stream along.
    let needs_asking = stream::has_libraries(bridge, py) && wrapper.is_none() && !arguments.has_taken_any();
    let (object, _other) = if needs_asking { stream::beside_libraries(bridge, stream, true)? } else { (object, None) };
    let values = &arguments.values[..];
    // SAFETY: see the top of the file.
    let launched = bridge.call_interruptibly(py, |error| unsafe {
        cuda_gst_kernel_launch(kernel, object, config, values.as_ptr(), values.len(), error) != 0
    });
    launched.or_else(|failure| advise(failure, args))
}

#[cold]
fn advise(failure: PyErr, args: Any) -> PyResult<bool> {
    let py = args.py();
    Err(PyErr::from_value(capsule::in_python(py, pyo3::intern!(py, "advise"), (failure.into_value(py), args))?))
}

#[pyfunction]
fn bind<'py>(py: Python<'py>, kernel: Any, config: Any, args: Any) -> PyResult<Bound<'py, PyAny>> {
    let (bridge, mut arguments) = (bridge()?, Arguments::default());
    let (kernel, config) = (bridge.object(kernel, "self", "Kernel")?, bridge.config(config)?);
    arguments.extend(bridge, args)?;
    let values = &arguments.values[..];
    // SAFETY: see the top of the file. The result is a new reference.
    unsafe {
        bridge.adopt(
            py,
            bridge.call(py, |error| cuda_gst_kernel_bind(kernel, config, values.as_ptr(), values.len(), error))?,
        )
    }
}

method!(RUN, run(stream), "Queues the kernel on `stream`.");

#[inline(always)]
fn run(py: Python, launch: Any, stream: Any) -> PyResult<bool> {
    let bridge = bridge()?;
    let (launch, (stream, _wrapper)) =
        (bridge.object(launch, "self", "Launch")?, stream::for_call(bridge, stream, true)?);
    // SAFETY: see the top of the file.
    bridge.call_interruptibly(py, |error| unsafe { cuda_gst_launch_run(launch, stream, error) != 0 })
}

#[pyfunction]
fn set_arg(py: Python, launch: Any, index: u32, value: Bound<PyAny>) -> PyResult<bool> {
    let (bridge, mut arguments) = (bridge()?, Arguments::default());
    let launch = bridge.object(launch, "self", "Launch")?;
    arguments.push(bridge, value)?;
    let value = arguments.values.as_ptr();
    // SAFETY: see the top of the file.
    bridge.call(py, |error| unsafe { cuda_gst_launch_set_arg(launch, index, value, error) != 0 })
}

/// Allocates `size` bytes on the GPU, not cleared, in `stream`'s order.
#[pyfunction]
fn buffer_new<'py>(py: Python<'py>, stream: Any, size: u64) -> PyResult<Bound<'py, PyAny>> {
    let bridge = bridge()?;
    let (stream, _wrapper) = stream::for_call(bridge, stream, false)?;
    // SAFETY: see the top of the file.
    let new = || bridge.call_interruptibly(py, |error| unsafe { cuda_gst_buffer_new(stream, size, error) });
    let buffer = new().or_else(|failure| waiting::again_after_collecting(py, failure, new))?;
    // SAFETY: it is a new reference.
    unsafe { bridge.adopt(py, buffer) }
}

/// A number such as 4.0 will do for a length.
fn lengths(function: &str, shape: Any) -> PyResult<smallvec::SmallVec<[u64; 8]>> {
    let py = shape.py();
    let length = |item: PyResult<Bound<PyAny>>| match item? {
        item if item.is_instance_of::<pyo3::types::PyInt>() || item.is_instance_of::<pyo3::types::PyString>() => {
            item.extract()
        }
        item => {
            capsule::in_python(py, pyo3::intern!(py, "check_whole"), (function, (&item,)))?;
            py.get_type::<pyo3::types::PyInt>().call1((item,))?.extract()
        }
    };
    let no_list =
        |_| pyo3::exceptions::PyTypeError::new_err(format!("{function}: the shape is {shape}, and must be a list"));
    if shape.is_none() { Ok(Default::default()) } else { shape.try_iter().map_err(no_list)?.map(length).collect() }
}

/// Allocates a packed tensor, not cleared, in `stream`'s order.
#[pyfunction]
fn tensor_new<'py>(py: Python<'py>, stream: Any, dtype: Any, shape: Any) -> PyResult<Bound<'py, PyAny>> {
    let (bridge, shape) = (bridge()?, lengths("Tensor.new", shape)?);
    let dtype = bridge.data_type(dtype)?;
    let (stream, _wrapper) = stream::for_call(bridge, stream, false)?;
    let new = || {
        // SAFETY: see the top of the file.
        bridge.call_interruptibly(py, |error| unsafe {
            cuda_gst_tensor_new(stream, dtype, shape.as_ptr(), shape.len(), error)
        })
    };
    let tensor = new().or_else(|failure| waiting::again_after_collecting(py, failure, new))?;
    // SAFETY: it is a new reference.
    unsafe { bridge.adopt(py, tensor) }
}

#[pyfunction]
fn buffer_new_registered<'py>(py: Python<'py>, context: Any, memory: Any) -> PyResult<Bound<'py, PyAny>> {
    unsafe extern "C-unwind" fn release_view(view: glib_sys::gpointer) {
        // SAFETY: it is the view that was kept below.
        unsafe { release_kept(view) }
    }
    let bridge = bridge()?;
    let (context, view) = (bridge.object(context, "context", "Context")?, View::contiguous(memory)?);
    let ((address, size), read_only, kept) = (view.parts(), view.is_read_only().into(), view.keep());
    // SAFETY: the view keeps the memory until the library calls back, which it does once. The result is a new reference.
    unsafe {
        let (address, size) = (address as u64, size as u64);
        let register = |error| {
            cuda_gst_buffer_new_registered_at(
                context,
                address,
                size,
                read_only,
                wrapped::as_release(release_view),
                kept,
                error,
            )
        };
        bridge.adopt(py, bridge.call(py, register)?)
    }
}

fn write_all(function: WriteAll, class: &str, this: Any, stream: Any, data: Any) -> PyResult<bool> {
    let (bridge, py) = (bridge()?, this.py());
    let (this, stream) = (bridge.object(this, "self", class)?, bridge.object(stream, "stream", "Stream")?);
    let bytes = Bytes::new(bridge, data)?;
    // SAFETY: see the top of the file.
    bridge.call(py, |error| unsafe { function(this, stream, bytes.raw, error) != 0 })
}

fn read_all(function: ReadAll, class: &str, this: Any, stream: Any, destination: Any) -> PyResult<bool> {
    let (bridge, py) = (bridge()?, this.py());
    let (this, stream) = (bridge.object(this, "self", class)?, bridge.object(stream, "stream", "Stream")?);
    let view = View::writable(destination)?;
    let (to, size) = view.parts();
    // SAFETY: see the top of the file.
    bridge.call(py, |error| unsafe { function(this, stream, to, size, error) != 0 })
}

/// A tensor's type and shape. PyGObject's getters would be a good part of a small transfer's time.
#[pyfunction]
fn tensor_layout<'py>(tensor: Any<'_, 'py>) -> PyResult<(i32, Bound<'py, PyTuple>)> {
    let (this, mut rank) = (bridge()?.object(tensor, "self", "Tensor")?, 0);
    // SAFETY: see the top of the file. The shape has `rank` lengths, and is ours to free.
    unsafe {
        let lengths = cuda_gst_tensor_get_shape(this, &raw mut rank);
        let shape = PyTuple::new(tensor.py(), (0..rank).map(|axis| *lengths.add(axis)));
        glib_sys::g_free(lengths.cast());
        Ok((cuda_gst_tensor_get_dtype(this), shape?))
    }
}

#[pyfunction]
fn tensor_write(tensor: Any, stream: Any, data: Any) -> PyResult<bool> {
    write_all(cuda_gst_tensor_write, "Tensor", tensor, stream, data)
}

#[pyfunction]
fn tensor_read_into(tensor: Any, stream: Any, destination: Any) -> PyResult<bool> {
    read_all(cuda_gst_tensor_read_into, "Tensor", tensor, stream, destination)
}

#[pyfunction]
fn array_write(array: Any, stream: Any, data: Any) -> PyResult<bool> {
    write_all(cuda_gst_array_write, "Array", array, stream, data)
}

#[pyfunction]
fn array_read_into(array: Any, stream: Any, destination: Any) -> PyResult<bool> {
    read_all(cuda_gst_array_read_into, "Array", array, stream, destination)
}

#[pyfunction]
fn buffer_write(py: Python, buffer: Any, stream: Any, offset: u64, data: Any) -> PyResult<bool> {
    let bridge = bridge()?;
    let (buffer, stream) = (bridge.object(buffer, "self", "Buffer")?, bridge.object(stream, "stream", "Stream")?);
    let bytes = Bytes::new(bridge, data)?;
    // SAFETY: see the top of the file.
    bridge.call(py, |error| unsafe { cuda_gst_buffer_write(buffer, stream, offset, bytes.raw, error) != 0 })
}

#[pyfunction]
fn buffer_read_into(py: Python, buffer: Any, stream: Any, offset: u64, destination: Any) -> PyResult<bool> {
    let bridge = bridge()?;
    let (buffer, stream) = (bridge.object(buffer, "self", "Buffer")?, bridge.object(stream, "stream", "Stream")?);
    let view = View::writable(destination)?;
    let (to, size) = view.parts();
    // SAFETY: see the top of the file.
    bridge.call(py, |error| unsafe { cuda_gst_buffer_read_into(buffer, stream, offset, to, size, error) != 0 })
}

#[pyfunction]
fn tensor_from_bytes<'py>(
    py: Python<'py>,
    stream: Any,
    dtype: Any,
    shape: Vec<u64>,
    data: Any,
) -> PyResult<Bound<'py, PyAny>> {
    let bridge = bridge()?;
    let dtype = bridge.data_type(dtype)?;
    let (stream, bytes) = (bridge.object(stream, "stream", "Stream")?, Bytes::new(bridge, data)?);
    // SAFETY: see the top of the file. The result is a new reference.
    unsafe {
        let upload =
            |error| cuda_gst_tensor_new_from_bytes(stream, dtype, shape.as_ptr(), shape.len(), bytes.raw, error);
        bridge.adopt(py, bridge.call(py, upload)?)
    }
}

#[pyfunction]
fn module_from_bytes<'py>(py: Python<'py>, context: Any, data: Any) -> PyResult<Bound<'py, PyAny>> {
    let bridge = bridge()?;
    let (context, bytes) = (bridge.object(context, "context", "Context")?, Bytes::new(bridge, data)?);
    // SAFETY: see the top of the file. The result is a new reference.
    unsafe { bridge.adopt(py, bridge.call(py, |error| cuda_gst_module_new_from_bytes(context, bytes.raw, error))?) }
}

/// Gives `Kernel` and `Graph` their `launch`, `Launch` its `run`, `Tensor` DLPack's two, and `Expression` its maps.
#[pyfunction]
fn add_methods(
    kernel: &Bound<PyType>,
    launch: &Bound<PyType>,
    graph: &Bound<PyType>,
    tensor: &Bound<PyType>,
    expression: &Bound<PyType>,
) -> PyResult<()> {
    expression::MAP.add_to(expression)?;
    expression::MAP_INTO.add_to(expression)?;
    capsule::DLPACK.add_to(tensor)?;
    capsule::DLPACK_DEVICE.add_to(tensor)?;
    LAUNCH.add_to(kernel)?;
    graph::LAUNCH.add_to(graph)?;
    RUN.add_to(launch)
}

#[pymodule(gil_used = true)]
mod _cudagst {
    #[pymodule_export]
    use super::bulk::{lend_bytes, locate_bytes};
    #[pymodule_export]
    use super::capsule::{from_capsule, to_capsule};
    #[pymodule_export]
    use super::exchange_api::current_stream;
    #[pymodule_export]
    use super::expression::as_values;
    #[pymodule_export]
    use super::graph::{add_kernel, node_set_arg};
    #[pymodule_export]
    use super::host_view::host_view_type;
    #[pymodule_export]
    use super::pygobject::initialize;
    #[pymodule_export]
    use super::waiting::call_waiting;
    #[pymodule_export]
    use super::wrapped::{register_at, wrap_array, wrap_buffer, wrap_context, wrap_stream};
    #[pymodule_export]
    use super::{
        add_methods, array_read_into, array_write, bind, buffer_new, buffer_new_registered, buffer_read_into,
        buffer_write, module_from_bytes, set_arg, tensor_from_bytes, tensor_layout, tensor_new, tensor_read_into,
        tensor_write,
    };
}
