//! Copies between the program's memory and a buffer. It is tuned: measure any change with `scripts/bench`.
//!
//! Ordinary memory goes through staging in pieces, so that the bus carries one while the CPU copies the next.

use std::collections::VecDeque;
use std::mem::MaybeUninit;

use super::heap::Heap;
use super::staging::{SMALLEST_PIECE, Staging};
use super::{Span, copy, host_ranges};
use crate::driver::{self, Event, Region, Room, Slab};
use crate::runtime::StreamState;
use crate::types::Result;

/// How many pieces a download asks for ahead of the CPU.
const AHEAD: usize = 4;

fn piece_size(total: usize) -> u64 {
    (total as u64 / 4).next_multiple_of(64 << 10).clamp(SMALLEST_PIECE, Slab::SIZE)
}

/// Ordinary `bytes` have been read when this returns. It waits for the stream only if staging space runs out.
pub(crate) fn upload(stream: &StreamState, span: &Span, offset: u64, bytes: &[u8]) -> Result<()> {
    stream.check_not_capturing(&stream.lease.driver.enter()?)?;
    let (to, total) = (span.destination(stream)?.part(offset, bytes.len() as u64)?, bytes.len());
    if let Some(pinned) = host_ranges::find(bytes).filter(|pinned| pinned.admits(&stream.lease, false).is_ok()) {
        return copy::bytes(stream, to, pinned.source(stream)?);
    }

    let (staging, mut rest) = (&Heap::of(&stream.lease)?.staging, bytes);
    while !rest.is_empty() {
        let to = to.part((total - rest.len()) as u64, rest.len() as u64)?;
        let find_room = || staging.room(stream, piece_size(total).min(to.size()));
        let mut room = find_room()?;
        if room.is_none() {
            stream.synchronize()?;
            room = find_room()?;
        }
        let Some(mut room) = room else {
            // Other streams hold all the staging space. Ours is idle, so the driver does not block with it locked.
            let queue = stream.enter()?;
            return queue.stream.upload_and_wait(&queue.current, to, rest);
        };
        rest = room.fill(rest, total);
        let queued = copy::bytes(stream, to.part(0, room.region().size())?, room.region());
        stream.hold(room.into_slab());
        queued?;
    }
    Ok(())
}

/// Waits for the stream, and fills `space`.
pub(crate) fn download(stream: &StreamState, span: &Span, offset: u64, space: &mut [MaybeUninit<u8>]) -> Result<()> {
    stream.check_not_capturing(&stream.lease.driver.enter()?)?;
    let (from, total) = (span.source(stream)?.part(offset, space.len() as u64)?, space.len());
    if total == 0 {
        return stream.synchronize();
    }
    if let Some(pinned) = host_ranges::find(space).filter(|pinned| pinned.admits(&stream.lease, true).is_ok()) {
        copy::bytes(stream, pinned.destination(stream)?, from)?;
        return stream.synchronize();
    }
    if from.is_on_host() || total as u64 > piece_size(total) {
        // A large download would keep the staging space from other streams while it waited.
        stream.synchronize()?;
    }
    if from.is_on_host() && from.host_address().is_some() {
        driver::fault_in(space);
        return from.read_on_host(space, total);
    }

    let mut download =
        Download { stream, staging: &Heap::of(&stream.lease)?.staging, from, asked: 0, pending: VecDeque::new() };
    while download.pending.len() < AHEAD && download.ask(None)? {}
    if download.pending.is_empty() {
        // Other streams hold all the staging space. Waiting first keeps the driver from blocking with ours locked.
        stream.synchronize()?;
        let queue = stream.enter()?;
        return queue.stream.download_and_wait(&queue.current, space, from);
    }
    driver::fault_in(space);
    while let Some(piece) = download.receive()? {
        piece.room.region().read_on_host(&mut space[piece.offset as usize..][..piece.size as usize], total)?;
        download.ask(Some(piece.room))?;
    }
    Ok(())
}

struct Download<'a> {
    stream: &'a StreamState,
    staging: &'a Staging,
    from: Region,
    asked: u64,
    pending: VecDeque<Piece>,
}

struct Piece {
    room: Room,
    offset: u64,
    size: u64,
    /// The last piece has none: it is there when the stream is done.
    arrival: Option<Event>,
}

impl Download<'_> {
    /// Queues the copy of the next piece, into `room` or a new one. Returns whether there was a piece, and room.
    fn ask(&mut self, mut room: Option<Room>) -> Result<bool> {
        let (offset, left) = (self.asked, self.from.size() - self.asked);
        if room.is_none() && left > 0 {
            room = self.staging.room(self.stream, piece_size(self.from.size() as usize).min(left))?;
        }
        let Some(room) = room.filter(|_| left > 0) else { return Ok(false) };
        let size = room.region().size().min(left);
        let (to, from) = (room.region().part(0, size)?, self.from.part(offset, size)?);
        let arrival =
            (size < left).then(|| self.staging.events.take(&self.stream.lease.driver.enter()?)).transpose()?;
        self.asked += size;
        self.pending.push_back(Piece { room, offset, size, arrival });
        copy::bytes(self.stream, to, from)?;
        if let Some(arrival) = self.pending.back().and_then(|piece| piece.arrival.as_ref()) {
            let queue = self.stream.enter()?;
            arrival.record(&queue.current, queue.stream)?;
        }
        Ok(true)
    }

    /// Waits for the oldest piece.
    fn receive(&mut self) -> Result<Option<Piece>> {
        let Some(oldest) = self.pending.front_mut() else { return Ok(None) };
        match oldest.arrival.take() {
            Some(arrival) => {
                let current = self.stream.lease.driver.enter()?;
                current.beside_captures(|| arrival.synchronize(&current))?;
                self.staging.events.put_back(arrival);
            }
            None => self.stream.synchronize()?,
        }
        Ok(self.pending.pop_front())
    }
}

impl Drop for Download<'_> {
    /// After a failure, the GPU may still be writing to the rooms.
    fn drop(&mut self) {
        self.pending.drain(..).for_each(|piece| self.stream.hold(piece.room.into_slab()));
    }
}
