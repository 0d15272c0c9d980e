//! Calls that may wait or allocate: Ctrl-C interrupts them, and Python's collector runs before one gives up on memory.

use std::cell::Cell;

use cudagst_sys::{ErrorCode, cuda_gst_set_interrupt_func};
use glib_sys::gboolean;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use pyo3::{ffi, intern};

use crate::pygobject::bridge;

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// The thread has made no such call yet.
    New,
    Outside,
    Inside,
    /// A signal's handler has raised during the call that is under way.
    Raised,
}

thread_local! {
    static STATE: Cell<State> = const { Cell::new(State::New) };
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Runs the handlers of the signals that have come. As in Python's own waits, the wait goes on unless one raises.
unsafe extern "C" fn run_signal_handlers() -> gboolean {
    if STATE.get() == State::Inside {
        // SAFETY: this thread is within a call from Python, so the interpreter is there. The GIL is taken before use.
        unsafe {
            let state = ffi::PyGILState_Ensure();
            if ffi::PyErr_CheckSignals() != 0 {
                RAISED.set(Some(PyErr::fetch(Python::assume_attached())));
                STATE.set(State::Raised);
            }
            ffi::PyGILState_Release(state);
        }
    }
    (STATE.get() == State::Raised).into()
}

/// Only the main thread runs signal handlers. It keeps the function, since a launch cannot afford to set one.
#[cold]
fn set_up_thread(py: Python) -> State {
    let is_main = || {
        let threading = py.import("threading")?;
        threading.call_method0("main_thread")?.getattr("ident")?.eq(threading.call_method0("get_ident")?)
    };
    if Python::attach(|_| is_main().unwrap_or(false)) {
        // SAFETY: the function may be called on this thread at any time.
        unsafe { cuda_gst_set_interrupt_func(Some(run_signal_handlers)) };
    }
    State::Outside
}

#[cold]
fn raise<T>(outcome: PyResult<T>) -> PyResult<T> {
    Python::attach(|_| RAISED.take().map_or(outcome, Err))
}

#[inline(always)]
pub fn interruptibly<T>(py: Python, call: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    // Finding it once is cheaper, and a closure this large would not be inlined.
    // SAFETY: it has no destructor, so it lasts as long as this thread does.
    let state = unsafe { &*STATE.with(std::ptr::from_ref) };
    let before = match state.replace(State::Inside) {
        State::New => set_up_thread(py),
        before => before,
    };
    let outcome = call();
    if state.replace(before) == State::Raised { raise(outcome) } else { outcome }
}

/// Calls `function`, with a `Stream` for the argument at `stream_at`. If it runs out of memory and the collector then
/// finds garbage, it is called once more.
#[pyfunction]
pub fn call_waiting<'py>(
    function: &Bound<'py, PyAny>,
    arguments: &Bound<'py, PyTuple>,
    keywords: &Bound<'py, PyDict>,
    stream_at: Option<usize>,
    is_queuing: bool,
    may_repeat: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let py = function.py();
    let (mut arguments, name) = (arguments.clone(), intern!(py, "stream"));
    // PyGObject knows whether the call can do without one.
    let wrapper_for = |stream: Bound<'py, PyAny>| match stream.is_none() {
        true => PyResult::Ok(None),
        false => Ok(crate::stream::for_call(bridge()?, &stream, is_queuing)?.1),
    };
    if let Some(index) = stream_at.filter(|index| *index < arguments.len()) {
        if let Some(wrapper) = wrapper_for(arguments.get_item(index)?)? {
            let mut all: Vec<_> = arguments.iter().collect();
            all[index] = wrapper;
            arguments = PyTuple::new(py, all)?;
        }
    } else if stream_at.is_some()
        && let Some(stream) = keywords.get_item(name)?
    {
        wrapper_for(stream)?.map_or(Ok(()), |wrapper| keywords.set_item(name, wrapper))?;
    }
    let call = || interruptibly(py, || function.call(&arguments, Some(keywords).filter(|it| !it.is_empty())));
    match call() {
        Err(failure) if may_repeat => again_after_collecting(py, failure, call),
        outcome => outcome,
    }
}

/// Makes a call once more, if it ran out of memory and the collector finds garbage.
#[cold]
pub fn again_after_collecting<T>(py: Python, failure: PyErr, call: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    let field = |name| failure.value(py).getattr(name).ok();
    let is_out_of_memory = field(intern!(py, "code"))
        .is_some_and(|it| it.eq(ErrorCode::OUT_OF_MEMORY.0).unwrap_or(false))
        && field(intern!(py, "domain")).is_some_and(|it| it.eq("cuda-gst-error-quark").unwrap_or(false));
    if is_out_of_memory && py.import("gc")?.call_method0("collect")?.is_truthy()? { call() } else { Err(failure) }
}
