//! One communicator's collectives in a graph. The graph keeps the communicator, and each launch is watched as a group is.

use std::sync::{Arc, Weak};

use super::agreement::{Check, SideStream};
use super::connection::Marks;
use super::guard::SharedConnection;
use crate::driver::{self, Current};
use crate::graph::{Observer, observe_launches};
use crate::memory::Span;
use crate::runtime::{Capture, StreamState};
use crate::sync::{Mutex, rank};
use crate::types::Result;

pub(super) struct Captured {
    connection: SharedConnection,
    _counted: Arc<()>,
    /// It joins the capture, so the communicator's own would be lost to calls outside.
    pub(super) side_stream: Arc<SideStream>,
    /// `Capture::moves` at its first collective.
    pub(super) moves: u64,
    /// Those that are captured as children count as writing this, which keeps them in order on any streams.
    pub(super) turn: Span,
    checks: Mutex<Vec<Arc<Check>>>,
    /// Destroying these would break the capture.
    marks: Mutex<Vec<Marks>>,
}

/// A capture's, for each communicator.
#[derive(Default)]
struct InCapture(Mutex<Vec<Weak<Captured>>, rank::Table>);

impl Captured {
    pub(super) fn of(capture: &Capture, stream: &StreamState, connection: &SharedConnection) -> Result<Arc<Self>> {
        let all = capture.extra::<InCapture>();
        let mut all = all.0.lock();
        if let Some(known) = all.iter().filter_map(Weak::upgrade).find(|it| Arc::ptr_eq(&it.connection, connection)) {
            return Ok(known);
        }
        let (side_stream, (checks, marks)) =
            (Arc::new(SideStream::new(&stream.context.driver.enter()?)?), Default::default());
        let new = Arc::new(Self {
            _counted: connection.0.graphs.clone(),
            connection: connection.clone(),
            moves: capture.moves(),
            turn: Span::opaque(&stream.context, Arc::new(()), 0),
            side_stream,
            checks,
            marks,
        });
        all.push(Arc::downgrade(&new));
        observe_launches(capture, new.clone());
        Ok(new)
    }

    pub(super) fn keep(&self, checks: Vec<Arc<Check>>, marks: &[Marks]) {
        self.checks.lock().extend(checks);
        self.marks.lock().extend_from_slice(marks);
    }
}

impl Observer for Captured {
    fn around(&self, current: &Current, stream: &driver::Stream, launch: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        let (connection, checks) = (&self.connection.0, self.checks.lock().clone());
        let watched = connection.wait_for_room(current).and_then(|()| {
            connection.watched(current, (&[stream], vec![connection.marks(current)?]), checks, |_| launch())
        });
        watched.map_err(|failure| connection.told(failure))
    }
}

impl Drop for Captured {
    fn drop(&mut self) {
        self.checks.get_mut().drain(..).for_each(Check::finish);
    }
}
