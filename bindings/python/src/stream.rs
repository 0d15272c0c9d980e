//! Another library's stream, where a call takes one of ours.

use std::sync::Mutex;

use gobject_sys::GObject;
use pyo3::intern;
use pyo3::prelude::*;

use crate::capsule::in_python;
use crate::pygobject::Bridge;

/// The last stream that can never be destroyed, and our `Stream` for it. It is locked only with the GIL.
static LAST: Mutex<Option<[Py<PyAny>; 2]>> = Mutex::new(None);

/// The `Stream` for an argument, and what keeps that if it is not the argument itself.
#[inline(always)]
pub fn resolve<'py>(
    bridge: &Bridge,
    stream: &Bound<'py, PyAny>,
) -> PyResult<(*mut GObject, Option<Bound<'py, PyAny>>)> {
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
