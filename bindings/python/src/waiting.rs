//! Calls that may wait or allocate: Ctrl-C interrupts them, and Python's collector runs before one gives up on memory.

use std::cell::{Cell, OnceCell};

use glib_sys::gboolean;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{ffi, intern};

use crate::c_api::cuda_gst_set_interrupt_func;

thread_local! {
    static IS_MAIN_THREAD: OnceCell<bool> = const { OnceCell::new() };
    /// What a signal's handler has raised during the call that is under way.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// Runs the handlers of the signals that have come. As in Python's own waits, the wait goes on unless one raises.
unsafe extern "C" fn run_signal_handlers() -> gboolean {
    // SAFETY: this thread is within a call from Python, so the interpreter is there, and the GIL is taken before use.
    unsafe {
        let state = ffi::PyGILState_Ensure();
        let raised =
            RAISED.take().or_else(|| (ffi::PyErr_CheckSignals() != 0).then(|| PyErr::fetch(Python::assume_attached())));
        let stops = raised.is_some();
        RAISED.set(raised);
        ffi::PyGILState_Release(state);
        stops.into()
    }
}

/// No other thread runs signal handlers.
fn is_main_thread(py: Python) -> bool {
    let ask = || {
        let threading = py.import("threading")?;
        threading.call_method0("main_thread")?.getattr("ident")?.eq(threading.call_method0("get_ident")?)
    };
    IS_MAIN_THREAD.with(|known| *known.get_or_init(|| ask().unwrap_or(false)))
}

fn interruptibly<T>(py: Python, call: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    if !is_main_thread(py) {
        return call();
    }
    let depth = DEPTH.replace(DEPTH.get() + 1);
    // SAFETY: the function may be called on this thread until it is taken away below.
    unsafe { cuda_gst_set_interrupt_func(Some(run_signal_handlers)) };
    let outcome = call();
    DEPTH.set(depth);
    if depth == 0 {
        // SAFETY: takes no pointer.
        unsafe { cuda_gst_set_interrupt_func(None) };
    }
    RAISED.take().map_or(outcome, Err)
}

/// Calls `function`. If it runs out of memory and the collector then finds garbage, it is called once more.
#[pyfunction]
pub fn call_waiting<'py>(
    function: &Bound<'py, PyAny>,
    arguments: &Bound<'py, PyTuple>,
    keywords: &Bound<'py, PyDict>,
    may_repeat: bool,
) -> PyResult<Bound<'py, PyAny>> {
    const OUT_OF_MEMORY: i32 = 2;
    let py = function.py();
    let call = || interruptibly(py, || function.call(arguments, Some(keywords).filter(|it| !it.is_empty())));
    let field = |failure: &PyErr, name| failure.value(py).getattr(name).ok();
    let is_out_of_memory = |failure: &PyErr| {
        field(failure, intern!(py, "code")).is_some_and(|code| code.eq(OUT_OF_MEMORY).unwrap_or(false))
            && field(failure, intern!(py, "domain")).is_some_and(|it| it.eq("cuda-gst-error-quark").unwrap_or(false))
    };
    match call() {
        Err(failure) if may_repeat && is_out_of_memory(&failure) => {
            if py.import("gc")?.call_method0("collect")?.is_truthy()? { call() } else { Err(failure) }
        }
        outcome => outcome,
    }
}
