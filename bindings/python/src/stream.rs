//! Another library's stream, where a call takes one of ours.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use gobject_sys::GObject;
use pyo3::intern;
use pyo3::prelude::*;

use crate::capsule::in_python;
use crate::pygobject::Bridge;

/// The last stream that can never be destroyed, and our `Stream` for it. It is locked only with the GIL.
static LAST: Mutex<Option<[Py<PyAny>; 2]>> = Mutex::new(None);

/// A `Stream`, and what keeps it if that is not the caller's argument.
type Resolved<'py> = (*mut GObject, Option<Bound<'py, PyAny>>);

/// Whether PyTorch or CuPy has been imported. It looks again only when the number of modules has changed.
#[inline(always)]
pub fn has_libraries(bridge: &Bridge, py: Python) -> bool {
    static MODULES: AtomicUsize = AtomicUsize::new(0);
    static HAS_ANY: AtomicBool = AtomicBool::new(false);
    let modules = bridge.modules.bind(py);
    if modules.len() != MODULES.load(Relaxed) {
        MODULES.store(modules.len(), Relaxed);
        let has = |name| Python::attach(|_| modules.contains(name).unwrap_or(false));
        HAS_ANY.store(has("torch") || has("cupy"), Relaxed);
    }
    HAS_ANY.load(Relaxed)
}

/// For one of our own streams. A call that `is_queuing` goes into those libraries' capture instead.
#[inline(never)]
pub fn beside_libraries<'py>(bridge: &Bridge, stream: &Bound<'py, PyAny>, is_queuing: bool) -> PyResult<Resolved<'py>> {
    let chosen = in_python(stream.py(), intern!(stream.py(), "stream_for_call"), (stream, is_queuing))?;
    Ok((bridge.object(&chosen, "stream", "Stream")?, (!chosen.is(stream)).then_some(chosen)))
}

#[inline(always)]
pub fn for_call<'py>(bridge: &Bridge, stream: &Bound<'py, PyAny>, is_queuing: bool) -> PyResult<Resolved<'py>> {
    match resolve(bridge, stream)? {
        (_, None) if has_libraries(bridge, stream.py()) => beside_libraries(bridge, stream, is_queuing),
        resolved => Ok(resolved),
    }
}

#[inline(always)]
pub fn resolve<'py>(bridge: &Bridge, stream: &Bound<'py, PyAny>) -> PyResult<Resolved<'py>> {
    if let Some(object) = bridge.as_object(stream) {
        return Ok((object, None));
    }
    let ours = wrap(stream)?;
    Ok((bridge.object(&ours, "stream", "Stream")?, Some(ours)))
}

#[inline(never)]
fn wrap<'py>(stream: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = stream.py();
    if let Ok(Some([theirs, ours])) = LAST.lock().as_deref()
        && theirs.is(stream)
    {
        return Ok(ours.bind(py).clone());
    }
    // PyO3 must know of the GIL to drop anything, and `method::enter` has not told it.
    Python::attach(|_| {
        let (ours, is_permanent): (Bound<PyAny>, bool) =
            in_python(py, intern!(py, "wrap_stream"), (stream,))?.extract()?;
        if is_permanent {
            let pair = [stream.clone().unbind(), ours.clone().unbind()];
            let _replaced = LAST.lock().ok().and_then(|mut last| last.replace(pair));
        }
        Ok(ours)
    })
}
