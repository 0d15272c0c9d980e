//! Moves a capture into the body of a conditional node, and out of it again.
//!
//! The driver captures a stream into one graph at a time, and the program goes on using the same streams. So a move joins
//! all the capture's streams, ends the driver's capture, begins another where the work is to go, and forks them again.

use std::sync::Arc;

use super::captures::Capture;
use super::stream::StreamState;
use super::tasks::next_turn;
use crate::driver::{self, Current, Graph, Node};
use crate::types::{Result, ensure, error};

pub(crate) enum Move {
    /// Into a body of a new conditional node.
    In(Graph),
    /// Into another body of the same node.
    Across(Graph),
    /// Behind the node, which is in this body, or else at the top.
    Out(Option<Graph>, Node),
}

impl StreamState {
    /// The capture that control flow on this stream goes into.
    pub(crate) fn capture_for_flow(&self) -> Result<Arc<Capture>> {
        let Some(capture) = self.capture()? else {
            ensure!(
                !self.is_capturing(&self.context.driver.enter()?)?,
                STREAM_CAPTURE_UNSUPPORTED,
                "another library began this capture, and loops and branches need one from begin_capture()"
            );
            return Err(error!(ILLEGAL_STATE, "loops and branches are parts of a graph; call begin_capture() first"));
        };
        ensure!(
            capture.origin == self.id(),
            STREAM_CAPTURE_UNMATCHED,
            "the stream has only joined the capture; loops and branches begin and end on the one that began it"
        );
        Ok(capture)
    }

    /// `body` is the one that the capture is in, if any. `step` gets the graph that it was filling, and the nodes that end
    /// the work there. If `step` fails, the capture goes on where it was. If the driver does, the capture is over.
    pub(crate) fn move_capture(
        &self,
        capture: &Arc<Capture>,
        body: Option<Graph>,
        step: impl FnOnce(&Current, &Graph, &[Node]) -> Result<Move>,
    ) -> Result<()> {
        let (current, own) = (self.context.driver.enter()?, &*self.handle.stream);
        let relay = Arc::new(driver::Event::untimed(&current)?);
        capture.events.lock().push(relay.clone());
        let forks: Vec<_> = capture.forks.lock().iter().map(|(_, handle, _)| handle.clone()).collect();
        let mut all: Vec<_> = forks.iter().chain([&self.handle]).map(|handle| &handle.timeline).collect();
        all.sort_by_key(|timeline| timeline.id);
        let queuing: Vec<_> = all.into_iter().map(|timeline| timeline.lock()).collect();
        let mut order = capture.order.lock();
        ensure!(
            own.capture_info(&current)?.is_some_and(|info| info.is_intact && info.id == capture.id()),
            STREAM_CAPTURE_INVALIDATED,
            "the stream's capture has been invalidated; end it"
        );
        for fork in &forks {
            own.add_capture_dependencies(&current, &fork.stream.capture_dependencies(&current)?)?;
        }
        let ends = own.capture_dependencies(&current)?;

        let resumed = capture.end(&current, own).and_then(|root| {
            let moved = step(&current, body.as_ref().unwrap_or(&root), &ends);
            let (body, after) = match &moved {
                Ok(Move::In(body) | Move::Across(body)) => (Some(body), &[][..]),
                Ok(Move::Out(body, node)) => (body.as_ref(), std::slice::from_ref(node)),
                Err(_) => (body.as_ref(), &ends[..]),
            };
            own.resume_capture(&current, body.unwrap_or(&root), after)?;
            match body {
                Some(_) => capture.place.lock().root = Some(root),
                None => drop(root.disown()),
            }
            let rejoined = own.capture_info(&current).and_then(|info| {
                let id = info.map_or(0, |info| info.id);
                capture.place.lock().id = id;
                queuing.iter().for_each(|guard| guard.note_capture(id));
                relay.record(&current, own)?;
                forks.iter().try_for_each(|fork| fork.stream.wait_event(&current, &relay))
            });
            rejoined.inspect_err(|_| drop(capture.end(&current, own))).map(|()| moved)
        });
        order.restart(relay);
        capture.place.lock().moves += 1;
        let moved = resumed.map_err(|failure| {
            self.context.captures.remove(&self.context.tracker.capture_gate, capture);
            failure.advise("the capture is over")
        })??;
        let (number, bodies) = (next_turn() + 1, &mut capture.place.lock().bodies);
        bodies.truncate(bodies.len() - usize::from(!matches!(moved, Move::In(_))));
        bodies.extend((!matches!(moved, Move::Out(..))).then_some(number));
        Ok(())
    }
}
