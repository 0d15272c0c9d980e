//! Copies between the program's memory and a buffer. It is tuned: measure any change with `scripts/bench`.
//!
//! Ordinary memory goes through staging in pieces, so that the bus carries one while the CPU copies the next.

use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::time::Duration;

use super::copy;
use crate::driver::{self, Event, Slab, SlabRegion};
use crate::ffi::interrupt;
use crate::memory::storage::heap::Heap;
use crate::memory::storage::span::{Span, Use, queue_work};
use crate::memory::storage::staging::{SMALLEST_PIECE, Staging};
use crate::runtime::StreamState;
use crate::types::{ErrorCode, Result};

/// How many pieces a download asks for ahead of the CPU.
const AHEAD: usize = 4;
/// How long an upload waits for staging space. The slowest bus frees a slab several times in this.
const GRACE_PERIOD: Duration = Duration::from_millis(20);

fn piece_size(total: usize) -> u64 {
    (total as u64 / 4).next_multiple_of(64 << 10).clamp(SMALLEST_PIECE, Slab::SIZE)
}

pub(in crate::memory) fn unless_out_of_memory<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(failure) if failure.code() == ErrorCode::OUT_OF_MEMORY => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Puts the stream behind the other streams' work on `uses`, so that its being idle says that they are done too.
fn order(stream: &StreamState, uses: &[Use]) -> Result<()> {
    queue_work(stream, uses, |_, _| Ok(()))
}

/// `bytes` have been read when this returns. It waits for the GPU's writes to them, but not for the stream.
pub(crate) fn upload(stream: &StreamState, span: &Span, offset: u64, bytes: &[u8]) -> Result<()> {
    stream.check_not_capturing(&stream.context.driver.enter()?)?;
    let to = span.destination(stream)?.part(offset, bytes.len() as u64)?;
    if let Some(pinned) = Span::around(bytes).filter(|pinned| pinned.admits(&stream.context, false).is_ok()) {
        pinned.access(false).wait_on_host()?;
        // Staging a few bytes takes less time than a wait.
        if to.region.size() >= SMALLEST_PIECE && !to.region.overlaps(pinned.region) {
            order(stream, &[to])?;
            if stream.timeline().is_idle() {
                copy::bytes(stream, to, pinned.source(stream)?)?;
                return interrupt::suspended(|| stream.synchronize());
            }
        }
    }
    let rest = stage(stream, to, bytes)?;
    if rest.is_empty() {
        return Ok(());
    }
    let to = to.piece((bytes.len() - rest.len()) as u64, rest.len() as u64)?;
    order(stream, &[to])?;
    if stream.timeline().is_idle() { upload_and_wait(stream, to, rest) } else { upload_aside(stream, to, rest) }
}

/// Queues as much as the staging space takes, and returns the rest.
fn stage<'a>(stream: &StreamState, to: Use, bytes: &'a [u8]) -> Result<&'a [u8]> {
    let (staging, timeline, total, mut rest) =
        (&Heap::of(&stream.context)?.staging, stream.timeline(), bytes.len(), bytes);
    while !rest.is_empty() {
        let find_room = || staging.room(stream, piece_size(total).min(rest.len() as u64));
        let is_in_vain = |waited| waited > GRACE_PERIOD || timeline.may_be_held() || timeline.is_idle();
        let room = match find_room()? {
            None => interrupt::poll(|waited| {
                let is_last_try = is_in_vain(waited);
                find_room().map(|room| (room.is_some() || is_last_try).then_some(room))
            })?,
            room => room,
        };
        let Some(mut room) = room else { break };
        let to = to.piece((total - rest.len()) as u64, room.region().size())?;
        rest = room.fill(rest, total);
        let queued = copy::bytes(stream, to, Use::untracked(room.region()));
        stream.keep_for_work([room.into_slab() as _]);
        // Uploads are what several streams most often go on to read.
        timeline.ask_for_mark();
        queued?;
    }
    Ok(rest)
}

/// For an idle stream, where the driver does not block with the stream locked.
fn upload_and_wait(stream: &StreamState, to: Use, bytes: &[u8]) -> Result<()> {
    queue_work(stream, &[to], |current, stream| stream.upload_and_wait(current, to.region, bytes))
}

/// For a stream that may not move until this has returned. The bytes go to memory of their own, on the GPU if that has
/// room, and the stream copies them from there.
fn upload_aside(stream: &StreamState, to: Use, bytes: &[u8]) -> Result<()> {
    let (context, size) = (&stream.context, bytes.len() as u64);
    let side = Heap::of(context)?.side_stream.get(context)?;
    let parked = match unless_out_of_memory(Span::allocate(&side, size))? {
        Some(parked) => parked,
        None => Span::allocate_pinned(context, size)?,
    };
    let room = parked.destination(&side)?;
    if room.region.is_on_host() {
        room.region.write_on_host(bytes)?;
    } else {
        let rest = stage(&side, room, bytes)?;
        if !rest.is_empty() {
            upload_and_wait(&side, room.piece(size - rest.len() as u64, rest.len() as u64)?, rest)?;
        }
    }
    copy::bytes(stream, to, parked.source(stream)?)
}

/// Waits for the stream, and fills `space`.
pub(crate) fn download(stream: &StreamState, span: &Span, offset: u64, space: &mut [MaybeUninit<u8>]) -> Result<()> {
    stream.check_not_capturing(&stream.context.driver.enter()?)?;
    let (from, total) = (span.source(stream)?.part(offset, space.len() as u64)?, space.len());
    if total == 0 {
        return stream.synchronize();
    }
    let buffer = Span::around(space).filter(|pinned| pinned.admits(&stream.context, true).is_ok());
    if let Some(to) = buffer.as_ref().map(|buffer| buffer.destination(stream)).transpose()? {
        // After an interrupted wait, the GPU would still write to the caller's memory.
        if interrupt::is_interruptible() {
            order(stream, &[to, from]).and_then(|()| stream.synchronize())?;
        }
        copy::bytes(stream, to, from)?;
        return interrupt::suspended(|| stream.synchronize());
    }
    if from.region.is_on_host() || total as u64 > piece_size(total) {
        // A large download would keep the staging space from other streams while it waited.
        order(stream, &[from]).and_then(|()| stream.synchronize())?;
    }
    if from.region.is_on_host() && from.region.host_address().is_some() {
        driver::fault_in(space);
        return from.region.read_on_host(space, total);
    }

    let mut download =
        Download { stream, staging: &Heap::of(&stream.context)?.staging, from, asked: 0, pending: VecDeque::new() };
    while download.pending.len() < AHEAD && download.ask(None)? {}
    if download.pending.is_empty() {
        // Other streams hold all the staging space. Waiting first keeps the driver from blocking with ours locked.
        order(stream, &[from]).and_then(|()| stream.synchronize())?;
        return queue_work(stream, &[from], |current, stream| stream.download_and_wait(current, space, from.region));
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
    from: Use<'a>,
    asked: u64,
    pending: VecDeque<Piece>,
}

struct Piece {
    room: SlabRegion,
    offset: u64,
    size: u64,
    /// The last piece has none: it is there when the stream is done.
    arrival: Option<Event>,
}

impl Download<'_> {
    /// Queues the copy of the next piece, into `room` or a new one. Returns whether there was a piece, and room.
    fn ask(&mut self, mut room: Option<SlabRegion>) -> Result<bool> {
        let (offset, left) = (self.asked, self.from.region.size() - self.asked);
        if room.is_none() && left > 0 {
            room = self.staging.room(self.stream, piece_size(self.from.region.size() as usize).min(left))?;
        }
        let Some(room) = room.filter(|_| left > 0) else { return Ok(false) };
        let size = room.region().size().min(left);
        let (to, from) = (Use::untracked(room.region().part(0, size)?), self.from.piece(offset, size)?);
        let arrival =
            (size < left).then(|| self.staging.events.take(&self.stream.context.driver.enter()?)).transpose()?;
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
                let current = self.stream.context.driver.enter()?;
                arrival.synchronize(&current)?;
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
        if !self.pending.is_empty() {
            self.stream.keep_for_work(self.pending.drain(..).map(|piece| piece.room.into_slab() as _));
        }
    }
}
