//! Puts a group of operations on their streams, with the check that the ranks agree.

use std::sync::Arc;

use super::agreement::Check;
use super::captured::Captured;
use super::connection::Marks;
use super::guard::SharedConnection;
use super::operation::Operation;
use super::teardown;
use crate::driver::{Comm, Current};
use crate::graph::capture_as_child;
use crate::memory::MemoryUse;
use crate::runtime::{Blocking, Capture, StreamState, Submission};
use crate::types::{Result, ensure};

/// Only one of ours will do, since nothing would watch the launches of another library's graph.
pub(super) fn capture_for(current: &Current, stream: &StreamState) -> Result<Option<Arc<Capture>>> {
    match stream.capture()? {
        Some(capture) => capture.admit_at_top("a collective").map(|()| Some(capture)),
        None => stream.check_not_capturing(current).map(|()| None),
    }
}

pub(super) fn run(shared_connection: &SharedConnection, operations: &[Operation]) -> Result<()> {
    let connection = &shared_connection.0;
    let current = &connection.context.driver.enter()?;
    let mut streams: Vec<_> = operations.iter().map(|operation| &operation.stream).collect();
    // Whoever locks several locks them in this order.
    streams.sort_by_key(|stream| stream.id());
    streams.dedup_by_key(|stream| stream.id());
    let capture = streams.first().map_or(Ok(None), |first| capture_for(current, first))?;
    let check_capture = |stream: &StreamState| {
        let is_same = capture_for(current, stream)?.as_ref().map(Arc::as_ptr) == capture.as_ref().map(Arc::as_ptr);
        ensure!(is_same, STREAM_CAPTURE_MERGE, "a group's streams must all be in one capture, or all in none");
        Ok(())
    };
    let (mut marks, mut orders) = (Vec::new(), Vec::new());
    for stream in &streams {
        check_capture(stream)?;
        stream.wait_for_submit_queue()?;
        marks.push(connection.marks(current)?);
    }
    let captured = capture.as_ref().map(|capture| Captured::of(capture, streams[0], shared_connection)).transpose()?;
    if let Some((capture, captured)) = capture.as_ref().zip(captured.as_ref())
        && captured.moves != capture.moves()
    {
        // NCCL would take its own streams to be in the capture still, which they left at a loop or a branch.
        return capture_as_child(streams[0], |own| {
            own.capture()?.inspect(|inner| inner.keep(MemoryUse(captured.turn.clone(), true)));
            run(shared_connection, &operations.iter().map(|operation| operation.on(own)).collect::<Vec<_>>())
        });
    }
    let checked = if connection.checks_its_ranks() { operations } else { &[] };
    let shared = Check::of_collectives(current, checked)?;
    let pairwise = checked.iter().map(|it| Check::of_pair(current, it)).collect::<Result<Vec<_>>>()?;
    let side = shared.as_ref().map(|_| connection.side_stream(current)).transpose()?;
    let side = side.map(|own| captured.as_ref().map_or(own, |captured| captured.side_stream.clone()));
    for stream in &streams {
        let own = operations.iter().filter(|operation| operation.stream.id() == stream.id());
        let accesses: Vec<_> =
            own.map(Operation::accesses).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        orders.push((capture.is_none().then(|| stream.find_waits(&accesses)).transpose()?, accesses));
    }

    let turn = connection.turn.lock();
    connection.wait_for_room(current)?;
    let mut locked = Vec::new();
    for (stream, (waits, accesses)) in streams.iter().zip(&orders) {
        locked.push(match waits {
            Some(waits) => stream.submit_after(current, waits, accesses, Blocking::Barrier)?,
            None => stream.submit(|| accesses.iter().cloned(), Blocking::Barrier)?,
        });
        // Once more: the start of a capture does not know of a group's calls, but it does need the lock.
        check_capture(stream)?;
    }
    let raw: Vec<_> = locked.iter().map(Submission::stream).collect();
    let mut calls = Vec::new();
    for (index, operation) in operations.iter().enumerate() {
        let stream = raw[streams.partition_point(|it| it.id() < operation.stream.id())];
        calls.extend(pairwise.get(index).into_iter().flatten().map(|check| check.call(stream)));
        calls.push(operation.call(stream));
    }
    let asking = shared.as_ref().zip(side.as_ref()).map(|(check, side)| (check.call(&side.stream), side));
    let checks = shared.into_iter().chain(pairwise.into_iter().flatten()).map(Arc::new).collect();
    let queue = |marks: &[Marks]| {
        if let Some((call, side)) = asking {
            connection.with_comm(|comm| {
                marks.iter().try_for_each(|[start, _]| side.stream.wait_event(current, start))?;
                comm.child().map_or(Ok(()), |child| child.queue(current, &[call]))
            })?;
            teardown::poll(|_| connection.with_comm(Comm::finish_call))?;
        }
        if !calls.is_empty() {
            connection.with_comm(|comm| comm.queue(current, &calls))?;
            teardown::poll(|_| connection.with_comm(Comm::finish_call))?;
        }
        side.as_ref().map_or(Ok(()), |side| side.join(current, raw.iter().copied()))
    };
    match capture.as_ref().zip(captured) {
        Some((capture, captured)) => {
            operations.iter().for_each(|operation| operation.keep_in(capture));
            captured.keep(checks, &marks);
            marks.iter().zip(&raw).try_for_each(|([start, _], stream)| start.record(current, stream))?;
            queue(&marks)?;
        }
        None => connection.watched(current, (&raw, marks), checks, queue)?,
    }
    let continuations: Result<Vec<_>> = locked.into_iter().map(Submission::unlock).collect();
    drop(turn);
    continuations?.into_iter().try_for_each(|continuation| continuation())
}
