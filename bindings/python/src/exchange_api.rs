//! DLPack's table of C functions, through which PyTorch hands a tensor over for a fiftieth of `__dlpack__`'s cost.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;

use cudagst_sys::dlpack::{CPU, DlDevice, DlType, Plain, Versioned};
use cudagst_sys::*;
use glib_sys::gpointer;
use pyo3::exceptions::PyBufferError;
use pyo3::prelude::*;
use pyo3::types::PyType;
use pyo3::{ffi, intern};

use crate::dlpack::delete;
use crate::pygobject::Bridge;

const CUDA: i32 = 2;
const FLOAT: u8 = 2;
const COMPLEX: u8 = 5;

/// `DLPackExchangeAPI`.
#[repr(C)]
struct Table {
    major: u32,
    minor: u32,
    older: usize,
    allocate: usize,
    export: unsafe extern "C" fn(*mut ffi::PyObject, *mut *mut Versioned) -> c_int,
    others: [usize; 2],
    current_stream: unsafe extern "C" fn(i32, i32, *mut u64) -> c_int,
}

#[derive(Clone, Copy)]
struct Producer {
    table: &'static Table,
    /// Its table passes over what its `__dlpack__` refuses.
    is_pytorch: bool,
}

fn look_up(class: &Bound<PyType>) -> Option<Producer> {
    let capsule = class.getattr(intern!(class.py(), "__dlpack_c_exchange_api__")).ok()?;
    let name = c"dlpack_exchange_api".as_ptr();
    // SAFETY: a capsule of that name holds a table that lasts as long as the process, and starts with its version.
    let table = unsafe {
        (ffi::PyCapsule_IsValid(capsule.as_ptr(), name) != 0).then_some(())?;
        let table = ffi::PyCapsule_GetPointer(capsule.as_ptr(), name);
        (*table.cast::<u32>() == 1).then(|| &*table.cast::<Table>())?
    };
    Some(Producer { table, is_pytorch: class.hasattr("is_neg").unwrap_or(false) })
}

fn producer_of(item: &Bound<PyAny>) -> Option<Producer> {
    const MOST_KNOWN: usize = 16;
    static KNOWN: Mutex<Vec<(Py<PyType>, Option<Producer>)>> = Mutex::new(Vec::new());
    let class = item.get_type_ptr().cast();
    if let Some((_, producer)) = KNOWN.lock().ok()?.iter().find(|(known, _)| known.as_ptr() == class) {
        return *producer;
    }
    // PyO3 must know of the GIL to drop anything, and `method::enter` has not told it.
    Python::attach(|_| {
        let producer = look_up(&item.get_type());
        let mut known = KNOWN.lock().ok()?;
        let oldest = (known.len() >= MOST_KNOWN).then(|| known.remove(0));
        known.push((item.get_type().unbind(), producer));
        drop((known, oldest));
        producer
    })
}

/// The stream that `array`'s library works on now, if it has the table.
#[pyfunction]
pub fn current_stream(array: &Bound<PyAny>, ordinal: i32) -> PyResult<Option<u64>> {
    producer_of(array).map(|producer| producer.table.current_stream(array.py(), ordinal)).transpose()
}

impl Table {
    fn current_stream(&self, py: Python, ordinal: i32) -> PyResult<u64> {
        let mut stream = 0;
        // SAFETY: the GIL is held, and the call writes one handle.
        if unsafe { (self.current_stream)(CUDA, ordinal, &mut stream) } == 0 {
            Ok(stream)
        } else {
            Err(PyErr::fetch(py))
        }
    }
}

pub enum Foreign {
    /// A `ForeignTensor`, which the `Producers` own.
    Taken(gpointer),
    NotOnGpu,
    Unknown,
}

/// The tensors that one launch has taken.
#[derive(Default)]
pub struct Producers {
    pub taken: Vec<gpointer>,
    /// The last table and device that were asked, and their current stream.
    asked: Option<((*const Table, i32), u64)>,
}

impl Producers {
    pub fn take(&mut self, bridge: &Bridge, item: &Bound<PyAny>) -> PyResult<Foreign> {
        let (Some(Producer { table, is_pytorch }), py) = (producer_of(item), item.py()) else {
            return Ok(Foreign::Unknown);
        };
        let mut managed = null_mut();
        // SAFETY: the table is that of the item's class, and the GIL is held. The library takes the tensor over.
        unsafe {
            if (table.export)(item.as_ptr(), &mut managed) != 0 {
                return Err(PyErr::fetch(py));
            }
            let Plain {
                device: DlDevice { kind: device_type, ordinal: device_id },
                dtype: DlType { code: type_code, .. },
                ..
            } = (*managed).tensor;
            if device_type != CUDA {
                delete(managed.cast::<c_void>(), true);
                return Ok(if device_type == CPU { Foreign::NotOnGpu } else { Foreign::Unknown });
            }
            let tensor = bridge.call_at_once(py, |error| cuda_gst_foreign_tensor_new(managed as u64, error))?;
            self.taken.push(tensor);
            let stream = match self.asked {
                Some((asked, stream)) if asked == (table, device_id) => stream,
                _ => self.asked.insert(((table, device_id), table.current_stream(py, device_id)?)).1,
            };
            cuda_gst_foreign_tensor_set_producer_stream(tensor, stream);
            if is_pytorch {
                cuda_gst_foreign_tensor_make_stream_ordered(tensor);
            }
            if is_pytorch && [FLOAT, COMPLEX].contains(&type_code) {
                let says = |method| item.call_method0(method)?.is_truthy();
                if says(intern!(py, "is_neg"))? || type_code == COMPLEX && says(intern!(py, "is_conj"))? {
                    let advice =
                        "the tensor's memory lacks a sign that PyTorch has put off; call resolve_conj().resolve_neg()";
                    return Err(PyBufferError::new_err(advice));
                }
            }
            // Autograd would not see a write.
            if is_pytorch && item.getattr(intern!(py, "requires_grad"))?.is_truthy()? {
                cuda_gst_foreign_tensor_make_read_only(tensor);
            }
            Ok(Foreign::Taken(tensor))
        }
    }
}

impl Drop for Producers {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: each is ours.
        self.taken.iter().for_each(|tensor| unsafe { cuda_gst_foreign_tensor_free(*tensor) });
    }
}
